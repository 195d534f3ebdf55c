//! Runs a job of many tables: a transaction for each, in one journal.
//!
//! A table that has committed stays in the journal until the whole run has, so that a rerun finds it
//! completed. Its cursor waits there too, and the diff is replaced once, at the end.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Instant,
};

use super::{Check, LastDiff, OwnFiles, Report, Run, Status, TableReport, Transaction, stage};
use crate::{
    Error, ErrorKind, Job, Registry, Result, Session, Stage,
    config::Node,
    durable,
    exec::Pool,
    journal::{Entry, Journal, Plan, StateStore, Stores},
    panic::guard,
    plugin::{Effect, ExecutorPlugin, InputPlan},
    tables::{Cursors, Lane, Member, TableJob, Tables, side_by_side},
};

/// How many of the failed tables the run's own error names.
const NAMED: usize = 10;

/// A run of many tables, with its journal locked.
struct Convoy<'a> {
    run: &'a Run,
    registry: &'a Registry,
    store: &'a Stores,
    journal: Journal,
    /// As the diff has them. The journal may have later ones.
    cursors: Cursors,
    executor: &'a Arc<dyn ExecutorPlugin>,
    pool: Pool,
    is_cleanup: bool,
}

/// What makes a transaction that of one table among many.
pub(super) struct Part<'a> {
    table: &'a TableJob,
    cursors: &'a Cursors,
    executor: &'a Arc<dyn ExecutorPlugin>,
    pub(super) member: Arc<Member>,
    pub(super) pool: &'a Pool,
    /// It has committed, but something that it staged is still there.
    pub(super) is_untidy: AtomicBool,
    /// An earlier run has done all its work.
    pub(super) was_done: AtomicBool,
}

impl Run {
    /// Runs each table, or for `bulk cleanup` only settles it.
    pub(super) fn run_tables(
        &self,
        tables: &Tables<'_>,
        registry: &Registry,
        store: &Stores,
        is_cleanup: bool,
        report: &mut Report,
    ) -> Result<()> {
        if self.next_job.is_some() {
            return Err(Error::config("-o cannot hold a cursor for each of `tables`; use -c"));
        }
        let journal = self.lock(store, is_cleanup)?;
        journal.check_kind(true)?;
        let cursors = Cursors::of(&LastDiff::read(store, journal.diff())?)?;
        let (executor, pool) = (&tables.executor, Pool::new(tables.exec.max_threads)?);
        let convoy =
            Convoy { run: self, registry, store, journal, cursors, executor, pool, is_cleanup };

        let session = store.session();
        let jobs = stage(Stage::InputBegin, || tables.expand(&session))?;
        for table in jobs.iter().filter(|_| !is_cleanup) {
            guard(|| OwnFiles::of(self, &table.job).check(tables.file, &session, report))?;
        }
        let names: HashSet<_> = jobs.iter().map(|table| &table.name).collect();
        let earlier = convoy.journal.tables();
        let departed = earlier.iter().filter(|name| !names.contains(name));
        let departed = departed.map(|name| tables.departed(name)).collect::<Result<Vec<_>>>()?;
        if let Some(path) = &tables.exec.rejects_path
            && earlier.is_empty()
            && !is_cleanup
            && !jobs.iter().any(|table| convoy.has_cursor(table))
            && !durable::is_stream(path)
        {
            // Each table adds its own as it commits.
            store.replace(path, b"")?;
        }

        let _executor = executor.hold();
        let settled = side_by_side(&departed, 1, |it, lane| convoy.take(it, lane, Ok(false)));
        let most_at_once = tables.most_at_once(&jobs)?;
        let held = convoy.held_back(&jobs, most_at_once);
        let loads = |table: &TableJob| held.get(&table.name).cloned().map_or(Ok(!is_cleanup), Err);
        let mut outcomes =
            side_by_side(&jobs, most_at_once, |it, lane| convoy.take(it, lane, loads(it)));
        note_emptied(&jobs, &mut outcomes);
        outcomes.extend(settled);
        let untidy = outcomes.iter().filter(|it| it.is_untidy).map(|it| it.report.table.clone());
        let untidy = untidy.collect();
        let shown = outcomes.into_iter().enumerate();
        let shown = shown.filter(|(at, it)| *at < jobs.len() || it.report.report.error.is_some());
        report.count_tables(shown.map(|(_, outcome)| outcome.report).collect());

        let verdict = verdict(&report.tables, is_cleanup);
        self.progress.set_committing(true);
        stage(Stage::InputCommit, || convoy.conclude(&jobs, &verdict, &untidy))?;
        verdict.map_err(|error| match convoy.would_repeat_rows(&jobs, &report.tables) {
            true => error
                .note("With no -c or -r, a rerun also loads the committed tables a second time."),
            false => error,
        })
    }
}

struct Outcome {
    report: TableReport,
    is_untidy: bool,
}

impl Convoy<'_> {
    fn has_cursor(&self, table: &TableJob) -> bool {
        self.journal.diff().is_some() && table.job.identity["in.incremental"] == true
    }

    fn would_repeat_rows(&self, jobs: &[TableJob], reports: &[TableReport]) -> bool {
        let committed = jobs.iter().zip(reports).filter(|(_, it)| it.report.error.is_none());
        !self.journal.is_kept()
            && !self.is_cleanup
            && committed.into_iter().any(|(table, _)| table.effect() == Effect::Appends)
    }

    /// The tables that must not load, since they would empty one whose own plan already fails.
    fn held_back(&self, jobs: &[TableJob], most_at_once: usize) -> HashMap<String, Error> {
        // A check may have to do without that hook, and so fail where a run would not.
        let is_checked = |table: &TableJob| {
            !self.is_cleanup
                && !table.emptied_by.is_empty()
                && table.job.identity["in.before_setup"].is_null()
        };
        let check = |table: &TableJob, lane: &Arc<Lane>| {
            let (member, keeps_cursor) = (Some(table.member(lane)), self.journal.diff().is_some());
            let session = Session { member, keeps_cursor, ..self.store.session() };
            let plan = || Check::of_table(table, &self.cursors, self.registry, session.clone());
            let what = format_args!("checking the table {:?}", table.name);
            table.job.exec.retry_policy().run(&session, what, || guard(plan)).err()
        };
        let errors =
            side_by_side(jobs, most_at_once, |it, lane| is_checked(it).then(|| check(it, lane))?);
        let mut held = HashMap::new();
        for (table, error) in jobs.iter().zip(errors).filter_map(|(it, error)| Some((it, error?))) {
            let error = error.at(format_args!(
                "it is left as it is, since replacing it would empty {:?}, which cannot be loaded",
                table.name
            ));
            held.extend(table.emptied_by.iter().map(|&at| (jobs[at].name.clone(), error.clone())));
        }
        held
    }

    /// Runs the transaction of `table` if it `loads`, and otherwise settles what the journal has.
    fn take(&self, table: &TableJob, lane: &Arc<Lane>, loads: Result<bool>) -> Outcome {
        let (start, mut report) = (Instant::now(), Report::starting());
        let run = Run { progress: self.run.progress.part(), ..self.run.clone() };
        let part = Part {
            table,
            cursors: &self.cursors,
            executor: self.executor,
            member: table.member(lane),
            pool: &self.pool,
            is_untidy: AtomicBool::default(),
            was_done: AtomicBool::default(),
        };
        let outcome = guard(|| {
            self.store.session().check()?;
            let journal = self.journal.of_table(&table.name);
            let (diff, job) = part.load(&journal, self.registry)?;
            let mut transaction = Transaction {
                run: &run,
                file: &table.file,
                registry: self.registry,
                store: self.store,
                journal,
                diff,
                job,
                report: &mut report,
                is_cleanup: self.is_cleanup,
                part: Some(&part),
            };
            match loads? {
                true => transaction.run_with_retries(format_args!("the table {:?}", table.name)),
                false => transaction.tidy(),
            }
        });
        run.progress.set_committing(false);
        report.end(outcome);
        report.seconds = start.elapsed().as_secs_f64();
        let (name, not_copied) = (table.name.clone(), table.not_copied.clone());
        let by_earlier_run = part.was_done.into_inner();
        let report = TableReport { table: name, not_copied, by_earlier_run, report };
        Outcome { report, is_untidy: part.is_untidy.into_inner() }
    }

    /// Moves the cursors from the journal to the diff, and forgets the committed tables that the next
    /// run is to load again.
    fn conclude(
        &self,
        jobs: &[TableJob],
        verdict: &Result<()>,
        untidy: &HashSet<String>,
    ) -> Result<()> {
        let (mut cursors, later) = (self.cursors.clone(), self.journal.cursors());
        if let Some(path) = self.journal.diff().filter(|_| !later.is_empty()) {
            later.iter().for_each(|(table, decision)| cursors.advance(table, &decision.diff));
            self.store.replace(path, cursors.to_yaml().as_bytes()).map_err(|error| {
                error.note("The journal has the cursors, so the same command loads no row twice.")
            })?;
        }
        let effects: HashMap<_, _> = jobs.iter().map(|it| (&*it.name, it.effect())).collect();
        let is_over = verdict.is_ok() || self.is_cleanup;
        let resumes = self.run.state.is_some() || self.run.cancel.is_cancelled();
        self.journal.conclude(|table, plan| {
            // While one table keeps failing, the others still have to be brought up to date.
            let would_repeat = effects.get(table).is_none_or(|it| *it == Effect::Appends);
            let follows = plan.input.has_cursor && plan.diff.is_some();
            if !is_over && !follows && (resumes || would_repeat) {
                return None;
            }
            Some(if untidy.contains(table) { Entry::Succeed } else { Entry::End })
        })
    }
}

impl Part<'_> {
    /// The table's diff as it is now, and its job with that merged in.
    pub(super) fn load(&self, journal: &Journal, registry: &Registry) -> Result<(LastDiff, Job)> {
        let diff = LastDiff::of(match journal.cursor() {
            Some(decision) => Node::from_json("diff", &decision.diff),
            None => self.cursors.diff(&self.table.name),
        })?;
        let job = Job::load(&self.table.file.merged(&diff.tree)?, registry)?;
        Ok((diff, Job { executor: self.executor.clone(), ..job }))
    }

    /// Whether the `completed` transaction of an unfinished run leaves nothing to do for the table.
    pub(super) fn is_done(
        &self,
        completed: &Plan,
        input: &InputPlan,
        is_same_job: bool,
    ) -> Result<bool> {
        let follows = input.has_cursor && completed.input.has_cursor && completed.diff.is_some();
        if follows || !self.table.emptied_by.is_empty() {
            return Ok(false);
        } else if !is_same_job && self.table.effect() == Effect::Appends {
            return Err(Error::config(
                "an unfinished run has committed this table, and its options have changed since; \
                 change them back to leave it as it is, or run `bulk cleanup` to load it again",
            ));
        }
        self.was_done.store(is_same_job, Relaxed);
        Ok(is_same_job)
    }
}

/// Tells of each failed table that a committed one has emptied.
fn note_emptied(jobs: &[TableJob], outcomes: &mut [Outcome]) {
    for (at, table) in jobs.iter().enumerate() {
        let has_committed = |parent: &&usize| outcomes[**parent].report.report.error.is_none();
        let Some(&parent) = table.emptied_by.iter().find(has_committed) else { continue };
        let error = &mut outcomes[at].report.report.error;
        *error = error.take().map(|error| {
            error.note(format_args!(
                "Its target is empty until a run loads it, since it points at that of {:?}, which \
                 is replaced.",
                jobs[parent].name
            ))
        });
    }
}

/// The outcome of the whole run. Its kind is temporary only if a rerun could get past every failure.
fn verdict(tables: &[TableReport], is_cleanup: bool) -> Result<()> {
    use ErrorKind::{Bug, Config, Data, Interrupted, Temporary};
    let failed = tables.iter().filter_map(|it| Some((&it.table, it.report.error.as_ref()?)));
    let has = |kind: &ErrorKind| failed.clone().any(|(_, error)| error.kind() == *kind);
    let Some(kind) = [Interrupted, Bug, Config, Data, Temporary].into_iter().find(has) else {
        return Ok(());
    };
    let (count, all) = (failed.clone().count(), tables.len());
    let message = match failed.clone().next() {
        Some((table, error)) if is_cleanup => format!("the table {table:?}: {error}"),
        _ if kind == Interrupted => {
            let committed = tables.iter().filter(|it| it.report.status == Status::Committed);
            format!("the run was stopped, with {} of {all} tables committed", committed.count())
        }
        _ => {
            let names: Vec<_> = failed.take(NAMED).map(|(table, _)| format!("{table:?}")).collect();
            let more = if count > NAMED { " and more" } else { "" };
            format!("{count} of {all} tables failed: {}{more}", names.join(", "))
        }
    };
    Err(Error::new(kind, message).never_retried())
}
