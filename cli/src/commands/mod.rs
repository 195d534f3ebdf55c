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

use std::io::{self, Write};

use bulk_core::{Error, Result};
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

/// Writes a command's answer to standard output.
fn print(text: &str) -> Result<()> {
    let written = io::stdout().write_all(text.as_bytes());
    written.map_err(|why| Error::io("cannot write to standard output", why))
}

/// `text` as one word of a command that is printed to be tried.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into)
}
