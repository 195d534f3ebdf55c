//! Decodes row groups, a batch of rows at a time.

use std::{ops::Range, sync::Arc};

use bulk_core::{Result, arrow_array::RecordBatch};
use parquet::{
    arrow::arrow_reader::{ParquetRecordBatchReader, RowGroups},
    column::page::{PageIterator, PageReader},
    errors::ParquetError,
    file::{
        metadata::{ParquetMetaData, RowGroupMetaData},
        serialized_reader::SerializedPageReader,
    },
};

use super::{
    chunks::Span,
    columns::Projection,
    file::{byte_range, damaged, guard},
    window::Window,
};

/// The decoded bytes that make a good batch, and the most rows in one.
const BATCH_BYTES: u64 = 512 << 10;
const BATCH_ROWS: u64 = 8192;

/// The stored bytes that the columns of a large row group hold between them.
const WINDOW_BYTES: u64 = 32 << 20;

/// The batches of a span, each with the number of rows before it in the file.
pub(super) struct Batches {
    projection: Arc<Projection>,
    /// `None` after an error.
    reader: Option<ParquetRecordBatchReader>,
    rows_each: usize,
    left: Range<u64>,
}

impl Batches {
    pub(super) fn new(
        projection: Arc<Projection>,
        span: &Span,
        windows: Vec<Window>,
    ) -> Result<Self> {
        let rows_each = (BATCH_BYTES / span.decoded.div_ceil(span.rows)).clamp(1, BATCH_ROWS);
        let rows_each = rows_each.min(span.rows) as usize;
        let pages = Pages { projection: &projection, span, windows };
        let reader = guard(&projection.file.source, || {
            let levels = &projection.levels;
            ParquetRecordBatchReader::try_new_with_row_groups(levels, &pages, rows_each, None)
        })?;
        let left = span.before..span.before + span.rows;
        Ok(Self { projection, reader: Some(reader), rows_each, left })
    }

    pub(super) fn rows_each(&self) -> usize {
        self.rows_each
    }
}

impl Iterator for Batches {
    type Item = Result<(u64, RecordBatch)>;

    fn next(&mut self) -> Option<Self::Item> {
        let (source, mut reader) = (&self.projection.file.source, self.reader.take()?);
        let before = self.left.start;
        match guard(source, || Ok(reader.next().transpose()?)) {
            Ok(Some(batch)) if batch.num_rows() as u64 <= self.left.end - before => {
                self.left.start += batch.num_rows() as u64;
                self.reader = Some(reader);
                Some(Ok((before, batch)))
            }
            Ok(None) if self.left.is_empty() => None,
            Ok(_) => Some(Err(damaged(source, "its pages and its footer count different rows"))),
            Err(error) => Some(Err(error)),
        }
    }
}

/// Windows on the columns that are read, in the order of the file. Neighbours are fetched as one,
/// unless the span is too large to hold.
pub(super) fn windows(projection: &Projection, span: &Span) -> Vec<Window> {
    let Projection { file, leaves, .. } = projection;
    let groups = &file.metadata.row_groups()[span.groups.clone()];
    let chunks = groups.iter().flat_map(|group| leaves.iter().map(|&leaf| group.column(leaf)));
    let mut ranges: Vec<_> = chunks.map(byte_range).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let joins = next.start < last.end || (next.start == last.end && !span.is_large());
        if joins {
            last.end = last.end.max(next.end);
        }
        joins
    });
    let share = (WINDOW_BYTES / leaves.len().max(1) as u64).clamp(16 << 10, 2 << 20);
    let stride = if span.is_large() { share } else { WINDOW_BYTES };
    ranges.into_iter().map(|range| Window::new(file.source.clone(), range, stride)).collect()
}

/// The pages of a span, as the library asks for them.
struct Pages<'a> {
    projection: &'a Projection,
    span: &'a Span,
    windows: Vec<Window>,
}

impl RowGroups for Pages<'_> {
    fn num_rows(&self) -> usize {
        self.span.rows as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>, ParquetError> {
        let readers = self.row_groups().map(|group| {
            let chunk = group.column(self.projection.leaves[leaf]);
            let start = byte_range(chunk).start;
            let window = self.windows.partition_point(|window| window.range().end <= start);
            (self.windows[window].clone(), chunk.clone(), group.num_rows() as usize)
        });
        // Each reader holds a decompressor, so it is made when its turn comes.
        let readers = Vec::from_iter(readers).into_iter().map(|(window, chunk, rows)| {
            Ok(Box::new(SerializedPageReader::new(Arc::new(window), &chunk, rows, None)?) as _)
        });
        Ok(Box::new(Readers(readers)))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(self.metadata().row_groups()[self.span.groups.clone()].iter())
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.projection.file.metadata
    }
}

/// One column's reader for each row group.
struct Readers<I>(I);

type Reader = Result<Box<dyn PageReader>, ParquetError>;

impl<I: Iterator<Item = Reader>> Iterator for Readers<I> {
    type Item = Reader;

    fn next(&mut self) -> Option<Reader> {
        self.0.next()
    }
}

impl<I: Iterator<Item = Reader> + Send> PageIterator for Readers<I> {}
