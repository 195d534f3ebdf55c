//! Rows in, by `LOAD DATA LOCAL` from memory, or else by `INSERT`.
//!
//! A block is text in the form that `LOAD DATA` reads: a line for each row, tabs between cells,
//! `\N` for NULL. The driver is given that block for one statement, and has no way to open a file.

mod check;
mod encode;
mod zones;

use bulk_core::{Error, Result};
use bulk_plugin_sql::dialect::{Class, Field, Load};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use mysql_async::prelude::Queryable;

pub(crate) use self::encode::Encoder;
use self::zones::Shift;
use crate::{
    error::message,
    qualified, quote, string,
    types::{Declared, unescape},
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

/// The SQL before and after a cell, if the column does not take the cell's text as it is.
type Wrapper = Option<(&'static str, String)>;

fn wrapper(field: &Field, shift: Shift) -> Wrapper {
    match (field.ty.class, Declared::new(&field.ty.declaration).name) {
        (Class::Binary { .. }, _) => Some(("UNHEX(", ")".into())),
        (_, "bit") => Some(("CAST(", " AS UNSIGNED)".into())),
        (Class::Date, "year") => Some(("YEAR(", ")".into())),
        _ => shift.wrapper(field),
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
