//! The `date` filter as Ruby's Liquid has it: in the machine's zone, and able to read a bare date.
//! A nightly job names today's file with it, and the `liquid` crate would give today in UTC.

use std::fmt;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime, civil};
use liquid_core::parser::FilterArguments;
use liquid_core::{
    Error, Filter, FilterReflection, Language, ParseFilter, Result, Runtime, Value, ValueView,
};

/// Wraps the standard filter, as its parser and then as the filter itself.
#[derive(Clone, Debug)]
pub(super) struct LocalDate<Standard = Box<dyn ParseFilter>>(Standard);

impl LocalDate {
    pub fn install(language: &mut Language) {
        if let Some(standard) = language.filters.get("date").cloned() {
            language.filters.register("date".into(), Box::new(Self(standard)));
        }
    }
}

impl ParseFilter for LocalDate {
    fn parse(&self, arguments: FilterArguments) -> Result<Box<dyn Filter>> {
        Ok(Box::new(LocalDate(self.0.parse(arguments)?)))
    }

    fn reflection(&self) -> &dyn FilterReflection {
        self.0.reflection()
    }
}

impl Filter for LocalDate<Box<dyn Filter>> {
    fn evaluate(&self, input: &dyn ValueView, runtime: &dyn Runtime) -> Result<Value> {
        if input.to_kstr().is_empty() {
            return Ok(input.to_value());
        }
        let time = match read(input.to_kstr().trim(), crate::time::machine_zone()) {
            Some(time) => Value::scalar(time.strftime("%Y-%m-%d %H:%M:%S%.f %z").to_string()),
            None => input.to_value(),
        };
        if time.as_scalar().and_then(|time| time.to_date_time()).is_none() {
            return Err(Error::with_msg("`date` takes 'now', seconds, or a date like 2024-05-06"));
        }
        self.0.evaluate(&time, runtime)
    }
}

impl fmt::Display for LocalDate<Box<dyn Filter>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// `now`, seconds since 1970, or an ISO date or time. Only an offset of its own overrides `zone`.
pub(super) fn read(text: &str, zone: TimeZone) -> Option<ZonedDateTime> {
    if ["now", "today"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Some(Timestamp::now().to_zoned_datetime(zone));
    }
    if let Ok(seconds) = text.parse() {
        return Some(Timestamp::from_second(seconds).ok()?.to_zoned_datetime(zone));
    }
    let text = text.replace('/', "-");
    let pieces = jiff::fmt::temporal::Pieces::parse(&text).ok()?;
    let time = pieces.date().to_datetime(pieces.time().unwrap_or(civil::Time::midnight()));
    time.to_zoned_datetime(pieces.to_numeric_offset().map_or(zone, TimeZone::fixed)).ok()
}
