//! The hidden folder where a transaction's files wait for its commit, in a store that can rename.

use std::{
    io,
    path::{Path, PathBuf},
};

use bulk_core::{
    Error, Result,
    plugin::{Data, OutputReport},
};
use serde::{Deserialize, Serialize};

use crate::Earlier;

/// A store that has folders and can rename.
///
/// If a call fails and may yet have taken effect, as when a connection is lost, every later call
/// must fail too.
pub trait FileSystem: Earlier {
    /// What is at `path`, without following a link.
    fn look(&self, path: &Path) -> io::Result<Option<Entry>>;

    /// The name that a file bound for `path` takes.
    fn resolve(&self, path: &Path) -> PathBuf;

    /// Makes an empty file.
    fn touch(&self, path: &Path) -> io::Result<()>;

    /// Makes a folder and those above it, unless they are there.
    fn create_folders(&self, folder: &Path) -> io::Result<()>;

    /// Renames a file, over any other.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Renames a file, or fails with [`io::ErrorKind::AlreadyExists`] if the name is taken.
    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Gives a file a second name, if the store can.
    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Makes a folder's entries durable, if the store can.
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;
}

/// `None` if the path that `result` came from does not exist.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// What a name in a [`FileSystem`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A folder.
    Folder,
    /// Anything else, and its size.
    File(u64),
}

/// A staging folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Staging(pub PathBuf);

/// A finished file, as its receipt has it.
#[derive(Serialize, Deserialize)]
struct Staged {
    staged: String,
}

impl Staging {
    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A new path for an attempt at output `number`, and the receipt that leads back to it.
    pub fn attempt(&self, number: usize) -> Result<(PathBuf, Data)> {
        let staged = format!("{number}-{:016x}", fastrand::u64(..));
        Ok((self.0.join(&staged), Data::new(Staged { staged })?))
    }

    /// Where the file of `report` is staged.
    pub fn file(&self, report: &OutputReport) -> Result<PathBuf> {
        Ok(self.0.join(report.receipt.data.read::<Staged>()?.staged))
    }

    /// Whether the file of `report` is staged, whole.
    pub fn holds(&self, files: &dyn FileSystem, report: &OutputReport) -> Result<bool> {
        let path = self.file(report)?;
        let found = files
            .look(&path)
            .map_err(|why| Error::io(format_args!("cannot read {}", path.display()), why))?;
        Ok(found == Some(Entry::File(report.receipt.bytes)))
    }
}
