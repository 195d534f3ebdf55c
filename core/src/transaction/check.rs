//! What a run would do, found with no side effects.

use std::{path::Path, sync::Arc};

use super::{diff::LastDiff, plan::output_request, stage};
use crate::{
    Job, JobFile, Registry, Result, Schema, Session, Stage,
    journal::Stores,
    panic::guard,
    plugin::{InputPlan, Outline},
    tables::{Cursors, TableJob, Tables},
};

/// The plans of a job's input and output. Making them takes no lock and changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// What the input would read.
    pub input: Outline,
    /// The columns that it gives.
    pub read: Schema,
    /// The columns after the last filter.
    pub loaded: Schema,
    /// What the output would do.
    pub output: Outline,
    /// What one of many tables has that a new one would not get, such as `2 indexes`.
    pub not_copied: Vec<String>,
}

impl Check {
    /// Plans a run of the job that starts where the config diff at `diff` says.
    pub fn new(file: &JobFile, diff: Option<&Path>, registry: &Registry) -> Result<Self> {
        let last = LastDiff::read(&Stores::new(Some(file), &Default::default()), diff)?;
        let job = Job::load(&file.merged(&last.tree)?, registry)?;
        Self::of(&job, &last, Session { keeps_cursor: diff.is_some(), ..Session::default() })
    }

    /// The same for each table of a job of many, with its name, in the order that they would start.
    pub fn of_tables(
        tables: &Tables<'_>,
        diff: Option<&Path>,
        registry: &Registry,
    ) -> Result<Vec<(String, Result<Self>)>> {
        let stores = Stores::new(Some(tables.file), &Default::default());
        let cursors = Cursors::of(&LastDiff::read(&stores, diff)?)?;
        let session = &Session { keeps_cursor: diff.is_some(), ..Session::default() };
        let check = |table: &TableJob| {
            let session =
                Session { member: Some(table.member(&Arc::default())), ..session.clone() };
            Self::of_table(table, &cursors, registry, session)
        };
        Ok(tables.expand(session)?.iter().map(|it| (it.name.clone(), check(it))).collect())
    }

    pub(super) fn of_table(
        table: &TableJob,
        cursors: &Cursors,
        registry: &Registry,
        session: Session,
    ) -> Result<Self> {
        let last = LastDiff::of(cursors.diff(&table.name))?;
        let job = Job::load(&table.file.merged(&last.tree)?, registry)?;
        Ok(Self { not_copied: table.not_copied.clone(), ..Self::of(&job, &last, session)? })
    }

    fn of(job: &Job, diff: &LastDiff, session: Session) -> Result<Self> {
        let (retry, spread) = (job.exec.retry_policy(), job.executor.spreads());
        let session = &Session { preview: true, check: true, retry, spread, ..session };
        let plan =
            stage(Stage::InputBegin, || job.plan_input(session, diff, session.keeps_cursor()))?;
        let check = guard(|| Self::after(&plan, job, diff, session));
        job.input.cleanup(session, &plan).and(check)
    }

    fn after(plan: &InputPlan, job: &Job, diff: &LastDiff, session: &Session) -> Result<Self> {
        let input = job.input.outline(plan)?;
        if plan.tasks.is_empty() && plan.schema.is_empty() {
            return Ok(Self { input, ..Self::default() });
        }
        let loaded = stage(Stage::FilterBegin, || job.route(session, &plan.schema))?.schema;
        let outputs = stage(Stage::ExecutorBegin, || job.plan_executor(session, plan))?;
        let request = output_request(plan, diff, &loaded, outputs);
        let output = stage(Stage::OutputBegin, || {
            let planned = job.output.plan(session, &request)?;
            job.output.open(session, &loaded, &planned)?;
            job.output.outline(session, &request, &planned)
        })?;
        stage(Stage::Run, || job.input.open(session, plan))?;
        Ok(Self { input, read: plan.schema.clone(), loaded, output, not_copied: Vec::new() })
    }
}
