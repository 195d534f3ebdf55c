//! Values to text.

use arrow_array::Array;
use base64::{Engine, engine::general_purpose::STANDARD as BASE64};

use super::{
    Notation, Texts,
    print::{write_decimal, written_units},
    write_double, write_long,
};
use crate::{
    Type, json,
    padded::push_prefix,
    page::{Timestamps, Values},
    time::TimePrinter,
};

/// Prints one column.
#[derive(Clone, Debug)]
pub struct TextWriter {
    time: TimePrinter,
    times_need_escapes: bool,
}

impl TextWriter {
    /// A writer of `ty`.
    pub fn new(ty: Type, notation: &Notation) -> Self {
        let format = match ty {
            Type::Timestamp => notation.timestamp_format(),
            Type::Date => notation.format.as_ref(),
            _ => None,
        };
        let time = TimePrinter::new(format, &notation.zone);
        let times_need_escapes = (0..b' ').chain(*b"\"\\").any(|byte| time.may_print(byte));
        Self { time, times_need_escapes }
    }

    /// The text of each value. Nulls stay null.
    pub fn write(&self, values: &Values) -> Texts {
        let (rows, nulls) = (values.array().len(), values.array().nulls());
        match values {
            Values::String(array) | Values::Json(array) => array.into(),
            Values::Boolean(array) => Texts::from_fn(rows, nulls, 6, |row, out| {
                let value = usize::from(array.values().value(row));
                push_prefix([b"false   ", b"true    "][value], 5 - value, out);
            }),
            Values::Long(array) => {
                let longs = &array.values()[..];
                Texts::from_fn(rows, nulls, 12, |row, out| write_long(longs[row], out))
            }
            Values::Double(array) => {
                let doubles = &array.values()[..];
                Texts::from_fn(rows, nulls, 12, |row, out| write_double(doubles[row], out))
            }
            Values::Decimal(decimals) => Texts::from_fn(rows, nulls, 12, |row, out| {
                let written = decimals.written_scale(row);
                let units =
                    written_units(decimals.units().value(row), decimals.ty().scale, written);
                write_decimal(units, written.into(), out);
            }),
            Values::Timestamp(instants) => self.timestamps(instants, false),
            Values::Date(days) => Texts::from_fn(rows, nulls, 10, |row, out| {
                self.time.print_date(days.value(row), out)
            }),
            Values::Binary(array) => Texts::from_fn(rows, nulls, 0, |row, out| {
                let (bytes, start) = (array.value(row), out.len());
                out.resize(start + bytes.len().div_ceil(3) * 4, 0);
                BASE64.encode_slice(bytes, &mut out[start..]).expect("there is room for it");
            }),
        }
    }

    /// Each value as JSON. Nulls stay null.
    ///
    /// Booleans, numbers and json are their text. All else is a string, as are the doubles that
    /// JSON has no number for: `"NaN"`, `"Infinity"` and `"-Infinity"`.
    pub fn write_json(&self, values: &Values) -> Texts {
        if let (Values::Timestamp(instants), false) = (values, self.times_need_escapes) {
            return self.timestamps(instants, true);
        }
        let texts = self.write(values);
        match values {
            Values::Boolean(_) | Values::Long(_) | Values::Decimal(_) | Values::Json(_) => texts,
            Values::Double(_) => {
                let rows = texts.rows_with(|text| memchr::memchr2(b'N', b'I', text));
                texts.patch(&rows, json::write_string)
            }
            Values::String(_) | Values::Timestamp(_) | Values::Date(_) | Values::Binary(_) => {
                texts.escape_json().quote(b'"')
            }
        }
    }

    fn timestamps(&self, instants: &Timestamps, quoted: bool) -> Texts {
        let micros = instants.micros();
        Texts::from_fn(micros.len(), micros.nulls(), 36, |row, out| {
            push_prefix(b"\"", quoted.into(), out);
            self.time.print(instants.value(row), out);
            push_prefix(b"\"", quoted.into(), out);
        })
    }
}
