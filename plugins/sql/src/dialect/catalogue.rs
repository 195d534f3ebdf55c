//! What the catalogue says of a table.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::SqlType;

/// A table's exact name, not quoted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableName {
    /// The schema, or in MySQL the database. Only a temporary table has none.
    pub schema: Option<String>,
    /// The name in it.
    pub name: String,
}

impl TableName {
    /// The table called `name` in `schema`.
    pub fn new(schema: impl Into<String>, name: impl Into<String>) -> Self {
        Self { schema: Some(schema.into()), name: name.into() }
    }
}

/// The name alone, as a message shows it.
impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.name)
    }
}

/// A column of a table or of a query's result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// The name.
    pub name: String,
    /// The type.
    pub ty: SqlType,
    /// Whether NULL may be written to it, which it may if the server then picks a number. A
    /// result's columns are all taken as nullable.
    pub nullable: bool,
    /// Whether the server numbers the rows in it, when they come without it.
    pub numbered: bool,
    /// Whether the server computes it, so that it cannot be written.
    pub generated: bool,
}

impl Field {
    /// A nullable column that the server does nothing for.
    pub fn new(name: impl Into<String>, ty: SqlType) -> Self {
        Self { name: name.into(), ty, nullable: true, numbered: false, generated: false }
    }
}

/// A table or a view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// The name, as the catalogue spells it.
    pub name: TableName,
    /// The columns, in order.
    pub fields: Vec<Field>,
    /// The columns of the primary key, in its order.
    pub primary_key: Vec<String>,
    /// The columns of each unique key, the primary one too, that covers all rows and has no
    /// expression.
    pub unique_keys: Vec<Vec<String>>,
    /// The foreign keys of other tables that point at it. An input needs none.
    pub references: Vec<Reference>,
    /// Whether it is a view, which is never dropped or swapped.
    pub is_view: bool,
    /// Whether a rollback takes back what was written to it.
    pub transactional: bool,
    /// Whether nothing would be lost by dropping it and giving its name to a table made by
    /// [`create_twin`](super::Connection::create_twin): no index, grant, trigger, sequence, comment
    /// or dependent object. Then `replace` writes each row once. False is always safe.
    pub twin_is_whole: bool,
}

/// The names by which SQL may do more than it says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hazards {
    /// Views, which stand for other tables.
    pub views: Vec<String>,
    /// Functions and procedures.
    pub routines: Vec<String>,
    /// The tables whose triggers or foreign keys may change others.
    pub triggering: Vec<String>,
    /// The tables in which a rollback takes nothing back.
    pub without_rollback: Vec<String>,
}

/// A foreign key, seen from the table that it points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The table that has it.
    pub table: TableName,
    /// The constraint's name, if it has one.
    pub name: Option<String>,
    /// Whether deleting a row deletes or changes those that point at it.
    pub cascades: bool,
}
