//! Guesses the parser's options: first the `dialect`, then the `top` of the table, then its `body`
//! and any `footer`.
//!
//! Where a line could be data or not, it is never skipped on a hunch: the guess stops and asks.

mod body;
mod dialect;
mod footer;
mod top;

use bulk_core::{
    Result,
    guess::{Draft, Guesser, Habits, Sample},
};

use crate::parser::{dialect::Dialect, header::sep_line};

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

/// A record, with no cells if its quoting is broken.
struct Row {
    /// Where it ends in its text, after its line end.
    end: usize,
    cells: Vec<String>,
}

impl Row {
    /// The records in `text`, which is the end of its file if `last`. A `sep=` line is none.
    fn all<'a>(dialect: &'a Dialect, text: &'a str, last: bool) -> impl Iterator<Item = Self> {
        let start = sep_line(text.as_bytes()).map_or(0, |(_, len)| len);
        dialect.records(&text.as_bytes()[start..], last).map(move |record| {
            let cells = record.values.unwrap_or_default().into_iter();
            let cells = cells.map(|cell| String::from_utf8(cell).unwrap_or_default());
            Self { end: start + record.span.end, cells: cells.collect() }
        })
    }

    fn is_broken(&self) -> bool {
        self.cells.is_empty()
    }

    fn is_blank(&self) -> bool {
        !self.is_broken() && self.cells.iter().all(|cell| cell.chars().all(char::is_whitespace))
    }

    /// How many cells show something.
    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.chars().all(char::is_whitespace)).count()
    }

    /// The number of its last line in `text`.
    fn line(&self, text: &str) -> usize {
        let text = &text[..self.end];
        let breaks = text.matches(['\n', '\r']).count() - text.matches("\r\n").count();
        breaks + usize::from(!text.ends_with(['\n', '\r']))
    }
}

/// The commonest of `counts`, and of equally common ones the greatest.
fn commonest(counts: impl Iterator<Item = usize>) -> usize {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// How many fields most of `rows` have.
fn usual_width(rows: &[Row]) -> usize {
    commonest(rows.iter().filter(|row| row.filled() > 0).map(|row| row.cells.len()))
}
