//! To long, double and decimal.

use arrow_array::{Float64Array, Int64Array};
use arrow_buffer::NullBuffer;

use super::Target;
use crate::{
    DecimalType,
    convert::{
        Exact, Reason,
        exact::{Excess, Misfit, power, quick_double, signed},
        numerals::{Numerals, Short, diagnose},
        word::POWERS,
    },
    padded::Padded,
    page::{Decimals, Values},
};

const NOT_A_NUMBER: &str =
    "not a number; if it stands for no value, set `null_string`, or else use `type: string`";

pub(in crate::convert) struct ToLong {
    pub numerals: Numerals,
    pub exact: bool,
}

impl ToLong {
    const TOO_LARGE: &str = "beyond the range of a long; use `type: decimal` or `type: string`";
    const NOT_WHOLE: &str = "not written as a whole number; use `type: decimal` or `type: double`";
    const FRACTION: &str =
        "has a fraction, which a long cannot hold; use `type: decimal` or `type: double`";

    /// A double by its very value, which past 2^53 is not the one that it prints as.
    #[inline]
    pub fn double(&self, double: f64) -> Result<i64, Reason> {
        const LIMIT: f64 = -(i64::MIN as f64);
        let long = double as i64;
        if !self.exact || long as f64 == double && double < LIMIT {
            return Ok(long);
        }
        Err(if double.abs() < LIMIT { Self::FRACTION } else { Self::TOO_LARGE }.into())
    }
}

impl Target for ToLong {
    type Value = i64;

    #[inline(always)]
    fn quick(&self, cell: Padded<'_>) -> Option<i64> {
        let Short { negative, digits, .. } = self.numerals.quick::<false>(cell)?;
        let size = i64::try_from(digits).ok()?;
        Some(std::hint::select_unpredictable(negative, -size, size))
    }

    fn text(&self, cell: Padded<'_>) -> Result<i64, Reason> {
        let plain = self.numerals.plain(&cell)?;
        let number = Exact::parse(&plain).ok_or_else(|| diagnose(&cell, NOT_A_NUMBER))?;
        if self.exact && !signed(&plain).1.iter().all(u8::is_ascii_digit) {
            return Err(Self::NOT_WHOLE.into());
        }
        if self.numerals.as_written && plain.starts_with(b"+") {
            return Err("has a `+`, which a long would lose; use `type: string`".into());
        }
        self.number(number)
    }

    #[inline]
    fn number(&self, number: Exact) -> Result<i64, Reason> {
        let excess = if self.exact { Excess::Refuse } else { Excess::Cut };
        match number
            .units_at(0, excess)
            .and_then(|units| units.try_into().map_err(|_| Misfit::TooLarge))
        {
            Ok(long) => Ok(long),
            Err(_) if !self.exact => Ok(if number.units < 0 { i64::MIN } else { i64::MAX }),
            Err(Misfit::TooFine) if number.scale > 0 => Err(Self::FRACTION.into()),
            Err(_) => Err(Self::TOO_LARGE.into()),
        }
    }

    fn column(&self, values: Vec<i64>, nulls: Option<NullBuffer>) -> Values {
        Values::Long(Int64Array::new(values.into(), nulls))
    }
}

pub(in crate::convert) struct ToDouble {
    pub numerals: Numerals,
    pub exact: bool,
}

impl ToDouble {
    const TOO_PRECISE: &str = "has more digits than a double holds; use `type: decimal`";

    /// Whether `text` ends in a zero that the double would not print, as `1.10` does.
    #[inline(always)]
    fn has_spare_zero(&self, text: &[u8]) -> bool {
        matches!(text, [.., before, b'0'] if *before != self.numerals.point)
            && text.contains(&self.numerals.point)
            && !text.iter().any(|byte| matches!(byte, b'e' | b'E'))
    }
}

/// The nearest double to ASCII `text`, if that is a number in digits.
#[inline]
fn parse_double(text: &[u8]) -> Option<f64> {
    // The library also reads words, such as `inf`.
    matches!(text.last()?, b'0'..=b'9' | b'.').then(|| fast_float2::parse(text).ok())?
}

/// `text` without the spaces and control characters around it.
fn trim(text: &[u8]) -> &[u8] {
    let start = text.iter().take_while(|&&byte| byte <= b' ').count();
    let end = text.iter().rposition(|&byte| byte > b' ').map_or(start, |last| last + 1);
    &text[start..end]
}

impl Target for ToDouble {
    type Value = f64;

    #[inline(always)]
    fn quick(&self, cell: Padded<'_>) -> Option<f64> {
        let Numerals { keeps_digits, as_written, .. } = self.numerals;
        if as_written && self.has_spare_zero(&cell) {
            return None;
        }
        let many_digits = cell.len() > 17 && self.numerals.is_plain();
        if !many_digits
            && let Some(Short { negative, digits, scale }) = self.numerals.quick::<true>(cell)
            && (!keeps_digits || digits < POWERS[f64::DIGITS as usize])
            && let Some(size) = quick_double(digits, scale)
        {
            return Some(f64::from_bits(size.to_bits() | u64::from(negative) << 63));
        }
        let double = parse_double(&cell).filter(|it| it.is_finite() && self.numerals.point == b'.');
        double.filter(|&it| {
            !keeps_digits || zmij::Buffer::new().format_finite(it).as_bytes() == &*cell
        })
    }

    fn text(&self, cell: Padded<'_>) -> Result<f64, Reason> {
        let text = trim(&cell);
        match signed(text) {
            (_, b"NaN") => Ok(f64::NAN),
            (false, b"Infinity") => Ok(f64::INFINITY),
            (true, b"Infinity") => Ok(f64::NEG_INFINITY),
            (_, b"") => Err(diagnose(&cell, NOT_A_NUMBER)),
            _ if self.numerals.as_written && self.has_spare_zero(text) => {
                self.json_number(&self.numerals.plain(text)?)?;
                Err("has a trailing zero, which a double would lose; use `type: decimal`".into())
            }
            _ => self.json_number(&self.numerals.plain(text)?),
        }
    }

    fn json_number(&self, text: &[u8]) -> Result<f64, Reason> {
        let prints_as = |double| {
            Exact::parse(text)
                .zip(Exact::shortest(double))
                .is_some_and(|(a, b)| a.equals(b) && b.equals(a))
        };
        match parse_double(text) {
            Some(double)
                if self.numerals.keeps_digits && double.is_finite() && !prints_as(double) =>
            {
                Err(Self::TOO_PRECISE.into())
            }
            Some(double) if double.is_finite() => Ok(double),
            Some(_) => Err("beyond the range of a double; use `type: string`".into()),
            None => Err(diagnose(text, NOT_A_NUMBER)),
        }
    }

    #[inline]
    fn number(&self, number: Exact) -> Result<f64, Reason> {
        let double = number.nearest();
        if self.exact && !number.is_held_by(double) {
            return Err(Self::TOO_PRECISE.into());
        }
        Ok(double)
    }

    fn column(&self, values: Vec<f64>, nulls: Option<NullBuffer>) -> Values {
        Values::Double(Float64Array::new(values.into(), nulls))
    }
}

pub(in crate::convert) struct ToDecimal {
    pub numerals: Numerals,
    pub ty: DecimalType,
    pub exact: bool,
}

impl ToDecimal {
    #[inline]
    fn fit(&self, number: Exact) -> Result<(i128, u8), Misfit> {
        let DecimalType { precision, scale, .. } = self.ty;
        let excess = if self.exact { Excess::Refuse } else { Excess::Round };
        let units = number.units_at(scale.into(), excess)?;
        if power(precision.into())
            .is_some_and(|limit| units.unsigned_abs() >= limit.cast_unsigned())
        {
            return Err(Misfit::TooLarge);
        }
        Ok((units, number.scale.clamp(0, scale.into()) as u8))
    }
}

impl Target for ToDecimal {
    /// The units, and the digits written after the point.
    type Value = (i128, u8);

    #[inline]
    fn quick(&self, cell: Padded<'_>) -> Option<(i128, u8)> {
        let Short { negative, digits, scale } = self.numerals.quick::<true>(cell)?;
        let size = i128::from(digits);
        self.fit(Exact::new(if negative { -size } else { size }, scale as i32)).ok()
    }

    fn text(&self, cell: Padded<'_>) -> Result<(i128, u8), Reason> {
        let plain = self.numerals.plain(trim(&cell))?;
        self.number(Exact::parse(&plain).ok_or_else(|| diagnose(&plain, NOT_A_NUMBER))?)
    }

    fn number(&self, number: Exact) -> Result<(i128, u8), Reason> {
        let DecimalType { precision, scale, .. } = self.ty;
        self.fit(number).map_err(|misfit| {
            let (limit, side) = match misfit {
                Misfit::TooFine if number.scale > 0 => (scale, "after"),
                _ => (precision - scale, "before"),
            };
            let advice = "change the column's `precision` and `scale`, or use `type: string`";
            format!("has more than {limit} digits {side} the point; {advice}").into()
        })
    }

    fn column(&self, values: Vec<(i128, u8)>, nulls: Option<NullBuffer>) -> Values {
        let units = values.iter().map(|&(units, _)| units).collect();
        let scales = (!self.ty.padded).then(|| values.iter().map(|&(_, scale)| scale).collect());
        Values::Decimal(Decimals::new(self.ty, units, scales, nulls))
    }
}
