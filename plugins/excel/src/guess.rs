//! Recognizes a workbook, and guesses the columns of its sheet.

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
    "mimetypeapplication/vnd.oasis.opendocument.spreadsheet",
    "META-INF/manifest.xml",
    "Configurations2/",
];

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
        None => check_second_row(&table).map_err(|error| error.at(&name))?,
        Some(skip) => {
            // Once the columns are listed, the header need not be the last row that is skipped.
            let found = Header::find(&table.rows, table.epoch).ok().filter(|it| it.row < skip);
            table.header = found.unwrap_or(table.header);
            table.rows.retain(|row| row.index >= skip);
        }
    }
    if let Some(totals) = table.rows.pop_if(|row| is_totals(row)) {
        draft.doubt(format_args!(
            "{name}: row {} looks like totals, which a run takes for a record; delete it, or drop \
             it with a `row` filter",
            totals.index + 1
        ));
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
    draft.set_columns(&fields, Habits { has_null_string: false, expects_point: false })
}

fn is_text(cell: &Cell) -> bool {
    matches!(cell, Cell::Text(text) if matches!(Look::of(text), Look::Text | Look::Empty))
}

fn is_totals(row: &Row) -> bool {
    matches!(row.filled().next(), Some((_, Cell::Text(label))) if is_total_label(label))
        && row.filled().skip(1).all(|(_, cell)| matches!(cell, Cell::Number(_)))
}

/// Refuses a row of words between the header and the numbers, such as their units.
fn check_second_row(table: &Table) -> Result<()> {
    let below = &table.rows[table.rows.partition_point(|row| row.index <= table.header.row)..];
    let [second, rest @ ..] = below else { return Ok(()) };
    let heads_numbers = |(column, cell): &(u32, Cell)| {
        let mut cells = rest.iter().filter_map(|row| row.get(*column)).peekable();
        matches!(cell, Cell::Text(text) if Look::of(text) == Look::Text)
            && cells.peek().is_some()
            && cells.all(|cell| matches!(cell, Cell::Number(_)))
    };
    if second.filled().all(|(_, cell)| is_text(cell)) && second.filled().any(heads_numbers) {
        let (upper, lower) = (table.header.row + 1, second.index + 1);
        return Err(Error::config(format_args!(
            "row {lower} may be part of the header or a record; set `skip_header_lines` in the \
             seed to {lower} to skip it, or to {upper} to load it"
        )));
    }
    Ok(())
}
