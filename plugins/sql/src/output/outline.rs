//! A plan in words, for `bulk check`.

use bulk_core::{Result, plugin::Outline};

use super::{definition::declarations, plan::Plan, planner::Planner};
use crate::names::{find_table, listed};

impl Planner<'_> {
    pub fn outline(mut self, plan: &Plan) -> Result<Outline> {
        let (table, schema) = (&plan.target, self.request.schema);
        let existing = find_table(self.connection, &self.options.table)?;
        let kept = self.kept(existing.as_ref())?;
        let types = match kept {
            Some(table) => declarations(table, &plan.columns),
            None => {
                let is_key = |name| plan.merge_keys.as_ref().is_some_and(|it| it.contains(name));
                let columns = plan.columns.iter();
                let types = columns.map(|it| self.declare(&schema[it.source], is_key(&it.name)));
                types.collect::<Result<_>>()?
            }
        };
        let mut columns = vec![None; schema.len()];
        for (column, ty) in plan.columns.iter().zip(types) {
            columns[column.source] = Some(format!("{} {ty}", column.name));
        }

        let mut actions = Vec::new();
        actions.extend(plan.script.before_load.as_ref().map(|_| "run `before_load`".to_owned()));
        actions.extend(match (&existing, kept) {
            (None, _) => Some(format!("create the table {table}")),
            (Some(_), None) => Some(format!("replace the table {table} with a new one")),
            _ => plan.mode.empties().then(|| format!("replace all the rows of {table}")),
        });
        let emptied = plan.family.iter().flat_map(|family| &family.emptied);
        actions.extend(emptied.map(|child| format!("empty {child}, which is reloaded later")));
        let added = plan.columns.iter().filter(|column| column.added.is_some());
        actions.extend(added.map(|column| format!("add the column {:?}", column.name)));
        let load = match &plan.merge_keys {
            Some(keys) => format!("merge the rows into {table} on {}", listed(keys)),
            None if plan.mode.merges() => format!("merge the rows into {table} on its keys"),
            None => format!("insert the rows into {table}"),
        };
        actions.push(load + if plan.mode.is_direct() { ", committing as they come" } else { "" });
        actions.extend(plan.script.after_load.as_ref().map(|_| "run `after_load`".to_owned()));
        Ok(Outline { actions, columns, cursor: None })
    }
}
