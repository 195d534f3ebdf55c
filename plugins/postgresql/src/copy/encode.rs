//! What the server would refuse, and the choice of format.

use std::collections::HashSet;

use bulk_core::{convert::BadValues, page::Values};
use bulk_plugin_sql::dialect::{Class, Field, RowEncoder, refuse};

use super::{
    DAY_MICROS,
    binary::{self, Shape},
    text::{self, Printer},
};
use crate::{
    NAME_BYTES,
    types::{Money, without_collation},
};

pub(crate) struct Encoder {
    fields: Vec<Field>,
    /// The labels of each field that is an enum.
    labels: Vec<Option<HashSet<String>>>,
    format: Format,
}

enum Format {
    Binary(Vec<Shape>),
    Text(Vec<Printer>),
}

impl Encoder {
    pub fn new(fields: &[Field], labels: Vec<Option<HashSet<String>>>, money: &Money) -> Self {
        let text = || Format::Text(fields.iter().map(|field| Printer::new(field, money)).collect());
        let format = Shape::of_all(fields).map_or_else(text, Format::Binary);
        Self { fields: fields.to_vec(), labels, format }
    }
}

impl RowEncoder for Encoder {
    fn check(&self, column: usize, values: &Values, faults: &mut BadValues) {
        let ty = &self.fields[column].ty;
        let mut refuse =
            |reason: &str, is_bad: &dyn Fn(usize) -> bool| refuse(values, faults, reason, is_bad);
        match (values, without_collation(&ty.declaration), &self.labels[column]) {
            (Values::String(all), name, Some(labels)) => {
                let reason = format!("is not a label of the enum {name}");
                refuse(&reason, &|row| !labels.contains(all.value(row)));
            }
            (Values::String(all), "uuid", _) => {
                refuse("is not a UUID", &|row| binary::uuid(all.value(row)).is_none());
            }
            (Values::String(all), "jsonb", _) => {
                refuse("has \\u0000, which jsonb cannot hold", &|row| escapes_nul(all.value(row)));
            }
            (Values::String(all), name, _) => {
                if memchr::memchr(0, all.value_data()).is_some() {
                    let reason = "has a NUL character, which PostgreSQL cannot hold";
                    refuse(reason, &|row| all.value(row).contains('\0'));
                }
                if name == "name" {
                    let reason = "is longer than the 63 bytes that the column holds";
                    refuse(reason, &|row| all.value(row).len() > NAME_BYTES);
                }
            }
            (Values::Timestamp(all), ..) if matches!(ty.class, Class::Time { .. }) => {
                let is_bad = |row| !(0..=DAY_MICROS).contains(&all.micros().value(row));
                refuse("is not a time from 00:00 to 24:00", &is_bad);
            }
            (Values::Decimal(all), "money", _) => {
                let is_bad = |row| i64::try_from(all.units().value(row)).is_err();
                refuse("is outside the range of money", &is_bad);
            }
            _ => {}
        }
    }

    fn encode(&self, columns: &[Values], rows: usize, block: &mut Vec<u8>) {
        match &self.format {
            Format::Binary(shapes) => binary::encode(shapes, columns, rows, block),
            Format::Text(printers) => text::encode(printers, columns, rows, block),
        }
    }
}

fn escapes_nul(json: &str) -> bool {
    json.contains("\\u0000") && json.split("\\\\").any(|part| part.contains("\\u0000"))
}
