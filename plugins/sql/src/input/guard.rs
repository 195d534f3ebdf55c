//! Keeps hooks from doing more than the job means: in a preview, anything that lasts, and in
//! `after_select`, taking rows that the run has not loaded.
//!
//! Only the server can say what SQL does. So the words of a [`Hook`] and the catalogue choose the
//! locks and the refusals beforehand, and a server that can tell is asked again afterwards.

use bulk_core::{Error, Result, Session};

use super::{Shared, hooks::Hook};
use crate::dialect::{Connection, Table, TableName, Transaction};

impl Shared {
    fn has_transactional_ddl(&self) -> bool {
        self.dialect().features().transactional_ddl
    }

    fn hooks_before(&self) -> impl Iterator<Item = Hook> {
        let hooks = [&self.options.before_setup, &self.options.before_select];
        hooks.into_iter().flatten().map(|sql| Hook::new(sql))
    }

    /// The name of `table`, or else the query.
    fn source<'a>(&'a self, table: Option<&'a TableName>) -> &'a str {
        table.map_or(self.query(), |table| &table.name)
    }

    /// Whether a check may run `hook`. Where DDL commits, so may a procedure, and a table may have
    /// no transactions at all.
    pub(super) fn may_check_with(&self, hook: &str) -> bool {
        let is_undone = match self.has_transactional_ddl() {
            true => !Hook::new(hook).is_final(true),
            false => Hook::new(hook).is_local(),
        };
        if !is_undone {
            tracing::warn!(
                "`before_setup` might not roll back, so the source is checked as it is without it"
            );
        }
        is_undone
    }

    /// Fails if a rollback might not take back what the hooks before the query do.
    pub(super) fn check_previewable(&self, connection: &mut dyn Connection) -> Result<()> {
        let refuse = |what: &str| {
            Err(Error::config(format_args!(
                "a preview changes nothing, and this database cannot roll back {what} in \
                 `before_setup` or `before_select`; preview the job without it"
            )))
        };
        for hook in self.hooks_before() {
            if hook.is_final(self.has_transactional_ddl()) {
                return refuse("the DDL, `CALL`, `setval` or `COMMIT`");
            }
            let hazards = connection.hazards(&Vec::from_iter(hook.words()))?;
            let is_indirect =
                hook.runs_code(&hazards) || hazards.views.iter().any(|name| hook.may_write(name));
            let is_reached = |name: &&String| is_indirect || hook.may_write(name);
            if let Some(table) = hazards.without_rollback.iter().find(is_reached) {
                return refuse(&format!("what may be written to the table {table:?}"));
            }
        }
        Ok(())
    }

    /// Whether `hook` may take rows of `source` by a route that the server will not own up to.
    fn may_take_unseen(
        &self,
        connection: &mut dyn Connection,
        hook: &Hook,
        source: &str,
    ) -> Result<bool> {
        let source = Hook::new(source);
        let hazards = connection.hazards(&Vec::from_iter(hook.words().chain(source.words())))?;
        let is_named = |name: &String| hook.names(name) || source.names(name);
        Ok(hook.runs_code(&hazards) || hook.takes_rows() && hazards.views.iter().any(is_named))
    }

    /// Whether the rows are read with no snapshot, so that the cursor covers those of `before_select`.
    pub(super) fn reads_committed(&self) -> bool {
        let options = &self.options;
        options.incremental && options.table.is_some() && options.before_select.is_some()
    }

    /// Refuses an `after_select` that no lock and no snapshot can keep from losing rows.
    pub(super) fn check_after_select(
        &self,
        connection: &mut dyn Connection,
        table: Option<&Table>,
    ) -> Result<()> {
        // A file has no other writers meanwhile, and takes everything back.
        let hook = self.options.after_select.as_deref().filter(|_| self.dialect().file().is_none());
        let Some(hook) = hook.map(Hook::new) else { return Ok(()) };
        let source = self.source(table.map(|table| &table.name));
        let takes = hook.may_take(source);
        if self.reads_committed() && (takes || self.may_take_unseen(connection, &hook, source)?) {
            return Err(no_snapshot());
        }
        let is_fresh = |table: &str| self.hooks_before().any(|it| it.starts_afresh(table));
        let is_scratch = is_fresh(source) && hook.taken(source).all(is_fresh);
        if !takes || is_scratch || hook.commits() || self.has_transactional_ddl() {
            return Ok(());
        }
        let read = Hook::new(source);
        let hazards = connection.hazards(&Vec::from_iter(read.words()))?;
        let is_taken = |name: &&String| read.names(name) && hook.may_take(name);
        let advice = match hazards.without_rollback.iter().find(is_taken) {
            Some(table) => {
                format!("the table {table:?} has no transactions; give it `ENGINE=InnoDB`")
            }
            None if hook.defines() => {
                "its DDL commits at once; use only `DELETE` or `UPDATE`".into()
            }
            None => return Ok(()),
        };
        Err(Error::config(format_args!(
            "`after_select` would take rows for good before they are loaded, since {advice}, or end \
             the hook with `; COMMIT` to accept the risk"
        )))
    }

    /// Starts the transaction that the rows are read in, with the locks that `after_select` needs.
    pub(super) fn begin_reading(
        &self,
        connection: &mut dyn Connection,
        table: Option<&TableName>,
    ) -> Result<()> {
        let Some(hook) = self.options.after_select.as_deref().map(Hook::new) else {
            return connection.begin(Transaction::Read);
        };
        let (source, emptied) = (self.source(table), hook.emptied());
        let claims = hook.touches(source)
            || self.has_transactional_ddl() && !emptied.is_empty()
            || self.may_take_unseen(connection, &hook, source)?;
        connection.begin(if claims { Transaction::Claim(&emptied) } else { Transaction::Read })
    }

    /// Runs `after_select`, and fails if the server shows that it may have taken unread rows.
    pub(super) fn after_select(
        &self,
        session: &Session,
        connection: &mut dyn Connection,
        table: Option<&TableName>,
    ) -> Result<()> {
        let hook = self.options.after_select.as_deref().filter(|_| !session.is_preview());
        let Some(hook) = hook else { return Ok(()) };
        let watch = connection.watch_reads(table.filter(|_| self.reads_committed()))?;
        connection.hook("after_select", Some(hook))?;
        let taken = watch.map_or(Ok(Vec::new()), |query| connection.query(&query))?;
        match taken.into_iter().flatten().flatten().next() {
            None => Ok(()),
            Some(_) if self.reads_committed() => Err(no_snapshot()),
            Some(table) => Err(Error::config(format_args!(
                "`after_select` truncates or drops {table}, with any rows that commit during the \
                 read and are not loaded, so it is rolled back; start `before_select` with `LOCK \
                 TABLE {table} IN SHARE MODE`"
            ))),
        }
    }
}

fn no_snapshot() -> Error {
    Error::config(
        "with `incremental` and `before_select`, `after_select` could reach rows that commit during \
         the read and are not loaded; move the statements of `before_select` to `before_setup`, \
         which commits first",
    )
}
