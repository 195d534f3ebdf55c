//! What a run does about the transaction that an earlier one left.

use std::collections::HashMap;

use super::{Transaction, commit::Failure};
use crate::{
    Error, Result, Session, Stage,
    exec::CommitReport,
    journal::{Pending, Phase, Plan},
    plugin::{InputPlan, InputPlugin, OutputPlugin},
};

/// What the journal holds once it is settled.
pub(super) enum Earlier {
    Nothing,
    /// A transaction of this same job, with finished tasks.
    Resumable(Pending),
    /// A transaction that this run has just completed.
    Completed(Plan),
}

impl Transaction<'_> {
    /// Completes what had decided to commit, and undoes what cannot be resumed.
    pub(super) fn settle_journal(&mut self) -> Result<Earlier> {
        let earlier = self.settle(true)?;
        if let Earlier::Resumable(Pending { plan, .. }) = &earlier
            && plan.fingerprint != self.fingerprint()
        {
            let state = self.run.state.as_deref().unwrap_or("STATE".as_ref()).display();
            return Err(Error::config(format_args!(
                "{state} has finished tasks, but the job has changed since they ran; change it \
                 back to resume, or discard them with `bulk cleanup JOB -r {state}`"
            )));
        }
        Ok(earlier)
    }

    /// Leaves nothing in the journal but a completed transaction, or a resumable one if `resumes`.
    pub(super) fn settle(&mut self, resumes: bool) -> Result<Earlier> {
        for pending in self.journal.pending()? {
            let plan = &pending.plan;
            match pending.phase {
                Phase::Running if resumes && !pending.finished.is_empty() => {
                    return Ok(Earlier::Resumable(pending));
                }
                Phase::Running | Phase::Over => {
                    tracing::info!("removing what an earlier run staged");
                    self.cleanup(plan)?;
                }
                Phase::Decided(decision) => {
                    tracing::info!("completing the commit of an interrupted run");
                    self.run.progress.set_committing(true);
                    let committed = self.commit(plan, decision);
                    self.run.progress.set_committing(false);
                    return match committed {
                        Ok(()) => self.completed(pending.plan),
                        Err(Failure::Decided(error)) => Err(error),
                        Err(Failure::Undecided(error)) => {
                            tracing::warn!("it cannot commit, and is withdrawn: {error}");
                            self.settle(resumes)
                        }
                    };
                }
                Phase::Committed(decision) => {
                    tracing::info!("an interrupted run had committed");
                    self.report.count_committed(&plan.id, decision);
                    return self.completed(pending.plan);
                }
            }
        }
        self.journal.clear()?;
        Ok(Earlier::Nothing)
    }

    /// The journal keeps a completed transaction until this run knows whether it has more to do.
    fn completed(&mut self, plan: Plan) -> Result<Earlier> {
        (self.diff, self.job) =
            super::run::load(self.file, self.registry, self.store, self.journal.diff())?;
        Ok(Earlier::Completed(plan))
    }

    /// Whether running `input` would only do again what the `completed` transaction did.
    pub(super) fn would_repeat(&self, completed: &Plan, input: &InputPlan) -> bool {
        let is_same_job = completed.fingerprint == self.fingerprint();
        let is_same_input =
            completed.input.tasks == input.tasks && input.tasks.iter().all(|task| task.repeatable);
        (is_same_job && is_same_input) || (input.has_cursor && input.tasks.is_empty())
    }

    /// The earlier run's reports that still stand, numbered as in `plan` and in order.
    pub(super) fn keep_finished(
        &self,
        session: &Session,
        plan: &Plan,
        earlier: &Earlier,
    ) -> Result<Vec<CommitReport>> {
        let Earlier::Resumable(Pending { plan: old, finished, .. }) = earlier else {
            return Ok(Vec::new());
        };
        if let Some(file) = old.rejects.as_ref().filter(|&file| plan.rejects.as_ref() != Some(file))
        {
            file.cleanup()?;
        }
        let is_alike =
            old.input.schema == plan.input.schema && old.outputs_per_task == plan.outputs_per_task;
        let key = |task| serde_json::to_string(task).map_err(Error::bug);
        let mut candidates = HashMap::new();
        for report in finished.iter().filter(|_| is_alike) {
            if let Some(task) = old.input.tasks.get(report.task).filter(|task| task.repeatable) {
                candidates.insert(key(task)?, report);
            }
        }
        let mut kept = Vec::new();
        for (number, task) in plan.input.tasks.iter().enumerate() {
            if let Some(report) = candidates.remove(&key(task)?)
                && self.is_staged(session, plan, report)?
            {
                kept.push(CommitReport { task: number, ..report.clone() });
            }
        }
        tracing::info!("resuming: {} of {} tasks are finished", kept.len(), plan.input.tasks.len());
        if let lost @ 1.. = finished.len() - kept.len() {
            tracing::warn!(
                "{lost} finished tasks are not kept: their input or staged rows have changed"
            );
        }
        Ok(kept)
    }

    fn is_staged(&self, session: &Session, plan: &Plan, report: &CommitReport) -> Result<bool> {
        for output in &report.outputs {
            if !self.job.output.holds(session, &plan.output, output)? {
                return Ok(false);
            }
        }
        Ok(plan.rejects.as_ref().is_none_or(|file| file.holds(&report.rejects)))
    }

    /// The job's input, unless `plan` was made by another plugin.
    pub(super) fn input_of(&self, plan: &Plan) -> Option<&dyn InputPlugin> {
        (plan.input_type == self.job.input_type).then_some(&*self.job.input)
    }

    /// The output that can settle `plan`, or `None` if nothing was staged.
    pub(super) fn output_of(&self, plan: &Plan) -> Result<Option<&dyn OutputPlugin>> {
        if plan.output_type == self.job.output_type {
            return Ok(Some(&*self.job.output));
        } else if plan.output.is_null() {
            return Ok(None);
        }
        let message = format_args!(
            "an interrupted run of this job wrote to a `{}` output; settle it first, with `bulk \
             cleanup` on the job as it was and the same -c and -r",
            plan.output_type
        );
        Err(Error::config(message).during(Stage::OutputBegin))
    }
}
