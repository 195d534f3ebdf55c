//! Rows as SQLite has them, checked against their columns' types.

use std::{io::Write, ops::Range, sync::Arc};

use bulk_core::{
    BadValue, Result, Type,
    convert::{BadValues, TextReader, TextsBuilder},
    page::Values,
    reject::Faults,
};
use bulk_plugin_sql::{
    dialect::{BATCH_BYTES, Batch, Class, Field, Form, Read},
    iso_notation,
};
use rusqlite::{Connection, types::ValueRef};

use crate::{
    error::error,
    types::{BINARY, is_untyped, sql_type, with_class},
};

const AS_TEXT: &str =
    "to read the column as text, give it `value_type: string` in `column_options`";

/// The columns of a query. One with no declared type gets the type that holds all its values,
/// which takes a pass over the rows.
pub(crate) fn describe(db: &Connection, sql: &str) -> rusqlite::Result<Vec<Field>> {
    let mut statement = db.prepare(sql)?;
    let field = |column: rusqlite::Column<'_>| {
        Field::new(column.name(), sql_type(column.decl_type().unwrap_or_default(), None))
    };
    let mut fields: Vec<_> = statement.columns().map(field).collect();
    let mut open: Vec<_> = (0..fields.len()).filter(|&at| is_untyped(&fields[at].ty)).collect();
    if !statement.readonly() {
        return Ok(fields);
    }
    let mut rows = statement.query([])?;
    while !open.is_empty()
        && let Some(row) = rows.next()?
    {
        for &at in &open {
            let class = widened(fields[at].ty.class, row.get_ref(at)?);
            if class != fields[at].ty.class {
                fields[at].ty = with_class(String::new(), class);
            }
        }
        open.retain(|&at| fields[at].ty.class != Class::TEXT);
    }
    Ok(fields)
}

/// The class that holds `value` and those before it, which [`Class::Other`] has none of.
fn widened(class: Class, value: ValueRef<'_>) -> Class {
    match (class, value) {
        (_, ValueRef::Null) | (Class::Double, ValueRef::Integer(_)) => class,
        (Class::Other | Class::LONG, ValueRef::Integer(_)) => Class::LONG,
        (Class::Other | Class::LONG | Class::Double, ValueRef::Real(_)) => Class::Double,
        (Class::Other | BINARY, ValueRef::Blob(_)) => BINARY,
        _ => Class::TEXT,
    }
}

pub(crate) fn read(
    db: &Connection,
    read: Read<'_>,
    sink: &mut dyn FnMut(Box<dyn Batch>) -> Result<()>,
) -> Result<()> {
    let columns = read.columns.iter().map(|(field, form)| Column::new(field, *form));
    let columns: Arc<[Column]> = columns.collect::<Result<_>>()?;
    let empty =
        || Box::new(Rows { columns: columns.clone(), cells: Vec::new(), bytes: Vec::new() });
    let mut statement = db.prepare(read.sql).map_err(error)?;
    let (mut rows, mut batch) = (statement.query([]).map_err(error)?, empty());
    while let Some(row) = rows.next().map_err(error)? {
        for at in 0..columns.len() {
            batch.push(row.get_ref(at).map_err(error)?);
        }
        if batch.bytes() >= BATCH_BYTES {
            let full = std::mem::replace(&mut batch, empty());
            sink(full)?;
        }
    }
    if batch.cells.is_empty() { Ok(()) } else { sink(batch) }
}

enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(Range<u32>),
    Blob(Range<u32>),
}

/// Cells, a row after another, and the bytes of those that have some.
struct Rows {
    columns: Arc<[Column]>,
    cells: Vec<Cell>,
    bytes: Vec<u8>,
}

impl Rows {
    fn push(&mut self, value: ValueRef<'_>) {
        // A row of SQLite's has at most a gigabyte.
        let mut keep = |bytes: &[u8]| {
            self.bytes.extend_from_slice(bytes);
            (self.bytes.len() - bytes.len()) as u32..self.bytes.len() as u32
        };
        self.cells.push(match value {
            ValueRef::Null => Cell::Null,
            ValueRef::Integer(integer) => Cell::Integer(integer),
            ValueRef::Real(real) => Cell::Real(real),
            ValueRef::Text(text) => Cell::Text(keep(text)),
            ValueRef::Blob(blob) => Cell::Blob(keep(blob)),
        });
    }

    fn column(&self, at: usize) -> impl ExactSizeIterator<Item = ValueRef<'_>> {
        let bytes = |range: &Range<u32>| &self.bytes[range.start as usize..range.end as usize];
        self.cells[at..].iter().step_by(self.columns.len()).map(move |cell| match cell {
            Cell::Null => ValueRef::Null,
            Cell::Integer(integer) => ValueRef::Integer(*integer),
            Cell::Real(real) => ValueRef::Real(*real),
            Cell::Text(range) => ValueRef::Text(bytes(range)),
            Cell::Blob(range) => ValueRef::Blob(bytes(range)),
        })
    }
}

impl Batch for Rows {
    fn rows(&self) -> usize {
        self.cells.len() / self.columns.len()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + self.bytes.len()
    }

    fn decode(&self, faults: &mut Faults) -> Result<Vec<Values>> {
        let decoded = self.columns.iter().enumerate().map(|(at, column)| {
            faults.in_column(&column.name, |faults| column.decode(self.column(at), faults))
        });
        Ok(decoded.collect())
    }
}

struct Column {
    name: String,
    class: Class,
    ty: Type,
    reader: TextReader,
}

impl Column {
    fn new(field: &Field, form: Form) -> Result<Self> {
        let (class, ty) =
            (if form == Form::Own { field.ty.class } else { Class::TEXT }, form.carrier(field));
        Ok(Self {
            name: field.name.clone(),
            class,
            ty,
            reader: TextReader::new(ty, &iso_notation())?,
        })
    }

    fn decode<'a>(
        &self,
        cells: impl ExactSizeIterator<Item = ValueRef<'a>>,
        faults: &mut BadValues,
    ) -> Values {
        match self.ty {
            Type::Long => Values::Long(each(cells, faults, |cell| self.long(cell))),
            Type::Double => Values::Double(each(cells, faults, double)),
            Type::Binary => Values::Binary(each(cells, faults, |cell| cell.as_bytes().ok())),
            _ => {
                let mut texts = TextsBuilder::new(cells.len());
                for cell in cells {
                    match cell {
                        ValueRef::Null => texts.push_null(),
                        cell => texts.push_with(|text| print(cell, self.class, text)),
                    }
                }
                let values = self.reader.read(texts.finish().iter(), faults);
                for (_, bad) in faults.iter_mut().filter(|_| self.ty != Type::String) {
                    bad.reason = format!("is not a {} of the column's type; {AS_TEXT}", self.ty);
                }
                values
            }
        }
    }

    fn long(&self, cell: ValueRef<'_>) -> Option<i64> {
        match (cell, self.class) {
            (ValueRef::Integer(integer), _) => Some(integer),
            (ValueRef::Text(b"t" | b"true" | b"True" | b"TRUE"), Class::Flag { .. }) => Some(1),
            (ValueRef::Text(b"f" | b"false" | b"False" | b"FALSE"), Class::Flag { .. }) => Some(0),
            _ => None,
        }
    }
}

fn double(cell: ValueRef<'_>) -> Option<f64> {
    match cell {
        ValueRef::Real(real) => Some(real),
        ValueRef::Integer(integer) => {
            Some(integer as f64).filter(|&real| real as i128 == i128::from(integer))
        }
        ValueRef::Text(b"NaN") => Some(f64::NAN),
        _ => None,
    }
}

/// The values that `convert` makes of cells. Empty text, which importing CSV leaves, is null.
fn each<'a, T, A: FromIterator<Option<T>>>(
    cells: impl Iterator<Item = ValueRef<'a>>,
    faults: &mut BadValues,
    convert: impl Fn(ValueRef<'a>) -> Option<T>,
) -> A {
    let values = cells.enumerate().map(|(row, cell)| {
        let value = convert(cell);
        if value.is_none() && !matches!(cell, ValueRef::Null | ValueRef::Text(b"")) {
            let (mut text, kind) = (Vec::new(), cell.data_type().to_string().to_lowercase());
            print(cell, Class::TEXT, &mut text);
            let reason = format!("is stored as {kind}, against the column's type; {AS_TEXT}");
            faults.push((row, BadValue::new(text, reason)));
        }
        value
    });
    values.collect()
}

fn print(cell: ValueRef<'_>, class: Class, text: &mut Vec<u8>) {
    // Writing to memory does not fail.
    let _ = match (cell, class) {
        (ValueRef::Null, _) => Ok(()),
        (ValueRef::Integer(integer), _) => write!(text, "{integer}"),
        (ValueRef::Real(real), Class::Decimal { .. } | Class::Number) => write!(text, "{real}"),
        (ValueRef::Real(real), _) => write!(text, "{real:?}"),
        (ValueRef::Text(bytes) | ValueRef::Blob(bytes), _) => text.write_all(bytes),
    };
}
