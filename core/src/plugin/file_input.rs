//! File inputs: which files there are, and their bytes.

use std::{io::Read, ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Data, Diff, InputRequest};
use crate::{Result, Session};

/// A stream of bytes.
pub type Reader = Box<dyn Read + Send>;

/// A place that has files.
pub trait FileInputPlugin: Send + Sync {
    /// Finds the files that this run loads, and changes nothing.
    fn list(&self, session: &Session, request: &InputRequest<'_>) -> Result<Listing>;

    /// Opens a listed file.
    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>>;

    /// A name for a listed file that no other store's files have: its URL, or a local file's path.
    /// By this a run knows its own output and state among what it reads.
    fn location(&self, file: &FileEntry) -> String {
        file.path.clone()
    }

    /// See [`InputPlugin::local_files`](super::InputPlugin::local_files).
    fn local_files(&self, _session: &Session) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether the files are across a network. Core then opens and reads several files and ranges at
    /// once, ahead of the parser and on threads that do nothing but wait.
    fn is_remote(&self) -> bool {
        false
    }

    /// Where the next run starts: a pure function of [`Listing::data`] and the files loaded.
    fn next_diff(&self, _listing: &Data, _loaded: &[LoadedFile]) -> Result<Diff> {
        Ok(Diff::default())
    }
}

/// The files of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// The files in input order, grouped into tasks.
    pub tasks: Vec<Vec<FileEntry>>,
    /// Whether the diff makes the next run skip these files.
    pub has_cursor: bool,
    /// What [`FileInputPlugin::next_diff`] needs.
    pub data: Data,
}

/// One version of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    /// The name to open it by, and to show.
    pub path: String,
    /// The size, or `None` for a stream that can be read only once, such as a pipe.
    pub size: Option<u64>,
    /// Something that changes when the file does: its time or ETag.
    pub version: String,
}

/// A file that a run has loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadedFile {
    /// The file as it was listed.
    pub entry: FileEntry,
    /// The [`checksum`](crate::files::checksum) of its bytes, if the run remembers files.
    pub checksum: Option<u32>,
}

/// An opened file, which several threads read at once.
pub trait SourceFile: Send + Sync {
    /// The size, as in the [`FileEntry`].
    fn size(&self) -> Option<u64>;

    /// The bytes in `range`. A stream is read once, with `0..u64::MAX`.
    ///
    /// If the file is no longer the version that was listed, the reader fails with
    /// [`Error::outdated`](crate::Error::outdated) before it gives the last bytes of the range.
    fn read(&self, range: Range<u64>) -> Result<Reader>;

    /// Whether a read waits for a network, which no thread of the pool should. Core answers this for
    /// the files that it hands to decoders and parsers.
    fn is_remote(&self) -> bool {
        false
    }
}
