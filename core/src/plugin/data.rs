//! The plain data that plugins hand to the transaction.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned, ser};
use serde_json::Value;

use crate::{Error, Result};

/// A plugin's own part of a plan, a task or a report.
///
/// It is written to the journal and may be sent to another machine, so it holds no secret.
// Every task has several, so it is kept as JSON text, which is far smaller than a tree.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data(Option<Arc<str>>);

impl Data {
    /// `value` as plain data.
    pub fn new(value: impl Serialize) -> Result<Self> {
        let value = serde_json::to_value(value);
        value.map(Self::of).map_err(|why| Error::bug(format_args!("cannot store a plan: {why}")))
    }

    /// The value that this was made from.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(self.text()).map_err(|why| {
            Error::config(format_args!("the saved state was not written for this plugin: {why}"))
        })
    }

    /// Whether nothing is stored.
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    fn of(tree: Value) -> Self {
        Self((!tree.is_null()).then(|| tree.to_string().into()))
    }

    fn text(&self) -> &str {
        self.0.as_deref().unwrap_or("null")
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tree: Value = serde_json::from_str(self.text()).map_err(ser::Error::custom)?;
        tree.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(Self::of)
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
