//! Writing a file with many requests in flight.

use std::{collections::VecDeque, io, path::PathBuf};

use bulk_core::{
    Error, Result, Session,
    durable::folder_of,
    plugin::{Data, FileSink},
};
use bulk_plugin_storage::FileSystem;
use russh_sftp::{client::rawsession::PendingWrite, protocol::OpenFlags};

use crate::{
    connection::{Link, OpenFile},
    files::text,
};

/// How much may be sent before the server has confirmed it.
const WINDOW_BYTES: usize = 4 << 20;

/// A file being written. It fails with its connection, since what the server had not yet synced
/// may be gone.
pub(crate) struct Upload {
    /// What messages call it.
    name: String,
    path: PathBuf,
    link: Link,
    file: OpenFile,
    sent: u64,
    unconfirmed: VecDeque<PendingWrite>,
    /// Taken once the file is whole.
    receipt: Option<Data>,
}

impl Upload {
    pub(crate) fn start(link: Link, name: &str, path: PathBuf, receipt: Data) -> Result<Self> {
        let flags = OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE;
        let file = link.open(text(&path), flags).map_err(|why| unwritten(name, why))?;
        let (name, unconfirmed) = (name.into(), VecDeque::new());
        Ok(Self { name, path, link, file, sent: 0, unconfirmed, receipt: Some(receipt) })
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let size = self.link.connection.piece as usize;
        for piece in bytes.chunks(size) {
            self.confirm_all_but(WINDOW_BYTES / size)?;
            let sent = self.link.sftp().write_nowait(&self.file.handle, self.sent, piece);
            self.unconfirmed.push_back(self.link.ask(async { sent })?);
            self.sent += piece.len() as u64;
        }
        Ok(())
    }

    fn confirm_all_but(&mut self, count: usize) -> io::Result<()> {
        let due = self.unconfirmed.len().saturating_sub(count);
        self.unconfirmed.drain(..due).try_for_each(|write| self.link.ask(write).map(drop))
    }

    fn close(&mut self) -> io::Result<()> {
        self.confirm_all_but(0)?;
        self.link.close_written(&mut self.file)?;
        self.link.sync_folder(folder_of(&self.path))
    }
}

fn unwritten(name: &str, why: io::Error) -> Error {
    Error::io(format_args!("cannot write {name}"), why)
}

impl FileSink for Upload {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.send(bytes).map_err(|why| unwritten(&self.name, why))
    }

    fn finish(mut self: Box<Self>) -> Result<Data> {
        self.close().map_err(|why| unwritten(&self.name, why))?;
        Ok(self.receipt.take().unwrap_or_default())
    }
}

/// Removes a file that is not whole, even though the run has been stopped.
impl Drop for Upload {
    fn drop(&mut self) {
        if self.receipt.is_some() {
            self.link.session = Session::default();
            let _ = self.link.remove(&self.path);
        }
    }
}
