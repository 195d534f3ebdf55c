//! The Parquet type of each column.

use std::{collections::HashSet, sync::Arc};

use bulk_core::{Column, Error, Result, Schema, Type};
use parquet::{
    basic::{LogicalType, Repetition, Type as Physical},
    schema::types::{SchemaDescPtr, SchemaDescriptor, Type as Field},
};

use super::{TimestampUnit, unwritable};

pub(super) fn describe(schema: &Schema, unit: TimestampUnit) -> Result<SchemaDescPtr> {
    let mut names = HashSet::new();
    if let Some(Column { name, .. }) = schema.iter().find(|column| !names.insert(&column.name)) {
        return Err(Error::config(format_args!(
            "two columns are called {name:?}, which Parquet cannot tell apart; rename or remove one"
        )));
    }
    let fields = schema.iter().map(|column| field(column, unit).map(Arc::new));
    let root = Field::group_type_builder("schema").with_fields(fields.collect::<Result<_>>()?);
    Ok(Arc::new(SchemaDescriptor::new(Arc::new(root.build().map_err(unwritable)?))))
}

fn field(column: &Column, unit: TimestampUnit) -> Result<Field> {
    let stored = |physical, logical| {
        Field::primitive_type_builder(&column.name, physical)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type(logical)
    };
    let field = match column.ty {
        Type::Boolean => stored(Physical::BOOLEAN, None),
        Type::Long => stored(Physical::INT64, None),
        Type::Double => stored(Physical::DOUBLE, None),
        Type::String => stored(Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Type::Timestamp => stored(Physical::INT64, Some(LogicalType::timestamp(true, unit.into()))),
        Type::Json => stored(Physical::BYTE_ARRAY, Some(LogicalType::Json)),
        Type::Date => stored(Physical::INT32, Some(LogicalType::Date)),
        Type::Binary => stored(Physical::BYTE_ARRAY, None),
        Type::Decimal(decimal) => {
            let (precision, scale) = (decimal.precision.into(), decimal.scale.into());
            let logical = Some(LogicalType::decimal(scale, precision));
            let field = match precision {
                ..=9 => stored(Physical::INT32, logical),
                10..=18 => stored(Physical::INT64, logical),
                _ => stored(Physical::FIXED_LEN_BYTE_ARRAY, logical).with_length(16),
            };
            field.with_precision(precision).with_scale(scale)
        }
    };
    field.build().map_err(unwritable)
}
