//! The `NAME` input for bulk.
//!
//! It gives a row at a time. For several tasks or a cursor, implement `InputPlugin` instead.

use bulk_core::rows::{RowInput, Rows, Value};
use bulk_core::{Column, Result, Schema, Session, Type, bulk_plugin};

/// Makes up numbered rows.
#[bulk_plugin(input, name = "NAME")]
#[derive(Clone)]
pub struct Numbers {
    /// How many rows there are.
    #[task(range = 0..)]
    count: i64,
}

impl RowInput for Numbers {
    fn schema(&self) -> Result<Schema> {
        Ok(Schema::from_iter([Column::new("id", Type::Long), Column::new("label", Type::String)]))
    }

    fn rows(&self, _: &Session) -> Result<Rows> {
        let row = |id| Ok(vec![Value::Long(id), Value::Text(format!("row {id}"))]);
        Ok(Box::new((1..=self.count).map(row)))
    }

    fn is_repeatable(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests;
