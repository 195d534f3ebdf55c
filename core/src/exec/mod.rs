//! Running tasks.

/// The tasks of one transaction.
pub struct Work<'a>(&'a ());

/// The `exec` section of a job.
#[derive(Default, crate::PluginTask)]
pub struct ExecOptions {}
