//! The transaction: a job's rows and its config diff commit as one.
//!
//! [`Transaction::run`] goes through the ten stages, top to bottom. Resuming is the same function
//! with a journal that is not empty.

mod check;
mod commit;
pub(crate) mod diff;
mod own_files;
mod plan;
mod recover;
mod report;
mod run;
mod tables;
mod tasks;

use std::sync::{Arc, atomic::Ordering::Relaxed};

pub use check::Check;
pub use report::{Bytes, Report, Status, TableReport};
pub use run::Run;

use self::{
    commit::Failure, diff::LastDiff, own_files::OwnFiles, plan::Prepared, recover::Earlier,
    tables::Part,
};
use crate::{
    Error, Job, JobFile, Registry, Result, Session, Stage,
    exec::CommitReport,
    journal::{Decision, Entry, Journal, Plan, Stores},
    panic::guard,
    plugin::{InputPlan, Lease},
    reject::{self, RejectsFile},
};

/// A job, with its journal locked.
struct Transaction<'a> {
    run: &'a Run,
    file: &'a JobFile,
    registry: &'a Registry,
    store: &'a Stores,
    journal: Journal,
    /// The diff as it is now, and the job with that merged in.
    diff: LastDiff,
    job: Job,
    report: &'a mut Report,
    is_cleanup: bool,
    part: Option<&'a Part<'a>>,
}

/// What a transaction has staged.
#[derive(Default)]
struct Staged {
    /// The finished tasks.
    reports: Vec<CommitReport>,
    /// They last until what is staged is removed.
    leases: Vec<Lease>,
}

impl Transaction<'_> {
    fn run(&mut self) -> Result<()> {
        let earlier = self.settle_journal()?;
        let session = self.session_after(&earlier);

        let input = stage(Stage::InputBegin, || self.plan_input(&session, &earlier));
        let Some(input) = self.work_after(&earlier, input)? else { return Ok(()) };
        if input.tasks.is_empty() && input.schema.is_empty() {
            return self.commit_nothing(&session, input);
        }
        let route = stage(Stage::FilterBegin, || self.job.route(&session, &input.schema))?;
        let outputs = stage(Stage::ExecutorBegin, || self.job.plan_executor(&session, &input))?;
        let prepared =
            stage(Stage::OutputBegin, || self.plan_output(session, input, route, outputs))?;
        let Prepared { session, plan, .. } = &prepared;

        let mut staged = Staged::default();
        let decided =
            stage(Stage::OutputBegin, || self.begin(session, plan, &earlier, &mut staged))
                .and_then(|()| stage(Stage::Run, || self.run_tasks(&prepared, &mut staged.reports)))
                .and_then(|()| stage(Stage::OutputCommit, || self.decide(session, plan, &staged)));
        self.conclude(plan, staged, decided)
    }

    /// A run with no columns has nothing to tell the filters or the output. Its diff and its rejects
    /// commit as those of any other.
    fn commit_nothing(&mut self, session: &Session, input: InputPlan) -> Result<()> {
        tracing::info!("there is no input to take the columns from, so nothing is loaded");
        let earlier = self.settle(false)?;
        let plan = &Arc::new(stage(Stage::OutputBegin, || self.plan_for(session, input))?);
        let mut staged = Staged::default();
        let decided =
            stage(Stage::OutputBegin, || self.begin(session, plan, &earlier, &mut staged))
                .and_then(|()| stage(Stage::OutputCommit, || self.decide(session, plan, &staged)));
        self.conclude(plan, staged, decided)
    }

    /// Writes the plan down, and only then lets anything be staged.
    fn begin(
        &mut self,
        session: &Session,
        plan: &Arc<Plan>,
        earlier: &Earlier,
        staged: &mut Staged,
    ) -> Result<()> {
        staged.reports = self.keep_finished(session, plan, earlier)?;
        let kept = staged.reports.clone();
        self.journal.write(&plan.id, Entry::Begin { plan: plan.clone(), kept })?;
        let output = self.output_of(plan)?;
        staged.leases.extend(output.map(|it| it.begin(session, &plan.output)).transpose()?);
        staged.leases.extend(plan.rejects.as_ref().map(RejectsFile::begin).transpose()?);
        Ok(())
    }

    /// Does all that can fail before the point of no return, and then passes it.
    fn decide(&mut self, session: &Session, plan: &Plan, staged: &Staged) -> Result<Arc<Decision>> {
        let receipts: Vec<_> = staged.reports.iter().map(|report| &report.input).collect();
        let diff = diff::next_diff(self.job.input.next_diff(&plan.input, &receipts)?);
        plan.rejects
            .as_ref()
            .map_or(Ok(()), |file| file.join(self.store, &plan.id, &staged.reports))?;
        self.run.progress.set_committing(true);
        session.check()?;
        let decision = Arc::new(Decision { reports: staged.reports.clone(), diff });
        self.journal.write(&plan.id, Entry::Decide(decision.clone()))?;
        Ok(decision)
    }

    /// Stages 6 to 10 if the transaction has `decided` to commit, and otherwise its failure.
    fn conclude(
        &mut self,
        plan: &Plan,
        staged: Staged,
        decided: Result<Arc<Decision>>,
    ) -> Result<()> {
        let Staged { reports, leases: _leases } = staged;
        let decision = match decided {
            Ok(decision) => decision,
            Err(error) => return Err(self.abort(plan, reports, error)),
        };
        drop(reports);
        match self.commit(plan, &decision) {
            Ok(()) => {
                self.forget_committed(plan);
                Ok(())
            }
            Err(Failure::Undecided(error)) => {
                Err(self.abort(plan, decision.reports.clone(), error))
            }
            Err(Failure::Decided(error)) => Err(error),
        }
    }

    /// Ends a transaction that has not decided to commit: keeps it to be resumed, or undoes it.
    fn abort(&mut self, plan: &Plan, finished: Vec<CommitReport>, error: Error) -> Error {
        self.run.progress.set_committing(false);
        // The run that has taken the lock may be counting on what is staged.
        let is_in_doubt = self.journal.is_in_doubt() || self.store.check_locks().is_err();
        let is_kept = is_in_doubt || self.journal.has_finished_tasks();
        if !is_kept
            && let Err(failed) = self.undo(plan, &finished).and_then(|()| self.journal.clear())
        {
            tracing::warn!("{failed}");
        }
        let is_direct = self.job.output.needs().direct;
        let is_repeatable = !is_direct && plan.input.tasks.iter().all(|task| task.repeatable);
        let error = if is_repeatable { error } else { error.never_retried() };
        let shows = is_kept || is_direct;
        self.report.count(&plan.id, if shows { finished } else { Vec::new() });
        match self.report.tasks.len() {
            done if is_kept && done > 0 => error.note(format_args!(
                "{done} of {} tasks are finished and kept; the same command does only the rest.",
                plan.input.tasks.len()
            )),
            _ => error,
        }
    }

    /// Stage 10 of a committed transaction, where a failure is only a warning.
    fn forget_committed(&mut self, plan: &Plan) {
        reject::log_reasons(self.report.tasks.iter().map(|task| &task.rejects));
        // One table of many is forgotten only with the rest.
        let part = self.part;
        let clear = |journal: &mut Journal| part.map_or_else(|| journal.clear(), |_| Ok(()));
        if let Err(error) = self.cleanup(plan).and_then(|()| clear(&mut self.journal)) {
            tracing::warn!("the rows are committed, but {error}");
            if let Some(part) = part {
                return part.is_untidy.store(true, Relaxed);
            }
            // Otherwise the next run would take this one for unfinished, and do nothing itself.
            if let Err(error) = self.journal.write(&plan.id, Entry::Succeed) {
                tracing::warn!("{error}");
            }
        }
    }

    /// Removes what a transaction that will not commit has staged, and `finished`.
    fn undo(&self, plan: &Plan, finished: &[CommitReport]) -> Result<()> {
        let session = &self.session_of(plan).uncancellable();
        let reports: Vec<_> = finished.iter().flat_map(|task| &task.outputs).collect();
        let discarded = stage(Stage::Cleanup, || {
            self.output_of(plan)?.map_or(Ok(()), |it| it.discard(session, &plan.output, &reports))
        });
        self.cleanup(plan).and(discarded)
    }

    /// Removes what the transaction of `plan` staged.
    fn cleanup(&self, plan: &Plan) -> Result<()> {
        let session = &self.session_of(plan).uncancellable();
        stage(Stage::Cleanup, || {
            let input =
                self.input_of(plan).map_or(Ok(()), |it| guard(|| it.cleanup(session, &plan.input)));
            let rejects =
                plan.rejects.as_ref().map_or(Ok(()), |it| it.cleanup(self.store, &plan.id));
            let output =
                self.output_of(plan)?.map_or(Ok(()), |it| it.cleanup(session, &plan.output));
            input.and(rejects).and(output)
        })
    }
}

/// Runs one stage. An error or a panic in it is reported with its name.
fn stage<T>(stage: Stage, work: impl FnOnce() -> Result<T>) -> Result<T> {
    tracing::debug!("stage {stage}");
    guard(work).map_err(|error| error.during(stage))
}
