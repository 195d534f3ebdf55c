//! The job's policy on rejects, and the account of them.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use serde::{Deserialize, Serialize};

use super::{
    Reject, RejectsFile, Verdict,
    file::{Part, PartWriter},
};
use crate::{Error, Result, exec::MaxRejects};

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
    limit: u64,
    count: AtomicU64,
    shown: AtomicU64,
    file: Option<RejectsFile>,
}

impl Ledger {
    /// A ledger that starts with the `kept` rejects of an earlier run's finished tasks.
    pub(crate) fn new(
        limit: Option<MaxRejects>,
        file: Option<RejectsFile>,
        kept: u64,
    ) -> Result<Self> {
        let limit = limit.map_or(u64::MAX, |MaxRejects(most)| most);
        if kept > limit {
            return Err(Error::data(format_args!(
                "the finished tasks have {kept} bad records, and `max_rejects` allows {limit}"
            )));
        }
        Ok(Self { limit, count: AtomicU64::new(kept), shown: AtomicU64::new(0), file })
    }

    pub(crate) fn keeps_records(&self) -> bool {
        self.file.is_some()
    }

    /// Opens the account of one attempt at a task.
    pub(crate) fn account(&self, task: usize) -> Account<'_> {
        Account { ledger: self, task, count: 0, rejected: Rejected::default(), part: None }
    }
}

/// The rejects of one attempt at a task.
pub(crate) struct Account<'a> {
    ledger: &'a Ledger,
    task: usize,
    count: u64,
    rejected: Rejected,
    part: Option<PartWriter>,
}

impl Account<'_> {
    /// Enters a chunk's rejects, and fails at the first that the job may not skip.
    pub(crate) fn enter(&mut self, rejects: Vec<Reject>) -> Result<()> {
        let mut reason = String::new();
        for reject in rejects {
            self.admit(&reject)?;
            reason.clear();
            if let Some(column) = &reject.column {
                reason.extend(["column ", column, ": "]);
            }
            reason.push_str(&reject.bad.reason);
            self.rejected.count(&reason, 1);
            if let Some(file) = &self.ledger.file {
                let part = self.part.take().map_or_else(|| file.start_part(self.task), Ok)?;
                self.part.insert(part).write(&reject)?;
            }
        }
        Ok(())
    }

    fn admit(&mut self, reject: &Reject) -> Result<()> {
        let Ledger { limit, count, shown, .. } = self.ledger;
        match reject.verdict {
            Verdict::Fatal => return Err(Error::data(reject)),
            Verdict::Stop => {
                let how = "To skip bad records and keep them: --max-rejects N --rejects FILE";
                return Err(Error::data(reject).note(how));
            }
            Verdict::Skip => self.count += 1,
        }
        if count.fetch_add(1, Relaxed) >= *limit {
            let why = format_args!(
                "That is more bad records than the {limit} that `max_rejects` allows."
            );
            return Err(Error::data(reject).note(why));
        }
        match shown.fetch_add(1, Relaxed) {
            0..SHOWN => tracing::warn!("skipped {reject}"),
            SHOWN => tracing::warn!("more records are being skipped; they are counted at the end"),
            _ => {}
        }
        Ok(())
    }

    /// Makes the staged rejects durable.
    pub(crate) fn finish(&mut self) -> Result<Rejected> {
        let part = self.part.take().map(PartWriter::finish).transpose()?;
        Ok(Rejected { part, ..std::mem::take(&mut self.rejected) })
    }

    /// Takes the rejects of a failed attempt off the run's count.
    pub(crate) fn withdraw(self) {
        self.ledger.count.fetch_sub(self.count, Relaxed);
    }
}
