//! The way in: runs a job, or settles an interrupted one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use super::{Report, Transaction, diff::LastDiff, recover::Earlier};
use crate::{
    Cancel, Error, Job, JobFile, Registry, Result, durable,
    error::Repeat,
    exec::Progress,
    journal::{Journal, LocalStore, StateStore},
    staging,
};

/// How a job is run: where its state is kept, and how it is watched and stopped.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The config diff (`-c`), which is merged over the job and then commits with the output.
    pub diff: Option<PathBuf>,
    /// The resume state (`-r`), which keeps finished tasks across a failure.
    pub state: Option<PathBuf>,
    /// Where to write the job with its diffs merged in (`-o`).
    pub next_job: Option<PathBuf>,
    /// Stops the run, and leaves the same state as a failure.
    pub cancel: Cancel,
    /// How far the run has come.
    pub progress: Arc<Progress>,
}

impl Run {
    /// Runs the job as one transaction, after settling what an earlier run left.
    pub fn run(&self, file: &JobFile, registry: &Registry) -> Report {
        let (start, mut report) = (Instant::now(), Report::starting());
        let outcome = self.open(file, registry, false, &mut report).and_then(|mut transaction| {
            let session = transaction.new_session();
            let retryable = |error: &Error| error.repeat() != Repeat::Nothing;
            session.retry.repeat(&session, "the job", retryable, || transaction.run())
        });
        report.end(outcome);
        report.seconds = start.elapsed().as_secs_f64();
        report
    }

    /// Undoes an interrupted run, or completes it if it had decided to commit.
    pub fn cleanup(&self, file: &JobFile, registry: &Registry) -> Result<()> {
        let mut report = Report::starting();
        let mut transaction = self.open(file, registry, true, &mut report)?;
        if let Earlier::Completed(plan) = transaction.settle(false)? {
            transaction.cleanup(&plan)?;
            transaction.journal.clear()?;
        }
        if let Some(path) = &transaction.job.exec.rejects_path {
            staging::sweep(durable::folder_of(&durable::resolve(path)));
        }
        let session = transaction.new_session();
        crate::panic::guard(|| transaction.job.output.sweep(&session))
    }

    fn open<'a>(
        &'a self,
        file: &'a JobFile,
        registry: &'a Registry,
        is_cleanup: bool,
        report: &'a mut Report,
    ) -> Result<Transaction<'a>> {
        let store = &LocalStore;
        for path in self.diff.iter().chain(&self.next_job) {
            let unwritable = |why| Error::io(format_args!("cannot write {}", path.display()), why);
            durable::check_replaceable(path).map_err(unwritable)?;
        }
        if self.next_job.is_some() {
            // A job that cannot be written out is refused now, not after its rows are published.
            file.next_job([])?;
        }
        let mut journal = Journal::lock(store, self.diff.as_deref(), self.state.as_deref())?;
        if is_cleanup {
            journal.adopt_diff(store)?;
        }
        let (diff, job) = load(file, registry, store, journal.diff())?;
        job.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Transaction { run: self, file, registry, store, journal, diff, job, report, is_cleanup })
    }
}

/// Reads the diff, and loads the job with that merged over it.
pub(super) fn load(
    file: &JobFile,
    registry: &Registry,
    store: &dyn StateStore,
    diff: Option<&Path>,
) -> Result<(LastDiff, Job)> {
    let diff = LastDiff::read(store, diff)?;
    let job = Job::load(&file.merged(&diff.tree)?, registry)?;
    Ok((diff, job))
}
