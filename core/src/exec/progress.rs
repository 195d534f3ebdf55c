//! How far a run has come.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

/// How far a run has come. Any thread may look at any time.
#[derive(Debug, Default)]
pub struct Progress {
    /// Zero until it is known.
    total_bytes: AtomicU64,
    bytes: AtomicU64,
    rows: AtomicU64,
    committing: AtomicBool,
    direct: AtomicBool,
    /// The run of many tables that this is one table of.
    whole: Option<Arc<Progress>>,
    /// How many of this run's tables are committing.
    parts_committing: AtomicU64,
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
        self.committing.load(Relaxed) || self.parts_committing.load(Relaxed) > 0
    }

    /// Whether rows show as they are written, perhaps on the terminal.
    pub fn is_direct(&self) -> bool {
        self.direct.load(Relaxed)
    }

    /// The progress of one table, which also counts towards this.
    pub(crate) fn part(self: &Arc<Self>) -> Arc<Self> {
        Arc::new(Self { whole: Some(self.clone()), ..Self::default() })
    }

    pub(crate) fn start(&self, total_bytes: Option<u64>, direct: bool) {
        if let Some(whole) = &self.whole {
            whole.direct.fetch_or(direct, Relaxed);
            whole.retreat(self.bytes(), self.rows());
        }
        self.direct.store(direct, Relaxed);
        self.total_bytes.store(total_bytes.unwrap_or(0), Relaxed);
        self.bytes.store(0, Relaxed);
        self.rows.store(0, Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64, rows: u64) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.rows.fetch_add(rows, Relaxed);
        self.whole.iter().for_each(|whole| whole.advance(bytes, rows));
    }

    /// Takes back the share of a task that failed.
    pub(crate) fn retreat(&self, bytes: u64, rows: u64) {
        self.bytes.fetch_sub(bytes, Relaxed);
        self.rows.fetch_sub(rows, Relaxed);
        self.whole.iter().for_each(|whole| whole.retreat(bytes, rows));
    }

    pub(crate) fn set_committing(&self, committing: bool) {
        match (&self.whole, self.committing.swap(committing, Relaxed), committing) {
            (Some(whole), false, true) => drop(whole.parts_committing.fetch_add(1, Relaxed)),
            (Some(whole), true, false) => drop(whole.parts_committing.fetch_sub(1, Relaxed)),
            _ => {}
        }
    }
}
