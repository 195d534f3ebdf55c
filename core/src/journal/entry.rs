//! The journal's entries, and the state that they add up to.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Session,
    exec::CommitReport,
    page::Timestamp,
    plugin::{Data, InputPlan},
    reject::RejectsFile,
};

/// One step of a transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// The plan, written before anything is staged. A resumed run writes its own, with the finished
    /// tasks that it keeps under their new numbers.
    Begin { plan: Arc<Plan>, kept: Vec<CommitReport> },
    /// Tasks that have finished.
    Tasks(Vec<CommitReport>),
    /// The decision to commit.
    Decide(Arc<Decision>),
    /// The output could not publish, and is as it was.
    Withdraw,
    /// The output has published and the diff is replaced.
    Commit,
    /// The run has reported success, though it could not remove all that it staged.
    Succeed,
    /// The transaction of one table is forgotten. That of a whole job ends with the journal.
    End,
    /// The diff has the cursors of all tables that have committed so far.
    Saved,
}

/// The table that a transaction belongs to, if its job has many.
pub(super) type Owner = Option<String>;

/// What a journal's entries add up to.
#[derive(Default)]
pub(super) struct State {
    pub(super) pending: BTreeMap<Owner, Pending>,
    /// The last commit of each table whose cursor may not be in the diff yet.
    pub(super) cursors: BTreeMap<String, Arc<Decision>>,
}

impl State {
    /// Takes in an entry of the transaction `id`, or returns `None` if it cannot come next.
    pub(super) fn apply(&mut self, owner: Owner, id: &str, entry: Entry) -> Option<()> {
        if entry == Entry::Saved {
            self.cursors.clear();
            return Some(());
        }
        let before = self.pending.remove(&owner);
        if entry == Entry::End {
            return before.filter(|pending| pending.plan.id == id).map(drop);
        }
        let after = Pending::after(before, entry).filter(|pending| pending.plan.id == id)?;
        if let (Some(table), Phase::Committed(decision), Some(_)) =
            (&owner, &after.phase, &after.plan.diff)
        {
            self.cursors.insert(table.clone(), decision.clone());
        }
        self.pending.insert(owner, after);
        Some(())
    }
}

/// Everything that a later run needs to finish or undo a transaction. It holds no secret.
///
/// Its paths are absolute, since that run may start in another folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub(crate) id: String,
    /// Seconds and nanoseconds since 1970.
    pub(crate) time: (i64, u32),
    /// A hash of the options that bear on the rows.
    pub(crate) fingerprint: String,
    pub(crate) diff: Option<PathBuf>,
    pub(crate) next_job: Option<PathBuf>,
    pub(crate) input_type: String,
    pub(crate) input: InputPlan,
    pub(crate) outputs_per_task: usize,
    /// Empty if the run has no columns, and so leaves the output alone.
    pub(crate) output_type: String,
    pub(crate) output: Data,
    /// Whether `max_rejects` decides what is skipped, rather than each plugin.
    pub(crate) limits_rejects: bool,
    pub(crate) rejects: Option<RejectsFile>,
}

impl Plan {
    /// `session`, with the id and the time of this plan's transaction.
    pub(crate) fn session(&self, session: Session) -> Session {
        let time = Timestamp::new(self.time.0, self.time.1).unwrap_or_default();
        Session { id: self.id.as_str().into(), time, ..session }
    }
}

/// What is to be committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decision {
    /// A report for each task, in order.
    pub(crate) reports: Vec<CommitReport>,
    /// The next config diff.
    pub(crate) diff: serde_json::Value,
}

/// A transaction that has not ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pending {
    pub(crate) plan: Arc<Plan>,
    pub(crate) finished: Vec<CommitReport>,
    pub(crate) phase: Phase,
}

/// How far a transaction has come.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Phase {
    /// Nothing shows in the target.
    Running,
    Decided(Arc<Decision>),
    Committed(Arc<Decision>),
    /// All that is left to do is to remove what it staged.
    Over,
}

impl Pending {
    /// The state after `entry`, or `None` if the entry cannot follow the state `before`.
    fn after(before: Option<Self>, entry: Entry) -> Option<Self> {
        if let Entry::Begin { plan, kept } = entry {
            return Some(Self { plan, finished: kept, phase: Phase::Running });
        }
        let mut pending = before?;
        pending.phase = match (pending.phase, entry) {
            (Phase::Running, Entry::Tasks(reports)) => {
                pending.finished.extend(reports);
                Phase::Running
            }
            (Phase::Running, Entry::Decide(decision)) => Phase::Decided(decision),
            (Phase::Decided(_), Entry::Withdraw) => Phase::Running,
            (Phase::Decided(decision), Entry::Commit) => Phase::Committed(decision),
            (Phase::Committed(_), Entry::Succeed) => Phase::Over,
            _ => return None,
        };
        Some(pending)
    }

    /// The transaction as a run sees it that cannot resume it.
    pub(super) fn abandoned(self) -> Self {
        if self.phase == Phase::Running { Self { phase: Phase::Over, ..self } } else { self }
    }
}
