//! Matches the input's columns to the table's, and chooses how the rows get there.

use std::collections::HashSet;

use bulk_core::{Column, Error, Result, Session, config::did_you_mean, plugin::OutputRequest};

use super::{
    definition::{declarations, in_full},
    marker::own_markers,
    options::{Mode, OutputOptions, Unmatched},
    plan::{Definition, JOURNALED, Loaded, Plan, Successor, UNJOURNALED},
    script::Script,
};
use crate::{
    dialect::{Connection, Dialect, Field, Reference, Table, TableName},
    names::{Names, digest, find_table, listed},
    role::Role,
};

pub(super) struct Planner<'a> {
    pub dialect: &'a dyn Dialect,
    pub options: &'a OutputOptions,
    pub session: &'a Session,
    pub request: &'a OutputRequest<'a>,
    pub connection: &'a mut dyn Connection,
}

impl Planner<'_> {
    pub fn plan(mut self) -> Result<Plan> {
        let (options, mode) = (self.options, *self.options.mode);
        self.check_cursor()?;
        let existing = find_table(self.connection, &options.table)?;
        let kept = self.kept(existing.as_ref())?;
        let family = self.family(kept)?;
        if let Some(table) = &existing {
            let is_reloaded =
                |it: &Reference| family.as_ref().is_some_and(|family| family.covers(it));
            self.check_loss(table, kept.is_some(), is_reloaded)?;
        }
        let columns = match kept {
            Some(table) => self.matched(table)?,
            None => self.new_columns(),
        };
        self.check_distinct(&columns)?;

        let schema = self.connection.schema().to_owned();
        let scratch_schema = options.temp_schema.clone().unwrap_or(schema.clone());
        let prefix = if self.session.is_journaled() { JOURNALED } else { UNJOURNALED };
        let name = self.dialect.kept_name(&options.table);
        let mut plan = Plan {
            id: self.session.id().into(),
            stem: format!("{prefix}{}", self.session.id()),
            mode,
            target: existing.as_ref().map_or(TableName::new(&schema, name), |it| it.name.clone()),
            own_markers: own_markers(self.connection, &scratch_schema)?,
            scratch_schema,
            merge_keys: self.merge_keys(kept, &columns)?,
            columns,
            successor: None,
            loose: None,
            sorts: false,
            script: Script::of(options),
            script_digest: None,
            after_load_digest: None,
            isolation: options.transaction_isolation,
            allow_empty: options.allow_empty,
            input_holds_locks: self.request.reading.holds_locks,
            family,
        };
        plan.note_digests();
        self.route(&mut plan, kept)?;
        Ok(plan)
    }

    /// Decides which tables the rows pass through. They are written once wherever that is right.
    fn route(&mut self, plan: &mut Plan, kept: Option<&Table>) -> Result<()> {
        let is_left = |field: &Field| plan.names().all(|name| name != field.name);
        let is_numbered =
            kept.is_some_and(|it| it.fields.iter().any(|it| it.numbered && is_left(it)));
        let may_interleave = self.dialect.features().keeps_order && self.request.outputs > 1;
        plan.sorts = plan.mode.merges() || is_numbered || may_interleave;

        let adds = plan.columns.iter().any(|column| column.added.is_some());
        plan.successor = match kept {
            // A direct mode's `before_load` may drop the table.
            Some(_) if plan.mode.is_direct() && plan.script.before_load.is_some() => {
                Some(Successor::Defined(self.definition(plan)?))
            }
            Some(table) if plan.mode == Mode::Replace && table.twin_is_whole && !adds => {
                Some(Successor::Twin)
            }
            Some(_) => None,
            None => Some(Successor::Defined(self.definition(plan)?)),
        };
        let is_loose = plan.successor.is_none()
            || plan.sorts
            || plan.script.before_load.is_some()
            || self.session.keeps_tasks()
            || self.session.is_spread();
        if is_loose && !plan.mode.is_direct() {
            let declarations = kept.map(|table| declarations(table, &plan.columns));
            // A resumed run keeps the staged rows only if they are staged as it would stage them.
            let successor = plan.successor.as_ref().map(|successor| match successor {
                Successor::Twin => Successor::Twin,
                Successor::Defined(columns) => Successor::Defined(in_full(columns, self.options)),
            });
            let shape = (&plan.columns, &declarations, successor);
            let shape = digest([Some(&*serde_json::to_vec(&shape).map_err(Error::bug)?)]);
            plan.loose =
                Some(Definition { table: plan.scratch(&format!("{shape:016x}")), declarations });
        }
        Ok(())
    }

    fn check_cursor(&self) -> Result<()> {
        let OutputRequest { continues, reading, .. } = self.request;
        let options = self.options;
        if *continues
            && reading.follows_rows
            && options.mode.empties()
            && options.if_exists.is_none()
        {
            return Err(options.mode.error(
                "the input brings only the rows after its cursor, so this would delete those of \
                 earlier runs; use `insert` or `merge`, or set `if_exists: replace` to mean it",
            ));
        }
        Ok(())
    }

    /// The table, if its definition stays.
    pub fn kept<'t>(&self, existing: Option<&'t Table>) -> Result<Option<&'t Table>> {
        let options = self.options;
        let Some(table) = existing.filter(|_| *options.mode == Mode::Replace) else {
            return Ok(existing);
        };
        let mut found = self.find(table)?.into_iter().zip(self.request.schema.iter());
        let fits = options.unmatched_columns.is_some()
            || found.all(|(field, column)| field.is_some() || Role::of(column).is_generated);
        Ok((fits && options.after_load.is_none() && !options.defines_table()).then_some(table))
    }

    /// Refuses what would reach beyond the table's own rows, and those that are reloaded.
    pub(super) fn check_loss(
        &self,
        table: &Table,
        is_kept: bool,
        is_reloaded: impl Fn(&Reference) -> bool,
    ) -> Result<()> {
        let (options, name) = (self.options, &table.name);
        let reaches = |cascades| !is_kept || cascades && !options.cascade;
        let reference = table.references.iter().find(|it| reaches(it.cascades) && !is_reloaded(it));
        let key = reference.filter(|_| options.mode.empties()).map(|reference| {
            let key = reference.name.as_ref().map_or(String::new(), |name| format!(" {name:?}"));
            format!("the foreign key{key} of the table {}", reference.table)
        });
        let keep = "to keep its definition, use `truncate_insert`";
        let message = match key {
            Some(key) if is_kept => format!(
                "emptying {name} would change rows through {key}; use `merge`, or set `cascade: true`"
            ),
            Some(key) => format!("{name} would be made anew, but {key} points at it; {keep}"),
            None if table.is_view && !is_kept => format!("{name} is a view; {keep}"),
            None => return Ok(()),
        };
        Err(options.mode.error(message))
    }

    /// The table's column for each of the input's.
    fn find<'t>(&self, table: &'t Table) -> Result<Vec<Option<&'t Field>>> {
        let names = Names::new(table.fields.iter().map(|field| field.name.as_str()));
        let find = |column: &Column| names.find(self.dialect.kept_name(&column.name));
        self.request.schema.iter().map(|it| Ok(find(it)?.map(|at| &table.fields[at]))).collect()
    }

    fn new_columns(&self) -> Vec<Loaded> {
        let columns = self.request.schema.iter().enumerate();
        let stored = columns.filter(|(_, column)| !Role::of(column).is_generated);
        stored.map(|(source, it)| Loaded::new(source, self.dialect.kept_name(&it.name))).collect()
    }

    fn matched(&mut self, table: &Table) -> Result<Vec<Loaded>> {
        let (mut columns, mut unmatched) = (Vec::new(), Vec::new());
        for (source, field) in self.find(table)?.into_iter().enumerate() {
            let column = &self.request.schema[source];
            match (field, self.options.unmatched_columns) {
                (Some(field), _) if field.generated => {
                    tracing::info!("the column {:?} is generated, and is not loaded", field.name);
                }
                (Some(field), _) => columns.push(Loaded::new(source, &field.name)),
                (None, _) if Role::of(column).is_generated => {}
                (None, Some(Unmatched::Add)) => columns.push(Loaded {
                    added: Some(self.declare(column, false)?),
                    ..Loaded::new(source, self.dialect.kept_name(&column.name))
                }),
                (None, Some(Unmatched::Ignore)) => {}
                (None, Some(Unmatched::Error) | None) => unmatched.push(&column.name),
            }
        }
        let known = table.fields.iter().map(|field| field.name.as_str());
        match &unmatched[..] {
            [] if columns.is_empty() => Err(self.options.table.error(format_args!(
                "no input column is among this table's, which are {}",
                listed(known)
            ))),
            [] => Ok(columns),
            [first, ..] => Err(self.options.table.error(format_args!(
                "the table has no column for {}{}\nRename them with a filter, or set \
                 `unmatched_columns` to `ignore` or `add`.",
                listed(&unmatched),
                did_you_mean(first, known)
            ))),
        }
    }

    fn check_distinct(&self, columns: &[Loaded]) -> Result<()> {
        let mut seen = HashSet::new();
        match columns.iter().find(|column| !seen.insert(&column.name)) {
            Some(Loaded { name, .. }) => Err(Error::config(format_args!(
                "two input columns would go into the column {name:?}; rename or remove one"
            ))),
            None if columns.is_empty() => Err(Error::config("the input has no columns to load")),
            None => Ok(()),
        }
    }

    fn merge_keys(&self, kept: Option<&Table>, columns: &[Loaded]) -> Result<Option<Vec<String>>> {
        let (options, table) = (self.options, self.options.table.as_str());
        if !options.mode.merges() {
            return Ok(None);
        }
        let primary = kept.map(|table| &table.primary_key).filter(|key| !key.is_empty());
        let merges_on_any_key = self.dialect.upsert_clause(&[], &[]).is_some();
        let gets_key = options.defines_table() || Role::key(self.request.schema).is_some();
        let keys = match (&options.merge_keys, primary) {
            (Some(keys), _) => keys,
            // Then the keys are known once the table is, and its layout checks them.
            (None, _) if kept.map_or(gets_key, |_| merges_on_any_key) => {
                return Ok(None);
            }
            (None, Some(primary)) => primary,
            (None, None) => {
                return Err(options.mode.error(format_args!(
                    "the table {table:?} has no primary key to merge on; set `merge_keys`"
                )));
            }
        };
        let loaded = || columns.iter().map(|column| column.name.as_str());
        let names = Names::new(loaded());
        let find = |key: &String| {
            let found = names.find(self.dialect.kept_name(key))?;
            found.map(|at| columns[at].name.clone()).ok_or_else(|| {
                let hint = did_you_mean(key, loaded());
                let message = format!("the key column {key:?} is not among those loaded{hint}");
                options.merge_keys.as_ref().map_or(Error::config(&message), |it| it.error(&message))
            })
        };
        keys.iter().map(find).collect::<Result<_>>().map(Some)
    }
}

impl Loaded {
    fn new(source: usize, name: &str) -> Self {
        Self { source, name: name.into(), added: None }
    }
}
