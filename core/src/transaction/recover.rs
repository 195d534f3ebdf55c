//! What a run does about the transaction that an earlier one left.

use std::{collections::HashMap, fmt, sync::Arc};

use super::{LastDiff, Transaction, commit::Failure};
use crate::{
    Error, Job, Result, Session, Stage,
    exec::CommitReport,
    journal::{Decision, Pending, Phase, Plan},
    plugin::{InputPlan, InputPlugin, OutputPlugin},
};

/// What the journal holds once it is settled.
pub(super) enum Earlier {
    Nothing,
    /// A transaction of this same job, with finished tasks.
    Resumable(Pending),
    /// A transaction that this run has just completed.
    Completed(Arc<Plan>),
}

impl Transaction<'_> {
    /// Completes what had decided to commit, and undoes what cannot be resumed.
    pub(super) fn settle_journal(&mut self) -> Result<Earlier> {
        let earlier = self.settle(true)?;
        let Earlier::Resumable(Pending { plan, finished, .. }) = &earlier else {
            return Ok(earlier);
        };
        // They stay kept if this run fails before it begins.
        self.report.count(&plan.id, finished.clone());
        if plan.fingerprint != self.fingerprint() {
            let state = self.state();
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
                    self.undo(plan, &pending.finished)?;
                }
                Phase::Decided(decision) => {
                    tracing::info!("completing the commit of an interrupted run");
                    self.run.progress.set_committing(true);
                    let committed = self.commit(plan, &decision);
                    self.run.progress.set_committing(false);
                    return match committed {
                        Ok(()) => self.completed(pending.plan, &decision),
                        Err(Failure::Decided(error)) => Err(error),
                        Err(Failure::Undecided(error)) => {
                            tracing::warn!("it cannot commit, and is withdrawn: {error}");
                            self.settle(resumes)
                        }
                    };
                }
                Phase::Committed(decision) => {
                    if self.part.is_none() {
                        tracing::info!("an interrupted run had committed");
                    }
                    self.report.count_committed(&plan.id, &decision);
                    return self.completed(pending.plan, &decision);
                }
            }
        }
        self.journal.clear()?;
        Ok(Earlier::Nothing)
    }

    /// The journal keeps a completed transaction until this run knows whether it has more to do.
    fn completed(&mut self, plan: Arc<Plan>, decision: &Decision) -> Result<Earlier> {
        if let Some(part) = self.part {
            (self.diff, self.job) = part.load(&self.journal, self.registry)?;
        } else if self.journal.diff().is_some() {
            (self.diff, self.job) =
                super::run::load(self.file, self.registry, self.store, self.journal.diff())?;
        } else if plan.next_job.is_some() && plan.fingerprint == self.fingerprint() {
            // The cursor has gone to `-o`, which may be the job that this run read before that.
            self.diff = LastDiff::without_memory(&decision.diff);
            self.job = Job::load(&self.file.merged(&self.diff.tree)?, self.registry)?;
        }
        Ok(Earlier::Completed(plan))
    }

    /// Ends a transaction that this run has completed. Returns the planned `input`, unless that
    /// transaction was all of this run's work.
    pub(super) fn work_after(
        &mut self,
        earlier: &Earlier,
        input: Result<InputPlan>,
    ) -> Result<Option<InputPlan>> {
        let Earlier::Completed(plan) = earlier else { return input.map(Some) };
        let is_done = match (&input, self.part) {
            (Ok(input), Some(part)) => {
                part.is_done(plan, input, plan.fingerprint == self.fingerprint())?
            }
            (Ok(input), None) => self.would_repeat(plan, input),
            (Err(_), _) => false,
        };
        if is_done {
            if self.part.is_none() {
                tracing::info!("that was all of this run's work, so nothing more is loaded");
            }
            self.report.earlier_rows = None;
            self.forget_committed(plan);
            return Ok(None);
        }
        self.report.set_aside();
        let input = input?;
        self.cleanup(plan)?;
        self.journal.clear()?;
        Ok(Some(input))
    }

    /// Fails if finished tasks hold rows that `input` no longer has. They may be the only copy, or
    /// have been taken away on purpose, so they can be neither dropped nor committed.
    pub(super) fn check_nothing_gone(
        &self,
        session: &Session,
        input: &InputPlan,
        earlier: &Pending,
    ) -> Result<()> {
        let tasks = earlier.finished.iter().filter_map(|it| earlier.plan.input.tasks.get(it.task));
        let finished: Vec<_> = tasks.filter(|task| task.repeatable).collect();
        let gone = self.job.input.gone(session, input, &finished)?;
        let Some(first) = gone.iter().min() else { return Ok(()) };
        let others =
            if gone.len() > 1 { format!(" and {} more", gone.len() - 1) } else { "".into() };
        let state = self.state();
        Err(Error::data(format_args!(
            "{state} has finished tasks for input that is no longer there: {first}{others}; put it \
             back to commit its rows, or go on without them after `bulk cleanup JOB -r {state}`"
        )))
    }

    fn state(&self) -> impl fmt::Display {
        self.run.state.as_deref().unwrap_or("STATE".as_ref()).display()
    }

    /// Whether running `input` would only do again what the `completed` transaction did.
    fn would_repeat(&self, completed: &Plan, input: &InputPlan) -> bool {
        let is_same_job = completed.fingerprint == self.fingerprint();
        let is_same_input = completed.input.tasks == input.tasks;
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
            file.cleanup(self.store, &old.id)?;
        }
        let is_alike =
            old.input.schema == plan.input.schema && old.outputs_per_task == plan.outputs_per_task;
        let key = |task| serde_json::to_string(task).map_err(Error::bug);
        let mut candidates = HashMap::new();
        // Without the limit that let them be skipped, bad records have to be judged again.
        let skips_alike = plan.limits_rejects || !old.limits_rejects;
        for report in
            finished.iter().filter(|it| is_alike && (skips_alike || it.rejects.is_empty()))
        {
            if let Some(task) = old.input.tasks.get(report.task).filter(|task| task.repeatable) {
                candidates.insert(key(task)?, report);
            }
        }
        let mut kept = Vec::new();
        for (number, task) in plan.input.tasks.iter().enumerate() {
            if let Some(report) = candidates.remove(&key(task)?)
                && (report.task == number || !self.job.output.needs().numbered)
                && self.is_staged(session, plan, report)?
            {
                kept.push(CommitReport { task: number, ..report.clone() });
            }
        }
        tracing::info!("resuming: {} of {} tasks are finished", kept.len(), plan.input.tasks.len());
        if let lost @ 1.. = finished.len() - kept.len() {
            tracing::warn!(
                "{lost} finished tasks are not kept: their input, staged rows or rules for rejects have changed"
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
