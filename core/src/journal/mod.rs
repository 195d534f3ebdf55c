//! The journal: what a transaction has done, written down before it goes on.
//!
//! With `-c` there is one beside the diff, which has the plan and the decision. With `-r` that file
//! has the plan and the finished tasks, and also the decision unless there is a diff. Each is its
//! own lock, is only ever appended to, and is removed when the transaction ends.
//!
//! The one beside the diff is written first and cleared last. So a transaction that only the `-r`
//! file knows, though it had a diff, has been settled by a run that was not given that file.
//!
//! In a job of many tables each entry names its table, and all of this holds table by table.

mod entry;
mod log;
mod remote;
mod store;
mod tables;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use entry::Owner;
pub(crate) use entry::{Decision, Entry, Pending, Phase, Plan};
use log::Log;
pub use remote::{RemoteStore, StoreScheme, Stores};
use store::LocalStore;
pub use store::{LockedFile, StateStore};

use crate::{Error, Result, durable, lock::lock};

/// The locked journal of a run. With neither `-c` nor `-r` it writes nothing.
#[derive(Default)]
pub(crate) struct Journal {
    logs: Arc<Mutex<Logs>>,
    diff: Option<PathBuf>,
    /// Whose transaction this sees and writes.
    owner: Owner,
}

#[derive(Default)]
struct Logs {
    beside_diff: Option<Log>,
    resume: Option<Log>,
}

impl Logs {
    /// In the order in which they forget.
    fn each(&mut self) -> impl Iterator<Item = &mut Log> {
        self.resume.iter_mut().chain(&mut self.beside_diff)
    }

    fn resumable(&self, owner: &Owner) -> Option<&Pending> {
        self.resume.as_ref()?.pending(owner)
    }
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
            lock(&journal.logs).resume = Some(Log::open(store, state, state)?);
        }
        if let Some(diff) = diff {
            journal.lock_diff(store, diff)?;
        }
        Ok(journal)
    }

    /// Also locks the diff that the interrupted run had, if this run names none.
    pub(crate) fn adopt_diff(&mut self, store: &dyn StateStore) -> Result<()> {
        let first = |log: &Log| log.state.pending.values().next()?.plan.diff.clone();
        let diff = lock(&self.logs).resume.as_ref().and_then(first);
        match diff {
            Some(diff) if self.diff.is_none() => self.lock_diff(store, &diff),
            _ => Ok(()),
        }
    }

    fn lock_diff(&mut self, store: &dyn StateStore, diff: &Path) -> Result<()> {
        let path = durable::beside(&durable::resolve(diff), "journal");
        lock(&self.logs).beside_diff = Some(Log::open(store, &path, diff)?);
        self.diff = Some(diff.to_owned());
        Ok(())
    }

    /// The config diff that this journal guards.
    pub(crate) fn diff(&self) -> Option<&Path> {
        self.diff.as_deref()
    }

    pub(crate) fn is_kept(&self) -> bool {
        lock(&self.logs).each().next().is_some()
    }

    /// Whether another run can take a lock while this one lives.
    pub(crate) fn expires(&self) -> bool {
        lock(&self.logs).each().any(|log| log.expires())
    }

    /// Whether there are finished tasks that the next run could keep.
    pub(crate) fn has_finished_tasks(&self) -> bool {
        lock(&self.logs).resumable(&self.owner).is_some_and(|pending| !pending.finished.is_empty())
    }

    /// Leaves the transaction with no finished task.
    pub(crate) fn drop_finished_tasks(&mut self) -> Result<()> {
        let plan = lock(&self.logs).resumable(&self.owner).map(|pending| pending.plan.clone());
        let Some(plan) = plan else { return Ok(()) };
        self.write(&plan.id.clone(), Entry::Begin { plan, kept: Vec::new() })
    }

    /// Whether a failed write has left it unknown what the journal says.
    pub(crate) fn is_in_doubt(&self) -> bool {
        lock(&self.logs).each().any(|log| log.is_in_doubt())
    }

    /// The transactions that have not ended. At most one has decided or can be resumed.
    pub(crate) fn pending(&self) -> Result<Vec<Pending>> {
        let logs = lock(&self.logs);
        let guarded = logs.beside_diff.as_ref().and_then(|log| log.pending(&self.owner)).cloned();
        let (Some(log), Some(resumable)) = (&logs.resume, logs.resumable(&self.owner).cloned())
        else {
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
        let Logs { beside_diff, resume } = &mut *lock(&self.logs);
        // A write shows that its own file is still locked, and a decision needs both.
        if let (Entry::Decide(_), Some(_), Some(resume)) = (&entry, &beside_diff, &mut *resume) {
            resume.renew()?;
        }
        let logs = match entry {
            Entry::Begin { .. } => [beside_diff.as_mut(), resume.as_mut()],
            // A table that has failed is read again, since its source may have been mended.
            Entry::Tasks(_) if self.owner.is_some() => [None, None],
            Entry::Tasks(_) => [resume.as_mut(), None],
            _ => [beside_diff.as_mut().or(resume.as_mut()), None],
        };
        let entries = [(self.owner.clone(), id.to_owned(), entry)];
        logs.into_iter().flatten().try_for_each(|log| log.append(&entries))
    }

    /// Forgets every transaction that it sees, durably, and keeps the locks.
    pub(crate) fn clear(&mut self) -> Result<()> {
        lock(&self.logs).each().try_for_each(|log| match log.pending(&self.owner) {
            _ if self.owner.is_none() => log.clear(),
            Some(Pending { plan, .. }) => {
                log.append(&[(self.owner.clone(), plan.id.clone(), Entry::End)])
            }
            None => Ok(()),
        })
    }
}
