//! Recognizes a workbook, and guesses the columns of its sheet.

use std::slice;

use bulk_core::{
    Error, Result, Type,
    guess::{Draft, Field, Guesser, Habits, Holds, Look, is_total_label},
    plugin::Content,
};

use crate::{
    ExcelParser,
    cell::Cell,
    header::{Header, type_of},
    parser::Table,
    workbook::Row,
};

/// How the name of the first entry starts in the archives that spreadsheets and libraries write.
const FIRST_ENTRIES: [&str; 8] = [
    "[Content_Types].xml",
    "_rels/",
    "docProps/",
    "xl/",
    "customXml/",
    "mimetype",
    "META-INF/manifest.xml",
    "Configurations2/",
];

/// How many rows under a table may be totals and notes.
const MAX_FOOTER_ROWS: usize = 20;

/// Where a zip archive has the name of its first entry.
const NAME_OFFSET: usize = 30;

pub(crate) const GUESSER: Guesser = Guesser::File { recognizes, guess };

fn recognizes(start: &[u8]) -> bool {
    let name = start.get(NAME_OFFSET..).unwrap_or_default();
    start.starts_with(b"PK\x03\x04")
        && FIRST_ENTRIES.iter().any(|it| name.starts_with(it.as_bytes()))
}

/// A cell that is stored as a number or a date gives its type. Text may spell any.
fn guess(content: Content, draft: &mut Draft) -> Result<()> {
    if draft.has_columns() {
        return Ok(());
    }
    let options = draft.given_options::<ExcelParser>()?;
    let name = content.name().clone();
    let Some(mut table) = options.first_table(content)? else { return Ok(()) };
    match options.skip_header_lines {
        None => {
            table.rows.retain(|row| row.index >= table.header.end);
            check_second_row(&table).map_err(|error| error.at(&name))?;
            let mut cells = table.rows.iter().flat_map(Row::filled);
            if cells.all(|(_, cell)| is_text(cell)) {
                draft.doubt(format_args!(
                    "every column is text, and row {} is taken as the header; if it is data, set \
                     `skip_header_lines` in the seed",
                    table.header.end
                ));
            }
        }
        Some(skip) => {
            // Once the columns are listed, the header need not be the last row that is skipped.
            let found = Header::find(&table.rows, table.epoch).ok().filter(|it| it.end <= skip);
            table.header = found.unwrap_or(table.header);
            table.rows.retain(|row| row.index >= skip);
        }
    }
    if !draft.is_given("skip_rows_labeled") {
        check_last_rows(&table)
            .and(check_repeated_header(&table))
            .map_err(|error| error.at(&name))?;
    }
    let field = |(name, cells): (&String, Vec<_>)| {
        let holds = match type_of(cells.iter().copied(), table.epoch) {
            Type::String => Holds::Text,
            stored => Holds::Only(stored),
        };
        let texts = cells.iter().filter_map(|cell| cell.text(table.epoch).ok());
        Field {
            name: name.clone(),
            holds,
            cells: texts.map(|it| it.trim().to_owned().into()).collect(),
        }
    };
    let fields: Vec<_> = table.columns().map(field).collect();
    draft.set_columns(&fields, Habits { has_null_string: true, expects_point: false })
}

fn is_text(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if matches!(Look::of(text), Look::Text | Look::Empty))
}

fn is_totals(row: &Row) -> bool {
    row.label().is_some_and(is_total_label)
        && row.filled().skip(1).all(|(_, cell)| matches!(cell, Cell::Number(_) | Cell::Formula))
}

/// Refuses last rows that sum up the records, or that are lone words under a table of values.
fn check_last_rows(table: &Table) -> Result<()> {
    let is_lone =
        |row: &Row| matches!(&row.filled().collect::<Vec<_>>()[..], [it] if is_text(&it.1));
    let rows = &table.rows;
    let Some(last) = rows.iter().rposition(|row| !is_totals(row) && !is_lone(row)) else {
        return Ok(());
    };
    let starts_notes = |at: usize| {
        let is_among_values = |(column, _): &(u32, Cell)| {
            let mut above = rows[..=last].iter().filter_map(|row| row.get(*column)).peekable();
            above.peek().is_some() && above.all(|cell| !matches!(cell, Cell::Text(_)))
        };
        rows[last].filled().count() > 1
            && !rows[last].is_text()
            && (rows[at].index > rows[at - 1].index + 1 || rows[at].filled().any(is_among_values))
    };
    let mut ending = (last + 1..rows.len()).take(MAX_FOOTER_ROWS);
    let Some(first) = ending.find(|at| is_totals(&rows[*at]) || starts_notes(*at)) else {
        return Ok(());
    };
    Err(doubtful(
        &rows[first..],
        if is_totals(&rows[first]) { "a row of totals" } else { "a footnote" },
    ))
}

/// Refuses a row that repeats the header among values, as in sheets that were pasted together.
fn check_repeated_header(table: &Table) -> Result<()> {
    let is_name = |(column, cell): &(u32, Cell)| matches!(cell, Cell::Text(text) if table.header.position(text) == Some(*column));
    let is_header = |row: &&Row| row.filled().count() > 1 && row.filled().all(is_name);
    match table.rows.iter().find(is_header) {
        Some(row) if !table.rows.iter().all(Row::is_text) => {
            Err(doubtful(slice::from_ref(row), "the header again"))
        }
        _ => Ok(()),
    }
}

/// Asks whether `rows`, of which the first may be `what`, are records.
fn doubtful(rows: &[Row], what: &str) -> Error {
    let labels: Vec<_> = rows.iter().take(MAX_FOOTER_ROWS).filter_map(Row::label).collect();
    Error::config(format_args!(
        "row {} may be {what} or a record; set `skip_rows_labeled` in the seed to {labels:?} to \
         skip it, or to [] to load it",
        rows[0].index + 1
    ))
}

/// Refuses a row of words between the header and the numbers, such as their units.
fn check_second_row(table: &Table) -> Result<()> {
    let [second, rest @ ..] = &table.rows[..] else { return Ok(()) };
    let heads_numbers = |(column, cell): &(u32, Cell)| {
        let mut cells = rest.iter().filter_map(|row| row.get(*column)).peekable();
        matches!(cell, Cell::Text(text) if Look::of(text) == Look::Text)
            && cells.peek().is_some()
            && cells.all(|cell| matches!(cell, Cell::Number(_)))
    };
    if second.filled().all(|(_, cell)| is_text(cell)) && second.filled().any(heads_numbers) {
        let (upper, lower) = (table.header.end, second.index + 1);
        return Err(Error::config(format_args!(
            "row {lower} may be part of the header or a record; set `skip_header_lines` in the \
             seed to {lower} to skip it, or to {upper} to load it"
        )));
    }
    Ok(())
}
