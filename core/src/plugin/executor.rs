//! Executors: where tasks run.

use super::InputPlan;
use crate::{Result, Session, exec::Work};

/// Runs a transaction's tasks, here or elsewhere.
pub trait ExecutorPlugin: Send + Sync {
    /// Checks that this executor can run `plan`, before anything is staged.
    fn begin(&self, _session: &Session, _plan: &InputPlan) -> Result<()> {
        Ok(())
    }

    /// Runs every task in [`Work::pending`], and gives each report to [`Work::finished`]. If tasks
    /// fail, the error is that of the first in input order.
    fn execute(&self, work: &Work<'_>) -> Result<()>;

    /// Called once the output has published. After a crash it may be called again.
    fn commit(&self, _session: &Session) -> Result<()> {
        Ok(())
    }
}
