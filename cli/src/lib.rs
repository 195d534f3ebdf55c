//! The `bulk` command: it parses the arguments, calls [`bulk_core`] and prints.
//!
//! Each built-in plugin crate is a Cargo feature of this one. A custom binary picks the features
//! that it wants, declares or links plugins of its own, and calls [`main`]:
//!
//! ```no_run
//! # mod my_plugin {}
//! use my_plugin as _;
//!
//! fn main() -> std::process::ExitCode {
//!     bulk_cli::main()
//! }
//! ```
//!
//! A program that runs jobs itself gives [`registry`] to a [`Run`](bulk_core::Run).

mod arguments;
mod commands;
mod exit;
mod features;
mod job;
mod log;
mod memory;
mod progress;
mod reference;
mod scaffold;
mod signals;

use std::process::ExitCode;

use bulk_core::{Registry, Result};

use arguments::{Arguments, Assignment};
pub use features::registry;
use log::Log;

/// What every command works with.
struct Context {
    registry: Registry,
    /// The values of `-X`, in the order given.
    properties: Vec<Assignment>,
    log: Log,
}

/// Runs the command that the program's arguments name, with every plugin that is linked.
///
/// It takes over the process: it sets the logger, the panic hook, the signal handlers and the
/// allocator's limits.
pub fn main() -> ExitCode {
    memory::keep_freed_blocks();
    let arguments = Arguments::read();
    let log = Log::start(&arguments.log);
    let outcome = exit::catch_panics(|| execute(arguments, log.clone()));
    if let Err(error) = &outcome {
        log.failure(error);
    }
    ExitCode::from(exit::status(outcome.as_ref().err()))
}

fn execute(arguments: Arguments, log: Log) -> Result<()> {
    let Arguments { command, properties, log: options, .. } = arguments;
    signals::survive_size_limit()?;
    log.redirect(&options)?;
    command.execute(&Context { registry: features::registry()?, properties, log })
}
