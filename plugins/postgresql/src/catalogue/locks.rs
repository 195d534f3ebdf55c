//! What the server's locks say of who reads and writes a table.

use bulk_core::Result;
use bulk_plugin_sql::dialect::{TableName, Writer};

use super::{ask, oid};
use crate::{string, wire::Wire};

/// The key of a shared advisory lock that every connection of bulk holds, to be known by.
pub(crate) const BADGE: i32 = i32::from_be_bytes(*b"bulk");

/// What changes when this transaction takes rows from the table `oid` that it may not have seen. A
/// table gets a new file when it is truncated, and has none once it is dropped.
const STAMP: &str = "concat(pg_relation_filenode(oid), ' ', CASE WHEN is_unguarded THEN \
    pg_stat_get_xact_tuples_deleted(oid) + pg_stat_get_xact_tuples_updated(oid) END)";

/// The start of a query, in which `source` lists what the rows of `table` come from.
fn sources(table: Option<&TableName>) -> String {
    format!(include_str!("sources.sql"), table = table.map_or("NULL::oid".into(), oid))
}

pub(crate) fn writers(wire: &mut Wire, table: &TableName) -> Result<Option<Vec<Writer>>> {
    let sql = format!(include_str!("writers.sql"), sources = sources(Some(table)), badge = BADGE);
    let writers = ask::<Vec<(String, String, bool)>>(wire, &sql)?.pop();
    let writer = |(id, owner, has_written)| Writer { id, owner, has_written };
    Ok(writers.map(|writers| writers.into_iter().map(writer).collect()))
}

/// The statement that keeps writers from the tables that `words` name, if they name any. A snapshot
/// does not keep `TRUNCATE` from the rows that commit after it.
pub(crate) fn bar_writers(wire: &mut Wire, words: &[&str]) -> Result<String> {
    if words.is_empty() {
        return Ok(String::new());
    }
    wire.value(&format!(
        "SELECT 'LOCK TABLE ' || string_agg(c.oid::regclass::text, ', ' ORDER BY c.oid)
             || ' IN SHARE ROW EXCLUSIVE MODE'
         FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, CAST(ARRAY[{}] AS text[]) AS words
         WHERE lower(relname) = ANY (words) AND relkind IN ('r', 'p')
           AND (pg_table_is_visible(c.oid) OR lower(nspname) = ANY (words))
           AND has_table_privilege(c.oid, 'TRUNCATE')",
        Vec::from_iter(words.iter().map(|word| string(word))).join(", ")
    ))
}

pub(crate) fn watch_reads(
    wire: &mut Wire,
    unguarded: Option<&TableName>,
) -> Result<Option<String>> {
    const BEGAN: &str = "extract(epoch FROM transaction_timestamp())::text";
    let sql = format!(include_str!("reads.sql"), sources = sources(unguarded), stamp = STAMP);
    let row = |(oid, name, is_unguarded, stamp): (u32, String, bool, String)| {
        format!("({oid}::oid, {}, {is_unguarded}, {})", string(&name), string(&stamp))
    };
    let rows: Vec<_> = ask(wire, &sql)?.into_iter().map(row).collect();
    // Once a hook has committed, there is nothing left to roll back.
    let began = string(&wire.value(&format!("SELECT {BEGAN}"))?);
    Ok((!rows.is_empty()).then(|| {
        format!(
            "SELECT name FROM (VALUES {}) AS watched (oid, name, is_unguarded, stamp)
             WHERE stamp <> {STAMP} AND {BEGAN} = {began}",
            rows.join(", ")
        )
    }))
}
