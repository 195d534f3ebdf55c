//! The pattern letters of Java's `DateTimeFormatter`, in English.

use std::{iter::Peekable, str::Chars};

use super::item::{Case, Field, Item, Name, Names, Number, Offset, Pad, push_char};
use crate::time::calendar::Weeks;

const MAX_NESTING: usize = 16;

pub fn compile(pattern: &str) -> Result<Vec<Item>, String> {
    section(&mut pattern.chars().peekable(), 0)
}

/// Compiles up to the `]` that closes an optional section, or to the end.
fn section(chars: &mut Peekable<Chars<'_>>, depth: usize) -> Result<Vec<Item>, String> {
    let mut items = Vec::new();
    while let Some(c) = chars.next() {
        match c {
            '[' if depth == MAX_NESTING => {
                return Err(format!("`[` is nested more than {MAX_NESTING} deep"));
            }
            '[' => items.push(Item::Optional(section(chars, depth + 1)?)),
            ']' if depth == 0 => return Err("a `]` has no `[` before it".into()),
            ']' => break,
            '\'' if chars.next_if_eq(&'\'').is_some() => push_char(&mut items, c, false),
            '\'' => quoted(chars, &mut items)?,
            'A'..='Z' | 'a'..='z' => {
                let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&c)).count();
                items.push(letters(c, count).ok_or_else(|| {
                    let run = c.to_string().repeat(count.min(12));
                    format!("`{run}` is not a supported pattern; if it is text, write `'{run}'`")
                })?);
            }
            _ => push_char(&mut items, c, false),
        }
    }
    Ok(items)
}

fn quoted(chars: &mut Peekable<Chars<'_>>, items: &mut Vec<Item>) -> Result<(), String> {
    loop {
        let c = chars.next().ok_or("a `'` is never closed")?;
        if c == '\'' && chars.next_if_eq(&'\'').is_none() {
            return Ok(());
        }
        push_char(items, c, false);
    }
}

/// The meaning of a letter that is written `count` times.
fn letters(letter: char, count: usize) -> Option<Item> {
    let name = |names| Some(Item::Name(Name { names, full: count == 4, case: Case::Usual }));
    let field = match (letter, count) {
        ('M' | 'L', 3 | 4) => return name(Names::Months),
        ('E', 1..=4) | ('e' | 'c', 3 | 4) => return name(Names::Weekdays),
        ('a', 1) => return name(Names::HalvesOfDay),
        ('S', 1..=9) => return Some(Item::Fraction { digits: count, fewest: count, most: count }),
        ('X', 1..=5) | ('Z', 5) => return Some(offset(count, true)),
        ('x', 1..=5) => return Some(offset(count, false)),
        ('Z', 1..=3) => return Some(offset(2, false)),
        ('z', 1..=3) => return Some(Item::ZoneName(Case::Usual)),
        ('u' | 'y', 2) => Field::ShortYear,
        ('u' | 'y', 1..=19) => Field::Year,
        ('Y', 2) => Field::ShortWeekYear(Weeks::American),
        ('Y', 1..=19) => Field::WeekYear(Weeks::American),
        ('Q' | 'q', 1 | 2) => Field::Quarter,
        ('M' | 'L', 1 | 2) => Field::Month,
        ('w', 1 | 2) => Field::Week(Weeks::American),
        ('d', 1 | 2) => Field::Day,
        ('D', 1..=3) => Field::DayOfYear,
        ('H', 1 | 2) => Field::Hour,
        ('k', 1 | 2) => Field::Hour1To24,
        ('h', 1 | 2) => Field::Hour1To12,
        ('K', 1 | 2) => Field::Hour0To11,
        ('m', 1 | 2) => Field::Minute,
        ('s', 1 | 2) => Field::Second,
        ('n', 1..=19) => Field::Nanosecond,
        _ => return None,
    };
    let most = if field.is_unbounded() { usize::MAX } else { count.max(field.digits()) };
    Some(Item::Number(Number { field, width: count, pad: Pad::Zero, fewest: count, most }))
}

fn offset(count: usize, zulu: bool) -> Item {
    Item::Offset(Offset {
        fewest: count.min(2),
        most: if count > 3 { 3 } else { 2 },
        colons: count == 3 || count == 5,
        zulu,
        width: 0,
        pad: Pad::Zero,
    })
}
