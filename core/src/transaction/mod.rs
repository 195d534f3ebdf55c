//! The transaction: a job's rows and its config diff commit as one.
//!
//! [`Transaction::run`] goes through the ten stages, top to bottom. Resuming is the same function
//! with a journal that is not empty.

mod commit;
mod diff;
mod recover;
mod report;
mod run;
mod tasks;

pub use report::{Bytes, Report, Status};
pub use run::Run;
use sha2::{Digest, Sha256};

use self::{diff::LastDiff, recover::Earlier};
use crate::{
    Error, Job, JobFile, Registry, Result, Session, Stage,
    exec::{CommitReport, Route},
    journal::{Decision, Entry, Journal, Plan, StateStore},
    panic::guard,
    plugin::{InputPlan, InputRequest, Output, OutputRequest},
    reject::{self, RejectsFile},
};

/// A job, with its journal locked.
struct Transaction<'a> {
    run: &'a Run,
    file: &'a JobFile,
    registry: &'a Registry,
    store: &'a dyn StateStore,
    journal: Journal,
    /// The diff as it is now, and the job with that merged in.
    diff: LastDiff,
    job: Job,
    report: &'a mut Report,
    is_cleanup: bool,
}

/// What stages 1 to 4 have made.
struct Prepared {
    session: Session,
    plan: Plan,
    route: Route,
    output: Box<dyn Output>,
}

impl Transaction<'_> {
    fn run(&mut self) -> Result<()> {
        let earlier = self.settle_journal()?;
        let session = match &earlier {
            Earlier::Resumable(pending) => self.session_of(&pending.plan),
            Earlier::Completed(_) | Earlier::Nothing => self.new_session(),
        };

        let input = stage(Stage::InputBegin, || self.plan_input(&session))?;
        if let Earlier::Completed(plan) = &earlier {
            if self.would_repeat(plan, &input) {
                tracing::info!("that was all of this run's work, so nothing more is loaded");
                self.forget_committed(plan);
                return Ok(());
            }
            self.report.earlier_rows = Some(self.report.rows);
            self.report.count(session.id(), Vec::new());
            self.cleanup(plan)?;
            self.journal.clear()?;
        }
        if input.tasks.is_empty() && input.schema.is_empty() {
            tracing::info!("there is no input to take the columns from, so nothing is loaded");
            return Ok(());
        }
        let route = stage(Stage::FilterBegin, || {
            let input = (&input.schema, self.job.input.skips_invalid());
            Route::open(&session, input, &self.job.filters, self.job.exec.max_rejects)
        })?;
        let outputs_per_task = stage(Stage::ExecutorBegin, || {
            self.job.executor.begin(&session, &input)?;
            let wanted = self.job.exec.min_output_tasks.unwrap_or(1);
            Ok(wanted.div_ceil(input.tasks.len().max(1)).max(1))
        })?;
        let prepared = stage(Stage::OutputBegin, || {
            self.plan_output(session, input, route, outputs_per_task)
        })?;
        let Prepared { session, plan, .. } = &prepared;

        // From here on something may be staged. The leases last until it is removed.
        let mut leases = Vec::new();
        let mut reports = Vec::new();
        let decided = stage(Stage::OutputBegin, || {
            reports = self.keep_finished(session, plan, &earlier)?;
            self.journal.write(
                &plan.id,
                Entry::Begin { plan: plan.clone().into(), kept: reports.clone() },
            )?;
            leases.push(self.job.output.begin(session, &plan.output)?);
            leases.extend(plan.rejects.as_ref().map(RejectsFile::begin).transpose()?);
            Ok(())
        })
        .and_then(|()| stage(Stage::Run, || self.run_tasks(&prepared, &mut reports)))
        .and_then(|()| stage(Stage::OutputCommit, || self.decide(session, plan, &reports)));

        // Stages 6 to 9.
        let committed = match decided {
            Ok(decision) => self.commit(plan, decision),
            Err(error) => Err(commit::Failure::Undecided(error)),
        };
        match committed {
            Ok(()) => {
                self.forget_committed(plan);
                Ok(())
            }
            Err(commit::Failure::Undecided(error)) => Err(self.abort(plan, reports, error)),
            Err(commit::Failure::Decided(error)) => Err(error),
        }
    }

    fn new_session(&self) -> Session {
        let now = Session::default();
        Session {
            time: self.job.exec.transaction_time.map_or(now.time, |time| time.0),
            journaled: self.journal.is_kept(),
            keeps_tasks: self.run.state.is_some(),
            cleanup: self.is_cleanup,
            cancel: self.run.cancel.clone(),
            retry: self.job.exec.retry_policy(),
            ..now
        }
    }

    /// The session that `plan` was made in.
    fn session_of(&self, plan: &Plan) -> Session {
        let time = crate::page::Timestamp::new(plan.time.0, plan.time.1).unwrap_or_default();
        Session { id: plan.id.as_str().into(), time, ..self.new_session() }
    }

    fn fingerprint(&self) -> String {
        let hash = Sha256::digest(self.job.identity.to_string());
        hash[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn plan_input(&self, session: &Session) -> Result<InputPlan> {
        let (needs, file) = (self.job.output.needs(), self.job.output.file());
        let request = InputRequest {
            memory: &self.diff.memory,
            remember: self.journal.diff().is_some(),
            one_task: needs.one_stream,
            order_matters: needs.order_matters,
            target_file: file.as_deref(),
        };
        self.job.input.plan(session, &request)
    }

    fn plan_output(
        &self,
        session: Session,
        input: InputPlan,
        route: Route,
        outputs_per_task: usize,
    ) -> Result<Prepared> {
        let request = OutputRequest {
            schema: &route.schema,
            outputs: input.tasks.len() * outputs_per_task,
            continues: input.has_cursor && self.diff.has_cursor(),
            sources: &input.sources,
            reading: input.reading,
        };
        let planned = self.job.output.plan(&session, &request)?;
        let output = self.job.output.open(&session, &route.schema, &planned)?;
        let rejects = self.job.exec.rejects_path.as_deref();
        let plan = Plan {
            id: session.id().to_owned(),
            time: (session.time.seconds(), session.time.subsec_nanos()),
            fingerprint: self.fingerprint(),
            diff: self.journal.diff().map(Into::into),
            input_type: self.job.input_type.clone(),
            input,
            outputs_per_task,
            output_type: self.job.output_type.clone(),
            output: planned,
            rejects: rejects.map(|path| RejectsFile::plan(&session, path)).transpose()?,
        };
        Ok(Prepared { session, plan, route, output })
    }

    /// Does all that can fail before the point of no return, and then passes it.
    fn decide(
        &mut self,
        session: &Session,
        plan: &Plan,
        reports: &[CommitReport],
    ) -> Result<Decision> {
        let receipts: Vec<_> = reports.iter().map(|report| &report.input).collect();
        let diff = diff::next_diff(self.job.input.next_diff(&plan.input, &receipts)?);
        if let Some(file) = &plan.rejects {
            let appends =
                plan.input.has_cursor && (plan.diff.is_some() || self.run.next_job.is_some());
            file.join(reports.iter().map(|report| &report.rejects), appends)?;
        }
        self.run.progress.set_committing(true);
        session.check()?;
        let decision = Decision { reports: reports.to_vec(), diff };
        self.journal.write(&plan.id, Entry::Decide(decision.clone()))?;
        Ok(decision)
    }

    /// Ends a transaction that has not decided to commit: keeps it to be resumed, or undoes it.
    fn abort(&mut self, plan: &Plan, finished: Vec<CommitReport>, error: Error) -> Error {
        self.run.progress.set_committing(false);
        let is_kept = self.journal.is_in_doubt() || self.journal.has_finished_tasks();
        if !is_kept && let Err(failed) = self.cleanup(plan).and_then(|()| self.journal.clear()) {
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
        let cleaned = self.cleanup(plan);
        if let Err(error) = cleaned.and_then(|()| self.journal.clear()) {
            tracing::warn!("the rows are committed, but {error}");
            // Otherwise the next run would take this one for unfinished, and do nothing itself.
            if let Err(error) = self.journal.write(&plan.id, Entry::Succeed) {
                tracing::warn!("{error}");
            }
        }
    }

    /// Removes what the transaction of `plan` staged.
    fn cleanup(&self, plan: &Plan) -> Result<()> {
        let session = &self.session_of(plan).uncancellable();
        stage(Stage::Cleanup, || {
            let input =
                self.input_of(plan).map_or(Ok(()), |it| guard(|| it.cleanup(session, &plan.input)));
            let rejects = plan.rejects.as_ref().map_or(Ok(()), RejectsFile::cleanup);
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
