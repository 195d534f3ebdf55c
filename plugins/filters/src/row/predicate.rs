//! Compiled tests, evaluated a column at a time.

use std::{cmp::Ordering, ops::RangeInclusive};

use bulk_core::{
    BadValue, Schema,
    arrow_array::{Array, StringArray},
    arrow_buffer::BooleanBuffer,
    convert::BadValues,
    page::{Page, Values},
    reject::Faults,
};
use fancy_regex::Regex;
use memchr::memmem::Finder;

/// A test of a row. It is true or false, never unknown.
pub enum Predicate {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// A check of one column, which is false where the column is null.
    Column(usize, Check),
}

pub enum Check {
    IsThere,
    /// For every type that counts whole units: of a decimal's scale, nanoseconds or days.
    Within(RangeInclusive<i128>),
    Double(Orderings, f64),
    Equals(String),
    Text(Orderings, String),
    StartsWith(String),
    EndsWith(String),
    Contains(Box<Finder<'static>>),
    /// The value is a start, an end or a part of the text, as the function says.
    PartOf(String, fn(&str, &str) -> bool),
    Matches(Box<Regex>),
}

/// The results of a comparison that pass it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orderings {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
}

impl Orderings {
    #[inline]
    fn admits(self, value: f64, limit: f64) -> bool {
        (self.less & (value < limit))
            | (self.equal & (value == limit))
            | (self.greater & (value > limit))
    }
}

impl Predicate {
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// A bit for each row. A value that cannot be tested is added to `faults`.
    pub fn evaluate(&self, page: &Page, schema: &Schema, faults: &mut Faults) -> BooleanBuffer {
        match self {
            Self::All(parts) => {
                parts.iter().fold(BooleanBuffer::new_set(page.rows()), |all, part| {
                    &all & &part.evaluate(page, schema, faults)
                })
            }
            Self::Any(parts) => {
                parts.iter().fold(BooleanBuffer::new_unset(page.rows()), |any, part| {
                    &any | &part.evaluate(page, schema, faults)
                })
            }
            Self::Not(inner) => !&inner.evaluate(page, schema, faults),
            Self::Column(at, check) => {
                let values = &page.columns()[*at];
                let bits = faults.in_column(&schema[*at].name, |bad| check.evaluate(values, bad));
                match values.array().nulls() {
                    Some(nulls) => &bits & nulls.inner(),
                    None => bits,
                }
            }
        }
    }
}

impl Check {
    /// The bit of a null means nothing.
    fn evaluate(&self, values: &Values, bad: &mut BadValues) -> BooleanBuffer {
        match (self, values) {
            (Self::IsThere, _) => BooleanBuffer::new_set(values.array().len()),
            (Self::Within(range), _) => within(range, values),
            (&Self::Double(pass, limit), Values::Double(array)) => {
                each(array.values(), |value| pass.admits(value, limit))
            }
            (&Self::Double(pass, limit), Values::String(array)) => {
                each_text(array, |digits| digits.parse().is_ok_and(|it| pass.admits(it, limit)))
            }
            (Self::Equals(text), Values::String(array)) => each_text(array, |value| value == text),
            (Self::Text(pass, text), Values::String(array)) => {
                each_text(array, |value| match utf16_order(value, text) {
                    Ordering::Less => pass.less,
                    Ordering::Equal => pass.equal,
                    Ordering::Greater => pass.greater,
                })
            }
            (Self::StartsWith(text), Values::String(array)) => {
                each_text(array, |value| value.starts_with(text))
            }
            (Self::EndsWith(text), Values::String(array)) => {
                each_text(array, |value| value.ends_with(text))
            }
            (Self::Contains(finder), Values::String(array)) => {
                each_text(array, |value| finder.find(value.as_bytes()).is_some())
            }
            (Self::PartOf(text, has), Values::String(array)) => {
                each_text(array, |value| has(text, value))
            }
            (Self::Matches(regex), Values::String(array)) => matches(regex, array, bad),
            _ => unreachable!("a check is compiled for its column's type"),
        }
    }
}

fn within(range: &RangeInclusive<i128>, values: &Values) -> BooleanBuffer {
    let (least, greatest) = (*range.start(), *range.end());
    let has = |value: i128| (least <= value) & (value <= greatest);
    let rows = values.array().len();
    match values {
        Values::Boolean(bits) => {
            BooleanBuffer::collect_bool(rows, |row| has(bits.value(row).into()))
        }
        Values::Long(array) => each(array.values(), |value| has(value.into())),
        Values::Date(array) => each(array.values(), |value| has(value.into())),
        Values::Decimal(decimals) => each(decimals.units().values(), has),
        Values::Timestamp(instants) => {
            BooleanBuffer::collect_bool(rows, |row| has(instants.value(row).nanos()))
        }
        _ => unreachable!("a range is compiled only for a type with whole units"),
    }
}

fn matches(regex: &Regex, array: &StringArray, bad: &mut BadValues) -> BooleanBuffer {
    BooleanBuffer::collect_bool(array.len(), |row| {
        array.is_valid(row)
            && regex.is_match(array.value(row)).unwrap_or_else(|_| {
                let reason = "the REGEXP pattern backtracks too much on this value; simplify it";
                bad.push((row, BadValue::new(array.value(row), reason)));
                false
            })
    })
}

fn each<T: Copy>(values: &[T], passes: impl Fn(T) -> bool) -> BooleanBuffer {
    BooleanBuffer::collect_bool(values.len(), |row| passes(values[row]))
}

fn each_text(array: &StringArray, passes: impl Fn(&str) -> bool) -> BooleanBuffer {
    BooleanBuffer::collect_bool(array.len(), |row| passes(array.value(row)))
}

/// Java's order, which differs from that of UTF-8 only in putting U+E000 to U+FFFF last.
fn utf16_order(a: &str, b: &str) -> Ordering {
    let rank = |byte: u8| if matches!(byte, 0xee | 0xef) { byte + 0x10 } else { byte };
    match a.bytes().zip(b.bytes()).find(|(a, b)| a != b) {
        Some((a, b)) => rank(a).cmp(&rank(b)),
        None => a.len().cmp(&b.len()),
    }
}
