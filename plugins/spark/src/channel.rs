//! A connection to the driver, which carries a JSON value on each line.

use std::{
    io::{self, BufRead, BufReader, ErrorKind, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    time::Duration,
};

use bulk_core::{Error, Result, Session};
use serde::Deserialize;

/// How often whatever waits looks whether the run has been stopped.
pub(crate) const PULSE: Duration = Duration::from_millis(20);

/// What the driver says.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Message {
    /// The application has started, and this is its id.
    Ready(String),
    /// A line from a worker.
    Outcome(String),
    /// Why the cluster cannot run the job as it is set up.
    Unfit(String),
    /// Why Spark has given up.
    Failed(String),
}

/// Closing it ends what it has started.
pub(crate) struct Channel(BufReader<UnixStream>);

impl Channel {
    /// Sends the one `request` that the driver takes on each connection.
    pub fn open(stream: UnixStream, request: &serde_json::Value) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_read_timeout(Some(PULSE))?;
        (&stream).write_all(format!("{request}\n").as_bytes())?;
        Ok(Self(BufReader::new(stream)))
    }

    /// The next message, or `None` if the driver is gone.
    pub fn receive(&mut self, session: &Session) -> Result<Option<Message>> {
        let mut line = Vec::new();
        loop {
            session.check()?;
            match self.0.read_until(b'\n', &mut line) {
                Err(why) if matches!(why.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Ok(_) if line.ends_with(b"\n") => {
                    return serde_json::from_slice(&line).map(Some).map_err(Error::bug);
                }
                _ => return Ok(None),
            }
        }
    }

    pub fn close(&self) {
        let _ = self.0.get_ref().shutdown(Shutdown::Both);
    }
}
