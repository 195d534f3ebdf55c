//! The journal: what a transaction has done, written down before it goes on.
//!
//! With `-c` there is one beside the diff, which has the plan and the decision. With `-r` that file
//! has the plan and the finished tasks, and also the decision unless there is a diff. Each is its
//! own lock, is only ever appended to, and is removed when the transaction ends.
//!
//! The one beside the diff is written first and cleared last. So a transaction that only the `-r`
//! file knows, though it had a diff, has been settled by a run that was not given that file.

mod entry;
mod log;
mod store;

use std::path::{Path, PathBuf};

pub(crate) use entry::{Decision, Entry, Pending, Phase, Plan};
use log::Log;
pub use store::{LocalStore, LockedFile, StateStore};

use crate::{Error, Result, durable};

/// The locked journal of a run. With neither `-c` nor `-r` it writes nothing.
#[derive(Default)]
pub(crate) struct Journal {
    beside_diff: Option<Log>,
    resume: Option<Log>,
    diff: Option<PathBuf>,
}

impl Journal {
    /// Takes the locks, or fails if another run holds one.
    pub(crate) fn lock(
        store: &dyn StateStore,
        diff: Option<&Path>,
        state: Option<&Path>,
    ) -> Result<Self> {
        durable::check_distinct(&[("-c", diff), ("-r", state)])?;
        let mut journal = Self::default();
        if let Some(state) = state {
            journal.resume = Some(Log::open(store, state, state)?);
        }
        if let Some(diff) = diff {
            journal.lock_diff(store, diff)?;
        }
        Ok(journal)
    }

    /// Also locks the diff that the interrupted run had, if this run names none.
    pub(crate) fn adopt_diff(&mut self, store: &dyn StateStore) -> Result<()> {
        match self.resumable().and_then(|pending| pending.plan.diff.clone()) {
            Some(diff) if self.diff.is_none() => self.lock_diff(store, &diff),
            _ => Ok(()),
        }
    }

    fn lock_diff(&mut self, store: &dyn StateStore, diff: &Path) -> Result<()> {
        let path = durable::beside(&durable::resolve(diff), "journal");
        self.beside_diff = Some(Log::open(store, &path, diff)?);
        self.diff = Some(diff.to_owned());
        Ok(())
    }

    /// The config diff that this journal guards.
    pub(crate) fn diff(&self) -> Option<&Path> {
        self.diff.as_deref()
    }

    pub(crate) fn is_kept(&self) -> bool {
        self.beside_diff.is_some() || self.resume.is_some()
    }

    /// Whether there are finished tasks that the next run could keep.
    pub(crate) fn has_finished_tasks(&self) -> bool {
        self.resumable().is_some_and(|pending| !pending.finished.is_empty())
    }

    /// Leaves the transaction with no finished task.
    pub(crate) fn drop_finished_tasks(&mut self) -> Result<()> {
        let Some(plan) = self.resumable().map(|pending| pending.plan.clone()) else {
            return Ok(());
        };
        self.write(&plan.id.clone(), Entry::Begin { plan, kept: Vec::new() })
    }

    /// Whether a failed write has left it unknown what the journal says.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.beside_diff.iter().chain(&self.resume).any(Log::is_in_doubt)
    }

    fn resumable(&self) -> Option<&Pending> {
        self.resume.as_ref()?.pending()
    }

    /// The transactions that have not ended. At most one has decided or can be resumed.
    pub(crate) fn pending(&self) -> Result<Vec<Pending>> {
        let guarded = self.beside_diff.as_ref().and_then(Log::pending).cloned();
        let (Some(log), Some(resumable)) = (&self.resume, self.resumable().cloned()) else {
            return Ok(guarded.into_iter().map(Pending::abandoned).collect());
        };
        match (resumable.plan.diff.as_deref(), self.diff()) {
            (None, None) => return Ok(vec![resumable]),
            (Some(then), Some(now)) if durable::is_same_path(then, now) => {}
            (then, _) => {
                let flag = then.map_or("no -c".to_owned(), |diff| format!("-c {}", diff.display()));
                return Err(Error::config(format_args!(
                    "{log} belongs to an interrupted run that had {flag}; run with {flag} again, \
                     or settle that run with `bulk cleanup JOB -r {log}`"
                )));
            }
        }
        Ok(match guarded {
            Some(guarded) if guarded.plan.id == resumable.plan.id => match guarded.phase {
                Phase::Running => vec![resumable],
                _ => vec![guarded],
            },
            other => [resumable].into_iter().chain(other).map(Pending::abandoned).collect(),
        })
    }

    /// Adds an entry, durably, to each file that it belongs in.
    pub(crate) fn write(&mut self, id: &str, entry: Entry) -> Result<()> {
        let Self { beside_diff, resume, .. } = self;
        let logs = match entry {
            Entry::Begin { .. } => [beside_diff.as_mut(), resume.as_mut()],
            Entry::Tasks(_) => [resume.as_mut(), None],
            _ => [beside_diff.as_mut().or(resume.as_mut()), None],
        };
        logs.into_iter().flatten().try_for_each(|log| log.append(id, &entry))
    }

    /// Forgets every transaction, durably, and keeps the locks.
    pub(crate) fn clear(&mut self) -> Result<()> {
        self.resume.iter_mut().chain(&mut self.beside_diff).try_for_each(Log::clear)
    }
}
