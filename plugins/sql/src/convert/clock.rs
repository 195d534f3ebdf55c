//! Wall clocks, times of day and fractions of a second.

use bulk_core::{
    BadValue, Result, Type,
    arrow_array::StringArray,
    convert::{BadValues, Cast, Notation, TextWriter},
    page::{Timestamp, Timestamps, Values},
    time::Zone,
};

use super::{Conversion, OR_ROUND};
use crate::dialect::refuse;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// The longest span that is taken for a time rather than for a date and a time.
const LONGEST_TIME: i128 = 35 * DAY;

const OUT_OF_RANGE: &str = "is outside the years 0001 to 9999 in that zone";

/// Each timestamp as `change` makes it, from and to nanoseconds.
fn map(
    values: Values,
    faults: &mut BadValues,
    change: impl Fn(usize, i128) -> Result<i128, String>,
) -> Values {
    let Values::Timestamp(instants) = &values else { return values };
    let shown = std::cell::LazyCell::new(|| {
        TextWriter::new(Type::Timestamp, &Notation::default()).write(&values)
    });
    let changed = instants.iter().enumerate().map(|(row, instant)| {
        let changed = change(row, instant?.nanos());
        let changed = changed.and_then(|it| Timestamp::from_nanos(it).ok_or(OUT_OF_RANGE.into()));
        let bad = |why| BadValue::new(shown.get(row).as_deref().unwrap_or_default(), why);
        changed.map_err(|why| faults.push((row, bad(why)))).ok()
    });
    Values::Timestamp(changed.collect())
}

fn seconds(nanos: i128) -> i64 {
    nanos.div_euclid(SECOND) as i64
}

fn wall(zone: &Zone, instant: i128) -> i128 {
    instant + i128::from(zone.offset_at(seconds(instant))) * SECOND
}

fn is_utc(zone: &Zone) -> bool {
    *zone == Zone::default()
}

impl Conversion {
    /// Takes wall clocks in `zone` to instants.
    pub fn read_in(&mut self, zone: Zone) {
        if is_utc(&zone) {
            return;
        }
        self.then(Type::Timestamp, move |values, faults| {
            map(values, faults, |_, clock| {
                let instant = clock - i128::from(zone.offset_at_local(seconds(clock))) * SECOND;
                if wall(&zone, instant) == clock {
                    return Ok(instant);
                }
                Err("is a time that the clocks skipped; set `source_timezone` to the zone that it \
                     was written in"
                    .into())
            })
        });
    }

    /// Takes values of any type to wall clocks in the notation's zone.
    pub fn cast_to_wall(&mut self, notation: &Notation) -> Result<()> {
        let zone = notation.zone.clone();
        let in_zone = |zone| Notation { zone, ..notation.clone() };
        if is_utc(&zone) || self.ty == Type::Date {
            return self.cast(Type::Timestamp, &in_zone(Zone::default()));
        } else if !matches!(self.ty, Type::String | Type::Json) {
            self.cast(Type::Timestamp, notation)?;
            self.then(Type::Timestamp, move |values, faults| {
                map(values, faults, |_, instant| Ok(wall(&zone, instant)))
            });
            return Ok(());
        }
        // Text that names no zone is a wall clock already, even one that the clocks skipped. It
        // shows by reading differently in two zones.
        let elsewhere = in_zone("-01:00".parse().unwrap_or_default());
        let elsewhere = Cast::new(self.ty, Type::Timestamp, &elsewhere)?;
        let mut here = Self::new(self.ty, self.exact, self.advice.clone());
        here.cast(Type::Timestamp, &in_zone(Zone::default()))?;
        self.then(Type::Timestamp, move |texts, faults| {
            let other = elsewhere.apply(&texts, &mut Vec::new());
            let is_instant =
                |row, read| matches!(&other, Values::Timestamp(it) if it.value(row).nanos() == read);
            let read = here.apply(texts, faults);
            map(read, faults, |row, read| {
                Ok(if is_instant(row, read) { wall(&zone, read) } else { read })
            })
        });
        Ok(())
    }

    /// Takes values of any type to times, which are on the first day of 1970 in `notation`'s zone.
    pub fn cast_to_time(&mut self, notation: &Notation) -> Result<()> {
        if self.ty == Type::String && notation.format.is_none() {
            self.then(Type::Timestamp, read_times);
            return Ok(());
        }
        self.cast(Type::Timestamp, notation)?;
        let (zone, exact) = (notation.zone.clone(), self.exact);
        self.then(Type::Timestamp, move |values, faults| {
            map(values, faults, |_, instant| match instant.abs() <= LONGEST_TIME {
                true if is_utc(&zone) => Ok(instant),
                false if exact => Err(format!("has a date, which a time cannot hold; {OR_ROUND}")),
                _ => Ok(wall(&zone, instant).rem_euclid(DAY)),
            })
        });
        Ok(())
    }

    /// Holds timestamps to so many digits of a second.
    pub fn keep_digits(&mut self, digits: u8) {
        let (unit, exact) = (10_i64.pow(9 - u32::from(digits.min(9))), self.exact);
        let is_too_fine = move |instant: Timestamp| i64::from(instant.subsec_nanos()) % unit != 0;
        let reason = format!("has more than the {digits} digits of a second that the column keeps");
        let reason = format!("{reason}; {OR_ROUND}");
        self.then(Type::Timestamp, move |values, faults| match &values {
            Values::Timestamp(all) if digits >= 9 || digits >= 6 && all.extra_nanos().is_none() => {
                values
            }
            Values::Timestamp(all) if exact => {
                refuse(&values, faults, &reason, |row| is_too_fine(all.value(row)));
                values
            }
            _ => map(values, faults, |_, nanos| Ok(nanos - nanos.rem_euclid(unit.into()))),
        });
    }

    /// Prints times, in the notation's format if it has one.
    pub fn print_time(&mut self, notation: &Notation) -> Result<()> {
        if self.ty != Type::Timestamp || notation.format.is_some() {
            return self.cast(Type::String, notation);
        }
        self.then(Type::String, |values, _| match &values {
            Values::Timestamp(times) => {
                Values::String(times.iter().map(|time| time.map(time_text)).collect())
            }
            _ => values,
        });
        Ok(())
    }

    /// Prints timestamps with no zone and six digits of a second, or nine where they need them.
    pub fn print_wall(&mut self, zone: &Zone) {
        let [micros, nanos] = ["%Y-%m-%d %H:%M:%S.%6N", "%Y-%m-%d %H:%M:%S.%9N"].map(|format| {
            let (format, zone) = (format.parse().ok(), zone.clone());
            TextWriter::new(Type::Timestamp, &Notation { format, zone, ..Notation::default() })
        });
        self.then(Type::String, move |values, faults| {
            let extra = if let Values::Timestamp(all) = &values { all.extra_nanos() } else { None };
            let Some(extra) = extra else {
                return Values::String(micros.write(&values).into_strings(faults));
            };
            let long = nanos.write(&values).into_strings(faults);
            let each = long.iter().zip(extra).map(|(text, &extra)| {
                text.map(|text| if extra == 0 { &text[..text.len() - 3] } else { text })
            });
            Values::String(each.collect::<StringArray>())
        });
    }
}

fn read_times(values: Values, faults: &mut BadValues) -> Values {
    let Values::String(texts) = &values else { return values };
    let times = texts.iter().enumerate().map(|(row, text)| {
        let text = text.filter(|text| !text.is_empty())?;
        let time = read_time(text);
        if time.is_none() {
            faults.push((row, BadValue::new(text, "is not a time such as 23:59:59.5")));
        }
        time
    });
    Values::Timestamp(times.collect::<Timestamps>())
}

/// A [`Class::Time`](crate::dialect::Class::Time) as `HH:MM:SS`, with a fraction if it has one.
fn time_text(time: Timestamp) -> String {
    let (sign, span) = (if time.nanos() < 0 { "-" } else { "" }, time.nanos().abs());
    let (seconds, fraction) = (span / SECOND, format!(".{:09}", span % SECOND));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// Reads `[-]H:MM[:SS[.FRACTION]]`, whose hours may be more than a day's.
fn read_time(text: &str) -> Option<Timestamp> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let number = |digits: &str, most: usize| {
        let is_number = digits.len() <= most && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse::<i128>().ok().filter(|_| is_number)
    };
    let sixtieth = |digits: &str| number(digits, 2).filter(|&it| it < 60 && digits.len() == 2);
    let (hours, minutes, seconds) = match clock.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes] if clock == text => (hours, minutes, "00"),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let seconds = (number(hours, 3)? * 60 + sixtieth(minutes)?) * 60 + sixtieth(seconds)?;
    let nanos = number(fraction, 9)? * 10_i128.pow(9 - fraction.len() as u32);
    Timestamp::from_nanos(sign * (seconds * SECOND + nanos))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::iso_notation;

    fn texts(texts: &[&str]) -> Values {
        Values::String(texts.iter().map(Some).collect())
    }

    #[test]
    fn times_may_be_negative_or_longer_than_a_day() {
        let micros = |text| read_time(text).map(Timestamp::micros);
        assert_eq!(micros("9:05"), Some(32_700_000_000));
        assert_eq!(micros("-838:59:59.5"), Some(-3_020_399_500_000));
        for text in ["00:00:00", "24:00:00", "-00:00:00.05"] {
            assert_eq!(read_time(text).map(time_text).as_deref(), Some(text));
        }
        for bad in ["12", "12:60", "12:5", "12:30.5", "1:00:00.", "1:00:+1", "1:00:00.1234567890"] {
            assert_eq!(micros(bad), None, "{bad}");
        }
    }

    #[test]
    fn text_without_a_zone_keeps_a_wall_clock_that_was_skipped() {
        let zone = "America/New_York".parse().unwrap();
        let mut conversion = Conversion::new(Type::String, true, None);
        conversion.cast_to_wall(&Notation { zone, ..iso_notation() }).unwrap();
        conversion.print_wall(&Zone::default());
        let given = texts(&["2024-03-10 02:30:00", "2024-07-01T12:00:00.000000001Z", "2024-01-02"]);
        let walls = [
            "2024-03-10 02:30:00.000000",
            "2024-07-01 08:00:00.000000001",
            "2024-01-02 00:00:00.000000",
        ];
        let mut faults = Vec::new();
        assert_eq!(conversion.apply(given, &mut faults), texts(&walls));
        assert_eq!(faults, []);
    }

    #[test]
    fn a_stored_wall_clock_that_was_skipped_is_a_bad_value() {
        let mut conversion = Conversion::new(Type::String, true, None);
        conversion.cast(Type::Timestamp, &iso_notation()).unwrap();
        conversion.read_in("America/New_York".parse().unwrap());
        let mut faults = Vec::new();
        conversion.apply(texts(&["2024-03-10 01:30:00", "2024-03-10 02:30:00"]), &mut faults);
        assert!(matches!(&faults[..], [(1, bad)] if bad.reason.contains("source_timezone")));
    }
}
