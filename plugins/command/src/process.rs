//! A running command, which does not outlive the run.

use std::{
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use bulk_core::{Error, Result, Session};

use crate::shell::judge;

/// Leads the command's process group, and kills it unless bulk sends two lines. Until the first it
/// holds the command's input open, so not even `kill -9` of bulk looks like the end of the data.
const KEEPER: &str = "read -r _ && exec >&- && read -r _ || kill -s KILL 0";

/// A command and all that it starts. Dropping it unfinished kills them.
pub(crate) struct Process {
    /// What messages call it.
    option: &'static str,
    keeper: Child,
    command: Option<Child>,
}

impl Process {
    /// Starts `command`. The pipe `held` stays open until [`finish`](Self::finish).
    pub(crate) fn start(option: &'static str, mut command: Command, held: Stdio) -> Result<Self> {
        let spawn = |command: &mut Command| {
            command.spawn().map_err(|why| {
                let shell = command.get_program().display();
                Error::io(format_args!("cannot start {shell} for `{option}`"), why)
            })
        };
        let mut keeper = Command::new("sh");
        keeper.args(["-c", KEEPER]).stdin(Stdio::piped()).stdout(held).stderr(Stdio::null());
        let mut process = Self { option, keeper: spawn(keeper.process_group(0))?, command: None };
        process.command = Some(spawn(command.process_group(process.keeper.id().cast_signed()))?);
        Ok(process)
    }

    /// Ends the command's input, waits for it, and fails unless it succeeded.
    pub(crate) fn finish(mut self, session: &Session) -> Result<()> {
        session.check()?;
        self.tell_keeper();
        let start = Instant::now();
        while let Some(command) = &mut self.command {
            match command.try_wait().map_err(|why| Error::io("cannot wait for a command", why))? {
                Some(status) => {
                    self.command = None;
                    judge(self.option, status)?;
                }
                None => session.sleep(Duration::from_micros(200) + start.elapsed() / 20)?,
            }
        }
        self.tell_keeper();
        Ok(())
    }

    /// A keeper that the command itself has ended holds nothing, and needs no telling.
    fn tell_keeper(&mut self) {
        let _: Option<io::Result<()>> = self.keeper.stdin.as_mut().map(|it| it.write_all(b"\n"));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the keeper's input.
        let _ = self.keeper.wait();
        if let Some(command) = &mut self.command {
            let _ = command.kill().and_then(|()| command.wait());
        }
    }
}
