//! The records below the top, of all the files, as columns.

use std::borrow::Cow;

use bulk_core::{
    Error, Result,
    guess::{Draft, Excerpt, Field, Holds, Sample},
};

use super::{
    footer,
    row::{Row, names_of},
    top::Top,
};
use crate::parser::dialect::Dialect;

/// Sets the options that the records call for, and gives the columns. `rows` are the first file's.
pub(super) fn fields<'a>(
    sample: &'a Sample,
    dialect: &Dialect,
    top: &Top<'a>,
    rows: Vec<Row<'a>>,
    draft: &mut Draft,
) -> Result<Vec<Field<'a>>> {
    let may_mark = dialect.comment.is_none() && !draft.is_given("comment_line_marker");
    let mut table = Table { top, may_mark, draft, fields: Vec::new() };
    let mut first = Some(rows);
    for file in &sample.files {
        let is_first = first.is_some();
        let rows = first.take();
        let mut body = rows.unwrap_or_else(|| Row::all(dialect, &file.head, file.whole).collect());
        let start = line_start(dialect, file, top.lines);
        let above: Vec<_> = body.drain(..body.partition_point(|row| row.end <= start)).collect();
        table.skip_repeated_headers(file, &mut body);
        let width = table.width(&body);
        let places = match is_first {
            true => table.start(width),
            false => table.places(&above, width).map_err(|it| it.at(&file.name))?,
        };
        footer::check(file, dialect, &top.profile, &body, table.draft)?;
        table.note_shapes(&body, places.len());
        // A window may start inside quotes, so only its regular records count.
        let later = file.later.iter().flat_map(|text| Row::all(dialect, text, false));
        body.extend(later.filter(|row| row.cells.len() == places.len()));
        table.add(body, &places);
    }
    if table.draft.saw_all() {
        table.drop_trailing_separators();
    }
    Ok(table.fields)
}

/// Where the line after the first `lines` starts.
fn line_start(dialect: &Dialect, file: &Excerpt, lines: usize) -> usize {
    let text = file.head.as_bytes();
    let next = |at, _| dialect.next_line_end(text, at).map(|end| end.end);
    (0..lines).try_fold(0, next).unwrap_or(text.len())
}

struct Table<'t, 'a> {
    top: &'t Top<'a>,
    draft: &'t mut Draft,
    /// Whether `comment_line_marker` is free for another use.
    may_mark: bool,
    fields: Vec<Field<'a>>,
}

impl<'a> Table<'_, 'a> {
    /// The header's width, and any more that is only separators at the end of every record.
    fn width(&self, body: &[Row<'_>]) -> usize {
        let usual = self.top.profile.width;
        let Some(named) = self.top.header.as_ref().map(Vec::len) else { return usual };
        let is_padded = |row: &Row<'_>| {
            row.cells.len() == usual && row.cells[named..].iter().all(|cell| cell.trim().is_empty())
        };
        let mut rows = body.iter().filter(|row| row.is_filled());
        if usual > named && rows.all(is_padded) { usual } else { named }
    }

    /// Makes the columns of the first file, and gives the column of each of its fields.
    fn start(&mut self, width: usize) -> Vec<usize> {
        let mut cells = self.top.header.clone().unwrap_or_default();
        cells.resize(width, Cow::default());
        names_of(&cells).into_iter().map(|name| self.add_column(name)).collect()
    }

    fn add_column(&mut self, name: String) -> usize {
        self.fields.push(Field { name, holds: Holds::Text, cells: Vec::new() });
        self.fields.len() - 1
    }

    /// The column of each field of a later file, which has the records `above` its data.
    fn places(&mut self, above: &[Row<'_>], width: usize) -> Result<Vec<usize>> {
        let Some(first) = &self.top.header else { return Ok((0..width).collect()) };
        let folded = |cells: &[Cow<'_, str>]| {
            names_of(cells).iter().map(|it| it.to_lowercase()).collect::<Vec<_>>()
        };
        let wanted = folded(first);
        if above.iter().any(|row| folded(&row.cells) == wanted) {
            return Ok((0..width.min(self.fields.len())).collect());
        }
        let header = above.iter().rfind(|row| row.is_filled()).map(Row::names);
        let is_known = |name: &String| wanted.contains(&name.to_lowercase());
        let Some(header) = header.filter(|names| names.iter().any(is_known)) else {
            if self.draft.is_given("skip_header_lines") {
                return Ok((0..width.min(self.fields.len())).collect());
            }
            return Err(Error::config(format_args!(
                "line {} is not a header like that of the first file, so skipping it could lose a \
                 record; make `in` match files of one layout, or set `skip_header_lines` in the seed",
                self.top.lines
            )));
        };
        self.draft.set("match_by", "header");
        let known = self.fields.len();
        let place = |name: String| {
            let is_named = |field: &Field<'_>| field.name.to_lowercase() == name.to_lowercase();
            self.fields.iter().position(is_named).unwrap_or_else(|| self.add_column(name))
        };
        let places: Vec<_> = header.into_iter().map(place).collect();
        if places.len() != known || self.fields.len() != known {
            self.draft.set("allow_optional_columns", true);
        }
        Ok(places)
    }

    /// Files that were joined have their header again among the typed values.
    fn skip_repeated_headers(&mut self, file: &Excerpt, body: &mut Vec<Row<'_>>) {
        let is_header = |row: &Row<'_>| Some(&row.cells) == self.top.header.as_ref();
        let repeat = body.iter().find(|row| is_header(row));
        let repeat = repeat.filter(|row| row.cells.len() > 1 && self.top.profile.tally(row).1 > 0);
        if let Some(repeat) = repeat.filter(|_| self.may_mark) {
            self.draft.set("comment_line_marker", repeat.last_line(&file.head));
            body.retain(|row| !is_header(row));
        }
    }

    /// Allows for blank rows, and for records that leave out their empty last fields. A record that
    /// is short in any other way is left for the run to refuse.
    fn note_shapes(&mut self, body: &[Row<'_>], width: usize) {
        // In a file of one column, `""` is how a record with no value is written.
        let is_gap = |row: &Row<'_>| {
            row.is_blank() && (row.cells.len() > 1 || width == 1 && row.cells != [""])
        };
        let has_gap = body.iter().any(is_gap);
        if has_gap && !self.draft.is_given("skip_blank_rows") {
            self.draft.doubt(
                "rows with no value in any field are left out; to load them, set \
                 `skip_blank_rows: false` in the seed",
            );
        }
        // A spreadsheet may have left one anywhere, also outside the sample.
        if has_gap || width > 1 {
            self.draft.set("skip_blank_rows", true);
        }
        let filled: Vec<_> = body.iter().filter(|row| row.is_filled()).collect();
        let is_short = |row: &&&Row<'_>| row.cells.len() < width;
        let is_sound = |row: &&Row<'_>| row.cells.len() > 1 && self.top.profile.tally(row).1 == 0;
        // If only the last is short, the file may have been cut.
        if filled.iter().rev().skip(1).any(|row| is_short(&row))
            && filled.iter().filter(is_short).all(is_sound)
        {
            self.draft.set("allow_optional_columns", true);
        }
    }

    /// Adds the cells of the records that a run would not refuse for their shape.
    fn add(&mut self, rows: Vec<Row<'a>>, places: &[usize]) {
        let full = rows.iter().filter(|row| row.cells.len() >= places.len()).count();
        places.iter().for_each(|place| self.fields[*place].cells.reserve(full));
        let allows_extra = self.draft.is_given("allow_extra_columns");
        let fits = |row: &Row<'_>| match row.cells.len().cmp(&places.len()) {
            std::cmp::Ordering::Less => row.cells.len() > 1 && self.top.profile.tally(row).1 == 0,
            std::cmp::Ordering::Equal => true,
            std::cmp::Ordering::Greater => allows_extra,
        };
        for row in rows.into_iter().filter(|row| fits(row) && row.is_filled()) {
            for (cell, place) in row.cells.into_iter().zip(places).filter(|it| !it.0.is_empty()) {
                self.fields[*place].cells.push(cell);
            }
        }
    }

    /// Leaves out the last columns if they have neither a name nor a value.
    fn drop_trailing_separators(&mut self) {
        let Some(header) = self.top.header.as_ref().filter(|_| !self.draft.has_columns()) else {
            return;
        };
        let is_used = |(at, field): (usize, &Field<'_>)| {
            !field.cells.is_empty()
                || field.name != format!("c{at}")
                || header.get(at).is_some_and(|name| !name.trim().is_empty())
        };
        let used = self.fields.iter().enumerate().rposition(is_used).map_or(1, |last| last + 1);
        if used < self.fields.len() && !self.draft.is_given("allow_extra_columns") {
            self.fields.truncate(used);
            self.draft.set("allow_extra_columns", true);
        }
    }
}
