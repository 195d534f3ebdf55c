//! Makes the staged rows the table's, in one transaction, and at most once.

use std::time::{Duration, Instant};

use bulk_core::{
    Error, Result, Session,
    plugin::{OutputReport, Unpublished},
};

use super::{
    layout::merge_keys,
    marker::Published,
    options::{Mode, OutputOptions},
    plan::{Plan, Successor},
    staging::{Rows, Work, check_count},
};
use crate::{
    database::{Database, PULSE},
    dialect::{Table, Transaction},
};

/// How long to wait for another connection to finish publishing to the same table.
const LOCK_WAIT: Duration = Duration::from_secs(600);

pub(super) struct Publisher<'a> {
    pub database: &'a Database,
    pub options: &'a OutputOptions,
    pub session: &'a Session,
    pub plan: &'a Plan,
    pub reports: &'a [&'a OutputReport],
    /// The rows that are known to be in the successor without counting them.
    pub surely_staged: Option<u64>,
}

impl Publisher<'_> {
    pub fn publish(&self) -> Result<(), Unpublished> {
        let mut may_have_stayed = false;
        let failed = match self.locked(|work| self.attempt(work, &mut may_have_stayed)) {
            Ok(()) => return Ok(()),
            Err(error) => error,
        };
        // The connection is closed by now, and only the server knows how far it got.
        match self.locked(|work| work.published()) {
            Ok(Published::Wholly) => Ok(()),
            Ok(Published::Not) if may_have_stayed => Err(Unpublished::NotCommitted(
                failed
                    .note(
                        "The table's engine cannot take rows back, so a rerun repeats those in it.",
                    )
                    .never_retried(),
            )),
            Ok(Published::Not) => Err(Unpublished::NotCommitted(failed)),
            Ok(Published::Swapped | Published::Marked) => Err(Unpublished::Unknown(
                failed.note("The rows are committed, since DDL commits on this database."),
            )),
            Err(_) => Err(Unpublished::Unknown(failed)),
        }
    }

    /// Does `task` under the target's publishing lock.
    fn locked<T>(&self, task: impl FnOnce(&mut Work<'_>) -> Result<T>) -> Result<T> {
        let Self { database, session, plan, .. } = *self;
        database.with(session, plan.purpose(), |connection| {
            let work = &mut Work { dialect: &*database.dialect, plan, connection };
            let (lock, start) = (work.publishing_lock(), Instant::now());
            let mut has_told = false;
            while !work.connection.try_lock(&lock)? {
                let busy = format_args!("another connection is publishing to {}", plan.target);
                if start.elapsed() > LOCK_WAIT {
                    return Err(Error::temporary(busy).never_retried());
                } else if start.elapsed() > Duration::from_secs(2) && !has_told {
                    tracing::info!("{busy}; waiting for it");
                    has_told = true;
                }
                session.sleep((start.elapsed() / 4).clamp(PULSE / 20, PULSE * 5))?;
            }
            let done = task(work).map_err(|error| plan.blame(work.connection, error))?;
            work.connection.unlock(&lock).map(|()| done)
        })
    }

    fn attempt(&self, work: &mut Work<'_>, may_have_stayed: &mut bool) -> Result<()> {
        let published = work.published()?;
        let late_hook = match published {
            Published::Not => self.plan.check_script().map(|()| None)?,
            Published::Swapped | Published::Marked => {
                self.plan.late_hook(self.session, self.options)?
            }
            Published::Wholly => return Ok(()),
        };
        work.make_room_for_marker(self.session)?;
        work.connection.begin(Transaction::Write(self.plan.isolation))?;
        match published {
            Published::Not => self.apply(work, may_have_stayed)?,
            Published::Swapped => {
                work.mark(self.session, self.rows())?;
                self.finish(work, late_hook)?;
            }
            Published::Marked | Published::Wholly => self.finish(work, late_hook)?,
        }
        work.connection.commit()
    }

    /// Runs `after_load`, and notes that it has been run, unless it has taken the rows back.
    fn finish(&self, work: &mut Work<'_>, after_load: Option<&str>) -> Result<()> {
        if !self.plan.has_after_load() {
            return Ok(());
        }
        work.connection.hook("after_load", after_load)?;
        match work.published()? {
            Published::Not => return Err(rolled_back("after_load")),
            Published::Swapped => work.mark(self.session, self.rows())?,
            Published::Marked | Published::Wholly => {}
        }
        work.mark_finished()
    }

    fn rows(&self) -> u64 {
        self.reports.iter().map(|report| report.rows).sum()
    }

    /// Does the whole of the mode, in the open transaction.
    fn apply(&self, work: &mut Work<'_>, may_have_stayed: &mut bool) -> Result<()> {
        let (plan, successor) = (self.plan, self.plan.successor_name());
        let rows = self.staged_rows(work)?;
        let target = work.connection.table(&plan.target)?;
        // With no input at all, only `replace` and `allow_empty` do more than create the table.
        let is_idle = self.reports.is_empty()
            && !(plan.mode == Mode::Replace || plan.mode.empties() && plan.allow_empty);
        if let Some(target) = target.as_ref().filter(|_| !is_idle) {
            self.check_wipe(work, target)?;
        }
        let is_swap = match (&plan.successor, &target) {
            (None, _) => false,
            (Some(_), None) => plan.mode == Mode::Replace || plan.loose.is_none(),
            (Some(Successor::Twin), Some(target)) => target.twin_is_whole,
            (Some(Successor::Defined(_)), Some(_)) => plan.mode == Mode::Replace,
        };
        if is_swap {
            self.swap(work, &rows, target.is_some())?;
        } else if target.is_none() && plan.successor.is_some() {
            work.connection.rename(&[(&successor, &plan.target)])?;
        }
        if is_idle {
            return Ok(());
        } else if is_swap {
            work.mark(self.session, self.rows())?;
        } else {
            let target = target.map_or_else(|| work.existing(&plan.target), Ok)?;
            *may_have_stayed = !target.transactional;
            self.fill(work, &target, &rows)?;
        }
        work.advance_sequences()?;
        self.finish(work, plan.script.after_load.as_deref())
    }

    fn staged_rows(&self, work: &mut Work<'_>) -> Result<Rows> {
        let successor = self.plan.successor_name();
        if let Some(loose) = &self.plan.loose {
            return work.reported_rows(&loose.table, self.reports);
        }
        work.existing(&successor)?;
        let from = format!("{} AS _bulk_s", work.dialect.table(&successor));
        let staged = match self.surely_staged.filter(|&rows| rows == self.rows()) {
            Some(rows) => rows,
            None => work.connection.count(&format!("SELECT count(*) FROM {from}"))?,
        };
        check_count(staged, self.reports).map(|()| Rows {
            table: successor,
            from,
            order: Vec::new(),
        })
    }

    /// No rows at all are more often a mistake upstream than the truth.
    fn check_wipe(&self, work: &mut Work<'_>, target: &Table) -> Result<()> {
        if !self.plan.mode.empties() || self.plan.allow_empty || self.rows() > 0 {
            return Ok(());
        }
        let any = format!("SELECT 1 FROM {} LIMIT 1", work.dialect.table(&target.name));
        if work.connection.query(&any)?.is_empty() {
            return Ok(());
        }
        Err(Error::data(format_args!(
            "the input has no rows, so the table {} would be left empty; if that is meant, set \
             `allow_empty: true`",
            target.name
        )))
    }

    /// Gives the successor the rows and the target's name.
    fn swap(&self, work: &mut Work<'_>, rows: &Rows, has_target: bool) -> Result<()> {
        let (plan, successor) = (self.plan, self.plan.successor_name());
        let (target, is_transactional) = (&plan.target, work.dialect.features().transactional_ddl);
        if plan.loose.is_some() {
            work.existing(&successor)?;
            if !is_transactional {
                // An earlier attempt may have committed the rows and then failed to rename.
                work.delete_all(&successor)?;
            }
            work.insert(&successor, rows)?;
        }
        if is_transactional {
            work.drop(target)?;
            return work.connection.rename(&[(&successor, target)]);
        }
        let (old, unborn) = (plan.beside_target("old"), plan.beside_target("witness"));
        let table = work.dialect.table(&unborn);
        work.connection
            .execute(&format!("CREATE TABLE IF NOT EXISTS {table} (id INT PRIMARY KEY)"))?;
        let renames = [(target, &old), (&successor, target), (&unborn, &work.witness())];
        work.connection.rename(&renames[usize::from(!has_target)..])
    }

    /// Puts the rows into a target that stays.
    fn fill(&self, work: &mut Work<'_>, target: &Table, rows: &Rows) -> Result<()> {
        let plan = self.plan;
        work.add_columns(target)?;
        if plan.mode.empties() {
            work.empty_target()?;
        }
        work.connection.hook("before_load", plan.script.before_load.as_deref())?;
        if plan.script.before_load.is_some() && self.rows() > 0 && !work.has_order()? {
            return Err(rolled_back("before_load"));
        }
        // DDL in that hook would have committed an earlier marker without the rows.
        work.mark(self.session, self.rows())?;
        let loaded = work.in_any_order(|work| match plan.mode.merges() {
            true => work.merge(&merge_keys(work.dialect, plan, target)?[0], rows),
            false => work.insert(&target.name, rows),
        });
        loaded.map_err(|error| error.at(format_args!("table {}", target.name)))
    }
}

fn rolled_back(hook: &str) -> Error {
    Error::data(format_args!(
        "`{hook}`, or a routine that it calls, rolled back the transaction, so no row is loaded"
    ))
}
