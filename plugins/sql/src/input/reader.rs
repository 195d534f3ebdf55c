//! The threads that fetch rows: one stream, or a table's ranges over several connections.

use std::sync::{Arc, mpsc};

use bulk_core::{Error, ErrorKind, Result, Session, lock};

use super::{
    Plan, Shared,
    columns::Columns,
    cursor::{Latecomers, Pass, Sieve},
    hooks::{Hook, words},
};
use crate::{
    database::{allowed, spawn, worthwhile},
    dialect::{
        BATCH_BYTES, Batch, Connection, Field, Form, Isolation, Purpose, Read, Split, Transaction,
    },
};

/// The size of a range in the table.
const RANGE_BYTES: u64 = 8 << 20;

/// How many batches a connection may be ahead of the stream: a whole range, with room to spare,
/// so that it can work while another has its turn.
const RANGE_BACKLOG: usize = 2 * RANGE_BYTES as usize / BATCH_BYTES;

/// How many batches the one connection of a plain stream may be ahead.
const BACKLOG: usize = 8;

/// What a connection's thread tells the stream.
pub(super) enum Message {
    /// What the rows that follow must pass through.
    Sieve(Arc<Sieve>),
    /// The rows come from these, a range from each in turn.
    Lanes(Vec<Lane>),
    Rows(Box<dyn Batch>),
    EndOfRange,
    /// The connection has done all its work.
    End,
}

/// The messages of one connection.
pub(super) type Lane = mpsc::Receiver<Result<Message>>;

struct Outbox(mpsc::SyncSender<Result<Message>>);

impl Outbox {
    fn send(&self, message: Message) -> Result<()> {
        let stopped = |_| Error::new(ErrorKind::Interrupted, "the reading was stopped");
        self.0.send(Ok(message)).map_err(stopped)
    }

    fn rows(&self, connection: &mut dyn Connection, read: Read<'_>) -> Result<()> {
        connection.read(read, &mut |batch| self.send(Message::Rows(batch)))
    }
}

/// Starts a thread whose last message is the end or an error.
fn lane(backlog: usize, work: impl FnOnce(&Outbox) -> Result<()> + Send + 'static) -> Result<Lane> {
    let (sender, lane) = mpsc::sync_channel(backlog);
    spawn(move || {
        let outbox = Outbox(sender);
        // Nobody listens once the task has failed.
        drop(outbox.0.send(work(&outbox).map(|()| Message::End)));
    })?;
    Ok(lane)
}

/// Reads what a plan says.
pub(super) struct Reader {
    pub source: Arc<Shared>,
    pub plan: Plan,
    pub columns: Columns,
}

impl Reader {
    pub fn start(self: &Arc<Self>, session: &Session) -> Result<Lane> {
        let (reader, session) = (self.clone(), session.clone());
        lane(BACKLOG, move |outbox| {
            let Shared { database, held, .. } = &*reader.source;
            let previewed = lock(held).take();
            let mut connection =
                previewed.map_or_else(|| database.take(&session, Purpose::Input), Ok)?;
            let watch = reader.source.watch(&session);
            watch.over(&session, &mut *connection, |it| reader.read(&session, it, outbox))?;
            if session.is_preview() {
                connection.rollback()
            } else if reader.plan.commits_last {
                *lock(held) = Some(connection);
                Ok(())
            } else {
                connection.commit()?;
                if database.is_shared() && !reader.plan.shares_file {
                    database.keep(connection, Purpose::Input);
                }
                Ok(())
            }
        })
    }

    /// Does all of the reading but the commit.
    fn read(
        self: &Arc<Self>,
        session: &Session,
        connection: &mut dyn Connection,
        outbox: &Outbox,
    ) -> Result<()> {
        let (source, options) = (&*self.source, &self.source.options);
        let begin = |connection: &mut dyn Connection, transaction| {
            // A preview is in the transaction of its `before_setup`.
            if session.is_preview() { Ok(()) } else { connection.begin(transaction) }
        };
        let table = self.plan.table.as_ref();
        let begin_reading = |connection: &mut dyn Connection| {
            if session.is_preview() { Ok(()) } else { source.begin_reading(connection, table) }
        };
        let before_select = options.before_select.as_deref();
        let Some(cursor) = &self.plan.cursor else {
            begin_reading(connection)?;
            connection.hook("before_select", before_select)?;
            if let Some(split) = self.split(session, connection)? {
                return self.read_ranges(session, connection, split, outbox);
            }
            let sql = match table {
                Some(table) => source.select(table, "", &[]),
                None => source.query().into(),
            };
            outbox.rows(connection, self.query(&sql, &self.columns.fetched))?;
            return source.after_select(session, connection, table);
        };
        let pass = Pass::new(self, cursor, session);
        let bound = if before_select.is_some() && table.is_none() {
            begin_reading(connection)?;
            connection.hook("before_select", before_select)?;
            None
        } else if source.reads_committed() {
            // The bound has to cover the hook's rows, and the read those that commit meanwhile.
            begin(connection, Transaction::Write(Some(Isolation::ReadCommitted)))?;
            connection.hook("before_select", before_select)?;
            pass.settled(pass.bound(connection)?, connection)?
        } else {
            begin(connection, Transaction::Read)?;
            let bound = pass.bound(connection)?;
            if !session.is_preview() {
                connection.commit()?;
            }
            let bound = pass.settled(bound, connection)?;
            begin_reading(connection)?;
            bound
        };
        let above = pass.above(bound.as_ref());
        let (sql, columns, sieve) = pass.query(connection, bound)?;
        outbox.send(Message::Sieve(Arc::new(sieve)))?;
        outbox.rows(connection, self.query(&sql, &columns))?;
        let hook = options.after_select.as_deref().filter(|_| !session.is_preview());
        let Some((hook, above)) = hook.zip(above) else {
            return source.after_select(session, connection, table);
        };
        let above = self.query(&above, &self.columns.fetched);
        let latecomers = Latecomers::read(connection, above, &cursor.stored)?;
        source.after_select(session, connection, table)?;
        let has_committed =
            Hook::new(hook).may_commit(source.dialect().features().transactional_ddl);
        let taken = latecomers.taken(connection, has_committed)?;
        taken.into_iter().try_for_each(|batch| outbox.send(Message::Rows(batch)))
    }

    fn query<'a>(&self, sql: &'a str, columns: &'a [(Field, Form)]) -> Read<'a> {
        Read { sql, columns, shares_file: self.plan.shares_file }
    }

    /// The table's ranges, if reading them one by one gives what the whole query would.
    fn split(&self, session: &Session, connection: &mut dyn Connection) -> Result<Option<Split>> {
        let options = &self.source.options;
        let is_plain = options.select.as_ref().is_none_or(|select| is_names(select))
            && options.condition.as_ref().is_none_or(|condition| is_condition(condition))
            && options.order_by.is_none()
            && options.hooks().next().is_none();
        match &self.plan.table {
            Some(table) if is_plain && !session.is_preview() => {
                connection.split(table, RANGE_BYTES)
            }
            _ => Ok(None),
        }
    }

    /// Deals the ranges out to this connection and others, which join its snapshot.
    fn read_ranges(
        self: &Arc<Self>,
        session: &Session,
        connection: &mut dyn Connection,
        Split { snapshot, ranges }: Split,
        outbox: &Outbox,
    ) -> Result<()> {
        let wanted =
            worthwhile(allowed(session, self.source.options.max_connections).min(ranges.len()));
        let join = |_| {
            let mut other = self.source.database.take(session, Purpose::Input)?;
            other.begin(Transaction::Join(&snapshot)).map(|()| other)
        };
        // The rows are the same over however many connections the server allows.
        let warn = |error: &Error| tracing::warn!("reading over fewer connections: {error}");
        let others: Vec<_> =
            (1..wanted).map(join).map_while(|it| it.inspect_err(warn).ok()).collect();
        let lanes = others.len() + 1;
        tracing::info!("reading {} ranges over {lanes} connections", ranges.len());
        let share = |lane| ranges.iter().skip(lane).step_by(lanes).cloned().collect::<Vec<_>>();

        let (sender, first) = mpsc::sync_channel(RANGE_BACKLOG);
        let mut all = vec![first];
        for (number, mut other) in others.into_iter().enumerate() {
            let (reader, session, ranges) = (self.clone(), session.clone(), share(number + 1));
            all.push(lane(RANGE_BACKLOG, move |outbox| {
                let watch = reader.source.watch(&session);
                watch.over(&session, &mut *other, |it| reader.read_each(it, &ranges, outbox))?;
                other.commit()
            })?);
        }
        outbox.send(Message::Lanes(all))?;
        let own = Outbox(sender);
        let read = self.read_each(connection, &share(0), &own);
        drop(own.0.send(read.clone().map(|()| Message::End)));
        read
    }

    fn read_each(
        &self,
        connection: &mut dyn Connection,
        ranges: &[String],
        outbox: &Outbox,
    ) -> Result<()> {
        for (table, range) in self.plan.table.iter().cycle().zip(ranges) {
            let sql = self.source.select(table, "", &[format!("({range})")]);
            outbox.rows(connection, self.query(&sql, &self.columns.fetched))?;
            outbox.send(Message::EndOfRange)?;
        }
        Ok(())
    }
}

/// Whether a select list is `*` or names and nothing else.
pub(super) fn is_names(select: &str) -> bool {
    select.split(',').map(str::trim).all(|item| {
        let quoted = item.strip_prefix('"').and_then(|item| item.strip_suffix('"'));
        let is_word = item.chars().all(|c| c.is_alphanumeric() || c == '_');
        item == "*" || is_word || quoted.is_some_and(|name| !name.contains('"'))
    })
}

/// Whether a `where` surely does not go on to another clause, such as a `LIMIT`.
fn is_condition(condition: &str) -> bool {
    const CLAUSES: [&str; 10] = [
        "except",
        "fetch",
        "for",
        "group",
        "having",
        "intersect",
        "limit",
        "offset",
        "order",
        "union",
    ];
    words(condition).all(|word| !CLAUSES.iter().any(|clause| word.eq_ignore_ascii_case(clause)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_query_that_treats_each_row_by_itself_is_split() {
        assert!(is_names("*") && is_names("id, \"Unit Price\",\n 品名"));
        for select in ["count(*)", "distinct a", "a, row_number() over ()", "\"a\" || \"b\""] {
            assert!(!is_names(select), "{select}");
        }
        assert!(is_condition("order_id > 5 and kind = 'a'"));
        assert!(!is_condition("id > 5 LIMIT 10") && !is_condition("true group by id"));
    }
}
