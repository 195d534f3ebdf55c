//! Columns, to rows in the text format, for tables with a type that only the server can parse.

use bulk_core::{
    convert::{Notation, TextWriter, Texts, join_rows},
    page::Values,
};
use bulk_plugin_sql::dialect::{Class, Field};

use super::hex;
use crate::types::Money;

/// Prints the values of one field.
pub(super) struct Printer {
    class: Class,
    writer: TextWriter,
    /// What the server takes for a decimal point in this field, if not `.`.
    point: Option<String>,
}

impl Printer {
    pub fn new(field: &Field, money: &Money) -> Self {
        let class = field.ty.class;
        // A timestamp without a zone ignores the offset.
        let default_timestamp_format = "%Y-%m-%d %H:%M:%S.%6N+00".parse().ok();
        let notation = Notation { default_timestamp_format, ..Notation::default() };
        let point = (field.ty.declaration == "money").then(|| money.point.clone());
        Self { class, writer: TextWriter::new(class.carrier(), &notation), point }
    }

    fn print(&self, values: &Values) -> Texts {
        let texts = match (values, self.class, &self.point) {
            // `bit` takes these too.
            (Values::Boolean(all), ..) => {
                all.iter().map(|it| it.map(|it| if it { "1" } else { "0" })).collect()
            }
            (Values::Timestamp(all), Class::Time { .. }, _) => {
                all.micros().iter().map(|it| it.map(time)).collect()
            }
            (Values::Binary(all), ..) => all.iter().map(|it| it.map(bytea)).collect(),
            (Values::String(all), ..) => escape(all.into()),
            (.., Some(point)) => {
                let local = |text: &[u8]| String::from_utf8_lossy(text).replace('.', point);
                self.writer.write(values).iter().map(|it| it.map(|it| local(&it))).collect()
            }
            _ => self.writer.write(values),
        };
        texts.fill_nulls(b"\\N")
    }
}

/// A time may be 24:00:00, which no clock shows.
fn time(micros: i64) -> String {
    let (seconds, micros) = (micros / 1_000_000, micros % 1_000_000);
    format!("{:02}:{:02}:{:02}.{micros:06}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn bytea(bytes: &[u8]) -> Vec<u8> {
    b"\\\\x".iter().copied().chain(bytes.iter().flat_map(|byte| hex(*byte))).collect()
}

fn escape(texts: Texts) -> Texts {
    let letter = |byte| match byte {
        b'\\' => Some(b'\\'),
        b'\t' => Some(b't'),
        b'\n' => Some(b'n'),
        b'\r' => Some(b'r'),
        _ => None,
    };
    let rows = texts.rows_with(|bytes| bytes.iter().position(|byte| letter(*byte).is_some()));
    texts.patch(&rows, |cell, out| {
        for &byte in cell {
            match letter(byte) {
                Some(letter) => out.extend([b'\\', letter]),
                None => out.push(byte),
            }
        }
    })
}

pub(super) fn encode(printers: &[Printer], columns: &[Values], rows: usize, block: &mut Vec<u8>) {
    let texts: Vec<_> = printers.iter().zip(columns).map(|(it, values)| it.print(values)).collect();
    let before = [&b""[..]].into_iter().chain(std::iter::repeat(&b"\t"[..]));
    join_rows(&before.zip(&texts).collect::<Vec<_>>(), b"\n", rows, block);
}
