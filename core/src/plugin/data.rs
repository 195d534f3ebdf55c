//! The plain data that plugins hand to the transaction.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A plugin's own part of a plan, a task or a report.
///
/// It is written to the journal and may be sent to another machine, so it holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Data(serde_json::Value);

impl Data {
    /// `value` as plain data.
    pub fn new(value: impl Serialize) -> Result<Self> {
        let value = serde_json::to_value(value);
        value.map(Self).map_err(|why| Error::bug(format_args!("cannot store a plan: {why}")))
    }

    /// The value that this was made from.
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        T::deserialize(&self.0).map_err(|why| {
            Error::config(format_args!("the saved state was not written for this plugin: {why}"))
        })
    }

    /// Whether nothing is stored.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

/// What an input leaves for the next run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    /// Options to merge into the job's `in`, such as `last_path`.
    pub options: serde_json::Map<String, serde_json::Value>,
    /// What else to remember. It comes back as [`InputRequest::memory`](super::InputRequest).
    pub memory: Data,
}

/// What an input or an output says of a task that it has finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    /// The bytes read or written.
    pub bytes: u64,
    /// Whatever the plugin needs at commit.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    pub data: Data,
}
