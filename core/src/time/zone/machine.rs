//! The zone of this machine, which no value that is loaded may depend on.

use std::{env, fs};

use jiff::{SignedDuration, Timestamp, tz::TimeZone};

/// The zone that the C library would use.
pub(crate) fn machine_zone() -> TimeZone {
    let from_file = |path: &str| TimeZone::tzif("local", &fs::read(path).ok()?).ok();
    let zone = match env::var("TZ").as_deref().map(|name| name.trim_start_matches(':')) {
        Ok(name) if name.starts_with('/') => from_file(name),
        Ok(name) => TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok(),
        Err(_) => from_file("/etc/localtime"),
    };
    zone.unwrap_or(TimeZone::UTC)
}

/// Whether this machine's clocks show UTC, both now and in the other half of the year.
pub fn machine_is_in_utc() -> bool {
    let (zone, now) = (machine_zone(), Timestamp::now());
    let then = now.checked_sub(SignedDuration::from_hours(24 * 182)).unwrap_or(now);
    [now, then].into_iter().all(|instant| zone.to_offset(instant).is_zero())
}
