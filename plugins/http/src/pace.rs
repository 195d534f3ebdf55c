//! `request_interval`: one request at a time, with a pause between.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use bulk_core::{Result, Session};

const POLL: Duration = Duration::from_millis(5);

#[derive(Default)]
struct State {
    is_taken: bool,
    /// When the pause before the next request began.
    since: Option<Instant>,
}

#[derive(Clone, Default)]
pub(crate) struct Pace(Arc<Mutex<State>>);

/// The right to make a request, until this is dropped.
pub(crate) struct Turn {
    pace: Pace,
    started: Option<Instant>,
}

impl Pace {
    /// Waits until `interval` has passed since the last request ended, or since it started if the
    /// interval `includes_response`.
    pub(crate) fn turn(
        &self,
        session: &Session,
        interval: Duration,
        includes_response: bool,
    ) -> Result<Turn> {
        loop {
            let mut state = self.state();
            if !state.is_taken && state.since.is_none_or(|since| since.elapsed() >= interval) {
                state.is_taken = true;
                return Ok(Turn {
                    pace: self.clone(),
                    started: includes_response.then(Instant::now),
                });
            }
            drop(state);
            session.sleep(POLL)?;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let since = Some(self.started.unwrap_or_else(Instant::now));
        *self.pace.state() = State { is_taken: false, since };
    }
}
