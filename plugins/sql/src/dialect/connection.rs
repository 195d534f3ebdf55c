//! One connection to a database.

use bulk_core::{Error, PluginTask, Result, Type, page::Timestamp, plugin::Profile, time::Zone};
use serde::{Deserialize, Serialize};

use super::{
    Batch, Class, Field, Hazards, Load, NewColumn, Read, RowEncoder, SqlType, Table, TableName,
};

/// A connection. Its calls block, and it moves between threads. Dropping it must not block for
/// long, and ends its transaction and its locks.
pub trait Connection: Send {
    /// Runs one or more statements, with `;` between them, and throws away any rows.
    fn execute(&mut self, sql: &str) -> Result<()>;

    /// Runs a query with a small result, and returns each value as text.
    fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>>;

    /// Whether the connection still answers, by asking, even in a transaction that has failed.
    /// After an error, this tells a statement that was refused from one whose fate is unknown.
    fn is_alive(&mut self) -> bool;

    /// A way for another thread to stop the statement that this connection is running.
    fn interrupter(&self) -> Interrupt;

    /// Starts a transaction. Where DDL commits it, the next statement starts another like it, so
    /// that nothing else commits before [`commit`](Self::commit).
    fn begin(&mut self, transaction: Transaction<'_>) -> Result<()>;

    /// Starts another transaction like the last, if a hook has ended that one with a statement of
    /// its own. Outside [`begin`](Self::begin) and its end, this does nothing.
    fn carry_on(&mut self) -> Result<()>;

    /// Commits, durably. After this, each statement commits by itself again.
    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT")
    }

    /// Rolls back, and succeeds if no transaction is open.
    fn rollback(&mut self) -> Result<()> {
        self.execute("ROLLBACK")
    }

    /// Takes the lock called `name`, of up to 40 ASCII letters, digits and `_`, unless another
    /// connection has it. It lasts, across transactions, until [`unlock`](Self::unlock) or until
    /// the server has ended the connection and settled its transaction.
    fn try_lock(&mut self, name: &str) -> Result<bool>;

    /// Lets go of a lock that this connection has.
    fn unlock(&mut self, name: &str) -> Result<()>;

    /// The schema that the job's table is in.
    fn schema(&self) -> &str;

    /// The server's clock.
    fn now(&mut self) -> Result<Timestamp>;

    /// The zone of timestamps that have none, unless the job names one. It is asked only for such
    /// columns. `None` is a database that does not say: it is taken as UTC, except that an input
    /// on a machine in another zone stops and asks.
    fn zone(&mut self) -> Result<Option<Zone>>;

    /// Fails if the rows of `table`, or else of a query, cannot be compared exactly with this instant.
    fn check_instant(&mut self, _utc: &str, _table: Option<&TableName>) -> Result<()> {
        Ok(())
    }

    /// The names of the tables in `schema` that start with `prefix`, without views and partitions.
    fn tables(&mut self, schema: &str, prefix: &str) -> Result<Vec<String>>;

    /// What tells the server and its database from any other, by whatever name it is reached.
    fn home(&mut self) -> Result<String> {
        Ok(String::new())
    }

    /// What there is to each of the [`tables`](Self::tables) of the job's schema.
    fn profiles(&mut self) -> Result<Vec<Profile>> {
        let schema = self.schema().to_owned();
        let names = self.tables(&schema, "")?.into_iter();
        Ok(names.map(|name| Profile { name, ..Profile::default() }).collect())
    }

    /// The table or view that this name, quoted, would mean. It sees the open transaction's work.
    fn table(&mut self, name: &TableName) -> Result<Option<Table>>;

    /// The name of this user, if `table` exists and the user may not both read and write it.
    fn shut_out(&mut self, _table: &TableName) -> Result<Option<String>> {
        Ok(None)
    }

    /// Whether the server refuses to create a table that has no primary key.
    fn demands_keys(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// The columns of a query's result, without running it.
    fn describe(&mut self, sql: &str) -> Result<Vec<Field>>;

    /// The type to declare a new column with, which holds every value of its type if any does.
    fn declare(&mut self, column: NewColumn<'_>) -> Result<String>;

    /// The class in which `values` are written to a column of type `ty`, if such a column takes
    /// values of any type as they are.
    fn class_for(&self, ty: &SqlType, _values: Type) -> Class {
        ty.class
    }

    /// Creates `twin`, empty, with the definition of a `table` whose
    /// [`twin_is_whole`](Table::twin_is_whole).
    fn create_twin(&mut self, table: &Table, _twin: &TableName) -> Result<()> {
        Err(Error::bug(format_args!("this database cannot make a twin of {}", table.name)))
    }

    /// Renames tables, each within its schema, from the first name to the second, in order and all
    /// or none. Indexes and sequences that are named after a table follow it.
    fn rename(&mut self, tables: &[(&TableName, &TableName)]) -> Result<()>;

    /// Empties `tables` in the open transaction, if it has a better way than a `DELETE` of each in
    /// turn, and says whether it had. They may point at each other, and no other table points at them.
    fn empty_all(&mut self, _tables: &[&TableName]) -> Result<bool> {
        Ok(false)
    }

    /// Lets a statement insert rows into `table` that point at later ones, if that takes anything,
    /// and says whether it did. Then [`check_keys`](Self::check_keys) follows the statement.
    fn defer_keys(&mut self, _table: &TableName) -> Result<bool> {
        Ok(false)
    }

    /// Makes the checks that [`defer_keys`](Self::defer_keys) has put off, and resumes checking.
    fn check_keys(&mut self, _table: &TableName) -> Result<()> {
        Ok(())
    }

    /// Has the sequences that number the rows of `table` go on after its greatest values, if the
    /// server does not see to that.
    fn advance_sequences(&mut self, _table: &TableName) -> Result<()> {
        Ok(())
    }

    /// Has the planner learn about some columns of a table that was just filled, if it needs telling.
    fn analyze(&mut self, _table: &TableName, _columns: &[&str]) -> Result<()> {
        Ok(())
    }

    /// Has the planner find rows by an index for the rest of the transaction, if it needs telling.
    fn prefer_indexes(&mut self) -> Result<()> {
        Ok(())
    }

    /// Runs a query in the open transaction, and hands its rows to `sink` as they come, in order,
    /// in batches that end with the row that fills [`BATCH_BYTES`](super::BATCH_BYTES). `sink` may
    /// block. Its error is returned at once, and the connection is then dropped.
    fn read(
        &mut self,
        read: Read<'_>,
        sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
    ) -> Result<()>;

    /// Cuts a table into ranges of about `bytes` each, that other connections can read in the
    /// snapshot of the open transaction. `None` if it is small, or cannot be cut.
    fn split(&mut self, _table: &TableName, _bytes: u64) -> Result<Option<Split>> {
        Ok(None)
    }

    /// The other transactions that are open at this very moment and could yet commit rows to
    /// `table`, which may be a view. `None` if the server cannot show them.
    fn writers(&mut self, table: &TableName) -> Result<Option<Vec<Writer>>>;

    /// The hazards in the job's schema, and in those that are among `words`. They are needed only
    /// where a snapshot does not bind a hook, and [`watch_reads`](Self::watch_reads) cannot tell.
    fn hazards(&mut self, _words: &[&str]) -> Result<Hazards> {
        Ok(Hazards::default())
    }

    /// A query for later in the open transaction. It names the tables that have been read by now,
    /// and have since been emptied of rows that may not have been seen. If the transaction has no
    /// snapshot, that goes for any change to the rows of the table that is `unguarded`.
    fn watch_reads(&mut self, _unguarded: Option<&TableName>) -> Result<Option<String>> {
        Ok(None)
    }

    /// An encoder of rows that have these `fields`, for any connection to this server.
    fn encoder(&mut self, fields: &[Field]) -> Result<Box<dyn RowEncoder>>;

    /// Writes a block, all or none of it: within the open transaction, or else as one of its own.
    /// A row that the server skips, changes or warns of is an error.
    fn load(&mut self, load: Load<'_>) -> Result<()>;
}

/// Stops a running statement, if it can, within a few seconds.
pub type Interrupt = Box<dyn Fn() + Send + Sync>;

/// What a transaction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transaction<'a> {
    /// Reading, with every query in one snapshot that is no older than the transaction. Hooks may
    /// write in it.
    Read,
    /// Reading rows that a hook will then change or delete, which must not reach rows that others
    /// commit meanwhile. It may truncate or drop the tables whose names, in lower case, are among these.
    Claim(&'a [&'a str]),
    /// Reading in the [`Split::snapshot`] of another connection.
    Join(&'a str),
    /// Writing, at this level or else the server's.
    Write(Option<Isolation>),
}

/// How far a transaction is kept from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// It may see what others have not committed.
    ReadUncommitted,
    /// Each statement sees what was committed before it.
    ReadCommitted,
    /// It sees what was committed before it.
    RepeatableRead,
    /// It runs as if alone.
    Serializable,
}

impl Isolation {
    /// The words that follow `ISOLATION LEVEL`.
    pub fn sql(self) -> &'static str {
        match self {
            Self::ReadUncommitted => "READ UNCOMMITTED",
            Self::ReadCommitted => "READ COMMITTED",
            Self::RepeatableRead => "REPEATABLE READ",
            Self::Serializable => "SERIALIZABLE",
        }
    }
}

/// A table, cut into ranges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// What other connections [`Join`](Transaction::Join), while this transaction is open.
    pub snapshot: String,
    /// Conditions for `WHERE`, in the table's order, of which each row meets exactly one.
    pub ranges: Vec<String>,
}

/// An open transaction of another connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Writer {
    /// What tells it from every other transaction, for as long as it is open.
    pub id: String,
    /// Who it is, for a message: `process 4711 of user app`. It holds no SQL.
    pub owner: String,
    /// Whether it has, or may have, written to the table or drawn from its sequence. Those are
    /// waited for to the end. The rest, which leave out bulk's own, get a few seconds if the cursor
    /// is a time, since their rows would bear the time at which they began.
    pub has_written: bool,
}
