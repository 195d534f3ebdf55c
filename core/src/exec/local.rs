//! The executor that runs every task in this process.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use super::Work;
use crate::{Cancel, Error, Result, bulk_plugin, lock::lock, plugin::ExecutorPlugin};

/// The executor of a job that names none.
pub const DEFAULT_EXECUTOR: &str = "local";

/// Runs the tasks on this machine's cores.
#[bulk_plugin(executor, name = "local")]
pub struct LocalExecutor;

impl ExecutorPlugin for LocalExecutor {
    fn execute(&self, work: &Work<'_>) -> Result<()> {
        let queue = Queue {
            work,
            next: AtomicUsize::new(0),
            cancels: work.pending().iter().map(|_| Cancel::default()).collect(),
            failure: Mutex::new(None),
        };
        thread::scope(|threads| {
            for _ in 1..work.concurrency().min(work.pending().len()) {
                // The tasks get done with however many lanes there are.
                drop(thread::Builder::new().spawn_scoped(threads, || queue.drain()));
            }
            queue.drain();
        });
        lock(&queue.failure).take().map_or(Ok(()), |(_, error)| Err(error))
    }
}

/// The pending tasks, which several lanes take in order.
struct Queue<'a> {
    work: &'a Work<'a>,
    next: AtomicUsize,
    cancels: Vec<Cancel>,
    /// The earliest task that has failed, by its place in the queue.
    failure: Mutex<Option<(usize, Error)>>,
}

impl Queue<'_> {
    fn drain(&self) {
        loop {
            let place = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(cancel) = self.cancels.get(place).filter(|it| !it.is_cancelled()) else {
                return;
            };
            match self.work.run(self.work.pending()[place], cancel) {
                Ok(report) => self.work.finished(report),
                Err(error) => self.fail(place, error),
            }
        }
    }

    /// Stops the later tasks. The earlier ones go on, since an error of theirs would come first.
    fn fail(&self, place: usize, error: Error) {
        let mut failure = lock(&self.failure);
        if failure.as_ref().is_none_or(|(first, _)| place < *first) {
            *failure = Some((place, error));
            self.cancels[place + 1..].iter().for_each(Cancel::cancel);
        }
    }
}
