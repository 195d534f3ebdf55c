//! Where the journal and the config diff live.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::{
    Error, Result,
    durable::{self, failed},
};

/// A place that keeps a run's state. Every change is durable when its call returns.
pub trait StateStore: Send + Sync {
    /// The content of a file, or `None` if there is no such file.
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>>;

    /// Gives a file new content in one step.
    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()>;

    /// Opens or creates a file and locks it, or returns `None` if another run has.
    fn lock(&self, path: &Path) -> Result<Option<Box<dyn LockedFile>>>;
}

/// A file that only this run can use, until this is dropped or the process dies.
pub trait LockedFile: Send {
    /// The content when it was locked.
    fn read(&mut self) -> Result<Vec<u8>>;

    /// Makes sure that the lock is still held, if it is one that expires.
    fn renew(&mut self) -> Result<()> {
        Ok(())
    }

    /// Adds to the end. After an error, any part of `bytes` may be there.
    fn append(&mut self, bytes: &[u8]) -> Result<()>;

    /// Drops all but the first `len` bytes.
    fn truncate(&mut self, len: u64) -> Result<()>;

    /// Removes the file, which is empty. This alone need not be durable.
    fn remove(&mut self) -> Result<()>;
}

/// State in local files.
pub(super) struct LocalStore;

impl StateStore for LocalStore {
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        match fs::read(path) {
            Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(failed("read", path)),
        }
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        durable::replace(path, bytes).map_err(failed("write", path))
    }

    fn lock(&self, path: &Path) -> Result<Option<Box<dyn LockedFile>>> {
        if durable::is_stream(path) {
            return Err(Error::config(format_args!("{} is not a regular file", path.display())));
        }
        let path = durable::resolve(path);
        let locked = durable::create_folders(durable::folder_of(&path))
            .and_then(|()| durable::open_locked(&path))
            .map_err(failed("open", &path))?;
        Ok(locked.map(|file| Box::new(LocalFile { file, path, is_named: false }) as _))
    }
}

struct LocalFile {
    file: File,
    path: PathBuf,
    /// Whether the file's name is known to be durable.
    is_named: bool,
}

impl LocalFile {
    fn sync_after(&mut self, change: io::Result<()>) -> Result<()> {
        let synced = change.and_then(|()| {
            self.file.sync_data()?;
            if !self.is_named {
                durable::sync_folder(durable::folder_of(&self.path))?;
                self.is_named = true;
            }
            Ok(())
        });
        synced.map_err(failed("write", &self.path))
    }
}

impl LockedFile for LocalFile {
    fn read(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes).map_err(failed("read", &self.path))?;
        Ok(bytes)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let written = self.file.write_all(bytes);
        self.sync_after(written)
    }

    fn truncate(&mut self, len: u64) -> Result<()> {
        self.sync_after(self.file.set_len(len))
    }

    fn remove(&mut self) -> Result<()> {
        durable::unless_missing(fs::remove_file(&self.path)).map_err(failed("remove", &self.path))
    }
}
