//! Bounds the chunks in flight, so that memory is flat and a slow target slows the reader.
//!
//! A task takes its tickets in chunk order, so its oldest chunk always has one, and nothing that
//! holds a ticket waits for a chunk that has none. For that, a chunk of a pipe gets its ticket only
//! once it has arrived.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::lock::lock;

/// A fixed number of tickets, each with the buffer that its chunk is encoded into.
pub(super) struct Tickets {
    /// The last to come back goes out first, so that spare buffers are never touched.
    free: Mutex<Vec<Vec<u8>>>,
    returned: Condvar,
}

impl Tickets {
    pub(super) fn new(count: usize) -> Self {
        Self { free: Mutex::new(vec![Vec::new(); count]), returned: Condvar::new() }
    }

    /// Waits for a ticket.
    pub(super) fn take(&self) -> Ticket<'_> {
        let free = self.returned.wait_while(lock(&self.free), |free| free.is_empty());
        let buffer = free.unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        Ticket { tickets: self, buffer }
    }
}

/// The right to have one chunk in flight.
pub(super) struct Ticket<'a> {
    tickets: &'a Tickets,
    pub(super) buffer: Vec<u8>,
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        lock(&self.tickets.free).push(std::mem::take(&mut self.buffer));
        self.tickets.returned.notify_one();
    }
}
