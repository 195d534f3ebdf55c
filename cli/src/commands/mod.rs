//! The commands, one to a file.

mod check;
mod cleanup;
mod completions;
mod copy;
mod example;
mod guess;
mod new;
mod plugins;
mod preview;
mod run;
mod schema;
mod worker;

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use bulk_core::{Error, Result, durable};
use clap::Subcommand;

use crate::Context;

#[derive(Subcommand)]
pub enum Command {
    Copy(Box<copy::CopyCommand>),
    Run(run::RunCommand),
    Check(check::CheckCommand),
    Guess(guess::GuessCommand),
    Preview(preview::PreviewCommand),
    Cleanup(cleanup::CleanupCommand),
    Example(example::ExampleCommand),
    Worker(worker::WorkerCommand),
    Plugins(plugins::PluginsCommand),
    Schema(schema::SchemaCommand),
    Completions(completions::CompletionsCommand),
    New(new::NewCommand),
}

impl Command {
    pub fn execute(self, context: &Context) -> Result<()> {
        match self {
            Self::Copy(command) => command.execute(context),
            Self::Run(command) => command.execute(context),
            Self::Check(command) => command.execute(context),
            Self::Guess(command) => command.execute(context),
            Self::Preview(command) => command.execute(context),
            Self::Cleanup(command) => command.execute(context),
            Self::Example(command) => command.execute(),
            Self::Worker(command) => command.execute(context),
            Self::Plugins(command) => command.execute(context),
            Self::Schema(command) => command.execute(context),
            Self::Completions(command) => command.execute(),
            Self::New(command) => command.execute(context),
        }
    }
}

/// Writes a command's answer to standard output. A reader such as `head` need not take all of it.
fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("cannot write to standard output", why))
        }
        _ => Ok(()),
    }
}

/// Writes a file, unless that would lose what it holds.
fn create(path: &Path, bytes: &[u8]) -> Result<()> {
    let is_filled = fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0);
    if is_filled && !fs::read(path).is_ok_and(|old| old == bytes) {
        let path = path.display();
        return Err(Error::config(format_args!(
            "{path} is already there; remove it, or choose another name"
        )));
    }
    durable::replace(path, bytes)
        .map_err(|why| Error::io(format_args!("cannot write {}", path.display()), why))
}

/// `text` as one word of a command that is printed to be tried.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}
