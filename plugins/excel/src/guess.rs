//! Recognizes a workbook, and guesses the columns of its sheet.

use bulk_core::{
    Result, Type,
    guess::{Draft, Field, Guesser, Habits, Holds},
    plugin::Content,
};

use crate::{ExcelParser, header::type_of};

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
    let Some(table) = draft.given_options::<ExcelParser>()?.first_table(content)? else {
        return Ok(());
    };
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
