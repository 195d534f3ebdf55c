//! What a column is to its table. In a job of many tables, a new table keeps that.

use bulk_core::{Column, Result, Schema, plugin::Data};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::dialect::{Field, Table};

/// The member of [`Column::native`] that holds it.
const ROLE: &str = "role";

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Role {
    /// Its place in the primary key, and how many columns that has.
    key: Option<(usize, usize)>,
    pub is_required: bool,
    pub is_numbered: bool,
    pub is_generated: bool,
}

impl Role {
    /// That of each of `columns`, which are selected from `table` as they are.
    pub fn of_each(table: &Table, columns: &[Field]) -> Vec<Self> {
        let role = |column: &Field| {
            let stored = table.fields.iter().find(|field| field.name == column.name)?;
            let place = table.primary_key.iter().position(|name| *name == stored.name);
            Some(Self {
                key: place.map(|place| (place, table.primary_key.len())),
                is_required: !stored.nullable || stored.numbered && place.is_some(),
                is_numbered: stored.numbered,
                is_generated: stored.generated && place.is_none(),
            })
        };
        columns.iter().map(|column| role(column).unwrap_or_default()).collect()
    }

    /// `schema`, with `roles` noted in its first columns.
    pub fn attach(roles: &[Self], schema: &Schema) -> Result<Schema> {
        let mut columns = schema.to_vec();
        for (column, role) in columns.iter_mut().zip(roles) {
            let mut native = column.native.read::<Option<Map<_, _>>>()?.unwrap_or_default();
            native.insert(ROLE.into(), json!(role));
            column.native = Data::new(native)?;
        }
        Ok(columns.into_iter().collect())
    }

    pub fn of(column: &Column) -> Self {
        let native = column.native.read::<Value>().unwrap_or_default();
        Self::deserialize(&native[ROLE]).unwrap_or_default()
    }

    /// The positions of the source's primary key in `schema`, unless a part of it is gone.
    pub fn key(schema: &Schema) -> Option<Vec<usize>> {
        let parts: Vec<_> = schema.iter().map(|column| Self::of(column).key).collect();
        let &(_, width) = parts.iter().flatten().next()?;
        (0..width).map(|place| parts.iter().position(|it| *it == Some((place, width)))).collect()
    }
}
