//! What an input and an output say of their tables, for a job that has many.

use crate::{Result, Session};

/// An input that stands for several tables. Each is then read by the same plugin, with `table` in
/// place of `tables`.
pub trait TableSource {
    /// How many tables may be read at once.
    fn most_at_once(&self) -> usize;

    /// The tables that a wildcard can match. It changes nothing.
    fn list(&self, session: &Session) -> Result<Vec<Profile>>;
}

/// An output that is one table of a database.
pub trait TableTarget {
    /// The table, and what a load does to it.
    fn destination(&self) -> TargetTable;

    /// How many tables of its database may be loaded at once.
    fn most_at_once(&self) -> usize;

    /// The tables that its database has. It changes nothing.
    fn list(&self, session: &Session) -> Result<Vec<Profile>>;

    /// The names of the table's columns of text, if it exists. It changes nothing.
    fn text_columns(&self, session: &Session) -> Result<Vec<String>>;
}

/// What there is to a table besides its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The exact name.
    pub name: String,
    /// Its server and schema, the same however they are reached.
    pub home: String,
    /// The table that each of its foreign keys points at, unless that is in another schema.
    pub parents: Vec<Option<String>>,
    /// The tables of its schema that it inherits from, whose rows include its own.
    pub ancestors: Vec<String>,
    /// How many indexes it has besides the primary key.
    pub indexes: usize,
    /// How many of its columns have a default.
    pub defaults: usize,
    /// How many of its columns the server computes.
    pub generated: usize,
}

/// The table that an output loads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetTable {
    /// The same for all outputs that reach their tables in the same way.
    pub database: String,
    /// As much of the name as the database keeps.
    pub name: String,
    /// What a load does to the rows that are there.
    pub effect: Effect,
}

/// What a load does to the rows that a target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// They stay, so loading twice repeats rows.
    Appends,
    /// Those with the same keys are updated.
    Merges,
    /// They go.
    Replaces,
}
