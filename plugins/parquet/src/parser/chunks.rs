//! Cuts a file into chunks.
//!
//! Row groups of a usual size are chunks, which workers fetch and decode. A page does not say where
//! its rows start, so a larger group cannot be entered partway. It is decoded in order as it is
//! cut, and workers do the rest.

use std::{collections::VecDeque, iter, mem, ops::Range, sync::Arc};

use bulk_core::{
    Result,
    arrow_array::RecordBatch,
    plugin::{Chunk, Chunks, PageSink, Seam},
};
use parquet::{
    basic::{Encoding, Type as Physical},
    column::page::PageReader,
    file::{metadata::ColumnChunkMetaData, serialized_reader::SerializedPageReader},
};

use super::{
    batches::{Batches, windows},
    columns::Projection,
    file::{byte_range, guard},
    window::Window,
};

/// The most decoded bytes in a row group that is one chunk.
const MAX_GROUP_BYTES: u64 = 40 << 20;

/// How far a remote file is fetched ahead of the workers, in bytes and in requests.
const AHEAD_BYTES: u64 = 16 << 20;
const AHEAD_REQUESTS: usize = 32;

/// Row groups that follow one another.
#[derive(Clone)]
pub(super) struct Span {
    pub(super) groups: Range<usize>,
    /// The rows of the file before them.
    pub(super) before: u64,
    pub(super) rows: u64,
    /// About how many bytes the columns that are read take, once decoded.
    pub(super) decoded: u64,
    /// How many bytes all columns take in the file.
    stored: u64,
}

impl Span {
    pub(super) fn is_large(&self) -> bool {
        self.groups.len() == 1 && self.decoded > MAX_GROUP_BYTES
    }
}

pub(super) fn cut(projection: Projection, chunk_bytes: u64) -> Result<Chunks> {
    let spans = spans(&projection, chunk_bytes)?;
    let projection = Arc::new(projection);
    let chunks = move |stored: Stored| -> Result<Chunks> {
        if !stored.span.is_large() {
            return Ok(Box::new(iter::once(Ok(Box::new(stored) as _))));
        }
        let Stored { projection, span, windows } = stored;
        let batches = Batches::new(projection.clone(), &span, windows)?;
        Ok(Box::new(decode(projection, span, batches, chunk_bytes)))
    };
    Ok(Box::new(fetched(projection, spans).flat_map(move |stored| {
        stored.and_then(chunks).unwrap_or_else(|error| Box::new(iter::once(Err(error))))
    })))
}

/// The spans with their windows. Those of a remote file come once their bytes have, so that no
/// worker waits for them, and meanwhile the next are on their way.
fn fetched(projection: Arc<Projection>, spans: Vec<Span>) -> impl Iterator<Item = Result<Stored>> {
    let is_remote = projection.file.source.is_remote();
    let (mut spans, mut ahead) = (spans.into_iter(), VecDeque::<Stored>::new());
    let has_room = move |ahead: &VecDeque<Stored>| {
        let ranges = || ahead.iter().skip(1).flat_map(|it| &it.windows).map(Window::range);
        is_remote
            && !ahead.iter().any(|it| it.span.is_large())
            && ranges().count() < AHEAD_REQUESTS
            && ranges().map(|range| range.end - range.start).sum::<u64>() < AHEAD_BYTES
    };
    iter::from_fn(move || {
        while (ahead.is_empty() || has_room(&ahead))
            && let Some(span) = spans.next()
        {
            let windows = windows(&projection, &span);
            windows.iter().for_each(Window::fetch_ahead);
            ahead.push_back(Stored { projection: projection.clone(), span, windows });
        }
        let next = ahead.pop_front()?;
        Some(next.windows.iter().filter(|_| is_remote).try_for_each(Window::wait).map(|()| next))
    })
}

/// Joins row groups while they fit in `chunk_bytes`.
pub(super) fn spans(projection: &Projection, chunk_bytes: u64) -> Result<Vec<Span>> {
    let mut spans: Vec<Span> = Vec::new();
    let mut entry_bytes = vec![None; projection.leaves.len()];
    let mut before = 0;
    for (at, group) in projection.file.metadata.row_groups().iter().enumerate() {
        let rows = group.num_rows() as u64;
        if rows == 0 {
            continue;
        }
        let mut decoded = rows;
        for (&leaf, entry_bytes) in iter::zip(&projection.leaves, &mut entry_bytes) {
            let bytes = decoded_bytes(projection, group.column(leaf), entry_bytes)?;
            decoded = decoded.saturating_add(bytes);
        }
        let stored = group.columns().iter().map(|chunk| chunk.compressed_size() as u64).sum();
        match spans.last_mut() {
            Some(last)
                if last.groups.end == at && last.decoded.saturating_add(decoded) <= chunk_bytes =>
            {
                last.groups.end += 1;
                last.rows += rows;
                last.decoded += decoded;
                last.stored += stored;
            }
            _ => spans.push(Span { groups: at..at + 1, before, rows, decoded, stored }),
        }
        before += rows;
    }
    Ok(spans)
}

/// About how many bytes a column's values take in one row group.
///
/// Few writers state it, and a dictionary hides it: a million keys to one long string take no room
/// at all. So the column's first dictionary is opened, to learn `entry_bytes`.
fn decoded_bytes(
    projection: &Projection,
    chunk: &ColumnChunkMetaData,
    entry_bytes: &mut Option<u64>,
) -> Result<u64> {
    let count = |number: i64| number.max(0) as u64;
    let (values, encoded) = (count(chunk.num_values()), count(chunk.uncompressed_size()));
    let keyed = |it| matches!(it, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
    let bytes = match (chunk.column_type(), chunk.unencoded_byte_array_data_bytes()) {
        (Physical::FIXED_LEN_BYTE_ARRAY, _) => {
            values.saturating_mul(count(chunk.column_descr().type_length().into()))
        }
        (Physical::BYTE_ARRAY, Some(stated)) => count(stated),
        (Physical::BYTE_ARRAY, None)
            if chunk.encodings().any(keyed) && values.saturating_mul(encoded) > 1 << 20 =>
        {
            if entry_bytes.is_none() {
                *entry_bytes = mean_entry_bytes(projection, chunk)?;
            }
            values.saturating_mul(entry_bytes.unwrap_or(0))
        }
        _ => 0,
    };
    Ok(bytes.max(encoded).max(values.saturating_mul(8)))
}

fn mean_entry_bytes(projection: &Projection, chunk: &ColumnChunkMetaData) -> Result<Option<u64>> {
    let source = &projection.file.source;
    let window = Arc::new(Window::new(source.clone(), byte_range(chunk), 16 << 10));
    let first =
        guard(source, || SerializedPageReader::new(window, chunk, 0, None)?.get_next_page())?;
    Ok(first.and_then(|page| (page.buffer().len() as u64).checked_div(page.num_values().into())))
}

/// Row groups to fetch and decode.
struct Stored {
    projection: Arc<Projection>,
    span: Span,
    windows: Vec<Window>,
}

impl Chunk for Stored {
    fn size(&self) -> u64 {
        self.span.stored
    }

    fn read(&mut self, _before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let windows = mem::take(&mut self.windows);
        for batch in Batches::new(self.projection.clone(), &self.span, windows)? {
            let (before, batch) = batch?;
            let (page, faults) = self.projection.page(&batch, before);
            pages.push(page, faults)?;
        }
        Ok(Seam::default())
    }
}

/// Part of a large row group, already decoded.
struct Decoded {
    projection: Arc<Projection>,
    batches: Vec<(u64, RecordBatch)>,
    stored: u64,
}

impl Chunk for Decoded {
    fn size(&self) -> u64 {
        self.stored
    }

    fn read(&mut self, _before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        for (before, batch) in &self.batches {
            let (page, faults) = self.projection.page(batch, *before);
            pages.push(page, faults)?;
        }
        Ok(Seam::default())
    }
}

fn decode(
    projection: Arc<Projection>,
    span: Span,
    mut batches: Batches,
    chunk_bytes: u64,
) -> impl Iterator<Item = Result<Box<dyn Chunk>>> + Send {
    let chunk_rows = chunk_bytes / span.decoded.div_ceil(span.rows);
    let count = (chunk_rows as usize / batches.rows_each()).max(1);
    iter::from_fn(move || {
        let batches = batches.by_ref().take(count).collect::<Result<Vec<_>>>();
        let chunk = batches.map(|batches| {
            let rows: usize = batches.iter().map(|(_, batch)| batch.num_rows()).sum();
            let stored = (span.stored as f64 * rows as f64 / span.rows as f64) as u64;
            let chunk = Decoded { projection: projection.clone(), batches, stored };
            (rows > 0).then(|| Box::new(chunk) as _)
        });
        chunk.transpose()
    })
}
