//! Rows out, by the binary protocol, in which floats are exact and the server formats nothing.
//!
//! The connection's thread only deals each row's values out to columns. Checking text and parsing
//! decimals is left to the pool.

use std::io::Write;

use bulk_core::{
    BadValue, Error, Result, Type,
    arrow_array::{
        Array, Float64Array, Int64Array,
        builder::{Float64Builder, Int64Builder},
        types::Date32Type,
    },
    convert::{BadValues, Notation, TextReader, Texts, TextsBuilder},
    page::{Timestamp, Timestamps, Values},
    reject::Faults,
    time::{Date, SECONDS_PER_DAY as DAY},
};
use bulk_plugin_sql::dialect::{BATCH_BYTES, Batch, Class, Field, Form, Read};
use mysql_async::{
    BinaryProtocol, Column, QueryResult, Value, consts::ColumnType, prelude::Queryable,
};

use crate::{
    clock, instants,
    types::{Declared, Flavor},
    wire::Wire,
};

const MICROS: i64 = 1_000_000;

pub(crate) fn stream(
    wire: &mut Wire,
    flavor: &Flavor,
    read: Read<'_>,
    sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
) -> Result<()> {
    let width = read.columns.len();
    let mut twinned: Vec<_> = (0..width).filter(|&at| is_instant(&read.columns[at])).collect();
    let offset =
        if twinned.is_empty() { Some(0) } else { clock::only_offset(wire, "@@time_zone")? };
    let (sql, offset) = match offset {
        Some(offset) => {
            twinned.clear();
            (read.sql.into(), offset.into())
        }
        None => (instants::with_twins(wire, read.sql, &twinned, flavor.is_mariadb)?, 0),
    };
    let (statement, sent) = wire.call(async |conn| {
        let statement = conn.prep(sql.as_str()).await?;
        let sent = conn.exec_iter(&statement, ()).await?.columns_ref().to_vec();
        Ok((statement, sent))
    })?;
    let mut hand_over = || {
        if sent.len() != width + twinned.len() {
            return Err(changed());
        }
        let mut expected_rows = 0;
        loop {
            let columns = read.columns.iter().zip(&sent);
            let columns = columns.map(|(it, sent)| Pile::new(it, sent, offset, expected_rows));
            let mut piles: Vec<_> = columns.collect();
            (width..).zip(&twinned).for_each(|(twin, &at)| piles[at].twin = Some(twin));
            let (batch, is_last) = fetch(wire, piles)?;
            expected_rows = batch.rows + batch.rows / 8;
            if batch.rows > 0 {
                sink(Box::new(batch))?;
            }
            if is_last {
                return Ok(());
            }
        }
    };
    hand_over().inspect_err(|_| wire.abandon())?;
    wire.call(async |conn| conn.close(statement).await)
}

fn is_instant((field, form): &(Field, Form)) -> bool {
    matches!((field.ty.class, form), (Class::Timestamp { zoned: true, .. }, Form::Own))
}

fn changed() -> Error {
    Error::outdated("the columns of the query have changed since the run began")
}

/// The next batch of the open result, and whether that has ended.
fn fetch(wire: &mut Wire, mut piles: Vec<Pile>) -> Result<(Fetched, bool)> {
    let (mut rows, mut bytes, mut fits) = (0, 0, true);
    let mut doubtful = None;
    let is_last = wire.call(async |conn| {
        let mut result = QueryResult::<BinaryProtocol>::new(conn);
        while bytes < BATCH_BYTES {
            let Some(row) = result.next().await? else {
                return result.drop_result().await.map(|()| true);
            };
            for (at, pile) in piles.iter_mut().enumerate() {
                let mut value = row.as_ref(at).unwrap_or(&Value::NULL);
                if let (Some(twin), Value::Date(1.., ..)) = (pile.twin, value) {
                    value = row.as_ref(twin).unwrap_or(&Value::NULL);
                    doubtful = doubtful.or((*value == Value::NULL).then_some(at));
                }
                bytes += 8 + if let Value::Bytes(cell) = value { cell.len() } else { 0 };
                fits &= pile.push(rows, value);
            }
            rows += 1;
        }
        Ok(false)
    })?;
    if let Some(at) = doubtful {
        return Err(instants::inexact(format_args!(
            "the column {:?} has a time in the hour that repeats when the server's clocks go back, \
             and through a view, a subquery or an expression MySQL does not tell which",
            piles[at].name
        )));
    }
    let columns = piles.into_iter().map(Pile::finish).collect();
    if fits { Ok((Fetched { columns, rows, bytes }, is_last)) } else { Err(changed()) }
}

/// The values of one column, as they arrive.
struct Pile {
    name: String,
    ty: Type,
    cells: Growing,
    kind: ColumnType,
    /// The digits of a second that the server's client would show.
    digits: usize,
    /// The seconds by which its wall clocks are ahead of UTC.
    offset: i64,
    /// The position of the column that has its times in UTC, if no one offset gives them.
    twin: Option<usize>,
    /// The digits after the point of a `DOUBLE(m,d)`.
    scale: Option<usize>,
    faults: BadValues,
}

/// Dates and times are longs until they are decoded.
enum Growing {
    Longs(Int64Builder),
    Doubles(Float64Builder),
    Texts(TextsBuilder),
}

impl Pile {
    fn new(
        wanted @ (field, form): &(Field, Form),
        sent: &Column,
        offset: i64,
        rows: usize,
    ) -> Self {
        let ty = form.carrier(field);
        let cells = match ty {
            Type::Long | Type::Date | Type::Timestamp => {
                Growing::Longs(Int64Builder::with_capacity(rows))
            }
            Type::Double => Growing::Doubles(Float64Builder::with_capacity(rows)),
            _ => Growing::Texts(TextsBuilder::new(rows)),
        };
        Self {
            name: field.name.clone(),
            ty,
            cells,
            kind: sent.column_type(),
            digits: sent.decimals().min(6).into(),
            offset: if is_instant(wanted) { offset } else { 0 },
            twin: None,
            scale: Declared::new(&field.ty.declaration).number(1),
            faults: Vec::new(),
        }
    }

    /// Adds a value, unless it is not of the column's type.
    #[inline]
    fn push(&mut self, row: usize, value: &Value) -> bool {
        let is_bits = self.kind == ColumnType::MYSQL_TYPE_BIT;
        match (&mut self.cells, value, self.ty) {
            (Growing::Longs(all), Value::NULL, _) => all.append_null(),
            (Growing::Doubles(all), Value::NULL, _) => all.append_null(),
            (Growing::Texts(all), Value::NULL, _) => all.push_null(),
            (Growing::Longs(all), &Value::Int(number), Type::Long) => all.append_value(number),
            (Growing::Longs(all), Value::Bytes(cell), Type::Long) if is_bits => {
                all.append_value(bits(cell).cast_signed());
            }
            (Growing::Doubles(all), &Value::Double(number), _) => {
                all.append_value(self.scale.map_or(number, |scale| as_shown(number, scale)));
            }
            (Growing::Doubles(all), &Value::Float(number), _) => all.append_value(number.into()),
            (Growing::Texts(all), Value::Bytes(cell), _) if !is_bits => all.push_bytes(cell),
            (Growing::Texts(all), ..) => {
                all.push_with(|out| print(value, self.kind, self.digits, out))
            }
            // The zero date is the server's way of saying that there is none.
            (Growing::Longs(all), Value::Date(0, 0, 0, 0, 0, 0, 0) | Value::Int(0), _) => {
                all.append_null();
            }
            (Growing::Longs(all), _, Type::Date | Type::Timestamp) => {
                let micros = micros(value).map(|micros| micros - self.offset * MICROS);
                if micros.is_none() {
                    let mut shown = Vec::new();
                    print(value, self.kind, self.digits, &mut shown);
                    let reason = "is not a date that exists; to read the column as text, give it \
                                  `value_type: string` in `column_options`";
                    self.faults.push((row, BadValue::new(&shown, reason)));
                }
                all.append_option(micros);
            }
            _ => return false,
        }
        true
    }

    fn finish(self) -> FetchedColumn {
        let cells = match self.cells {
            Growing::Longs(mut all) => Cells::Longs(all.finish()),
            Growing::Doubles(mut all) => Cells::Doubles(all.finish()),
            Growing::Texts(all) => Cells::Texts(all.finish()),
        };
        FetchedColumn { name: self.name, ty: self.ty, cells, faults: self.faults }
    }
}

/// The server's own rounding leaves noise behind the digits that it shows.
fn as_shown(number: f64, scale: usize) -> f64 {
    format!("{number:.scale$}").parse().unwrap_or(number)
}

fn bits(cell: &[u8]) -> u64 {
    cell.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// A date, a year or a time, since 1970. `None` for what a lax server stores, such as 2024-00-31.
#[inline]
fn micros(value: &Value) -> Option<i64> {
    let clock = |hour: u8, minute: u8, second: u8| {
        (i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second)
    };
    let midnight = |year, month: u8, day: u8| {
        let days = Date { year, month: month.into(), day: day.into() }.days()?;
        Some(i64::from(days) * DAY).filter(|seconds| Timestamp::SECONDS.contains(seconds))
    };
    match *value {
        Value::Date(year, month, day, hour, minute, second, micros) => {
            let seconds = midnight(year.into(), month, day)? + clock(hour, minute, second);
            Some(seconds * MICROS + i64::from(micros))
        }
        Value::Int(year) => Some(midnight(year.try_into().ok()?, 1, 1)? * MICROS),
        Value::Time(is_negative, days, hour, minute, second, micros) => {
            let seconds = i64::from(u16::try_from(days).ok()?) * DAY + clock(hour, minute, second);
            Some((seconds * MICROS + i64::from(micros)) * if is_negative { -1 } else { 1 })
        }
        _ => None,
    }
}

/// Prints a value that does not arrive as text.
fn print(value: &Value, kind: ColumnType, digits: usize, out: &mut Vec<u8>) {
    let clock = |hours: u64, minute: u8, second: u8, micros: u32| {
        let fraction = format!(".{micros:06}");
        format!("{hours:02}:{minute:02}:{second:02}{}", fraction[..=digits].trim_end_matches('.'))
    };
    let _ = match *value {
        Value::NULL => Ok(()),
        Value::Bytes(ref cell) => write!(out, "{}", bits(cell)),
        Value::Int(number) => write!(out, "{number}"),
        Value::UInt(number) => write!(out, "{number}"),
        Value::Float(number) => {
            out.write_all(format!("{number:?}").trim_end_matches(".0").as_bytes())
        }
        Value::Double(number) => {
            out.write_all(format!("{number:?}").trim_end_matches(".0").as_bytes())
        }
        Value::Date(year, month, day, ..) if kind == ColumnType::MYSQL_TYPE_DATE => {
            write!(out, "{year:04}-{month:02}-{day:02}")
        }
        Value::Date(year, month, day, hour, minute, second, micros) => {
            let clock = clock(hour.into(), minute, second, micros);
            write!(out, "{year:04}-{month:02}-{day:02} {clock}")
        }
        Value::Time(is_negative, days, hour, minute, second, micros) => {
            let clock = clock(u64::from(days) * 24 + u64::from(hour), minute, second, micros);
            write!(out, "{}{clock}", if is_negative { "-" } else { "" })
        }
    };
}

struct Fetched {
    columns: Vec<FetchedColumn>,
    rows: usize,
    bytes: usize,
}

struct FetchedColumn {
    name: String,
    ty: Type,
    cells: Cells,
    faults: BadValues,
}

enum Cells {
    Longs(Int64Array),
    Doubles(Float64Array),
    Texts(Texts),
}

impl FetchedColumn {
    fn decode(&self, faults: &mut BadValues) -> Result<Values> {
        faults.extend(self.faults.iter().cloned());
        Ok(match (&self.cells, self.ty) {
            (Cells::Longs(micros), Type::Date) => {
                Values::Date(micros.unary::<_, Date32Type>(|it| it.div_euclid(DAY * MICROS) as i32))
            }
            (Cells::Longs(micros), Type::Timestamp) => {
                let (micros, nulls) = (micros.values().to_vec(), micros.nulls().cloned());
                Values::Timestamp(Timestamps::new(micros, None, nulls))
            }
            (Cells::Longs(all), _) => Values::Long(all.clone()),
            (Cells::Doubles(all), _) => Values::Double(all.clone()),
            (Cells::Texts(all), Type::Binary) => Values::Binary(all.clone().into_binary(faults)),
            (Cells::Texts(all), Type::String) => Values::String(all.clone().into_strings(faults)),
            (Cells::Texts(all), ty) => {
                TextReader::new(ty, &Notation::default())?.read(all.iter(), faults)
            }
        })
    }
}

impl Batch for Fetched {
    fn rows(&self) -> usize {
        self.rows
    }

    fn bytes(&self) -> usize {
        self.bytes
    }

    fn decode(&self, faults: &mut Faults) -> Result<Vec<Values>> {
        self.columns
            .iter()
            .map(|it| faults.in_column(&it.name, |faults| it.decode(faults)))
            .collect()
    }
}
