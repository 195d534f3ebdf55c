//! The options that every database input has.

use std::time::Duration;

use bulk_core::{
    Error, PluginTask, Result,
    config::{Entries, FromText, Ignored, Spanned},
    convert::TypeName,
    tables::Selection,
    time::{Format, Zone},
};

use crate::convert::ValueType;

#[derive(PluginTask)]
#[task(check = Self::check)]
pub(crate) struct InputOptions {
    /// The table or view to read. A job has either this or `query`.
    pub table: Option<Spanned<String>>,
    /// Many tables, in place of `table`: names and patterns such as `'*'` and `'!audit_*'`, or
    /// mappings of such a `table` and the `in`, `filters` and `out` that differ for it.
    pub tables: Option<Selection>,
    /// The query to read the result of.
    pub query: Option<Spanned<String>>,
    /// What to select from `table`, in SQL. Left out, it is every column.
    pub select: Option<Spanned<String>>,
    /// The condition that rows of `table` must meet, in SQL.
    #[task(rename = "where")]
    pub condition: Option<Spanned<String>>,
    /// The order of the rows of `table`, in SQL.
    pub order_by: Option<Spanned<String>>,
    /// Whether a run with `-c` reads only the rows that earlier runs did not.
    #[task(default)]
    pub incremental: bool,
    /// The columns of the cursor, which grow as rows are written. Left out, the primary key.
    #[task(default)]
    pub incremental_columns: Vec<Spanned<String>>,
    /// The cursor: the greatest values read so far. Each run writes it to the diff.
    pub last_record: Option<Spanned<Vec<String>>>,
    /// Lets `query` be incremental, with `:COLUMN` standing for each value of `last_record`.
    #[task(default)]
    pub use_raw_query_with_incremental: bool,
    /// How far behind the cursor to look for late rows: a duration for a time, or else an amount.
    /// It is required where the server cannot show its open transactions; 0 accepts the risk.
    pub lookback: Option<Spanned<Lookback>>,
    /// How long an incremental run waits for open transactions that have written to the table.
    #[task(default = "10m", operational)]
    pub writer_timeout: Duration,
    /// The zone of timestamp columns that have none.
    pub source_timezone: Option<Zone>,
    /// The zone that times are printed in, and that text is read in, when a column changes type.
    #[task(default = "UTC")]
    pub default_timezone: Zone,
    /// How single columns are read, by name.
    #[task(default)]
    pub column_options: Entries<ColumnReading>,
    /// How the other columns are read, by JDBC type name, such as `NUMERIC`.
    #[task(default)]
    pub default_column_options: Entries<ColumnReading>,
    /// With false, a value that does not fit a column's `type` is rounded or cut.
    #[task(default = true)]
    pub exact: bool,
    /// SQL that is run and committed before the columns are looked up.
    pub before_setup: Option<String>,
    /// SQL that is run before the query, in its transaction.
    pub before_select: Option<String>,
    /// SQL that is run after the query, in its transaction, which commits after the output has.
    pub after_select: Option<String>,
    /// The most connections that read at once.
    #[task(default = 8, range = 1..=256, operational)]
    pub max_connections: usize,
    /// Has no effect: rows always stream.
    fetch_rows: Ignored,
}

/// How one column is read.
#[derive(Clone, Default, PluginTask)]
pub(crate) struct ColumnReading {
    /// The type to give it.
    #[task(rename = "type")]
    pub type_name: Option<TypeName>,
    /// How to fetch it. `string` is the text that the server prints.
    #[task(default = "coalesce")]
    pub value_type: ValueType,
    /// The format of a time that becomes text, or of text that becomes a time.
    pub timestamp_format: Option<Format>,
    /// The zone of that text.
    pub timezone: Option<Zone>,
    /// The digits in all, with `type: decimal`.
    #[task(range = 1..=38)]
    pub precision: Option<u8>,
    /// The digits after the point, with `type: decimal`.
    #[task(range = 0..=38)]
    pub scale: Option<u8>,
    /// With false, a value that does not fit is rounded or cut.
    pub exact: Option<bool>,
}

/// How far behind the cursor rows may still appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookback {
    /// So much of a number, or so many seconds.
    Amount(u64),
    Time(Duration),
}

impl Lookback {
    pub fn is_zero(self) -> bool {
        matches!(self, Self::Amount(0) | Self::Time(Duration::ZERO))
    }
}

impl FromText for Lookback {
    const EXPECTED: &'static str = "a duration such as 10m, or a whole number";

    fn from_text(text: &str) -> Result<Self, String> {
        let time = || Duration::from_text(text).map(Self::Time);
        let lookback = text.parse().map(Self::Amount).or_else(|_| time());
        lookback.map_err(|_| format!("expected {}", Self::EXPECTED))
    }
}

impl InputOptions {
    fn check(&self) -> Result<()> {
        if self.tables.is_some() {
            let one = [&self.table, &self.query].into_iter().flatten().next();
            let message = "this cannot be set with `tables`; keep one of them";
            // The rest is checked in each table's own job.
            return one.map_or(Ok(()), |option| Err(option.error(message)));
        }
        let parts = [&self.table, &self.select, &self.condition, &self.order_by];
        match (&self.query, parts.into_iter().flatten().next()) {
            (Some(_), Some(part)) => {
                return Err(part.error("this cannot be set with `query`; keep one of them"));
            }
            (None, _) if self.table.is_none() => {
                return Err(Error::config("set `table` or `query` to say what is read"));
            }
            _ => {}
        }
        let mut readings = self.column_options.iter().chain(&self.default_column_options);
        if let Some((name, _)) = readings.find(|(_, it)| it.scale > it.precision.or(it.scale)) {
            return Err(name.error("`scale` cannot exceed `precision`"));
        }
        if self.incremental { self.check_cursor() } else { self.check_no_cursor() }
    }

    fn check_no_cursor(&self) -> Result<()> {
        let message = "this needs `incremental: true`";
        let column = self.incremental_columns.first().map(|it| it.error(message));
        let lookback = self.lookback.as_ref().map(|it| it.error(message));
        column.or(lookback).map_or(Ok(()), Err)
    }

    fn check_cursor(&self) -> Result<()> {
        if let Some(order_by) = &self.order_by {
            return Err(
                order_by.error("an incremental input is in its cursor's order; remove this")
            );
        }
        let Some(query) = &self.query else { return Ok(()) };
        if !self.use_raw_query_with_incremental {
            return Err(query.error(
                "to read a query incrementally, write its condition with `:COLUMN` and set \
                 `use_raw_query_with_incremental: true`; or use `table` and `where`",
            ));
        } else if self.incremental_columns.is_empty() || self.last_record.is_none() {
            return Err(query.error(
                "an incremental query needs `incremental_columns`, and a `last_record` to start at",
            ));
        }
        let message = "a query gets only what its own condition selects; look back in that";
        let lookback = self.lookback.as_ref().filter(|lookback| !lookback.is_zero());
        lookback.map_or(Ok(()), |lookback| Err(lookback.error(message)))
    }

    pub fn hooks(&self) -> impl Iterator<Item = &str> {
        let hooks = [&self.before_setup, &self.before_select, &self.after_select];
        hooks.into_iter().filter_map(Option::as_deref)
    }
}
