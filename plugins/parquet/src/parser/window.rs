//! The bytes of a file, fetched in few and large reads.

use std::{
    io::{self, Read},
    ops::Range,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use bulk_core::{
    Error, Result,
    plugin::{Content, SourceFile},
};
use bytes::Bytes;
use parquet::{
    errors::ParquetError,
    file::reader::{ChunkReader, Length},
};

/// A file, and the first failure to read it. The library passes on only the text of an error, and
/// a lost connection must not be taken for a damaged file.
pub(super) struct Source {
    pub(super) name: Arc<str>,
    pub(super) size: u64,
    pub(super) failure: OnceLock<Error>,
    file: Arc<dyn SourceFile>,
}

impl Source {
    pub(super) fn open(content: Content) -> Result<Arc<Self>> {
        let name = content.name().clone();
        let (file, size) = content.into_seekable()?;
        Ok(Arc::new(Self { name, size, failure: OnceLock::new(), file }))
    }

    pub(super) fn read(&self, range: Range<u64>) -> Result<Bytes> {
        let len = (range.end - range.start) as usize;
        let mut bytes = Vec::with_capacity(len);
        let read = self.file.read(range)?.read_to_end(&mut bytes);
        if read.map_err(|why| Content::unreadable(&self.name, why))? != len {
            return Err(Error::outdated("the file has shrunk since it was listed").at(&self.name));
        }
        Ok(bytes.into())
    }
}

/// A range of a file, of which a part is held at a time. Clones share that part.
#[derive(Clone)]
pub(super) struct Window {
    source: Arc<Source>,
    range: Range<u64>,
    /// The least to fetch at once.
    stride: u64,
    held: Arc<Mutex<(u64, Bytes)>>,
}

impl Window {
    pub(super) fn new(source: Arc<Source>, range: Range<u64>, stride: u64) -> Self {
        Self { source, range, stride, held: Arc::default() }
    }

    pub(super) fn range(&self) -> &Range<u64> {
        &self.range
    }
}

impl Length for Window {
    fn len(&self) -> u64 {
        self.source.size
    }
}

impl ChunkReader for Window {
    type T = Cursor;

    fn get_read(&self, start: u64) -> Result<Cursor, ParquetError> {
        Ok(Cursor { window: self.clone(), at: start })
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        let (range, end) = (&self.range, start.saturating_add(len as u64));
        if start < range.start || end > range.end {
            return Err(ParquetError::EOF("a page goes past the end of its column".into()));
        }
        let (from, held) = &mut *self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if start < *from || end > *from + held.len() as u64 {
            let fetched = match range.end - range.start <= self.stride {
                true => range.clone(),
                false => start..end.max(start + self.stride).min(range.end),
            };
            *held = self.source.read(fetched.clone()).map_err(|error| {
                ParquetError::General(self.source.failure.get_or_init(|| error).to_string())
            })?;
            *from = fetched.start;
        }
        Ok(held.slice((start - *from) as usize..(end - *from) as usize))
    }
}

/// Reads on from a place in a window.
pub(super) struct Cursor {
    window: Window,
    at: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.window.range.end.saturating_sub(self.at).min(buffer.len() as u64) as usize;
        buffer[..len].copy_from_slice(&self.window.get_bytes(self.at, len)?);
        self.at += len as u64;
        Ok(len)
    }
}
