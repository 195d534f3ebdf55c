//! The last line of a file, which may sum up the records or say where they come from.

use bulk_core::{
    Error, Result,
    guess::{Draft, Excerpt, is_total_label},
};

use super::{Row, top::Profile};
use crate::parser::dialect::Dialect;

/// The most characters of a line that are offered as its marker.
const LONGEST_MARKER: usize = 40;

/// Refuses to pass over a last line that is unlike the records in `body`.
pub(super) fn check(
    file: &Excerpt,
    dialect: &Dialect,
    profile: &Profile,
    body: &[Row],
    draft: &mut Draft,
) -> Result<()> {
    let marker = draft.given::<Option<String>>("comment_line_marker")?;
    let ending: Vec<_>;
    let (text, rows) = match file.later.last() {
        _ if marker == Some(None) => return Ok(()),
        _ if file.whole => (&file.head, body),
        Some(text) => {
            ending = Row::all(dialect, text, true).collect();
            (text, &ending[..])
        }
        None => return Ok(()),
    };
    let mut filled = rows.iter().rev().filter(|row| !row.is_blank());
    let Some((last, before)) = filled.next().zip(filled.next()) else { return Ok(()) };
    let Some(label) = last.cells.iter().map(|cell| cell.trim()).find(|it| !it.is_empty()) else {
        return Ok(());
    };
    let (values, words) = profile.tally(last);
    let is_odd = words > 0 || last.filled() < profile.width;
    let kind = if values > 0 && is_odd && is_total_label(label) {
        "a row of totals"
    } else if profile.is_remark(last, before.line(text) + 1 < last.line(text)) {
        "a footnote"
    } else {
        return Ok(());
    };
    let place = match file.whole {
        true => format!("{}: line {}", file.name, last.line(text)),
        false => format!("{}: the last line", file.name),
    };
    if marker.is_some() {
        draft.doubt(format_args!("{place} may be {kind}, and `comment_line_marker` leaves it in"));
        return Ok(());
    }
    // With its delimiter, `Total` does not also skip `Totally`.
    let line = text[..last.end].rsplit(['\r', '\n']).find(|it| !it.is_empty()).unwrap_or_default();
    let start = line.find(label).map_or(0, |at| at + label.len());
    let end = line[start..].find(&dialect.delimiter).map(|at| start + at + dialect.delimiter.len());
    let marker: String = line[..end.unwrap_or(line.len())].chars().take(LONGEST_MARKER).collect();
    Err(Error::config(format_args!(
        "{place} may be {kind} or a record; set `comment_line_marker` in the seed to {marker:?} to \
         skip it, or to null to load it"
    )))
}
