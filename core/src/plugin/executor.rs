//! Executors: where tasks run.

use super::{InputPlan, Lease};
use crate::{Result, Session, exec::Work};

/// Runs a transaction's tasks, here or elsewhere.
pub trait ExecutorPlugin: Send + Sync {
    /// Whether tasks run in other processes, by way of a [`Dispatch`](crate::exec::Dispatch). A job
    /// whose tasks cannot do so is then refused.
    fn spreads(&self) -> bool {
        false
    }

    /// Says that more transactions are to come while the lease lasts, one for each table, so that
    /// what one of them starts is worth keeping for the next.
    fn hold(&self) -> Lease {
        Lease::default()
    }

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
