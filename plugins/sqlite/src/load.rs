//! Writes rows by prepared statements of many rows each.
//!
//! Only one thread can write to a file, so all that can be done before that is: a block is the
//! values to bind, a row after another, each a byte for its kind and then its bytes.

use bulk_core::{
    convert::{BadValues, Notation, TextWriter, Texts},
    page::{Timestamp, Values},
    time::{TimePrinter, Zone},
};
use bulk_plugin_sql::dialect::{Class, Field, Load, RowEncoder, refuse};
use rusqlite::{Connection, Result, types::ValueRef};

use crate::{quote, types};

/// How many values a statement binds. With more, it no longer stays in cache.
const VALUES_PER_STATEMENT: usize = 512;

const NULL: u8 = 0;
const INTEGER: u8 = 1;
const REAL: u8 = 2;
const TEXT: u8 = 3;
const BLOB: u8 = 4;

pub(crate) struct Encoder {
    columns: Vec<Numerals>,
    seconds: TimePrinter,
}

/// What becomes of a column's text when it looks like a number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Numerals {
    /// It stays text.
    Kept,
    /// It is stored as a number if one has its value, and otherwise as text.
    Preferred,
    /// SQLite makes a number of it, which must have its value.
    ByValue,
    /// SQLite makes a number of it, which must be spelled as it is.
    BySpelling,
}

impl Encoder {
    pub fn new(fields: &[Field]) -> Self {
        let numerals = |Field { ty, .. }: &Field| match (ty.class, types::makes_numbers(ty)) {
            (Class::Decimal { .. } | Class::Number, false) if types::is_untyped(ty) => {
                Numerals::Preferred
            }
            (Class::Decimal { .. } | Class::Number | Class::Json, true) => Numerals::ByValue,
            (Class::Other | Class::Text { .. }, true) => Numerals::BySpelling,
            _ => Numerals::Kept,
        };
        let format = "%Y-%m-%d %H:%M:%S".parse().ok();
        let seconds = TimePrinter::new(format.as_ref(), &Zone::default());
        Self { columns: fields.iter().map(numerals).collect(), seconds }
    }

    /// Prints a time as SQLite's own functions do, with a fraction if it has one.
    fn push_time(&self, time: Timestamp, block: &mut Vec<u8>) {
        let start = block.len() + 5;
        block.extend_from_slice(&[TEXT, 0, 0, 0, 0]);
        self.seconds.print(time, block);
        let (fraction, digits) = match time.extra_nanos() {
            0 => (time.subsec_nanos() / 1000, 6),
            _ => (time.subsec_nanos(), 9),
        };
        if fraction != 0 {
            block.push(b'.');
            block.extend((0..digits).rev().map(|at| b'0' + (fraction / 10_u32.pow(at) % 10) as u8));
        }
        block[start - 4] = (block.len() - start) as u8;
    }
}

/// The text of values that are stored as their text, or as the number that it spells.
fn texts(values: &Values) -> Option<Texts> {
    let is_printed = matches!(values, Values::Decimal(_) | Values::Date(_));
    is_printed.then(|| TextWriter::new(values.ty(), &Notation::default()).write(values))
}

/// The number that `text` looks like to SQLite, if any, and whether it has the value of the text.
fn number(text: &[u8]) -> Option<(ValueRef<'static>, bool)> {
    let text = str::from_utf8(text.trim_ascii()).ok()?;
    let is_digits = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    let real = text.parse::<f64>().ok().filter(|_| text.bytes().all(is_digits))?;
    let is_plain = text.contains('.') && !text.contains(['e', 'E']);
    let plain = if is_plain { text.trim_end_matches('0').trim_end_matches('.') } else { text };
    if let Ok(integer) = plain.parse() {
        return Some((ValueRef::Integer(integer), true));
    }
    let significant = |text: &str| {
        let digits = text.split(['e', 'E']).next().unwrap_or_default().replace(['+', '-', '.'], "");
        digits.trim_matches('0').to_owned()
    };
    let is_same = real.is_finite() && significant(text) == significant(&format!("{real:e}"));
    Some((ValueRef::Real(real), is_same))
}

impl RowEncoder for Encoder {
    fn check(&self, column: usize, values: &Values, faults: &mut BadValues) {
        let numerals = self.columns[column];
        if matches!(numerals, Numerals::Kept | Numerals::Preferred) {
            return;
        }
        let texts = TextWriter::new(values.ty(), &Notation::default()).write(values);
        let changes = |text: &[u8]| match number(text) {
            Some((ValueRef::Integer(it), _)) if numerals == Numerals::BySpelling => {
                it.to_string().as_bytes() != text
            }
            Some((ValueRef::Real(it), _)) if numerals == Numerals::BySpelling => {
                format!("{it:?}").as_bytes() != text
            }
            number => number.is_some_and(|(_, is_same)| !is_same),
        };
        let reason = "would be changed, since SQLite stores it as a number in this column; declare \
                      the column with `TEXT` in its type";
        refuse(values, faults, reason, |row| texts.get(row).is_some_and(|text| changes(&text)));
    }

    fn encode(&self, columns: &[Values], rows: usize, block: &mut Vec<u8>) {
        let each = columns.iter().zip(&self.columns);
        let columns: Vec<_> = each
            .map(|(values, &numerals)| (values, values.array().nulls(), texts(values), numerals))
            .collect();
        for row in 0..rows {
            for (values, nulls, texts, numerals) in &columns {
                let value = match values {
                    _ if nulls.is_some_and(|nulls| nulls.is_null(row)) => ValueRef::Null,
                    Values::Boolean(all) => ValueRef::Integer(all.value(row).into()),
                    Values::Long(all) => ValueRef::Integer(all.value(row)),
                    // SQLite would store NULL.
                    Values::Double(all) if all.value(row).is_nan() => ValueRef::Text(b"NaN"),
                    Values::Double(all) => ValueRef::Real(all.value(row)),
                    Values::Binary(all) => ValueRef::Blob(all.value(row)),
                    Values::String(all) | Values::Json(all) => {
                        stored(all.value(row).as_bytes(), *numerals)
                    }
                    Values::Decimal(_) | Values::Date(_) => {
                        let text = texts.as_ref().and_then(|texts| texts.get(row));
                        text.map_or(ValueRef::Null, |text| stored(text.bytes(), *numerals))
                    }
                    Values::Timestamp(all) => {
                        self.push_time(all.value(row), block);
                        continue;
                    }
                };
                push(value, block);
            }
        }
    }
}

/// Numbers are parsed here, since SQLite does not always find the nearest double.
#[inline]
fn stored(text: &[u8], numerals: Numerals) -> ValueRef<'_> {
    match (numerals != Numerals::Kept).then(|| number(text)) {
        Some(Some((number, true))) => number,
        _ => ValueRef::Text(text),
    }
}

#[inline]
fn push(value: ValueRef<'_>, block: &mut Vec<u8>) {
    let mut put = |kind, head: &[u8], rest: &[u8]| {
        block.push(kind);
        block.extend_from_slice(head);
        block.extend_from_slice(rest);
    };
    match value {
        ValueRef::Null => put(NULL, &[], &[]),
        ValueRef::Integer(integer) => put(INTEGER, &integer.to_le_bytes(), &[]),
        ValueRef::Real(real) => put(REAL, &real.to_le_bytes(), &[]),
        ValueRef::Text(text) => put(TEXT, &(text.len() as u32).to_le_bytes(), text),
        ValueRef::Blob(blob) => put(BLOB, &(blob.len() as u32).to_le_bytes(), blob),
    }
}

/// Takes the next value off a block.
#[inline]
fn pop<'a>(block: &mut &'a [u8]) -> Option<ValueRef<'a>> {
    let kind = *block.split_off_first()?;
    let mut word = |size| block.split_off(..size);
    Some(match kind {
        NULL => ValueRef::Null,
        INTEGER => ValueRef::Integer(i64::from_le_bytes(word(8)?.try_into().ok()?)),
        REAL => ValueRef::Real(f64::from_le_bytes(word(8)?.try_into().ok()?)),
        _ => {
            let length = u32::from_le_bytes(word(4)?.try_into().ok()?);
            let bytes = word(length as usize)?;
            if kind == TEXT { ValueRef::Text(bytes) } else { ValueRef::Blob(bytes) }
        }
    })
}

pub(crate) fn insert(db: &Connection, load: Load<'_>) -> Result<()> {
    let names: Vec<_> = load.fields.iter().map(|field| quote(&field.name)).collect();
    let row = format!("({})", vec!["?"; names.len()].join(","));
    let start = format!("INSERT INTO {} ({}) VALUES", quote(&load.table.name), names.join(","));
    let (many, mut block) = ((VALUES_PER_STATEMENT / names.len()).max(1), load.block);
    let rows = load.rows as usize;
    for (rows, times) in [(many, rows / many), (1, rows % many)] {
        if times == 0 {
            continue;
        }
        let mut statement =
            db.prepare_cached(&format!("{start} {}", vec![&*row; rows].join(",")))?;
        for _ in 0..times {
            for at in 1..=rows * names.len() {
                let value = pop(&mut block).expect("a block has a value for each cell");
                statement.raw_bind_parameter(at, value)?;
            }
            statement.raw_execute()?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_stored_as_one_only_if_that_keeps_its_value() {
        let stored = |text: &'static str| stored(text.as_bytes(), Numerals::Preferred);
        assert_eq!(stored("9007199254740993.00"), ValueRef::Integer(9_007_199_254_740_993));
        assert_eq!(stored("-12.50"), ValueRef::Real(-12.5));
        assert_eq!(stored("2.5E7"), ValueRef::Real(25_000_000.0));
        for text in ["0.12345678901234567890", "18446744073709551615", "1e999", "1e-999", "NaN"] {
            assert_eq!(stored(text), ValueRef::Text(text.as_bytes()));
        }
    }
}
