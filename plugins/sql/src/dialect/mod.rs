//! What a database has to supply: a [`Dialect`], which spells SQL and makes [`Connection`]s.
//!
//! A dialect knows its server's types, catalogue, errors and fastest way to move rows. It knows
//! nothing of modes, cursors, hooks, staging or markers, which reach it as plain SQL.
//!
//! # Errors
//!
//! An error holds the server's own message, with its detail, and never a password or the text of
//! a statement. Its kind says what to do:
//!
//! | Kind | For |
//! |---|---|
//! | config | credentials, TLS, privileges, syntax, a missing database, table or column |
//! | data | a constraint, a value that the server refuses or warns of, an exception in a trigger |
//! | temporary | the network, a timeout, a deadlock, a shutdown, a lack of room or of connections |

#[cfg(feature = "async")]
mod caller;
mod catalogue;
mod connection;
mod rows;
mod text;
mod types;

use std::time::Duration;

use bulk_core::{Result, Session};
#[cfg(feature = "async")]
pub use caller::Caller;
pub use catalogue::{Field, Hazards, Reference, Table, TableName};
pub use connection::{Connection, Interrupt, Isolation, Split, Transaction, Writer};
pub use rows::{BATCH_BYTES, Batch, Form, Load, Read, RowEncoder, refuse};
pub use text::{brief, like_prefix};
pub use types::{Class, NewColumn, SqlType};

/// One kind of database, with the options that say how to reach it.
pub trait Dialect: Send + Sync + 'static {
    /// What the database can do.
    fn features(&self) -> Features;

    /// Opens a connection, on which each statement commits by itself, and changes nothing.
    fn connect(&self, session: &Session, purpose: Purpose) -> Result<Box<dyn Connection>>;

    /// The file that the database is, if it is one, spelled the same way for every path to it.
    fn file(&self) -> Option<String> {
        None
    }

    /// A name as an identifier.
    fn quote(&self, name: &str) -> String {
        format!("\"{}\"", name.replace('"', "\"\""))
    }

    /// As much of a name as the server keeps, if it cuts long ones short.
    fn kept_name<'a>(&self, name: &'a str) -> &'a str {
        name
    }

    /// What follows the type of an integer primary key, for the server to number rows that lack it.
    fn numbering(&self) -> &'static str {
        ""
    }

    /// A text as a literal, whatever the server's settings are.
    fn string(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    /// A literal that compares with a column of type `ty` as its own values do, and by its index.
    ///
    /// It is asked for what is neither a number nor a boolean. `value` is text, `2024-01-02`, or
    /// `2024-01-02 03:04:05.678901`, which is in UTC if the type is zoned.
    fn literal(&self, value: &str, _ty: &SqlType) -> String {
        self.string(value)
    }

    /// The condition that `column` stands to an instant as `operator` says, if comparing it with a
    /// [`literal`](Self::literal) is not exact. The operator is `<`, `<=`, `>` or `>=`.
    fn compare_instant(&self, _column: &str, _operator: &str, _utc: &str) -> Option<String> {
        None
    }

    /// The clause that makes an `INSERT` of `columns` update the row that it collides with on any
    /// unique key, with the job's `rule` or else all of `columns`. Rows apply in order.
    ///
    /// Without one, rows are merged on chosen keys, by `UPDATE ... FROM` and then `INSERT`.
    fn upsert_clause(&self, _columns: &[&str], _rule: &[String]) -> Option<String> {
        None
    }
}

impl dyn Dialect {
    /// A table's name, quoted.
    pub fn table(&self, table: &TableName) -> String {
        match &table.schema {
            Some(schema) => format!("{}.{}", self.quote(schema), self.quote(&table.name)),
            None => self.quote(&table.name),
        }
    }

    /// Names, quoted and joined by commas.
    pub fn list(&self, names: impl IntoIterator<Item: AsRef<str>>) -> String {
        names.into_iter().map(|name| self.quote(name.as_ref())).collect::<Vec<_>>().join(", ")
    }
}

/// The ways in which databases differ that the shared code has to mind.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    /// The plugin's name.
    pub name: &'static str,
    /// Whether `CREATE`, `DROP` and `ALTER` are part of a transaction. If not, they commit it.
    pub transactional_ddl: bool,
    /// The most connections that are worth loading one table over.
    pub max_loaders: usize,
    /// Whether a table shows its rows in the order of their insertion, which must then be kept.
    pub keeps_order: bool,
    /// Whether dates and times are stored and compared as text, so that a cursor keeps that text.
    pub times_are_text: bool,
    /// Whether a cursor that follows the primary key takes its columns in the order of their names.
    pub sorts_key_by_name: bool,
    /// The words that create a table whose rows need not survive a crash of the server.
    pub create_scratch: &'static str,
    /// What stands before `SELECT` in an `INSERT` that may give values to identity columns.
    pub insert_override: &'static str,
}

/// What a connection is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// An input, whose hooks may write.
    Input,
    /// An output. A value that does not fit is an error on it, however lax the server is.
    Output {
        /// How long a statement may wait for a lock on a row or a table, if not as the server says.
        lock_wait: Option<Duration>,
    },
}
