//! Stages 6 to 9: what follows the decision to commit, in this run or the next.

use super::{LastDiff, Transaction, stage};
use crate::{
    Error, Result, Session, Stage, config, durable,
    journal::{Decision, Entry, Plan, StateStore},
    plugin::Unpublished,
};

/// Why a transaction has not committed.
pub(super) enum Failure {
    /// There is no decision, or it is withdrawn. Nothing shows in the target.
    Undecided(Error),
    /// The decision stands, and the next run completes it.
    Decided(Error),
}

impl Transaction<'_> {
    /// Carries out a decision. Every step may be done twice, and none starts once the lock is known
    /// to be lost.
    pub(super) fn commit(&mut self, plan: &Plan, decision: &Decision) -> Result<(), Failure> {
        let session = &self.session_of(plan).uncancellable();
        let outcome = self.publish(session, plan, decision).and_then(|()| {
            self.commit_the_rest(session, plan, decision)
                .map_err(|error| Failure::Decided(error.note("The rows are committed.")))
        });
        match outcome {
            Ok(()) => {
                self.report.count_committed(&plan.id, decision);
                Ok(())
            }
            Err(Failure::Decided(error)) => {
                self.report.count(&plan.id, decision.reports.clone());
                let next = match self.journal.is_kept() {
                    true => "The same command completes the commit, and loads no row twice.",
                    false => "With no -c or -r the run has no journal, so a rerun loads again.",
                };
                Err(Failure::Decided(error.note(next).never_retried()))
            }
            Err(undecided) => Err(undecided),
        }
    }

    fn publish(
        &mut self,
        session: &Session,
        plan: &Plan,
        decision: &Decision,
    ) -> Result<(), Failure> {
        let reports: Vec<_> = decision.reports.iter().flat_map(|task| &task.outputs).collect();
        // A panic leaves it unknown what the target shows.
        let mut is_untouched = false;
        let published = stage(Stage::OutputCommit, || {
            let Some(output) = self.output_of(plan)? else { return Ok(()) };
            session.retry.run(session, "publishing", || {
                is_untouched = false;
                self.store.check_locks()?;
                output.publish(session, &plan.output, &reports).map_err(|why| match why {
                    Unpublished::Unknown(error) => error,
                    Unpublished::NotCommitted(error) => {
                        is_untouched = true;
                        error
                    }
                })
            })
        });
        published.map_err(|error| {
            match is_untouched && self.journal.write(&plan.id, Entry::Withdraw).is_ok() {
                true => Failure::Undecided(error),
                false => Failure::Decided(error),
            }
        })
    }

    fn commit_the_rest(
        &mut self,
        session: &Session,
        plan: &Plan,
        decision: &Decision,
    ) -> Result<()> {
        let store = self.store;
        let step = |name, what, work: &mut dyn FnMut() -> Result<()>| {
            stage(name, || {
                session.retry.run(session, what, || store.check_locks().and_then(|()| work()))
            })
        };
        if let Some(file) = &plan.rejects {
            step(Stage::OutputCommit, "publishing the rejects", &mut || {
                file.publish(self.store, &plan.id, &decision.reports)
            })?;
        }
        step(Stage::ExecutorCommit, "the executor's commit", &mut || {
            self.job.executor.commit(session)
        })?;
        step(Stage::FilterCommit, "a filter's commit", &mut || {
            self.job.filters.iter().rev().try_for_each(|filter| filter.commit(session))
        })?;
        step(Stage::InputCommit, "the input's commit", &mut || {
            self.input_of(plan).map_or(Ok(()), |input| input.commit(session, &plan.input))?;
            self.write_diff(plan, &decision.diff)?;
            self.journal.write(&plan.id, Entry::Commit)
        })
    }

    fn write_diff(&self, plan: &Plan, diff: &serde_json::Value) -> Result<()> {
        // The cursor of one table among many waits in the journal.
        if let Some(path) = self.journal.diff().filter(|_| self.part.is_none()) {
            self.store.replace(path, config::to_yaml(diff).as_bytes())?;
        }
        if let Some(path) = self.run.next_job.as_ref().or(plan.next_job.as_ref()) {
            let job =
                self.file.next_job([&self.diff.tree, &LastDiff::without_memory(diff).tree])?;
            durable::replace_within(path, job.as_bytes(), self.file.mode)
                .map_err(durable::failed("write", path))?;
        }
        Ok(())
    }
}
