//! The tasks of one transaction, as an executor sees them.

use std::{
    num::NonZero,
    sync::{Arc, atomic::AtomicBool},
};

use super::{CommitReport, Progress, Route, task, tickets::Tickets};
use crate::{
    Cancel, Error, Job, Result, Session,
    journal::Plan,
    panic::guard,
    plugin::{Input, InputTask, Needs, Output},
    reject::Ledger,
};

/// The tasks of one transaction, and the means to run them in this process.
pub struct Work<'a> {
    pub(crate) session: &'a Session,
    /// What a worker would need to open the same work. A worker has none to pass on.
    pub(crate) origin: Option<(&'a Job, &'a Plan)>,
    pub(crate) tasks: &'a [InputTask],
    pub(crate) pending: Vec<usize>,
    pub(crate) input: &'a dyn Input,
    pub(crate) route: &'a Route,
    pub(crate) output: &'a dyn Output,
    pub(crate) needs: Needs,
    pub(crate) outputs_per_task: usize,
    pub(crate) chunk_bytes: u64,
    pub(crate) ledger: &'a Ledger,
    pub(crate) pool: &'a Pool,
    pub(crate) progress: &'a Progress,
    /// Whether any output has been started.
    pub(crate) wrote: AtomicBool,
    pub(crate) on_finished: &'a (dyn Fn(CommitReport) + Sync),
}

impl Work<'_> {
    /// The transaction's session.
    pub fn session(&self) -> &Session {
        self.session
    }

    /// The numbers of the tasks that have no report yet, in input order.
    pub fn pending(&self) -> &[usize] {
        &self.pending
    }

    /// How many tasks are worth running at once in this process. That is more than the pool has
    /// threads, since small tasks mostly wait for their files to be synced.
    pub fn concurrency(&self) -> usize {
        const MOST: usize = 64;
        /// What a large task holds of a remote input and output, besides its chunks.
        const BUFFER_BYTES: u64 = 16 << 20;
        let usual = (4 * self.pool.threads.current_num_threads()).min(MOST);
        if self.needs.one_stream {
            return 1;
        } else if !self.needs.remote && !self.input.is_remote() {
            return usual;
        }
        // A network keeps tasks waiting longer, so as many run as fit in the usual number's memory.
        let held = |&task: &usize| self.tasks[task].bytes.unwrap_or(u64::MAX).min(BUFFER_BYTES);
        let mut sizes: Vec<u64> = self.pending.iter().map(held).collect();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        let left = |left: &mut u64, size| left.checked_sub(size).inspect(|now| *left = *now);
        sizes.into_iter().take(MOST).scan(usual as u64 * BUFFER_BYTES, left).count().max(1)
    }

    /// Runs a task in this process, unless `cancel` stops it. If it can be repeated, it is retried
    /// after a temporary error.
    pub fn run(&self, task: usize, cancel: &Cancel) -> Result<CommitReport> {
        let session = &self.session.also_cancelled_by(cancel);
        let attempt = || guard(|| task::run(self, session, task));
        if self.needs.direct || !self.tasks[task].repeatable {
            return attempt();
        }
        session.retry.run(session, format_args!("task {task}"), attempt)
    }

    /// Hands a finished task to the transaction.
    pub fn finished(&self, report: CommitReport) {
        (self.on_finished)(report);
    }
}

/// The threads that do all the computing, and the bound on what they have in flight.
pub(crate) struct Pool {
    pub(super) threads: Arc<rayon::ThreadPool>,
    pub(super) tickets: Tickets,
    is_capped: bool,
}

impl Pool {
    pub(crate) fn new(max_threads: Option<usize>) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = max_threads.map_or(cores, |most| most.min(cores));
        let threads = rayon::ThreadPoolBuilder::new().num_threads(count);
        let threads = threads.thread_name(|_| "compute".into()).build();
        let threads = threads.map_err(|why| Error::temporary(why).at("cannot start threads"))?;
        Ok(Self::on(Arc::new(threads), count < cores))
    }

    /// The same threads, for another transaction, which this one's slow target must not hold up.
    pub(crate) fn beside(&self) -> Self {
        Self::on(self.threads.clone(), self.is_capped)
    }

    fn on(threads: Arc<rayon::ThreadPool>, is_capped: bool) -> Self {
        let count = threads.current_num_threads();
        // Beyond one for each thread: a chunk being cut, and a chunk being appended.
        Self { threads, tickets: Tickets::new(count + (count / 4).max(2)), is_capped }
    }

    /// `session`, with its heavy work kept within this pool's cap.
    pub(crate) fn bind(&self, session: &Session) -> Session {
        Session { capped_pool: self.is_capped.then(|| self.threads.clone()), ..session.clone() }
    }
}

/// How large to cut chunks: as the output wants, but smaller if that keeps more cores busy or gives
/// each output a share. It depends on the input alone, so the output does not depend on the cores.
pub(crate) fn chunk_bytes(tasks: &[InputTask], wanted: u64, outputs_per_task: usize) -> u64 {
    let Some(total) = tasks.iter().map(|task| task.bytes).sum::<Option<u64>>() else {
        return wanted;
    };
    let size = (total / 8).clamp(wanted / 8, wanted);
    match outputs_per_task {
        1 => size,
        outputs => size.min(total / (tasks.len() * outputs).max(1) as u64).max(1),
    }
}
