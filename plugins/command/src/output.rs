//! The `command` output.

use std::{io, os::fd::OwnedFd};

use bulk_core::{
    Error, Result, Session, bulk_plugin,
    config::Secret,
    plugin::{Data, FileOutputPlugin, FileSink, Needs, Outline, OutputRequest, Target},
};
use bulk_plugin_storage::PipeWriter;

use crate::{process::Process, shell::shell};

const OPTION: &str = "out.command";

/// Writes to the standard input of a shell command. A failed run cannot take its rows back.
#[bulk_plugin(file_output, name = "command")]
pub struct CommandOutput {
    /// The command, for `sh -c`. If it mentions `INDEX`, it runs once for each task, with the
    /// task's number in that variable. Otherwise it runs once, for all the rows.
    command: Secret,
    /// Whether a run that rejects every row may succeed.
    #[task(default, operational)]
    allow_empty: bool,
}

impl CommandOutput {
    /// Whether several of it can be told apart. Two of `cat > out.csv` would keep one's rows.
    fn is_numbered(&self) -> bool {
        let is_part_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        self.command.expose().split(|c| !is_part_of_name(c)).any(|word| word == "INDEX")
    }
}

impl Target for CommandOutput {
    fn needs(&self) -> Needs {
        let (one_stream, allow_empty) = (!self.is_numbered(), self.allow_empty);
        Needs { direct: true, one_stream, allow_empty, ..Needs::default() }
    }

    fn plan(&self, _session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        if request.outputs > 1 && !self.is_numbered() {
            return Err(Error::config(format_args!(
                "`{OPTION}` would run {} times, and each could overwrite the rows of the last; use \
                 $INDEX in it, or end it with `# INDEX` if it needs no number",
                request.outputs
            )));
        }
        Ok(Data::default())
    }

    fn outline(&self, _: &Session, request: &OutputRequest<'_>, _: &Data) -> Result<Outline> {
        Ok(Outline::of([match request.outputs {
            1 => format!("run `{OPTION}` once"),
            outputs => format!("run `{OPTION}` {outputs} times"),
        }]))
    }
}

impl FileOutputPlugin for CommandOutput {
    fn create(&self, session: &Session, _plan: &Data, number: usize) -> Result<Box<dyn FileSink>> {
        let unpiped = |why| Error::io(format_args!("cannot make a pipe for `{OPTION}`"), why);
        let (from, to) = io::pipe().map_err(unpiped)?;
        let mut command = shell(OPTION, &self.command)?;
        command.env("INDEX", number.to_string()).env("SEQID", "0").stdin(from);
        let process = Process::start(OPTION, command, to.try_clone().map_err(unpiped)?.into())?;
        let bytes = PipeWriter::open(session, OPTION, || Ok(OwnedFd::from(to).into()))?;
        Ok(Box::new(Feed { running: Some((process, bytes)), session: session.clone() }))
    }
}

struct Feed {
    running: Option<(Process, PipeWriter)>,
    session: Session,
}

impl Feed {
    fn end(&mut self) -> Result<()> {
        let Some((process, bytes)) = self.running.take() else { return Ok(()) };
        drop(bytes);
        process.finish(&self.session)
    }
}

impl FileSink for Feed {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.running.as_mut().is_some_and(|(_, pipe)| pipe.write(bytes).is_ok()) {
            return Ok(());
        }
        // Nothing reads the pipe any more, and the exit status says why.
        self.end()?;
        Err(Error::data(format_args!("`{OPTION}` ended before it had read all the rows")))
    }

    fn finish(mut self: Box<Self>) -> Result<Data> {
        self.end().map(|()| Data::default())
    }
}
