//! The nine types, and the columns that have them.

use std::{fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    config::{Spanned, did_you_mean},
    plugin::Data,
};

/// The type of a column. Every column may hold nulls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    /// True or false.
    Boolean,
    /// A signed 64-bit integer.
    Long,
    /// A 64-bit float.
    Double,
    /// Unicode text.
    String,
    /// An instant in the years 0001 to 9999, to the nanosecond, with no zone.
    Timestamp,
    /// A JSON value of any kind.
    Json,
    /// An exact number of up to 38 digits.
    Decimal(DecimalType),
    /// A day in the years 0001 to 9999.
    Date,
    /// Bytes.
    Binary,
}

impl Type {
    /// The name that job files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Long => "long",
            Self::Double => "double",
            Self::String => "string",
            Self::Timestamp => "timestamp",
            Self::Json => "json",
            Self::Decimal(_) => "decimal",
            Self::Date => "date",
            Self::Binary => "binary",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The digits that a decimal column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecimalType {
    /// Digits in all, from 1 to 38.
    pub precision: u8,
    /// Digits after the point, at most `precision`.
    pub scale: u8,
    /// Whether every value prints `scale` digits after the point. If not, each prints as many as
    /// it was written with.
    pub padded: bool,
}

impl DecimalType {
    /// The most digits that a decimal holds.
    pub const MAX_PRECISION: u8 = 38;

    /// The type of a decimal column that states no scale.
    pub const UNSTATED: Self = Self { precision: Self::MAX_PRECISION, scale: 18, padded: false };
}

/// A column's name and type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// The name, which need not be unique.
    pub name: String,
    /// The type.
    #[serde(rename = "type")]
    pub ty: Type,
    /// The time format that the column was declared with, which `stdout` prints it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// What the source says of the values, such as a database's own type, for an output that can
    /// read it. A filter that changes the values leaves it out.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    pub native: Data,
    /// Whether its strings are exact numbers, which may have too many digits for a decimal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_number: bool,
}

impl Column {
    /// A column with no declared format.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, format: None, native: Data::default(), is_number: false }
    }
}

/// The columns of a page, in order. Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema(Arc<[Column]>);

impl Schema {
    /// The position of the first column called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|column| column.name == name)
    }

    /// The position of the first column that an option names, or a config error at that option.
    pub fn require(&self, name: &Spanned<String>) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.iter().map(|column| column.name.as_str()));
            name.error(format_args!("there is no column {:?}{hint}", name.as_str()))
        })
    }
}

impl Deref for Schema {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0
    }
}

impl FromIterator<Column> for Schema {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self(columns.into_iter().collect())
    }
}
