//! One chunk on its way from the input to the output.

use std::{mem, ops::Range};

use super::{Rows, Work, route::FilterStates, tickets::Ticket};
use crate::{
    Error, Result, Session,
    page::Page,
    panic::guard,
    plugin::{Chunk, Note, PageEncoder, PageSink, Seam},
    reject::{Finder, Reject, Rejects},
};

/// What has been made of a chunk. None of it counts until the chunk's start is verified.
pub(super) struct Load<'a> {
    work: &'a Work<'a>,
    session: &'a Session,
    /// Its buffer holds the encoded rows.
    pub(super) ticket: Ticket<'a>,
    pub(super) note: Note,
    pub(super) size: u64,
    pub(super) seam: Seam,
    /// The lines before the chunk in its first file, once that is known.
    pub(super) lines_before: u64,
    /// Pages that wait for an ordered filter, or have just passed it.
    parked: Vec<Page>,
    rejects: Rejects,
    rows_parsed: u64,
    rows_encoded: u64,
    /// Why the work stopped early. The pages before that go on, since a later stage may find a bad
    /// record that comes first in the input.
    error: Option<Error>,
}

impl<'a> Load<'a> {
    /// Reads `chunk`, and carries its pages as far as they can go out of order.
    pub(super) fn read(
        work: &'a Work<'a>,
        session: &'a Session,
        ticket: Ticket<'a>,
        chunk: &mut dyn Chunk,
        before: &[u8],
    ) -> Self {
        let mut load = Self::empty(work, session, ticket);
        load.attempt(|load| load.read_pages(chunk, before));
        load
    }

    /// A load of no rows.
    pub(super) fn empty(work: &'a Work<'a>, session: &'a Session, ticket: Ticket<'a>) -> Self {
        Self {
            work,
            session,
            ticket,
            note: Note::default(),
            size: 0,
            seam: Seam::default(),
            lines_before: 0,
            parked: Vec::new(),
            rejects: Rejects::new(work.ledger.keeps_records()),
            rows_parsed: 0,
            rows_encoded: 0,
            error: None,
        }
    }

    fn read_pages(&mut self, chunk: &mut dyn Chunk, before: &[u8]) -> Result<()> {
        let (work, route) = (self.work, self.work.route);
        let ordered = route.ordered();
        let filters = ordered.as_ref().map_or(route.all(), |ordered| 0..ordered.start);
        let mut encoder = ordered.is_none().then(|| self.encoder());
        let mut next = |page: Page, rejects: &mut Rejects| {
            self.session.check()?;
            self.rows_parsed += page.rows() as u64;
            let page = route.filter(filters.clone(), &mut [], page, rejects)?;
            match &mut encoder {
                Some(encoder) => self.rows_encoded += encode(work, &mut **encoder, page, rejects)?,
                None => self.parked.push(page),
            }
            rejects.attribute(Finder::Input, route.input_skips);
            Ok(())
        };
        self.rejects.attribute(Finder::Input, route.input_skips);
        self.seam =
            chunk.read(before, &mut PageSink { rejects: &mut self.rejects, next: &mut next })?;
        self.size = chunk.size();
        encoder.map_or(Ok(()), |encoder| self.seal(encoder))
    }

    /// Passes the parked pages through `filters`, which begin and end with an ordered one.
    pub(super) fn filter_in_order(&mut self, filters: Range<usize>, states: &mut FilterStates) {
        self.attempt(|load| {
            for page in mem::take(&mut load.parked) {
                let page =
                    load.work.route.filter(filters.clone(), states, page, &mut load.rejects)?;
                load.parked.push(page);
            }
            Ok(())
        });
    }

    /// Carries the parked pages the rest of the way, from the filter at `first`.
    pub(super) fn encode_parked(&mut self, first: usize) {
        self.attempt(|load| {
            let (route, mut encoder) = (load.work.route, load.encoder());
            for page in mem::take(&mut load.parked) {
                let page =
                    route.filter(first..route.all().end, &mut [], page, &mut load.rejects)?;
                load.rows_encoded += encode(load.work, &mut *encoder, page, &mut load.rejects)?;
            }
            load.seal(encoder)
        });
    }

    /// The rejects in input order, and the account of the rows unless the work stopped early.
    pub(super) fn settle(&mut self) -> (Vec<Reject>, Result<Rows>) {
        let sound = self.rows_parsed + self.rejects.filtered;
        let rejects = mem::take(&mut self.rejects).into_ordered(self.lines_before);
        let found_by = |finder| rejects.iter().filter(|it| it.finder == finder).count() as u64;
        let rows = match self.error.take() {
            Some(error) => Err(error),
            None => {
                let (read, rejected) = (sound + found_by(Finder::Input), rejects.len() as u64);
                let loaded = self.rows_encoded.checked_sub(found_by(Finder::Output));
                let rows = loaded.and_then(|loaded| {
                    let filtered = read.checked_sub(loaded + rejected)?;
                    Some(Rows { read, loaded, filtered, rejected })
                });
                rows.ok_or_else(|| Error::bug("more rows were written and rejected than were read"))
            }
        };
        (rejects, rows)
    }

    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = guard(|| step(self)) {
            self.error.get_or_insert(error);
        }
    }

    fn encoder(&mut self) -> Box<dyn PageEncoder + 'a> {
        self.ticket.buffer.clear();
        self.work.output.encoder(mem::take(&mut self.ticket.buffer))
    }

    fn seal(&mut self, encoder: Box<dyn PageEncoder + 'a>) -> Result<()> {
        let block = encoder.finish()?;
        (self.ticket.buffer, self.note) = (block.bytes, block.note);
        Ok(())
    }
}

/// Gives a page to the output, and returns how many rows it has.
fn encode(
    work: &Work,
    encoder: &mut dyn PageEncoder,
    page: Page,
    rejects: &mut Rejects,
) -> Result<u64> {
    let rows = page.rows() as u64;
    if rows > 0 {
        rejects.attribute(Finder::Output, work.route.output_skips);
        encoder.push(page, rejects)?;
    }
    Ok(rows)
}
