//! The quick reader, for text in which every field is at a known place.

use super::{Reading, fields::widen_year};
use crate::{
    convert::join_digits,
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
    by_length: Box<[Box<[Layout]>; LONGEST + 1]>,
}

/// One shape that the text of a format can have.
#[derive(Clone, Debug)]
pub struct Layout {
    pub pattern: Pattern,
    /// The numbers of up to two digits, by [`Lane`].
    pub numbers: Numbers,
    pub fraction: Option<Place>,
    pub zone: Option<ZonePlace>,
    pub extras: Option<Extras>,
}

/// The bytes that may stand at each place of a text, checked eight at a time.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    words: [PatternWord; LONGEST / 8],
    len: usize,
}

/// A byte fits if, after an exclusive or with `base`, adding `slack` leaves its top bit clear.
#[derive(Clone, Copy, Debug, Default)]
struct PatternWord {
    base: u64,
    slack: u64,
    /// The top bit of each byte that is part of the text.
    checked: u64,
}

/// The bytes whose exclusive or with `base` is at most `span`.
#[derive(Clone, Copy)]
pub struct Class {
    pub base: u8,
    pub span: u8,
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
    at: [u8; 7],
    /// The product of two bytes and their weight has the number in its high byte.
    weight: [u16; 7],
    /// The value of a number that the text does not have.
    fixed: [u32; 7],
    /// Whether these are [`Self::ISO`].
    is_iso: bool,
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
    /// Takes the likeliest first.
    pub fn new(layouts: impl Iterator<Item = Layout>) -> Self {
        let mut by_length = [const { Vec::new() }; LONGEST + 1];
        for layout in layouts.filter(|layout| layout.pattern.len > 0) {
            by_length[layout.pattern.len].push(layout);
        }
        Self { by_length: Box::new(by_length.map(Vec::into_boxed_slice)) }
    }

    /// What `text` says, if it has one of the layouts and nothing about it is unusual.
    #[inline(always)]
    pub fn read(&self, text: Padded<'_>) -> Option<Reading> {
        let window = text.load(0);
        let layouts = self.by_length.get(text.len())?;
        layouts.iter().find(|layout| layout.pattern.fits(window))?.read(window)
    }
}

impl Pattern {
    /// Appends `len` bytes of a class, if there is room.
    pub fn push(&mut self, class: Class, len: usize) -> Option<Place> {
        let place = Place { at: self.len as u8, len: len as u8 };
        for at in self.len..self.len + len {
            let (word, shift) = (self.words.get_mut(at / 8)?, at % 8 * 8);
            word.base |= u64::from(class.base) << shift;
            word.slack |= u64::from(0x7f - class.span) << shift;
            word.checked |= 0x80 << shift;
        }
        self.len += len;
        Some(place)
    }

    #[inline(always)]
    fn fits(&self, text: &Window) -> bool {
        let misfits = |index: usize| {
            let PatternWord { base, slack, checked } = self.words[index];
            let word = u64::from_le_bytes(bytes(text, 8 * index as u8)) ^ base;
            (word.wrapping_add(slack) | word) & checked
        };
        misfits(0) | misfits(1) | misfits(2) == 0
            && (self.len <= 24 || misfits(3) | misfits(4) | misfits(5) == 0)
    }
}

impl Layout {
    #[inline(always)]
    fn read(&self, text: &Window) -> Option<Reading> {
        let [century, year, month, day, mut hour, minute, second] =
            if self.numbers.is_iso { Numbers::ISO.read(text) } else { self.numbers.read(text) };
        // Hour 24 and second 60 are left to the scan.
        if hour > 23 || minute > 59 || second > 59 {
            return None;
        }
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
    /// The places in `2024-01-02 03:04:05`, which are quicker to read as constants.
    const ISO: Self =
        Self { at: [0, 2, 5, 8, 11, 14, 17], weight: [Self::TWO; 7], fixed: [0; 7], is_iso: true };
    const ONE: u16 = 1 << 8;
    const TWO: u16 = 10 << 8 | 1;

    /// Numbers that read as midnight on `date`, until they are given places.
    pub fn new(date: Date) -> Self {
        let fixed = [date.year / 100, date.year % 100, date.month, date.day, 0, 0, 0];
        Self { fixed, ..Self::default() }
    }

    /// Gives a number its place, of one or two digits.
    pub fn place(&mut self, lane: Lane, Place { at, len }: Place) {
        self.at[lane as usize] = at;
        self.weight[lane as usize] = if len == 1 { Self::ONE } else { Self::TWO };
        self.fixed[lane as usize] = 0;
        self.is_iso = (self.at, self.weight) == (Self::ISO.at, Self::ISO.weight);
    }

    #[inline(always)]
    fn read(&self, text: &Window) -> [u32; 7] {
        let mut numbers = self.fixed;
        for (lane, number) in numbers.iter_mut().enumerate() {
            let digits = u16::from_le_bytes(bytes(text, self.at[lane])) & 0x0f0f;
            *number |= u32::from(digits.wrapping_mul(self.weight[lane]) >> 8);
        }
        numbers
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
        let ninth = if self.len == 9 { text[usize::from(self.at) + 8] & 0x0f } else { 0 };
        join_digits(digits) as u32 * 10 + u32::from(ninth)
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
                // A comma lies between the two signs, so they give 1 and -1.
                let sign = i32::from(b',') - i32::from(text[usize::from(sign)]);
                let is_usual = sign.abs() == 1 && hours < 18 && minutes < 60;
                is_usual.then(|| sign * (hours * 60 + minutes) * 60)
            }
            Self::Word(Place { at, len }) => {
                Some(zone::word(&text[at.into()..][..len.into()])?.offset_at_local(local))
            }
        }
    }
}

#[inline(always)]
fn bytes<const N: usize>(text: &Window, at: u8) -> [u8; N] {
    text[usize::from(at)..usize::from(at) + N].try_into().expect("the range is `N` long")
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
