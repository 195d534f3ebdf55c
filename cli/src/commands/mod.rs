//! The commands, one to a file.

mod cleanup;
mod run;

use bulk_core::Result;
use clap::Subcommand;

use crate::Context;

#[derive(Subcommand)]
pub enum Command {
    Run(run::RunCommand),
    Cleanup(cleanup::CleanupCommand),
}

impl Command {
    pub fn execute(self, context: &Context) -> Result<()> {
        match self {
            Self::Run(command) => command.execute(context),
            Self::Cleanup(command) => command.execute(context),
        }
    }
}
