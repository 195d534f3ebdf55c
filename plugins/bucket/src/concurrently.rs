//! Many small requests at once.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use bulk_core::{Error, Result, lock};

const MOST_AT_ONCE: usize = 64;

/// The outcome of `request` for each item, in order. After an error no further request starts.
pub(crate) fn concurrently<T: Sync, U: Send>(
    items: &[T],
    request: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let (next, outcomes) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let drain = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(outcome) = items.get(index).map(&request) else { return };
            if outcome.is_err() {
                next.fetch_max(items.len(), Ordering::Relaxed);
            }
            lock(&outcomes).push((index, outcome));
        }
    };
    thread::scope(|threads| {
        for _ in 1..items.len().min(MOST_AT_ONCE) {
            // The requests get made with however many threads there are.
            drop(thread::Builder::new().spawn_scoped(threads, drain));
        }
        drain();
    });
    let mut outcomes = outcomes.into_inner().map_err(Error::bug)?;
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}
