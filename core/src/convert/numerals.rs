//! Numbers as people write them: with a decimal point or comma, and perhaps groups of thousands.

use std::borrow::Cow;

use super::{
    Reason, TextOptions,
    exact::signed,
    word::{POWERS, ZEROS, above_nine, join_digits, leading_digits},
};
use crate::{Error, Result, padded::Padded};

/// The zero of each script that has decimal digits in the Basic Multilingual Plane.
const SCRIPT_ZEROS: [u32; 36] = [
    0x0660, 0x06f0, 0x07c0, 0x0966, 0x09e6, 0x0a66, 0x0ae6, 0x0b66, 0x0be6, 0x0c66, 0x0ce6, 0x0d66,
    0x0de6, 0x0e50, 0x0ed0, 0x0f20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
    0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10,
];

/// Characters that programs write for one another between groups.
const LOOK_ALIKES: [&[char]; 2] = [&[' ', '\u{a0}', '\u{202f}', '\u{2009}'], &['\'', '\u{2019}']];

/// A number of at most 19 digits: `digits` / 10^`scale`, with a sign.
#[derive(Clone, Copy)]
pub(super) struct Short {
    pub negative: bool,
    pub digits: u64,
    pub scale: usize,
}

/// The separators of one column.
#[derive(Clone)]
pub(super) struct Numerals {
    pub point: u8,
    /// Each spelling of the thousands separator.
    groups: Vec<String>,
    /// Whether a leading zero is refused, and more digits than the type holds.
    pub keeps_digits: bool,
    /// Whether a `+` or a trailing zero that the type would lose is refused as well.
    pub as_written: bool,
}

impl Numerals {
    pub fn new(options: &TextOptions) -> Result<Self> {
        let group = options.thousands_separator;
        let implied = if group == Some('.') { ',' } else { '.' };
        let point = options.decimal_separator.unwrap_or(implied);
        if !matches!(point, '.' | ',') {
            return Err(Error::config("`decimal_separator` must be `.` or `,`"));
        }
        let groups = match group {
            None => Vec::new(),
            Some(group) if group == point => {
                return Err(Error::config(
                    "`thousands_separator` must differ from `decimal_separator`",
                ));
            }
            Some(group) if group.is_alphanumeric() || matches!(group, '+' | '-') => {
                return Err(Error::config(
                    "`thousands_separator` cannot be a letter, digit or sign",
                ));
            }
            Some(group) => {
                let alikes = LOOK_ALIKES.into_iter().find(|alikes| alikes.contains(&group));
                alikes.unwrap_or(&[group]).iter().map(char::to_string).collect()
            }
        };
        let (keeps_digits, as_written) =
            (options.keep_digits || options.as_written, options.as_written);
        Ok(Self { point: point as u8, groups, keeps_digits, as_written })
    }

    /// Whether [`plain`](Self::plain) leaves ASCII as it is.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.point == b'.' && self.groups.is_empty()
    }

    /// Reads the usual spellings: a minus, digits in any groups of three and, if `FRACTION`, a
    /// point with more digits. `None` leaves the cell to [`plain`](Self::plain).
    #[inline(always)]
    pub fn quick<const FRACTION: bool>(&self, cell: Padded<'_>) -> Option<Short> {
        if self.keeps_digits && is_zero_padded(cell) {
            return None;
        }
        if (1..=8).contains(&cell.len())
            && let Some(short) = self.one_word::<FRACTION>(cell)
        {
            return Some(short);
        }
        self.any_length::<FRACTION>(cell)
    }

    /// Reads one to eight bytes with no groups, without a branch that depends on them.
    #[inline(always)]
    fn one_word<const FRACTION: bool>(&self, cell: Padded<'_>) -> Option<Short> {
        let word = u64::from_le_bytes(*cell.load(0));
        let negative = word as u8 == b'-';
        // The minus turns into a leading zero, and the last digit moves to the top byte.
        let zeros = ZEROS ^ (u64::from(negative) * u64::from(b'-' ^ b'0'));
        let mut values = (word ^ zeros) << (64 - 8 * cell.len());
        let (mut scale, mut has_point) = (0, false);
        if FRACTION {
            let others = above_nine(values);
            has_point = others != 0;
            let shift = (others | 1 << 63).trailing_zeros() - 7;
            scale = 7 - shift as usize / 8;
            // The point turns into zero, anything else into an overflow, and the digits before it
            // move up into its place.
            let wrong = (values >> shift) as u8 != self.point ^ b'0';
            let before = (1 << shift) - 1;
            let closed = (values & before) << 8 | values & (!before << 8) | u64::from(wrong) << 7;
            values = std::hint::select_unpredictable(has_point, closed, values);
        }
        let has_digit = cell.len() > usize::from(negative) + usize::from(has_point);
        (has_digit && above_nine(values) == 0).then(|| Short {
            negative,
            digits: join_digits(values),
            scale,
        })
    }

    #[inline(always)]
    fn any_length<const FRACTION: bool>(&self, cell: Padded<'_>) -> Option<Short> {
        let negative = *cell.first()? == b'-';
        let mut run = Run { cell, at: negative.into(), digits: 0, count: 0 };
        let first = run.take();
        while let Some(width) = self.group_at(&cell[run.at..]) {
            run.at += width;
            if !(1..=3).contains(&first) || cell[usize::from(negative)] == b'0' || run.take() != 3 {
                return None;
            }
        }
        let mut scale = 0;
        if FRACTION && cell.get(run.at) == Some(&self.point) {
            run.at += 1;
            scale = run.take();
        }
        let whole = run.at == cell.len() && (1..=19).contains(&run.count);
        whole.then_some(Short { negative, digits: run.digits, scale })
    }

    /// The length of the thousands separator that `text` starts with.
    #[inline]
    fn group_at(&self, text: &[u8]) -> Option<usize> {
        let starts = |group: &&String| {
            group.len() <= text.len()
                && group.bytes().zip(text).all(|(wanted, &byte)| wanted == byte)
        };
        self.groups.iter().find(starts).map(String::len)
    }

    /// `text` in ASCII digits, with `.` for the point and no groups. The rest is not checked.
    pub fn plain<'a>(&self, text: &'a [u8]) -> Result<Cow<'a, [u8]>, Reason> {
        let plain = self.unpunctuated(text)?;
        if self.keeps_digits && matches!(signed(&plain).1, [b'0', b'0'..=b'9', ..]) {
            return Err("has a leading zero, which a number would lose; use `type: string`".into());
        }
        Ok(plain)
    }

    fn unpunctuated<'a>(&self, text: &'a [u8]) -> Result<Cow<'a, [u8]>, Reason> {
        if self.is_plain() && text.is_ascii() {
            return Ok(text.into());
        }
        let mut plain = Vec::with_capacity(text.len());
        let mut cuts = Vec::new();
        for character in String::from_utf8_lossy(text).chars() {
            match character {
                _ if self.groups.iter().any(|group| group.starts_with(character)) => {
                    cuts.push(plain.len())
                }
                _ if character == self.point.into() => plain.push(b'.'),
                '.' => {
                    return Err("has a `.`, but the decimal separator is `,`; if it groups \
                                thousands, set `thousands_separator`"
                        .into());
                }
                '\u{2212}' => plain.push(b'-'),
                _ => plain.push(ascii(character).unwrap_or(b'?')),
            }
        }
        if cuts.is_empty() || is_grouped(&plain, &cuts) {
            return Ok(plain.into());
        }
        Err("not a number in groups of three digits; check `thousands_separator` and \
             `decimal_separator`"
            .into())
    }
}

/// Whether a zero that is not alone starts the digits of `cell`, after any minus.
#[inline(always)]
fn is_zero_padded(cell: Padded<'_>) -> bool {
    let word = u64::from_le_bytes(*cell.load(0));
    let sign = usize::from(word as u8 == b'-');
    let [first, second, ..] = (word >> (8 * sign)).to_le_bytes();
    (first == b'0') & second.is_ascii_digit() & (cell.len() > sign + 1)
}

/// Digits being gathered from a cell. `digits` is right while `count` is at most 19.
struct Run<'a> {
    cell: Padded<'a>,
    at: usize,
    digits: u64,
    count: usize,
}

impl Run<'_> {
    /// Takes the digits that come next, and returns how many there were.
    #[inline(always)]
    fn take(&mut self) -> usize {
        let start = self.at;
        loop {
            let bytes = *self.cell.load(self.at);
            let count = leading_digits(bytes).min(self.cell.len() - self.at);
            let values = (u64::from_le_bytes(bytes) ^ ZEROS).unbounded_shl(64 - 8 * count as u32);
            self.digits = self.digits.wrapping_mul(POWERS[count]).wrapping_add(join_digits(values));
            self.at += count;
            if count < 8 {
                self.count += self.at - start;
                return self.at - start;
            }
        }
    }
}

/// An ASCII character, or the ASCII digit for a digit of another script.
fn ascii(character: char) -> Option<u8> {
    if character.is_ascii() {
        return Some(character as u8);
    }
    let mut values = SCRIPT_ZEROS.iter().filter_map(|&zero| u32::from(character).checked_sub(zero));
    values.find(|&value| value < 10).map(|value| b'0' + value as u8)
}

/// Whether separators at `cuts` split the whole part of `plain` as in 1,234,567 or 12,34,567.
fn is_grouped(plain: &[u8], cuts: &[usize]) -> bool {
    let digits = signed(plain).1;
    let start = plain.len() - digits.len();
    let end = start + digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let by = |size| {
        (start + 1..=start + size).contains(&cuts[0])
            && cuts.windows(2).all(|pair| pair[1] - pair[0] == size)
    };
    !digits.starts_with(b"0") && cuts[cuts.len() - 1] + 3 == end && (by(3) || by(2))
}

/// Why `text`, which is not a number that the column takes, might be so. `otherwise` is the reason
/// when nothing in particular stands out.
pub(super) fn diagnose(text: &[u8], otherwise: &'static str) -> Reason {
    let numeric = |byte: &u8| byte.is_ascii_digit() || b"+-.,' ".contains(byte);
    let trimmed = text.trim_ascii();
    if trimmed.len() < text.len() && trimmed.iter().all(numeric) {
        PADDED.into()
    } else if text.iter().all(numeric) && text.iter().any(|byte| b",' ".contains(byte)) {
        "has a separator that the job does not name; set `thousands_separator` or `decimal_separator`".into()
    } else {
        otherwise.into()
    }
}

/// The reason for a value that only its spaces spoil.
pub(super) const PADDED: &str =
    "has spaces around it; trim them (in CSV, set `trim_if_not_quoted: true`)";
