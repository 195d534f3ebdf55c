//! Cells on their way from the thread that reads a sheet to the workers that convert them.

use std::{ops::Range, sync::Arc};

use bulk_core::{
    BadValue, Result, Schema,
    page::Page,
    plugin::{Chunk, PageSink, Seam},
    reject::Faults,
};

use crate::{
    cell::{Cell, column_letters},
    column::Converter,
    layout::{Layout, Source},
    merged::Merged,
    workbook::Row,
};

/// The cells of one page, a column at a time.
#[derive(Default)]
pub(crate) struct Batch {
    numbers: Vec<u64>,
    columns: Vec<Vec<Option<Cell<Range<usize>>>>>,
    /// The text of every cell. To free a string for each on a worker would slow the reader's
    /// allocations.
    texts: String,
    faults: Faults,
}

impl Batch {
    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.numbers.len() * self.columns.len() * size_of::<Cell>() + self.texts.len()
    }

    pub(crate) fn push(&mut self, row: &Row, layout: &Layout, merged: &Merged) {
        let number = u64::from(row.index) + 1;
        if let Some(named) = &layout.whole
            && let Some((stray, _)) = row.filled().find(|it| named.binary_search(&it.0).is_err())
        {
            let reason = format!(
                "column {} is filled but has no header; list the columns to read in `columns`",
                column_letters(*stray)
            );
            self.faults.add(self.numbers.len(), None, BadValue::new("", reason));
        }
        self.numbers.push(number);
        self.columns.resize_with(layout.sources.len(), Vec::new);
        let row_number = Cell::Number(number as f64);
        for (at, source) in layout.sources.iter().enumerate() {
            let cell = match source {
                Source::Column(column) => row.get(*column).or_else(|| merged.value(row, at)),
                Source::RowNumber => Some(&row_number),
                Source::Constant(cell) => cell.as_ref(),
                Source::Address(_) => unreachable!("addresses are looked up before the rows"),
            };
            let keep = |text: &String| {
                self.texts.push_str(text);
                self.texts.len() - text.len()..self.texts.len()
            };
            self.columns[at].push(cell.map(|cell| cell.with_text(keep)));
        }
    }
}

/// What the chunks of a sheet share.
pub(crate) struct Table {
    pub(crate) place: Arc<str>,
    pub(crate) schema: Schema,
    pub(crate) converters: Vec<Converter>,
}

/// Rows that have been read, and are yet to be converted.
pub(crate) struct Cells {
    pub(crate) table: Arc<Table>,
    pub(crate) batches: Vec<Batch>,
    /// The bytes of the file that they stand for.
    pub(crate) size: u64,
}

impl Chunk for Cells {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&mut self, _before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let Table { place, schema, converters } = &*self.table;
        for Batch { numbers, columns, texts, faults } in &self.batches {
            let mut faults = faults.clone();
            let columns =
                schema.iter().zip(converters).zip(columns).map(|((it, reader), cells)| {
                    let text = |range: &Range<usize>| &texts[range.clone()];
                    let cells = cells.iter().map(|cell| Some(cell.as_ref()?.with_text(text)));
                    faults
                        .in_column(&it.name, |found| reader.read(&cells.collect::<Vec<_>>(), found))
                });
            let page = Page::new(place.clone(), numbers.iter().copied(), schema, columns.collect());
            pages.push(page, faults)?;
        }
        Ok(Seam::default())
    }
}
