//! Why a text is not a time, in words.

use std::fmt;

use crate::time::{
    Format,
    format::{Dialect, Field, Item, Names, Number},
};

/// Why a text is not a timestamp or a date. The message names the format, and not the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeError(String);

/// A failure, before it is put into words. `left` counts the bytes of text from its place on.
pub enum Problem<'a> {
    Expected { item: &'a Item, left: usize },
    LeftOver { left: usize },
    Empty,
    NoSuchDate,
    NoSuchTime,
    WrongWeekday,
    OutOfRange,
}

impl TimeError {
    pub(super) fn new(problem: &Problem<'_>, text: &[u8], format: &Format) -> Self {
        let place = |left: usize| match left {
            0 => "at the end".to_owned(),
            _ => {
                let before = String::from_utf8_lossy(&text[..text.len() - left]);
                format!("at character {}", before.chars().count() + 1)
            }
        };
        let reason = match *problem {
            Problem::Expected { item, left } => {
                format!("expected {} {}", describe(item, format.dialect()), place(left))
            }
            Problem::LeftOver { left } => format!("text is left over {}", place(left)),
            Problem::Empty => "the text is empty".into(),
            Problem::NoSuchDate => "there is no such date".into(),
            Problem::NoSuchTime => "there is no such time of day".into(),
            Problem::WrongWeekday => "the date is on another day of the week".into(),
            Problem::OutOfRange if format.items().iter().any(is_epoch_seconds) => {
                "it is outside the years 0001 to 9999; `%Q` reads milliseconds".into()
            }
            Problem::OutOfRange => "it is outside the years 0001 to 9999".into(),
        };
        Self(format!("it does not fit the format `{}`: {reason}", format.as_str()))
    }
}

fn is_epoch_seconds(item: &Item) -> bool {
    matches!(item, Item::Number(Number { field: Field::EpochSeconds, .. }))
}

fn describe(item: &Item, dialect: Dialect) -> String {
    match item {
        Item::Literal(text) | Item::Space(text) => format!("`{text}`"),
        Item::Number(number) => describe_number(number),
        Item::Fraction { fewest: 1, .. } => "a fraction of a second".into(),
        Item::Fraction { fewest, .. } => format!("a fraction of a second in {fewest} digits"),
        Item::Name(name) => match name.names {
            Names::Months => "the English name of a month".into(),
            Names::Weekdays => "the English name of a weekday".into(),
            Names::HalvesOfDay => "`AM` or `PM`".into(),
        },
        Item::Offset(_) if dialect == Dialect::Java => "an offset such as `+09:00` or `Z`".into(),
        Item::Offset(_) | Item::ZoneName(_) => "a zone such as `+09:00` or `UTC`".into(),
        Item::Padded { items, .. } | Item::Optional(items) => {
            items.first().map(|item| describe(item, dialect)).unwrap_or_default()
        }
    }
}

fn describe_number(number: &Number) -> String {
    let noun = match number.field {
        Field::Year | Field::WeekYear(_) => "a year up to 9999",
        Field::ShortYear | Field::ShortWeekYear(_) => "a year",
        Field::Century => "a century",
        Field::Quarter => "a quarter",
        Field::Month => "a month",
        Field::Week(_) => "a week",
        Field::Day => "a day",
        Field::DayOfYear => "a day of the year",
        Field::IsoWeekday | Field::Weekday => "a weekday",
        Field::Hour | Field::Hour1To24 | Field::Hour1To12 | Field::Hour0To11 => "an hour",
        Field::Minute => "a minute",
        Field::Second => "a second",
        Field::Nanosecond => "nanoseconds",
        Field::EpochSeconds => "seconds since 1970",
        Field::EpochMillis => "milliseconds since 1970",
    };
    let mut text = noun.to_owned();
    if !number.field.is_unbounded() {
        let (least, greatest) = number.field.range().into_inner();
        text += &format!(" from {least} to {greatest}");
    }
    if number.fewest > 1 {
        text += &format!(" in {} digits", number.fewest);
    }
    text
}

impl fmt::Display for TimeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TimeError {}
