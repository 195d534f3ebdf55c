//! The definition of a table that is made for the input.

use bulk_core::{Column, Result, Type};

use super::{
    options::OutputOptions,
    plan::{Loaded, Plan},
    planner::Planner,
};
use crate::{
    convert::Native,
    dialect::{NewColumn, Table},
    role::Role,
};

impl Planner<'_> {
    /// The columns and the primary key, as `CREATE TABLE` has them.
    pub fn definition(&mut self, plan: &Plan) -> Result<String> {
        let options = self.options;
        let own = options.column_options.iter().filter_map(|(_, it)| it.declaration.as_ref());
        let mut own = own.chain(&options.create_table_constraint);
        let has_key = own.any(|sql| sql.to_ascii_uppercase().contains("PRIMARY KEY"));
        let schema = self.request.schema;
        let name = |source: usize| self.dialect.kept_name(&schema[source].name).to_owned();
        let copied = Role::key(schema).filter(|_| !has_key);
        let keys =
            plan.merge_keys.clone().or(copied.map(|key| key.into_iter().map(name).collect()));

        let mut parts = Vec::new();
        for Loaded { source, name, .. } in &plan.columns {
            let (column, key) = (&schema[*source], keys.as_ref().filter(|it| it.contains(name)));
            let declaration = self.declare(column, key.is_some())?;
            let is_only_key = !has_key && key.is_some_and(|key| key.len() == 1);
            let declaration = self.in_role(declaration, column, is_only_key);
            parts.push(format!("{} {declaration}", self.dialect.quote(name)));
        }
        let key = keys.filter(|_| !has_key);
        parts.extend(key.map(|key| format!("PRIMARY KEY ({})", self.dialect.list(key))));
        Ok(parts.join(", "))
    }

    /// `declaration`, with the NOT NULL and the numbering that the column has in its source.
    fn in_role(&self, declaration: String, column: &Column, is_only_key: bool) -> String {
        let (role, own) = (Role::of(column), self.options.column_options.get(&column.name));
        if !role.is_required || own.is_some_and(|own| own.declaration.is_some()) {
            return declaration;
        }
        let is_numbered = role.is_numbered && is_only_key && column.ty == Type::Long;
        let numbering = if is_numbered { self.dialect.numbering() } else { "" };
        format!("{} NOT NULL {numbering}", declaration.trim_end_matches(" NULL")).trim_end().into()
    }

    pub fn declare(&mut self, column: &Column, is_key: bool) -> Result<String> {
        let own = self.options.column_options.get(&column.name);
        if let Some(declaration) = own.and_then(|own| own.declaration.clone()) {
            return Ok(declaration);
        }
        let native = Native::of(column);
        let dialect = self.dialect.features().name;
        self.connection.declare(NewColumn {
            ty: column.ty,
            source: native.as_ref().map(|native| &native.sql_type),
            same_dialect: native.as_ref().is_some_and(|native| native.dialect == dialect),
            is_key,
        })
    }
}

/// What follows the name in `CREATE TABLE`. The job's own parts are in no plan, since they may hold
/// a password.
pub(super) fn in_full(columns: &str, options: &OutputOptions) -> String {
    let constraint = options.create_table_constraint.as_ref().map(|sql| format!(", {sql}"));
    let option = options.create_table_option.as_deref().unwrap_or_default();
    format!("({columns}{}) {option}", constraint.unwrap_or_default())
}

/// The type of each of `columns` in `table`.
pub(super) fn declarations(table: &Table, columns: &[Loaded]) -> Vec<String> {
    let declaration = |column: &Loaded| {
        let field = table.fields.iter().find(|field| field.name == column.name);
        field.map(|field| &field.ty.declaration).or(column.added.as_ref()).cloned()
    };
    columns.iter().map(|column| declaration(column).unwrap_or_default()).collect()
}
