//! Gathers the blocks of many small tasks, so that each does not cost a commit.
//!
//! Such a task finishes before its rows have reached the server. If they never do, the counts that
//! are checked before a task is kept, and before rows are published, show it.

use std::time::{Duration, Instant};

/// The tasks before this one send their own blocks, so that a job of few keeps each as it ends.
const FIRST_OUTPUT: usize = 100;

/// The size of a block that is worth sending by itself.
const FULL_BYTES: usize = 256 << 10;

/// For how long blocks are gathered, which is the work that a failure may undo.
const PATIENCE: Duration = Duration::from_secs(1);

/// Blocks that have been joined into one.
#[derive(Default)]
pub(super) struct Tray {
    pub bytes: Vec<u8>,
    pub rows: u64,
    since: Option<Instant>,
}

impl Tray {
    /// Whether a `block` of the output with this `number` should wait for others.
    pub fn takes(number: usize, block: &[u8]) -> bool {
        number >= FIRST_OUTPUT && block.len() < FULL_BYTES
    }

    /// Adds a block, and gives up all that has been gathered if it is time to send that.
    pub fn add(&mut self, block: &[u8], rows: u64) -> Option<Self> {
        self.bytes.extend_from_slice(block);
        self.rows += rows;
        let is_due = self.since.get_or_insert_with(Instant::now).elapsed() >= PATIENCE;
        (is_due || self.bytes.len() >= FULL_BYTES).then(|| std::mem::take(self))
    }
}
