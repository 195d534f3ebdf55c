//! `spark-submit`, running the driver.
//!
//! The two meet at sockets in a folder that only this user can enter. The driver stops Spark when
//! its first connection closes, which it does however this process ends.

use std::{
    env,
    fs::{self, Permissions},
    io,
    os::unix::{
        fs::PermissionsExt,
        net::{UnixListener, UnixStream},
    },
    path::Path,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use bulk_core::{Error, Result, Session};
use serde_json::json;
use tempfile::TempDir;

use crate::{
    channel::{Channel, Message, PULSE},
    log::Log,
    options::SparkOptions,
};

const DRIVER: &str = include_str!("driver.py");

/// How long Spark has to stop before it is killed.
const PATIENCE: Duration = Duration::from_secs(30);

/// Dropping it stops Spark, and with it every worker.
pub(crate) struct Application {
    process: Child,
    control: Option<Channel>,
    log: Log,
    folder: TempDir,
    is_hurried: AtomicBool,
}

impl Application {
    /// Starts Spark, and waits until it takes jobs.
    pub fn start(session: &Session, options: &SparkOptions) -> Result<Self> {
        let folder = pack(options)?;
        let listener = UnixListener::bind(folder.path().join("control")).map_err(unprepared)?;
        listener.set_nonblocking(true).map_err(unprepared)?;
        let (program, (log, pipe)) = (options.spark_submit()?, Log::start().map_err(unprepared)?);
        tracing::info!("starting Spark");
        let process = Command::new(&program)
            .args(options.arguments())
            .arg(folder.path().join("driver.py"))
            .stdin(Stdio::null())
            .stdout(pipe.try_clone().map_err(unprepared)?)
            .stderr(pipe)
            .spawn()
            .map_err(|why| Error::io(format_args!("cannot start {}", program.display()), why))?;
        let mut application =
            Self { process, control: None, log, folder, is_hurried: false.into() };
        let met = application.meet(session, &listener, options);
        session.check().inspect_err(|_| application.hurry())?;
        met.map(|()| application)
    }

    fn meet(&mut self, session: &Session, at: &UnixListener, options: &SparkOptions) -> Result<()> {
        let stream = loop {
            match at.accept() {
                Ok((stream, _)) => break stream,
                Err(why) if why.kind() == io::ErrorKind::WouldBlock => {}
                Err(why) => return Err(unprepared(why)),
            }
            if let Ok(Some(status)) = self.process.try_wait() {
                let why = format_args!("spark-submit ended before it ran the driver ({status})");
                // One that was killed may do better next time.
                let error = status.code().map_or(Error::temporary(why), |_| Error::config(why));
                return Err(error.note(self.log.end()).never_retried());
            }
            session.sleep(PULSE)?;
        };
        let control = Channel::open(stream, &json!(options.settings(false)));
        match self.control.insert(control.map_err(|_| self.failure(None))?).receive(session)? {
            Some(Message::Ready(id)) => {
                tracing::info!("Spark runs the application {id}");
                Ok(())
            }
            other => Err(self.failure(other)),
        }
    }

    /// Starts a Spark job, which is cancelled if the channel is dropped first.
    pub fn submit(&self, order: &serde_json::Value) -> Result<Channel> {
        let stream = UnixStream::connect(self.folder.path().join("jobs"));
        stream.and_then(|stream| Channel::open(stream, order)).map_err(|_| self.failure(None))
    }

    /// The error for what the driver has said in place of an answer. Spark has done the retrying.
    pub fn failure(&self, message: Option<Message>) -> Error {
        let error = match message {
            Some(Message::Unfit(why)) => Error::config(why),
            Some(Message::Failed(why)) => Error::temporary(why),
            Some(_) => Error::bug("Spark's driver has spoken out of turn"),
            None => Error::temporary("Spark ended before the tasks did").note(self.log.end()),
        };
        error.never_retried()
    }

    /// Leaves Spark to stop in its own time, since the run has been told to end now.
    pub fn hurry(&self) {
        self.is_hurried.store(true, Relaxed);
    }
}

impl Drop for Application {
    fn drop(&mut self) {
        self.log.mute();
        if let Some(control) = &self.control {
            control.close();
            if self.is_hurried.load(Relaxed) {
                return;
            }
            let start = Instant::now();
            while matches!(self.process.try_wait(), Ok(None)) && start.elapsed() < PATIENCE {
                thread::sleep(PULSE);
            }
        }
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// A private folder with the driver and the binary to ship. That is a copy, so that an upgrade during
/// the run does not reach the executors that start after it.
fn pack(options: &SparkOptions) -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    let folder = builder.prefix("bulk-spark-").permissions(Permissions::from_mode(0o700)).tempdir();
    let folder = folder.map_err(unprepared)?;
    fs::write(folder.path().join("driver.py"), DRIVER).map_err(unprepared)?;
    let ship = |binary: &Path| fs::copy(binary, folder.path().join("bulk"));
    match &options.worker_binary {
        Some(binary) => ship(binary).map_err(|why| binary.error(why))?,
        None => env::current_exe().and_then(|binary| ship(&binary)).map_err(unprepared)?,
    };
    Ok(folder)
}

fn unprepared(why: io::Error) -> Error {
    Error::io(format_args!("cannot set up Spark's driver in {}", env::temp_dir().display()), why)
}
