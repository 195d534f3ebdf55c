//! `max_rejects`, counted in input order although tasks run side by side.

use std::{collections::BTreeMap, fmt, sync::Mutex};

use super::Reject;
use crate::{
    Error, ErrorKind, Result,
    exec::{CommitReport, MaxRejects},
    lock::lock,
};

/// How many of each task's rejects are remembered, to name the one that passed the limit.
pub(super) const REMEMBERED: usize = 100;

pub(super) struct Limit {
    most: Option<u64>,
    counts: Mutex<Counts>,
}

/// Only the tasks that have rejects, and only if there is a limit.
struct Counts {
    tasks: BTreeMap<usize, Count>,
    total: u64,
}

impl Counts {
    /// Adds `more` rejects to `task`. If that passes the limit, returns how many of them fit in it.
    fn add(&mut self, task: usize, more: u64, most: u64) -> Option<u64> {
        self.tasks.entry(task).or_default().rejects += more;
        self.total += more;
        // Summing for each chunk would take quadratic time over many files.
        let in_order = || self.tasks.range(..=task).map(|(_, count)| count.rejects).sum::<u64>();
        let so_far = (self.total > most).then(in_order).filter(|&so_far| so_far > most)?;
        Some(most.saturating_sub(so_far - more))
    }
}

#[derive(Default)]
struct Count {
    rejects: u64,
    first: Vec<String>,
}

impl Limit {
    pub(super) fn new(limit: Option<MaxRejects>, kept: &[CommitReport]) -> Self {
        let kept = kept.iter().filter(|report| report.rows.rejected > 0);
        let count =
            |it: &CommitReport| (it.task, Count { rejects: it.rows.rejected, first: Vec::new() });
        let most = limit.map(|MaxRejects(most)| most).filter(|&most| most < u64::MAX);
        let total = kept.clone().map(|report| report.rows.rejected).sum();
        Self { most, counts: Mutex::new(Counts { tasks: kept.map(count).collect(), total }) }
    }

    pub(super) fn forget(&self, task: usize) {
        let Counts { tasks, total } = &mut *lock(&self.counts);
        *total -= tasks.remove(&task).map_or(0, |count| count.rejects);
    }

    /// Counts a task's next rejects, and fails if one is certainly past the limit. Earlier tasks may
    /// have more to come, so it may not be the first that is.
    pub(super) fn count(&self, task: usize, rejects: &[Reject]) -> Result<()> {
        let Some(most) = self.most.filter(|_| !rejects.is_empty()) else { return Ok(()) };
        let mut counts = lock(&self.counts);
        let first = &mut counts.tasks.entry(task).or_default().first;
        first.extend(rejects.iter().take(REMEMBERED - first.len()).map(Reject::to_string));
        let fitting = counts.add(task, rejects.len() as u64, most);
        fitting.map_or(Ok(()), |fitting| Err(too_many(&rejects[fitting as usize], most)))
    }

    /// Counts `more` rejects of a task, which come after those that are remembered.
    pub(super) fn count_unnamed(&self, task: usize, more: u64) -> Result<()> {
        let Some(most) = self.most.filter(|_| more > 0) else { return Ok(()) };
        match lock(&self.counts).add(task, more, most) {
            Some(_) => Err(too_many(format_args!("task {task} has a bad record"), most)),
            None => Ok(()),
        }
    }

    /// Names the first record past the limit, if there is one, in place of any other bad record.
    pub(super) fn judge(&self, outcome: Result<()>) -> Result<()> {
        let is_about_data =
            outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Data);
        let Some(most) = self.most.filter(|_| is_about_data) else { return outcome };
        let mut room = most;
        for (task, count) in &lock(&self.counts).tasks {
            if count.rejects > room {
                return match count.first.get(room as usize) {
                    Some(reject) => Err(too_many(reject, most)),
                    None => outcome
                        .and(Err(too_many(format_args!("task {task} has a bad record"), most))),
                };
            }
            room -= count.rejects;
        }
        outcome
    }
}

fn too_many(reject: impl fmt::Display, most: u64) -> Error {
    let why = format_args!("That is more bad records than the {most} that `max_rejects` allows.");
    Error::data(reject).note(why)
}
