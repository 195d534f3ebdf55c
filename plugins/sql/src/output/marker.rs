//! The proof of a commit: a row in `_bulk_commits`, written in the transaction of the rows.
//!
//! Where DDL commits by itself there are two complications. A swap cannot share a transaction
//! with the marker, so the same `RENAME` gives a witness table its name. And `after_load` may
//! commit the rows before it is through, so the marker also says whether it has finished.

use bulk_core::{Result, Session};

use super::staging::Work;
use crate::{
    database::PULSE,
    dialect::{Connection, TableName},
    names::digest,
};

const MARKERS: &str = "_bulk_commits";

/// The name of this user's own table of markers in `schema`, if the usual one is another's.
pub(super) fn own_markers(connection: &mut dyn Connection, schema: &str) -> Result<Option<String>> {
    let user = connection.shut_out(&TableName::new(schema, MARKERS))?;
    Ok(user.map(|user| format!("{MARKERS}_{:016x}", digest([Some(user.as_bytes())]))))
}

/// How far a transaction has been published.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Published {
    Not,
    /// The rows show, and nothing else is done.
    Swapped,
    /// The rows show and the marker is written, but `after_load` may not have run to its end.
    Marked,
    Wholly,
}

impl Work<'_> {
    fn markers(&self) -> TableName {
        TableName::new(
            &self.plan.scratch_schema,
            self.plan.own_markers.as_deref().unwrap_or(MARKERS),
        )
    }

    /// The table whose existence shows that a swap has been made.
    pub fn witness(&self) -> TableName {
        self.plan.beside_target("done")
    }

    /// The lock that is held to publish to the target, or to ask what has been.
    pub fn publishing_lock(&self) -> String {
        let TableName { schema, name } = &self.plan.target;
        format!(
            "_bulk_p{:016x}",
            digest([schema.as_deref(), Some(name)].map(|it| it.map(str::as_bytes)))
        )
    }

    /// The answer holds only under the publishing lock, which the server takes from a lost
    /// connection once it has settled that one's transaction.
    pub fn published(&mut self) -> Result<Published> {
        let markers = self.markers();
        if self.connection.table(&markers)?.is_some() {
            let (markers, id) = (self.dialect.table(&markers), self.dialect.string(&self.plan.id));
            let sql = format!("SELECT finished FROM {markers} WHERE id = {id}");
            if let Some(row) = self.connection.query(&sql)?.first() {
                let is_finished = row[0].as_deref() == Some("1");
                return Ok(if is_finished { Published::Wholly } else { Published::Marked });
            }
        }
        let has_witness = !self.dialect.features().transactional_ddl
            && self.connection.table(&self.witness())?.is_some();
        Ok(if has_witness { Published::Swapped } else { Published::Not })
    }

    /// Creates the table of markers if it is missing.
    pub fn make_room_for_marker(&mut self, session: &Session) -> Result<()> {
        let markers = self.markers();
        if self.connection.table(&markers)?.is_some() {
            return Ok(());
        }
        // Two runs that create it at once could collide in the catalogue.
        while !self.connection.try_lock(MARKERS)? {
            session.sleep(PULSE / 10)?;
        }
        self.connection.execute(&format!(
            "CREATE TABLE IF NOT EXISTS {} (id VARCHAR(32) NOT NULL PRIMARY KEY, \
             started VARCHAR(32) NOT NULL, loaded BIGINT NOT NULL, finished SMALLINT NOT NULL)",
            self.dialect.table(&markers)
        ))?;
        self.connection.unlock(MARKERS)
    }

    pub fn mark(&mut self, session: &Session, rows: u64) -> Result<()> {
        let started = jiff::Timestamp::from_second(session.time().seconds()).unwrap_or_default();
        self.connection.execute(&format!(
            "INSERT INTO {} (id, started, loaded, finished) VALUES ({}, '{started}', {rows}, {})",
            self.dialect.table(&self.markers()),
            self.dialect.string(&self.plan.id),
            u8::from(!self.plan.has_after_load())
        ))
    }

    /// Notes that `after_load` has been run.
    pub fn mark_finished(&mut self) -> Result<()> {
        let (markers, id) =
            (self.dialect.table(&self.markers()), self.dialect.string(&self.plan.id));
        self.connection.execute(&format!("UPDATE {markers} SET finished = 1 WHERE id = {id}"))
    }
}
