//! File outputs: where a formatter's bytes go.

use super::{Data, Target};
use crate::{Result, Session};

/// A place that takes files.
pub trait FileOutputPlugin: Target {
    /// Starts staging the file of output `number`. It may be started again after a failure, and
    /// the attempts must not mix.
    fn create(&self, session: &Session, plan: &Data, number: usize) -> Result<Box<dyn FileSink>>;
}

/// A file being staged. Dropping it unfinished abandons the attempt.
pub trait FileSink {
    /// Appends `bytes`.
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    /// Makes the file durable, though not yet visible, and says how to find it at commit.
    fn finish(self: Box<Self>) -> Result<Data>;
}
