//! Pipes and devices, where opening, reading and writing may each wait for ever.
//!
//! A thread of their own does the waiting, so the caller goes on checking whether the run has been
//! stopped.

use std::{
    fs::File,
    io::{self, Read, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use bulk_core::{Error, Result, Session};

/// How much is read at a time.
const PIECE: usize = 256 << 10;

/// A thread that opens a file and then does one thing to it with each buffer that it is sent.
struct Waiter {
    session: Session,
    requests: Sender<Vec<u8>>,
    replies: Receiver<io::Result<Vec<u8>>>,
}

impl Waiter {
    fn start(
        session: &Session,
        open: impl FnOnce() -> io::Result<File> + Send + 'static,
        serve: fn(&mut File, &mut Vec<u8>) -> io::Result<()>,
    ) -> io::Result<Self> {
        let (requests, inbox) = mpsc::channel::<Vec<u8>>();
        let (outbox, replies) = mpsc::channel();
        thread::Builder::new().name("pipe".into()).spawn(move || {
            let mut file = match open() {
                Ok(file) => file,
                Err(why) => return outbox.send(Err(why)),
            };
            outbox.send(Ok(Vec::new()))?;
            inbox.iter().try_for_each(|mut buffer| {
                outbox.send(serve(&mut file, &mut buffer).map(|()| buffer))
            })
        })?;
        let waiter = Self { session: session.clone(), requests, replies };
        waiter.reply()?;
        Ok(waiter)
    }

    fn ask(&self, buffer: Vec<u8>) -> io::Result<Vec<u8>> {
        self.session.check()?;
        self.requests.send(buffer).map_err(|_| io::ErrorKind::BrokenPipe)?;
        self.reply()
    }

    fn reply(&self) -> io::Result<Vec<u8>> {
        loop {
            match self.replies.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Timeout) => self.session.check()?,
                Err(RecvTimeoutError::Disconnected) => return Err(io::ErrorKind::BrokenPipe.into()),
            }
        }
    }
}

/// Reads a pipe or a device, and fails soon after the run is stopped.
pub struct PipeReader {
    waiter: Waiter,
    held: io::Cursor<Vec<u8>>,
    /// A terminal or a named pipe can be read past its end, which would wait again.
    ended: bool,
}

impl PipeReader {
    /// Reads what `open` opens.
    pub fn open(
        session: &Session,
        open: impl FnOnce() -> io::Result<File> + Send + 'static,
    ) -> io::Result<Self> {
        let waiter = Waiter::start(session, open, |file, buffer| {
            buffer.clear();
            file.take(PIECE as u64).read_to_end(buffer).map(drop)
        })?;
        Ok(Self { waiter, held: io::Cursor::default(), ended: false })
    }
}

impl Read for PipeReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.ended && self.held.position() == self.held.get_ref().len() as u64 {
            let filled = self.waiter.ask(std::mem::take(&mut self.held).into_inner())?;
            self.ended = filled.len() < PIECE;
            self.held = io::Cursor::new(filled);
        }
        self.held.read(buffer)
    }
}

/// Writes to a pipe or a device, and fails soon after the run is stopped.
pub struct PipeWriter {
    name: String,
    waiter: Waiter,
    spare: Vec<u8>,
}

impl PipeWriter {
    /// Writes to what `open` opens, which messages call `name`.
    pub fn open(
        session: &Session,
        name: &str,
        open: impl FnOnce() -> io::Result<File> + Send + 'static,
    ) -> Result<Self> {
        let waiter = Waiter::start(session, open, |file, buffer| file.write_all(buffer));
        let waiter = waiter.map_err(|why| Error::io(format_args!("cannot open {name}"), why))?;
        Ok(Self { name: name.to_owned(), waiter, spare: Vec::new() })
    }

    /// Returns when all of `bytes` have been written.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        bytes.clone_into(&mut self.spare);
        let written = self.waiter.ask(std::mem::take(&mut self.spare));
        self.spare =
            written.map_err(|why| Error::io(format_args!("cannot write to {}", self.name), why))?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::fd::OwnedFd;

    use bulk_core::ErrorKind;

    use super::*;

    fn file(end: impl Into<OwnedFd>) -> io::Result<File> {
        Ok(File::from(end.into()))
    }

    #[test]
    fn what_is_written_is_read_whole() {
        let (from, to) = io::pipe().unwrap();
        let bytes: Vec<u8> = (0..3_000_000u32).map(|n| (n % 251) as u8).collect();
        let mut read = Vec::new();
        thread::scope(|scope| {
            scope.spawn(|| {
                let mut writer = PipeWriter::open(&Session::default(), "p", || file(to)).unwrap();
                bytes.chunks(700_001).for_each(|part| writer.write(part).unwrap());
            });
            let mut reader = PipeReader::open(&Session::default(), || file(from)).unwrap();
            reader.read_to_end(&mut read).unwrap();
        });
        assert!(read == bytes);
    }

    #[test]
    fn a_closed_pipe_is_a_temporary_error_that_names_it() {
        let (_, to) = io::pipe().unwrap();
        let mut writer = PipeWriter::open(&Session::default(), "the pipe", || file(to)).unwrap();
        let error = writer.write(b"row").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Temporary);
        assert!(error.message().starts_with("cannot write to the pipe: "), "{error}");
    }
}
