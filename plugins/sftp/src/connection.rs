//! One SFTP session, and what its server can do.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bulk_core::{Error, Result, Session, printable};
use russh::ChannelMsg;
use russh_sftp::{
    client::{RawSftpSession, error::Error as SftpError},
    extensions::{FSYNC, HARDLINK, LIMITS, POSIX_RENAME},
    protocol::{FileAttributes, OpenFlags, SftpHandle, StatusCode},
};
use tokio::runtime;

use crate::{
    login::{Ssh, log_in},
    options::{Account, ServerOptions},
};

/// What every server reads and writes in one request.
const USUAL_PIECE_BYTES: u64 = 32 << 10;

/// The most that fits in a packet of this client.
const MAX_PIECE_BYTES: u64 = 255 << 10;

pub(crate) struct Connection {
    pub sftp: RawSftpSession,
    /// How much one request reads or writes.
    pub piece: u32,
    pub can_sync: bool,
    /// Whether a rename takes the place of a file in one step.
    pub can_replace: bool,
    pub can_link: bool,
    /// A request has gone unanswered, so what the server has done is unknown.
    is_lost: AtomicBool,
    ssh: Ssh,
    runtime: runtime::Handle,
}

impl Connection {
    pub(crate) async fn open(account: &Account, options: &ServerOptions) -> Result<Self> {
        let seconds = options.timeout_seconds();
        let opening = async {
            Self::start(account, log_in(account, options.proxy.as_ref(), options).await?, seconds)
                .await
        };
        let opened = tokio::time::timeout(Duration::from_secs(seconds), opening).await;
        opened.map_err(|_| account.unreachable("no reply within `timeout`"))?
    }

    async fn start(account: &Account, ssh: Ssh, timeout: u64) -> Result<Self> {
        let mut channel = ssh.channel_open_session().await.map_err(|it| account.unreachable(it))?;
        channel.request_subsystem(true, "sftp").await.map_err(|why| account.unreachable(why))?;
        loop {
            match channel.wait().await.ok_or_else(|| account.unreachable(russh::Error::HUP))? {
                ChannelMsg::Success => break,
                ChannelMsg::Failure => {
                    return Err(Error::config(format_args!("{} has no SFTP", account.host)));
                }
                _ => {}
            }
        }
        let sftp = RawSftpSession::new(channel.into_stream());
        sftp.set_timeout(timeout);
        let version = sftp.init().await.map_err(|why| account.unreachable(why))?;
        let has = |extension| version.extensions.contains_key(extension);
        let limits = if has(LIMITS) { sftp.limits().await.ok() } else { None };
        let piece = limits.map(|it| it.max_read_len.min(it.max_write_len)).filter(|&it| it > 0);
        Ok(Self {
            piece: piece.unwrap_or(USUAL_PIECE_BYTES).min(MAX_PIECE_BYTES) as u32,
            can_sync: has(FSYNC),
            can_replace: has(POSIX_RENAME),
            can_link: has(HARDLINK),
            is_lost: AtomicBool::new(false),
            runtime: runtime::Handle::current(),
            sftp,
            ssh,
        })
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed) || self.ssh.is_closed()
    }

    pub(crate) fn explain(&self, error: SftpError) -> io::Error {
        let why = match error {
            SftpError::Status(status) => {
                let (code, said) = (status.status_code, status.error_message);
                let why = if said.is_empty() { code.to_string() } else { printable(&said) };
                let kind = match code {
                    StatusCode::NoSuchFile => io::ErrorKind::NotFound,
                    StatusCode::PermissionDenied | StatusCode::OpUnsupported => {
                        io::ErrorKind::PermissionDenied
                    }
                    StatusCode::BadMessage => io::ErrorKind::InvalidFilename,
                    StatusCode::Eof => io::ErrorKind::UnexpectedEof,
                    _ => io::ErrorKind::Other,
                };
                return io::Error::new(kind, format!("the server says: {why}"));
            }
            SftpError::Timeout => "no reply within `timeout`",
            _ => LOST,
        };
        self.is_lost.store(true, Ordering::Relaxed);
        io::Error::other(why)
    }
}

const LOST: &str = "the connection was lost";

/// A connection, used from an ordinary thread for the work of one session.
#[derive(Clone)]
pub(crate) struct Link {
    pub connection: Arc<Connection>,
    pub session: Session,
}

impl Link {
    pub(crate) fn sftp(&self) -> &RawSftpSession {
        &self.connection.sftp
    }

    /// Waits for the reply to `request`. Once one has gone unanswered, all fail.
    pub(crate) fn ask<T>(
        &self,
        request: impl Future<Output = Result<T, SftpError>>,
    ) -> io::Result<T> {
        if self.connection.is_lost() {
            return Err(io::Error::other(LOST));
        }
        bulk_plugin_net::wait(&self.session, request)?.map_err(|why| self.connection.explain(why))
    }

    pub(crate) fn open(&self, path: &str, flags: OpenFlags) -> io::Result<OpenFile> {
        let opened = self.ask(self.sftp().open(path, flags, FileAttributes::empty()))?;
        Ok(OpenFile { connection: self.connection.clone(), handle: opened.handle, is_open: true })
    }

    pub(crate) fn open_folder(&self, path: &str) -> io::Result<OpenFile> {
        let opened = self.ask(self.sftp().opendir(path))?;
        Ok(OpenFile { connection: self.connection.clone(), handle: opened.handle, is_open: true })
    }

    /// Makes a written file durable if the server can, and closes it, which may be when a server
    /// first tries to store it.
    pub(crate) fn close_written(&self, file: &mut OpenFile) -> io::Result<()> {
        if self.connection.can_sync {
            self.ask(self.sftp().fsync(file.handle.clone()))?;
        }
        file.is_open = false;
        self.ask(self.sftp().close(file.handle.clone())).map(drop)
    }
}

/// A file or a folder that the server has open. Dropping this closes it, without waiting.
pub(crate) struct OpenFile {
    pub connection: Arc<Connection>,
    pub handle: SftpHandle,
    is_open: bool,
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        if self.is_open {
            let (connection, handle) = (self.connection.clone(), self.handle.clone());
            self.connection.runtime.spawn(async move { connection.sftp.close(handle).await });
        }
    }
}
