//! Stops the statements of a run that is cancelled.
//!
//! One thread does that for all the connections of a pool. A job of many small tables would spend
//! much of its time starting a thread for each piece of work.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    thread,
};

use bulk_core::{Result, Session, lock};

use crate::{
    database::{PULSE, spawn},
    dialect::{Connection, Interrupt},
};

#[derive(Default)]
pub(crate) struct Watch(Arc<Mutex<Busy>>);

#[derive(Default)]
struct Busy {
    /// The connections that are at work, each under its ticket.
    connections: HashMap<u64, (Session, Interrupt)>,
    tickets: u64,
}

/// A connection is interrupted only while this lasts.
struct Ticket<'a>(&'a Watch, u64);

impl Watch {
    /// Does `work`, and interrupts its statements once the session is cancelled.
    pub fn over<T>(
        &self,
        session: &Session,
        connection: &mut dyn Connection,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        let _ticket = self.admit(session, connection.interrupter())?;
        work(connection).or_else(|error| session.check().and(Err(error)))
    }

    fn admit(&self, session: &Session, interrupt: Interrupt) -> Result<Ticket<'_>> {
        let mut busy = lock(&self.0);
        let ticket = busy.tickets;
        if ticket == 0 {
            self.start()?;
        }
        busy.tickets += 1;
        busy.connections.insert(ticket, (session.clone(), interrupt));
        Ok(Ticket(self, ticket))
    }

    /// The thread ends once the watch is gone.
    fn start(&self) -> Result<()> {
        let watched = Arc::downgrade(&self.0);
        spawn(move || {
            while let Some(busy) = watched.upgrade() {
                for (session, interrupt) in lock(&busy).connections.values() {
                    if session.check().is_err() {
                        interrupt();
                    }
                }
                thread::sleep(PULSE);
            }
        })
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        lock(&self.0.0).connections.remove(&self.1);
    }
}
