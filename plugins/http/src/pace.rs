//! `request_interval`: one request at a time, with a pause between.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bulk_core::{Result, Session, lock};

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
            let mut state = lock(&self.0);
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
}

impl Drop for Turn {
    fn drop(&mut self) {
        let since = Some(self.started.unwrap_or_else(Instant::now));
        *lock(&self.pace.0) = State { is_taken: false, since };
    }
}
