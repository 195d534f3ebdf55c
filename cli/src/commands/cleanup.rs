//! `bulk cleanup`.

use std::{path::PathBuf, sync::Arc};

use bulk_core::{Progress, Result, Run};
use clap::Args;

use crate::{Context, job::JobArguments, signals::Watch};

/// Undo an interrupted run, or complete it if it had decided to commit
#[derive(Args)]
pub struct CleanupCommand {
    #[command(flatten)]
    job: JobArguments,
    /// The config diff that the interrupted run was given
    #[arg(short, long, value_name = "FILE")]
    config_diff: Option<PathBuf>,
    /// The resume state that the interrupted run was given
    #[arg(short, long, value_name = "FILE")]
    resume_state: Option<PathBuf>,
}

impl CleanupCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let job = self.job.read(context)?;
        let (progress, log) = (Arc::<Progress>::default(), context.log.clone());
        let watch = Watch::start(progress.clone(), move |error| log.failure(&error))?;
        let run = Run {
            diff: self.config_diff,
            state: self.resume_state,
            next_job: None,
            report: None,
            cancel: watch.cancel.clone(),
            progress,
        };
        let outcome = run.cleanup(&job, &context.registry);
        watch.finish(outcome.as_ref().err());
        outcome
    }
}
