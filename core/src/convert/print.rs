//! Numbers as text, spelled as Java spells them.

use super::{
    exact::{divide, power},
    word::{POWERS, ZEROS, split_digits},
};
use crate::padded::push_prefix;

const EIGHT_DIGITS: u64 = POWERS[8];

/// Appends a long in decimal digits.
#[inline(always)]
pub fn write_long(long: i64, out: &mut Vec<u8>) {
    let size = long.unsigned_abs();
    if size < EIGHT_DIGITS {
        push_prefix(b"-", usize::from(long < 0), out);
        write_short(size, out);
    } else {
        write_any_long(long, out);
    }
}

fn write_any_long(long: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(long).as_bytes());
}

/// Appends a number below 10^8.
#[inline(always)]
fn write_short(number: u64, out: &mut Vec<u8>) {
    let values = split_digits(number);
    let zeros = (values | 1 << 56).trailing_zeros() / 8;
    push_prefix(&((values ^ ZEROS) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize, out);
}

/// Appends the shortest digits that read back as `double`: plain from 0.001 to below 10^7, and
/// otherwise as in `1.5E-10`. There is always a digit after the point.
#[inline(always)]
pub fn write_double(double: f64, out: &mut Vec<u8>) {
    let size = double.abs();
    if (1e-3..1e7).contains(&size) || size == 0.0 {
        // No two numbers of 15 digits share a double, so one that reads back is the shortest.
        let units = (size * 1e8 + 0.5) as i64;
        if units as f64 / 1e8 == size {
            let units = units.cast_unsigned();
            push_prefix(b"-", usize::from(double.is_sign_negative()), out);
            write_short(units / EIGHT_DIGITS, out);
            push_prefix(b".", 1, out);
            let values = split_digits(units % EIGHT_DIGITS);
            let zeros = (values | 1).leading_zeros() as usize / 8;
            return push_prefix(&(values ^ ZEROS).to_le_bytes(), 8 - zeros, out);
        }
    }
    write_any_double(double, out);
}

fn write_any_double(double: f64, out: &mut Vec<u8>) {
    if double.is_nan() {
        return out.extend_from_slice(b"NaN");
    }
    out.extend(double.is_sign_negative().then_some(b'-'));
    let size = double.abs();
    if size.is_infinite() {
        return out.extend_from_slice(b"Infinity");
    }
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(size);
    if (1e-3..1e7).contains(&size) || size == 0.0 {
        return out.extend_from_slice(text.as_bytes());
    }
    // The library's text is plain over a wider range, and writes its exponent in another way.
    let (text, exponent) = text
        .split_once('e')
        .map_or((text, 0), |(text, exponent)| (text, exponent.parse::<i64>().unwrap_or_default()));
    let point = text.find('.').unwrap_or(text.len());
    let digits = text.trim_start_matches(['0', '.']);
    let first = text.len() - digits.len();
    let (digit, rest) = digits.split_at(1);
    let rest = rest.trim_end_matches(['0', '.']);
    out.extend(digit.bytes().chain(*b"."));
    match rest.split_once('.') {
        Some((before, after)) => out.extend(before.bytes().chain(after.bytes())),
        None if rest.is_empty() => out.push(b'0'),
        None => out.extend_from_slice(rest.as_bytes()),
    }
    out.push(b'E');
    write_long(exponent + point as i64 - first as i64 - i64::from(first < point), out);
}

/// `units` of a type with `scale`, as units of the `written` scale, which is no finer.
#[inline]
pub(super) fn written_units(units: i128, scale: u8, written: u8) -> i128 {
    match power(scale.saturating_sub(written).into()) {
        Some(divisor @ 2..) => {
            divide(units.unsigned_abs(), divisor.cast_unsigned()).0.cast_signed() * units.signum()
        }
        _ => units,
    }
}

/// Appends `units` / 10^`scale` with `scale` digits after the point.
#[inline]
pub(super) fn write_decimal(units: i128, scale: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(units.unsigned_abs()) {
        Ok(size) => buffer.format(size),
        Err(_) => buffer.format(units.unsigned_abs()),
    };
    let (whole, fraction) = digits.as_bytes().split_at(digits.len().saturating_sub(scale));
    push_prefix(b"-", usize::from(units < 0), out);
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if scale > 0 {
        out.push(b'.');
        out.resize(out.len() + scale - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}
