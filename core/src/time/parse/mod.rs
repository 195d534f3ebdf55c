//! Reading timestamps and dates.
//!
//! [`scan`] defines what a format reads. [`Layouts`] gives the same answer sooner for text of a
//! usual shape, and leaves all other text, good or bad, to the scan.

mod error;
mod fields;
mod layout;
mod scan;
mod shapes;

use error::Problem;
use layout::Layouts;

pub use error::TimeError;

use super::{Date, DefaultDate, Format, Zone, calendar::SECONDS_PER_DAY};
use crate::{padded::Padded, page::Timestamp};

/// Reads text in one format. Build it once for a column.
#[derive(Clone, Debug)]
pub struct TimeParser {
    format: Format,
    zone: Zone,
    date: Date,
    layouts: Layouts,
}

/// What a text says.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Reading {
    /// The wall-clock time, in seconds since 1970.
    local: i64,
    nanos: u32,
    /// The offset of the text's own zone.
    offset: Option<i32>,
}

impl TimeParser {
    /// A parser that takes from `zone` and `date` whatever a text does not say.
    pub fn new(format: &Format, zone: &Zone, date: DefaultDate) -> Self {
        let layouts = shapes::layouts(format, date.0);
        Self { format: format.clone(), zone: zone.clone(), date: date.0, layouts }
    }

    /// The instant that `text` gives.
    #[inline(always)]
    pub fn parse(&self, text: Padded<'_>) -> Result<Timestamp, TimeError> {
        self.try_parse(text).ok_or_else(|| self.explain(text.bytes()))
    }

    /// As [`parse`](Self::parse), without the cost of saying what is wrong.
    #[inline(always)]
    pub fn try_parse(&self, text: Padded<'_>) -> Option<Timestamp> {
        let Reading { local, nanos, offset } = self.read(text)?;
        let offset = offset.unwrap_or_else(|| self.zone.offset_at_local(local));
        Timestamp::new(local - i64::from(offset), nanos)
    }

    /// The date as `text` has it, in days since 1970. No zone moves it.
    #[inline(always)]
    pub fn parse_date(&self, text: Padded<'_>) -> Result<i32, TimeError> {
        self.try_parse_date(text).ok_or_else(|| self.explain(text.bytes()))
    }

    /// As [`parse_date`](Self::parse_date), without the cost of saying what is wrong.
    #[inline(always)]
    pub(crate) fn try_parse_date(&self, text: Padded<'_>) -> Option<i32> {
        let days = self.read(text)?.local.div_euclid(SECONDS_PER_DAY).try_into().ok();
        days.filter(|days| Date::DAYS.contains(days))
    }

    /// Whether `text` fits the format in one of the usual ways, which are quick to read.
    pub(crate) fn is_usual(&self, text: Padded<'_>) -> bool {
        self.layouts.read(text).is_some()
    }

    #[inline(always)]
    fn read(&self, text: Padded<'_>) -> Option<Reading> {
        match self.layouts.read(text) {
            Some(reading) => Some(reading),
            None => self.scan(text.bytes()).ok(),
        }
    }

    #[inline(never)]
    fn scan(&self, text: &[u8]) -> Result<Reading, Problem<'_>> {
        let mut fields = fields::Fields::new(self.format.dialect());
        scan::scan(self.format.items(), text, &mut fields)?;
        fields.resolve(self.date)
    }

    #[cold]
    fn explain(&self, text: &[u8]) -> TimeError {
        let problem = self.scan(text).err().unwrap_or(Problem::OutOfRange);
        TimeError::new(&problem, text, &self.format)
    }

    /// Whether a layout reads `text`. Panics if it then differs from the scan.
    #[cfg(test)]
    pub(super) fn check_layouts(&self, text: Padded<'_>) -> bool {
        let quick = self.layouts.read(text);
        if quick.is_some() {
            let shown = String::from_utf8_lossy(&text);
            assert_eq!(quick, self.scan(&text).ok(), "{shown:?} as {:?}", self.format);
        }
        quick.is_some()
    }
}
