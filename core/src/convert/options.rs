//! The options that say what a column holds and how it is spelled.

use super::{TextReader, TextWriter, numerals::Numerals};
use crate::{
    Column, DecimalType, Error, PluginTask, Result, Schema, Type,
    config::Entries,
    time::{DefaultDate, Format, Zone},
};

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
pub enum TypeName {
    /// True or false.
    Boolean,
    /// A signed 64-bit integer.
    Long,
    /// A 64-bit float.
    Double,
    /// Unicode text.
    String,
    /// An instant, to the nanosecond.
    Timestamp,
    /// A JSON value of any kind.
    Json,
    /// An exact number of up to 38 digits.
    Decimal,
    /// A day, with no time and no zone.
    Date,
    /// Bytes, which are base64 as text.
    Binary,
}

impl From<Type> for TypeName {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Boolean => Self::Boolean,
            Type::Long => Self::Long,
            Type::Double => Self::Double,
            Type::String => Self::String,
            Type::Timestamp => Self::Timestamp,
            Type::Json => Self::Json,
            Type::Decimal(_) => Self::Decimal,
            Type::Date => Self::Date,
            Type::Binary => Self::Binary,
        }
    }
}

/// How times are spelled in the columns that do not say.
#[derive(Clone, Debug, Default, PluginTask)]
pub struct TimeOptions {
    /// The format of timestamp columns that have no `format`. Left out, it is
    /// `%Y-%m-%d %H:%M:%S.%N %z`.
    pub default_timestamp_format: Option<Format>,
    /// The zone of times that name none, in columns that have no `timezone`.
    #[task(default = "UTC")]
    pub default_timezone: Zone,
    /// The date of times that have none, in columns that have no `date`.
    #[task(default = "1970-01-01")]
    pub default_date: DefaultDate,
}

/// How numbers and booleans are spelled.
#[derive(Clone, Debug, Default, PartialEq, Eq, PluginTask)]
#[task(check = Self::check)]
pub struct TextOptions {
    /// What stands before a fraction: `.` or `,`. Left out, it is `.` unless that groups thousands.
    pub decimal_separator: Option<char>,
    /// What stands between groups of digits, as in `1,234,567`. A number may have no groups.
    pub thousands_separator: Option<char>,
    /// Words that mean true, in any case, besides true, t, yes, y, on and 1.
    #[task(default)]
    pub true_values: Vec<String>,
    /// Words that mean false, in any case, besides false, f, no, n, off and 0.
    #[task(default)]
    pub false_values: Vec<String>,
    /// Whether a number with a leading zero, or with more digits than its double holds, is a bad
    /// value.
    #[task(default)]
    pub keep_digits: bool,
    /// As `keep_digits`, and also refuses a long with a `+`, a double with trailing zeros, and a
    /// time whose `%Y` has fewer than four digits. A string column keeps the text of `null_string`.
    #[task(default)]
    pub as_written: bool,
}

impl TextOptions {
    fn check(&self) -> Result<()> {
        Numerals::new(self).map(drop)
    }

    /// These options, with what they leave out taken from `base`, unless it would contradict them.
    fn over(&self, base: &Self) -> Self {
        let unless =
            |base: Option<char>, taken: Option<char>| base.filter(|&base| Some(base) != taken);
        let (point, group) = (self.decimal_separator, self.thousands_separator);
        let has_words = !self.true_values.is_empty() || !self.false_values.is_empty();
        let words = if has_words { self } else { base };
        Self {
            decimal_separator: point.or(unless(base.decimal_separator, group)),
            thousands_separator: group.or(unless(base.thousands_separator, point)),
            true_values: words.true_values.clone(),
            false_values: words.false_values.clone(),
            keep_digits: self.keep_digits || base.keep_digits,
            as_written: self.as_written || base.as_written,
        }
    }
}

/// What one column's entry may say besides its name and type.
#[derive(Clone, Debug, Default, PluginTask)]
#[task(check = Self::check)]
pub struct ColumnOptions {
    /// The format of a timestamp or date.
    pub format: Option<Format>,
    /// Formats to try in turn on a value that `format` does not fit.
    #[task(default)]
    pub other_formats: Vec<Format>,
    /// The zone of a time that names none.
    pub timezone: Option<Zone>,
    /// The date of a time that has none.
    pub date: Option<DefaultDate>,
    /// The digits of a decimal in all, up to 38.
    #[task(range = 1..=38)]
    pub precision: Option<u8>,
    /// The digits of a decimal after the point. With neither this nor `precision`, a decimal holds
    /// 20 digits before the point and 18 after it, and prints as it was written.
    #[task(range = 0..=38)]
    pub scale: Option<u8>,
    /// The column's own spelling of numbers and booleans.
    #[task(flatten)]
    pub text: TextOptions,
}

impl ColumnOptions {
    fn check(&self) -> Result<()> {
        match (self.scale, self.precision) {
            (Some(scale), Some(precision)) if scale > precision => Err(Error::config(
                "`scale` cannot exceed `precision`, which counts the digits on both sides of the point",
            )),
            _ => Ok(()),
        }
    }

    /// The type that `name` means with these options.
    pub fn ty(&self, name: TypeName) -> Type {
        match name {
            TypeName::Boolean => Type::Boolean,
            TypeName::Long => Type::Long,
            TypeName::Double => Type::Double,
            TypeName::String => Type::String,
            TypeName::Timestamp => Type::Timestamp,
            TypeName::Json => Type::Json,
            TypeName::Date => Type::Date,
            TypeName::Binary => Type::Binary,
            TypeName::Decimal => Type::Decimal(match (self.precision, self.scale) {
                (None, None) => DecimalType::UNSTATED,
                (precision, scale) => DecimalType {
                    precision: precision.unwrap_or(DecimalType::MAX_PRECISION),
                    scale: scale.unwrap_or(0),
                    padded: true,
                },
            }),
        }
    }

    /// The column's spelling, given what its plugin says for all columns.
    pub fn notation(&self, time: &TimeOptions, text: &TextOptions) -> Notation {
        Notation {
            format: self.format.clone(),
            other_formats: self.other_formats.clone(),
            formats_agree: false,
            default_timestamp_format: Some(
                time.default_timestamp_format.clone().unwrap_or_default(),
            ),
            zone: self.timezone.as_ref().unwrap_or(&time.default_timezone).clone(),
            date: self.date.unwrap_or(time.default_date),
            text: self.text.over(text),
            ..Notation::default()
        }
    }
}

/// A column to read.
#[derive(Clone, Debug, PluginTask)]
pub struct ColumnSpec {
    /// The column's name.
    pub name: String,
    /// The column's type.
    #[task(rename = "type")]
    pub type_name: TypeName,
    /// How its values are spelled.
    #[task(flatten)]
    pub options: ColumnOptions,
}

impl ColumnSpec {
    /// A column that says only its name and type.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        let mut options = ColumnOptions::default();
        if let Type::Decimal(DecimalType { precision, scale, padded: true }) = ty {
            (options.precision, options.scale) = (Some(precision), Some(scale));
        }
        Self { name: name.into(), type_name: ty.into(), options }
    }

    /// The column's type.
    pub fn ty(&self) -> Type {
        self.options.ty(self.type_name)
    }

    /// The column, as a schema has it.
    pub fn column(&self) -> Column {
        let format = self.options.format.as_ref().map(|format| format.as_str().to_owned());
        Column { format, ..Column::new(&self.name, self.ty()) }
    }

    /// Whether the parser's `null_string` holds in this column.
    pub fn heeds_null_string(&self, text: &TextOptions) -> bool {
        self.type_name != TypeName::String || !self.options.text.over(text).as_written
    }

    /// A reader of the column's text, given what its parser says for all columns.
    pub fn reader(&self, time: &TimeOptions, text: &TextOptions) -> Result<TextReader> {
        TextReader::new(self.ty(), &self.options.notation(time, text))
            .map_err(|error| error.at(format_args!("column {:?}", self.name)))
    }
}

/// How timestamps and dates are printed.
#[derive(Clone, Debug, Default, PluginTask)]
pub struct PrintOptions {
    /// The zone that timestamps are printed in.
    #[task(default = "UTC")]
    pub default_timezone: Zone,
    /// The format of timestamps. Left out, it is `%Y-%m-%d %H:%M:%S.%6N %z`, with nine digits for
    /// a value that needs them.
    pub default_timestamp_format: Option<Format>,
    /// A `format` and `timezone` for single columns, by name.
    #[task(default)]
    pub column_options: Entries<ColumnPrint>,
}

/// How one column is printed.
#[derive(Clone, Debug, Default, PluginTask)]
pub struct ColumnPrint {
    /// The format of a timestamp or date.
    pub format: Option<Format>,
    /// The zone that a timestamp is printed in.
    pub timezone: Option<Zone>,
}

impl PrintOptions {
    /// The spelling of each column. It is an error if `column_options` names any other.
    pub fn notations(&self, schema: &Schema) -> Result<Vec<Notation>> {
        for (name, _) in &self.column_options {
            schema.require(name)?;
        }
        let notation = |column: &Column| {
            let own = self.column_options.get(&column.name).cloned().unwrap_or_default();
            Notation {
                format: own.format,
                default_timestamp_format: self.default_timestamp_format.clone(),
                zone: own.timezone.unwrap_or_else(|| self.default_timezone.clone()),
                ..Notation::default()
            }
        };
        Ok(schema.iter().map(notation).collect())
    }

    /// A writer for each column. It is an error if `column_options` names any other.
    pub fn writers(&self, schema: &Schema) -> Result<Vec<TextWriter>> {
        let columns = schema.iter().zip(self.notations(schema)?);
        Ok(columns.map(|(column, notation)| TextWriter::new(column.ty, &notation)).collect())
    }
}

/// What a number counts when it stands for a time since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EpochUnit {
    /// Seconds.
    #[default]
    Second,
    /// Milliseconds.
    Milli,
    /// Microseconds.
    Micro,
    /// Nanoseconds.
    Nano,
}

impl EpochUnit {
    /// The power of ten that turns this unit into nanoseconds.
    pub(super) fn digits_to_nanos(self) -> i32 {
        9 - 3 * self as i32
    }

    pub(super) fn plural(self) -> &'static str {
        ["seconds", "milliseconds", "microseconds", "nanoseconds"][self as usize]
    }
}

/// How one column is spelled, with every default filled in.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    /// The column's own format. A date without one is `%Y-%m-%d`.
    pub format: Option<Format>,
    /// Formats to try, in order, on text that the first does not fit.
    pub other_formats: Vec<Format>,
    /// Whether all the formats that fit a text read it alike, so that their order does not matter.
    pub formats_agree: bool,
    /// The format of a timestamp without its own. Failing both, it is read with `%N` and printed
    /// with six fraction digits, or nine where it needs them.
    pub default_timestamp_format: Option<Format>,
    /// The zone of text that names none, of printed timestamps, and of a date's midnight.
    pub zone: Zone,
    /// The date of text that has none.
    pub date: DefaultDate,
    /// What a number counts when it converts to or from a timestamp.
    pub unit: EpochUnit,
    /// How numbers and booleans are read.
    pub text: TextOptions,
}

impl Notation {
    pub(super) fn timestamp_format(&self) -> Option<&Format> {
        self.format.as_ref().or(self.default_timestamp_format.as_ref())
    }
}
