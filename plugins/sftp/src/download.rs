//! Reading a listed file with many requests in flight, across lost connections.

use std::{
    io,
    ops::Range,
    sync::{Arc, Mutex},
};

use bulk_core::{
    Error, Result, Session, lock,
    plugin::{FileEntry, Reader, SourceFile},
};
use bulk_plugin_net::{Body, Resuming};
use bulk_plugin_storage::changed_while_read;
use futures_util::{
    StreamExt, TryStreamExt,
    future::{try_join, try_join_all},
    stream,
};
use russh_sftp::{
    client::error::Error as SftpError,
    protocol::{FileAttributes, OpenFlags},
};

use crate::{
    connection::{Link, OpenFile},
    search::version,
    server::Server,
};

/// How much is read between two looks at whether the file has changed.
const BATCH_BYTES: u64 = 510 << 10;

/// How many batches a reader asks for ahead.
const MAX_BATCHES: usize = 8;

pub(crate) fn open(
    server: &Server,
    session: &Session,
    entry: &FileEntry,
) -> Result<Arc<dyn SourceFile>> {
    let (entry, open) = (entry.clone(), Mutex::default());
    let file = Listed { server: server.clone(), session: session.clone(), entry, open };
    server.retry(session, "opening a file", |link| file.open_on(&link))?;
    Ok(Arc::new(Source(Arc::new(file))))
}

struct Listed {
    server: Server,
    session: Session,
    entry: FileEntry,
    open: Mutex<Option<Arc<OpenFile>>>,
}

impl Listed {
    /// The file as `link` has it open, which all readers share.
    fn open_on(&self, link: &Link) -> Result<Arc<OpenFile>> {
        let mut slot = lock(&self.open);
        if let Some(open) = slot.as_ref().filter(|it| Arc::ptr_eq(&it.connection, &link.connection))
        {
            return Ok(open.clone());
        }
        let open = link.open(&self.server.path(&self.entry.path), OpenFlags::READ);
        Ok(slot.insert(Arc::new(open.map_err(|why| self.unreadable(why))?)).clone())
    }

    /// Fails unless the file is `now` the version that was listed, as far as the server tells.
    fn check(&self, now: &FileAttributes) -> Result<()> {
        let is_same_size = now.size.is_none() || now.size == self.entry.size;
        let is_timed = now.mtime.is_some() && !self.entry.version.is_empty();
        let is_same = is_same_size && (!is_timed || version(now) == self.entry.version);
        if is_same { Ok(()) } else { Err(self.changed()) }
    }

    fn changed(&self) -> Error {
        changed_while_read(&self.server.url(&self.entry.path))
    }

    fn unreadable(&self, why: io::Error) -> Error {
        let url = self.server.url(&self.entry.path);
        match why.kind() {
            io::ErrorKind::UnexpectedEof => self.changed(),
            io::ErrorKind::NotFound => {
                Error::outdated(format!("{url} was removed before it was read"))
            }
            _ => Error::io(format_args!("cannot read {url}"), why),
        }
    }
}

struct Source(Arc<Listed>);

impl SourceFile for Source {
    fn size(&self) -> Option<u64> {
        self.0.entry.size
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let (file, range) = (self.0.clone(), range.start..range.end.min(self.size().unwrap_or(0)));
        let (policy, name) = (file.server.policy(&file.session), file.server.url(&file.entry.path));
        Ok(Box::new(Resuming::new(&self.0.session, policy, &name, range, move |it| {
            body(&file, it)
        })))
    }
}

/// The bytes in `range`, which are asked for several batches ahead.
fn body(file: &Arc<Listed>, range: Range<u64>) -> Result<Body> {
    let (open, file) = (file.open_on(&file.server.link(&file.session)?)?, file.clone());
    let connection = open.connection.clone();
    let batches = stream::iter(split(range, BATCH_BYTES));
    let batches = batches.map(move |range| read_batch(open.clone(), range)).buffered(MAX_BATCHES);
    let checked = batches.map(move |batch| {
        let (pieces, now) = batch.map_err(|why| file.unreadable(connection.explain(why)))?;
        file.check(&now).map(|()| stream::iter(pieces).map(|piece| Ok(piece.into())))
    });
    Ok(checked.try_flatten().boxed())
}

fn split(range: Range<u64>, len: u64) -> impl Iterator<Item = Range<u64>> + Clone {
    range.clone().step_by(len as usize).map(move |start| start..range.end.min(start + len))
}

/// Pieces of a file, and what the file was like once they had been read.
type Batch = (Vec<Vec<u8>>, FileAttributes);

/// A server answers the requests for one file in order, so the look at it costs no round trip.
async fn read_batch(file: Arc<OpenFile>, range: Range<u64>) -> Result<Batch, SftpError> {
    let (sftp, ranges) = (&file.connection.sftp, split(range, file.connection.piece.into()));
    let read = |range: Range<u64>| {
        sftp.read(file.handle.clone(), range.start, (range.end - range.start) as u32)
    };
    let look = || sftp.fstat(file.handle.clone());
    let (replies, mut now) = try_join(try_join_all(ranges.clone().map(read)), look()).await?;
    let (mut pieces, asked) = (Vec::new(), replies.len());
    for (mut left, reply) in ranges.zip(replies) {
        let mut bytes = reply.data;
        loop {
            if bytes.is_empty() || bytes.len() as u64 > left.end - left.start {
                return Err(SftpError::UnexpectedPacket);
            }
            left.start += bytes.len() as u64;
            pieces.push(bytes);
            if left.is_empty() {
                break;
            }
            // A server may give less than it is asked for.
            bytes = read(left.clone()).await?.data;
        }
    }
    if pieces.len() > asked {
        now = look().await?;
    }
    Ok((pieces, now.attrs))
}
