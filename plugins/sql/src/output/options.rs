//! The options that every database output has.

use std::time::Duration;

use bulk_core::{
    Error, PluginTask, Result, RetryPolicy,
    config::{Entries, Ignored, Spanned},
    time::{Format, Zone},
};
use serde::{Deserialize, Serialize};

use crate::{convert::ValueType, dialect::Isolation};

#[derive(PluginTask)]
#[task(check = Self::check)]
pub(crate) struct OutputOptions {
    /// The table to load. It is created if it is missing.
    pub table: Spanned<String>,
    /// What becomes of the rows that the table has.
    pub mode: Spanned<Mode>,
    /// The columns that rows are merged on. Left out, the table's own key.
    pub merge_keys: Option<Spanned<Vec<String>>>,
    /// The `COLUMN = EXPRESSION`s that update a merged row. Left out, every column is overwritten.
    #[task(default)]
    pub merge_rule: Vec<String>,
    /// What to do about input columns that the table lacks. Left out, they stop the job, or in
    /// `replace` mode make the table anew.
    pub unmatched_columns: Option<Unmatched>,
    /// How single columns are created and written, by name.
    #[task(default)]
    pub column_options: Entries<ColumnWriting>,
    /// The zone whose wall clock goes into columns that have none, and that text is read in.
    pub default_timezone: Option<Zone>,
    /// With false, a value that does not fit its column is rounded or cut.
    #[task(default = true)]
    pub exact: bool,
    /// SQL that goes inside the parentheses of `CREATE TABLE`, after the columns.
    pub create_table_constraint: Option<String>,
    /// SQL that goes after the parentheses of `CREATE TABLE`.
    pub create_table_option: Option<String>,
    /// SQL that is run before the rows go in, in their transaction.
    pub before_load: Option<Spanned<String>>,
    /// SQL that is run after the rows have gone in, in their transaction.
    pub after_load: Option<String>,
    /// Whether `replace` and `truncate_insert` may empty the table when there are no rows.
    #[task(default)]
    pub allow_empty: bool,
    /// `replace` lets an incremental run replace the rows of the runs before it.
    pub if_exists: Option<IfExists>,
    /// Whether emptying the table may delete or change rows of others, through their foreign keys.
    #[task(default)]
    pub cascade: bool,
    /// The isolation level of the transaction. Left out, it is the server's.
    pub transaction_isolation: Option<Isolation>,
    /// The schema, or in MySQL the database, for staging tables and `_bulk_commits`.
    #[task(alias = "temp_database")]
    pub temp_schema: Option<String>,
    /// The most connections that are open at once.
    #[task(default = 8, range = 2..=256, operational)]
    pub max_connections: usize,
    /// How many times a direct mode sends rows again that a deadlock has turned back.
    #[task(default = 12, operational)]
    retry_limit: u32,
    /// The wait before the first of those, in milliseconds. It doubles each time.
    #[task(default = 1000, operational)]
    retry_wait: u64,
    /// The longest of those waits, in milliseconds.
    #[task(default = 1_800_000, operational)]
    max_retry_wait: u64,
    /// Has no effect.
    batch_size: Ignored,
}

/// How rows go into a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    /// Adds the rows, all at once.
    Insert,
    /// Deletes the table's rows and adds these, all at once.
    TruncateInsert,
    /// Replaces the rows, and the table itself if its columns do not fit.
    Replace,
    /// Updates the rows whose keys are there and adds the rest, all at once.
    Merge,
    /// Adds the rows as they come. Those of a failed run stay.
    InsertDirect,
    /// Merges the rows as they come. Those of a failed run stay.
    MergeDirect,
}

impl Mode {
    pub fn is_direct(self) -> bool {
        matches!(self, Self::InsertDirect | Self::MergeDirect)
    }

    pub fn merges(self) -> bool {
        matches!(self, Self::Merge | Self::MergeDirect)
    }

    pub fn empties(self) -> bool {
        matches!(self, Self::TruncateInsert | Self::Replace)
    }
}

/// What to do about input columns that the table lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
pub(crate) enum Unmatched {
    /// Stop the job.
    Error,
    /// Leave them out.
    Ignore,
    /// Add them to the table.
    Add,
}

/// What an incremental run may do to the rows of the runs before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
pub(crate) enum IfExists {
    /// Replace them.
    Replace,
}

/// How one column is created and written.
#[derive(Clone, Default, PluginTask)]
pub(crate) struct ColumnWriting {
    /// Its type in SQL, if it is created.
    #[task(rename = "type")]
    pub declaration: Option<String>,
    /// What to convert it to on the way. `pass` leaves text to the server, and `null` writes NULL.
    #[task(default = "coerce")]
    pub value_type: ValueType,
    /// The format of a time that becomes text, or of text that becomes a time.
    pub timestamp_format: Option<Format>,
    /// The zone whose wall clock is written.
    pub timezone: Option<Zone>,
    /// With false, a value that does not fit is rounded or cut.
    pub exact: Option<bool>,
}

impl OutputOptions {
    fn check(&self) -> Result<()> {
        match (&self.before_load, &self.merge_keys) {
            (Some(hook), _) if *self.mode == Mode::Replace => Err(hook.error(
                "`replace` has no moment before the load; use `after_load`, or `truncate_insert`",
            )),
            (_, Some(keys)) if keys.is_empty() && self.mode.merges() => {
                Err(keys.error("name at least one column, or leave this out"))
            }
            _ if self.table.is_empty() => Err(Error::config("`table` cannot be empty")),
            _ => Ok(()),
        }
    }

    /// Whether the job has its own say in how the table is defined.
    pub fn defines_table(&self) -> bool {
        self.create_table_constraint.is_some()
            || self.create_table_option.is_some()
            || self.column_options.iter().any(|(_, column)| column.declaration.is_some())
    }

    pub fn retry_policy(&self) -> RetryPolicy {
        RetryPolicy {
            limit: self.retry_limit,
            first_wait: Duration::from_millis(self.retry_wait),
            max_wait: Duration::from_millis(self.max_retry_wait),
        }
    }
}
