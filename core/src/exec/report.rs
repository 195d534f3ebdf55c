//! What a finished task reports.

use std::{iter::Sum, ops::AddAssign};

use serde::{Deserialize, Serialize};

use crate::{
    plugin::{OutputReport, Receipt},
    reject::Rejected,
};

/// A finished task. This is all that an executor brings back, and all that a resume keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommitReport {
    /// The task's position in the plan.
    pub task: usize,
    /// What became of its rows.
    pub rows: Rows,
    /// What the input said of it.
    pub input: Receipt,
    /// Its outputs: one, unless `min_output_tasks` asks for more.
    pub outputs: Vec<OutputReport>,
    /// Its rejects.
    #[serde(default, skip_serializing_if = "Rejected::is_empty")]
    pub rejects: Rejected,
}

/// The account of rows: read = loaded + filtered + rejected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rows {
    /// Records in the input, good and bad.
    pub read: u64,
    /// Rows that the output took.
    pub loaded: u64,
    /// Rows that a filter dropped on purpose.
    pub filtered: u64,
    /// Bad records that were skipped.
    pub rejected: u64,
}

impl AddAssign for Rows {
    fn add_assign(&mut self, other: Self) {
        self.read += other.read;
        self.loaded += other.loaded;
        self.filtered += other.filtered;
        self.rejected += other.rejected;
    }
}

impl Sum for Rows {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        all.for_each(|rows| total += rows);
        total
    }
}
