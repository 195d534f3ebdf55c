//! Rows in and out by `COPY`.
//!
//! Rows are always read in the binary format, with the server casting to text the types that have
//! no decoder here. They are written in it too, unless a column's type has no encoder.

mod binary;
mod decode;
mod encode;
mod numeric;
mod text;

use std::pin::pin;

use bulk_core::{Error, Result};
use bulk_plugin_sql::dialect::{Batch, Load, Read};
use bytes::{Buf, Bytes};
use futures_util::{SinkExt, TryStreamExt};

use self::decode::{Arrivals, Decoder};
pub(crate) use self::encode::Encoder;
use crate::{qualified, quote, types::Money, wire::Wire};

/// The signature, no flags and no extension.
const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";

/// What stands for a row's number of fields after the last row.
const TRAILER: &[u8] = &[0xff; 2];

/// The server counts days and microseconds from 2000, which is this many days after 1970.
const EPOCH_DAYS: i32 = 10_957;
const DAY_MICROS: i64 = 86_400_000_000;
const EPOCH_MICROS: i64 = EPOCH_DAYS as i64 * DAY_MICROS;

/// The size of a message to the server: small enough to stay in cache at both ends.
const PIECE_BYTES: usize = 128 << 10;

pub(crate) fn read(
    wire: &mut Wire,
    read: Read<'_>,
    money: &Money,
    sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
) -> Result<()> {
    // Preparing locks the tables, so these are the types that the rows will have.
    let statement = wire.call(async |client| client.prepare(read.sql).await)?;
    let decoder = Decoder::new(read.columns, statement.columns(), money)?;
    let copy = format!("COPY ({}\n) TO STDOUT (FORMAT binary)", decoder.query(read.sql));
    let mut stream = pin!(wire.call(async |client| client.copy_out(&copy).await)?);
    let (mut header, mut is_over) = (HEADER.len(), false);
    while !is_over {
        let mut rows = Arrivals::new();
        // The server sends a message for each row, and puts the header in the first.
        is_over = wire.call(async |_| {
            while !rows.is_full() {
                let Some(mut row) = stream.try_next().await? else { return Ok(true) };
                row.advance(std::mem::take(&mut header).min(row.len()));
                if row != TRAILER {
                    rows.push(&row);
                }
            }
            Ok(false)
        })?;
        if let Some(batch) = rows.finish(&decoder) {
            sink(batch).inspect_err(|_| wire.abandon())?;
        }
    }
    Ok(())
}

pub(crate) fn load(wire: &mut Wire, load: Load<'_>) -> Result<()> {
    let names: Vec<_> = load.fields.iter().map(|field| quote(&field.name)).collect();
    let (format, header, trailer) = match binary::Shape::of_all(load.fields) {
        Some(_) => ("binary", HEADER, TRAILER),
        None => ("text", &[][..], &[][..]),
    };
    let (table, names) = (qualified(load.table), names.join(", "));
    let copy = format!("COPY {table} ({names}) FROM STDIN (FORMAT {format})");
    wire.call(async |client| {
        let mut server = pin!(client.copy_in(&copy).await?);
        for piece in [header].into_iter().chain(load.block.chunks(PIECE_BYTES)).chain([trailer]) {
            server.feed(Bytes::copy_from_slice(piece)).await?;
        }
        server.finish().await.map(drop)
    })
}

fn malformed() -> Error {
    Error::data("the server sent a row that is not in its own binary format")
}

fn hex(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)])
}
