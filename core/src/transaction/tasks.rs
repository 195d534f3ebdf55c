//! Stage 5: runs the tasks that have no report, and writes down those that finish.

use std::{
    sync::{atomic::AtomicBool, mpsc},
    thread,
    time::{Duration, Instant},
};

use super::{Prepared, Transaction};
use crate::{
    Error, Result,
    exec::{CommitReport, Pool, Rows, Work, chunk_bytes},
    journal::{Entry, Journal},
    panic::guard,
    reject::{self, Ledger},
};

/// Tasks that finish within this time share a journal entry, so that 10,000 are not 10,000 syncs.
const GROUP: Duration = Duration::from_millis(100);

impl Transaction<'_> {
    /// Adds to `reports`, which ends up in task order, and on success has every task.
    pub(super) fn run_tasks(
        &mut self,
        prepared: &Prepared,
        reports: &mut Vec<CommitReport>,
    ) -> Result<()> {
        let Prepared { session, plan, route, output } = prepared;
        let (job, journal, tasks) = (&self.job, &mut self.journal, &plan.input.tasks);
        let is_pending = |task: &usize| reports.binary_search_by_key(task, |it| it.task).is_err();
        let pending: Vec<usize> = (0..tasks.len()).filter(is_pending).collect();
        let total_bytes = pending.iter().map(|&task| tasks[task].bytes).sum();
        self.run.progress.start(total_bytes, job.output.needs().direct);

        let ledger = Ledger::new(job.exec.max_rejects, plan.rejects.clone(), reports);
        let shared = self.part.map(|part| Ok(part.pool.beside()));
        let pool = shared.unwrap_or_else(|| Pool::new(job.exec.max_threads))?;
        let (session, needs) = (&pool.bind(&session.branch()), job.output.needs());
        let input = job.input.open(session, &plan.input)?;

        let (sender, finished) = mpsc::channel();
        let (ran, written, wrote) = thread::scope(|threads| {
            let writer = threads.spawn(|| {
                let written = write_down(finished, journal, &plan.id, reports);
                written.inspect_err(|_| session.cancel.cancel())
            });
            // Once the writer has failed, its error is the one that is reported.
            let on_finished = move |report| drop(sender.send(report));
            let work = Work {
                session,
                origin: Some((job, plan)),
                tasks,
                pending,
                input: &*input,
                route,
                output: &**output,
                needs,
                outputs_per_task: plan.outputs_per_task,
                chunk_bytes: chunk_bytes(tasks, needs.chunk_bytes, plan.outputs_per_task),
                ledger: &ledger,
                pool: &pool,
                progress: &self.run.progress,
                wrote: AtomicBool::new(false),
                on_finished: &on_finished,
            };
            let (ran, wrote) = (guard(|| job.executor.execute(&work)), work.wrote.into_inner());
            drop(on_finished);
            (
                ran,
                writer.join().unwrap_or_else(|_| Err(Error::bug("the journal's writer panicked"))),
                wrote,
            )
        });
        reports.sort_by_key(|report| report.task);

        let outcome =
            written.and(ledger.close(ran)).and_then(|()| self.check_reports(tasks.len(), reports));
        outcome.map_err(|error| match needs.direct && wrote {
            true => error.note(
                "The output cannot take rows back, so a rerun repeats those already written.",
            ),
            false => error,
        })
    }

    fn check_reports(&mut self, tasks: usize, reports: &[CommitReport]) -> Result<()> {
        if !reports.iter().map(|report| report.task).eq(0..tasks) {
            return Err(Error::bug("the executor did not report each task once"));
        }
        let Rows { read, rejected, .. } = reports.iter().map(|report| report.rows).sum();
        if rejected == 0 || rejected < read || self.job.output.needs().allow_empty {
            return Ok(());
        }
        reject::log_reasons(reports.iter().map(|report| &report.rejects));
        // The job or the input has to change, so no task is worth keeping.
        self.journal.drop_finished_tasks()?;
        let all =
            if read == 1 { "the only record is".into() } else { format!("all {read} records are") };
        Err(Error::data(format_args!(
            "{all} bad, so the job probably does not describe this input; \
             to commit nothing on purpose, set `out.allow_empty: true`"
        )))
    }
}

/// Moves reports from `finished` to `reports`, each by way of the journal.
fn write_down(
    finished: mpsc::Receiver<CommitReport>,
    journal: &mut Journal,
    id: &str,
    reports: &mut Vec<CommitReport>,
) -> Result<()> {
    while let Ok(first) = finished.recv() {
        let due = Instant::now() + GROUP;
        let more = || finished.recv_timeout(due.checked_duration_since(Instant::now())?).ok();
        let group: Vec<_> = [first].into_iter().chain(std::iter::from_fn(more)).collect();
        journal.write(id, Entry::Tasks(group.clone()))?;
        reports.extend(group);
    }
    Ok(())
}
