//! What a run will do to its table: every name and every choice, as plain data.

use std::time::Duration;

use bulk_core::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

use super::{family::Family, options::Mode, script::Script};
use crate::dialect::{Connection, Dialect, Isolation, Purpose, TableName};

/// How the names of a transaction's tables start, if it has no journal and so may be swept.
pub(super) const UNJOURNALED: &str = "_bulk_t";

/// How they start if only its journal may remove them.
pub(super) const JOURNALED: &str = "_bulk_j";

/// How long the output waits for a lock that the job's own input may be holding.
const OWN_LOCK_WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub id: String,
    /// How the names of all its staging tables start.
    pub stem: String,
    pub mode: Mode,
    pub target: TableName,
    /// Where the loose table and the markers are.
    pub scratch_schema: String,
    /// The table of markers, if this user may not use the usual one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_markers: Option<String>,
    /// The columns that are loaded.
    pub columns: Vec<Loaded>,
    /// The table that is made to take the target's name, if there is one.
    pub successor: Option<Successor>,
    /// The table in which rows wait with their tags, unless they go straight into the successor
    /// or the target.
    pub loose: Option<Definition>,
    /// The columns that rows are merged on, unless any unique key will do.
    pub merge_keys: Option<Vec<String>>,
    /// Whether the rows must go in in the input's order, which that of the loose table may not be.
    pub sorts: bool,
    /// It is never written. A stored plan that does have the text is carried out by that.
    #[serde(flatten, skip_serializing)]
    pub script: Script,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script_digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_load_digest: Option<String>,
    pub isolation: Option<Isolation>,
    pub allow_empty: bool,
    /// The input holds locks until the output has published.
    pub input_holds_locks: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub family: Option<Family>,
}

/// A column that is loaded.
#[derive(Serialize, Deserialize)]
pub(super) struct Loaded {
    /// Where it is in the input.
    pub source: usize,
    /// Its name in the table.
    pub name: String,
    /// Its type, if it is to be added to the table.
    pub added: Option<String>,
}

/// How the table that is to take the target's name is made.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Successor {
    /// As the target is.
    Twin,
    /// From these columns and this key, and what the job adds to them.
    Defined(String),
}

/// A table to create.
#[derive(Serialize, Deserialize)]
pub(super) struct Definition {
    pub table: TableName,
    /// The type of each loaded column, unless they are the successor's.
    pub declarations: Option<Vec<String>>,
}

impl Plan {
    pub fn purpose(&self) -> Purpose {
        purpose(self.input_holds_locks)
    }

    /// `error`, or the job's own fault if it is probably a wait for a lock of the job's input.
    pub fn blame(&self, connection: &mut dyn Connection, error: Error) -> Error {
        let is_refusal = error.kind() == ErrorKind::Temporary
            && error.message().to_ascii_lowercase().contains("lock");
        if !(self.input_holds_locks && is_refusal && connection.is_alive()) {
            return error;
        }
        Error::config(error).note(
            "The input's `after_select` keeps its locks until the output has committed. If they are \
             on a table that the output changes, move the statement to `out.after_load`.",
        )
    }

    /// A staging table in the target's own schema, from which a rename cannot take it.
    pub fn beside_target(&self, role: &str) -> TableName {
        TableName { name: format!("{}_{role}", self.stem), ..self.target.clone() }
    }

    pub fn scratch(&self, role: &str) -> TableName {
        TableName::new(&self.scratch_schema, format!("{}_{role}", self.stem))
    }

    pub fn successor_name(&self) -> TableName {
        self.beside_target("new")
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The clause by which the dialect merges rows, if they are merged and it has one.
    pub fn upsert_clause(&self, dialect: &dyn Dialect) -> Option<String> {
        let clause =
            dialect.upsert_clause(&self.names().collect::<Vec<_>>(), &self.script.merge_rule);
        clause.filter(|_| self.mode.merges())
    }
}

pub(super) fn purpose(input_holds_locks: bool) -> Purpose {
    Purpose::Output { lock_wait: input_holds_locks.then_some(OWN_LOCK_WAIT) }
}
