//! The parts of a compiled format, which say both how to read and how to print.

use std::ops::RangeInclusive;

use crate::time::calendar::Weeks;

/// One part of a format.
#[derive(Clone, Debug)]
pub enum Item {
    Literal(String),
    /// Prints as it stands, and reads any run of whitespace or none.
    Space(String),
    Number(Number),
    /// A fraction of a second. It prints `digits`, and reads from `fewest` to `most`.
    Fraction {
        digits: usize,
        fewest: usize,
        most: usize,
    },
    Name(Name),
    Offset(Offset),
    /// The zone's abbreviation.
    ZoneName(Case),
    /// Items that are padded on the left as one.
    Padded {
        items: Vec<Item>,
        width: usize,
        fill: u8,
    },
    /// Items that the text may leave out.
    Optional(Vec<Item>),
}

/// A field in decimal. It prints at least `width` bytes, and reads `fewest` to `most` digits.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub field: Field,
    pub width: usize,
    pub pad: Pad,
    pub fewest: usize,
    pub most: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pad {
    None,
    Zero,
    Space,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Year,
    Century,
    ShortYear,
    WeekYear(Weeks),
    ShortWeekYear(Weeks),
    Quarter,
    Month,
    Week(Weeks),
    Day,
    DayOfYear,
    /// 1 to 7, from Monday.
    IsoWeekday,
    /// 0 to 6, from Sunday.
    Weekday,
    Hour,
    Hour1To24,
    Hour1To12,
    Hour0To11,
    Minute,
    Second,
    Nanosecond,
    EpochSeconds,
    EpochMillis,
}

impl Field {
    /// The field's usual number of digits.
    pub fn digits(self) -> usize {
        match self {
            Self::Quarter | Self::IsoWeekday | Self::Weekday => 1,
            Self::DayOfYear => 3,
            Self::Year | Self::WeekYear(_) => 4,
            Self::Nanosecond => 9,
            Self::EpochSeconds => 10,
            Self::EpochMillis => 13,
            _ => 2,
        }
    }

    /// Whether the field reads a sign and any number of digits.
    pub fn is_unbounded(self) -> bool {
        matches!(
            self,
            Self::Year | Self::WeekYear(_) | Self::Century | Self::EpochSeconds | Self::EpochMillis
        )
    }

    /// The values that the field reads.
    #[inline]
    pub fn range(self) -> RangeInclusive<i64> {
        match self {
            Self::Year | Self::WeekYear(_) => 0..=10_000,
            Self::Century => 0..=100,
            Self::ShortYear | Self::ShortWeekYear(_) => 0..=99,
            Self::Quarter => 1..=4,
            Self::Month | Self::Hour1To12 => 1..=12,
            Self::Week(Weeks::Iso | Weeks::American) => 1..=53,
            Self::Week(Weeks::FromSunday | Weeks::FromMonday) => 0..=53,
            Self::Day => 1..=31,
            Self::DayOfYear => 1..=366,
            Self::IsoWeekday => 1..=7,
            Self::Weekday => 0..=6,
            Self::Hour => 0..=24,
            Self::Hour1To24 => 1..=24,
            Self::Hour0To11 => 0..=11,
            Self::Minute => 0..=59,
            Self::Second => 0..=60,
            Self::Nanosecond => 0..=999_999_999,
            Self::EpochSeconds | Self::EpochMillis => i64::MIN..=i64::MAX,
        }
    }
}

/// An English word for a field.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub names: Names,
    /// Whether it prints in full, and not as three letters. Both forms are read.
    pub full: bool,
    pub case: Case,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Months,
    Weekdays,
    HalvesOfDay,
}

impl Names {
    #[inline]
    pub const fn all(self) -> &'static [&'static str] {
        match self {
            Self::Months => &[
                "January",
                "February",
                "March",
                "April",
                "May",
                "June",
                "July",
                "August",
                "September",
                "October",
                "November",
                "December",
            ],
            Self::Weekdays => {
                &["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
            }
            Self::HalvesOfDay => &["AM", "PM"],
        }
    }
}

impl Name {
    /// The word at `index`, before any change of case.
    #[inline]
    pub fn word(self, index: usize) -> &'static [u8] {
        let word = self.names.all()[index].as_bytes();
        if self.full { word } else { &word[..word.len().min(3)] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Usual,
    Upper,
    Lower,
}

impl Case {
    pub fn apply(self, text: &mut [u8]) {
        match self {
            Self::Usual => {}
            Self::Upper => text.make_ascii_uppercase(),
            Self::Lower => text.make_ascii_lowercase(),
        }
    }
}

/// An offset from UTC: a sign, then hours, minutes and seconds.
#[derive(Clone, Copy, Debug)]
pub struct Offset {
    /// How many of the three parts always print.
    pub fewest: usize,
    /// How many print unless they are zero.
    pub most: usize,
    pub colons: bool,
    /// Whether a zero offset prints as `Z`.
    pub zulu: bool,
    /// The least width of the whole, reached by padding the hours.
    pub width: usize,
    pub pad: Pad,
}

/// Appends a character to the literal or the whitespace that ends `items`, or starts one.
pub fn push_char(items: &mut Vec<Item>, c: char, is_space: bool) {
    match (items.last_mut(), is_space) {
        (Some(Item::Space(text)), true) | (Some(Item::Literal(text)), false) => text.push(c),
        (_, true) => items.push(Item::Space(c.into())),
        (_, false) => items.push(Item::Literal(c.into())),
    }
}

/// Holds a number that runs into another, as in `%Y%m`, to its printed width.
///
/// Takes whether a digit follows `items`, and returns whether one may start them.
pub fn limit_adjacent_numbers(items: &mut [Item], mut before_digit: bool) -> bool {
    for item in items.iter_mut().rev() {
        before_digit = match item {
            Item::Number(number) => {
                if before_digit {
                    number.most = number.most.min(number.width.max(number.field.digits()));
                }
                true
            }
            Item::Fraction { digits, most, .. } => {
                if before_digit {
                    *most = *digits;
                }
                true
            }
            Item::Literal(text) => text.starts_with(|c: char| c.is_ascii_digit()),
            Item::Padded { items, .. } => limit_adjacent_numbers(items, before_digit),
            Item::Optional(items) => limit_adjacent_numbers(items, before_digit) || before_digit,
            Item::Space(_) | Item::Name(_) | Item::Offset(_) | Item::ZoneName(_) => false,
        };
    }
    before_digit
}
