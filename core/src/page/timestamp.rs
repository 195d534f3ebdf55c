//! Instants, one at a time and as a column.

use arrow_array::{Array, TimestampMicrosecondArray};
use arrow_buffer::{NullBuffer, ScalarBuffer};

/// An instant in the years 0001 to 9999 (UTC), to the nanosecond.
///
/// Nanoseconds in an `i64` end in 2262, so it is microseconds and the nanoseconds left over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp {
    micros: i64,
    extra_nanos: u16,
}

impl Timestamp {
    /// The seconds from 1970 that a timestamp may have.
    pub const SECONDS: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

    /// The instant `seconds` and `nanos` after 1970, unless either is out of range.
    #[inline]
    pub fn new(seconds: i64, nanos: u32) -> Option<Self> {
        (Self::SECONDS.contains(&seconds) && nanos < 1_000_000_000).then(|| Self {
            micros: seconds * 1_000_000 + i64::from(nanos / 1000),
            extra_nanos: (nanos % 1000) as u16,
        })
    }

    /// The instant `nanos` after 1970, unless it is out of range.
    pub fn from_nanos(nanos: i128) -> Option<Self> {
        let seconds = nanos.div_euclid(1_000_000_000).try_into().ok()?;
        Self::new(seconds, nanos.rem_euclid(1_000_000_000) as u32)
    }

    /// Whole seconds since 1970, rounded down.
    #[inline]
    pub fn seconds(self) -> i64 {
        self.micros.div_euclid(1_000_000)
    }

    /// Nanoseconds since the last whole second.
    #[inline]
    pub fn subsec_nanos(self) -> u32 {
        self.micros.rem_euclid(1_000_000) as u32 * 1000 + u32::from(self.extra_nanos)
    }

    /// Whole microseconds since 1970, rounded down.
    #[inline]
    pub fn micros(self) -> i64 {
        self.micros
    }

    /// Nanoseconds since the last whole microsecond.
    #[inline]
    pub fn extra_nanos(self) -> u16 {
        self.extra_nanos
    }

    /// Nanoseconds since 1970.
    pub fn nanos(self) -> i128 {
        i128::from(self.micros) * 1000 + i128::from(self.extra_nanos)
    }
}

/// A column of [`Timestamp`]s.
#[derive(Clone, Debug, PartialEq)]
pub struct Timestamps {
    micros: TimestampMicrosecondArray,
    extra_nanos: Option<ScalarBuffer<u16>>,
}

impl Timestamps {
    /// A column from its parts, which must be of one length and within [`Timestamp::SECONDS`].
    pub fn new(micros: Vec<i64>, extra_nanos: Option<Vec<u16>>, nulls: Option<NullBuffer>) -> Self {
        let extra_nanos = extra_nanos.filter(|extra| extra.iter().any(|&nanos| nanos != 0));
        Self {
            micros: TimestampMicrosecondArray::new(micros.into(), nulls).with_timezone("UTC"),
            extra_nanos: extra_nanos.map(Into::into),
        }
    }

    /// The whole microseconds, and the nulls.
    pub fn micros(&self) -> &TimestampMicrosecondArray {
        &self.micros
    }

    /// The nanoseconds left over, if any value has some.
    pub fn extra_nanos(&self) -> Option<&[u16]> {
        self.extra_nanos.as_deref()
    }

    /// The value in `row`, which means nothing where the row is null.
    #[inline]
    pub fn value(&self, row: usize) -> Timestamp {
        let extra_nanos = self.extra_nanos.as_ref().map_or(0, |extra| extra[row]);
        Timestamp { micros: self.micros.value(row), extra_nanos }
    }

    /// Every value, with `None` for null.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<Timestamp>> + '_ {
        (0..self.micros.len()).map(|row| self.micros.is_valid(row).then(|| self.value(row)))
    }
}

impl FromIterator<Option<Timestamp>> for Timestamps {
    fn from_iter<I: IntoIterator<Item = Option<Timestamp>>>(values: I) -> Self {
        let values = values.into_iter();
        let mut nulls = arrow_buffer::NullBufferBuilder::new(values.size_hint().0);
        let (micros, extra_nanos) = values
            .map(|value| {
                nulls.append(value.is_some());
                let Timestamp { micros, extra_nanos } = value.unwrap_or_default();
                (micros, extra_nanos)
            })
            .unzip();
        Self::new(micros, Some(extra_nanos), nulls.finish())
    }
}
