//! Options that are a number with a unit: sizes and durations.

use std::time::Duration;

use super::{FromText, Whole};

/// A number of bytes: `512`, `32KB`, `1.5 GB`. The units are powers of 1024.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub u64);

impl ByteSize {
    /// The number of bytes.
    pub fn bytes(self) -> u64 {
        self.0
    }
}

impl FromText for ByteSize {
    const EXPECTED: &'static str = "a size such as 512, 32KB or 1.5GB";

    fn from_text(text: &str) -> Result<Self, String> {
        let scale = |unit: &str| {
            let units = ["b", "kb", "mb", "gb", "tb", "pb"];
            Some(1 << (10 * units.iter().position(|it| unit.is_empty() || *it == unit)?))
        };
        quantity(text, scale).map(Self).ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

impl Whole for ByteSize {
    fn whole(&self) -> Option<i128> {
        Some(self.0.into())
    }
}

/// A bare number is seconds.
impl FromText for Duration {
    const EXPECTED: &'static str = "a duration such as 500ms, 2s, 10m, 1h or 3d";

    fn from_text(text: &str) -> Result<Self, String> {
        let nanoseconds = quantity(text, |unit| match unit {
            "ms" => Some(1_000_000),
            "" | "s" => Some(1_000_000_000),
            "m" => Some(60_000_000_000),
            "h" => Some(3_600_000_000_000),
            "d" => Some(86_400_000_000_000),
            _ => None,
        });
        nanoseconds.map(Self::from_nanos).ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

/// A decimal number times the scale of the unit after it, rounded down.
fn quantity(text: &str, scale: impl Fn(&str) -> Option<u128>) -> Option<u64> {
    let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let scale = scale(&text[number.len()..].to_ascii_lowercase())?;
    let number = number.trim().replace('_', "");
    let (whole, fraction) = number.split_once('.').unwrap_or((&number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let divisor = 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    (digits.checked_mul(scale)? / divisor).try_into().ok()
}
