//! The wait between taking a bound and reading up to it.

use std::time::{Duration, Instant};

use bulk_core::{Error, Result};

use super::{Pass, key::Key};
use crate::{
    database::PULSE,
    dialect::{Connection, TableName},
};

/// How long a time cursor waits for transactions that have not written to the table yet.
const GRACE: Duration = Duration::from_secs(10);

/// How far ahead of the server's clock a time cursor may be, in seconds.
const FUTURE: i64 = 86_400;

impl Pass<'_> {
    /// Returns `bound` once no more rows can commit below it.
    pub fn settled(
        &self,
        bound: Option<Key>,
        connection: &mut dyn Connection,
    ) -> Result<Option<Key>> {
        if let (Some(table), Some(bound)) = (&self.reader.plan.table, &bound)
            && !self.session.is_preview()
        {
            self.check_clock(connection, &bound[0])?;
            self.wait_for_writers(connection, table)?;
        }
        Ok(bound)
    }

    /// One wrong time far ahead would hide every row until then.
    fn check_clock(&self, connection: &mut dyn Connection, bound: &str) -> Result<()> {
        let column = &self.cursor.columns[0];
        let Some((seconds, is_wall)) = column.seconds(bound) else { return Ok(()) };
        let offset = if is_wall { self.reader.columns.zone.offset_at_local(seconds) } else { 0 };
        if seconds - i64::from(offset) <= connection.now()?.seconds() + FUTURE {
            return Ok(());
        }
        Err(Error::data(format_args!(
            "the column {:?} has {bound}, more than a day ahead of the server's clock, and a cursor \
             there would skip every row until then; correct it, or leave it out with `where`",
            column.field.name
        )))
    }

    fn wait_for_writers(&self, connection: &mut dyn Connection, table: &TableName) -> Result<()> {
        let options = &self.source.options;
        let Some(mut open) = connection.writers(table)? else {
            return options.lookback.as_ref().map(drop).ok_or_else(|| {
                Error::config(
                    "this server cannot show its open transactions (it is a replica, or the user \
                     lacks a privilege), so a row that commits late could be missed; set `lookback` \
                     to how far back such a row may be, or to 0 to accept the risk",
                )
            });
        };
        let (start, is_time) = (Instant::now(), self.cursor.columns[0].is_time());
        let mut has_told = false;
        loop {
            open.retain(|writer| writer.has_written || is_time && start.elapsed() < GRACE);
            let Some(writer) = open.iter().max_by_key(|writer| writer.has_written) else {
                return Ok(());
            };
            if writer.has_written && start.elapsed() >= options.writer_timeout {
                return Err(Error::temporary(format_args!(
                    "{} has a transaction open on the table {table}, whose rows could commit below \
                     the cursor; run again when it has ended, or raise `writer_timeout`",
                    writer.owner
                ))
                .never_retried());
            } else if start.elapsed() > Duration::from_secs(1) && !has_told {
                tracing::info!("waiting for the open transaction of {}", writer.owner);
                has_told = true;
            }
            self.session.sleep((start.elapsed() / 4).clamp(PULSE / 10, PULSE * 5))?;
            if let Some(mut now) = connection.writers(table)? {
                now.retain(|writer| open.iter().any(|earlier| earlier.id == writer.id));
                open = now;
            }
        }
    }
}
