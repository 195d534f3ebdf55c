//! What the server says of its tables and types.
//!
//! Each question is one round trip. The longer ones are in the `.sql` files beside this one.

mod locks;
mod many;

use std::collections::HashSet;

use bulk_core::{Error, Result};
use bulk_plugin_sql::dialect::{
    Class, Field, NewColumn, Reference, Split, Table, TableName, like_prefix,
};
use serde::{Deserialize, de::DeserializeOwned};

pub(crate) use self::{
    locks::{BADGE, bar_writers, watch_reads, writers},
    many::{advance_sequences, profiles, truncate},
};
use crate::{
    qualified, string,
    types::{self, Described, Money, without_collation},
    wire::Wire,
};

/// Runs a query whose rows are each one JSON value.
fn ask<T: DeserializeOwned>(wire: &mut Wire, sql: &str) -> Result<Vec<T>> {
    // On a large catalogue the server would spend far longer compiling the query than running it.
    let values =
        wire.query(&format!("SET LOCAL jit = off; {sql}"))?.into_iter().flatten().flatten();
    let unreadable = |why| Error::bug(format_args!("cannot read the server's catalogue: {why}"));
    values.map(|value| serde_json::from_str(&value).map_err(unreadable)).collect()
}

/// An expression for a table's oid, which is NULL if there is no such table.
fn oid(table: &TableName) -> String {
    format!("to_regclass({})::oid", string(&qualified(table)))
}

pub(crate) fn tables(wire: &mut Wire, schema: &str, prefix: &str) -> Result<Vec<String>> {
    // A pattern lets the server use its index of names.
    let (schema, pattern) = (string(schema), string(&like_prefix(prefix)));
    let sql = format!(
        "SELECT relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
         WHERE nspname = {schema} AND relname LIKE {pattern} ESCAPE '!'
           AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1"
    );
    Ok(wire.query(&sql)?.into_iter().flatten().flatten().collect())
}

/// A row of `table.sql`.
#[derive(Deserialize)]
struct Relation {
    name: TableName,
    is_view: bool,
    is_bare: bool,
    columns: Vec<Column>,
    /// Whether each is the primary key, and its columns.
    keys: Vec<(bool, Vec<String>)>,
    /// The table, the constraint's name and whether it cascades.
    referrers: Vec<(TableName, String, bool)>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    nullable: bool,
    numbered: bool,
    generated: bool,
    #[serde(flatten)]
    ty: Described,
}

/// How one connection looks tables up.
pub(crate) struct Lookup {
    /// Whether rows are written on it.
    pub writes: bool,
    /// Whether it serves many tables. Planning the query takes far longer than running it.
    pub prepares: bool,
    pub is_prepared: bool,
}

impl Lookup {
    fn query(&mut self, wire: &mut Wire, name: &TableName) -> Result<String> {
        let sql =
            |table: &str| format!(include_str!("table.sql"), table = table, writes = self.writes);
        if !self.prepares {
            return Ok(sql(&oid(name)));
        } else if !self.is_prepared {
            wire.execute(&format!("PREPARE _bulk_table (oid) AS {}", sql("$1")))?;
            self.is_prepared = true;
        }
        Ok(format!(
            "SET LOCAL plan_cache_mode = force_generic_plan; EXECUTE _bulk_table ({}); \
             SET LOCAL plan_cache_mode TO DEFAULT",
            oid(name)
        ))
    }
}

pub(crate) fn table(
    wire: &mut Wire,
    name: &TableName,
    money: &Money,
    lookup: &mut Lookup,
) -> Result<Option<Table>> {
    let sql = lookup.query(wire, name)?;
    let Some(found) = ask::<Relation>(wire, &sql)?.pop() else { return Ok(None) };
    let field = |Column { name, nullable, numbered, generated, ty }| Field {
        name,
        ty: ty.sql_type(money),
        nullable,
        numbered,
        generated,
    };
    let reference = |(table, name, cascades)| Reference { table, name: Some(name), cascades };
    let primary_key = found.keys.iter().find(|(is_primary, _)| *is_primary);
    Ok(Some(Table {
        name: found.name,
        fields: found.columns.into_iter().map(field).collect(),
        primary_key: primary_key.map_or(Vec::new(), |(_, columns)| columns.clone()),
        unique_keys: found.keys.into_iter().map(|(_, columns)| columns).collect(),
        references: found.referrers.into_iter().map(reference).collect(),
        is_view: found.is_view,
        transactional: true,
        twin_is_whole: found.is_bare,
    }))
}

pub(crate) fn shut_out(wire: &mut Wire, table: &TableName) -> Result<Option<String>> {
    let sql = format!(
        "SELECT current_user FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE']) AS wanted
         WHERE NOT has_table_privilege({}, wanted)",
        oid(table)
    );
    Ok(wire.query(&sql)?.into_iter().flatten().flatten().next())
}

pub(crate) fn describe(wire: &mut Wire, sql: &str, money: &Money) -> Result<Vec<Field>> {
    let statement = wire.call(async |client| client.prepare(sql).await)?;
    let columns = statement.columns();
    let oids: Vec<_> = columns.iter().map(|column| column.type_().oid()).collect();
    let modifiers: Vec<_> = columns.iter().map(|column| column.type_modifier()).collect();
    let sql = format!(
        "SELECT json_build_object('oid', t.oid::bigint, 'modifier', modifier,
             'declaration', format_type(t.oid, modifier),
             'is_enum', typtype = 'e', 'is_array', typcategory = 'A')
         FROM unnest(ARRAY{oids:?}::oid[], ARRAY{modifiers:?}::int[])
             WITH ORDINALITY AS c (type, modifier, place)
         JOIN pg_type t ON t.oid = c.type ORDER BY place"
    );
    let types = ask::<Described>(wire, &sql)?.into_iter().map(|ty| ty.sql_type(money));
    Ok(columns.iter().zip(types).map(|(column, ty)| Field::new(column.name(), ty)).collect())
}

/// Keeps the source's type, unless it is one of the source database's own that this one lacks.
pub(crate) fn declare(wire: &mut Wire, column: NewColumn<'_>) -> Result<String> {
    let Some(source) = column.source.filter(|_| column.same_dialect) else {
        return Ok(types::usual(column));
    };
    let ty = without_collation(&source.declaration);
    if !matches!(source.class, Class::Text { max_chars: None } | Class::Other) || ty == "text" {
        return Ok(ty.into());
    }
    let sql = format!("SELECT typtype <> 'p' FROM pg_type WHERE oid = to_regtype({})", string(ty));
    Ok(if wire.value(&sql)? == "t" { ty.into() } else { types::usual(column) })
}

/// The labels of each field that is an enum.
pub(crate) fn labels(wire: &mut Wire, fields: &[Field]) -> Result<Vec<Option<HashSet<String>>>> {
    let name = |field: &Field| string(without_collation(&field.ty.declaration));
    let types: Vec<_> = fields.iter().map(name).collect();
    let sql = format!(
        "SELECT coalesce((SELECT json_agg(enumlabel) FROM pg_enum WHERE enumtypid = to_regtype(type)), 'null')
         FROM unnest(ARRAY[{}]::text[]) WITH ORDINALITY AS c (type, place) ORDER BY place",
        types.join(", ")
    );
    ask(wire, &sql)
}

/// The statements that rename a table's indexes and sequences after it, where the name is free.
pub(crate) fn rename_namesakes(
    wire: &mut Wire,
    table: &TableName,
    to: &str,
) -> Result<Vec<String>> {
    let (from, to, table) = (string(&table.name), string(to), oid(table));
    let sql = format!(
        "SELECT DISTINCT ON (new) format('ALTER TABLE %s RENAME TO %I', c.oid::regclass, new)
         FROM pg_class c, CAST({to} || substr(relname, length({from}) + 1) AS name) AS new
         WHERE c.oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = {table} UNION
                 SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass
                     AND refclassid = 'pg_class'::regclass AND refobjid = {table})
           AND relkind IN ('i', 'I', 'S') AND starts_with(relname, {from}) AND new <> {to}
           AND NOT EXISTS (SELECT FROM pg_class WHERE (relnamespace, relname) = (c.relnamespace, new))"
    );
    Ok(wire.query(&sql)?.into_iter().flatten().flatten().collect())
}

/// Cuts an ordinary table into ranges of blocks, which servers scan directly from version 14.
pub(crate) fn split(wire: &mut Wire, table: &TableName, bytes: u64) -> Result<Option<Split>> {
    let (name, table) = (qualified(table), oid(table));
    // The first query locks the table, so that nothing can rewrite it between two ranges.
    let sql = format!(
        "SELECT FROM {name} LIMIT 0;
         SELECT json_build_array(pg_export_snapshot(), pg_relation_size(c.oid) / block, {bytes} / block)
         FROM pg_class c JOIN pg_am a ON a.oid = relam, CAST(current_setting('block_size') AS int) AS block
         WHERE c.oid = {table} AND relkind = 'r' AND amname = 'heap' AND NOT relhassubclass
           AND relpersistence <> 't' AND pg_relation_size(c.oid) > {bytes}
           AND has_table_privilege(c.oid, 'SELECT') AND current_setting('server_version_num')::int >= 140000"
    );
    let Some((snapshot, blocks, step)) = ask::<(String, u64, u64)>(wire, &sql)?.pop() else {
        return Ok(None);
    };
    let range = |start: u64| match start + step {
        end if end < blocks => format!("ctid >= '({start},0)' AND ctid < '({end},0)'"),
        _ => format!("ctid >= '({start},0)'"),
    };
    Ok(Some(Split {
        // A joiner must not queue behind DDL that is waiting for this connection.
        snapshot: format!(
            "SET TRANSACTION SNAPSHOT {}; LOCK TABLE {name} IN ACCESS SHARE MODE NOWAIT",
            string(&snapshot)
        ),
        ranges: (0..blocks).step_by(step.max(1) as usize).map(range).collect(),
    }))
}
