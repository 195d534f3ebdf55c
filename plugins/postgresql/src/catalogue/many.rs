//! What a job of many tables asks.

use bulk_core::{Result, plugin::Profile};
use bulk_plugin_sql::dialect::TableName;

use super::{ask, oid};
use crate::{qualified, string, wire::Wire};

pub(crate) fn profiles(wire: &mut Wire, schema: &str) -> Result<Vec<Profile>> {
    let sql = format!(include_str!("profiles.sql"), schema = string(schema));
    let profile = |(name, parents, ancestors, indexes, defaults, generated)| Profile {
        name,
        parents,
        ancestors,
        indexes,
        defaults,
        generated,
        ..Profile::default()
    };
    Ok(ask(wire, &sql)?.into_iter().map(profile).collect())
}

pub(crate) fn advance_sequences(wire: &mut Wire, table: &TableName) -> Result<()> {
    let sql = format!(include_str!("sequences.sql"), table = oid(table));
    for (sequence, statement) in ask::<(String, Option<String>)>(wire, &sql)? {
        match statement {
            Some(statement) => wire.execute(&statement)?,
            None => tracing::warn!(
                "the sequence {sequence} may be behind the keys of {table}; to have it advanced, \
                 grant SELECT and UPDATE on it"
            ),
        }
    }
    Ok(())
}

/// Truncates a parent and its children, if this user may. A `DELETE` of each parent row would search
/// the children, whose rows are still on their pages.
pub(crate) fn truncate(wire: &mut Wire, tables: &[&TableName]) -> Result<bool> {
    let may = tables.iter().map(|it| format!("has_table_privilege({}, 'TRUNCATE')", oid(it)));
    if tables.len() == 1
        || wire.value(&format!("SELECT {}", Vec::from_iter(may).join(" AND ")))? != "t"
    {
        return Ok(false);
    }
    let names: Vec<_> = tables.iter().map(|table| qualified(table)).collect();
    wire.execute(&format!("TRUNCATE {}", names.join(", "))).map(|()| true)
}
