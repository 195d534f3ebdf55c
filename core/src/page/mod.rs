//! Pages: batches of rows, held a column at a time.

mod decimal;
mod origin;
mod timestamp;
mod values;

use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
pub use decimal::Decimals;
pub(crate) use origin::{Origin, Place, Text, count_lines};
pub use timestamp::{Timestamp, Timestamps};
pub use values::Values;

use crate::Schema;

/// A batch of rows, small enough to stay in cache, that knows where each row came from.
#[derive(Clone, Debug)]
pub struct Page {
    columns: Vec<Values>,
    rows: usize,
    origin: Arc<Origin>,
    /// Each row's position in `origin`, once some rows have been dropped.
    kept: Option<Arc<[u32]>>,
    /// The page's position in its chunk.
    pub(crate) ordinal: u32,
}

impl Page {
    /// A page of the rows that have these `numbers`, counted from 1, in the file, sheet or table
    /// called `source`. Each of the columns of `schema` has a value for each number.
    pub fn new(
        source: Arc<str>,
        numbers: impl IntoIterator<Item = u64>,
        schema: &Schema,
        columns: Vec<Values>,
    ) -> Self {
        let numbers: Vec<u64> = numbers.into_iter().collect();
        let rows = numbers.len();
        let read = columns.clone();
        Self::from_origin(Origin::Rows { source, numbers, schema: schema.clone(), read }, rows)
            .with_columns(columns)
    }

    pub(crate) fn from_origin(origin: Origin, rows: usize) -> Self {
        Self { columns: Vec::new(), rows, origin: Arc::new(origin), kept: None, ordinal: 0 }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The values, in the order of the schema.
    pub fn columns(&self) -> &[Values] {
        &self.columns
    }

    /// The same rows with other columns.
    #[must_use]
    pub fn with_columns(self, columns: Vec<Values>) -> Self {
        let fits = columns.iter().all(|values| values.array().len() == self.rows);
        assert!(fits, "each column of a page has a value for each row");
        Self { columns, ..self }
    }

    /// The rows whose bit is set.
    #[must_use]
    pub fn retain(self, keep: &BooleanBuffer) -> Self {
        assert_eq!(keep.len(), self.rows, "there is a bit for each row");
        if keep.count_set_bits() == self.rows {
            return self;
        }
        let rows: Vec<u32> = keep.set_indices().map(|row| row as u32).collect();
        Self {
            columns: self.columns.iter().map(|values| values.take(&rows)).collect(),
            rows: rows.len(),
            kept: Some(rows.iter().map(|&row| self.row_as_read(row as usize) as u32).collect()),
            ..self
        }
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.origin
    }

    /// The position that `row` had when the page was read.
    pub(crate) fn row_as_read(&self, row: usize) -> usize {
        self.kept.as_ref().map_or(row, |kept| kept[row] as usize)
    }
}
