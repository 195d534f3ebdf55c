//! From the fields that a text gives to the time that they mean.

use std::borrow::Cow;

use super::{Problem, Reading};
use crate::time::{
    Date, Zone,
    calendar::{self, SECONDS_PER_DAY, Weeks},
    format::{Dialect, Field, Names},
};

/// What a text has said so far. A field that is given twice keeps the later value.
#[derive(Clone)]
pub struct Fields {
    pub dialect: Dialect,
    pub nanos: u32,
    pub zone: Option<Cow<'static, Zone>>,
    year: Option<Year>,
    week_year: Option<Year>,
    century: Option<u32>,
    month: Option<u32>,
    quarter: Option<u32>,
    week: Option<(Weeks, u32)>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    /// From Sunday as 0.
    weekday: Option<u32>,
    afternoon: Option<bool>,
    hour: u32,
    minute: u32,
    second: u32,
    epoch: Option<Epoch>,
}

#[derive(Clone, Copy)]
enum Year {
    Full(u32),
    Short(u32),
}

/// A distance from 1970. The sign is kept apart, since `-0.5` has it on a zero.
#[derive(Clone, Copy)]
struct Epoch {
    seconds: i64,
    nanos: u32,
    negative: bool,
}

/// The first of the hundred years that two digits can stand for.
pub fn first_short_year(dialect: Dialect) -> u32 {
    match dialect {
        Dialect::Plain | Dialect::Ruby => 1969,
        Dialect::Java => 2000,
    }
}

/// The year from `first` on that ends in the two digits of `short`.
#[inline]
pub fn widen_year(short: u32, first: u32) -> u32 {
    first + (short + 100 - first % 100) % 100
}

impl Fields {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            nanos: 0,
            zone: None,
            year: None,
            week_year: None,
            century: None,
            month: None,
            quarter: None,
            week: None,
            day: None,
            day_of_year: None,
            weekday: None,
            afternoon: None,
            hour: 0,
            minute: 0,
            second: 0,
            epoch: None,
        }
    }

    /// Notes a number that is within [`Field::range`].
    #[inline]
    pub fn set(&mut self, field: Field, magnitude: i64, negative: bool) {
        let value = magnitude as u32;
        match field {
            Field::Year => self.year = Some(Year::Full(value)),
            Field::ShortYear => self.year = Some(Year::Short(value)),
            Field::WeekYear(_) => self.week_year = Some(Year::Full(value)),
            Field::ShortWeekYear(_) => self.week_year = Some(Year::Short(value)),
            Field::Century => self.century = Some(value),
            Field::Quarter => self.quarter = Some(value),
            Field::Month => self.month = Some(value),
            Field::Week(weeks) => self.week = Some((weeks, value)),
            Field::Day => self.day = Some(value),
            Field::DayOfYear => self.day_of_year = Some(value),
            Field::IsoWeekday | Field::Weekday => self.weekday = Some(value % 7),
            Field::Hour | Field::Hour1To12 | Field::Hour0To11 => self.hour = value,
            Field::Hour1To24 => self.hour = value % 24,
            Field::Minute => self.minute = value,
            Field::Second => self.second = value,
            Field::Nanosecond => self.nanos = value,
            Field::EpochSeconds => {
                self.epoch = Some(Epoch { seconds: magnitude, nanos: 0, negative });
            }
            Field::EpochMillis => {
                let nanos = (magnitude % 1000) as u32 * 1_000_000;
                self.epoch = Some(Epoch { seconds: magnitude / 1000, nanos, negative });
            }
        }
    }

    /// Notes the word at `index` in [`Names::all`].
    pub fn set_name(&mut self, names: Names, index: u32) {
        match names {
            Names::Months => self.month = Some(index + 1),
            Names::Weekdays => self.weekday = Some(index),
            Names::HalvesOfDay => self.afternoon = Some(index == 1),
        }
    }

    /// The time that the fields mean, with the missing parts of the date from `default`.
    pub fn resolve(&self, default: Date) -> Result<Reading, Problem<'static>> {
        if let Some(Epoch { seconds, nanos, negative }) = self.epoch {
            let sign = if negative { -1 } else { 1 };
            let nanos = sign * i64::from(nanos + self.nanos);
            let local = sign * seconds + nanos.div_euclid(1_000_000_000);
            let nanos = nanos.rem_euclid(1_000_000_000) as u32;
            return Ok(Reading { local, nanos, offset: Some(0) });
        }
        let days = self.days(default).ok_or(Problem::NoSuchDate)?;
        if self.dialect == Dialect::Java
            && self.year.and(self.month).and(self.day).is_some()
            && self.weekday.is_some_and(|weekday| weekday != calendar::weekday(days))
        {
            return Err(Problem::WrongWeekday);
        }
        let seconds = self.second_of_day().ok_or(Problem::NoSuchTime)?;
        let local = i64::from(days) * SECONDS_PER_DAY + i64::from(seconds);
        let offset = self.zone.as_ref().map(|zone| zone.offset_at_local(local));
        Ok(Reading { local, nanos: self.nanos, offset })
    }

    fn days(&self, default: Date) -> Option<i32> {
        let full = |year: Option<Year>| match (year, self.century) {
            (None, _) => default.year,
            (Some(Year::Full(year)), _) => year,
            (Some(Year::Short(year)), Some(century)) => century * 100 + year,
            (Some(Year::Short(year)), None) => widen_year(year, first_short_year(self.dialect)),
        };
        let year = full(self.year.or(self.week_year));
        if let Some(day) = self.day_of_year {
            let days = calendar::new_year(year)? + day as i32 - 1;
            return (Date::from_days(days).year == year).then_some(days);
        }
        if let (Some((weeks, week)), None) = (self.week, self.month.and(self.day)) {
            let year = match weeks {
                Weeks::Iso | Weeks::American => full(self.week_year.or(self.year)),
                Weeks::FromSunday | Weeks::FromMonday => year,
            };
            return weeks.day(year, week, self.weekday);
        }
        let month = self.month.or(self.quarter.map(|quarter| quarter * 3 - 2));
        Date { year, month: month.unwrap_or(default.month), day: self.day.unwrap_or(default.day) }
            .days()
    }

    fn second_of_day(&self) -> Option<u32> {
        let hour = match (self.afternoon, self.hour) {
            (None, 24) if self.dialect == Dialect::Java => return None,
            (None, hour) => hour,
            (Some(false), 13..) | (Some(true), 24) => return None,
            (Some(afternoon), hour) => hour % 12 + 12 * u32::from(afternoon),
        };
        let second = match (self.second, self.dialect) {
            (60, Dialect::Plain) => 59,
            (60, Dialect::Java) => return None,
            (second, _) => second,
        };
        Some(hour * 3600 + self.minute * 60 + second)
    }
}
