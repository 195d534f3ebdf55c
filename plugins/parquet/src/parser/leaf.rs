//! What the stored values of a column mean.

use bulk_core::{
    BadValue, DecimalType, Type,
    arrow_array::{
        Array, Decimal128Array, Float64Array, Int64Array,
        cast::AsArray,
        types::{Float16Type, Float32Type, Float64Type, Int32Type, Int64Type},
    },
    convert::{BadValues, Notation, TextReader, Texts},
    page::{Decimals, Timestamp, Timestamps, Values},
    time::{Date, Zone},
};
use parquet::{
    basic::{ConvertedType as Converted, LogicalType, TimeUnit, Type as Physical},
    errors::ParquetError,
    schema::types::Type as Field,
};

use super::spelling;

const SECOND: i64 = 1_000_000_000;
const OUT_OF_RANGE: &str = "outside the years 0001 to 9999";

/// A kind of value that has no parts. A `unit` is in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leaf {
    /// Only nulls, of no type.
    Null,
    Boolean,
    Signed,
    Unsigned32,
    Unsigned64,
    Float,
    Decimal(DecimalType),
    /// Too many digits for a decimal, so it travels as text.
    WideDecimal {
        scale: usize,
    },
    Date,
    Time {
        unit: i64,
    },
    Timestamp {
        unit: i64,
        zoneless: bool,
    },
    Int96,
    Interval,
    Text,
    Json,
    Uuid,
    Binary,
}

impl Leaf {
    pub(super) fn of(field: &Field) -> Self {
        let info = field.get_basic_info();
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        // The library has checked that the annotations suit the physical type, and has filled in
        // the older one wherever the newer has its like.
        match (info.logical_type_ref(), info.converted_type(), field.get_physical_type()) {
            (Some(LogicalType::Unknown), ..) => Self::Null,
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (Some(LogicalType::Time(time)), ..) => Self::Time { unit: nanos(&time.unit) },
            (Some(LogicalType::Timestamp(it)), ..) => {
                Self::Timestamp { unit: nanos(&it.unit), zoneless: !it.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Float16), ..) | (.., Physical::FLOAT | Physical::DOUBLE) => {
                Self::Float
            }
            (_, Converted::DECIMAL, _) => Self::decimal(field.get_precision(), field.get_scale()),
            (_, Converted::DATE, _) => Self::Date,
            (_, Converted::TIME_MILLIS, _) => Self::Time { unit: 1_000_000 },
            (_, Converted::TIME_MICROS, _) => Self::Time { unit: 1000 },
            (_, Converted::TIMESTAMP_MILLIS, _) => {
                Self::Timestamp { unit: 1_000_000, zoneless: false }
            }
            (_, Converted::TIMESTAMP_MICROS, _) => Self::Timestamp { unit: 1000, zoneless: false },
            (_, Converted::UINT_32, _) => Self::Unsigned32,
            (_, Converted::UINT_64, _) => Self::Unsigned64,
            (_, Converted::INTERVAL, _) => Self::Interval,
            (_, Converted::UTF8 | Converted::ENUM, _) => Self::Text,
            (_, Converted::JSON, _) => Self::Json,
            (.., Physical::BOOLEAN) => Self::Boolean,
            (.., Physical::INT32 | Physical::INT64) => Self::Signed,
            (.., Physical::INT96) => Self::Int96,
            (.., Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY) => Self::Binary,
        }
    }

    fn decimal(precision: i32, scale: i32) -> Self {
        if precision > DecimalType::MAX_PRECISION.into() {
            return Self::WideDecimal { scale: scale as usize };
        }
        Self::Decimal(DecimalType { precision: precision as u8, scale: scale as u8, padded: true })
    }

    /// The field for which the library gives the values as they are stored.
    pub(super) fn bare(field: &Field) -> Result<Field, ParquetError> {
        let (physical, length) = match *field {
            Field::PrimitiveType { physical_type, type_length, .. }
                if physical_type != Physical::INT96 =>
            {
                (physical_type, type_length)
            }
            // An INT96 is encoded just as any twelve bytes are.
            _ => (Physical::FIXED_LEN_BYTE_ARRAY, 12),
        };
        let info = field.get_basic_info();
        let half = info.logical_type_ref().filter(|it| **it == LogicalType::Float16);
        Field::primitive_type_builder(info.name(), physical)
            .with_repetition(info.repetition())
            .with_logical_type(half.cloned())
            .with_length(length)
            .build()
    }

    pub(super) fn ty(self) -> Option<Type> {
        Some(match self {
            Self::Null => return None,
            Self::Boolean => Type::Boolean,
            Self::Signed | Self::Unsigned32 => Type::Long,
            Self::Unsigned64 => Type::Decimal(UNSIGNED_64),
            Self::Float => Type::Double,
            Self::Decimal(ty) => Type::Decimal(ty),
            Self::Date => Type::Date,
            Self::Timestamp { .. } | Self::Int96 => Type::Timestamp,
            Self::WideDecimal { .. } | Self::Time { .. } | Self::Interval => Type::String,
            Self::Text | Self::Uuid => Type::String,
            Self::Json => Type::Json,
            Self::Binary => Type::Binary,
        })
    }

    /// Converts what the library gave for the [`bare`](Self::bare) field.
    pub(super) fn read(self, array: &dyn Array, zone: &Zone, faults: &mut BadValues) -> Values {
        let text = |texts: Texts, faults: &mut _| Values::String(texts.into_strings(faults));
        match self {
            Self::Null => Values::null(Type::String, array.len()),
            Self::Boolean => Values::Boolean(array.as_boolean().clone()),
            Self::Signed => Values::Long(integers(array)),
            Self::Unsigned32 => Values::Long(integers(array).unary(|n| i64::from(n as u32))),
            Self::Unsigned64 => {
                let units = integers(array).values().iter().map(|&n| (n as u64).into()).collect();
                Values::Decimal(Decimals::new(UNSIGNED_64, units, None, array.nulls().cloned()))
            }
            Self::Float => Values::Double(doubles(array)),
            Self::Decimal(ty) => Values::Decimal(decimals(array, ty, faults)),
            Self::Date => {
                let within = |days| i32::try_from(days).ok().filter(|it| Date::DAYS.contains(it));
                Values::Date(each(integers(array).iter(), within, OUT_OF_RANGE, faults))
            }
            Self::Timestamp { unit, zoneless } => {
                let zone = Some(zone).filter(|zone| zoneless && zone.fixed_offset() != Some(0));
                Values::Timestamp(timestamps(&integers(array), unit, zone, faults))
            }
            Self::Int96 => {
                let stored = bytes(array);
                let nanos = stored.iter().map(|it| int96_nanos(&it?));
                Values::Timestamp(each(nanos, Timestamp::from_nanos, OUT_OF_RANGE, faults))
            }
            Self::Time { unit } => {
                let spell = |count| spelling::time(count, SECOND / unit);
                text(each(integers(array).iter(), spell, "not a time of day", faults), faults)
            }
            Self::WideDecimal { scale } => {
                text(spelling::decimals(&bytes(array), scale, faults), faults)
            }
            Self::Interval => text(spelling::each(&bytes(array), spelling::interval), faults),
            Self::Uuid => text(spelling::each(&bytes(array), spelling::uuid), faults),
            Self::Text => from_text(Type::String, bytes(array), faults),
            Self::Json => from_text(Type::Json, bytes(array), faults),
            Self::Binary => Values::Binary(bytes(array).into_binary(faults)),
        }
    }
}

const UNSIGNED_64: DecimalType = DecimalType { precision: 20, scale: 0, padded: true };

/// A column of strings or of JSON.
pub(super) fn from_text(ty: Type, texts: Texts, faults: &mut BadValues) -> Values {
    let earlier = faults.len();
    let strings = texts.into_strings(faults);
    for (_, bad) in &mut faults[earlier..] {
        "not valid UTF-8; give the column `type: binary`".clone_into(&mut bad.reason);
    }
    if ty == Type::String {
        return Values::String(strings);
    }
    let reader = TextReader::new(ty, &Notation::default()).expect("the default notation is sound");
    reader.read(Texts::from(&strings).iter(), faults)
}

fn integers(array: &dyn Array) -> Int64Array {
    match array.as_primitive_opt::<Int32Type>() {
        Some(narrow) => narrow.unary(i64::from),
        None => array.as_primitive::<Int64Type>().clone(),
    }
}

fn doubles(array: &dyn Array) -> Float64Array {
    if let Some(halves) = array.as_primitive_opt::<Float16Type>() {
        halves.unary(f64::from)
    } else if let Some(floats) = array.as_primitive_opt::<Float32Type>() {
        floats.unary(f64::from)
    } else {
        array.as_primitive::<Float64Type>().clone()
    }
}

fn bytes(array: &dyn Array) -> Texts {
    match array.as_fixed_size_binary_opt() {
        Some(fixed) => fixed.iter().collect(),
        None => array.as_binary::<i32>().into(),
    }
}

/// Converts each number. One that does not convert is null, and bad for `reason`.
fn each<N: Copy + ToString, T, C: FromIterator<Option<T>>>(
    numbers: impl Iterator<Item = Option<N>>,
    convert: impl Fn(N) -> Option<T>,
    reason: &str,
    faults: &mut BadValues,
) -> C {
    let converted = numbers.enumerate().map(|(row, number)| {
        let converted = convert(number?);
        if converted.is_none() {
            faults.push((row, BadValue::new(number?.to_string(), reason)));
        }
        converted
    });
    converted.collect()
}

fn decimals(array: &dyn Array, ty: DecimalType, faults: &mut BadValues) -> Decimals {
    let limit = 10_u128.pow(ty.precision.into());
    let fits = |units: i128| (units.unsigned_abs() < limit).then_some(units);
    let reason = "more digits than the column's stated precision";
    let units: Decimal128Array = if array.data_type().is_integer() {
        each(integers(array).iter().map(|units| units.map(i128::from)), fits, reason, faults)
    } else {
        each(bytes(array).iter().map(|it| it.map(|it| big_endian(&it))), fits, reason, faults)
    };
    Decimals::new(ty, units.values().to_vec(), None, units.nulls().cloned())
}

/// A number in two's complement, held to the range.
fn big_endian(bytes: &[u8]) -> i128 {
    let sign = bytes.first().map_or(0, |&first| i128::from(first.cast_signed() >> 7));
    let shift = |number: i128, &byte: &u8| Some(number.checked_mul(256)? | i128::from(byte));
    bytes.iter().try_fold(sign, shift).unwrap_or(i128::MAX ^ sign)
}

/// `zone` is that of the wall clock that `counts` are on, if it is not UTC.
fn timestamps(
    counts: &Int64Array,
    unit: i64,
    zone: Option<&Zone>,
    faults: &mut BadValues,
) -> Timestamps {
    let per_second = SECOND / unit;
    let instant = |count: i64| {
        let wall = count.div_euclid(per_second);
        let near = wall.clamp(*Timestamp::SECONDS.start(), *Timestamp::SECONDS.end());
        let offset = zone.map_or(0, |zone| zone.offset_at_local(near));
        Timestamp::new(wall - i64::from(offset), (count.rem_euclid(per_second) * unit) as u32)
    };
    let (first, last) = Timestamp::SECONDS.into_inner();
    let micros = first * 1_000_000..(last + 1) * 1_000_000;
    if unit == 1000 && zone.is_none() && counts.values().iter().all(|it| micros.contains(it)) {
        return Timestamps::new(counts.values().to_vec(), None, counts.nulls().cloned());
    }
    each(counts.iter(), instant, OUT_OF_RANGE, faults)
}

/// The nanoseconds since 1970 of the nanoseconds of a day and then its Julian day number.
fn int96_nanos(bytes: &[u8]) -> Option<i128> {
    const JULIAN_1970: i128 = 2_440_588;
    let days = i128::from(i32::from_le_bytes(*bytes.last_chunk()?)) - JULIAN_1970;
    Some(days * i128::from(86_400 * SECOND) + i128::from(i64::from_le_bytes(*bytes.first_chunk()?)))
}
