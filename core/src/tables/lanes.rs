//! Runs tables side by side, each once those that it follows have ended.

use std::{
    collections::BTreeSet,
    sync::{Arc, Condvar, Mutex, PoisonError},
    thread,
};

use super::{Lane, TableJob};
use crate::lock::lock;

struct Queue<T> {
    ready: BTreeSet<usize>,
    /// For each table, how many of those that it follows have not ended.
    awaited: Vec<usize>,
    unstarted: usize,
    outcomes: Vec<Option<T>>,
}

/// The outcome of `work` on each table, in order. `work` must not panic.
pub(crate) fn side_by_side<T: Send>(
    tables: &[TableJob],
    most_at_once: usize,
    work: impl Fn(&TableJob, &Arc<Lane>) -> T + Sync,
) -> Vec<T> {
    let mut followers = vec![Vec::new(); tables.len()];
    for (at, table) in tables.iter().enumerate() {
        table.follows.iter().for_each(|&earlier| followers[earlier].push(at));
    }
    let awaited: Vec<_> = tables.iter().map(|table| table.follows.len()).collect();
    let ready = (0..tables.len()).filter(|&at| awaited[at] == 0).collect();
    let outcomes = tables.iter().map(|_| None).collect();
    let queue = Mutex::new(Queue { ready, awaited, unstarted: tables.len(), outcomes });
    let (changed, others) = (Condvar::new(), most_at_once.min(tables.len()).saturating_sub(1));

    let next = || {
        let queue = changed.wait_while(lock(&queue), |it| it.ready.is_empty() && it.unstarted > 0);
        let mut queue = queue.unwrap_or_else(PoisonError::into_inner);
        queue.ready.pop_first().inspect(|_| queue.unstarted -= 1)
    };
    let drain = || {
        let lane = Arc::new(Lane { others, ..Lane::default() });
        while let Some(at) = next() {
            let outcome = work(&tables[at], &lane);
            let mut queue = lock(&queue);
            queue.outcomes[at] = Some(outcome);
            for &follower in &followers[at] {
                queue.awaited[follower] -= 1;
                if queue.awaited[follower] == 0 {
                    queue.ready.insert(follower);
                }
            }
            changed.notify_all();
        }
    };
    thread::scope(|threads| {
        for _ in 0..others {
            // The tables get done with however many lanes there are.
            drop(thread::Builder::new().spawn_scoped(threads, drain));
        }
        drain();
    });
    lock(&queue).outcomes.drain(..).flatten().collect()
}
