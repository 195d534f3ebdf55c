//! A decimal number of any size, through which the numeric types convert.

use super::word::POWERS;

/// What to do with digits that the target has no place for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Excess {
    Refuse,
    Cut,
    /// Halves go away from zero, as in SQL.
    Round,
}

/// Why a number does not fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Misfit {
    TooLarge,
    TooFine,
}

/// The number `units` / 10^`scale`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Exact {
    pub(super) units: i128,
    pub(super) scale: i32,
    /// Whether more digits, not all zero, followed the 38 that `units` holds.
    beyond: bool,
}

/// Ten to the power of `exponent`, if an `i128` holds it.
#[inline]
pub(super) fn power(exponent: u32) -> Option<i128> {
    let exponent = exponent as usize;
    match POWERS.get(exponent) {
        Some(&power) => Some(power.into()),
        None => POWERS.get(exponent - 19).map(|&rest| i128::from(rest) * i128::from(POWERS[19])),
    }
}

/// `units` / `divisor` and the remainder, in 64 bits where they fit.
#[inline]
pub(super) fn divide(units: u128, divisor: u128) -> (u128, u128) {
    match (u64::try_from(units), u64::try_from(divisor)) {
        (Ok(units), Ok(divisor)) => ((units / divisor).into(), (units % divisor).into()),
        _ => (units / divisor, units % divisor),
    }
}

/// `digits` / 10^`scale` where one division gives the nearest double, both sides being exact.
#[inline]
pub(super) fn quick_double(digits: u64, scale: usize) -> Option<f64> {
    const DIVISORS: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
        1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let divisor = DIVISORS.get(scale)?;
    (digits <= 1 << f64::MANTISSA_DIGITS).then(|| digits.cast_signed() as f64 / divisor)
}

impl Exact {
    #[inline]
    pub(super) fn new(units: impl Into<i128>, scale: i32) -> Self {
        Self { units: units.into(), scale, beyond: false }
    }

    /// Reads a sign, digits with at most one point, and an exponent.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        const FULL: i128 = 10_i128.pow(37);
        let (negative, text) = signed(text);
        let (digits, exponent) = match text.iter().position(|byte| matches!(byte, b'e' | b'E')) {
            Some(at) => (&text[..at], parse_exponent(&text[at + 1..])?),
            None => (text, 0),
        };
        let (mut number, mut scale, mut in_fraction) = (Self::new(0, 0), -exponent, false);
        for &byte in digits {
            match byte {
                b'0'..=b'9' if number.units < FULL => {
                    number.units = number.units * 10 + i128::from(byte - b'0');
                    scale += i64::from(in_fraction);
                }
                b'0'..=b'9' => {
                    number.beyond |= byte != b'0';
                    scale -= i64::from(!in_fraction);
                }
                b'.' if !in_fraction => in_fraction = true,
                _ => return None,
            }
        }
        // No type reaches this far, and sums of scales cannot overflow.
        number.scale = scale.clamp(-1_000_000, 1_000_000) as i32;
        number.units *= if negative { -1 } else { 1 };
        (digits.len() > usize::from(in_fraction)).then_some(number)
    }

    /// The number that `double` prints as, unless it is not finite.
    pub(crate) fn shortest(double: f64) -> Option<Self> {
        Self::parse(zmij::Buffer::new().format(double).as_bytes())
    }

    /// Whether both are the same number.
    pub(crate) fn equals(self, other: Self) -> bool {
        let (coarse, fine) = if self.scale < other.scale { (self, other) } else { (other, self) };
        !fine.beyond && coarse.units_at(fine.scale, Excess::Refuse) == Ok(fine.units)
    }

    /// The number as a count of 10^-`scale`.
    #[inline]
    pub(super) fn units_at(self, scale: i32, excess: Excess) -> Result<i128, Misfit> {
        let factor = power(scale.abs_diff(self.scale));
        let (units, dropped) = if self.units == 0 || scale == self.scale {
            (self.units, false)
        } else if scale > self.scale {
            (
                factor.and_then(|factor| self.units.checked_mul(factor)).ok_or(Misfit::TooLarge)?,
                false,
            )
        } else {
            let divisor = factor.map_or(u128::MAX, i128::cast_unsigned);
            let (whole, rest) = divide(self.units.unsigned_abs(), divisor);
            let up = excess == Excess::Round && rest >= divisor / 2;
            ((whole + u128::from(up)).cast_signed() * self.units.signum(), rest != 0)
        };
        if excess == Excess::Refuse && (dropped || self.beyond) {
            Err(Misfit::TooFine)
        } else {
            Ok(units)
        }
    }

    /// The nearest double.
    pub(super) fn nearest(self) -> f64 {
        let digits = u64::try_from(self.units.unsigned_abs()).ok();
        let quick = digits.and_then(|digits| quick_double(digits, self.scale.try_into().ok()?));
        match quick {
            Some(double) => double * self.units.signum() as f64,
            None => {
                fast_float2::parse(format!("{}e{}", self.units, -self.scale)).unwrap_or(f64::NAN)
            }
        }
    }

    /// Whether `double` has this very value, or prints as it.
    pub(super) fn is_held_by(self, double: f64) -> bool {
        self.units.unsigned_abs() < POWERS[f64::DIGITS as usize].into()
            || double.fract() == 0.0 && self.units_at(0, Excess::Refuse) == Ok(double as i128)
            || Self::shortest(double).is_some_and(|printed| printed.equals(self))
    }
}

/// Whether `text` starts with a minus, and what follows its sign.
pub(super) fn signed(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (negative, digits) = signed(text);
    let size = digits.iter().try_fold(0, |size: i64, &digit| {
        digit.is_ascii_digit().then(|| (size * 10 + i64::from(digit - b'0')).min(1 << 50))
    })?;
    (!digits.is_empty()).then_some(if negative { -size } else { size })
}
