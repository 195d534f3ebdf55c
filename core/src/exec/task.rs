//! One task, from its cutter to its outputs.
//!
//! ```text
//! cut  ->  read, filter, encode  ->  verify  ->  append
//! thread   pool                      the caller's thread
//! ```
//!
//! With an ordered filter, the middle has two halves with that filter between them, on a thread of
//! its own. Each arrow is a queue of results still to come, in chunk order, so a chunk that is done
//! early waits its turn without a thread.

use std::{iter, sync::mpsc, thread};

use super::{CommitReport, Rows, Work, load::Load, outputs::Outputs, route::FilterStates};
use crate::{
    Error, Result, Session,
    panic::guard,
    plugin::{Chunk, Cutter},
    reject::Account,
};

/// Runs one attempt at a task.
pub(super) fn run(work: &Work<'_>, session: &Session, task: usize) -> Result<CommitReport> {
    let session = &session.branch();
    let mut cutter = work.input.cut(session, &work.tasks[task], work.chunk_bytes)?;
    let mut states = work.route.start_task();
    let mut tail = Tail {
        work,
        outputs: Outputs::new(work, session, task),
        account: work.ledger.account(task),
        rows: Rows::default(),
        bytes: 0,
    };
    let carried = guard(|| {
        let is_stream = !work.tasks[task].repeatable;
        Line { work, session, is_stream }.carry(&mut *cutter, &mut states, &mut tail)?;
        states.iter_mut().flatten().try_for_each(|filter| filter.finish())?;
        cutter.finish()
    });
    let Tail { outputs, account, rows, bytes, .. } = tail;
    let report = carried.and_then(|input| {
        let (rejects, outputs) = (account.finish()?, outputs.finish()?);
        Ok(CommitReport { task, rows, input, outputs, rejects })
    });
    if report.is_err() {
        work.progress.retreat(bytes, rows.read);
    }
    report
}

/// A result that the pool is working on.
type Coming<T> = mpsc::Receiver<T>;

#[derive(Clone, Copy)]
struct Line<'a> {
    work: &'a Work<'a>,
    session: &'a Session,
    /// Whether the cutter may wait for a writer, who may be waiting for another task to read.
    is_stream: bool,
}

impl<'a> Line<'a> {
    fn carry(
        self,
        cutter: &mut dyn Cutter,
        states: &mut FilterStates,
        tail: &mut Tail<'_>,
    ) -> Result<()> {
        self.work.pool.threads.in_place_scope(|pool| {
            thread::scope(|threads| {
                let outcome = guard(|| {
                    let read = ahead(threads, self.cut(cutter, pool))?;
                    let mut verified = self.verify(read);
                    let Some(ordered) = self.work.route.ordered() else {
                        return verified.try_for_each(|load| tail.append(load?));
                    };
                    let filtered = verified.map(move |load| {
                        let mut load = load?;
                        let first = ordered.end;
                        self.session.compute(|| load.filter_in_order(ordered.clone(), states));
                        Ok(spawn(pool, move || {
                            load.encode_parked(first);
                            load
                        }))
                    });
                    ahead(threads, filtered)?.try_for_each(|load| tail.append(wait(load?)?))
                });
                if outcome.is_err() {
                    // The cutter may be waiting on a pipe, and later chunks are of no use.
                    self.session.cancel.cancel();
                }
                outcome
            })
        })
    }

    /// Cuts chunks as tickets allow, and has each read on the guess that it starts at a record.
    fn cut(
        self,
        cutter: &mut dyn Cutter,
        pool: &rayon::Scope<'a>,
    ) -> impl Iterator<Item = Result<Coming<(Box<dyn Chunk>, Load<'a>)>>> {
        let mut next = move || {
            cutter.prepare()?;
            let tickets = &self.work.pool.tickets;
            let ticket = (!self.is_stream).then(|| tickets.take());
            self.session.check()?;
            Ok(cutter.next()?.map(|mut chunk| {
                let ticket = ticket.unwrap_or_else(|| tickets.take());
                spawn(pool, move || {
                    let load = Load::read(self.work, self.session, ticket, &mut *chunk, &[]);
                    (chunk, load)
                })
            }))
        };
        iter::from_fn(move || guard(&mut next).transpose())
    }

    /// Checks each guess against the end of the chunk before, and reads again where it was wrong.
    ///
    /// A record that spans many chunks is read again only when its text has doubled, so that it
    /// takes linear time.
    fn verify(
        self,
        read: impl Iterator<Item = Result<Coming<(Box<dyn Chunk>, Load<'a>)>>>,
    ) -> impl Iterator<Item = Result<Load<'a>>> {
        let (mut before, mut lines, mut tried) = (Vec::new(), 0, 0);
        read.map(move |coming| {
            let (mut chunk, mut load) = wait(coming?)?;
            if !before.is_empty() {
                let (ticket, size) = (load.ticket, chunk.size());
                if before.len() + (size as usize) < 2 * tried && chunk.postpone(&mut before) {
                    let mut load = Load::empty(self.work, self.session, ticket);
                    load.size = size;
                    return Ok(load);
                }
                let again = || Load::read(self.work, self.session, ticket, &mut *chunk, &before);
                load = self.session.compute(again);
            }
            load.lines_before = lines;
            lines = load.seam.lines_after(lines);
            before = std::mem::take(&mut load.seam.rest);
            tried = before.len();
            Ok(load)
        })
    }
}

/// The ordered end of a task, where chunks start to count.
struct Tail<'a> {
    work: &'a Work<'a>,
    outputs: Outputs<'a>,
    account: Account<'a>,
    rows: Rows,
    bytes: u64,
}

impl Tail<'_> {
    fn append(&mut self, mut load: Load<'_>) -> Result<()> {
        let (rejects, rows) = load.settle();
        if let Some(trial) = &self.work.session.trial {
            let written = self.work.wrote.load(std::sync::atomic::Ordering::Relaxed);
            trial.examine(&rejects, self.work.needs.direct, written)?;
        }
        self.account.enter(rejects)?;
        let rows = rows?;
        if rows.loaded > 0 {
            let middle = self.bytes + load.size / 2;
            self.outputs.append(middle, rows.loaded, &load.ticket.buffer, load.note)?;
        }
        self.rows += rows;
        self.bytes += load.size;
        self.work.progress.advance(load.size, rows.read);
        Ok(())
    }
}

fn spawn<'a, T: Send + 'a>(
    pool: &rayon::Scope<'a>,
    job: impl FnOnce() -> T + Send + 'a,
) -> Coming<T> {
    let (sender, coming) = mpsc::channel();
    // Nobody waits for the result once the task has failed.
    pool.spawn(move |_| drop(sender.send(job())));
    coming
}

fn wait<T>(coming: Coming<T>) -> Result<T> {
    coming.recv().map_err(|_| Error::bug("a worker ended without a result"))
}

/// Runs `items` on a thread of its own, up to the first error.
fn ahead<'scope, T: Send + 'scope>(
    threads: &'scope thread::Scope<'scope, '_>,
    items: impl Iterator<Item = Result<T>> + Send + 'scope,
) -> Result<mpsc::IntoIter<Result<T>>> {
    let (sender, receiver) = mpsc::channel();
    let relay = move || {
        for item in items {
            let failed = item.is_err();
            if sender.send(item).is_err() || failed {
                break;
            }
        }
    };
    let started = thread::Builder::new().spawn_scoped(threads, relay);
    started.map_err(|why| Error::io("cannot start a thread", why))?;
    Ok(receiver.into_iter())
}
