//! One run of a cursor: its bound and its query.

use bulk_core::{Error, Result, Session, reject::Faults};

use super::{
    Cursor, Sieve, Window,
    key::Key,
    raw,
    sieve::{Fate, MOST_HASHES},
};
use crate::{
    dialect::{Class, Connection, Dialect, Field, Form, Read, SqlType, TableName},
    input::{Shared, reader::Reader},
};

const ALWAYS: &str = "1 = 1";

pub(in crate::input) struct Pass<'a> {
    pub(super) reader: &'a Reader,
    pub(super) source: &'a Shared,
    dialect: &'a dyn Dialect,
    pub(super) cursor: &'a Cursor,
    pub(super) session: &'a Session,
}

/// A query, how its columns are fetched, and what its rows pass through.
type Query = (String, Vec<(Field, Form)>, Sieve);

impl<'a> Pass<'a> {
    pub fn new(reader: &'a Reader, cursor: &'a Cursor, session: &'a Session) -> Self {
        let source = &*reader.source;
        Self { reader, source, dialect: source.dialect(), cursor, session }
    }

    /// The greatest key of the rows beyond the last run's, if there are any.
    pub fn bound(&self, connection: &mut dyn Connection) -> Result<Option<Key>> {
        let Some(table) = &self.reader.plan.table else { return Ok(None) };
        self.check_start(connection)?;
        let from = |known| self.source.from(table, &[known, self.beyond()]);
        self.greatest(connection, self.cursor.width, from)
    }

    /// Fails if the server cannot tell which rows are beyond the keys that the run starts from.
    fn check_start(&self, connection: &mut dyn Connection) -> Result<()> {
        let Cursor { columns, last_record, window, .. } = self.cursor;
        let oldest = window.iter().flat_map(|window| &window.keys).map(|(from, _)| from);
        let mut values = last_record.iter().chain(oldest).flat_map(|key| columns.iter().zip(key));
        let table = self.reader.plan.table.as_ref();
        values.try_for_each(|(column, value)| column.check(connection, value, table))
    }

    /// The query for the rows up to `bound`, which is to run in the open transaction.
    pub fn query(&self, connection: &mut dyn Connection, bound: Option<Key>) -> Result<Query> {
        let Some(table) = &self.reader.plan.table else { return self.raw_query(connection) };
        let (cursor, mut columns) = (self.cursor, self.reader.columns.fetched.clone());
        let last_record = self.next_record(connection, table, bound.as_ref())?;
        let old = cursor.window.as_ref();
        let to = bound.or_else(|| self.reached());
        let next = self.next_window(connection, table, to.as_ref(), &last_record)?;
        let old_fate = old.map(|old| self.fate(connection, table, old)).transpose()?;

        let (beyond, in_old) = (self.beyond(), old.map(|old| self.within(old)));
        let in_next = next.as_ref().filter(|it| it.hashes.is_some()).map(|it| self.within(it));
        let wanted_old = in_old.as_ref().filter(|_| old_fate != Some(Fate::Loaded));
        let wanted = [Some(&beyond), wanted_old, in_next.as_ref()].into_iter().flatten();
        let bounded = to.map(|to| self.compare("<=", &to));
        let conditions =
            [any(wanted.cloned()), any(bounded.into_iter().chain(self.nulls(cursor.width)))];

        let mut mark = String::new();
        if wanted_old.is_some() || in_next.is_some() {
            mark = self.mark(&beyond, in_old.zip(old_fate), in_next);
            let (declaration, jdbc_name) = ("INTEGER".into(), "INTEGER".into());
            let ty = SqlType { declaration, jdbc_name, class: Class::LONG };
            columns.push((Field::new("_bulk_mark", ty), Form::Text));
        }
        let order = self.dialect.list(cursor.columns.iter().map(|column| &column.field.name));
        let sql = format!("{} ORDER BY {order}", self.source.select(table, &mark, &conditions));
        let sieve = Sieve::marked(cursor, &self.reader.plan.fields, last_record, next);
        Ok((sql, columns, sieve))
    }

    /// The query for the rows that [`query`](Self::query) leaves to the next run.
    pub fn above(&self, bound: Option<&Key>) -> Option<String> {
        let table = self.reader.plan.table.as_ref()?;
        let above = bound.map(|bound| self.compare(">", bound));
        let known = self.nulls(self.cursor.width).map(|null| format!("NOT {null}"));
        let conditions: Vec<_> = above.into_iter().chain(known).chain([self.beyond()]).collect();
        Some(self.source.select(table, "", &conditions))
    }

    /// The extra column in which the server says what is to become of each row. Only the server
    /// knows how its text compares.
    fn mark(&self, beyond: &str, old: Option<(String, Fate)>, next: Option<String>) -> String {
        let old =
            old.map_or(String::new(), |(old, fate)| format!("WHEN {old} THEN {}", fate as u8));
        // Of the rows behind the cursor that no run remembered, any may be loaded already.
        let looks_back = self.source.options.lookback.as_ref().is_some_and(|it| !it.is_zero());
        let unknown = if looks_back && self.cursor.merges { Fate::New } else { Fate::Loaded };
        let next = next.map_or(String::new(), |next| {
            format!("+ CASE WHEN {next} THEN {} ELSE 0 END", Fate::REMEMBERED)
        });
        let (new, unknown) = (Fate::New as u8, unknown as u8);
        format!(", CASE WHEN {beyond} THEN {new} {old} ELSE {unknown} END {next} AS _bulk_mark")
    }

    /// The greatest key that the last run read up to.
    fn reached(&self) -> Option<Key> {
        let Cursor { window, last_record, width, .. } = self.cursor;
        match window {
            Some(window) if window.width == *width => window.keys.clone().map(|(_, to)| to),
            _ => last_record.as_ref().map(|key| key[..*width].to_vec()),
        }
    }

    fn next_record(
        &self,
        connection: &mut dyn Connection,
        table: &TableName,
        bound: Option<&Key>,
    ) -> Result<Option<Key>> {
        let Cursor { columns, last_record, width, .. } = self.cursor;
        if *width == columns.len() {
            return Ok(bound.or(last_record.as_ref()).cloned());
        }
        let Some(to) = bound.cloned().or_else(|| self.reached()) else { return Ok(None) };
        let greater = last_record.as_ref().map_or(ALWAYS.into(), |last| self.compare(">", last));
        let from = |known| self.source.from(table, &[known, greater, self.compare("<=", &to)]);
        Ok(self.greatest(connection, columns.len(), from)?.or(last_record.clone()))
    }

    /// What this run will remember, with the hashes still to be taken.
    fn next_window(
        &self,
        connection: &mut dyn Connection,
        table: &TableName,
        to: Option<&Key>,
        last_record: &Option<Key>,
    ) -> Result<Option<Window>> {
        let Cursor { columns, width, hashed: Some(hashed), .. } = self.cursor else {
            return Ok(None);
        };
        let from = |to: &Key| match self.source.options.lookback.as_ref().filter(|it| !it.is_zero())
        {
            None => Ok(to.clone()),
            Some(lookback) => {
                columns[0].before(&to[0], **lookback).map(|it| vec![it]).ok_or_else(|| {
                    lookback.error(format_args!("cannot go back from the cursor {:?}", to[0]))
                })
            }
        };
        let mut window = Window {
            columns: columns.iter().map(|column| column.field.name.clone()).collect(),
            last_record: last_record.clone(),
            width: *width,
            keys: to.map(|to| from(to).map(|from| (from, to.clone()))).transpose()?,
            hashed: hashed.clone(),
            rows: 0,
            hashes: None,
        };
        window.rows = self.count(connection, table, &window)?;
        window.hashes = (window.rows <= MOST_HASHES).then(String::new);
        Ok(Some(window))
    }

    /// What becomes of the rows in the last run's window.
    fn fate(
        &self,
        connection: &mut dyn Connection,
        table: &TableName,
        old: &Window,
    ) -> Result<Fate> {
        if old.hashes.is_some() {
            return Ok(Fate::Doubtful);
        }
        let rows = self.count(connection, table, old)?;
        match &self.source.options.lookback {
            _ if rows == old.rows => Ok(Fate::Loaded),
            Some(lookback) if lookback.is_zero() => Ok(Fate::Loaded),
            Some(_) => Ok(Fate::New),
            None => Err(Error::data(format_args!(
                "{} rows of the table {table} tied with the cursor or had none, and now {rows} do, \
                 which is too many to tell which are new; set `lookback` to load them all again, \
                 or to 0 to load none of them",
                old.rows
            ))),
        }
    }

    fn count(
        &self,
        connection: &mut dyn Connection,
        table: &TableName,
        of: &Window,
    ) -> Result<u64> {
        connection
            .count(&format!("SELECT count(*) {}", self.source.from(table, &[self.within(of)])))
    }

    fn raw_query(&self, connection: &mut dyn Connection) -> Result<Query> {
        let Cursor { columns, last_record, .. } = self.cursor;
        let names = self.source.options.incremental_columns.iter().map(|name| name.as_str());
        let last = last_record.clone().unwrap_or_default();
        self.check_start(connection)?;
        let literal = |at: usize| columns[at].literal(self.dialect, &last[at]);
        let sql = raw::bind(self.source.query(), &names.collect::<Vec<_>>(), literal);
        let fetched = self.reader.columns.fetched.clone();
        let sieve = match Sieve::ranking(self.cursor, &fetched) {
            Some(sieve) => sieve,
            None => {
                let from = |known| format!("FROM ({sql}\n) AS _bulk_query WHERE {known}");
                let greatest = self.greatest(connection, columns.len(), from)?.or(Some(last));
                Sieve::marked(self.cursor, &self.reader.plan.fields, greatest, None)
            }
        };
        Ok((sql, fetched, sieve))
    }

    /// The greatest key of `width` columns. `from` gives the clauses that pick the rows, from the
    /// condition that their key has no NULL.
    fn greatest(
        &self,
        connection: &mut dyn Connection,
        width: usize,
        from: impl FnOnce(String) -> String,
    ) -> Result<Option<Key>> {
        let key = &self.cursor.columns[..width];
        let each = |suffix: &str, between: &str| {
            (0..width).map(|at| self.name(at) + suffix).collect::<Vec<_>>().join(between)
        };
        let (names, from) = (each("", ", "), from(each(" IS NOT NULL", " AND ")));
        let sql = format!("SELECT {names} {from} ORDER BY {} LIMIT 1", each(" DESC", ", "));
        let columns: Vec<_> = key.iter().map(|it| (it.field.clone(), it.form())).collect();
        let mut greatest = None;
        connection.read(
            Read { sql: &sql, columns: &columns, shares_file: false },
            &mut |batch| {
                if batch.rows() == 0 {
                    return Ok(());
                }
                let values = batch.decode(&mut Faults::default())?;
                let printed = key.iter().zip(&values).map(|(column, values)| {
                    column.print(values, 0).ok_or_else(|| no_cursor(&column.field.name))
                });
                greatest = Some(printed.collect::<Result<_>>()?);
                Ok(())
            },
        )?;
        Ok(greatest)
    }

    /// The condition that a row is beyond all that the last run read.
    fn beyond(&self) -> String {
        let (width, to) = match (&self.cursor.window, &self.cursor.last_record) {
            (Some(window), _) => (window.width, window.keys.as_ref().map(|(_, to)| to)),
            (None, Some(last)) => (self.cursor.width, Some(last)),
            (None, None) => return ALWAYS.into(),
        };
        let known = self.nulls(width).map(|null| format!("NOT {null}"));
        let parts: Vec<_> = to.map(|to| self.compare(">", to)).into_iter().chain(known).collect();
        if parts.is_empty() { ALWAYS.into() } else { format!("({})", parts.join(" AND ")) }
    }

    /// The condition that a row is in `window`.
    fn within(&self, window: &Window) -> String {
        let between = window.keys.as_ref().map(|(from, to)| {
            format!("({} AND {})", self.compare(">=", from), self.compare("<=", to))
        });
        any(between.into_iter().chain(self.nulls(window.width)))
    }

    /// The conditions that one of the first `width` columns is NULL, for those that can be.
    fn nulls(&self, width: usize) -> impl Iterator<Item = String> {
        let nullable = (0..width).filter(|&at| self.cursor.columns[at].field.nullable);
        nullable.map(|at| format!("({} IS NULL)", self.name(at)))
    }

    /// The condition that a row's key stands to `key` as `operator` says: `>`, `>=` or `<=`.
    fn compare(&self, operator: &str, key: &Key) -> String {
        let term = |at: usize, operator: &str| {
            self.cursor.columns[at].compare(self.dialect, operator, &key[at])
        };
        let (last, strict) = (key.len() - 1, &operator[..1]);
        // Each column is bounded by itself first, which is the form that an index serves.
        (0..last).rev().fold(term(last, operator), |rest, at| {
            format!("({} AND ({} OR {rest}))", term(at, &format!("{strict}=")), term(at, strict))
        })
    }

    fn name(&self, column: usize) -> String {
        self.dialect.quote(&self.cursor.columns[column].field.name)
    }
}

/// The condition that one of `conditions` holds.
fn any(conditions: impl Iterator<Item = String>) -> String {
    let conditions: Vec<_> = conditions.collect();
    if conditions.is_empty() { "1 = 0".into() } else { format!("({})", conditions.join(" OR ")) }
}

fn no_cursor(column: &str) -> Error {
    Error::data(format_args!(
        "the greatest value of the column {column:?} cannot be a cursor, as an infinite one cannot; \
         correct it, or leave it out with `where`"
    ))
}
