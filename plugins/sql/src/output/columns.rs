//! How one input column's values become those of its column in the table.

use bulk_core::{Column, Result, Type, convert::Notation, page::Values, time::Zone};

use super::options::{ColumnWriting, OutputOptions};
use crate::{
    convert::{Conversion, Native, ValueType},
    dialect::{Class, Connection, Field, refuse},
    iso_notation,
};

/// The conversion of `column` to the carrier of `field`, whose class it may change to
/// [`Class::Other`] if the job leaves the values to the server.
pub(super) fn conversion(
    connection: &mut dyn Connection,
    options: &OutputOptions,
    column: &Column,
    field: &mut Field,
) -> Result<Conversion> {
    let own = options.column_options.get(&column.name).cloned().unwrap_or_default();
    field.ty.class = connection.class_for(&field.ty, own.value_type.ty().unwrap_or(column.ty));
    let advice = format!("the column is of type {}", field.ty.declaration);
    let mut conversion =
        Conversion::new(column.ty, own.exact.unwrap_or(options.exact), Some(advice));
    let zone = own.timezone.clone().or(options.default_timezone.clone());
    let format = own.timestamp_format.clone();
    let usual = if format.is_none() { iso_notation() } else { Notation::default() };
    let mut notation = Notation { format, zone: zone.clone().unwrap_or_default(), ..usual };
    let source = Native::of(column).map(|native| native.sql_type.class);
    let stays_json = field.ty.class == Class::Json;
    if (column.ty, source) == (Type::Json, Some(Class::Json)) && !stays_json {
        // It may have come as its database spells it, and is to be compact.
        conversion.cast(Type::String, &notation)?;
        conversion.cast(Type::Json, &notation)?;
    }
    if column.is_number && matches!(field.ty.class, Class::Integer { .. }) {
        conversion.drop_empty_fractions();
    }
    hand_over(&mut conversion, &own, &notation, field)?;

    let is_wall = match field.ty.class {
        Class::Timestamp { zoned, .. } => !zoned && conversion.ty != Type::Date,
        class => class == Class::Date && conversion.ty == Type::Timestamp,
    };
    if is_wall && zone.is_none() {
        notation.zone = connection.zone()?.unwrap_or_default();
    }
    if let Some(Class::Time { .. }) = source {
        notation.zone = Zone::default();
        if matches!(field.ty.class, Class::Text { .. } | Class::Other) {
            conversion.print_time(&notation)?;
        }
    }
    fit(&mut conversion, field.ty.class, &notation)?;
    Ok(conversion)
}

/// Does what `value_type` asks for.
fn hand_over(
    conversion: &mut Conversion,
    own: &ColumnWriting,
    notation: &Notation,
    field: &mut Field,
) -> Result<()> {
    match (own.value_type, own.value_type.ty()) {
        (ValueType::Null, _) => {
            let ty = field.ty.class.carrier();
            conversion.then(ty, move |values, _| Values::null(ty, values.array().len()));
            return Ok(());
        }
        (_, Some(Type::String)) if conversion.ty != Type::Binary => to_text(conversion, notation)?,
        (_, Some(Type::Date)) => {
            let exact = std::mem::replace(&mut conversion.exact, false);
            conversion.cast(Type::Date, notation)?;
            conversion.exact = exact;
        }
        (_, Some(Type::String | Type::Timestamp) | None) => {}
        (_, Some(ty)) => conversion.cast(ty, notation)?,
    }
    let passes = matches!(own.value_type, ValueType::Pass | ValueType::String | ValueType::Nstring);
    let has_own_spellings = matches!(
        field.ty.class,
        Class::Binary { .. } | Class::Date | Class::Time { .. } | Class::Timestamp { .. }
    );
    // A server rounds a number without a word, so it gets one unchecked only on request.
    let passes_number =
        own.value_type == ValueType::Pass && matches!(field.ty.class, Class::Decimal { .. });
    if (passes && has_own_spellings || passes_number) && conversion.ty == Type::String {
        field.ty.class = Class::Other;
    }
    Ok(())
}

fn to_text(conversion: &mut Conversion, notation: &Notation) -> Result<()> {
    if conversion.ty == Type::Timestamp && notation.format.is_none() {
        conversion.print_wall(&notation.zone);
    }
    conversion.cast(Type::String, notation)
}

/// Converts to the carrier of `class`, within its limits.
fn fit(conversion: &mut Conversion, class: Class, notation: &Notation) -> Result<()> {
    match class {
        Class::Flag { min, max } | Class::Integer { min, max } => {
            let is_text = matches!(conversion.ty, Type::String | Type::Json);
            if is_text && matches!(class, Class::Flag { .. }) {
                conversion.cast(Type::Boolean, notation)?;
            }
            conversion.cast(Type::Long, notation)?;
            keep_range(conversion, min, max);
        }
        Class::Float => {
            let is_exact = matches!(conversion.ty, Type::Long | Type::Decimal(_));
            conversion.cast(Type::Double, notation)?;
            conversion.narrow_floats(is_exact);
        }
        Class::Decimal { precision, scale } if class.carrier() == Type::String => {
            to_number(conversion, Some((precision, scale)))?;
        }
        Class::Number => to_number(conversion, None)?,
        Class::Text { max_chars } => {
            to_text(conversion, notation)?;
            max_chars.inspect(|&most| keep_length(conversion, most));
        }
        Class::Binary { max_bytes } => {
            conversion.cast(Type::Binary, notation)?;
            max_bytes.inspect(|&most| keep_length(conversion, most));
        }
        Class::Json => {
            conversion.cast(Type::Json, notation)?;
            conversion.cast(Type::String, notation)?;
        }
        Class::Other => to_text(conversion, notation)?,
        Class::Time { digits } => {
            conversion.cast_to_time(notation)?;
            conversion.keep_digits(digits);
        }
        Class::Timestamp { zoned, digits } => {
            match zoned {
                true => conversion.cast(Type::Timestamp, notation)?,
                false => conversion.cast_to_wall(notation)?,
            }
            conversion.keep_digits(digits);
        }
        Class::Date if conversion.ty == Type::String && notation.format.is_none() => {
            conversion.cast_to_wall(notation)?;
            conversion.cast(Type::Date, &Notation::default())?;
        }
        Class::Boolean | Class::Double | Class::Decimal { .. } | Class::Date => {
            conversion.cast(class.carrier(), notation)?;
        }
    }
    Ok(())
}

fn to_number(conversion: &mut Conversion, limit: Option<(u16, i16)>) -> Result<()> {
    if conversion.ty == Type::Boolean {
        conversion.cast(Type::Long, &Notation::default())?;
    }
    conversion.cast(Type::String, &Notation::default())?;
    conversion.spell_numbers(limit);
    Ok(())
}

fn keep_range(conversion: &mut Conversion, min: i64, max: i64) {
    if (min, max) != (i64::MIN, i64::MAX) {
        let reason = format!("is outside the column's range, {min} to {max}");
        conversion.check(move |values, faults| {
            let Values::Long(longs) = values else { return };
            refuse(values, faults, &reason, |row| !(min..=max).contains(&longs.value(row)));
        });
    }
}

fn keep_length(conversion: &mut Conversion, most: u64) {
    let unit = if conversion.ty == Type::Binary { "bytes" } else { "characters" };
    let reason = format!("is longer than the {most} {unit} that the column holds");
    let most = usize::try_from(most).unwrap_or(usize::MAX);
    conversion.check(move |values, faults| {
        refuse(values, faults, &reason, |row| match values {
            Values::String(texts) => {
                texts.value(row).len() > most && texts.value(row).chars().count() > most
            }
            Values::Binary(bytes) => bytes.value(row).len() > most,
            _ => false,
        });
    });
}
