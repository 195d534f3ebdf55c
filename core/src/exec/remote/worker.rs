//! A process that runs tasks for a transaction elsewhere.

use std::{
    io::{BufRead, BufReader, Read, Write},
    sync::{atomic::AtomicBool, mpsc},
    thread,
};

use super::{Ending, Outcome, briefing::Briefing};
use crate::{
    Cancel, Error, Registry, Result,
    error::Repeat,
    exec::{Pool, Progress, Work, chunk_bytes},
    panic::guard,
    reject::{Carried, Ledger},
};

/// Runs the tasks that it is given, one at a time. It stages their rows, and commits nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worker {
    /// The most threads that compute at once, unless the job sets `max_threads`.
    pub threads: Option<usize>,
}

impl Worker {
    /// Answers each task in `orders` with its outcome, failures included. It moves this process to
    /// the transaction's working folder.
    ///
    /// The end of `orders` stops it even in the middle of a task, so that it does not outlive
    /// whatever has started it.
    pub fn serve(
        self,
        registry: &Registry,
        orders: impl Read + Send + 'static,
        mut outcomes: impl Write,
    ) -> Result<()> {
        let cancel = Cancel::default();
        let mut lines = listen(orders, cancel.clone())?;
        let Some(briefing) = lines.next() else { return Ok(()) };
        let mut answer_each = |run: &dyn Fn(usize) -> Outcome| {
            lines.try_for_each(|line| {
                let task = line.parse().map_err(|_| Error::config("expected a task's number"))?;
                let line = serde_json::to_string(&run(task)).map_err(Error::bug)? + "\n";
                let written = outcomes.write_all(line.as_bytes()).and_then(|()| outcomes.flush());
                written.map_err(|why| Error::io("cannot send a task's outcome", why))
            })
        };
        let opened = guard(|| self.open(&briefing, registry, &cancel, &mut answer_each));
        opened.unwrap_or_else(|error| {
            answer_each(&|task| Outcome {
                task,
                ending: Ending::Failed { error: error.clone(), unseen: Vec::new() },
                rejects: Carried::default(),
            })
        })
    }

    /// Opens the job, and gives `serve` the means to run a task.
    fn open<T>(
        self,
        briefing: &str,
        registry: &Registry,
        cancel: &Cancel,
        serve: impl FnOnce(&dyn Fn(usize) -> Outcome) -> T,
    ) -> Result<T> {
        let briefing = Briefing::parse(briefing)?;
        if let Some(Err(why)) = briefing.folder.as_ref().map(std::env::set_current_dir) {
            // Only a job with relative paths needs it, and that fails at the first of them.
            tracing::debug!("cannot enter the job's folder: {why}");
        }
        let (job, plan) = (briefing.job(registry)?, &*briefing.plan);
        let pool = Pool::new(job.exec.max_threads.or(self.threads))?;
        let session = &pool.bind(&briefing.session(&job, cancel));
        let route = &job.route(session, &plan.input.schema)?;
        let (input, output) = session.retry.run(session, "opening the job", || {
            let input = job.input.open(session, &plan.input)?;
            Ok((input, job.output.open(session, &route.schema, &plan.output)?))
        })?;
        let (tasks, needs) = (&plan.input.tasks, job.output.needs());
        let ledger = &Ledger::of_worker(job.exec.max_rejects, plan.rejects.clone());
        let work = Work {
            session,
            origin: None,
            tasks,
            pending: Vec::new(),
            input: &*input,
            route,
            output: &*output,
            needs,
            outputs_per_task: plan.outputs_per_task,
            chunk_bytes: chunk_bytes(tasks, needs.chunk_bytes, plan.outputs_per_task),
            ledger,
            pool: &pool,
            progress: &Progress::default(),
            wrote: AtomicBool::new(false),
            on_finished: &drop,
        };
        Ok(serve(&|task| {
            let ending = match guard(|| work.run(task, cancel)) {
                Ok(report) => Ending::Finished(report),
                Err(error) => {
                    let gone = || job.input.gone(session, &plan.input, &[&tasks[task]]);
                    let unseen = (error.repeat() == Repeat::Job).then(|| guard(gone).ok());
                    Ending::Failed { error, unseen: unseen.flatten().unwrap_or_default() }
                }
            };
            Outcome { task, ending, rejects: ledger.hand_over() }
        }))
    }
}

/// The lines of `orders`, read ahead so that their end is noticed at once.
fn listen(orders: impl Read + Send + 'static, cancel: Cancel) -> Result<mpsc::IntoIter<String>> {
    let (sender, lines) = mpsc::channel();
    let relay = move || {
        let mut orders = BufReader::new(orders).lines().map_while(Result::ok);
        drop(orders.try_for_each(|line| sender.send(line)));
        cancel.cancel();
    };
    thread::Builder::new().spawn(relay).map_err(|why| Error::io("cannot start a thread", why))?;
    Ok(lines.into_iter())
}
