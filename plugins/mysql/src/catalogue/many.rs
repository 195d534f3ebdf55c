//! What a job of many tables asks.

use std::collections::BTreeMap;

use bulk_core::{Error, Result, plugin::Profile};
use bulk_plugin_sql::dialect::TableName;

use super::{about, ask};
use crate::{
    qualified, quote, string,
    wire::{Rows, Wire, cells},
};

/// The server would count tables together whose names differ only in letter case.
pub(crate) fn profiles(wire: &mut Wire, schema: &str) -> Result<Vec<Profile>> {
    let of = |view: &str, what: &str, condition: &str| {
        let column = if view == "referential_constraints" { "constraint" } else { "table" };
        format!(
            "SELECT table_name, {what} FROM information_schema.{view} \
             WHERE {column}_schema = {} AND ({condition})",
            string(schema)
        )
    };
    let parent = "IF(unique_constraint_schema = constraint_schema, referenced_table_name, NULL)";
    let is_generated = "extra LIKE '% GENERATED%'";
    let [tables, indexes, columns, keys] = ask(
        wire,
        [
            of("tables", "1", "table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')"),
            of("statistics", "1", "index_name <> 'PRIMARY' AND seq_in_index = 1"),
            of("columns", is_generated, &format!("column_default <> 'NULL' OR {is_generated}")),
            of("referential_constraints", parent, "TRUE"),
        ],
    )?;
    let profile = |[name]: [String; 1]| (name.clone(), Profile { name, ..Profile::default() });
    let mut profiles: BTreeMap<_, _> = tables.into_iter().map(cells).map(profile).collect();
    let mut note = |rows: Rows, note: fn(&mut Profile, String)| {
        for [table, what] in rows.into_iter().map(cells) {
            profiles.entry(table).and_modify(|profile| note(profile, what));
        }
    };
    note(indexes, |profile, _| profile.indexes += 1);
    note(columns, |profile, is_generated| match &*is_generated {
        "1" => profile.generated += 1,
        _ => profile.defaults += 1,
    });
    note(keys, |profile, parent| profile.parents.push(Some(parent).filter(|it| !it.is_empty())));
    Ok(profiles.into_values().collect())
}

/// A foreign key, seen from the table that has it.
pub(crate) struct ForeignKey {
    name: String,
    pub parent: TableName,
    /// Each of its columns, and the parent's.
    columns: Vec<(String, String)>,
}

pub(crate) fn foreign_keys(wire: &mut Wire, table: &TableName) -> Result<Vec<ForeignKey>> {
    let rows = wire.query(&format!(
        "SELECT constraint_name, referenced_table_schema, referenced_table_name, column_name, \
         referenced_column_name FROM information_schema.key_column_usage \
         WHERE {} AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position",
        about(table)
    ))?;
    let rows: Vec<[String; 5]> = rows.into_iter().map(cells).collect();
    let key = |parts: &[[String; 5]]| ForeignKey {
        name: parts[0][0].clone(),
        parent: TableName::new(&parts[0][1], &parts[0][2]),
        columns: parts.iter().map(|[.., own, theirs]| (own.clone(), theirs.clone())).collect(),
    };
    Ok(rows.chunk_by(|one, next| one[0] == next[0]).map(key).collect())
}

impl ForeignKey {
    /// Fails if a row of `table` points at nothing.
    pub fn check(&self, wire: &mut Wire, table: &TableName) -> Result<()> {
        let (mut is_set, mut matches) = (Vec::new(), Vec::new());
        for (own, theirs) in &self.columns {
            is_set.push(format!("c.{} IS NOT NULL", quote(own)));
            matches.push(format!("p.{} = c.{}", quote(theirs), quote(own)));
        }
        let orphans = wire.query(&format!(
            "SELECT 1 FROM {} c WHERE {} AND NOT EXISTS \
             (SELECT 1 FROM {} p WHERE {} LOCK IN SHARE MODE) LIMIT 1",
            qualified(table),
            is_set.join(" AND "),
            qualified(&self.parent),
            matches.join(" AND ")
        ))?;
        if orphans.is_empty() {
            return Ok(());
        }
        Err(Error::data(format_args!(
            "a row breaks the foreign key {:?}: {} has no row that it points at",
            self.name, self.parent
        )))
    }
}
