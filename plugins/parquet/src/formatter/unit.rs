//! Timestamps as counts of one unit.

use bulk_core::{
    BadValue, PluginTask,
    page::{Timestamp, Timestamps},
    time::{TimePrinter, Zone},
};
use parquet::basic::TimeUnit;

/// What a Parquet timestamp counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PluginTask)]
pub enum TimestampUnit {
    /// Milliseconds.
    Millis,
    /// Microseconds.
    #[default]
    Micros,
    /// Nanoseconds.
    Nanos,
}

impl From<TimestampUnit> for TimeUnit {
    fn from(unit: TimestampUnit) -> Self {
        match unit {
            TimestampUnit::Millis => Self::MILLIS,
            TimestampUnit::Micros => Self::MICROS,
            TimestampUnit::Nanos => Self::NANOS,
        }
    }
}

impl TimestampUnit {
    /// The whole units since 1970 of a value that has passed [`check`](Self::check).
    #[inline]
    pub(super) fn count(self, value: Timestamp) -> i64 {
        match self {
            Self::Millis => value.micros().div_euclid(1000),
            Self::Micros => value.micros(),
            Self::Nanos => value.nanos() as i64,
        }
    }

    /// Adds a fault for each value that this unit cannot hold.
    pub(super) fn check(
        self,
        values: &Timestamps,
        exact: bool,
        faults: &mut Vec<(usize, BadValue)>,
    ) {
        if self == Self::Micros && values.extra_nanos().is_none() {
            return;
        }
        let printer = TimePrinter::new(None, &Zone::default());
        for (row, value) in values.iter().enumerate() {
            if let Some(value) = value
                && let Some(reason) = self.objection(value, exact)
            {
                let mut text = Vec::new();
                printer.print(value, &mut text);
                faults.push((row, BadValue::new(text, reason)));
            }
        }
    }

    fn objection(self, value: Timestamp, exact: bool) -> Option<&'static str> {
        match self {
            Self::Nanos => i64::try_from(value.nanos()).is_err().then_some(
                "Parquet's nanoseconds hold only the years 1678 to 2261; \
                 set `timestamp_unit: micros` on the formatter",
            ),
            _ if !exact => None,
            _ if value.extra_nanos() != 0 => Some(
                "the timestamp has nanoseconds; on the formatter, \
                 set `timestamp_unit: nanos` to keep them or `exact: false` to cut them",
            ),
            Self::Millis if value.micros() % 1000 != 0 => Some(
                "the timestamp has microseconds; on the formatter, \
                 set `timestamp_unit: micros` to keep them or `exact: false` to cut them",
            ),
            Self::Millis | Self::Micros => None,
        }
    }
}
