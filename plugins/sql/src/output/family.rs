//! What loading a table does to its relatives, in a job of many tables.
//!
//! A table cannot be emptied while rows point at it. So if the job replaces those tables too, after
//! this one, they are emptied with it.

use bulk_core::{
    Result, Session,
    plugin::{Effect, Profile, TableTarget, TargetTable},
};
use serde::{Deserialize, Serialize};

use super::{Destination, options::Mode, plan::purpose, planner::Planner, staging::Work};
use crate::{
    dialect::{Class, Reference, Table, TableName},
    names::find_table,
    role::Role,
};

/// The part of a plan that only one table among many has.
#[derive(Serialize, Deserialize)]
pub(super) struct Family {
    /// The tables that are emptied with the target, children first.
    pub emptied: Vec<TableName>,
    /// Whether no other table points at these or at the target.
    pub is_whole: bool,
    /// Whether the target may draw numbers from a sequence.
    pub is_numbered: bool,
}

impl Family {
    /// Whether `reference` is from a table that is emptied with the target.
    pub fn covers(&self, reference: &Reference) -> bool {
        self.emptied.contains(&reference.table)
    }
}

impl Planner<'_> {
    /// The family of a target, which is `kept` if it stays as it is defined.
    pub(super) fn family(&mut self, kept: Option<&Table>) -> Result<Option<Family>> {
        let Some(member) = self.session.member() else { return Ok(None) };
        let mut below = Vec::new();
        for name in member.reloaded().iter().filter(|_| kept.is_some()) {
            below.extend(find_table(self.connection, name)?);
        }
        let is_numbered = match kept {
            Some(table) => table.fields.iter().any(|field| field.numbered),
            None => self.request.schema.iter().any(|column| Role::of(column).is_numbered),
        };
        let emptied = below.iter().map(|table| table.name.clone()).collect();
        let family = Family { emptied, is_whole: true, is_numbered };
        let is_outside = |reference: &&Reference| {
            !family.covers(reference) && kept.is_none_or(|kept| kept.name != reference.table)
        };
        for table in &below {
            self.check_loss(table, true, |reference| !is_outside(&reference))?;
        }
        let mut references = below.iter().chain(kept).flat_map(|table| &table.references);
        let is_whole = !references.any(|reference| is_outside(&reference));
        Ok(Some(Family { is_whole, ..family }))
    }
}

impl Work<'_> {
    /// Deletes the target's rows, and those of the tables that are reloaded after it.
    pub fn empty_target(&mut self) -> Result<()> {
        let family = self.plan.family.as_ref();
        let emptied = family.into_iter().flat_map(|family| &family.emptied);
        let tables: Vec<_> = emptied.chain([&self.plan.target]).collect();
        if family.is_some_and(|family| family.is_whole) && self.connection.empty_all(&tables)? {
            return Ok(());
        }
        tables.iter().try_for_each(|table| self.delete_all(table))
    }

    /// Does `load`, whose rows may point at each other in any order.
    pub fn in_any_order(&mut self, load: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let plan = self.plan;
        // A merge may change a key that another table points at.
        let may_defer = plan.family.as_ref().is_some_and(|it| it.is_whole || !plan.mode.merges());
        if !(may_defer && self.connection.defer_keys(&plan.target)?) {
            return load(self);
        }
        load(self)?;
        self.connection.check_keys(&plan.target)
    }

    /// Has the target's sequences go on after the keys that it has now.
    pub fn advance_sequences(&mut self) -> Result<()> {
        match self.plan.family.as_ref().is_some_and(|family| family.is_numbered) {
            true => self.connection.advance_sequences(&self.plan.target),
            false => Ok(()),
        }
    }
}

impl TableTarget for Destination {
    fn destination(&self) -> TargetTable {
        let (database, options) = (&self.shared.database, &self.shared.options);
        TargetTable {
            database: database.address.clone(),
            name: database.dialect.kept_name(&options.table).into(),
            effect: match *options.mode {
                Mode::Insert | Mode::InsertDirect => Effect::Appends,
                // A rule such as `n = n + S.n` must see each row once.
                Mode::Merge | Mode::MergeDirect if !options.merge_rule.is_empty() => {
                    Effect::Appends
                }
                Mode::Merge | Mode::MergeDirect => Effect::Merges,
                Mode::TruncateInsert | Mode::Replace => Effect::Replaces,
            },
        }
    }

    /// A table needs a connection that keeps its staging place, and one that loads.
    fn most_at_once(&self) -> usize {
        let is_file = self.shared.dialect().file().is_some();
        if is_file { 1 } else { self.shared.options.max_connections / 2 }
    }

    fn list(&self, session: &Session) -> Result<Vec<Profile>> {
        self.shared.database.profiles(session, purpose(false))
    }

    fn text_columns(&self, session: &Session) -> Result<Vec<String>> {
        let (database, name) = (&self.shared.database, &self.shared.options.table);
        let table = database.with(session, purpose(false), |it| find_table(it, name))?;
        let fields = table.into_iter().flat_map(|table| table.fields);
        let texts = fields.filter(|field| matches!(field.ty.class, Class::Text { .. }));
        Ok(texts.map(|field| field.name).collect())
    }
}
