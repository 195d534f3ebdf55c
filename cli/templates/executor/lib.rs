//! The `NAME` executor for bulk.

use std::time::Duration;

use bulk_core::{Cancel, Result, bulk_plugin, exec::Work, plugin::ExecutorPlugin};

/// Runs one task at a time, to spare a busy server.
#[bulk_plugin(executor, name = "NAME")]
pub struct Paced {
    /// The wait before each task.
    #[task(default = "0s")]
    pause: Duration,
}

impl ExecutorPlugin for Paced {
    fn execute(&self, work: &Work<'_>) -> Result<()> {
        for &task in work.pending() {
            work.session().sleep(self.pause)?;
            work.finished(work.run(task, &Cancel::default())?);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
