//! Stages 1 to 4, which plan a transaction and change nothing.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::{Earlier, LastDiff, OwnFiles, Transaction};
use crate::{
    Job, Result, Schema, Session, durable,
    exec::{Route, check_spreadable},
    journal::Plan,
    plugin::{Data, InputPlan, InputRequest, Output, OutputRequest},
    reject::RejectsFile,
};

/// What stages 1 to 4 have made.
pub(super) struct Prepared {
    pub(super) session: Session,
    pub(super) plan: Arc<Plan>,
    pub(super) route: Route,
    pub(super) output: Box<dyn Output>,
}

impl Transaction<'_> {
    /// A resumed run keeps the id and the time of the `earlier` one.
    pub(super) fn session_after(&self, earlier: &Earlier) -> Session {
        match earlier {
            Earlier::Resumable(pending) => self.session_of(&pending.plan),
            Earlier::Completed(_) | Earlier::Nothing => self.new_session(),
        }
    }

    pub(super) fn new_session(&self) -> Session {
        let now = self.store.session();
        Session {
            time: self.job.exec.transaction_time.map_or(now.time, |time| time.0),
            journaled: self.journal.is_kept(),
            lock_expires: self.journal.expires(),
            keeps_tasks: self.run.state.is_some() && self.part.is_none(),
            keeps_cursor: self.journal.diff().is_some() || self.run.next_job.is_some(),
            spread: self.job.executor.spreads(),
            cleanup: self.is_cleanup,
            trial: self.file.trial.clone(),
            retry: self.job.exec.retry_policy(),
            member: self.part.map(|part| part.member.clone()),
            ..now
        }
    }

    /// The session that `plan` was made in.
    pub(super) fn session_of(&self, plan: &Plan) -> Session {
        plan.session(self.new_session())
    }

    pub(super) fn fingerprint(&self) -> String {
        let hash = Sha256::digest(self.job.identity.to_string());
        hash[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub(super) fn plan_input(&mut self, session: &Session, earlier: &Earlier) -> Result<InputPlan> {
        let remember = self.journal.diff().is_some();
        let input = self.job.plan_input(session, &self.diff, remember)?;
        OwnFiles::of(self.run, &self.job).check_unread(&input.sources, self.report)?;
        if let Earlier::Resumable(pending) = earlier {
            self.check_nothing_gone(session, &input, pending)?;
        }
        Ok(input)
    }

    pub(super) fn plan_output(
        &self,
        session: Session,
        input: InputPlan,
        route: Route,
        outputs_per_task: usize,
    ) -> Result<Prepared> {
        let request = output_request(&input, &self.diff, &route.schema, outputs_per_task);
        let planned = self.job.output.plan(&session, &request)?;
        let output = self.job.output.open(&session, &route.schema, &planned)?;
        let plan = Arc::new(Plan {
            outputs_per_task,
            output_type: self.job.output_type.clone(),
            output: planned,
            ..self.plan_for(&session, input)?
        });
        Ok(Prepared { session, plan, route, output })
    }

    /// The plan of a transaction that reads `input`, and as yet has no output.
    pub(super) fn plan_for(&self, session: &Session, input: InputPlan) -> Result<Plan> {
        let appends = input.has_cursor && session.keeps_cursor() || self.part.is_some();
        let rejects = self.job.exec.rejects_path.as_deref();
        Ok(Plan {
            id: session.id().to_owned(),
            time: (session.time.seconds(), session.time.subsec_nanos()),
            fingerprint: self.fingerprint(),
            diff: self.journal.diff().map(durable::absolute).transpose()?,
            next_job: self.run.next_job.as_deref().map(durable::absolute).transpose()?,
            input_type: self.job.input_type.clone(),
            input,
            outputs_per_task: 0,
            output_type: String::new(),
            output: Data::default(),
            limits_rejects: self.job.exec.max_rejects.is_some(),
            rejects: rejects
                .map(|path| RejectsFile::plan(session, self.store, path, appends))
                .transpose()?,
        })
    }
}

/// The steps that a run shares with a [`Check`](super::Check).
impl Job {
    pub(super) fn plan_input(
        &self,
        session: &Session,
        diff: &LastDiff,
        remember: bool,
    ) -> Result<InputPlan> {
        let (needs, file) = (self.output.needs(), self.output.file());
        let request = InputRequest {
            memory: &diff.memory,
            remember,
            one_task: needs.one_stream,
            order_matters: needs.order_matters,
            target_file: file.as_deref(),
            json_as_written: needs.json_as_written && self.filters.is_empty(),
        };
        self.input.plan(session, &request)
    }

    /// How many outputs each task has, if the executor can run `input`.
    pub(super) fn plan_executor(&self, session: &Session, input: &InputPlan) -> Result<usize> {
        let needs = self.output.needs();
        if session.is_spread() {
            check_spreadable(input, needs)?;
        }
        self.executor.begin(session, input)?;
        Ok(if needs.one_stream { 1 } else { self.exec.outputs_per_task(input.tasks.len()) })
    }
}

pub(super) fn output_request<'a>(
    input: &'a InputPlan,
    diff: &LastDiff,
    schema: &'a Schema,
    outputs_per_task: usize,
) -> OutputRequest<'a> {
    OutputRequest {
        schema,
        outputs: input.tasks.len() * outputs_per_task,
        continues: input.has_cursor && diff.has_cursor(),
        sources: &input.sources,
        reading: input.reading,
    }
}
