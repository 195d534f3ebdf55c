//! Columns, to the text of a block.

use std::iter::{once, repeat};

use bulk_core::{
    convert::{BadValues, Notation, TextWriter, Texts, join_rows},
    page::Values,
};
use bulk_plugin_sql::dialect::{Class, Field, RowEncoder};

use super::check::Limits;
use crate::{push_hex, types::Flavor};

pub(crate) struct Encoder {
    columns: Vec<(Class, TextWriter)>,
    limits: Vec<Limits>,
}

impl Encoder {
    pub fn new(fields: &[Field], flavor: &Flavor) -> Self {
        let columns = fields.iter().map(|field| {
            let format = match field.ty.class {
                Class::Timestamp { digits: 0, .. } => "%Y-%m-%d %H:%M:%S",
                _ => "%Y-%m-%d %H:%M:%S.%6N",
            };
            let default_timestamp_format = format.parse().ok();
            let notation = Notation { default_timestamp_format, ..Notation::default() };
            (field.ty.class, TextWriter::new(field.ty.class.carrier(), &notation))
        });
        let limits = fields.iter().map(|field| Limits::new(&field.ty, flavor));
        Self { columns: columns.collect(), limits: limits.collect() }
    }
}

impl RowEncoder for Encoder {
    fn check(&self, column: usize, values: &Values, faults: &mut BadValues) {
        self.limits[column].check(values, faults);
    }

    fn encode(&self, columns: &[Values], rows: usize, block: &mut Vec<u8>) {
        let each = self.columns.iter().zip(columns);
        let texts: Vec<_> = each.map(|((class, writer), it)| print(*class, writer, it)).collect();
        let separators = once(&b""[..]).chain(repeat(&b"\t"[..]));
        join_rows(&separators.zip(&texts).collect::<Vec<_>>(), b"\n", rows, block);
    }
}

fn print(class: Class, writer: &TextWriter, values: &Values) -> Texts {
    let hex = |bytes| {
        let mut digits = Vec::new();
        push_hex(bytes, &mut digits);
        digits
    };
    let texts = match (values, class) {
        (Values::String(all), _) => escape(all.into()),
        (Values::Binary(all), _) => all.iter().map(|bytes| bytes.map(hex)).collect(),
        (Values::Timestamp(all), Class::Time { .. }) => {
            all.micros().iter().map(|micros| micros.map(span)).collect()
        }
        _ => writer.write(values),
    };
    texts.fill_nulls(b"\\N")
}

/// A `TIME` may be negative, or longer than a day.
fn span(micros: i64) -> String {
    let (sign, micros) = (if micros < 0 { "-" } else { "" }, micros.abs());
    let (minutes, seconds) = (micros / 60_000_000, micros / 1_000_000 % 60);
    format!("{sign}{}:{:02}:{seconds:02}.{:06}", minutes / 60, minutes % 60, micros % 1_000_000)
}

fn escape(texts: Texts) -> Texts {
    let rows = texts.rows_with(|bytes| memchr::memchr3(b'\\', b'\t', b'\n', bytes));
    texts.patch(&rows, |cell, out| {
        for &byte in cell {
            match byte {
                b'\\' => out.extend(b"\\\\"),
                b'\t' => out.extend(b"\\t"),
                b'\n' => out.extend(b"\\n"),
                byte => out.push(byte),
            }
        }
    })
}
