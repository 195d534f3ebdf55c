//! The text of the values that have no type of their own in bulk.

use std::fmt::Write;

use bulk_core::{
    BadValue,
    convert::{BadValues, Texts},
};

/// The most bytes in a decimal, and digits after its point. It takes quadratic time to spell.
const MAX_DECIMAL: usize = 1024;

pub(super) fn each(stored: &Texts, spell: fn(&[u8]) -> String) -> Texts {
    stored.iter().map(|bytes| bytes.map(|bytes| spell(&bytes))).collect()
}

/// A time of day, with the digits that a unit of one `per_second` has if there is a fraction.
pub(super) fn time(count: i64, per_second: i64) -> Option<String> {
    let (seconds, fraction) = (count / per_second, count % per_second);
    let mut text = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if fraction != 0 {
        let _ = write!(text, ".{fraction:0digits$}", digits = per_second.ilog10() as usize);
    }
    (0..=86_400 * per_second).contains(&count).then_some(text)
}

/// Months, days and milliseconds, as in ISO 8601.
pub(super) fn interval(bytes: &[u8]) -> String {
    let part = |at: usize| u32::from_le_bytes(bytes.as_chunks().0[at]);
    format!("P{}M{}DT{}.{:03}S", part(0), part(1), part(2) / 1000, part(2) % 1000)
}

pub(super) fn uuid(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(36);
    for (at, byte) in bytes.iter().enumerate() {
        let dash = if matches!(at, 4 | 6 | 8 | 10) { "-" } else { "" };
        let _ = write!(text, "{dash}{byte:02x}");
    }
    text
}

/// Numbers in two's complement, with `scale` of their digits after the point.
pub(super) fn decimals(stored: &Texts, scale: usize, faults: &mut BadValues) -> Texts {
    let texts = stored.iter().enumerate().map(|(row, bytes)| {
        let bytes = bytes?;
        if bytes.len().max(scale) > MAX_DECIMAL {
            let reason = format!("a decimal of more than {MAX_DECIMAL} bytes or places");
            faults.push((row, BadValue::new("", reason)));
            return None;
        }
        Some(decimal(&bytes, scale))
    });
    texts.collect()
}

fn decimal(bytes: &[u8], scale: usize) -> String {
    let negative = bytes.first().is_some_and(|&first| first >= 0x80);
    // The size of the number, least significant digit first. Negating inverts and adds one.
    let mut digits = vec![0; scale + 1];
    let mut multiply_and_add = |factor: u32, mut carry: u32| {
        for digit in &mut digits {
            carry += *digit * factor;
            (*digit, carry) = (carry % 10, carry / 10);
        }
        while carry > 0 {
            digits.push(carry % 10);
            carry /= 10;
        }
    };
    for &byte in bytes {
        multiply_and_add(256, (if negative { !byte } else { byte }).into());
    }
    multiply_and_add(1, negative.into());
    let mut text = String::from(if negative { "-" } else { "" });
    text.extend(digits.iter().rev().filter_map(|&digit| char::from_digit(digit, 10)));
    if scale > 0 {
        text.insert(text.len() - scale, '.');
    }
    text
}
