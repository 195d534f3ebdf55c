//! Stopping on SIGINT and SIGTERM.
//!
//! The signal cancels the run, which then ends as a failed one does. A run that is stuck in a read
//! or a write cannot notice, so after a grace period the process exits under it. That is as safe as
//! `kill -9`, and is never done during a commit.

use std::{
    io,
    sync::{
        Arc, LazyLock, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use bulk_core::{Cancel, Error, ErrorKind, Progress, Result};
use signal_hook::{
    consts::{SIGINT, SIGTERM, SIGXFSZ},
    flag,
    iterator::Signals,
    low_level,
};

use crate::exit;

/// How long a cancelled run has to end by itself.
const GRACE: Duration = Duration::from_millis(900);
/// How long the last log line and the report may take, since they can block too.
const LAST_WORDS: Duration = Duration::from_millis(200);

static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The number of the signal that stopped the run.
pub fn received() -> u8 {
    RECEIVED.load(Ordering::SeqCst).max(SIGINT as usize) as u8
}

/// Makes a write past `ulimit -f` an error. Rust's runtime does the same for a closed pipe.
pub fn survive_size_limit() -> Result<()> {
    flag::register(SIGXFSZ, Arc::<AtomicBool>::default()).map(drop).map_err(unhandled)
}

/// Stops one run when a signal arrives.
pub struct Watch {
    /// What the signal cancels.
    pub cancel: Cancel,
    /// The exit status. The thread that sets it is the one that reports how the run ended.
    status: Arc<OnceLock<u8>>,
}

impl Watch {
    /// Starts watching. `abandon` reports the end of a run that does not stop in time.
    pub fn start(
        progress: Arc<Progress>,
        abandon: impl FnOnce(Error) + Send + 'static,
    ) -> Result<Self> {
        // The handler itself cancels. Ctrl-C also ends a program that feeds this one, and the end
        // of input that follows must not be taken for the end of the data.
        let raised = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, RECEIVED.clone(), signal as usize).map_err(unhandled)?;
            flag::register(signal, raised.clone()).map_err(unhandled)?;
        }
        let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(unhandled)?;
        let watch = Self { cancel: raised.into(), status: Arc::default() };
        let status = watch.status.clone();
        let watchdog = move || {
            signals.forever().next();
            wait_for_grace(|| progress.is_committing() && status.get().is_none());
            let status = status.get_or_init(|| {
                let error =
                    Error::new(ErrorKind::Interrupted, "the run was stopped while it waited");
                let status = exit::status(Some(&error));
                let _ = thread::Builder::new().spawn(|| abandon(error));
                status
            });
            thread::sleep(LAST_WORDS);
            low_level::exit((*status).into());
        };
        thread::Builder::new().spawn(watchdog).map_err(unhandled)?;
        Ok(watch)
    }

    /// Records how the run ended. If it has been abandoned, this waits for the process to exit.
    pub fn finish(self, error: Option<&Error>) {
        while self.status.set(exit::status(error)).is_err() {
            thread::park();
        }
    }
}

/// Waits until a whole grace period has passed without a commit under way.
fn wait_for_grace(is_committing: impl Fn() -> bool) {
    let mut since = Instant::now();
    while since.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(10));
        if is_committing() {
            since = Instant::now();
        }
    }
}

fn unhandled(why: io::Error) -> Error {
    Error::io("cannot handle signals", why)
}
