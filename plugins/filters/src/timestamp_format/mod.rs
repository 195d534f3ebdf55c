//! The `timestamp_format` filter.

mod joda;

use bulk_core::{
    PluginTask, Result, Schema, Session, Type, bulk_plugin,
    config::{FromText, Ignored, Spanned},
    convert::{ColumnOptions, Notation, TypeName},
    plugin::{Filter, FilterPlugin},
    time::{Format, Zone},
};

use crate::{
    conversion::{Conversion, Unit},
    names::Unmatched,
    rewrite::Rewrites,
};

/// Converts times between text, timestamps and numbers.
#[bulk_plugin(filter, name = "timestamp_format")]
pub struct TimestampFormatFilter {
    /// What to convert.
    #[task(default)]
    columns: Vec<Entry>,
    /// The `from_format` of columns that have none. Left out, it is `%Y-%m-%d %H:%M:%S.%N %z`.
    #[task(default)]
    default_from_timestamp_format: Vec<Pattern>,
    /// The `to_format` of columns that have none. Left out, it is `%Y-%m-%d %H:%M:%S.%6N %z`, with
    /// nine digits for a value that needs them.
    default_to_timestamp_format: Option<Pattern>,
    /// The `from_timezone` of columns that have none.
    #[task(default = "UTC")]
    default_from_timezone: Zone,
    /// The `to_timezone` of columns that have none.
    #[task(default = "UTC")]
    default_to_timezone: Zone,
    /// The `from_unit` of columns that have none.
    #[task(default = "second")]
    default_from_timestamp_unit: Unit,
    /// The `to_unit` of columns that have none.
    #[task(default = "second")]
    default_to_timestamp_unit: Unit,
    /// With false, a value that does not convert becomes null, and its row is kept.
    #[task(default = true)]
    stop_on_invalid_record: bool,
    /// Has no effect.
    #[task(rename = "timestamp_parser")]
    _timestamp_parser: Ignored,
    #[task(flatten)]
    unmatched: Unmatched,
}

#[derive(PluginTask)]
struct Entry {
    /// A column, or a JSONPath into a json column, such as `$.doc.at`.
    name: Spanned<String>,
    /// The new type: `string`, `timestamp`, `date`, `long`, `double` or `decimal`.
    #[task(rename = "type", default = "string")]
    type_name: Spanned<TypeName>,
    /// The formats of text, tried in order.
    #[task(default)]
    from_format: Vec<Pattern>,
    /// The format to print in.
    to_format: Option<Pattern>,
    /// The zone of text that names none.
    from_timezone: Option<Zone>,
    /// The zone to print in.
    to_timezone: Option<Zone>,
    /// What the numbers that are read count since 1970.
    from_unit: Option<Unit>,
    /// What the numbers that are written count since 1970.
    to_unit: Option<Unit>,
}

/// A time format, which is a Joda-Time pattern if it has no `%` and no prefix.
struct Pattern {
    format: Format,
    is_joda: bool,
}

impl FromText for Pattern {
    const EXPECTED: &str = "a time format or a Joda-Time pattern";

    fn from_text(text: &str) -> Result<Self, String> {
        let is_joda = !text.contains('%') && !text.starts_with("java:");
        let format = if is_joda { joda::to_strftime(text)?.parse()? } else { text.parse()? };
        Ok(Self { format, is_joda })
    }
}

impl TimestampFormatFilter {
    fn reading(&self, entry: &Entry) -> Notation {
        let own = Some(&entry.from_format).filter(|patterns| !patterns.is_empty());
        let mut patterns: Vec<_> =
            own.unwrap_or(&self.default_from_timestamp_format).iter().collect();
        // Of a list with both kinds, Embulk tries only those with `%`, so they go first.
        patterns.sort_by_key(|pattern| pattern.is_joda);
        let mut formats = patterns.into_iter().map(|pattern| pattern.format.clone());
        Notation {
            format: formats.next(),
            other_formats: formats.collect(),
            zone: entry.from_timezone.as_ref().unwrap_or(&self.default_from_timezone).clone(),
            unit: entry.from_unit.unwrap_or(self.default_from_timestamp_unit).0,
            ..Notation::default()
        }
    }

    fn writing(&self, entry: &Entry) -> Notation {
        let pattern = entry.to_format.as_ref().or(self.default_to_timestamp_format.as_ref());
        Notation {
            format: pattern.map(|pattern| pattern.format.clone()),
            zone: entry.to_timezone.as_ref().unwrap_or(&self.default_to_timezone).clone(),
            unit: entry.to_unit.unwrap_or(self.default_to_timestamp_unit).0,
            ..Notation::default()
        }
    }
}

impl FilterPlugin for TimestampFormatFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let mut rewrites = Rewrites::new(input, self.unmatched, self.stop_on_invalid_record);
        for entry in &self.columns {
            let to = ColumnOptions::default().ty(*entry.type_name);
            if matches!(to, Type::Boolean | Type::Json | Type::Binary) {
                return Err(entry.type_name.error(format_args!("a time does not convert to {to}")));
            }
            let (reading, writing) = (self.reading(entry), self.writing(entry));
            rewrites.add(&entry.name, to, |from| Conversion::time(from, &reading, to, &writing))?;
        }
        Ok(rewrites.finish())
    }
}
