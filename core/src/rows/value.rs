//! One value by itself, and the way between such values and a column.

use arrow_array::{BinaryArray, BooleanArray, Date32Array, Float64Array, Int64Array};

use crate::{
    BadValue, Result, Type,
    convert::{BadValues, Notation, TextReader, TextWriter, Texts},
    page::{Timestamp, Values},
    time::Date,
};

/// One value of any type.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// No value.
    Null,
    /// A boolean.
    Boolean(bool),
    /// A long.
    Long(i64),
    /// A double.
    Double(f64),
    /// A string, or the text of a json or decimal value.
    Text(String),
    /// A timestamp.
    Timestamp(Timestamp),
    /// A date, in days since 1970.
    Date(i32),
    /// Bytes.
    Binary(Vec<u8>),
}

impl Value {
    /// About how much memory it takes.
    pub(super) fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::Binary(bytes) => bytes.len(),
                _ => 0,
            }
    }
}

impl Values {
    /// Each value by itself.
    pub(super) fn to_values(&self) -> Vec<Value> {
        fn each<T>(
            values: impl Iterator<Item = Option<T>>,
            wrap: impl Fn(T) -> Value,
        ) -> Vec<Value> {
            values.map(|value| value.map_or(Value::Null, &wrap)).collect()
        }
        match self {
            Self::Boolean(array) => each(array.iter(), Value::Boolean),
            Self::Long(array) => each(array.iter(), Value::Long),
            Self::Double(array) => each(array.iter(), Value::Double),
            Self::Timestamp(values) => each(values.iter(), Value::Timestamp),
            Self::Date(array) => each(array.iter(), Value::Date),
            Self::Binary(array) => each(array.iter(), |bytes| Value::Binary(bytes.to_vec())),
            Self::String(array) | Self::Json(array) => {
                each(array.iter(), |text| Value::Text(text.into()))
            }
            Self::Decimal(_) => {
                let texts = TextWriter::new(self.ty(), &Notation::default()).write(self);
                each(texts.iter(), |text| Value::Text(String::from_utf8_lossy(&text).into()))
            }
        }
    }

    /// A column of type `ty`. A value of another type becomes a null, and is added to `bad`.
    pub(super) fn from_values<'a>(
        ty: Type,
        values: impl Iterator<Item = &'a Value>,
        bad: &mut BadValues,
    ) -> Result<Self> {
        macro_rules! collect {
            ($column:ty, $pattern:pat $(if $guard:expr)? => $value:expr) => {
                <$column>::from_iter(values.enumerate().map(|(row, value)| match value {
                    $pattern $(if $guard)? => Some($value),
                    Value::Null => None,
                    other => {
                        bad.push((row, BadValue::new(format!("{other:?}"), format_args!("it is not a {ty}"))));
                        None
                    }
                }).collect::<Vec<_>>())
            };
        }
        Ok(match ty {
            Type::Boolean => Self::Boolean(collect!(BooleanArray, Value::Boolean(it) => *it)),
            Type::Long => Self::Long(collect!(Int64Array, Value::Long(it) => *it)),
            Type::Double => Self::Double(collect!(Float64Array, Value::Double(it) => *it)),
            Type::Timestamp => {
                Self::Timestamp(collect!(crate::page::Timestamps, Value::Timestamp(it) => *it))
            }
            Type::Date => {
                Self::Date(collect!(Date32Array, Value::Date(it) if Date::DAYS.contains(it) => *it))
            }
            Type::Binary => Self::Binary(collect!(BinaryArray, Value::Binary(it) => it)),
            Type::String | Type::Json | Type::Decimal(_) => {
                let texts = collect!(Texts, Value::Text(it) => it);
                TextReader::new(ty, &Notation::default())?.read(texts.iter(), bad)
            }
        })
    }
}
