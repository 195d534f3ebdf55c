//! The way in: runs a job, or settles an interrupted one.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use super::{OwnFiles, Report, Transaction, diff::LastDiff, recover::Earlier};
use crate::{
    Cancel, Error, Job, JobFile, Registry, Result, durable,
    error::Repeat,
    exec::Progress,
    journal::{Journal, StateStore, Stores},
    panic::guard,
    staging,
    tables::Tables,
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
    /// Where the caller will write the report (`--report`), which may have no other use.
    pub report: Option<PathBuf>,
    /// Stops the run, and leaves the same state as a failure.
    pub cancel: Cancel,
    /// How far the run has come.
    pub progress: Arc<Progress>,
}

impl Run {
    /// Runs the job as one transaction, after settling what an earlier run left. A job of many
    /// [`tables`](crate::tables) has a transaction for each.
    pub fn run(&self, file: &JobFile, registry: &Registry) -> Report {
        let (start, mut report) = (Instant::now(), Report::starting());
        let store = &Stores::new(Some(file), &self.cancel);
        let outcome = Tables::load(file, registry).and_then(|tables| match tables {
            Some(tables) => self.run_tables(&tables, registry, store, false, &mut report),
            None => {
                self.open(file, registry, store, false, &mut report)?.run_with_retries("the job")
            }
        });
        report.end(outcome);
        report.seconds = start.elapsed().as_secs_f64();
        report
    }

    /// Undoes an interrupted run, or completes it if it had decided to commit.
    pub fn cleanup(&self, file: &JobFile, registry: &Registry) -> Result<()> {
        let mut report = Report::starting();
        let store = &Stores::new(Some(file), &self.cancel);
        match Tables::load(file, registry)? {
            Some(tables) => self.run_tables(&tables, registry, store, true, &mut report),
            None => self.open(file, registry, store, true, &mut report)?.tidy(),
        }
    }

    fn open<'a>(
        &'a self,
        file: &'a JobFile,
        registry: &'a Registry,
        store: &'a Stores,
        is_cleanup: bool,
        report: &'a mut Report,
    ) -> Result<Transaction<'a>> {
        if self.next_job.is_some() {
            // A job that cannot be written out is refused now, not after its rows are published.
            file.next_job([])?;
        }
        let (journal, part) = (self.lock(store, is_cleanup)?, None);
        journal.check_kind(false)?;
        let (diff, job) = load(file, registry, store, journal.diff())?;
        job.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if !is_cleanup {
            guard(|| OwnFiles::of(self, &job).check(file, &store.session(), report))?;
        }
        let run = self;
        Ok(Transaction { run, file, registry, store, journal, diff, job, report, is_cleanup, part })
    }

    pub(super) fn lock(&self, store: &Stores, is_cleanup: bool) -> Result<Journal> {
        self.diff.iter().try_for_each(|path| store.check(path))?;
        if let Some(path) = &self.next_job {
            durable::check_replaceable(path).map_err(durable::failed("write", path))?;
        }
        let mut journal = Journal::lock(store, self.diff.as_deref(), self.state.as_deref())?;
        if is_cleanup {
            journal.adopt_diff(store)?;
        }
        Ok(journal)
    }
}

impl Transaction<'_> {
    pub(super) fn run_with_retries(&mut self, what: impl fmt::Display) -> Result<()> {
        let session = self.new_session();
        let retryable = |error: &Error| error.repeat() != Repeat::Nothing;
        session.retry.repeat(&session, what, retryable, || self.run())
    }

    /// Settles the journal, and clears what dead runs left that has none.
    pub(super) fn tidy(&mut self) -> Result<()> {
        if let Earlier::Completed(plan) = self.settle(false)? {
            self.cleanup(&plan)?;
            if self.part.is_none() {
                self.journal.clear()?;
            }
        }
        if let Some(path) = &self.job.exec.rejects_path {
            staging::sweep(durable::folder_of(&durable::resolve(path)));
        }
        let session = self.new_session();
        guard(|| self.job.output.sweep(&session))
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
    if let Some(tables) = diff.tables() {
        return Err(tables.error("this diff is that of a job with `tables`; name another file"));
    }
    let job = Job::load(&file.merged(&diff.tree)?, registry)?;
    Ok((diff, job))
}
