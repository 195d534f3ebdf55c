//! The last line of a file, which may sum up the records or say where they come from.

use bulk_core::{
    Error, Result,
    guess::{Draft, Excerpt, Look, Sum, is_total_label},
};

use super::{
    row::{Row, shows},
    top::Profile,
};
use crate::parser::dialect::Dialect;

/// How many of the last records show at little cost that a row is not their sum.
const NEAR_ROWS: usize = 64;

/// The most characters of a line that are offered as its marker.
const LONGEST_MARKER: usize = 40;

/// Refuses to pass over a last line that is unlike the records in `body`.
pub(super) fn check(
    file: &Excerpt,
    dialect: &Dialect,
    profile: &Profile,
    body: &[Row<'_>],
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
    // A row that is much shorter is no record, and would only make the sums slow.
    let is_record = |row: &&Row<'_>| row.is_filled() && 2 * row.cells.len() >= last.cells.len();
    let sampled = body.iter().chain(if file.whole { &[][..] } else { rows });
    let mut above: Vec<_> = sampled.filter(is_record).collect();
    above.pop();
    let is_labelled = is_total_label(label);
    let is_sum = !counts_on(last, &above) && sums_up(last, &above, is_labelled, file.whole);
    let kind = if is_sum || is_labelled && values > 0 && is_odd {
        "a row of totals"
    } else if profile.is_remark(last, last.stands_apart(before, text)) {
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
    // The marker `60,` would also skip each record of 60, and `3,6` the record `3,65`.
    let is_number = |cell: &str| Look::of(cell) == Look::Number;
    if is_sum && last.cells.iter().rev().skip(1).all(|cell| is_number(cell)) {
        return Err(Error::config(format_args!(
            "{place} may be {kind} or a record; remove it from the file, or set \
             `comment_line_marker` in the seed to null to load it"
        )));
    }
    let line = last.last_line(text);
    // A record may start with the same number, so only the whole line tells such a row.
    let marker = if is_sum && !is_labelled {
        line.to_owned()
    } else {
        marker_of(line, label, &dialect.delimiter)
    };
    Err(Error::config(format_args!(
        "{place} may be {kind} or a record; set `comment_line_marker` in the seed to {marker:?} to \
         skip it, or to null to load it"
    )))
}

/// The start of `line` through `label` and its delimiter, so that `Total` does not skip `Totally`.
fn marker_of(line: &str, label: &str, delimiter: &str) -> String {
    let start = line.find(label).map_or(0, |at| at + label.len());
    let end = line[start..].find(delimiter).map(|at| start + at + delimiter.len());
    line[..end.unwrap_or(line.len())].chars().take(LONGEST_MARKER).collect()
}

/// Whether the first cell of `last` goes on numbering the records `above`, as 3 does after 1 and 2.
fn counts_on(last: &Row<'_>, above: &[&Row<'_>]) -> bool {
    let number = |row: &Row<'_>| row.cells.first()?.trim().parse::<u64>().ok();
    let follows = |row, before| {
        number(before)
            .and_then(|it| it.checked_add(1))
            .is_some_and(|next| number(row) == Some(next))
    };
    matches!(above, [.., first, second] if follows(second, first) && follows(last, second))
}

/// Whether `last` has the totals of the records `above`, which are all of them if `whole`.
///
/// One sum may be chance, so it counts only in a row that `is_labelled`, or that has nothing but
/// numbers and lacks a value that every record has.
fn sums_up(last: &Row<'_>, above: &[&Row<'_>], is_labelled: bool, whole: bool) -> bool {
    let looks: Vec<_> = last.cells.iter().map(|cell| Look::of(cell)).collect();
    let with = |look: Look| looks.iter().zip(0..).filter(move |it| *it.0 == look).map(|it| it.1);
    let sum = |at: usize, rows| Sum::of(&last.cells[at], column(rows, at));
    let is_sum = |at| sum(at, above) == Some(if whole { Sum::Equal } else { Sum::Beyond });
    let numbers = with(Look::Number).count();
    let has_gap = || with(Look::Empty).any(|at| column(above, at).all(shows));
    if is_labelled || numbers == last.filled() && has_gap() {
        return with(Look::Number).any(is_sum);
    }
    let near = &above[above.len().saturating_sub(NEAR_ROWS)..];
    let stands_out = |at| matches!(sum(at, near), Some(Sum::Equal | Sum::Beyond));
    let is_telling = whole && numbers > 1 && above.len() > 2;
    is_telling && with(Look::Number).any(stands_out) && with(Look::Number).all(is_sum)
}

fn column<'r>(rows: &'r [&'r Row<'r>], at: usize) -> impl Iterator<Item = &'r str> {
    rows.iter().map(move |row| row.cells.get(at).map_or("", |cell| &**cell))
}
