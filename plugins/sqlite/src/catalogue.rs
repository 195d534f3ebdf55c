//! What the schema says of a table.

use std::collections::HashMap;

use bulk_core::plugin::Profile;
use bulk_plugin_sql::dialect::{Field, Reference, Table, TableName};
use rusqlite::{Connection, OptionalExtension, Result, Row};

use crate::types::sql_type;

/// The one schema of a file.
pub(crate) const SCHEMA: &str = "main";

fn rows<T>(
    db: &Connection,
    sql: &str,
    name: &str,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map([name], read)?.collect()
}

pub(crate) fn tables(db: &Connection, prefix: &str) -> Result<Vec<String>> {
    let sql = "SELECT name FROM sqlite_schema \
               WHERE type = 'table' AND substr(name, 1, length(?1)) = ?1 \
               AND substr(name, 1, 7) <> 'sqlite_' ORDER BY name";
    rows(db, sql, prefix, |row| row.get(0))
}

/// A virtual table counts as one, and those that hold its rows do not.
pub(crate) fn profiles(db: &Connection) -> Result<Vec<Profile>> {
    let sql = "SELECT t.name, \
               (SELECT count(*) FROM pragma_index_list(t.name, ?1) WHERE origin <> 'pk'), \
               (SELECT count(dflt_value) FROM pragma_table_xinfo(t.name, ?1)), \
               (SELECT count(*) FROM pragma_table_xinfo(t.name, ?1) WHERE hidden > 1) \
               FROM pragma_table_list AS t WHERE t.schema = ?1 AND t.type = 'table' \
               AND substr(t.name, 1, 7) <> 'sqlite_' \
               UNION ALL SELECT name, 0, 0, 0 FROM pragma_table_list \
               WHERE schema = ?1 AND type = 'virtual'";
    let mut profiles = rows(db, sql, SCHEMA, |row| {
        let count = |at| row.get(at).map(|count: u32| count as usize);
        let (indexes, defaults, generated) = (count(1)?, count(2)?, count(3)?);
        Ok(Profile { name: row.get(0)?, indexes, defaults, generated, ..Profile::default() })
    })?;
    // A foreign key may spell its parent in another letter case.
    let names = profiles.iter().map(|table| (table.name.to_ascii_lowercase(), table.name.clone()));
    let names: HashMap<_, _> = names.collect();
    for table in &mut profiles {
        let sql = "SELECT lower(\"table\") FROM pragma_foreign_key_list(?1, 'main') WHERE seq = 0";
        let parent = |row: &Row<'_>| row.get(0).map(|name: String| names.get(&name).cloned());
        table.parents = rows(db, sql, &table.name, parent)?;
    }
    Ok(profiles)
}

/// The name, whether it is a view, and the statement that made it.
fn entry(db: &Connection, name: &str) -> Result<Option<(String, bool, String)>> {
    let sql = "SELECT name, type = 'view', sql FROM sqlite_schema \
               WHERE type IN ('table', 'view') AND name = ?1 COLLATE NOCASE";
    db.prepare_cached(sql)?.query_row([name], |row| row.try_into()).optional()
}

/// What depends on a table takes searches of the schema, and matters only to one who `writes`.
pub(crate) fn table(db: &Connection, name: &str, writes: bool) -> Result<Option<Table>> {
    // A search of the schema reads all of it, so it is spared where the answer is plain.
    if !db.prepare_cached("SELECT 1 FROM pragma_table_xinfo(?1, 'main')")?.exists([name])? {
        return Ok(None);
    }
    let is_own = name.starts_with("_bulk_");
    let found = if is_own { Some((name.into(), false, String::new())) } else { entry(db, name)? };
    let Some((name, is_view, _)) = found else { return Ok(None) };
    let sql = "SELECT name FROM pragma_table_info(?1, 'main') WHERE pk > 0 ORDER BY pk";
    let primary_key: Vec<String> = rows(db, sql, &name, |row| row.get(0))?;

    let sql = "SELECT name, origin = 'pk' FROM pragma_index_list(?1, 'main') \
               WHERE \"unique\" AND NOT partial";
    let indexes: Vec<(String, bool)> = rows(db, sql, &name, |row| row.try_into())?;
    let mut unique_keys = Vec::new();
    for (index, _) in &indexes {
        let sql = "SELECT name FROM pragma_index_info(?1, 'main') ORDER BY seqno";
        let columns: Vec<Option<String>> = rows(db, sql, index, |row| row.get(0))?;
        unique_keys.extend(columns.into_iter().collect::<Option<Vec<_>>>());
    }
    // A primary key that has no index is the row's own number.
    let is_rowid = !primary_key.is_empty() && indexes.iter().all(|(_, is_primary)| !is_primary);
    unique_keys.extend(is_rowid.then(|| primary_key.clone()));

    let sql = "SELECT name, type, \"notnull\", pk > 0, hidden > 1 \
               FROM pragma_table_xinfo(?1, 'main') WHERE hidden <> 1";
    let fields = rows(db, sql, &name, |row| {
        let (column, declared, not_null, is_key, generated): (String, String, bool, bool, bool) =
            row.try_into()?;
        let numbered = is_key && is_rowid;
        let metadata = db.column_metadata(Some(SCHEMA), name.as_str(), column.as_str()).ok();
        let collation = metadata.and_then(|(_, collation, ..)| collation?.into_string().ok());
        let ty = sql_type(&declared, collation.as_deref());
        Ok(Field { name: column, ty, nullable: !not_null || numbered, numbered, generated })
    })?;
    let is_target = writes && !is_own;
    let references = if is_target { references(db, &name)? } else { Vec::new() };
    let twin_is_whole = is_target && references.is_empty() && definition(db, &name)?.is_some();
    let (name, transactional) = (TableName::new(SCHEMA, name), true);
    Ok(Some(Table {
        name,
        fields,
        primary_key,
        unique_keys,
        references,
        is_view,
        transactional,
        twin_is_whole,
    }))
}

fn references(db: &Connection, name: &str) -> Result<Vec<Reference>> {
    let sql = "SELECT DISTINCT t.name, k.on_delete NOT IN ('NO ACTION', 'RESTRICT') \
               FROM sqlite_schema AS t, pragma_foreign_key_list(t.name, 'main') AS k \
               WHERE t.type = 'table' AND t.sql LIKE '%REFERENCES%' AND t.name <> ?1 \
               AND k.\"table\" = ?1 COLLATE NOCASE";
    rows(db, sql, name, |row| {
        let (table, cascades): (String, bool) = row.try_into()?;
        Ok(Reference { table: TableName::new(SCHEMA, table), name: None, cascades })
    })
}

/// What follows a table's name in its `CREATE TABLE`, if that is all there is to the table and
/// means the same under another name.
pub(crate) fn definition(db: &Connection, name: &str) -> Result<Option<String>> {
    let Some((name, _, sql)) = entry(db, name)? else { return Ok(None) };
    let others = "SELECT 1 FROM sqlite_schema \
                  WHERE tbl_name = ?1 COLLATE NOCASE AND type <> 'table' AND sql IS NOT NULL";
    let words = sql.to_ascii_uppercase();
    let is_plain = words.starts_with("CREATE TABLE")
        && !name.contains('(')
        && !["AUTOINCREMENT", "CHECK", "REFERENCES", "--", "/*"]
            .iter()
            .any(|it| words.contains(it))
        && !db.prepare_cached(others)?.exists([&name])?;
    Ok(sql.find('(').filter(|_| is_plain).map(|start| sql[start..].to_owned()))
}
