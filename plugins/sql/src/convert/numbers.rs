//! 4-byte floats, and exact numbers that are too wide for a decimal.

use bulk_core::{
    BadValue, Type,
    arrow_array::{StringArray, types::Float64Type},
    page::Values,
};

use super::{Conversion, OR_ROUND};
use crate::dialect::refuse;

/// The furthest that an exponent may move the point: as many digits as PostgreSQL keeps.
const MAX_EXPONENT: u32 = 131_072;

/// The double that prints as the 4-byte float in `carried` does.
fn as_printed(carried: f64) -> f64 {
    let float = carried as f32;
    let printed = zmij::Buffer::new().format(float).parse::<f64>().ok();
    printed.filter(|&double| double as f32 == float).unwrap_or(carried)
}

impl Conversion {
    /// Takes 4-byte floats to the doubles with the same digits.
    pub fn widen_floats(&mut self) {
        self.then(Type::Double, |values, _| match values {
            Values::Double(floats) => Values::Double(floats.unary::<_, Float64Type>(as_printed)),
            other => other,
        });
    }

    /// Takes doubles to the nearest 4-byte floats, which must have the same digits if `were_exact`.
    pub fn narrow_floats(&mut self, were_exact: bool) {
        let keeps_digits = were_exact && self.exact;
        let too_fine = format!("has more digits than a 4-byte float holds; {OR_ROUND}");
        self.then(Type::Double, move |values, faults| {
            let Values::Double(doubles) = &values else { return values };
            let floats = doubles.unary::<_, Float64Type>(|double| f64::from(double as f32));
            let pair = |row| (doubles.value(row), floats.value(row));
            refuse(&values, faults, "is beyond the range of a 4-byte float", |row| {
                let (double, float) = pair(row);
                double.is_finite() && (float.is_infinite() || float == 0.0 && double != 0.0)
            });
            if keeps_digits {
                refuse(&values, faults, &too_fine, |row| {
                    let (double, float) = pair(row);
                    double != float && double != as_printed(float)
                });
            }
            Values::Double(floats)
        });
    }

    /// Takes `2.00` to `2`, which an integer can be read from.
    pub fn drop_empty_fractions(&mut self) {
        fn whole(text: &str) -> &str {
            let parts = text.split_once('.').filter(|(_, rest)| rest.bytes().all(|it| it == b'0'));
            parts.map_or(text, |(whole, _)| whole)
        }
        self.then(Type::String, |values, _| match &values {
            Values::String(all) => Values::String(all.iter().map(|it| it.map(whole)).collect()),
            _ => values,
        });
    }

    /// Takes text to numbers with no exponent, that have at most these digits if there is a limit.
    pub fn spell_numbers(&mut self, limit: Option<(u16, i16)>) {
        let exact = self.exact;
        self.then(Type::String, move |values, faults| {
            let Values::String(texts) = &values else { return values };
            let numbers = texts.iter().enumerate().map(|(row, text)| {
                let text = text.map(str::trim).filter(|text| !text.is_empty())?;
                let spelled = spell(text, limit, exact);
                spelled.map_err(|why| faults.push((row, BadValue::new(text, why)))).ok()
            });
            Values::String(numbers.collect::<StringArray>())
        });
    }
}

/// A number in digits, with the zeros at its end as they were written.
pub(crate) struct Number {
    is_negative: bool,
    /// With no zeros before it.
    whole: String,
    fraction: String,
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (digits, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent =
            exponent.parse::<i32>().ok().filter(|it| it.unsigned_abs() <= MAX_EXPONENT)?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let point = whole.len() as isize + exponent as isize;
        let zeros = |count: isize| "0".repeat(count.max(0) as usize);
        let after = zeros(point - digits.len() as isize);
        let digits = [zeros(-point), digits, after].concat();
        let (whole, fraction) = digits.split_at(point.max(0) as usize);
        Some(Self {
            is_negative: text.starts_with('-'),
            whole: whole.trim_start_matches('0').into(),
            fraction: fraction.into(),
        })
    }

    /// Cuts it to `scale` digits after the point, and says whether its value stays the same.
    fn cut(&mut self, scale: i16) -> bool {
        let kept = self.fraction.len().min(scale.max(0).unsigned_abs().into());
        let mut dropped = self.fraction.split_off(kept);
        let tens = self.whole.len().min(scale.min(0).unsigned_abs().into());
        dropped += &self.whole.split_off(self.whole.len() - tens);
        if !self.whole.is_empty() {
            self.whole += &"0".repeat(tens);
        }
        dropped.bytes().all(|digit| digit == b'0')
    }

    /// The digits before the point, which is less than none if zeros follow the point.
    fn magnitude(&self) -> i64 {
        match self.fraction.bytes().position(|digit| digit != b'0') {
            _ if !self.whole.is_empty() => self.whole.len() as i64,
            Some(zeros) => -(zeros as i64),
            None => i64::MIN,
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.is_negative { "-" } else { "" };
        let whole = if self.whole.is_empty() { "0" } else { &self.whole };
        let point = if self.fraction.is_empty() { "" } else { "." };
        write!(f, "{sign}{whole}{point}{}", self.fraction)
    }
}

fn spell(text: &str, limit: Option<(u16, i16)>, exact: bool) -> Result<String, String> {
    if limit.is_none() && ["NaN", "Infinity", "-Infinity"].contains(&text) {
        return Ok(text.into());
    }
    let mut number = Number::parse(text).ok_or("is not a number")?;
    if let Some((precision, scale)) = limit {
        let before = i64::from(precision) - i64::from(scale);
        if !number.cut(scale) && exact {
            return Err(format!("has more than {scale} digits after the point; {OR_ROUND}"));
        } else if number.magnitude() > before {
            return Err(format!("has more than {before} digits before the point"));
        }
    }
    Ok(number.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_keeps_its_digits_and_its_value() {
        assert_eq!(as_printed(f64::from(1.2345_f32)), 1.2345);
        assert_eq!(as_printed(f64::INFINITY), f64::INFINITY);
        assert!(as_printed(f64::NAN).is_nan());
        // Its shortest digits round to a double that is nearer to the next float.
        let awkward = 7.038_531e-26_f32;
        assert_eq!(as_printed(awkward.into()) as f32, awkward);
    }

    #[test]
    fn wide_numbers_lose_their_exponent_and_keep_their_zeros() {
        let pairs =
            [("2.5E7", "25000000"), ("-1.50e-3", "-0.00150"), ("+007.", "7"), (".5", "0.5")];
        for (text, plain) in pairs {
            assert_eq!(spell(text, None, true).as_deref(), Ok(plain));
        }
        for bad in [".", "-", "1e", "1e999999", "1,5", "--1", "0x10", "1;"] {
            assert!(spell(bad, None, true).is_err(), "{bad}");
        }
    }

    #[test]
    fn wide_numbers_are_held_to_their_digits() {
        let fits = |text, precision, scale| spell(text, Some((precision, scale)), true).ok();
        assert_eq!(fits("123.4500", 5, 2).as_deref(), Some("123.45"));
        assert_eq!(fits("1200", 2, -2).as_deref(), Some("1200"));
        assert_eq!(fits("0.0012", 2, 4).as_deref(), Some("0.0012"));
        let misfits = [("1234", 5, 2), ("1.001", 5, 2), ("1210", 2, -2), ("0.012", 2, 4)];
        for (text, precision, scale) in misfits {
            assert_eq!(fits(text, precision, scale), None, "{text}");
        }
        assert_eq!(spell("1.009", Some((50, 2)), false).as_deref(), Ok("1.00"));
    }
}
