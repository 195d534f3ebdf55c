//! `bulk worker`.

use std::{io, num::NonZero};

use bulk_core::{Result, exec::Worker};
use clap::Args;

use crate::Context;

/// Run tasks for an executor such as `spark`, which starts this itself
#[derive(Args)]
pub struct WorkerCommand {
    /// The most threads that compute at once, unless the job sets `max_threads`
    #[arg(long, value_name = "COUNT")]
    threads: Option<NonZero<usize>>,
}

impl WorkerCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let worker = Worker { threads: self.threads.map(NonZero::get) };
        worker.serve(&context.registry, io::stdin(), io::stdout())
    }
}
