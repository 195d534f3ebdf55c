//! One chunk as one row group.

use bulk_core::{
    Result,
    page::{Page, Values},
    plugin::{Block, Note, PageEncoder},
    reject::{Faults, Rejects},
};
use parquet::file::{metadata::RowGroupMetaData, writer::TrackedWrite};

use super::{
    Layout,
    column::{ColumnChunk, Scratch},
    unwritable,
};

/// Every column ends a data page when this many rows wait, or this many bytes in all columns. So
/// values are compressed while they are in cache, whatever the size of the pages that bring them.
const PAGE_ROWS: usize = 8192;
const WAITING_BYTES: usize = 4 << 20;

/// The dictionary entries that the columns share out. A wider table has fewer rows in a group, so
/// that only a smaller dictionary pays.
const DICTIONARY_ENTRIES: usize = 1 << 20;

pub(super) struct RowGroup<'a> {
    layout: &'a Layout,
    columns: Vec<ColumnChunk>,
    scratch: Scratch,
    buffer: Vec<u8>,
    rows: usize,
    waiting_rows: usize,
    waiting_bytes: usize,
}

impl<'a> RowGroup<'a> {
    pub(super) fn new(layout: &'a Layout, buffer: Vec<u8>) -> Self {
        let Layout { options, schema } = layout;
        let entries = DICTIONARY_ENTRIES / schema.num_columns().max(1);
        let columns = schema.columns().iter().cloned();
        Self {
            layout,
            columns: columns.map(|column| ColumnChunk::new(column, *options, entries)).collect(),
            scratch: Scratch::new(options.compression),
            buffer,
            rows: 0,
            waiting_rows: 0,
            waiting_bytes: 0,
        }
    }

    fn faults(&self, page: &Page) -> Faults {
        let Layout { options, schema } = self.layout;
        let mut faults = Faults::default();
        for (column, values) in schema.columns().iter().zip(page.columns()) {
            if let Values::Timestamp(values) = values {
                faults.in_column(column.name(), |found| {
                    options.timestamp_unit.check(values, options.exact, found);
                });
            }
        }
        faults
    }

    fn end_pages(&mut self, last: bool) -> Result<()> {
        (self.waiting_rows, self.waiting_bytes) = (0, 0);
        self.columns.iter_mut().try_for_each(|column| column.end_page(&mut self.scratch, last))
    }
}

impl PageEncoder for RowGroup<'_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        let faults = self.faults(&page);
        let page = rejects.remove(page, faults);
        for (column, values) in self.columns.iter_mut().zip(page.columns()) {
            self.waiting_bytes += column.push(values);
        }
        self.rows += page.rows();
        self.waiting_rows += page.rows();
        if self.waiting_rows >= PAGE_ROWS || self.waiting_bytes >= WAITING_BYTES {
            self.end_pages(false)?;
        }
        Ok(())
    }

    /// The note is the group's metadata, with offsets from the start of the block.
    fn finish(mut self: Box<Self>) -> Result<Block> {
        if self.waiting_rows > 0 {
            self.end_pages(true)?;
        }
        let Self { layout, columns, mut scratch, buffer, rows, .. } = *self;
        let mut sink = TrackedWrite::new(buffer);
        let columns = columns.into_iter().map(|column| column.finish(&mut scratch, &mut sink));
        let columns: Vec<_> = columns.collect::<Result<_>>()?;
        let group = RowGroupMetaData::builder(layout.schema.clone())
            .set_num_rows(rows as i64)
            .set_total_byte_size(columns.iter().map(|column| column.uncompressed_size()).sum())
            .set_column_metadata(columns)
            .build()
            .map_err(unwritable)?;
        Ok(Block { bytes: sink.into_inner().map_err(unwritable)?, note: Note::new(group) })
    }
}
