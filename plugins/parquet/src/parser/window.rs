//! The bytes of a file, fetched in few and large reads.

use std::{
    io::{self, Read},
    ops::Range,
    sync::{Arc, Mutex, OnceLock},
};

use bulk_core::{
    Error, Result,
    files::Fetching,
    lock,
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

    pub(super) fn is_remote(&self) -> bool {
        self.file.is_remote()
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
    held: Arc<Mutex<Held>>,
}

/// The part of a window that is in memory.
#[derive(Default)]
struct Held {
    from: u64,
    bytes: Bytes,
    /// What follows it in a remote file.
    coming: Option<Fetching<Bytes>>,
}

impl Held {
    fn end(&self) -> u64 {
        self.from + self.bytes.len() as u64
    }
}

impl Window {
    pub(super) fn new(source: Arc<Source>, range: Range<u64>, stride: u64) -> Self {
        let held = Held { from: range.start, ..Held::default() };
        Self { source, range, stride, held: Arc::new(Mutex::new(held)) }
    }

    /// Starts to fetch the first stride of a remote file. From then on the window stays a stride
    /// ahead of its reader.
    pub(super) fn fetch_ahead(&self) {
        self.ask(&mut lock(&self.held));
    }

    /// Waits for the first stride.
    pub(super) fn wait(&self) -> Result<()> {
        self.hold(&mut lock(&self.held), self.range.start..self.range.end.min(self.range.start + 1))
    }

    fn ask(&self, held: &mut Held) {
        let next = held.end()..self.range.end.min(held.end() + self.stride);
        if self.source.is_remote() && !next.is_empty() {
            let source = self.source.clone();
            held.coming = Some(Fetching::start(move || source.read(next)));
        }
    }

    /// Makes `held` cover `wanted`.
    fn hold(&self, held: &mut Held, wanted: Range<u64>) -> Result<()> {
        while (held.from..=held.end()).contains(&wanted.start)
            && wanted.end > held.end()
            && let Some(coming) = held.coming.take()
        {
            let (kept, next) = (&held.bytes[(wanted.start - held.from) as usize..], coming.wait()?);
            held.bytes = if kept.is_empty() { next } else { [kept, &next].concat().into() };
            held.from = wanted.start;
            self.ask(held);
        }
        if wanted.start < held.from || wanted.end > held.end() {
            let fetched = match self.range.end - self.range.start <= self.stride {
                true => self.range.clone(),
                false => {
                    wanted.start..wanted.end.max(wanted.start + self.stride).min(self.range.end)
                }
            };
            *held = Held { from: fetched.start, bytes: self.source.read(fetched)?, coming: None };
        }
        Ok(())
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
        let mut held = lock(&self.held);
        self.hold(&mut held, start..end).map_err(|error| {
            ParquetError::General(self.source.failure.get_or_init(|| error).to_string())
        })?;
        Ok(held.bytes.slice((start - held.from) as usize..(end - held.from) as usize))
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
