//! One test, from its operator and literal to the check that suits its column's type.

use std::ops::RangeInclusive;

use bulk_core::{Column, Type, page::Timestamp};
use memchr::memmem::Finder;

use super::predicate::{Check, Orderings, Predicate};
use crate::regex::{self, Dialect};

const NANOS_PER_DAY: i128 = 86_400_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Compare(Orderings),
    NotEqual,
    StartWith,
    EndWith,
    Include,
    Regexp,
}

impl Operator {
    const EQUAL: Orderings = Orderings { less: false, equal: true, greater: false };

    /// The operator that `where` spells so.
    pub fn named(text: &str) -> Option<Self> {
        Some(match text {
            "=" | "<" | "<=" | ">" | ">=" => Self::Compare(Orderings {
                less: text.contains('<'),
                equal: text.contains('='),
                greater: text.contains('>'),
            }),
            "!=" | "<>" => Self::NotEqual,
            "START_WITH" => Self::StartWith,
            "END_WITH" => Self::EndWith,
            "INCLUDE" => Self::Include,
            "REGEXP" => Self::Regexp,
            _ => return None,
        })
    }
}

pub enum Literal {
    Boolean(bool),
    /// Digits, perhaps with a minus sign and a point.
    Number(String),
    Text(String),
    Instant(Timestamp),
    /// A count of days since 1970.
    Day(i32),
}

/// A column compared with a literal.
pub struct Comparison<'a> {
    pub column: &'a Column,
    pub position: usize,
    pub operator: Operator,
    pub literal: Literal,
    /// Whether the literal is on the left.
    pub mirrored: bool,
}

impl Comparison<'_> {
    /// `!=` is the opposite of `=`, and so the only operator that is true of null.
    pub fn compile(&self) -> Result<Predicate, String> {
        let check = match (self.operator, &self.literal, self.column.ty) {
            (Operator::NotEqual, ..) => self.compare(Operator::EQUAL)?,
            (Operator::Compare(Orderings { less, equal, greater }), ..) if self.mirrored => {
                self.compare(Orderings { less: greater, equal, greater: less })?
            }
            (Operator::Compare(pass), ..) => self.compare(pass)?,
            (_, Literal::Text(text), Type::String) => self.search(text.clone())?,
            (.., Type::String) => return Err(self.mismatch()),
            _ => return Err(format!("{}, and this operator is only for strings", self.subject())),
        };
        let test = Predicate::Column(self.position, check);
        Ok(if self.operator == Operator::NotEqual { test.negated() } else { test })
    }

    fn compare(&self, pass: Orderings) -> Result<Check, String> {
        let bound = match (self.column.ty, &self.literal) {
            (Type::String, Literal::Text(text)) if pass == Operator::EQUAL => {
                return Ok(Check::Equals(text.clone()));
            }
            (Type::String, Literal::Text(text)) => return Ok(Check::Text(pass, text.clone())),
            (ty, Literal::Number(digits)) if ty == Type::Double || self.column.is_number => {
                return digits.parse().map(|n| Check::Double(pass, n)).map_err(|_| self.mismatch());
            }
            (Type::Boolean, _) if pass != Operator::EQUAL => {
                return Err(format!("{}, so it is only equal or not", self.subject()));
            }
            (Type::Boolean, &Literal::Boolean(value)) => Bound::whole(value.into()),
            (Type::Long, Literal::Number(digits)) => Bound::scaled(digits, 0),
            (Type::Decimal(ty), Literal::Number(digits)) => Bound::scaled(digits, ty.scale.into()),
            (Type::Timestamp, Literal::Number(digits)) => Bound::scaled(digits, 9),
            (Type::Timestamp, Literal::Instant(instant)) => Bound::whole(instant.nanos()),
            (Type::Date, Literal::Number(digits)) => Bound::scaled(digits, 9).in_days(),
            (Type::Date, Literal::Instant(instant)) => Bound::whole(instant.nanos()).in_days(),
            (Type::Date, &Literal::Day(days)) => Bound::whole(days.into()),
            _ => return Err(self.mismatch()),
        };
        Ok(Check::Within(bound.range(pass)))
    }

    fn search(&self, text: String) -> Result<Check, String> {
        Ok(match (self.operator, self.mirrored) {
            (Operator::StartWith, false) => Check::StartsWith(text),
            (Operator::EndWith, false) => Check::EndsWith(text),
            (Operator::Include, false) => Check::Contains(Finder::new(&text).into_owned().into()),
            (Operator::StartWith, true) => Check::PartOf(text, |text, part| text.starts_with(part)),
            (Operator::EndWith, true) => Check::PartOf(text, |text, part| text.ends_with(part)),
            (Operator::Include, true) => Check::PartOf(text, |text, part| text.contains(part)),
            (_, false) => Check::Matches(regex::compile(&text, Dialect::Ruby)?.into()),
            (_, true) => return Err("the pattern goes after REGEXP, and the column before".into()),
        })
    }

    fn subject(&self) -> String {
        format!("{:?} is a {} column", self.column.name, self.column.ty)
    }

    fn mismatch(&self) -> String {
        let advice = match self.column.ty {
            Type::Boolean => "compare it with true or false",
            Type::Long | Type::Double | Type::Decimal(_) => "compare it with a number, unquoted",
            Type::String => "compare it with text in single quotes",
            Type::Timestamp | Type::Date => "compare it with a time such as '2024-01-02 03:04:05'",
            Type::Json | Type::Binary => "it can only be tested with IS NULL or IS NOT NULL",
        };
        format!("{}; {advice}", self.subject())
    }
}

/// A literal in a column's units, between the whole numbers on either side of it.
struct Bound {
    floor: i128,
    ceiling: i128,
}

impl Bound {
    /// No value of any column is as far from zero as this.
    const BEYOND: i128 = 10i128.pow(38);

    fn whole(units: i128) -> Self {
        Self { floor: units, ceiling: units }
    }

    /// A decimal number times ten to the power of `scale`.
    fn scaled(number: &str, scale: usize) -> Self {
        let digits = number.trim_start_matches('-');
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let units = whole.bytes().chain(fraction.bytes().chain([b'0'; 38]).take(scale));
        let floor = units.fold(0i128, |units, digit| {
            units.saturating_mul(10).saturating_add((digit - b'0').into()).min(Self::BEYOND)
        });
        let ceiling = floor + i128::from(fraction.bytes().skip(scale).any(|digit| digit != b'0'));
        if number.starts_with('-') {
            Self { floor: -ceiling, ceiling: -floor }
        } else {
            Self { floor, ceiling }
        }
    }

    /// From nanoseconds. A date stands for its midnight, UTC.
    fn in_days(self) -> Self {
        Self {
            floor: self.floor.div_euclid(NANOS_PER_DAY),
            ceiling: -(-self.ceiling).div_euclid(NANOS_PER_DAY),
        }
    }

    /// The whole numbers that pass a comparison with this bound.
    fn range(self, pass: Orderings) -> RangeInclusive<i128> {
        let least = if pass.equal { self.ceiling } else { self.floor + 1 };
        let greatest = if pass.equal { self.floor } else { self.ceiling - 1 };
        let least = if pass.less { i128::MIN } else { least };
        least..=if pass.greater { i128::MAX } else { greatest }
    }
}
