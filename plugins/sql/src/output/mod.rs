//! Loads a table, in any of six modes.
//!
//! The [`planner`] matches the columns and writes a [`Plan`]. By that the [`staging`] tables are
//! made, and the [`Loader`] fills them with blocks that the [`layout`] has encoded. Then
//! [`publish`] moves the rows into the table together with their [`marker`].

mod columns;
mod definition;
mod family;
mod layout;
mod loader;
mod marker;
mod options;
mod outline;
mod plan;
mod planner;
mod publish;
mod script;
mod staging;
mod sweep;
mod transfer;
mod tray;

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex, Weak, atomic::Ordering},
};

use bulk_core::{
    Result, Schema, Session, lock,
    plugin::{
        Data, Lease, Needs, Outline, Output, OutputPlugin, OutputReport, OutputRequest,
        TableTarget, Target, Unpublished,
    },
};
pub(crate) use options::OutputOptions;

use self::{
    loader::{Loader, Opened},
    plan::{Plan, purpose},
    planner::Planner,
    publish::Publisher,
    staging::{Blocks, Work},
};
use crate::{
    database::{Database, PULSE, Pool},
    dialect::{Connection, Dialect, Transaction},
};

/// A database output.
pub(crate) struct Destination {
    shared: Arc<Shared>,
    current: Mutex<Current>,
}

/// What a destination shares with the threads that load for it.
struct Shared {
    database: Database,
    options: OutputOptions,
}

/// What this process knows of the transaction that it has planned last.
#[derive(Default)]
struct Current {
    id: String,
    loader: Weak<Loader>,
    /// The connection that has been open since before anything was staged. Its lock shows other
    /// runs that the staging tables are in use.
    keeper: Weak<Mutex<Option<Box<dyn Connection>>>>,
    /// The blocks that an earlier run staged, once a task of that run has been asked about.
    staged: Option<HashMap<u64, u64>>,
}

impl Shared {
    fn dialect(&self) -> &dyn Dialect {
        &*self.database.dialect
    }

    fn with<T>(
        &self,
        session: &Session,
        plan: &Plan,
        task: impl FnOnce(&mut Work<'_>) -> Result<T>,
    ) -> Result<T> {
        self.database.with(session, plan.purpose(), |connection| {
            let work = &mut Work { dialect: self.dialect(), plan, connection };
            task(work).map_err(|error| plan.blame(work.connection, error))
        })
    }

    /// Whether `plan` is staged and published in one transaction, on the pool's only connection. A
    /// file has one writer anyway, and with many tables each further commit or connection tells.
    fn is_one_transaction(&self, plan: &Plan) -> bool {
        plan.family.is_some() && !plan.mode.is_direct() && self.dialect().file().is_some()
    }

    fn sweep(&self, connection: &mut dyn Connection) -> Result<()> {
        let own = connection.schema().to_owned();
        let schemas = BTreeSet::from_iter([&own].into_iter().chain(&self.options.temp_schema));
        schemas.into_iter().try_for_each(|it| sweep::sweep(self.dialect(), connection, it))
    }
}

impl Destination {
    pub fn new(mut database: Database, options: OutputOptions) -> Self {
        database.is_private = options.before_load.is_some()
            || options.after_load.is_some()
            || options.transaction_isolation.is_some();
        Self { shared: Arc::new(Shared { database, options }), current: Mutex::default() }
    }

    fn read(&self, plan: &Data) -> Result<Plan> {
        Plan::read(plan, &self.shared.options)
    }

    /// Does what follows the rows of a direct mode, which are committed already.
    fn finish_direct(&self, session: &Session, plan: &Plan) -> Result<(), Unpublished> {
        let hook = plan.late_hook(session, &self.shared.options).map_err(Unpublished::Unknown)?;
        if hook.is_none() && plan.family.is_none() {
            return Ok(());
        }
        let finished = self.shared.with(session, plan, |work| {
            work.connection.begin(Transaction::Write(plan.isolation))?;
            work.advance_sequences()?;
            work.connection.hook("after_load", hook)?;
            work.connection.commit()
        });
        let note = "The rows are in the table, so a rerun repeats them.";
        finished.map_err(|error| Unpublished::NotCommitted(error.note(note)))
    }

    /// Leaves the keeper's connection to the next table, once there is nothing for it to keep.
    fn pass_on_keeper(&self, plan: &Plan) {
        let keeper =
            lock(&self.current).keeper.upgrade().filter(|_| self.shared.database.is_shared());
        if let Some(mut keeper) = keeper.and_then(|keeper| lock(&keeper).take())
            && keeper.unlock(&plan.stem).is_ok()
        {
            self.shared.database.keep(keeper, plan.purpose());
        }
    }

    /// Stages the rows that this process still holds.
    fn flush(&self, session: &Session, plan: &Plan) -> Result<()> {
        let current = lock(&self.current);
        let loader = current.loader.upgrade().filter(|_| current.id == plan.id);
        loader.map_or(Ok(()), |loader| loader.flush(session))
    }

    /// The rows that this process has staged, if the server has been up all the while.
    fn surely_staged(&self, plan: &Plan) -> Option<u64> {
        let current = lock(&self.current);
        let (keeper, loader) = (current.keeper.upgrade()?, current.loader.upgrade()?);
        let is_sure = current.id == plan.id && lock(&keeper).as_mut()?.is_alive();
        is_sure.then(|| loader.rows.load(Ordering::Relaxed))
    }
}

impl Target for Destination {
    fn needs(&self) -> Needs {
        let OutputOptions { mode, allow_empty, .. } = &self.shared.options;
        Needs {
            one_stream: mode.is_direct(),
            direct: mode.is_direct(),
            order_matters: mode.merges() || mode.empties(),
            allow_empty: *allow_empty,
            json_as_written: true,
            ..Needs::default()
        }
    }

    fn file(&self) -> Option<String> {
        self.shared.dialect().file()
    }

    fn table(&self) -> Option<&dyn TableTarget> {
        Some(self)
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        *lock(&self.current) = Current { id: session.id().into(), ..Current::default() };
        let (Shared { database, options }, dialect) = (&*self.shared, self.shared.dialect());
        database.check_reach(session)?;
        Data::new(database.with(session, purpose(request.reading.holds_locks), |connection| {
            Planner { dialect, options, session, request, connection }.plan()
        })?)
    }

    fn outline(
        &self,
        session: &Session,
        request: &OutputRequest<'_>,
        plan: &Data,
    ) -> Result<Outline> {
        let (Shared { database, options }, dialect) = (&*self.shared, self.shared.dialect());
        let plan = &self.read(plan)?;
        database.with(session, plan.purpose(), |connection| {
            Planner { dialect, options, session, request, connection }.outline(plan)
        })
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        let (plan, shared) = (&self.read(plan)?, &*self.shared);
        let mut current = lock(&self.current);
        let (loader, has_kept_tasks) = (current.loader.upgrade(), current.staged.take().is_some());
        let mut keeper = shared.database.take(session, plan.purpose())?;
        let Pool { watch, is_swept, .. } = shared.database.pool(session, plan.purpose());
        watch.over(session, &mut *keeper, |connection| {
            let sweeps = || !shared.database.is_shared() || !is_swept.swap(true, Ordering::Relaxed);
            if !plan.mode.is_direct() && sweeps() {
                shared.sweep(connection)?;
            }
            if shared.is_one_transaction(plan) {
                connection.begin(Transaction::Write(plan.isolation))?;
            } else if !plan.mode.is_direct() {
                // The lock holds off a sweep, and a clean-up that could overtake a lost `CREATE` on
                // its way to a server. A resumed run does not wait for a dead one to let go of it.
                let waits = !session.is_journaled();
                let needs_lock = waits || shared.dialect().file().is_none();
                while needs_lock && !connection.try_lock(&plan.stem)? && waits {
                    session.sleep(PULSE)?;
                }
            }
            let work = &mut Work { dialect: shared.dialect(), plan, connection };
            let prepared = work.prepare(&shared.options, has_kept_tasks);
            prepared.map_err(|error| plan.blame(work.connection, error))?;
            loader.map_or(Ok(()), |loader| loader.lay_out(connection))
        })?;
        if plan.mode.is_direct() || shared.is_one_transaction(plan) {
            // What `before_load` has set on this connection, or what it has begun, holds for the rows.
            shared.database.keep(keeper, plan.purpose());
            return Ok(Lease::default());
        }
        let keeper = Arc::new(Mutex::new(Some(keeper)));
        current.keeper = Arc::downgrade(&keeper);
        Ok(Lease::new(keeper))
    }

    fn holds(&self, session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        let (plan, mut current) = (&self.read(plan)?, lock(&self.current));
        let staged = match &mut current.staged {
            Some(staged) => staged,
            unread => unread.insert(self.shared.with(session, plan, |work| work.staged_blocks())?),
        };
        let blocks: Option<Blocks> = report.receipt.data.read()?;
        let is_staged = |(tag, rows): &(u64, u64)| staged.get(tag) == Some(rows);
        Ok(blocks.map_or(plan.mode.is_direct(), |blocks| blocks.iter().all(is_staged)))
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        let plan = &self.read(plan).map_err(Unpublished::Unknown)?;
        let Shared { database, options } = &*self.shared;
        if plan.mode.is_direct() {
            return self.finish_direct(session, plan);
        }
        self.flush(session, plan).map_err(Unpublished::NotCommitted)?;
        let surely_staged = self.surely_staged(plan);
        Publisher { database, options, session, plan, reports, surely_staged }.publish()
    }

    fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
        let plan = &self.read(plan)?;
        if !plan.mode.is_direct() {
            let is_kept = lock(&self.current).keeper.strong_count() > 0;
            self.shared.with(session, plan, |work| {
                if self.shared.is_one_transaction(plan) {
                    work.connection.rollback()?;
                } else if !is_kept {
                    work.outlast_keeper(session)?;
                }
                work.clear()
            })?;
        }
        self.pass_on_keeper(plan);
        self.shared.database.release();
        Ok(())
    }

    fn sweep(&self, session: &Session) -> Result<()> {
        self.shared.database.with(session, purpose(false), |it| self.shared.sweep(it))
    }
}

impl OutputPlugin for Destination {
    fn open(&self, session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>> {
        let loader =
            Arc::new(Loader::new(self.shared.clone(), session, self.read(plan)?, schema.clone()));
        let (plan, mut current) = (&loader.plan, lock(&self.current));
        if current.id == plan.id {
            // The tables do not exist before `begin`, which reads the layout.
            current.loader = Arc::downgrade(&loader);
            loader.gather();
        } else {
            self.shared.with(session, plan, |work| loader.lay_out(work.connection))?;
        }
        Ok(Box::new(Opened(loader.clone())))
    }
}
