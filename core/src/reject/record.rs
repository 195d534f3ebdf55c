//! A rejected record, as it was read.

use serde::{Deserialize, Serialize};

use crate::{
    Schema,
    convert::{Notation, TextWriter},
    json,
    page::Values,
};

/// A rejected record, as it was read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Record {
    Text(String),
    /// Text that does not decode.
    Bytes(Vec<u8>),
}

impl Record {
    /// A row that was not read from text, as a JSON object.
    pub(crate) fn from_values(schema: &Schema, columns: &[Values], row: usize) -> Self {
        let mut object = b"{".to_vec();
        for (column, values) in schema.iter().zip(columns) {
            if object.len() > 1 {
                object.push(b',');
            }
            json::write_string(column.name.as_bytes(), &mut object);
            object.push(b':');
            let writer = TextWriter::new(values.ty(), &Notation::default());
            let cell = writer.write_json(&values.take(&[row as u32]));
            object.extend_from_slice(cell.get(0).as_deref().unwrap_or(b"null"));
        }
        object.push(b'}');
        String::from_utf8(object).map_or_else(|why| Self::Bytes(why.into_bytes()), Self::Text)
    }
}
