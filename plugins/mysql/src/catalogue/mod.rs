//! What `information_schema` says of tables and columns.

mod hazards;
mod many;
mod writers;

use std::collections::{HashMap, hash_map::Entry};

use bulk_core::{ErrorKind, Result};
use bulk_plugin_sql::dialect::{Class, Field, Reference, SqlType, Table, TableName, like_prefix};

pub(crate) use self::{
    hazards::{computes, hazards},
    many::{foreign_keys, profiles},
    writers::{BADGE, Lookout},
};
use crate::{
    qualified, string,
    types::{self, Declared},
    wire::{Rows, Wire, cells, results},
};

/// The condition that picks a table's rows, in the form that spares the server a search.
fn about(table: &TableName) -> String {
    let schema = table.schema.as_deref().map_or("DATABASE()".into(), string);
    format!("table_schema = {schema} AND table_name = {}", string(&table.name))
}

/// The same for the table's triggers.
fn triggers_of(table: &TableName) -> String {
    let schema = table.schema.as_deref().map_or("DATABASE()".into(), string);
    format!("event_object_schema = {schema} AND event_object_table = {}", string(&table.name))
}

/// The results of `N` queries.
fn ask<const N: usize>(wire: &mut Wire, queries: [String; N]) -> Result<[Rows; N]> {
    let mut answers = wire.call(async |conn| results(conn, &queries.join(";")).await)?.into_iter();
    Ok(std::array::from_fn(|_| answers.next().unwrap_or_default()))
}

pub(crate) fn tables(wire: &mut Wire, schema: &str, prefix: &str) -> Result<Vec<String>> {
    let rows = wire.query(&format!(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = {} \
         AND table_name LIKE {} ESCAPE '!' AND table_type <> 'VIEW'",
        string(schema),
        string(&like_prefix(prefix))
    ))?;
    Ok(rows.into_iter().flatten().flatten().filter(|name| name.starts_with(prefix)).collect())
}

/// A table, without what [`add_dependents`] finds.
pub(crate) fn table(wire: &mut Wire, name: &TableName) -> Result<Option<Table>> {
    let about = about(name);
    let kind = format!(
        "SELECT table_name, table_type, \
         (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine) \
         FROM information_schema.tables t WHERE {about}"
    );
    let keys = format!(
        "SELECT index_name, column_name FROM information_schema.statistics \
         WHERE {about} AND non_unique = 0 ORDER BY index_name, seq_in_index"
    );
    let [kind, columns, keys] = ask(wire, [kind, columns_query(name), keys])?;
    let Some([spelled, kind, transactions]) = kind.into_iter().next().map(cells) else {
        return Ok(None);
    };
    // A part of a key that is an expression has no column.
    let keys = keys.chunk_by(|one, next| one[0] == next[0]).filter_map(|parts| {
        let columns: Option<Vec<_>> = parts.iter().map(|part| part[1].clone()).collect();
        Some((parts[0][0].as_deref() == Some("PRIMARY"), columns?))
    });
    let keys: Vec<_> = keys.collect();
    let primary_key = keys.iter().find(|(is_primary, _)| *is_primary).map(|(_, key)| key.clone());
    Ok(Some(Table {
        name: TableName { name: spelled, ..name.clone() },
        fields: columns.into_iter().map(field).collect(),
        primary_key: primary_key.unwrap_or_default(),
        unique_keys: keys.into_iter().map(|(_, key)| key).collect(),
        references: Vec::new(),
        is_view: kind.ends_with("VIEW"),
        transactional: transactions != "NO",
        twin_is_whole: false,
    }))
}

fn columns_query(table: &TableName) -> String {
    format!(
        "SELECT column_name, column_type, collation_name, is_nullable, extra \
         FROM information_schema.columns WHERE {} ORDER BY ordinal_position",
        about(table)
    )
}

fn field(row: Vec<Option<String>>) -> Field {
    let [name, column_type, collation, nullable, extra] = cells(row);
    let numbered = extra.contains("auto_increment");
    Field {
        nullable: nullable == "YES" || numbered,
        numbered,
        generated: extra.contains(" GENERATED"),
        ..Field::new(name, types::of_catalogue(&column_type, &collation))
    }
}

/// The foreign keys that point at the tables of one database, by the name of each.
pub(crate) type Referrers = HashMap<String, Vec<Reference>>;

/// The server opens every table that it has to answer this.
pub(crate) fn referrers(wire: &mut Wire, schema: &str) -> Result<Referrers> {
    let rows = wire.query(&format!(
        "SELECT constraint_schema, table_name, constraint_name, delete_rule, referenced_table_name \
         FROM information_schema.referential_constraints \
         WHERE constraint_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys') \
         AND unique_constraint_schema = {}",
        string(schema)
    ))?;
    let mut referrers = Referrers::new();
    for [schema, from, key, rule, to] in rows.into_iter().map(cells) {
        let (table, cascades) =
            (TableName::new(schema, from), !matches!(&*rule, "RESTRICT" | "NO ACTION"));
        referrers.entry(to).or_default().push(Reference { table, name: Some(key), cascades });
    }
    Ok(referrers)
}

/// Notes the foreign keys that point at `table`, and finds whether a twin could take its place.
///
/// `CREATE TABLE ... LIKE` copies indexes and options, and grants and views go by name. Triggers,
/// foreign keys and the next number would be lost. Triggers show only to whoever may create them.
pub(crate) fn add_dependents(
    wire: &mut Wire,
    table: &mut Table,
    referrers: &Referrers,
) -> Result<()> {
    let (about, triggers) = (about(&table.name), triggers_of(&table.name));
    let schema = string(table.name.schema.as_deref().unwrap_or_default());
    let sees_triggers =
        "privilege_type = 'TRIGGER' AND REPLACE(grantee, '''', '') = CURRENT_USER()";
    let is_plain = format!(
        "SELECT 1 FROM information_schema.tables \
         WHERE {about} AND table_type = 'BASE TABLE' AND engine = 'InnoDB' AND create_options = '' \
         AND NOT EXISTS (SELECT 1 FROM information_schema.table_constraints \
           WHERE {about} AND constraint_type NOT IN ('PRIMARY KEY', 'UNIQUE')) \
         AND NOT EXISTS (SELECT 1 FROM information_schema.triggers WHERE {triggers}) \
         AND (EXISTS (SELECT 1 FROM information_schema.user_privileges WHERE {sees_triggers}) \
           OR EXISTS (SELECT 1 FROM information_schema.schema_privileges \
             WHERE {sees_triggers} AND {schema} LIKE table_schema))"
    );
    let is_plain = wire.query(&is_plain)?;
    let references = referrers.get(&table.name.name).into_iter().flatten();
    table.references = references.filter(|it| it.table != table.name).cloned().collect();
    table.twin_is_whole = !is_plain.is_empty()
        && table.references.is_empty()
        && table.fields.iter().all(|field| !field.numbered);
    Ok(())
}

/// The protocol leaves out collations and labels, so a column of a table takes that one's type.
pub(crate) fn describe(wire: &mut Wire, sql: &str) -> Result<Vec<Field>> {
    let columns = wire.columns(sql)?;
    let (mut fields, mut stored) = (Vec::new(), HashMap::<_, Vec<Field>>::new());
    for column in &columns {
        let origin = TableName::new(column.schema_str(), column.org_table_str());
        let siblings = match stored.entry(qualified(&origin)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) if column.schema_ref().is_empty() => new.insert(Vec::new()),
            Entry::Vacant(new) => {
                new.insert(wire.query(&columns_query(&origin))?.into_iter().map(field).collect())
            }
        };
        // A derived table may have the name of a real one.
        let sent = types::of_result(column);
        let is_it = |field: &&Field| {
            field.name == column.org_name_str() && field.ty.class.carrier() == sent.class.carrier()
        };
        let ty = siblings.iter().find(is_it).map_or(sent.clone(), |field| field.ty.clone());
        fields.push(Field::new(column.name_str(), ty));
    }
    Ok(fields)
}

/// The declaration of a column of another server, as this one has it. `None` if it will not do.
pub(crate) fn redeclare(wire: &mut Wire, source: &SqlType, is_key: bool) -> Result<Option<String>> {
    let (spelled, declared) = (&source.declaration, Declared::new(&source.declaration));
    let mut knows = |probe: String| match wire.execute(&probe) {
        Err(error) if error.kind() != ErrorKind::Config => Err(error),
        answer => Ok(answer.is_ok()),
    };
    let is_long = ["text", "blob", "json"].iter().any(|end| declared.name.ends_with(end));
    Ok(match (source.class, declared.collation.zip(declared.charset())) {
        _ if is_key && is_long => None,
        (Class::Other, _) => {
            knows(format!("DO CAST(NULL AS {})", declared.name))?.then(|| spelled.clone())
        }
        (_, Some((collation, charset))) => {
            let is_known = knows(format!("DO CONVERT('' USING {charset}) COLLATE {collation}"))?;
            let bare = spelled.strip_suffix(&format!("COLLATE {collation}")).unwrap_or_default();
            Some(if is_known { spelled.clone() } else { format!("{bare}CHARACTER SET {charset}") })
        }
        (Class::Text { .. }, None) => Some(format!("{spelled} CHARACTER SET utf8mb4")),
        _ => Some(spelled.strip_suffix(" NULL").filter(|_| is_key).unwrap_or(spelled).into()),
    })
}
