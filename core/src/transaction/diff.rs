//! The config diff: where the next run starts.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Error, Result,
    config::Node,
    journal::StateStore,
    plugin::{Data, Diff},
};

pub(crate) const FORMAT: u32 = 1;

/// What bulk alone remembers, under the diff's `bulk` key.
#[derive(Serialize, Deserialize)]
struct Memory {
    format: u32,
    #[serde(rename = "in", default, skip_serializing_if = "Data::is_null")]
    input: Data,
}

/// The diff that a run starts from.
pub(crate) struct LastDiff {
    pub(crate) tree: Node,
    pub(crate) memory: Data,
}

impl LastDiff {
    /// Reads the diff at `path`. One that is missing or empty is that of a first run.
    pub(crate) fn read(store: &dyn StateStore, path: Option<&Path>) -> Result<Self> {
        let name = path.map(|path| path.display().to_string()).unwrap_or_default();
        let bytes = path.map(|path| store.read(path)).transpose()?.flatten().unwrap_or_default();
        let text = String::from_utf8(bytes).map_err(|why| Error::config(why).at(&name))?;
        Self::of(Node::parse(&name, &text)?)
    }

    pub(crate) fn of(tree: Node) -> Result<Self> {
        let Some(node) = tree.get("bulk") else {
            return Ok(Self { tree, memory: Data::default() });
        };
        let memory = node.to_json();
        if memory["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
            return Err(node.error("this diff is from a newer version of bulk; run that version"));
        }
        let memory: Memory = serde_json::from_value(memory).map_err(|why| {
            node.error(format_args!("{why}; remove `bulk` to go on from the cursor in `in` alone"))
        })?;
        Ok(Self { tree, memory: memory.input })
    }

    /// The part of a whole `diff` that is merged into a job.
    pub(crate) fn without_memory(diff: &Value) -> Self {
        Self { tree: Node::from_json("diff", &options(diff)), memory: Data::default() }
    }

    /// The cursors of a job of many tables.
    pub(crate) fn tables(&self) -> Option<&Node> {
        self.tree.get("bulk")?.get("tables")
    }

    /// Whether an earlier run left a cursor in it.
    pub(crate) fn has_cursor(&self) -> bool {
        let options = self.tree.get("in").and_then(Node::entries).unwrap_or_default();
        options.iter().any(|(_, value)| !value.is_null())
    }
}

/// A whole `diff`, less what bulk alone remembers.
pub(crate) fn options(diff: &Value) -> Value {
    json!({ "in": diff["in"], "out": diff["out"] })
}

/// The whole diff for what an input leaves.
pub(crate) fn next_diff(input: Diff) -> Value {
    json!({ "in": input.options, "out": {}, "bulk": Memory { format: FORMAT, input: input.memory } })
}
