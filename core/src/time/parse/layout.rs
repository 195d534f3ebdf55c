//! The quick reader, for text in which every field is at a known place.
//!
//! It works on arrays of a fixed length without branching on their content, which the compiler
//! turns into vector code on any target.

use std::array;

use super::{Reading, fields::widen_year};
use crate::{
    padded::Padded,
    time::{
        Date,
        calendar::{self, SECONDS_PER_DAY},
        format::Names,
        zone,
    },
};

/// The longest text that has a layout.
pub const LONGEST: usize = 48;

/// A text and what follows it in memory.
type Window = [u8; 64];

/// The layouts of one format.
#[derive(Clone, Debug)]
pub struct Layouts {
    /// For each length of text, its layouts, the likeliest first.
    by_length: Box<[Box<[Layout]>]>,
}

/// One shape that the text of a format can have.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Byte `i` of the text is `least[i]`, or up to `span[i]` more.
    pub least: [u8; LONGEST],
    pub span: [u8; LONGEST],
    /// The numbers of up to two digits, by [`Lane`].
    pub numbers: Numbers,
    pub fraction: Option<Place>,
    pub zone: Option<ZonePlace>,
    pub extras: Option<Extras>,
}

#[derive(Clone, Copy, Debug)]
pub enum Lane {
    Century,
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    at: [u8; 8],
    /// The product of two bytes and their weight has the number in its high byte.
    weight: [u16; 8],
    /// The value of a number that the text does not have.
    fixed: [u16; 8],
}

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub at: u8,
    pub len: u8,
}

#[derive(Clone, Copy, Debug)]
pub enum ZonePlace {
    Utc,
    Offset { sign: u8, minutes: Option<u8> },
    Word(Place),
}

/// What the rarer formats have.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub first_short_year: Option<u32>,
    pub month: Option<Place>,
    pub weekday: Option<Place>,
    /// Where `AM` or `PM` is.
    pub half: Option<u8>,
}

impl Layouts {
    /// Takes each layout with the length of its text, the likeliest first.
    pub fn new(layouts: impl Iterator<Item = (usize, Layout)>) -> Self {
        let mut by_length = vec![Vec::new(); LONGEST + 1];
        layouts.for_each(|(len, layout)| by_length[len].push(layout));
        Self { by_length: by_length.into_iter().map(Vec::into_boxed_slice).collect() }
    }

    /// What `text` says, if it has one of the layouts and nothing about it is unusual.
    #[inline(always)]
    pub fn read(&self, text: Padded<'_>) -> Option<Reading> {
        let window = text.load(0);
        self.by_length.get(text.len())?.iter().find(|layout| layout.fits(window))?.read(window)
    }
}

impl Layout {
    #[inline(always)]
    fn fits(&self, text: &Window) -> bool {
        let mut excess = [0; 16];
        for at in 0..LONGEST {
            excess[at % 16] |= text[at].wrapping_sub(self.least[at]).saturating_sub(self.span[at]);
        }
        excess == [0; 16]
    }

    #[inline(always)]
    fn read(&self, text: &Window) -> Option<Reading> {
        let [century, year, month, day, mut hour, minute, second, _] =
            self.numbers.read(text)?.map(u32::from);
        let mut date = Date { year: century * 100 + year, month, day };
        let days = match &self.extras {
            None => date.days()?,
            Some(extras) => extras.read(text, &mut date, &mut hour)?,
        };
        let local =
            i64::from(days) * SECONDS_PER_DAY + i64::from(hour * 3600 + minute * 60 + second);
        let nanos = self.fraction.map_or(0, |place| place.nanos(text));
        let offset = match self.zone {
            None => None,
            Some(zone) => Some(zone.offset(text, local)?),
        };
        Some(Reading { local, nanos, offset })
    }
}

impl Numbers {
    /// Numbers that read as midnight on `date`, until they are given places.
    pub fn new(date: Date) -> Self {
        let fixed = [date.year / 100, date.year % 100, date.month, date.day, 0, 0, 0, 0];
        Self { fixed: fixed.map(|value| value as u16), ..Self::default() }
    }

    /// Gives a number its place, of one or two digits.
    pub fn place(&mut self, lane: Lane, Place { at, len }: Place) {
        self.at[lane as usize] = at;
        self.weight[lane as usize] = if len == 1 { 1 << 8 } else { 10 << 8 | 1 };
        self.fixed[lane as usize] = 0;
    }

    /// Leaves hour 24 and second 60 to the scan, and the month and day to the calendar.
    #[inline(always)]
    fn read(&self, text: &Window) -> Option<[u16; 8]> {
        const GREATEST: [u16; 8] = [99, 99, 99, 99, 23, 59, 59, 99];
        let pairs: [u16; 8] = array::from_fn(|lane| match lane {
            7 => 0,
            _ => u16::from_le_bytes(bytes(text, self.at[lane])),
        });
        let values: [u16; 8] = array::from_fn(|lane| {
            ((pairs[lane] & 0x0f0f).wrapping_mul(self.weight[lane]) >> 8) | self.fixed[lane]
        });
        let excess: [u16; 8] = array::from_fn(|lane| values[lane].saturating_sub(GREATEST[lane]));
        (excess == [0; 8]).then_some(values)
    }
}

impl Extras {
    /// Completes the date and the hour, and returns the days since 1970.
    #[inline(always)]
    fn read(&self, text: &Window, date: &mut Date, hour: &mut u32) -> Option<i32> {
        if let Some(first) = self.first_short_year {
            date.year = widen_year(date.year % 100, first);
        }
        if let Some(place) = self.month {
            let letters = place.lower_case(text);
            date.month = u32::from(MONTH_BY_HASH[month_hash(letters as u32)]);
            place.spells(letters, *MONTHS.get(date.month.wrapping_sub(1) as usize)?)?;
        }
        if let Some(at) = self.half {
            let half = bytes(text, at).map(|letter: u8| letter | 0x20);
            let (morning, afternoon) = (half == *b"am", half == *b"pm");
            if !(morning | afternoon) || !(1..=12).contains(hour) {
                return None;
            }
            *hour = *hour % 12 + 12 * u32::from(afternoon);
        }
        let days = date.days()?;
        if let Some(place) = self.weekday {
            place.spells(place.lower_case(text), WEEKDAYS[calendar::weekday(days) as usize])?;
        }
        Some(days)
    }
}

impl Place {
    #[inline(always)]
    fn nanos(self, text: &Window) -> u32 {
        let kept = u64::MAX >> (64 - 8 * self.len.min(8));
        let digits = u64::from_le_bytes(bytes(text, self.at)) & 0x0f0f_0f0f_0f0f_0f0f & kept;
        let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        let eight = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
        let ninth = if self.len == 9 { text[usize::from(self.at) + 8] & 0x0f } else { 0 };
        eight * 10 + u32::from(ninth)
    }

    /// The letters, packed as in [`packed`].
    #[inline(always)]
    fn lower_case(self, text: &Window) -> u128 {
        let letters = u128::from_le_bytes(bytes(text, self.at)) | u128::from_le_bytes([0x20; 16]);
        letters & ((1 << (8 * self.len)) - 1)
    }

    /// Succeeds if `letters` are `word` or its first three.
    #[inline(always)]
    fn spells(self, letters: u128, word: u128) -> Option<()> {
        (letters == if self.len == 3 { word & 0xff_ffff } else { word }).then_some(())
    }
}

impl ZonePlace {
    #[inline(always)]
    fn offset(self, text: &Window, local: i64) -> Option<i32> {
        let number = |at| {
            let [tens, ones] = bytes(text, at).map(|digit: u8| i32::from(digit & 0x0f));
            tens * 10 + ones
        };
        match self {
            Self::Utc => Some(0),
            Self::Offset { sign, minutes } => {
                let (hours, minutes) = (number(sign + 1), minutes.map_or(0, number));
                // `+`, `,` and `-` are neighbours, so this is 1, 0 or -1.
                let sign = i32::from(b',') - i32::from(text[usize::from(sign)]);
                (sign != 0 && hours < 18 && minutes < 60)
                    .then(|| sign * (hours * 60 + minutes) * 60)
            }
            Self::Word(Place { at, len }) => {
                Some(zone::word(&text[at.into()..][..len.into()])?.offset_at_local(local))
            }
        }
    }
}

#[inline(always)]
fn bytes<const N: usize>(text: &Window, at: u8) -> [u8; N] {
    *text[usize::from(at)..].first_chunk().expect("a place is within the longest text")
}

const MONTHS: [u128; 12] = packed(Names::Months);
const WEEKDAYS: [u128; 7] = packed(Names::Weekdays);

/// Each name in lower case, with its first letter in the lowest byte.
const fn packed<const N: usize>(names: Names) -> [u128; N] {
    let mut words = [0; N];
    let mut index = 0;
    while index < N {
        let mut letters = names.all()[index].as_bytes();
        while let [rest @ .., last] = letters {
            words[index] = words[index] << 8 | last.to_ascii_lowercase() as u128;
            letters = rest;
        }
        index += 1;
    }
    words
}

/// The sum of the second and third letters tells the twelve months apart.
const fn month_hash(letters: u32) -> usize {
    ((letters >> 8) + (letters >> 16)) as usize % 32
}

const MONTH_BY_HASH: [u8; 32] = {
    let mut months = [0; 32];
    let mut index = 0;
    while index < 12 {
        let hash = month_hash(MONTHS[index] as u32);
        assert!(months[hash] == 0);
        months[hash] = index as u8 + 1;
        index += 1;
    }
    months
};
