//! Drops staging tables: a run's own, and those that dead runs have left.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use bulk_core::{Result, Session};

use super::{
    plan::{Plan, UNJOURNALED},
    staging::Work,
};
use crate::{
    database::PULSE,
    dialect::{Connection, Dialect, TableName},
};

/// How long a clean-up waits for the server to end the connection that made the tables.
const KEEPER_WAIT: Duration = Duration::from_secs(5);

impl Work<'_> {
    /// Waits a while for the connection that made the staging tables to be gone from the server,
    /// which may still be creating one for it.
    pub fn outlast_keeper(&mut self, session: &Session) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < KEEPER_WAIT {
            if self.connection.try_lock(&self.plan.stem)? {
                return self.connection.unlock(&self.plan.stem);
            }
            session.sleep((start.elapsed() / 2).clamp(PULSE / 100, PULSE))?;
        }
        Ok(())
    }

    /// Drops the plan's staging tables.
    pub fn clear(&mut self) -> Result<()> {
        let Plan { target, scratch_schema, stem, .. } = self.plan;
        for schema in BTreeSet::from_iter(target.schema.iter().chain([scratch_schema])) {
            drop_all(self.dialect, self.connection, schema, stem)?;
        }
        Ok(())
    }
}

fn drop_all(
    dialect: &dyn Dialect,
    connection: &mut dyn Connection,
    schema: &str,
    stem: &str,
) -> Result<()> {
    for name in connection.tables(schema, &format!("{stem}_"))? {
        let table = dialect.table(&TableName::new(schema, name));
        connection.execute(&format!("DROP TABLE IF EXISTS {table}"))?;
    }
    Ok(())
}

/// Drops the staging tables in `schema` that have no journal and no live run. Those that cannot be
/// dropped, such as another user's, are left.
pub(super) fn sweep(
    dialect: &dyn Dialect,
    connection: &mut dyn Connection,
    schema: &str,
) -> Result<()> {
    let names = connection.tables(schema, UNJOURNALED)?;
    let stems = names.iter().filter_map(|name| {
        let (id, _) = name.strip_prefix(UNJOURNALED)?.split_once('_')?;
        let is_id = id.len() == 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| format!("{UNJOURNALED}{id}"))
    });
    for stem in stems.collect::<BTreeSet<_>>() {
        if connection.try_lock(&stem)? {
            match drop_all(dialect, connection, schema, &stem) {
                Ok(()) => tracing::info!("dropped the tables {stem}_*, which a dead run left"),
                Err(error) => {
                    tracing::warn!("cannot drop {stem}_*, which a dead run left: {error}")
                }
            }
            connection.unlock(&stem)?;
        }
    }
    Ok(())
}
