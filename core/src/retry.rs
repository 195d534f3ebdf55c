//! The one retry policy, which serves requests, tasks and the whole job.

use std::{fmt, time::Duration};

use crate::{Error, Result, Session, error::Repeat};

/// How often, and after how long, something that failed is tried again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RetryPolicy {
    /// The most retries after the first attempt.
    pub limit: u32,
    /// The wait before the first retry. It doubles each time.
    pub first_wait: Duration,
    /// The longest wait.
    pub max_wait: Duration,
}

impl Default for RetryPolicy {
    fn default() -> Self {
        Self {
            limit: 3,
            first_wait: Duration::from_millis(500),
            max_wait: Duration::from_secs(30 * 60),
        }
    }
}

impl RetryPolicy {
    /// Runs `attempt`, and again after each temporary error. `what` names it in the log.
    ///
    /// The error after the last attempt also tells of the first, and is not retried by anything
    /// that encloses this.
    pub fn run<T>(
        self,
        session: &Session,
        what: impl fmt::Display,
        attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        self.run_if(session, what, |_| true, attempt)
    }

    /// Like [`run`](Self::run), for just the temporary errors that are `retryable`.
    pub fn run_if<T>(
        self,
        session: &Session,
        what: impl fmt::Display,
        retryable: impl Fn(&Error) -> bool,
        attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let retryable = |error: &Error| error.repeat() == Repeat::Step && retryable(error);
        self.repeat(session, what, retryable, attempt)
    }

    pub(crate) fn repeat<T>(
        self,
        session: &Session,
        what: impl fmt::Display,
        retryable: impl Fn(&Error) -> bool,
        mut attempt: impl FnMut() -> Result<T>,
    ) -> Result<T> {
        let mut first: Option<Error> = None;
        let mut retries = 0;
        loop {
            let error = match attempt() {
                Err(error) if retryable(&error) => error,
                outcome => return outcome,
            };
            if retries == self.limit {
                return Err(give_up(what, retries, first, error));
            }
            let wait = self.wait(retries);
            retries += 1;
            tracing::warn!(
                "{what} failed; retry {retries} of {} in {wait:.1?}: {error}",
                self.limit
            );
            first.get_or_insert(error);
            session.sleep(wait)?;
        }
    }

    /// The wait after `retries` retries, with up to a quarter taken off at random so that runs
    /// that failed together do not return together.
    fn wait(self, retries: u32) -> Duration {
        let doubled = self.first_wait.saturating_mul(2u32.saturating_pow(retries));
        let capped = doubled.min(self.max_wait);
        capped - (capped / 4).mul_f64(fastrand::f64())
    }
}

fn give_up(what: impl fmt::Display, retries: u32, first: Option<Error>, last: Error) -> Error {
    let Some(first) = first else { return last.never_retried() };
    tracing::warn!("{what} failed {} times; giving up", retries + 1);
    let last = last.never_retried();
    if first.message() == last.message() {
        return last;
    }
    last.note(format_args!("The first attempt failed with: {first}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    const QUICK: RetryPolicy =
        RetryPolicy { limit: 2, first_wait: Duration::ZERO, max_wait: Duration::ZERO };

    fn attempts(error: impl Fn(u32) -> Error) -> (u32, Error) {
        let (session, mut count) = (Session::default(), 0);
        let outcome: Result<()> = QUICK.run(&session, "outer", || {
            QUICK.run(&session, "inner", || {
                count += 1;
                Err(error(count))
            })
        });
        (count, outcome.unwrap_err())
    }

    #[test]
    fn only_the_innermost_level_retries_and_keeps_the_first_and_last_error() {
        let (count, error) = attempts(|n| Error::temporary(format_args!("failure {n}")));
        assert_eq!(count, 3);
        assert_eq!(error.message(), "failure 3\nThe first attempt failed with: failure 1");
    }

    #[test]
    fn config_and_data_errors_are_never_retried() {
        for kind in [ErrorKind::Config, ErrorKind::Data, ErrorKind::Bug, ErrorKind::Interrupted] {
            assert_eq!(attempts(|_| Error::new(kind, "no")).0, 1);
        }
    }

    #[test]
    fn waits_double_up_to_the_cap() {
        let policy = RetryPolicy::default();
        for (retries, millis) in [(0, 500), (1, 1000), (2, 2000), (12, 1_800_000), (99, 1_800_000)]
        {
            let waited = policy.wait(retries).as_millis();
            assert!((millis * 3 / 4..=millis).contains(&waited), "{retries}: {waited}");
        }
    }
}
