//! Guesses the parser's options: first the `dialect`, then the `top` of the table, then its `body`
//! and any `footer`.
//!
//! Where a line could be data or not, it is never skipped on a hunch: the guess stops and asks.

mod body;
mod dialect;
mod footer;
mod row;
mod top;

use bulk_core::{
    Result,
    guess::{Draft, Guesser, Habits, Sample},
};

pub(crate) const GUESSER: Guesser = Guesser::AnyText(guess);

fn guess(sample: &Sample, draft: &mut Draft) -> Result<()> {
    let first = &sample.files[0];
    draft.set("charset", sample.charset.name());
    let (dialect, rows) = dialect::guess(sample, draft)?;
    let top = top::find(first, &rows, draft).map_err(|error| error.at(&first.name))?;
    if !draft.is_given("header_line") {
        draft.set("skip_header_lines", top.lines);
    }
    let fields = body::fields(sample, &dialect, &top, rows, draft)?;
    draft.set_columns(
        &fields,
        Habits { has_null_string: true, expects_point: dialect.delimiter == "," },
    )
}
