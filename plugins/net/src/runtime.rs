//! Async calls from blocking code.

use std::{num::NonZero, pin::pin, sync::OnceLock, thread, time::Duration};

use bulk_core::{Error, Result, Session};
use tokio::runtime::{Builder, Handle, Runtime};

/// How often a waiting call looks whether the run has been stopped.
const GLANCE: Duration = Duration::from_millis(50);

/// The threads that drive every connection, started on first use. They belong to the process, since
/// a pooled connection outlives the call that opened it.
pub fn runtime() -> Result<&'static Handle> {
    static RUNTIME: OnceLock<Result<Runtime>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(8);
        let runtime = Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_name("net")
            .enable_all()
            .build();
        runtime.map_err(|why| Error::io("cannot start the network threads", why))
    });
    started.as_ref().map(Runtime::handle).map_err(Error::clone)
}

/// Blocks until `work` is done, or drops it soon after the run is stopped.
///
/// Any number of threads may wait at once, but none from inside an async call.
pub fn wait<T>(session: &Session, work: impl Future<Output = T>) -> Result<T> {
    runtime()?.block_on(async {
        let mut work = pin!(work);
        loop {
            session.check()?;
            if let Ok(done) = tokio::time::timeout(GLANCE, &mut work).await {
                return Ok(done);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_outlasts_a_glance_is_not_started_again() {
        let mut starts = 0;
        let work = async {
            starts += 1;
            tokio::time::sleep(3 * GLANCE).await;
        };
        wait(&Session::default(), work).unwrap();
        assert_eq!(starts, 1);
    }
}
