//! The hidden folder where a transaction's files wait for its commit.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use bulk_core::{
    Error, Result, Session,
    durable::{self, folder_of},
    plugin::{Data, FileSink, Lease, OutputReport},
    staging,
};
use serde::{Deserialize, Serialize};

use crate::{path::if_present, system::start_write_back};

/// How much is written before the disk is told to start on it.
const WRITE_BACK_BYTES: u64 = 2 << 20;

/// A staging folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Staging(PathBuf);

/// A finished file, as its receipt has it.
#[derive(Serialize, Deserialize)]
struct Staged {
    staged: String,
}

impl Staging {
    /// The staging folder of `session` in `folder`.
    pub(crate) fn new(folder: &Path, session: &Session) -> Self {
        Self(staging::path(folder, "out", session))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder, or takes it over, and clears what dead runs left beside it.
    pub(crate) fn claim(&self) -> Result<Lease> {
        let folder = folder_of(&self.0).display();
        staging::claim(&self.0)
            .map_err(|why| Error::io(format_args!("cannot write in the folder {folder}"), why))
    }

    /// Removes the folder and all that is in it.
    pub(crate) fn remove(&self) -> Result<()> {
        staging::remove(&self.0)
            .map_err(|why| Error::io(format_args!("cannot remove {}", self.0.display()), why))
    }

    /// Starts an attempt at output `number`, which messages call `name`. It has the permissions of
    /// the file that it `replaces`.
    pub(crate) fn create(
        &self,
        number: usize,
        name: String,
        replaces: bool,
    ) -> Result<Box<dyn FileSink>> {
        let staged = format!("{number}-{:016x}", fastrand::u64(..));
        let path = self.0.join(&staged);
        let file = match replaces {
            true => durable::create_like(&path, Path::new(&name)),
            false => File::create_new(&path),
        };
        let file = file.map_err(|why| unwritten(&name, why))?;
        Ok(Box::new(Attempt { name, staged, path, file, written: 0, started: 0, finished: false }))
    }

    /// Where the file of `report` is staged.
    pub(crate) fn file(&self, report: &OutputReport) -> Result<PathBuf> {
        Ok(self.0.join(report.receipt.data.read::<Staged>()?.staged))
    }

    /// Whether the file of `report` is staged, whole.
    pub(crate) fn holds(&self, report: &OutputReport) -> Result<bool> {
        let path = self.file(report)?;
        let file = if_present(fs::metadata(&path))
            .map_err(|why| Error::io(format_args!("cannot read {}", path.display()), why))?;
        Ok(file.is_some_and(|file| file.len() == report.receipt.bytes))
    }
}

fn unwritten(name: &str, why: io::Error) -> Error {
    Error::io(format_args!("cannot write {name}"), why)
}

/// A file being staged.
struct Attempt {
    name: String,
    staged: String,
    path: PathBuf,
    file: File,
    written: u64,
    /// How much the disk has been told to start on.
    started: u64,
    finished: bool,
}

impl FileSink for Attempt {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|why| unwritten(&self.name, why))?;
        self.written += bytes.len() as u64;
        // The next write may have to wait for a page that is on its way, so only whole steps go.
        let whole = self.written - self.written % WRITE_BACK_BYTES;
        if whole > self.started {
            start_write_back(&self.file, self.started..whole);
            self.started = whole;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Data> {
        let synced =
            self.file.sync_all().and_then(|()| durable::sync_folder(folder_of(&self.path)));
        synced.map_err(|why| unwritten(&self.name, why))?;
        self.finished = true;
        Data::new(Staged { staged: self.staged.clone() })
    }
}

/// Frees the space at once, which matters when the disk is full. Cleanup catches what this misses.
impl Drop for Attempt {
    fn drop(&mut self) {
        if !self.finished {
            let _ = fs::remove_file(&self.path);
        }
    }
}
