//! The type that each column of a result gets, and how its values get there.

use bulk_core::{
    Column, Error, Result, Schema, Type,
    arrow_array::StringArray,
    convert::{ColumnOptions, Notation, TypeName},
    page::Values,
    reject::Faults,
    time::{Zone, machine_is_in_utc},
};

use super::{
    Plan,
    options::{ColumnReading, InputOptions},
};
use crate::{
    convert::{Conversion, Native, ValueType},
    dialect::{Class, Connection, Field, Form, refuse},
    iso_notation,
    names::Names,
};

/// The columns of a result, as they are fetched and as they are passed on.
pub(super) struct Columns {
    pub fetched: Vec<(Field, Form)>,
    pub schema: Schema,
    /// The zone of wall clocks, if there are any.
    pub zone: Zone,
    conversions: Vec<Conversion>,
}

impl Columns {
    pub fn new(
        connection: &mut dyn Connection,
        dialect: &str,
        options: &InputOptions,
        Plan { fields, json_as_written, .. }: &Plan,
    ) -> Result<Self> {
        let named = Names::new(options.column_options.iter().map(|(name, _)| name.as_str()));
        let reading = |field: &Field| {
            let own = named.find(&field.name)?.map(|at| &options.column_options[at].1);
            let reading = own.or_else(|| options.default_column_options.get(&field.ty.jdbc_name));
            Ok(reading.cloned().unwrap_or_default())
        };
        let readings = fields.iter().map(reading).collect::<Result<Vec<_>>>()?;
        let fetched: Vec<_> = fields
            .iter()
            .zip(&readings)
            .map(|(field, it)| (field.clone(), form(field, it)))
            .collect();
        let zone = wall_zone(connection, options, &fetched)?;

        let (mut schema, mut conversions) = (Vec::new(), Vec::new());
        for ((field, form), reading) in fetched.iter().zip(&readings) {
            let mut conversion = convert(options, field, *form, reading, &zone)
                .map_err(|error| error.at(format_args!("column {:?}", field.name)))?;
            let is_plain_json = field.ty.class == Class::Json
                && (*form, conversion.ty) == (Form::Own, Type::Json)
                && reading.timestamp_format.is_none();
            if is_plain_json && *json_as_written {
                conversion = as_written(conversion);
            }
            let mut column = Column::new(&field.name, conversion.ty);
            let is_as_stored = *form == Form::Own && reading.timestamp_format.is_none();
            let is_flag = matches!(field.ty.class, Class::Flag { .. }) && column.ty == Type::Long;
            if is_as_stored && (column.ty == natural(field, *form) || is_flag) {
                column.native = Native::store(dialect, &field.ty)?;
            }
            column.is_number = matches!(field.ty.class, Class::Number | Class::Decimal { .. })
                && column.ty == Type::String
                && reading.type_name.or(reading.value_type.ty().map(Into::into)).is_none();
            schema.push(column);
            conversions.push(conversion);
        }
        Ok(Self { fetched, schema: schema.into_iter().collect(), zone, conversions })
    }

    /// Takes the values as they were fetched to those of the schema.
    pub fn convert(&self, fetched: Vec<Values>, faults: &mut Faults) -> Vec<Values> {
        let columns = fetched.into_iter().zip(&self.conversions).zip(self.schema.iter());
        let converted = columns.map(|((values, conversion), column)| {
            faults.in_column(&column.name, |faults| conversion.apply(values, faults))
        });
        converted.collect()
    }
}

fn form(field: &Field, reading: &ColumnReading) -> Form {
    let wants = |ty: Type| reading.type_name == Some(ty.into());
    let is_text = reading.value_type.ty() == Some(Type::String);
    match field.ty.class {
        Class::Other if wants(Type::Json) && !is_text => Form::Json,
        class if is_text && class.carrier() != Type::String => Form::Text,
        Class::Time { .. } if wants(Type::String) && reading.timestamp_format.is_none() => {
            Form::Text
        }
        _ => Form::Own,
    }
}

/// The type that a column has if the job does not say.
fn natural(field: &Field, form: Form) -> Type {
    match (field.ty.class, form) {
        (_, Form::Json) | (Class::Json, Form::Own) => Type::Json,
        (Class::Flag { .. }, Form::Own) => Type::Boolean,
        _ => form.carrier(field),
    }
}

/// The type that a column has by its options.
fn wanted(natural: Type, reading: &ColumnReading) -> Type {
    let (precision, scale) = (reading.precision, reading.scale);
    let digits = ColumnOptions { precision, scale, ..ColumnOptions::default() };
    let keeps_digits = matches!(natural, Type::Decimal(_)) && precision.or(scale).is_none();
    let decimal = if keeps_digits { natural } else { digits.ty(TypeName::Decimal) };
    match (reading.type_name, reading.value_type) {
        (Some(TypeName::Decimal), _) => decimal,
        (Some(name), _) => digits.ty(name),
        (None, ValueType::Decimal) if natural != Type::String => decimal,
        (None, value_type) => value_type.ty().unwrap_or(natural),
    }
}

fn convert(
    options: &InputOptions,
    field: &Field,
    form: Form,
    reading: &ColumnReading,
    wall_zone: &Zone,
) -> Result<Conversion> {
    let natural = natural(field, form);
    let to = wanted(natural, reading);
    // A double is by its nature the nearest one, so asking for it is asking for that.
    let asks_nearest = to == Type::Double && matches!(natural, Type::Decimal(_));
    let exact = reading.exact.unwrap_or(options.exact && !asks_nearest);
    let mut conversion = Conversion::new(form.carrier(field), exact, None);
    match (field.ty.class, form) {
        (_, Form::Json) => conversion.cast(Type::Json, &Notation::default())?,
        (Class::Float, Form::Own) => conversion.widen_floats(),
        (Class::Timestamp { zoned: false, .. }, Form::Own) => conversion.read_in(wall_zone.clone()),
        (Class::Json, Form::Own) if to != Type::String => {
            conversion.cast(Type::Json, &Notation::default())?;
        }
        (Class::Flag { .. }, Form::Own)
            if matches!(to, Type::Boolean | Type::String | Type::Json)
                && reading.value_type.ty().is_none_or(|ty| ty == Type::Boolean) =>
        {
            read_flags(&mut conversion)?;
        }
        _ => {}
    }
    let is_text = |ty| matches!(ty, Type::String | Type::Json);
    let zone = match &reading.timezone {
        _ if !is_text(conversion.ty) && !is_text(to) && to != Type::Date => Zone::default(),
        zone => zone.as_ref().unwrap_or(&options.default_timezone).clone(),
    };
    let notation = match reading.timestamp_format.clone() {
        None if is_text(conversion.ty) && to == Type::Timestamp => iso_notation(),
        format => Notation { format, ..Notation::default() },
    };
    conversion.cast(to, &Notation { zone, ..notation })?;
    Ok(conversion)
}

/// Finds the faults that `parse` finds in JSON, and keeps its text.
fn as_written(parse: Conversion) -> Conversion {
    let mut conversion = Conversion::new(Type::String, parse.exact, None);
    conversion.then(Type::Json, move |texts, faults| {
        let parsed = parse.apply(texts.clone(), faults);
        let Values::String(texts) = texts else { return parsed };
        let (offsets, bytes, _) = texts.into_parts();
        Values::Json(StringArray::new(offsets, bytes, parsed.array().nulls().cloned()))
    });
    conversion
}

fn read_flags(conversion: &mut Conversion) -> Result<()> {
    if conversion.exact {
        conversion.check(|values, faults| {
            let Values::Long(longs) = values else { return };
            let reason = "is neither 0 nor 1; to read the column as a number, give it `type: long` \
                          in `column_options`";
            refuse(values, faults, reason, |row| !(0..=1).contains(&longs.value(row)));
        });
    }
    conversion.cast(Type::Boolean, &Notation::default())
}

/// The zone that the wall clocks among `fetched` are read in.
fn wall_zone(
    connection: &mut dyn Connection,
    options: &InputOptions,
    fetched: &[(Field, Form)],
) -> Result<Zone> {
    let wall = fetched.iter().find(|(field, form)| {
        matches!(field.ty.class, Class::Timestamp { zoned: false, .. }) && *form == Form::Own
    });
    let (Some((wall, _)), None) = (wall, &options.source_timezone) else {
        return Ok(options.source_timezone.clone().unwrap_or_default());
    };
    match connection.zone()? {
        Some(zone) => Ok(zone),
        None if machine_is_in_utc() => Ok(Zone::default()),
        None => Err(Error::config(format_args!(
            "the column {:?} has timestamps with no zone, and this machine is not in UTC; set \
             `source_timezone` to `UTC` or to the zone that they were written in",
            wall.name
        ))),
    }
}
