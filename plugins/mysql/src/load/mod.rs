//! Rows in, by `LOAD DATA LOCAL` from memory, or else by `INSERT`.
//!
//! A block is text in the form that `LOAD DATA` reads: a line for each row, tabs between cells,
//! `\N` for NULL. The driver is given that block for one statement, and has no way to open a file.

mod check;
mod encode;

use bulk_core::{Error, Result};
use bulk_plugin_sql::dialect::{Class, Field, Load, TableName};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use mysql_async::prelude::Queryable;

pub(crate) use self::encode::Encoder;
use crate::{
    catalogue, clock,
    error::message,
    qualified, quote, string,
    types::{Declared, unescape},
    upsert_clause,
    wire::{Wire, cells},
};

/// The size of a packet of a block, and roughly of an `INSERT`: small enough to stay in cache.
const PIECE_BYTES: usize = 256 << 10;

/// Warnings that are not about a value: deprecated syntax, and a statement in the binary log.
const HARMLESS: [u16; 3] = [1287, 1592, 1681];

/// How a server takes rows.
pub(crate) struct Transport {
    /// Whether it and the job allow `LOAD DATA LOCAL`.
    pub has_infile: bool,
    /// The most bytes in a statement.
    pub max_packet: usize,
}

impl Transport {
    /// Writes a block in the open transaction, and leaves the session in its own `time_zone`.
    pub fn send(&self, wire: &mut Wire, load: Load<'_>) -> Result<()> {
        let is_instant =
            |field: &Field| matches!(field.ty.class, Class::Timestamp { zoned: true, .. });
        if !load.fields.iter().any(is_instant) {
            return self.write(wire, load, Shift::default());
        }
        let names: Vec<_> = load.fields.iter().map(|field| field.name.as_str()).collect();
        let has_rule = load.upsert.is_some_and(|clause| clause != upsert_clause(&names, &[]));
        let is_seen = has_rule || catalogue::computes(wire, load.table)?;
        match is_seen && has_seasons(wire)? {
            true => self.write_by_detour(wire, load),
            false => self.write_pinned(wire, load),
        }
    }

    fn write_pinned(&self, wire: &mut Wire, load: Load<'_>) -> Result<()> {
        let moves_text = load.fields.iter().any(is_timestamp_text) && has_seasons(wire)?;
        let offset = clock::pin(wire)?;
        self.write(wire, load, Shift { offset, moves_text })?;
        clock::unpin(wire)
    }

    /// Under a pinned offset, the server's own SQL would see the wrong wall clock in an instant of
    /// the other season. So the rows go into a temporary table, and from there in the session's zone.
    fn write_by_detour(&self, wire: &mut Wire, load: Load<'_>) -> Result<()> {
        // Under other names, the incoming columns leave the job's rule no ambiguity.
        let rename =
            |(at, field): (usize, &Field)| Field::new(format!("_bulk_{at}"), field.ty.clone());
        let fields: Vec<_> = load.fields.iter().enumerate().map(rename).collect();
        let columns = fields.iter().map(|it| format!("{} {}", it.name, it.ty.declaration));
        let table = &TableName { name: "_bulk_instants".into(), ..load.table.clone() };
        let (detour, columns) = (qualified(table), Vec::from_iter(columns).join(", "));
        let created = wire.execute(&format!(
            "CREATE TEMPORARY TABLE {detour} ({columns}, _bulk_place BIGINT AUTO_INCREMENT PRIMARY KEY)"
        ));
        created
            .map_err(|error| error.at("cannot create a temporary table for TIMESTAMP values"))?;
        self.write_pinned(wire, Load { table, fields: &fields, upsert: None, ..load })?;
        let insert = format!(
            "INSERT INTO {} ({}) SELECT {} FROM {detour} ORDER BY _bulk_place {}",
            qualified(load.table),
            names(load.fields),
            names(&fields),
            load.upsert.unwrap_or_default()
        );
        run(wire, insert)?;
        wire.execute(&format!("DROP TEMPORARY TABLE {detour}"))
    }

    fn write(&self, wire: &mut Wire, load: Load<'_>, shift: Shift) -> Result<()> {
        let wrappers: Vec<_> = load.fields.iter().map(|field| wrapper(field, shift)).collect();
        match load.upsert {
            None if self.has_infile => self.infile(wire, load, &wrappers),
            _ => self.insert(wire, load, &wrappers),
        }
    }

    fn infile(&self, wire: &mut Wire, load: Load<'_>, wrappers: &[Wrapper]) -> Result<()> {
        let (mut targets, mut assignments) = (Vec::new(), Vec::new());
        for (at, (field, wrapper)) in load.fields.iter().zip(wrappers).enumerate() {
            let name = quote(&field.name);
            targets.push(match wrapper {
                None => name,
                Some((before, after)) => {
                    assignments.push(format!("{name} = {before}@_bulk_{at}{after}"));
                    format!("@_bulk_{at}")
                }
            });
        }
        let sql = format!(
            "LOAD DATA LOCAL INFILE 'rows' INTO TABLE {} CHARACTER SET utf8mb4 \
             FIELDS ESCAPED BY X'5C' ({}) {} {}",
            qualified(load.table),
            targets.join(", "),
            if assignments.is_empty() { "" } else { "SET" },
            assignments.join(", ")
        );
        let pieces = load.block.chunks(PIECE_BYTES.min(self.max_packet / 2));
        let pieces: Vec<_> = pieces.map(|piece| Ok(Bytes::copy_from_slice(piece))).collect();
        let (rows, warnings) = wire.call(async |conn| {
            conn.set_infile_handler(async { Ok(stream::iter(pieces).boxed()) });
            conn.query_drop(sql).await.map(|()| (conn.affected_rows(), conn.get_warnings()))
        })?;
        heed(wire, warnings)?;
        if rows != load.rows {
            return Err(Error::data(format_args!("the server took {rows} of {} rows", load.rows)));
        }
        Ok(())
    }

    fn insert(&self, wire: &mut Wire, load: Load<'_>, wrappers: &[Wrapper]) -> Result<()> {
        let head = format!("INSERT INTO {} ({}) VALUES", qualified(load.table), names(load.fields));
        let tail = load.upsert.unwrap_or_default();
        let room = self.max_packet.saturating_sub(head.len() + tail.len() + 8);
        let block = String::from_utf8_lossy(load.block);
        let mut rows = block.split_terminator('\n').map(|line| tuple(line, wrappers)).peekable();
        while let Some(mut values) = rows.next() {
            if values.len() > room {
                return Err(Error::data(format_args!(
                    "a row takes {} bytes as SQL; raise the server's `max_allowed_packet`",
                    values.len()
                )));
            }
            while let Some(row) = rows.next_if(|it| values.len() + it.len() < room.min(PIECE_BYTES))
            {
                values.push(',');
                values += &row;
            }
            run(wire, format!("{head} {values} {tail}"))?;
        }
        Ok(())
    }
}

/// What takes times to the wall clock of a pinned session.
#[derive(Clone, Copy, Default)]
struct Shift {
    /// The seconds to add to a time in UTC.
    offset: i64,
    /// Whether text, which is in the session's own zone, may have another offset.
    moves_text: bool,
}

fn has_seasons(wire: &mut Wire) -> Result<bool> {
    Ok(clock::only_offset(wire, "@@time_zone")?.is_none())
}

/// Whether it is a `TIMESTAMP` whose text the job leaves to the server.
fn is_timestamp_text(field: &Field) -> bool {
    field.ty.class == Class::Other && Declared::new(&field.ty.declaration).name == "timestamp"
}

/// The SQL before and after a cell, if the column does not take the cell's text as it is.
type Wrapper = Option<(&'static str, String)>;

fn wrapper(field: &Field, Shift { offset, moves_text }: Shift) -> Wrapper {
    match (field.ty.class, Declared::new(&field.ty.declaration).name) {
        (Class::Binary { .. }, _) => Some(("UNHEX(", ")".into())),
        (_, "bit") => Some(("CAST(", " AS UNSIGNED)".into())),
        (Class::Date, "year") => Some(("YEAR(", ")".into())),
        (Class::Timestamp { zoned: true, .. }, _) if offset != 0 => {
            Some(("", format!(" + INTERVAL {offset} SECOND")))
        }
        _ if moves_text && is_timestamp_text(field) => {
            Some(("CONVERT_TZ(", ", @_bulk_zone, @@time_zone)".into()))
        }
        _ => None,
    }
}

/// A line of a block, as it stands after `VALUES`.
fn tuple(line: &str, wrappers: &[Wrapper]) -> String {
    let mut sql = String::with_capacity(line.len() + 4 * wrappers.len());
    for (at, (cell, wrapper)) in line.split('\t').zip(wrappers).enumerate() {
        sql.push(if at == 0 { '(' } else { ',' });
        let (before, after) = wrapper.as_ref().map_or(("", ""), |(before, after)| (before, after));
        if cell == "\\N" {
            sql += "NULL";
        } else if cell.bytes().any(|byte| matches!(byte, b'\\' | b'\'')) {
            sql.extend([before, &string(&unescaped(cell)), after]);
        } else {
            sql.extend([before, "'", cell, "'", after]);
        }
    }
    sql + ")"
}

fn unescaped(cell: &str) -> String {
    let (mut text, mut letters) = (String::with_capacity(cell.len()), cell.chars());
    while let Some(letter) = letters.next() {
        text.extend(if letter == '\\' { letters.next().map(unescape) } else { Some(letter) });
    }
    text
}

fn names(fields: &[Field]) -> String {
    Vec::from_iter(fields.iter().map(|field| quote(&field.name))).join(", ")
}

/// Runs a statement that writes rows.
fn run(wire: &mut Wire, sql: String) -> Result<()> {
    let warnings =
        wire.call(async |conn| conn.query_drop(sql).await.map(|()| conn.get_warnings()))?;
    heed(wire, warnings)
}

/// Fails if the last statement's warnings say that a row was skipped or changed. However strict
/// the session is, that is all that `LOAD DATA LOCAL` does about a row that it refuses.
fn heed(wire: &mut Wire, count: u16) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    let warnings = wire.query("SHOW WARNINGS")?;
    if warnings.is_empty() {
        return Err(Error::data("the server warned of a row, and its `max_error_count` hides why"));
    }
    warnings.into_iter().map(cells).try_for_each(|[_, code, text]| {
        let code = code.parse().unwrap_or_default();
        if HARMLESS.contains(&code) { Ok(()) } else { Err(Error::data(message(code, &text))) }
    })
}
