//! The job's policy on rejects, and the account of them.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use serde::{Deserialize, Serialize};

use super::{
    Carried, Reject, RejectsFile, Verdict,
    file::{Part, PartWriter},
    limit::Limit,
};
use crate::{
    Error, Result,
    exec::{CommitReport, MaxRejects},
    lock::lock,
};

/// How many rejects the log shows. After that it only counts.
const SHOWN: u64 = 5;

/// How many reasons are told apart, in a task's report and in the log.
const REASONS: usize = 20;
const OTHER_REASONS: &str = "other reasons";

/// The rejects of one finished task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejected {
    /// How many there are, by column and reason.
    pub reasons: BTreeMap<String, u64>,
    /// Where their lines are staged, if the job has a rejects file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) part: Option<Part>,
}

impl Rejected {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.reasons.is_empty()
    }

    fn count(&mut self, reason: &str, count: u64) {
        let known = self.reasons.len() < REASONS || self.reasons.contains_key(reason);
        let reason = if known { reason } else { OTHER_REASONS };
        match self.reasons.get_mut(reason) {
            Some(total) => *total += count,
            None => drop(self.reasons.insert(reason.to_owned(), count)),
        }
    }
}

/// Logs how many records were skipped for each reason, the most common first.
pub(crate) fn log_reasons<'a>(tasks: impl Iterator<Item = &'a Rejected>) {
    let mut all = Rejected::default();
    tasks.flat_map(|task| &task.reasons).for_each(|(reason, count)| all.count(reason, *count));
    let mut reasons: Vec<_> = all.reasons.into_iter().collect();
    reasons.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    for (reason, count) in reasons {
        tracing::warn!("{count} rejected: {reason}");
    }
}

/// The rejects of a whole run.
pub(crate) struct Ledger {
    limit: Limit,
    shown: AtomicU64,
    file: Option<RejectsFile>,
    /// In a worker, the rejects of the one task that it is running.
    carried: Option<Mutex<Carried>>,
}

impl Ledger {
    /// A ledger that starts with the rejects of the tasks `kept` from an earlier run.
    pub(crate) fn new(
        limit: Option<MaxRejects>,
        file: Option<RejectsFile>,
        kept: &[CommitReport],
    ) -> Self {
        Self { limit: Limit::new(limit, kept), shown: AtomicU64::new(0), file, carried: None }
    }

    /// The ledger of a worker, which [hands over](Self::hand_over) each task's rejects.
    pub(crate) fn of_worker(limit: Option<MaxRejects>, file: Option<RejectsFile>) -> Self {
        Self { carried: Some(Mutex::default()), ..Self::new(limit, file, &[]) }
    }

    /// The rejects of the attempt that a worker has made last.
    pub(crate) fn hand_over(&self) -> Carried {
        self.carried.as_ref().map(|it| std::mem::take(&mut *lock(it))).unwrap_or_default()
    }

    /// Counts the rejects that a worker has handed over, and fails if they pass the limit.
    pub(crate) fn take_over(&self, task: usize, rejects: &Carried) -> Result<()> {
        self.limit.count(task, &rejects.first)?;
        self.limit.count_unnamed(task, rejects.more)?;
        rejects.first.iter().for_each(|reject| self.show(reject));
        Ok(())
    }

    /// Stages the lines of a task that a worker has finished, unless that has `reported` its own.
    pub(crate) fn stage(
        &self,
        task: usize,
        rejects: &Carried,
        reported: Rejected,
    ) -> Result<Rejected> {
        if rejects.more > 0 {
            return Ok(reported);
        }
        let mut account = Account { ledger: self, task, rejected: reported, part: None };
        account.write(&rejects.first)?;
        account.finish()
    }

    fn show(&self, reject: &Reject) {
        match self.shown.fetch_add(1, Relaxed) {
            0..SHOWN => tracing::warn!("skipped {reject}"),
            SHOWN => tracing::warn!("more records are being skipped; they are counted at the end"),
            _ => {}
        }
    }

    pub(crate) fn keeps_records(&self) -> bool {
        self.file.is_some()
    }

    /// Opens the account of one attempt at a task, in place of any earlier attempt's.
    pub(crate) fn account(&self, task: usize) -> Account<'_> {
        self.limit.forget(task);
        self.hand_over();
        Account { ledger: self, task, rejected: Rejected::default(), part: None }
    }

    /// The outcome of the tasks, once they have all ended and the limit can be judged exactly.
    pub(crate) fn close(&self, outcome: Result<()>) -> Result<()> {
        self.limit.judge(outcome)
    }
}

/// The rejects of one attempt at a task.
pub(crate) struct Account<'a> {
    ledger: &'a Ledger,
    task: usize,
    rejected: Rejected,
    part: Option<PartWriter>,
}

impl Account<'_> {
    /// Enters a chunk's rejects, and fails at the first that the job may not skip.
    pub(crate) fn enter(&mut self, rejects: Vec<Reject>) -> Result<()> {
        let skipped = rejects.iter().take_while(|reject| reject.verdict == Verdict::Skip).count();
        self.skip(&rejects[..skipped])?;
        match rejects.get(skipped) {
            None => Ok(()),
            Some(reject) if reject.verdict == Verdict::Fatal => Err(Error::data(reject)),
            Some(reject) => Err(Error::data(reject)
                .note("To skip bad records and keep them: --max-rejects N --rejects FILE")),
        }
    }

    fn skip(&mut self, rejects: &[Reject]) -> Result<()> {
        let ledger = self.ledger;
        let spilled =
            ledger.carried.as_ref().map(|it| lock(it).add(rejects, ledger.keeps_records()));
        ledger.limit.count(self.task, rejects)?;
        for reject in rejects {
            ledger.show(reject);
            match &reject.column {
                Some(column) => {
                    self.rejected.count(&["column ", column, ": ", &reject.bad.reason].concat(), 1)
                }
                None => self.rejected.count(&reject.bad.reason, 1),
            }
        }
        self.write(spilled.as_deref().unwrap_or(rejects))
    }

    fn write(&mut self, rejects: &[Reject]) -> Result<()> {
        let Some(file) = &self.ledger.file else { return Ok(()) };
        rejects.iter().try_for_each(|reject| {
            let part = self.part.take().map_or_else(|| file.start_part(self.task), Ok)?;
            self.part.insert(part).write(reject)
        })
    }

    /// Makes the staged rejects durable.
    pub(crate) fn finish(self) -> Result<Rejected> {
        Ok(Rejected { part: self.part.map(PartWriter::finish).transpose()?, ..self.rejected })
    }
}
