//! The `command` input.

use std::{
    io::{self, Read},
    ops::Range,
    os::fd::OwnedFd,
    process::Stdio,
    sync::Arc,
};

use bulk_core::{
    Error, PluginTask, Result, Session, bulk_plugin,
    config::Secret,
    plugin::{FileEntry, FileInputPlugin, InputRequest, Listing, Reader, SourceFile},
};
use bulk_plugin_storage::PipeReader;

use crate::{process::Process, shell::shell};

const OPTION: &str = "in.command";

/// Reads what a shell command prints, as one file.
#[bulk_plugin(file_input, name = "command")]
pub struct CommandInput {
    /// The command, for `sh -c`. The job fails if it does, or any command in a pipeline of it.
    command: Secret,
    /// The stream to read. The other goes to bulk's standard error.
    #[task(default = "stdout")]
    pipe: Pipe,
}

#[derive(Clone, Copy, PluginTask)]
enum Pipe {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

impl FileInputPlugin for CommandInput {
    fn list(&self, _session: &Session, _request: &InputRequest<'_>) -> Result<Listing> {
        let printed = FileEntry { path: OPTION.into(), size: None, version: String::new() };
        Ok(Listing { tasks: vec![vec![printed]], ..Listing::default() })
    }

    fn open(&self, session: &Session, _file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        let (command, session) = (self.command.clone(), session.clone());
        Ok(Arc::new(Unstarted { command, pipe: self.pipe, session }))
    }
}

struct Unstarted {
    command: Secret,
    pipe: Pipe,
    session: Session,
}

impl SourceFile for Unstarted {
    fn size(&self) -> Option<u64> {
        None
    }

    fn read(&self, _range: Range<u64>) -> Result<Reader> {
        let unpiped = |why| Error::io(format_args!("cannot make a pipe for `{OPTION}`"), why);
        let (from, to) = io::pipe().map_err(unpiped)?;
        let mut command = shell(OPTION, &self.command)?;
        match self.pipe {
            Pipe::Stdout => command.stdout(to),
            Pipe::Stderr => command.stdout(io::stderr()).stderr(to),
        };
        command.stdin(Stdio::null());
        let process = Process::start(OPTION, command, Stdio::null())?;
        let bytes = PipeReader::open(&self.session, || Ok(OwnedFd::from(from).into()));
        let (bytes, session) = (bytes.map_err(unpiped)?, self.session.clone());
        Ok(Box::new(Printed { process: Some(process), outcome: Ok(()), bytes, session }))
    }
}

/// What a command prints. It ends only once the command has succeeded.
struct Printed {
    process: Option<Process>,
    outcome: Result<()>,
    bytes: PipeReader,
    session: Session,
}

impl Read for Printed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        if let Some(process) = self.process.take_if(|_| count == 0 && !buffer.is_empty()) {
            self.outcome = process.finish(&self.session);
        }
        self.outcome.clone()?;
        Ok(count)
    }
}
