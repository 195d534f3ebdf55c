//! Running tasks in other processes.
//!
//! An executor that [spreads](crate::plugin::ExecutorPlugin::spreads) only carries lines of text
//! between a [`Dispatch`], in the process that has the transaction, and any number of [`Worker`]s:
//!
//! ```text
//! to a worker:    the briefing, then the number of a task
//! from a worker:  that task's outcome, after which it takes another number
//! ```
//!
//! A task may be given to several workers, even at once. Each attempt stages its rows apart, the
//! first outcome to arrive counts, and only what that names is published.

mod briefing;
mod dispatch;
mod worker;

use serde::{Deserialize, Serialize};

pub use dispatch::Dispatch;
pub(crate) use dispatch::check_spreadable;
pub use worker::Worker;

use super::CommitReport;
use crate::{Error, reject::Carried};

/// What became of one attempt at a task.
#[derive(Serialize, Deserialize)]
struct Outcome {
    task: usize,
    #[serde(flatten)]
    ending: Ending,
    rejects: Carried,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ending {
    Finished(CommitReport),
    Failed {
        error: Error,
        /// What the task was to read that the worker does not find as it was listed.
        unseen: Vec<String>,
    },
}
