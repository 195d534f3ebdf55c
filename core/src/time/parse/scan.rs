//! The general reader: one item at a time, left to right.

use super::{Problem, fields::Fields};
use crate::time::{
    format::{Dialect, Field, Item, Names, Number, Pad},
    zone,
};

/// Matches all of `text`, but for whitespace at its end, and notes what it says in `fields`.
pub fn scan<'a>(items: &'a [Item], text: &[u8], fields: &mut Fields) -> Result<(), Problem<'a>> {
    if text.is_empty() {
        return Err(Problem::Empty);
    }
    match skip(sequence(items, text, fields)?, is_space).len() {
        0 => Ok(()),
        left => Err(Problem::LeftOver { left }),
    }
}

/// Like each reader below, returns the text after the match.
fn sequence<'a, 't>(
    items: &'a [Item],
    mut text: &'t [u8],
    fields: &mut Fields,
) -> Result<&'t [u8], Problem<'a>> {
    for item in items {
        let rest = match item {
            Item::Literal(expected) => literal(expected.as_bytes(), text, fields.dialect),
            Item::Space(_) => Some(skip(text, is_space)),
            Item::Number(expected) => number(expected, text, fields),
            Item::Fraction { fewest, most, .. } => fraction(*fewest, *most, text, fields),
            Item::Name(expected) => name(expected.names, text, fields),
            Item::Offset(_) if fields.dialect == Dialect::Java => java_offset(text, fields),
            Item::Offset(_) | Item::ZoneName(_) => any_zone(text, fields),
            Item::Padded { items, .. } => Some(sequence(items, skip(text, is_space), fields)?),
            Item::Optional(items) => Some(optional(items, text, fields)),
        };
        text = rest.ok_or(Problem::Expected { item, left: text.len() })?;
    }
    Ok(text)
}

fn optional<'t>(items: &[Item], text: &'t [u8], fields: &mut Fields) -> &'t [u8] {
    let before = fields.clone();
    sequence(items, text, fields).unwrap_or_else(|_| {
        *fields = before;
        text
    })
}

fn literal<'t>(expected: &[u8], text: &'t [u8], dialect: Dialect) -> Option<&'t [u8]> {
    let (found, rest) = text.split_at_checked(expected.len())?;
    let same = |(a, b): (&u8, &u8)| a == b || dialect == Dialect::Java && a.eq_ignore_ascii_case(b);
    found.iter().zip(expected).all(same).then_some(rest)
}

fn number<'t>(number: &Number, mut text: &'t [u8], fields: &mut Fields) -> Option<&'t [u8]> {
    let &Number { field, fewest, mut most, .. } = number;
    let mut negative = false;
    if !text.first()?.is_ascii_digit() {
        if number.pad == Pad::Space || matches!(field, Field::Day | Field::Hour | Field::Hour1To12)
        {
            let rest = skip(text, |byte| byte == b' ');
            most = most.checked_sub(text.len() - rest.len())?;
            text = rest;
        }
        if let (true, [sign @ (b'+' | b'-'), rest @ ..]) = (field.is_unbounded(), text) {
            negative = *sign == b'-';
            text = rest;
        }
    }
    let (digits, rest) = digits(text, fewest, most)?;
    let value = digits.iter().fold(0i64, |value, digit| {
        // Stops growing well past any field's range, and well short of overflow.
        (value * 10 + i64::from(digit - b'0')).min(1 << 56)
    });
    let signed = if negative { -value } else { value };
    field.range().contains(&signed).then(|| {
        fields.set(field, value, negative);
        rest
    })
}

fn fraction<'t>(
    fewest: usize,
    most: usize,
    text: &'t [u8],
    fields: &mut Fields,
) -> Option<&'t [u8]> {
    let (digits, rest) = digits(text, fewest, most)?;
    let digit = |place: usize| digits.get(place).map_or(0, |digit| u32::from(digit - b'0'));
    fields.nanos = (0..9).fold(0, |nanos, place| nanos * 10 + digit(place));
    Some(rest)
}

fn digits(text: &[u8], fewest: usize, most: usize) -> Option<(&[u8], &[u8])> {
    let count = text.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
    (count >= fewest).then(|| text.split_at(count))
}

fn name<'t>(names: Names, text: &'t [u8], fields: &mut Fields) -> Option<&'t [u8]> {
    let after = |word: &[u8]| {
        let (found, rest) = text.split_at_checked(word.len())?;
        found.eq_ignore_ascii_case(word).then_some(rest)
    };
    let (index, rest) = names.all().iter().enumerate().find_map(|(index, word)| {
        let rest = match *word.as_bytes() {
            [half, m] => after(&[half, m]).or_else(|| after(&[half, b'.', m, b'.']))?,
            ref word => after(&word[..3]).map(|rest| after(word).unwrap_or(rest))?,
        };
        Some((index as u32, rest))
    })?;
    fields.set_name(names, index);
    Some(rest)
}

fn any_zone<'t>(text: &'t [u8], fields: &mut Fields) -> Option<&'t [u8]> {
    let text = skip(text, |byte| byte == b' ');
    let (zone, len) = zone::read(text)?;
    fields.zone = Some(zone);
    Some(&text[len..])
}

fn java_offset<'t>(text: &'t [u8], fields: &mut Fields) -> Option<&'t [u8]> {
    match text.first()? {
        b'+' | b'-' => any_zone(text, fields),
        b'Z' | b'z' => any_zone(&text[..1], fields).map(|_| &text[1..]),
        _ => None,
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn skip(text: &[u8], skipped: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|&&byte| skipped(byte)).count()..]
}
