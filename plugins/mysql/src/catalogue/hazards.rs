//! What the server does by itself when a statement names a table, a view or a routine.

use bulk_core::Result;
use bulk_plugin_sql::dialect::{Hazards, TableName};

use super::{about, ask, triggers_of};
use crate::{
    string,
    wire::{Rows, Wire, cells},
};

pub(crate) fn hazards(wire: &mut Wire, words: &[&str]) -> Result<Hazards> {
    let schemas = wire
        .query("SELECT schema_name, schema_name = DATABASE() FROM information_schema.schemata")?;
    let mut hazards = Hazards::default();
    for [schema, is_own] in schemas.into_iter().map(cells) {
        let is_system = ["information_schema", "performance_schema", "sys"].contains(&&*schema);
        if is_own != "1" && (is_system || !words.contains(&&*schema.to_lowercase())) {
            continue;
        }
        let list = |name: &str, view: &str, place: &str, condition: &str| {
            let schema = string(&schema);
            format!(
                "SELECT {name} FROM information_schema.{view} WHERE {place} = {schema} AND {condition}"
            )
        };
        let tables = |condition| list("table_name", "tables", "table_schema", condition);
        let cascades = "(delete_rule NOT IN ('RESTRICT', 'NO ACTION') \
                        OR update_rule NOT IN ('RESTRICT', 'NO ACTION'))";
        let [views, without_rollback, routines, triggered, parents] = ask(
            wire,
            [
                tables("table_type = 'VIEW'"),
                tables(
                    "engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'NO')",
                ),
                list("routine_name", "routines", "routine_schema", "TRUE"),
                list("event_object_table", "triggers", "event_object_schema", "TRUE"),
                list(
                    "referenced_table_name",
                    "referential_constraints",
                    "constraint_schema",
                    cascades,
                ),
            ],
        )?;
        let names = |rows: Rows| rows.into_iter().flatten().flatten();
        hazards.views.extend(names(views));
        hazards.without_rollback.extend(names(without_rollback));
        hazards.routines.extend(names(routines));
        hazards.triggering.extend(names(triggered).chain(names(parents)));
    }
    Ok(hazards)
}

/// Whether a trigger, a generated column or a default of `table` may look at the rows that go in.
pub(crate) fn computes(wire: &mut Wire, table: &TableName) -> Result<bool> {
    let about = about(table);
    let [computes] = wire.row(&format!(
        "SELECT EXISTS (SELECT 1 FROM information_schema.triggers WHERE {}) \
         OR EXISTS (SELECT 1 FROM information_schema.columns WHERE {about} AND (extra LIKE '% GENERATED%' \
           OR column_default LIKE '%(%' AND column_default NOT LIKE 'current_timestamp(%'))",
        triggers_of(table)
    ))?;
    Ok(computes == "1")
}
