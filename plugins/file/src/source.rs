//! Reading a listed file, and noticing if it has changed.

use std::{
    fs::{File, Metadata},
    io::{self, Read},
    ops::Range,
    os::unix::fs::{FileExt, MetadataExt},
    sync::Arc,
};

use bulk_core::{
    Error, Result, Session,
    durable::open_stream,
    plugin::{FileEntry, Reader, SourceFile},
};
use bulk_plugin_storage::{PipeReader, changed_while_read, if_present};

/// The [`FileEntry::version`] of a local file: when it was last written.
pub(crate) fn version(file: &Metadata) -> String {
    format!("{}.{:09}", file.mtime(), file.mtime_nsec())
}

pub(crate) fn open(session: &Session, entry: &FileEntry) -> Result<Arc<dyn SourceFile>> {
    let Some(size) = entry.size else {
        return Ok(Arc::new(Stream { session: session.clone(), path: entry.path.clone() }));
    };
    let file = if_present(File::open(&entry.path)).map_err(|why| unopened(&entry.path, why))?;
    let gone = || Error::outdated(format_args!("{} was removed before it was read", entry.path));
    let listed = Arc::new(Listed { file: file.ok_or_else(gone)?, entry: entry.clone() });
    listed.check().map_err(|why| unopened(&entry.path, why))?;
    Ok(Arc::new(Part { listed, range: 0..size, session: session.clone() }))
}

fn unopened(path: &str, why: io::Error) -> Error {
    Error::io(format_args!("cannot open {path}"), why)
}

struct Listed {
    file: File,
    entry: FileEntry,
}

impl Listed {
    /// Fails unless the file is still the version that was listed.
    fn check(&self) -> io::Result<()> {
        let now = self.file.metadata()?;
        let same = Some(now.len()) == self.entry.size && version(&now) == self.entry.version;
        if same { Ok(()) } else { Err(self.changed()) }
    }

    fn changed(&self) -> io::Error {
        changed_while_read(&self.entry.path).into()
    }
}

/// A range of a file: all of it as a source, and what is left to read as a reader.
struct Part {
    listed: Arc<Listed>,
    range: Range<u64>,
    session: Session,
}

impl SourceFile for Part {
    fn size(&self) -> Option<u64> {
        self.listed.entry.size
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let range = range.start..range.end.min(self.range.end);
        Ok(Box::new(Self { listed: self.listed.clone(), range, session: self.session.clone() }))
    }
}

impl Read for Part {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.range.end.saturating_sub(self.range.start).min(buffer.len() as u64);
        if wanted == 0 {
            return Ok(0);
        }
        self.session.check()?;
        let count = self.listed.file.read_at(&mut buffer[..wanted as usize], self.range.start)?;
        // Checking every read keeps a half-written record from being reported as bad data.
        self.listed.check()?;
        self.range.start += count as u64;
        if count == 0 { Err(self.listed.changed()) } else { Ok(count) }
    }
}

struct Stream {
    session: Session,
    path: String,
}

impl SourceFile for Stream {
    fn size(&self) -> Option<u64> {
        None
    }

    fn read(&self, _range: Range<u64>) -> Result<Reader> {
        let path = self.path.clone();
        let open = move || open_stream(&path, File::options().read(true));
        let reader = PipeReader::open(&self.session, open);
        Ok(Box::new(reader.map_err(|why| unopened(&self.path, why))?))
    }
}
