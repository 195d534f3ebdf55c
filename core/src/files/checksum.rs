//! A file's checksum, put together from the ranges that the workers read anyway.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    ops::Range,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use crc32fast::Hasher;

use crate::{
    Error, Result,
    lock::lock,
    plugin::{Reader, SourceFile},
};

/// The CRC-32 of the file called `name`, by which a later run tells whether it has changed.
pub fn checksum(name: &str, file: Arc<dyn SourceFile>) -> Result<u32> {
    let size = file.size().unwrap_or(0);
    Tally::new(name, true).checksum(size, || Ok(file.clone()))
}

/// What has been read of one file.
pub(super) struct Tally {
    name: String,
    bytes: AtomicU64,
    /// The end and the checksum of each range that was read, by its start.
    ranges: Option<Mutex<BTreeMap<u64, (u64, Hasher)>>>,
}

impl Tally {
    pub(super) fn new(name: &str, checksums: bool) -> Arc<Self> {
        let ranges = checksums.then(Mutex::default);
        Arc::new(Self { name: name.to_owned(), bytes: AtomicU64::new(0), ranges })
    }

    /// `file`, with every read tallied and every failure named.
    pub(super) fn watch(self: &Arc<Self>, file: Arc<dyn SourceFile>) -> Arc<dyn SourceFile> {
        Arc::new(Watched { file, tally: self.clone() })
    }

    /// The bytes read so far.
    pub(super) fn bytes(&self) -> u64 {
        self.bytes.load(Ordering::Relaxed)
    }

    /// The checksum of the whole file, which is opened again only for ranges that nobody read.
    pub(super) fn checksum(
        self: &Arc<Self>,
        size: u64,
        open: impl Fn() -> Result<Arc<dyn SourceFile>>,
    ) -> Result<u32> {
        let mut whole = Hasher::new();
        let mut at = 0;
        while let Some(ranges) = self.ranges.as_ref().filter(|_| at < size) {
            let next = lock(ranges).range(at..).next().map(|(&start, part)| (start, part.clone()));
            match next {
                Some((start, (end, part))) if start == at => {
                    whole.combine(&part);
                    at = end;
                }
                _ => self.read_gap(open()?, at..next.map_or(size, |(start, _)| start))?,
            }
        }
        Ok(whole.finalize())
    }

    fn read_gap(self: &Arc<Self>, file: Arc<dyn SourceFile>, gap: Range<u64>) -> Result<()> {
        let mut reader = io::BufReader::with_capacity(256 << 10, self.watch(file).read(gap)?);
        match io::copy(&mut reader, &mut io::sink()).map_err(|why| self.unreadable(why))? {
            0 => Err(Error::outdated(format_args!("{} shrank while it was read", self.name))),
            _ => Ok(()),
        }
    }

    fn unreadable(&self, why: io::Error) -> Error {
        Error::io(format_args!("cannot read {}", self.name), why)
    }
}

struct Watched {
    file: Arc<dyn SourceFile>,
    tally: Arc<Tally>,
}

impl SourceFile for Watched {
    fn size(&self) -> Option<u64> {
        self.file.size()
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let (read, tally) = (range.start..range.start, self.tally.clone());
        Ok(Box::new(Tallied { reader: self.file.read(range)?, read, sum: Hasher::new(), tally }))
    }

    fn is_remote(&self) -> bool {
        self.file.is_remote()
    }
}

struct Tallied {
    reader: Reader,
    read: Range<u64>,
    sum: Hasher,
    tally: Arc<Tally>,
}

impl Read for Tallied {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer).map_err(|why| match why.kind() {
            io::ErrorKind::Interrupted => why,
            _ => self.tally.unreadable(why).into(),
        })?;
        if self.tally.ranges.is_some() {
            self.sum.update(&buffer[..count]);
        }
        self.read.end += count as u64;
        self.tally.bytes.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

impl Drop for Tallied {
    fn drop(&mut self) {
        let Some(ranges) = self.tally.ranges.as_ref().filter(|_| !self.read.is_empty()) else {
            return;
        };
        let mut ranges = lock(ranges);
        if ranges.get(&self.read.start).is_none_or(|(end, _)| *end < self.read.end) {
            ranges.insert(self.read.start, (self.read.end, self.sum.clone()));
        }
    }
}
