//! The general printer: one item at a time.

use std::iter;

use crate::time::{
    Date, Zone,
    calendar::{self, SECONDS_PER_DAY},
    format::{Field, Item, Names, Offset, Pad},
};

/// An instant, as the clocks of a zone show it.
pub struct Moment<'a> {
    /// Seconds since 1970.
    pub seconds: i64,
    pub nanos: u32,
    pub zone: &'a Zone,
    pub offset: i32,
    /// The date, in days since 1970.
    pub days: i32,
    pub date: Date,
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
}

impl<'a> Moment<'a> {
    #[inline(always)]
    pub fn new(seconds: i64, nanos: u32, zone: &'a Zone) -> Self {
        /// Counting from before the year 0 makes the division unsigned, which is quicker.
        const EARLIER: i64 = 1 << 20;
        let offset = zone.offset_at(seconds);
        let local = (seconds + i64::from(offset) + EARLIER * SECONDS_PER_DAY) as u64;
        let days = ((local / SECONDS_PER_DAY as u64) as i64 - EARLIER) as i32;
        let clock = (local % SECONDS_PER_DAY as u64) as u32;
        let (hour, minute, second) = (clock / 3600, clock / 60 % 60, clock % 60);
        let date = Date::from_days(days);
        Self { seconds, nanos, zone, offset, days, date, hour, minute, second }
    }

    #[inline(always)]
    pub fn hour_1_to_12(&self) -> u32 {
        (self.hour + 11) % 12 + 1
    }

    /// The place in [`Names::all`] of the word for this moment.
    #[inline(always)]
    pub fn index_in(&self, names: Names) -> usize {
        (match names {
            Names::Months => self.date.month - 1,
            Names::Weekdays => calendar::weekday(self.days),
            Names::HalvesOfDay => self.hour / 12,
        }) as usize
    }

    #[inline]
    fn value(&self, field: Field) -> i64 {
        i64::from(match field {
            Field::Year => self.date.year,
            Field::Century => self.date.year / 100,
            Field::ShortYear => self.date.year % 100,
            Field::WeekYear(weeks) => weeks.of(self.days).0,
            Field::ShortWeekYear(weeks) => weeks.of(self.days).0 % 100,
            Field::Quarter => self.date.month.div_ceil(3),
            Field::Month => self.date.month,
            Field::Week(weeks) => weeks.of(self.days).1,
            Field::Day => self.date.day,
            Field::DayOfYear => calendar::day_of_year(self.days),
            Field::IsoWeekday => (calendar::weekday(self.days) + 6) % 7 + 1,
            Field::Weekday => calendar::weekday(self.days),
            Field::Hour => self.hour,
            Field::Hour1To24 => (self.hour + 23) % 24 + 1,
            Field::Hour1To12 => self.hour_1_to_12(),
            Field::Hour0To11 => self.hour % 12,
            Field::Minute => self.minute,
            Field::Second => self.second,
            Field::Nanosecond => self.nanos,
            Field::EpochSeconds => return self.seconds,
            Field::EpochMillis => return self.seconds * 1000 + i64::from(self.nanos / 1_000_000),
        })
    }
}

pub fn items(items: &[Item], moment: &Moment<'_>, out: &mut Vec<u8>) {
    items.iter().for_each(|each| item(each, moment, out));
}

#[inline]
pub fn item(item: &Item, moment: &Moment<'_>, out: &mut Vec<u8>) {
    let start = out.len();
    match item {
        Item::Literal(text) | Item::Space(text) => out.extend_from_slice(text.as_bytes()),
        Item::Number(spec) => {
            let value = moment.value(spec.field);
            let sign = (value < 0).then_some(b'-');
            number(sign, value.unsigned_abs(), spec.width, spec.pad, out);
        }
        Item::Fraction { digits, .. } => {
            number(None, moment.nanos.into(), 9, Pad::Zero, out);
            out.resize(start + digits, b'0');
        }
        Item::Name(name) => {
            out.extend_from_slice(name.word(moment.index_in(name.names)));
            name.case.apply(&mut out[start..]);
        }
        Item::Offset(style) => offset(style, moment.offset, out),
        Item::ZoneName(case) => {
            zone_name(moment, out);
            case.apply(&mut out[start..]);
        }
        Item::Padded { items: inner, width, fill } => {
            items(inner, moment, out);
            let missing = width.saturating_sub(out.len() - start);
            out.splice(start..start, iter::repeat_n(*fill, missing));
        }
        Item::Optional(inner) => items(inner, moment, out),
    }
}

fn number(sign: Option<u8>, magnitude: u64, width: usize, pad: Pad, out: &mut Vec<u8>) {
    if sign.is_none() && magnitude < 100 && (pad == Pad::None || width <= 1) {
        // Written without a branch, since whether a day has two digits is hard to foresee.
        let (value, short) = (magnitude as u16, usize::from(magnitude < 10));
        let digits = (0x3030 | (value / 10) | (value % 10) << 8) >> (8 * short);
        out.extend_from_slice(&digits.to_le_bytes());
        return out.truncate(out.len() - short);
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(magnitude).as_bytes();
    let missing = width.saturating_sub(digits.len() + usize::from(sign.is_some()));
    match pad {
        _ if missing == 0 => out.extend(sign),
        Pad::None => out.extend(sign),
        Pad::Zero => out.extend(sign.into_iter().chain(iter::repeat_n(b'0', missing))),
        Pad::Space => out.extend(iter::repeat_n(b' ', missing).chain(sign)),
    }
    out.extend_from_slice(digits);
}

fn offset(style: &Offset, seconds: i32, out: &mut Vec<u8>) {
    if seconds == 0 && style.zulu {
        return out.push(b'Z');
    }
    let total = u64::from(seconds.unsigned_abs());
    let parts = [total / 3600, total / 60 % 60, total % 60];
    let needed = parts[..style.most].iter().rposition(|&part| part != 0).map_or(0, |at| at + 1);
    let rest = &parts[1..needed.max(style.fewest)];
    let hours_width = style.width.saturating_sub(rest.len() * (2 + usize::from(style.colons)));
    let sign = if seconds < 0 { b'-' } else { b'+' };
    number(Some(sign), parts[0], hours_width.max(3), style.pad, out);
    for &part in rest {
        out.extend(style.colons.then_some(b':'));
        number(None, part, 2, Pad::Zero, out);
    }
}

fn zone_name(moment: &Moment<'_>, out: &mut Vec<u8>) {
    const STYLE: Offset =
        Offset { fewest: 2, most: 3, colons: true, zulu: false, width: 0, pad: Pad::Zero };
    match moment.zone.fixed_offset() {
        Some(0) => out.extend_from_slice(b"UTC"),
        Some(seconds) => offset(&STYLE, seconds, out),
        None => moment.zone.push_abbreviation(moment.seconds, out),
    }
}
