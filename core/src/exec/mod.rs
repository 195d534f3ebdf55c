//! Running tasks.
//!
//! An executor is given [`Work`], and decides where each task runs. Wherever that is,
//! [`Work::run`] cuts the task into chunks, carries them through the filters and the output's
//! encoder on the one pool, and appends them in order. To run a task in another process, an executor
//! carries lines of text between a [`Dispatch`] and a [`Worker`].

mod load;
mod local;
mod options;
mod outputs;
mod progress;
mod remote;
mod report;
mod route;
mod task;
#[cfg(test)]
mod tests;
mod tickets;
mod work;

pub use local::{DEFAULT_EXECUTOR, LocalExecutor};
pub use options::{ExecOptions, MaxRejects, TransactionTime};
pub use progress::Progress;
pub(crate) use remote::check_spreadable;
pub use remote::{Dispatch, Worker};
pub use report::{CommitReport, Rows};
pub(crate) use route::{FilterStates, Route};
pub use work::Work;
pub(crate) use work::{Pool, chunk_bytes};
