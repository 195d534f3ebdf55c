//! What a plugin knows of the job that its table is one of.

use std::{
    any::Any,
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex},
};

use crate::lock::lock;

/// A table's place in a job of many, from [`Session::member`](crate::Session::member).
pub struct Member {
    pub(crate) reloaded: Vec<String>,
    pub(crate) lane: Arc<Lane>,
}

/// Runs tables one after another, beside the other lanes.
#[derive(Default)]
pub(crate) struct Lane {
    /// How many other lanes there are.
    pub(crate) others: usize,
    pub(crate) slots: Mutex<HashMap<&'static str, Kept>>,
}

type Kept = (String, Arc<dyn Any + Send + Sync>);

impl Member {
    /// The tables of the target that point at this one, directly or not, and that the job replaces
    /// after it, children first. So this one may empty them.
    pub fn reloaded(&self) -> &[String] {
        &self.reloaded
    }

    /// This table's share of `most` things, such as connections, that all tables have together.
    pub fn share(&self, most: usize) -> usize {
        (most / (self.lane.others + 1)).max(1)
    }

    /// What the table before this one left in `slot`, such as its connections, if it had the same
    /// `key`. Otherwise that is dropped for a new value. No two tables have a slot at once.
    pub fn kept<T: Any + Default + Send + Sync>(&self, slot: &'static str, key: &str) -> Arc<T> {
        let mut slots = lock(&self.lane.slots);
        let left = slots.remove(slot).filter(|(left, _)| left == key);
        let kept: Arc<T> = left.and_then(|(_, it)| it.downcast().ok()).unwrap_or_default();
        slots.insert(slot, (key.into(), kept.clone()));
        kept
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Member").field("reloaded", &self.reloaded).finish_non_exhaustive()
    }
}
