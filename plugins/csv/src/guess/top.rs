//! The lines above the data: titles and a header.

use std::{borrow::Cow, collections::HashSet};

use bulk_core::{
    Error, Result,
    config::Node,
    guess::{Draft, Excerpt, Look},
};

use super::row::{Row, commonest, usual_width};
use crate::parser::header::sep_line;

/// How many records may stand above the data.
const MAX_TOP_ROWS: usize = 50;

/// How many records show what the columns hold.
const PROFILE_ROWS: usize = 200;

pub(super) struct Top<'a> {
    /// How many lines come before the data.
    pub(super) lines: usize,
    /// The header's cells.
    pub(super) header: Option<Vec<Cow<'a, str>>>,
    pub(super) profile: Profile,
}

/// What the rows of data are like.
pub(super) struct Profile {
    pub(super) width: usize,
    /// How many cells a row usually fills.
    filled: usize,
    /// The columns in which nearly every cell has one look, which is not that of text.
    typed: Vec<(usize, Look)>,
}

impl Profile {
    fn new(rows: &[&Row<'_>], width: usize) -> Self {
        let rows = &rows[..rows.len().min(2 * PROFILE_ROWS)];
        let mut later = rows[rows.len() / 2..].to_vec();
        later.retain(|row| row.cells.len() >= width);
        let look = |column: usize| {
            let looks = later.iter().map(|row| Look::of(&row.cells[column]));
            let looks: Vec<_> = looks.filter(|look| *look != Look::Empty).collect();
            let is_usual = |look: &Look| {
                let count = looks.iter().filter(|it| *it == look).count();
                count > 0 && looks.len() - count <= looks.len().div_ceil(10).min(count - 1)
            };
            let kinds = [Look::Number, Look::Time, Look::Boolean, Look::Json];
            Some((column, kinds.into_iter().find(is_usual)?))
        };
        let filled = commonest(later.iter().map(|row| row.filled()));
        Self { width, filled, typed: (0..width).filter_map(look).collect() }
    }

    /// How many of the typed columns hold a value of their kind in `row`, and how many a word.
    pub(super) fn tally(&self, row: &Row<'_>) -> (usize, usize) {
        let looks =
            self.typed.iter().filter_map(|(at, it)| Some((Look::of(row.cells.get(*at)?), *it)));
        looks.fold((0, 0), |(values, words), (found, usual)| {
            // Dates name the columns of a table by month or by day.
            let is_word = found != usual && matches!(found, Look::Text | Look::Boolean)
                || (found, usual) == (Look::Time, Look::Number);
            (values + usize::from(found == usual), words + usize::from(is_word))
        })
    }

    /// Whether a row is a remark: it has a gap and no value, in a table that has values.
    pub(super) fn is_remark(&self, row: &Row<'_>, stands_apart: bool) -> bool {
        let (values, words) = self.tally(row);
        let is_sparse = row.filled() < self.filled && !self.typed.is_empty();
        is_sparse && values == 0 && (stands_apart || words > 0)
    }

    /// Whether a row is too full to be a title.
    fn is_full(&self, row: &Row<'_>) -> bool {
        2 * row.filled() > self.filled
    }

    /// Whether a row has words where the data has values.
    fn is_wordy(&self, row: &Row<'_>) -> bool {
        let (values, words) = self.tally(row);
        words > values
    }
}

/// Finds the top of `file`, whose records are `rows`.
pub(super) fn find<'a>(file: &Excerpt, rows: &[Row<'a>], draft: &mut Draft) -> Result<Top<'a>> {
    let filled: Vec<_> = rows.iter().filter(|row| row.is_filled()).collect();
    if filled.is_empty() {
        return Err(Error::data("no record is whole and filled; check `quote` and `delimiter`"));
    }
    let profile = Profile::new(&filled, usual_width(rows));
    let first = &filled[..filled.len().min(MAX_TOP_ROWS)];
    let header_line = draft.given::<Option<bool>>("header_line")?.flatten().map(usize::from);
    if let Some(lines) = draft.given::<usize>("skip_header_lines")?.or(header_line) {
        let skipped = filled.iter().take(1000).take_while(|row| row.line(&file.head) <= lines);
        let header = skipped.filter(|row| profile.is_full(row)).max_by_key(|row| row.filled());
        return Ok(Top { lines, header: header.map(|row| row.cells.clone()), profile });
    }
    let listed = listed_names(draft)?;
    let is_listed =
        |row: &&&Row<'_>| row.names().iter().any(|it| listed.contains(&it.to_lowercase()));
    let header = match profile.typed.is_empty() {
        false => above_values(file, first, &profile)?,
        true if draft.has_columns() => {
            first.iter().filter(|it| profile.is_full(it)).take(1).find(is_listed).copied()
        }
        true => above_text(&filled, &profile).inspect(|header| {
            draft.doubt(format_args!(
                "every column is text, and line {} is taken as the header; if it is data, set \
                 `skip_header_lines` in the seed",
                header.line(&file.head)
            ));
        }),
    };
    if let Some(header) = header {
        let lines = header.line(&file.head);
        return Ok(Top { lines, header: Some(header.cells.clone()), profile });
    }
    if first[0].cells.len() == 1 && profile.width > 1 && profile.tally(first[0]).0 == 0 {
        return Err(Error::config(format_args!(
            "line {} may be a title or a record, and no header follows it; set \
             `skip_header_lines` in the seed to the number of lines above the data",
            first[0].line(&file.head)
        )));
    }
    if !draft.has_columns() {
        draft.doubt(format_args!(
            "line {} reads as data, so the columns are numbered; if it is a header, set \
             `skip_header_lines` in the seed",
            first[0].line(&file.head)
        ));
    }
    Ok(Top { lines: usize::from(sep_line(file.head.as_bytes()).is_some()), header: None, profile })
}

/// The names of the seed's columns, in lower case.
fn listed_names(draft: &Draft) -> Result<HashSet<String>> {
    let columns = draft.given::<Option<Vec<Node>>>("columns")?.flatten().unwrap_or_default();
    Ok(columns.iter().filter_map(|it| Some(it.get("name")?.text()?.to_lowercase())).collect())
}

/// The header of a table that has typed columns: the fullest row of words above the first values.
fn above_values<'r, 'a>(
    file: &Excerpt,
    rows: &[&'r Row<'a>],
    profile: &Profile,
) -> Result<Option<&'r Row<'a>>> {
    let is_data = |row: &Row<'_>| {
        // Details of an export come as a label and a value.
        let may_be_detail = row.filled() <= 2 && row.filled() < profile.filled;
        profile.is_full(row) && !profile.is_wordy(row) && !may_be_detail
    };
    let start = rows.iter().position(|row| is_data(row)).unwrap_or(rows.len());
    if let [row, next, ..] = rows[start..]
        && has_years(row)
        && !has_years(next)
        && !rows[..start].iter().any(|row| profile.is_full(row))
    {
        return Ok(Some(row));
    }
    let line = |at: usize| rows[at].line(&file.head);
    let may_head = |at: &usize| profile.is_wordy(rows[*at]) && profile.is_full(rows[*at]);
    let after_gap = (start + 1..rows.len())
        .find(|&at| rows[at].stands_apart(rows[at - 1], &file.head))
        .filter(|at| may_head(at) && rows[at + 1..].iter().any(|row| is_data(row)));
    let at = (0..start).filter(may_head).max_by_key(|at| rows[*at].filled());
    if let Some(second) = after_gap {
        return Err(Error::config(format_args!(
            "line {0} may be a header, with records or details above it; set `skip_header_lines` \
             in the seed to {0} to start below it",
            line(second)
        )));
    }
    // A word that also stands among the values below, such as `pending`, is a value.
    let is_value = |header: &Row<'_>| {
        let below = || rows[start..].iter().filter(|row| row.cells != header.cells);
        let recurs = |at: usize| below().any(|row| row.cells.get(at) == header.cells.get(at));
        profile.typed.iter().all(|(at, _)| recurs(*at))
    };
    let Some(at) = at.filter(|at| !is_value(rows[*at])) else { return Ok(None) };
    let has_twin = at > 0
        && !rows[at].stands_apart(rows[at - 1], &file.head)
        && profile.is_wordy(rows[at - 1])
        && rows[at - 1].filled() == rows[at].filled();
    let has_legend = at + 1 < start && profile.is_wordy(rows[at + 1]);
    if has_twin || has_legend {
        let (upper, lower) =
            if has_twin { (line(at - 1), line(at)) } else { (line(at), line(at + 1)) };
        return Err(Error::config(format_args!(
            "line {lower} may be part of the header or a record; set `skip_header_lines` in the \
             seed to {lower} to skip it, or to {upper} to load it"
        )));
    }
    Ok(Some(rows[at]))
}

/// Whether the numbers in a row are years that follow one another, as above a yearly table.
fn has_years(row: &Row<'_>) -> bool {
    let numbers = row.cells.iter().filter(|cell| Look::of(cell) == Look::Number);
    let year = |cell: &Cow<'_, str>| {
        cell.trim().parse::<i32>().ok().filter(|it| (1900..2100).contains(it))
    };
    numbers.map(year).collect::<Option<Vec<_>>>().is_some_and(|years| {
        years.len() > 1 && years.windows(2).all(|pair| (pair[0] - pair[1]).abs() == 1)
    })
}

/// The header of a table of text: its first row, if that has distinct names that do not come again.
fn above_text<'r, 'a>(rows: &[&'r Row<'a>], profile: &Profile) -> Option<&'r Row<'a>> {
    let is_first = |row: &&Row<'_>| {
        row.cells.len() >= profile.width && (row.filled() > 1 || row.filled() >= profile.filled)
    };
    let at = rows.iter().take(MAX_TOP_ROWS).position(is_first)?;
    let (cells, below) = (&rows[at].cells, &rows[at + 1..]);
    let mut seen = HashSet::new();
    let is_name = |(column, cell): (usize, &'r Cow<'a, str>)| {
        let mut values = below.iter().filter_map(|row| row.cells.get(column)).map(|it| it.trim());
        match cell.trim() {
            "" => values.all(str::is_empty),
            name => seen.insert(name) && values.all(|value| value != name),
        }
    };
    cells.iter().enumerate().all(is_name).then_some(rows[at])
}
