//! The quick printer: copies a text of a fixed width, then fills in its fields.

use std::array;

use super::render::{self, Moment};
use crate::{
    convert::split_digits,
    padded::push_prefix,
    page::Timestamp,
    time::{
        Zone,
        calendar::SECONDS_PER_DAY,
        format::{Field, Item, Name, Names, Number, Offset, Pad},
    },
};

/// The longest text of a stencil. Fields that it lacks are written past this, and dropped.
const LONGEST: usize = 48;
const NOWHERE: u8 = LONGEST as u8;

/// The places in `2024-01-02 03:04:05`, which are quicker to write as constants.
const ISO: [u8; 7] = [0, 2, 5, 8, 11, 14, 17];

type Window = [u8; 64];

/// The digits of 0 to 99, in a table long enough that a masked index needs no check.
const PAIRS: [[u8; 2]; 128] = {
    let mut pairs = [[0; 2]; 128];
    let mut value = 0;
    while value < 100 {
        pairs[value as usize] = [b'0' + value / 10, b'0' + value % 10];
        value += 1;
    }
    pairs
};

/// Neighbouring items that always print the same number of bytes.
#[derive(Clone, Debug)]
pub struct Stencil {
    text: Window,
    len: usize,
    /// Where the century, year, month, day, hour, minute and second go.
    pairs: [u8; 7],
    /// Where the fraction goes, and its digits.
    fraction: Option<(u8, u8)>,
    others: Vec<(u8, Slot)>,
}

/// One of the rarer fields.
#[derive(Clone, Debug)]
enum Slot {
    /// Three letters of a month or a weekday.
    Abbreviation(Names, [[u8; 3]; 12]),
    HalfOfDay([[u8; 2]; 2]),
    /// An hour or a day that is not one of the plain pairs, and what its leading zero becomes.
    Pair(Field, u8),
    /// A sign and hours, with the minutes this far from the sign.
    Offset(u8),
}

impl Default for Stencil {
    fn default() -> Self {
        Self { text: [0; 64], len: 0, pairs: [NOWHERE; 7], fraction: None, others: Vec::new() }
    }
}

impl Stencil {
    /// East of Greenwich, the last hours of 9999 have a year of five digits.
    #[inline(always)]
    pub fn suits(seconds: i64) -> bool {
        seconds <= Timestamp::SECONDS.end() - SECONDS_PER_DAY
    }

    /// Appends `item`, or returns false if its width can vary or there is no room for it.
    pub fn push(&mut self, item: &Item, zone: &Zone) -> bool {
        let mut sample = Vec::new();
        render::item(item, &Moment::new(0, 0, zone), &mut sample);
        let (at, end) = (self.len, self.len + sample.len());
        let fits = end <= LONGEST && self.place(item, at as u8, zone).is_some();
        if fits {
            self.text[at..end].copy_from_slice(&sample);
            self.len = end;
        }
        fits
    }

    fn place(&mut self, item: &Item, at: u8, zone: &Zone) -> Option<()> {
        match *item {
            Item::Literal(_) | Item::Space(_) => {}
            Item::Offset(_) | Item::ZoneName(_) if zone.fixed_offset().is_some() => {}
            Item::Offset(style @ Offset { fewest: 2, most: 2, width: 0, pad: Pad::Zero, .. })
                if !style.zulu =>
            {
                self.others.push((at, Slot::Offset(3 + u8::from(style.colons))));
            }
            Item::Number(Number { field, width, pad, .. }) if width == field.digits() => {
                match (field, pad) {
                    (Field::Hour1To12, Pad::Zero) => {
                        self.others.push((at, Slot::Pair(field, b'0')))
                    }
                    (Field::Day | Field::Hour | Field::Hour1To12, Pad::Space) => {
                        self.others.push((at, Slot::Pair(field, b' ')));
                    }
                    (_, Pad::Zero) => self.place_number(field, at)?,
                    _ => return None,
                }
            }
            Item::Fraction { digits: digits @ ..=9, .. } if self.fraction.is_none() => {
                self.fraction = Some((at, digits as u8));
            }
            Item::Name(name @ Name { names: Names::HalvesOfDay, .. }) => {
                self.others.push((at, Slot::HalfOfDay(words(name))));
            }
            Item::Name(name @ Name { full: false, .. }) => {
                self.others.push((at, Slot::Abbreviation(name.names, words(name))));
            }
            _ => return None,
        }
        Some(())
    }

    fn place_number(&mut self, field: Field, at: u8) -> Option<()> {
        let lanes = match field {
            Field::Year => 0..2,
            Field::Century => 0..1,
            Field::ShortYear => 1..2,
            Field::Month => 2..3,
            Field::Day => 3..4,
            Field::Hour => 4..5,
            Field::Minute => 5..6,
            Field::Second => 6..7,
            _ => return None,
        };
        let places = &mut self.pairs[lanes];
        places.iter().all(|&place| place == NOWHERE).then(|| {
            places.iter_mut().zip([at, at + 2]).for_each(|(place, at)| *place = at);
        })
    }

    #[inline(always)]
    pub fn print(&self, moment: &Moment<'_>, out: &mut Vec<u8>) {
        let start = out.len();
        push_prefix(&self.text, self.text.len(), out);
        let text: &mut Window = out.last_chunk_mut().expect("the text was just appended");
        if let Some((at, digits)) = self.fraction {
            self.print_fraction(moment.nanos, at, digits, text);
        }
        let &Moment { date, hour, minute, second, .. } = moment;
        let values = [date.year / 100, date.year % 100, date.month, date.day, hour, minute, second];
        if self.pairs == ISO {
            put_pairs(text, ISO, values);
        } else {
            put_pairs(text, self.pairs, values);
        }
        for (at, slot) in &self.others {
            slot.print(moment, *at, text);
        }
        out.truncate(start + self.len);
    }

    /// Writes eight bytes at once, so it comes before the fields that may be among them.
    #[inline(always)]
    fn print_fraction(&self, nanos: u32, at: u8, digits: u8, text: &mut Window) {
        let ones = split_digits((nanos / 10).into());
        // The stencil has zeros for the digits, and its own text after them.
        let blank = self.text[at.into()..].first_chunk().expect("a place is within the text");
        let kept = u64::MAX >> (64 - 8 * digits.min(8));
        put(text, at, (u64::from_le_bytes(*blank) | ones & kept).to_le_bytes());
        if digits == 9 {
            put(text, at + 8, [b'0' + (nanos % 10) as u8]);
        }
    }
}

impl Slot {
    #[inline(always)]
    fn print(&self, moment: &Moment<'_>, at: u8, text: &mut Window) {
        match self {
            Self::Abbreviation(names, words) => put(text, at, words[moment.index_in(*names)]),
            Self::HalfOfDay(words) => put(text, at, words[moment.index_in(Names::HalvesOfDay)]),
            Self::Pair(field, pad) => {
                let value = match field {
                    Field::Day => moment.date.day,
                    Field::Hour => moment.hour,
                    _ => moment.hour_1_to_12(),
                };
                let [tens, ones] = pair(value);
                put(text, at, [if value < 10 { *pad } else { tens }, ones]);
            }
            Self::Offset(to_minutes) => {
                let minutes = moment.offset.unsigned_abs() / 60;
                put(text, at, [if moment.offset < 0 { b'-' } else { b'+' }]);
                put(text, at + 1, pair(minutes / 60));
                put(text, at + to_minutes, pair(minutes % 60));
            }
        }
    }
}

/// The first `LEN` letters of each name, repeated to make `COUNT`.
fn words<const LEN: usize, const COUNT: usize>(name: Name) -> [[u8; LEN]; COUNT] {
    array::from_fn(|index| {
        let mut word = array::from_fn(|at| name.word(index % name.names.all().len())[at]);
        name.case.apply(&mut word);
        word
    })
}

#[inline(always)]
fn pair(value: u32) -> [u8; 2] {
    PAIRS[value as usize % PAIRS.len()]
}

#[inline(always)]
fn put_pairs(text: &mut Window, places: [u8; 7], values: [u32; 7]) {
    for (at, value) in places.into_iter().zip(values) {
        put(text, at, pair(value));
    }
}

#[inline(always)]
fn put<const N: usize>(text: &mut Window, at: u8, bytes: [u8; N]) {
    text[usize::from(at)..usize::from(at) + N].copy_from_slice(&bytes);
}
