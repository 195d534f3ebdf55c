//! Executors: where tasks run.

use crate::{Result, exec::Work};

/// Runs a transaction's tasks, here or elsewhere.
pub trait ExecutorPlugin: Send + Sync {
    /// Runs every task in [`Work::pending`], and gives each report to [`Work::finished`]. If tasks
    /// fail, the error is that of the first in input order.
    fn execute(&self, work: &Work<'_>) -> Result<()>;
}
