//! The hidden folder where a transaction's files wait for its commit.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use bulk_core::{
    Error, Result, Session,
    durable::{self, folder_of},
    plugin::{Data, FileSink, Lease},
    staging,
};
use bulk_plugin_storage::Staging;

use crate::system::start_write_back;

/// How much is written before the disk is told to start on it.
const WRITE_BACK_BYTES: u64 = 2 << 20;

/// The staging folder of `session` in `folder`.
pub(crate) fn in_folder(folder: &Path, session: &Session) -> Staging {
    Staging(staging::path(folder, "out", session))
}

/// Makes the folder, or takes it over, and clears what dead runs left beside it.
pub(crate) fn claim(session: &Session, Staging(path): &Staging) -> Result<Lease> {
    let folder = folder_of(path).display();
    staging::claim_for(session, path)
        .map_err(|why| Error::io(format_args!("cannot write in the folder {folder}"), why))
}

/// Removes the folder and all that is in it.
pub(crate) fn remove(Staging(path): &Staging) -> Result<()> {
    staging::remove(path)
        .map_err(|why| Error::io(format_args!("cannot remove {}", path.display()), why))
}

/// Starts an attempt at output `number`, which messages call `name`. It has the permissions of the
/// file that it `replaces`.
pub(crate) fn create(
    staging: &Staging,
    number: usize,
    name: String,
    replaces: bool,
) -> Result<Box<dyn FileSink>> {
    let (path, receipt) = staging.attempt(number)?;
    let file = match replaces {
        true => durable::create_like(&path, Path::new(&name)),
        false => File::create_new(&path),
    };
    let file = file.map_err(|why| unwritten(&name, why))?;
    Ok(Box::new(Attempt { name, receipt, path, file, written: 0, started: 0, finished: false }))
}

fn unwritten(name: &str, why: io::Error) -> Error {
    Error::io(format_args!("cannot write {name}"), why)
}

/// A file being staged.
struct Attempt {
    name: String,
    receipt: Data,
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
        Ok(self.receipt.clone())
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
