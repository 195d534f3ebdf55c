//! The bulk paths: rows as the server sends them, and as it takes them.

use bulk_core::{
    BadValue, Result, Type,
    convert::{BadValues, Notation, TextWriter},
    page::Values,
    reject::Faults,
};

use super::{Field, TableName};

/// The size at which a [`Batch`] is full. It becomes one page, which should stay in cache.
pub const BATCH_BYTES: usize = 256 << 10;

/// A query whose rows are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Read<'a> {
    /// The query, with no `;` after it. It may end in a `--` comment.
    pub sql: &'a str,
    /// Its columns, as [`describe`](super::Connection::describe) gave them, and how each is wanted.
    pub columns: &'a [(Field, Form)],
    /// Whether the job's output writes to this same [`file`](super::Dialect::file), which must
    /// then not be locked while rows are handed over. The open transaction may be committed.
    pub shares_file: bool,
}

/// How a column is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As its class's [`carrier`](super::Class::carrier).
    Own,
    /// As a string: the text that the server's own client would show.
    Text,
    /// As a string that is JSON: an array or a map as such, and anything else as its text. Only
    /// [`Class::Other`](super::Class::Other) is asked for like this.
    Json,
}

impl Form {
    /// The type of the values of `field` in this form.
    pub fn carrier(self, field: &Field) -> Type {
        match self {
            Self::Own => field.ty.class.carrier(),
            Self::Text | Self::Json => Type::String,
        }
    }
}

/// Some whole rows as they came from the server, to be decoded on any core.
pub trait Batch: Send {
    /// How many rows it has.
    fn rows(&self) -> usize;

    /// How much memory it takes.
    fn bytes(&self) -> usize;

    /// The values of each column, of the type that its [`Form`] carries. A value that this type
    /// cannot hold, such as an infinite date, becomes a null and a fault under the column's name.
    fn decode(&self, faults: &mut Faults) -> Result<Vec<Values>>;
}

/// Turns columns into what [`load`](super::Connection::load) sends. It runs on every core at once.
pub trait RowEncoder: Send + Sync {
    /// Finds the values that the field at `column` cannot hold for a reason that its class does not
    /// state: a NUL in text, NaN, a date out of range, a word that an enum lacks. See [`refuse`].
    fn check(&self, column: usize, values: &Values, faults: &mut BadValues);

    /// Appends `rows` rows that have passed the check. Each column is of its field's carrier type.
    /// A block is what any number of calls have appended, so it has no header and no trailer.
    fn encode(&self, columns: &[Values], rows: usize, block: &mut Vec<u8>);
}

/// A block to write to a table.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    /// The table.
    pub table: &'a TableName,
    /// The columns, as the block's encoder was given them.
    pub fields: &'a [Field],
    /// The [`upsert_clause`](super::Dialect::upsert_clause) to insert the rows with, in order.
    pub upsert: Option<&'a str>,
    /// Whether the table is out of sight. Then the commit need not wait for the disk, as long as a
    /// later ordinary commit makes it durable too.
    pub is_staging: bool,
    /// The encoded rows.
    pub block: &'a [u8],
    /// How many there are.
    pub rows: u64,
}

/// Adds a fault with `reason` for each row that is not null and `is_bad`.
pub fn refuse(
    values: &Values,
    faults: &mut BadValues,
    reason: impl std::fmt::Display,
    is_bad: impl Fn(usize) -> bool,
) {
    let array = values.array();
    let rows = (0..array.len()).filter(|&row| is_bad(row) && array.is_valid(row));
    let rows: Vec<u32> = rows.map(|row| row as u32).collect();
    if rows.is_empty() {
        return;
    }
    let shown = TextWriter::new(values.ty(), &Notation::default()).write(&values.take(&rows));
    for (&row, value) in rows.iter().zip(shown.iter()) {
        faults.push((row as usize, BadValue::new(value.as_deref().unwrap_or_default(), &reason)));
    }
}
