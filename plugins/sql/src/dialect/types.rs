//! Column types, as far as the shared code has to know them.

use bulk_core::{DecimalType, Type};
use serde::{Deserialize, Serialize};

/// The type of a column in a database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SqlType {
    /// What declares a column that holds and compares the same values, with no constraint or
    /// default: `numeric(12,2)`, `varchar(8) COLLATE latin1_bin`.
    pub declaration: String,
    /// The key of `default_column_options` that covers it, such as `BIGINT` or `OTHER`.
    pub jdbc_name: String,
    /// How its values travel.
    pub class: Class,
}

/// How a type's values travel, and the limits that are checked before a dialect sees them.
///
/// A dialect reads and writes only values of the [`carrier`](Self::carrier) type. Every other
/// conversion, time zones included, is done for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// True or false.
    Boolean,
    /// An integer that stands for a boolean, such as `tinyint(1)`. It is carried as a long.
    Flag {
        /// The least value.
        min: i64,
        /// The greatest value.
        max: i64,
    },
    /// An integer that a long holds. A wider one is a [`Decimal`](Self::Decimal).
    Integer {
        /// The least value.
        min: i64,
        /// The greatest value.
        max: i64,
    },
    /// A 4-byte float, carried as the double of the very same value.
    Float,
    /// An 8-byte float.
    Double,
    /// An exact number with stated digits. If [`DecimalType`] cannot state them it is carried as a
    /// [`Number`](Self::Number) is.
    Decimal {
        /// The digits in all.
        precision: u16,
        /// The digits after the point.
        scale: i16,
    },
    /// An exact number of any size, carried as text: `-12.50`, never with an exponent, or one of
    /// `NaN`, `Infinity` and `-Infinity`.
    Number,
    /// Text.
    Text {
        /// The most characters.
        max_chars: Option<u64>,
    },
    /// Bytes.
    Binary {
        /// The most bytes.
        max_bytes: Option<u64>,
    },
    /// A day.
    Date,
    /// A time of day or a span with no zone, carried as that long after the start of 1970.
    Time {
        /// The digits of a second that it keeps.
        digits: u8,
    },
    /// A date and a time.
    Timestamp {
        /// Whether it is an instant. If not, its wall clock is carried as though it were in UTC.
        zoned: bool,
        /// The digits of a second that it keeps.
        digits: u8,
    },
    /// JSON, carried as a string: as the server prints it, and valid when it is written.
    Json,
    /// Anything else, carried as the text that the server prints and reads it as.
    Other,
}

impl Class {
    /// An integer of 64 bits.
    pub const LONG: Self = Self::Integer { min: i64::MIN, max: i64::MAX };

    /// Text of any length.
    pub const TEXT: Self = Self::Text { max_chars: None };

    /// The type of the values that a dialect reads and writes.
    pub fn carrier(self) -> Type {
        match self {
            Self::Boolean => Type::Boolean,
            Self::Flag { .. } | Self::Integer { .. } => Type::Long,
            Self::Float | Self::Double => Type::Double,
            Self::Decimal { precision: precision @ 1..=38, scale: scale @ 0.. }
                if scale.cast_unsigned() <= precision =>
            {
                let (precision, scale) = (precision as u8, scale as u8);
                Type::Decimal(DecimalType { precision, scale, padded: true })
            }
            Self::Decimal { .. } | Self::Number | Self::Text { .. } | Self::Json | Self::Other => {
                Type::String
            }
            Self::Binary { .. } => Type::Binary,
            Self::Date => Type::Date,
            Self::Time { .. } | Self::Timestamp { .. } => Type::Timestamp,
        }
    }
}

/// A column that is to be created, and that the job gives no `type` for.
#[derive(Clone, Copy, Debug)]
pub struct NewColumn<'a> {
    /// The type of its values.
    pub ty: Type,
    /// The type that they were read from, in a database of any kind.
    pub source: Option<&'a SqlType>,
    /// Whether that database is of this kind, so that its declaration should be kept if it can be.
    pub same_dialect: bool,
    /// Whether it will be part of the primary key.
    pub is_key: bool,
}
