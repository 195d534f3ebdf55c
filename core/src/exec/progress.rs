//! How far a run has come.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// How far a run has come. Any thread may look at any time.
#[derive(Debug, Default)]
pub struct Progress {
    /// Zero until it is known.
    total_bytes: AtomicU64,
    bytes: AtomicU64,
    rows: AtomicU64,
    committing: AtomicBool,
    direct: AtomicBool,
}

impl Progress {
    /// The bytes that this run has to read, once that is known.
    pub fn total_bytes(&self) -> Option<u64> {
        Some(self.total_bytes.load(Relaxed)).filter(|&total| total > 0)
    }

    /// The bytes of input whose rows have been written.
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// The rows read from those bytes.
    pub fn rows(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    /// Whether a commit is under way, which a cancellation does not stop.
    pub fn is_committing(&self) -> bool {
        self.committing.load(Relaxed)
    }

    /// Whether rows show as they are written, perhaps on the terminal.
    pub fn is_direct(&self) -> bool {
        self.direct.load(Relaxed)
    }

    pub(crate) fn start(&self, total_bytes: Option<u64>, direct: bool) {
        self.direct.store(direct, Relaxed);
        self.total_bytes.store(total_bytes.unwrap_or(0), Relaxed);
        self.bytes.store(0, Relaxed);
        self.rows.store(0, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64, rows: u64) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.rows.fetch_add(rows, Relaxed);
    }

    /// Takes back the share of a task that failed.
    pub(crate) fn retreat(&self, bytes: u64, rows: u64) {
        self.bytes.fetch_sub(bytes, Relaxed);
        self.rows.fetch_sub(rows, Relaxed);
    }

    pub(crate) fn set_committing(&self, committing: bool) {
        self.committing.store(committing, Relaxed);
    }
}
