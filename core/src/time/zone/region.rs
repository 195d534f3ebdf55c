//! A region's offsets, found by indexing a table in place of searching its history.

use std::{fmt, hint::select_unpredictable, sync::OnceLock};

use jiff::{
    Timestamp,
    tz::{AmbiguousOffset, Offset, TimeZone},
};

use crate::time::calendar::SECONDS_PER_DAY;

/// The table covers 1900 to 2104, in periods of 48 days.
const TABLE_START: i64 = -2_208_988_800;
const PERIOD: i64 = 1 << 22;
const PERIODS: i64 = 1536;

pub struct Region {
    rules: TimeZone,
    /// `None` for a period in which the clocks changed more than once.
    periods: OnceLock<Box<[Option<Period>]>>,
}

/// A stretch of time with at most one change of offset.
#[derive(Clone, Copy)]
struct Period {
    change: i64,
    before: Clock,
    after: Clock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Clock {
    offset: i32,
    /// Padded with zeros. The tz database allows six letters.
    abbreviation: [u8; 6],
}

impl Region {
    pub fn new(rules: TimeZone) -> Self {
        Self { rules, periods: OnceLock::new() }
    }

    #[inline]
    pub fn offset_at(&self, seconds: i64) -> i32 {
        self.clock_at(seconds).offset
    }

    #[inline]
    pub fn offset_at_local(&self, seconds: i64) -> i32 {
        match self.period(seconds) {
            Some(Period { change, before, after }) => {
                let is_before = seconds - i64::from(before.offset.max(after.offset)) < *change;
                select_unpredictable(is_before, before.offset, after.offset)
            }
            None => self.search_local(seconds),
        }
    }

    pub fn push_abbreviation(&self, seconds: i64, out: &mut Vec<u8>) {
        let letters = self.clock_at(seconds).abbreviation;
        out.extend_from_slice(&letters);
        out.truncate(out.len() - letters.iter().filter(|&&letter| letter == 0).count());
    }

    #[inline]
    fn clock_at(&self, seconds: i64) -> Clock {
        match self.period(seconds) {
            Some(Period { change, before, after }) => {
                *select_unpredictable(seconds < *change, before, after)
            }
            None => self.search(seconds),
        }
    }

    #[inline]
    fn period(&self, seconds: i64) -> Option<&Period> {
        let index = seconds.wrapping_sub(TABLE_START) as u64 / PERIOD as u64;
        self.periods.get_or_init(|| self.tabulate()).get(index as usize)?.as_ref()
    }

    /// Each period also knows of the day on either side, so that wall-clock times can index it.
    fn tabulate(&self) -> Box<[Option<Period>]> {
        let first = TABLE_START - SECONDS_PER_DAY;
        let changes: Vec<i64> = (self.rules.following(instant(first)))
            .map(|change| change.timestamp().as_second())
            .take_while(|&change| change <= TABLE_START + PERIODS * PERIOD + SECONDS_PER_DAY)
            .collect();
        let clocks: Vec<_> = [first].iter().chain(&changes).map(|&at| self.search(at)).collect();
        let period = |start: i64| {
            let from = changes.partition_point(|&change| change <= start - SECONDS_PER_DAY);
            let to = changes.partition_point(|&change| change <= start + PERIOD + SECONDS_PER_DAY);
            let change = changes.get(from).copied().unwrap_or(start);
            (to - from <= 1).then(|| Period { change, before: clocks[from], after: clocks[to] })
        };
        (0..PERIODS).map(|index| period(TABLE_START + index * PERIOD)).collect()
    }

    fn search(&self, seconds: i64) -> Clock {
        let info = self.rules.to_offset_info(instant(seconds));
        let letter = |at| info.abbreviation().as_bytes().get(at).copied().unwrap_or(0);
        Clock { offset: info.offset().seconds(), abbreviation: std::array::from_fn(letter) }
    }

    fn search_local(&self, seconds: i64) -> i32 {
        let clock = Offset::UTC.to_datetime(instant(seconds));
        match self.rules.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset }
            | AmbiguousOffset::Gap { before: offset, .. }
            | AmbiguousOffset::Fold { before: offset, .. } => offset.seconds(),
        }
    }
}

/// jiff's range ends on 9999-12-30, and no zone changes its offset in the day that is left.
fn instant(seconds: i64) -> Timestamp {
    let nearest = if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_second(seconds).unwrap_or(nearest)
}

impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        self.rules == other.rules
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rules.iana_name().unwrap_or_default().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_search_around_every_change() {
        for name in [
            "America/New_York",
            "Europe/Dublin",
            "Africa/Casablanca",
            "Australia/Lord_Howe",
            "Pacific/Apia",
            "Asia/Tokyo",
            "Etc/GMT+9",
        ] {
            let region = Region::new(TimeZone::get(name).unwrap());
            let changes = region.rules.following(Timestamp::MIN).take(500);
            let edges = (-1..=PERIODS).map(|index| TABLE_START + index * PERIOD);
            for at in changes.map(|change| change.timestamp().as_second()).chain(edges) {
                let offsets =
                    [0, region.search(at - 1).offset, region.search(at).offset].map(i64::from);
                for at in offsets.into_iter().flat_map(|offset| at + offset - 1..=at + offset) {
                    assert_eq!(region.clock_at(at), region.search(at), "{name} {at}");
                    assert_eq!(region.offset_at_local(at), region.search_local(at), "{name} {at}");
                }
            }
        }
    }
}
