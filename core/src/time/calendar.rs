//! The proleptic Gregorian calendar, as arithmetic on days since 1970.
//!
//! The conversions are those of Neri and Schneider, "Euclidean affine functions and their
//! application to calendar algorithms". They count from a March, so that leap days come last.

use std::{ops::RangeInclusive, str::FromStr};

/// The length of a day on a wall clock.
pub const SECONDS_PER_DAY: i64 = 86_400;

/// Counting starts one 400-year cycle before the year 0, which keeps every count positive.
const YEARS_BEFORE_0: u32 = 400;
const DAYS_BEFORE_1970: i32 = 719_468 + 146_097;

/// A day of the calendar.
///
/// A wall clock can be a day outside the range of timestamps, so the year may be 0 or 10000.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    /// The year.
    pub year: u32,
    /// The month, from 1.
    pub month: u32,
    /// The day of the month, from 1.
    pub day: u32,
}

impl Date {
    /// The days from 1970 that a `date` value may have: the years 0001 to 9999.
    pub const DAYS: RangeInclusive<i32> = -719_162..=2_932_896;

    /// The date `days` after 1970-01-01.
    #[inline]
    pub fn from_days(days: i32) -> Self {
        let quarters = 4 * (days + DAYS_BEFORE_1970) as u32 + 3;
        let century = quarters / 146_097;
        let scaled = u64::from((quarters % 146_097) | 3) * 2_939_745;
        let day_from_march = scaled as u32 / 2_939_745 / 4;
        let month_and_day = 2141 * day_from_march + 197_913;
        let next_year = u32::from(day_from_march >= 306);
        Self {
            year: 100 * century + (scaled >> 32) as u32 + next_year - YEARS_BEFORE_0,
            month: (month_and_day >> 16) - 12 * next_year,
            day: (month_and_day & 0xffff) / 2141 + 1,
        }
    }

    /// The days since 1970-01-01, if the month has such a day.
    #[inline]
    pub fn days(self) -> Option<i32> {
        /// For each month, its length in a common year and the days since March 1.
        const LENGTHS: [u8; 13] = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        const STARTS: [u16; 13] = [0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275];

        let Self { year, month, day } = self;
        let length = u32::from(*LENGTHS.get(month as usize)?);
        if year > 10_000 || (day.wrapping_sub(1) >= length && !self.is_leap_day()) {
            return None;
        }
        let years = year + YEARS_BEFORE_0 - u32::from(month <= 2);
        let centuries = years / 100;
        let march = 1461 * years / 4 - centuries + centuries / 4;
        Some((march + u32::from(STARTS[month as usize]) + day - 1) as i32 - DAYS_BEFORE_1970)
    }

    #[cold]
    fn is_leap_day(self) -> bool {
        let cycle = if self.year.is_multiple_of(100) { 400 } else { 4 };
        (self.month, self.day) == (2, 29) && self.year.is_multiple_of(cycle)
    }
}

/// The day of the week, with Sunday as 0.
#[inline]
pub(super) fn weekday(days: i32) -> u32 {
    (days + DAYS_BEFORE_1970 + 3) as u32 % 7
}

/// The first day of a year, in days since 1970.
pub(super) fn new_year(year: u32) -> Option<i32> {
    Date { year, month: 1, day: 1 }.days()
}

/// The day of the year, from 1.
pub(super) fn day_of_year(days: i32) -> u32 {
    let first = new_year(Date::from_days(days).year).unwrap_or(days);
    (days - first + 1) as u32
}

/// A way to number the weeks of a year.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weeks {
    /// ISO 8601: a week starts on Monday and belongs to the year of its Thursday.
    Iso,
    /// A week starts on Sunday and belongs to the year of its Saturday.
    American,
    /// Week 1 starts on the first Sunday, and the days before it are week 0.
    FromSunday,
    /// Week 1 starts on the first Monday, and the days before it are week 0.
    FromMonday,
}

impl Weeks {
    /// How many days into its week a weekday is.
    fn position(self, weekday: u32) -> i32 {
        match self {
            Self::American | Self::FromSunday => weekday as i32,
            Self::Iso | Self::FromMonday => (weekday as i32 + 6) % 7,
        }
    }

    /// The year and the week that a day is in.
    pub fn of(self, days: i32) -> (u32, u32) {
        let position = self.position(weekday(days));
        let deciding_day = match self {
            Self::Iso => days - position + 3,
            Self::American => days - position + 6,
            Self::FromSunday | Self::FromMonday => {
                return (Date::from_days(days).year, (day_of_year(days) + 6 - position as u32) / 7);
            }
        };
        (Date::from_days(deciding_day).year, day_of_year(deciding_day).div_ceil(7))
    }

    /// A day of a week, or its first day, if the year has that week.
    pub fn day(self, year: u32, week: u32, day_of_week: Option<u32>) -> Option<i32> {
        let january = new_year(year)?;
        let in_week_1 = match self {
            Self::American => january,
            Self::Iso => january + 3,
            Self::FromSunday | Self::FromMonday => january + 6,
        };
        let start = in_week_1 - self.position(weekday(in_week_1)) + 7 * (week as i32 - 1);
        let days = match day_of_week {
            Some(day) => start + self.position(day),
            None if week == 0 => january,
            None => start,
        };
        // The first weeks of the year 0 start in a year that `Date` cannot hold.
        (days >= *Date::DAYS.start() - 7 && self.of(days) == (year, week)).then_some(days)
    }
}

/// The date that supplies the year, month or day that a format leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefaultDate(pub(super) Date);

impl Default for DefaultDate {
    fn default() -> Self {
        Self(Date::from_days(0))
    }
}

impl FromStr for DefaultDate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Option<Vec<u32>> = text.split('-').map(|part| part.parse().ok()).collect();
        let Some(&[year, month, day]) = parts.as_deref() else {
            return Err("expected a date as year-month-day, such as `1970-01-01`".into());
        };
        let date = Date { year, month, day };
        match date.days() {
            Some(days) if Date::DAYS.contains(&days) => Ok(Self(date)),
            _ => Err("there is no such date in the years 0001 to 9999".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_jiff_over_a_full_cycle_and_at_both_ends() {
        let epoch = jiff::civil::date(1970, 1, 1);
        let (first, last) = Date::DAYS.into_inner();
        for days in (first..first + 800).chain(-73_000..74_000).chain(last - 800..=last) {
            let expected = epoch + jiff::SignedDuration::from_hours(i64::from(days) * 24);
            let date = Date::from_days(days);
            assert_eq!(
                (date.year as i16, date.month as i8, date.day as i8),
                (expected.year(), expected.month(), expected.day())
            );
            assert_eq!(date.days(), Some(days));
            assert_eq!(weekday(days) as i8, expected.weekday().to_sunday_zero_offset());
            assert_eq!(day_of_year(days) as i16, expected.day_of_year());
            let iso = expected.iso_week_date();
            assert_eq!(Weeks::Iso.of(days), (iso.year() as u32, iso.week() as u32));
        }
    }

    #[test]
    fn every_week_numbering_leads_back_to_its_day() {
        for weeks in [Weeks::Iso, Weeks::American, Weeks::FromSunday, Weeks::FromMonday] {
            for days in 0..28 * 366 {
                let (year, week) = weeks.of(days);
                assert_eq!(weeks.day(year, week, Some(weekday(days))), Some(days));
            }
        }
    }

    #[test]
    fn a_default_date_must_exist() {
        assert_eq!("2020-2-9".parse(), Ok(DefaultDate(Date { year: 2020, month: 2, day: 9 })));
        for text in ["January", "2021-02-29", "0000-01-01", "2020-01", "99999999-1-1", ""] {
            assert!(text.parse::<DefaultDate>().is_err(), "{text}");
        }
    }
}
