//! Sends blocks to the server, over a few connections that all tasks share.

use std::{
    cell::Cell,
    collections::HashSet,
    sync::{
        Arc, Condvar, Mutex, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
};

use bulk_core::{
    Error, ErrorKind, Result, Schema, Session, lock,
    page::Page,
    plugin::{Appender, Block, Data, Note, Output, PageEncoder, Receipt},
    reject::Rejects,
};

use super::{
    Shared,
    layout::{Label, Layout},
    plan::Plan,
    staging::{Blocks, ROW, Rows, Work},
    tray::Tray,
};
use crate::{
    database::{PULSE, allowed, receive, spawn, worthwhile},
    dialect::{Connection, Load, Transaction},
};

/// An opened output.
pub(super) struct Loader {
    shared: Arc<Shared>,
    pub plan: Plan,
    schema: Schema,
    layout: OnceLock<Layout>,
    /// A buffer for each block that may be on its way at once, and so for each connection.
    buffers: Mutex<Vec<Vec<u8>>>,
    returned: Condvar,
    /// The outputs that have sent rows that nothing tells from those of another attempt.
    untagged: Mutex<HashSet<usize>>,
    /// Small blocks that wait for others, if this is the process that will publish.
    tray: Mutex<Option<Tray>>,
    /// The rows that the server has taken.
    pub rows: AtomicU64,
}

impl Loader {
    pub fn new(shared: Arc<Shared>, session: &Session, plan: Plan, schema: Schema) -> Self {
        let allowed = allowed(session, shared.options.max_connections);
        let most = shared.dialect().features().max_loaders.min(allowed - 1);
        let buffers = vec![Vec::new(); if plan.mode.is_direct() { 1 } else { worthwhile(most) }];
        Self {
            shared,
            plan,
            schema,
            layout: OnceLock::new(),
            buffers: Mutex::new(buffers),
            returned: Condvar::new(),
            untagged: Mutex::default(),
            tray: Mutex::default(),
            rows: AtomicU64::new(0),
        }
    }

    /// Reads the layout, once the tables exist.
    pub fn lay_out(&self, connection: &mut dyn Connection) -> Result<()> {
        let work = &mut Work { dialect: self.shared.dialect(), plan: &self.plan, connection };
        let layout = Layout::read(work, &self.shared.options, &self.schema)?;
        self.layout.get_or_init(|| layout);
        Ok(())
    }

    /// Lets small blocks wait until [`flush`](Self::flush) at the latest.
    pub fn gather(&self) {
        *lock(&self.tray) = Some(Tray::default());
    }

    /// Stages the blocks that are waiting.
    pub fn flush(&self, session: &Session) -> Result<()> {
        let tray = lock(&self.tray).take().filter(|tray| tray.rows > 0);
        tray.map_or(Ok(()), |tray| self.stage(session, &tray.bytes, tray.rows, true))
    }

    fn layout(&self) -> Result<&Layout> {
        self.layout.get().ok_or_else(not_begun)
    }

    /// Waits until a connection is free.
    fn turn(self: &Arc<Self>, session: &Session) -> Result<Turn> {
        let mut buffers = lock(&self.buffers);
        loop {
            if let Some(buffer) = buffers.pop() {
                return Ok(Turn { loader: self.clone(), buffer });
            }
            session.check()?;
            buffers = self
                .returned
                .wait_timeout(buffers, PULSE)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    /// A block that `is_shared` has rows of tasks that have finished, and would not be run again.
    fn stage(&self, session: &Session, block: &[u8], rows: u64, is_shared: bool) -> Result<()> {
        let Layout { table, fields, .. } = self.layout()?;
        let load = Load { table, fields, upsert: None, is_staging: true, block, rows };
        let staged = self.shared.database.with(session, self.plan.purpose(), |it| it.load(load));
        staged.map_err(|error| {
            let error = error.at(format_args!("table {}", self.plan.target));
            // Whether the block arrived is unknown, and without tags it cannot be left out.
            let is_in_doubt = error.kind() == ErrorKind::Temporary
                && (is_shared
                    || self.plan.loose.is_none()
                    || self.shared.is_one_transaction(&self.plan));
            if is_in_doubt { Error::outdated(error) } else { error }
        })?;
        self.rows.fetch_add(rows, Ordering::Relaxed);
        Ok(())
    }

    /// Commits a block to the target, and tries again only if the server has surely turned it back.
    fn commit(&self, session: &Session, block: &[u8], rows: u64) -> Result<()> {
        let (Shared { database, options }, plan) = (&*self.shared, &self.plan);
        let was_refused = Cell::new(false);
        let attempt = || {
            was_refused.set(false);
            database.with(session, plan.purpose(), |connection| {
                let work = &mut Work { dialect: self.shared.dialect(), plan, connection };
                self.write_through(work, block, rows).map_err(|error| {
                    let table =
                        work.connection.rollback().and_then(|()| work.existing(&plan.target));
                    was_refused.set(table.is_ok_and(|table| table.transactional));
                    plan.blame(work.connection, error).at(format_args!("table {}", plan.target))
                })
            })
        };
        options.retry_policy().run_if(session, "writing rows", |_| was_refused.get(), attempt)
    }

    fn write_through(&self, work: &mut Work<'_>, block: &[u8], rows: u64) -> Result<()> {
        let layout @ Layout { table, fields, keys, .. } = self.layout()?;
        let upsert = self.plan.upsert_clause(work.dialect);
        let load =
            Load { table, fields, upsert: upsert.as_deref(), is_staging: false, block, rows };
        work.connection.begin(Transaction::Write(self.plan.isolation))?;
        if layout.is_tagged() {
            let name = work.dialect.table(table);
            let types: Vec<_> = fields.iter().map(|field| &field.ty.declaration).collect();
            let columns = work.tagged(&types)?;
            work.connection.execute(&format!("CREATE TEMPORARY TABLE {name} {columns}"))?;
            work.connection.load(load)?;
            if layout.is_indexed {
                // Otherwise each block would cost a scan of the whole table.
                work.connection.prefer_indexes()?;
            }
            work.merge(
                &keys[0],
                &Rows {
                    table: table.clone(),
                    from: format!("{name} AS _bulk_s"),
                    order: vec![ROW.into()],
                },
            )?;
            work.drop(table)?;
        } else {
            work.connection.load(load)?;
        }
        work.connection.commit()
    }
}

fn not_begun() -> Error {
    Error::bug("rows reached a database output before it had begun")
}

/// The right to use a connection, with the buffer that holds the block meanwhile.
struct Turn {
    loader: Arc<Loader>,
    buffer: Vec<u8>,
}

impl Drop for Turn {
    fn drop(&mut self) {
        lock(&self.loader.buffers).push(std::mem::take(&mut self.buffer));
        self.loader.returned.notify_one();
    }
}

pub(super) struct Opened(pub Arc<Loader>);

impl Output for Opened {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        match self.0.layout.get() {
            Some(layout) => Box::new(layout.encoder(buffer)),
            None => Box::new(NotBegun),
        }
    }

    fn appender(&self, session: &Session, number: usize) -> Result<Box<dyn Appender + '_>> {
        let Self(loader) = self;
        let is_untagged = loader.plan.loose.is_none() && !loader.plan.mode.is_direct();
        if is_untagged && !lock(&loader.untagged).insert(number) {
            return Err(Error::outdated(
                "a task failed after staging rows, so the load starts again",
            ));
        }
        let (sender, outcomes) = mpsc::channel();
        let (session, blocks) = (session.clone(), Vec::new());
        Ok(Box::new(Sender {
            loader,
            number,
            session,
            blocks,
            bytes: 0,
            sender,
            outcomes,
            pending: 0,
        }))
    }
}

struct NotBegun;

impl PageEncoder for NotBegun {
    fn push(&mut self, _: Page, _: &mut Rejects) -> Result<()> {
        Err(not_begun())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Err(not_begun())
    }
}

/// Sends one output's blocks. Several may be on their way at once.
struct Sender<'a> {
    loader: &'a Arc<Loader>,
    number: usize,
    session: Session,
    blocks: Blocks,
    bytes: u64,
    sender: mpsc::Sender<Result<()>>,
    outcomes: mpsc::Receiver<Result<()>>,
    /// How many blocks have been sent whose outcome has not been seen.
    pending: usize,
}

impl Sender<'_> {
    fn send(&mut self, bytes: &[u8], rows: u64, is_shared: bool) -> Result<()> {
        let mut turn = self.loader.turn(&self.session)?;
        while let Ok(outcome) = self.outcomes.try_recv() {
            self.pending -= 1;
            outcome?;
        }
        turn.buffer.clear();
        turn.buffer.extend_from_slice(bytes);
        let (session, sender) = (self.session.clone(), self.sender.clone());
        spawn(move || {
            let stage = || turn.loader.stage(&session, &turn.buffer, rows, is_shared);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(stage));
            drop(sender.send(outcome.unwrap_or_else(|_| Err(Error::bug("a load panicked")))));
            drop(turn);
        })?;
        self.pending += 1;
        Ok(())
    }
}

impl Appender for Sender<'_> {
    fn append(&mut self, bytes: &[u8], note: Note) -> Result<()> {
        let Label { tag, rows } = note.take()?;
        self.bytes += bytes.len() as u64;
        if self.loader.plan.mode.is_direct() {
            return self.loader.commit(&self.session, bytes, rows);
        }
        self.blocks.push((tag, rows));
        let gathered = (lock(&self.loader.tray).as_mut())
            .filter(|_| Tray::takes(self.number, bytes))
            .map(|tray| tray.add(bytes, rows));
        match gathered {
            None => self.send(bytes, rows, false),
            Some(Some(full)) => self.send(&full.bytes, full.rows, true),
            Some(None) => Ok(()),
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Receipt> {
        while self.pending > 0 {
            let outcome = receive(&self.session, &self.outcomes)?;
            self.pending -= 1;
            outcome.transpose()?;
        }
        let blocks = self.loader.plan.loose.as_ref().map(|_| &self.blocks);
        Ok(Receipt { bytes: self.bytes, data: Data::new(blocks)? })
    }
}

/// No block may still be on its way when the staging tables are dropped.
impl Drop for Sender<'_> {
    fn drop(&mut self) {
        self.outcomes.iter().take(self.pending).for_each(drop);
    }
}
