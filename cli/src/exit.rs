//! From how a command ended to the exit status.

use std::{backtrace::Backtrace, panic};

use bulk_core::{Error, ErrorKind, Result};

use crate::signals;

/// The status of a command that ended with `error`, as `sysexits.h` and shells number them.
pub fn status(error: Option<&Error>) -> u8 {
    error.map_or(0, |error| match error.kind() {
        ErrorKind::Data => 65,
        ErrorKind::Bug => 70,
        ErrorKind::Temporary => 75,
        ErrorKind::Config => 78,
        ErrorKind::Interrupted => 128 + signals::received(),
    })
}

/// Runs a command so that a panic is reported once, as an error. The debug log has its place.
pub fn catch_panics(command: impl FnOnce() -> Result<()>) -> Result<()> {
    panic::set_hook(Box::new(|panic| tracing::debug!("{panic}\n{}", Backtrace::force_capture())));
    bulk_core::panic::guard(command)
}
