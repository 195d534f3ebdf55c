//! Rejects on their way from a worker to the ledger of the transaction.

use serde::{Deserialize, Serialize};

use super::{Record, Reject, limit::REMEMBERED};

/// How much of a task's rejected records travels with its outcome.
const MOST_BYTES: usize = 8 << 20;

/// About what a reject takes besides its record.
const OVERHEAD_BYTES: usize = 256;

/// The records that one attempt at a task has skipped.
///
/// They travel whole unless they are many, so that a worker need not reach the rejects file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Carried {
    /// All of them, or else enough to name the one that passes a limit.
    pub(super) first: Vec<Reject>,
    /// How many more there are. If any, the worker has staged all the lines itself.
    pub(super) more: u64,
    #[serde(skip)]
    bytes: usize,
}

impl Carried {
    /// Adds `rejects`, and returns those whose lines have to be staged now: none while they all fit,
    /// and from then on all that have not been returned before.
    pub(super) fn add(&mut self, rejects: &[Reject], has_file: bool) -> Vec<Reject> {
        if self.more > 0 {
            self.more += rejects.len() as u64;
            return if has_file { rejects.to_vec() } else { Vec::new() };
        }
        self.first.extend_from_slice(rejects);
        self.bytes += rejects.iter().map(size).sum::<usize>();
        if self.first.len() <= REMEMBERED || (has_file && self.bytes <= MOST_BYTES) {
            return Vec::new();
        }
        let all = std::mem::take(&mut self.first);
        self.first = all[..REMEMBERED].to_vec();
        self.first.iter_mut().for_each(|reject| reject.record = None);
        self.more = (all.len() - REMEMBERED) as u64;
        all
    }
}

fn size(reject: &Reject) -> usize {
    OVERHEAD_BYTES
        + match &reject.record {
            Some(Record::Text(text)) => text.len(),
            Some(Record::Bytes(bytes)) => bytes.len(),
            None => 0,
        }
}
