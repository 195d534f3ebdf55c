//! A zone as it is written inside a value.

use std::borrow::Cow;

use super::{Zone, names};

const MAX_OFFSET: i32 = 18 * 3600;
/// No name in words is longer than this.
const LONGEST_PHRASE: usize = 64;

/// The zone at the start of `text`, and its length in bytes.
pub fn read(text: &[u8]) -> Option<(Cow<'static, Zone>, usize)> {
    if let Some((offset, len)) = offset(text) {
        return Some((Cow::Owned(Zone::fixed(offset?)), len));
    }
    let word = run(text, u8::is_ascii_alphabetic);
    match phrase_len(text, word.len()) {
        Some(len) => Some((Cow::Owned(Zone::fixed(names::phrase(&text[..len])?)), len)),
        None => Some((Cow::Borrowed(names::word(word)?), word.len())),
    }
}

/// The length of a name that ends in `standard time`, `daylight time` or `dst`.
fn phrase_len(text: &[u8], first_word: usize) -> Option<usize> {
    let text = &text[..text.len().min(LONGEST_PHRASE)];
    let words = run(text, |&byte| byte.is_ascii_alphabetic() || byte == b'.' || byte == b' ');
    let ends_with = |end: usize, suffix: &[u8]| {
        end >= suffix.len()
            && words.get(end - suffix.len()..end).is_some_and(|at| at.eq_ignore_ascii_case(suffix))
            && !words.get(end).is_some_and(u8::is_ascii_alphabetic)
    };
    (first_word + 14..=words.len())
        .find(|&end| ends_with(end, b" standard time") || ends_with(end, b" daylight time"))
        .or(Some(first_word + 4).filter(|&end| ends_with(end, b" dst")))
}

/// The numeric offset at the start of `text`, in seconds unless out of range, and its length.
pub fn offset(text: &[u8]) -> Option<(Option<i32>, usize)> {
    let prefix = run(text, u8::is_ascii_alphabetic);
    if ![&b""[..], b"GMT", b"UTC", b"UT"].iter().any(|name| prefix.eq_ignore_ascii_case(name)) {
        return None;
    }
    let mut rest = &text[prefix.len()..];
    let sign = if rest.starts_with(b"-") { -1 } else { 1 };
    let first = digits_after(b"+-", &mut rest)?;
    let seconds = if let Some(minutes) = digits_after(b":", &mut rest) {
        clock(first, minutes, digits_after(b":", &mut rest).unwrap_or_default())
    } else if first.len() > 2 {
        let (hours, parts) = first.split_at(2 - first.len() % 2);
        clock(hours, &parts[..2], &parts[2..])
    } else {
        let fraction = digits_after(b".,", &mut rest).unwrap_or_default();
        let seconds = fraction.iter().rfold(0, |sum, digit| (sum + value(&[*digit]) * 3600) / 10);
        Some(value(first) * 3600 + seconds)
    };
    let offset = seconds.filter(|&seconds| seconds <= MAX_OFFSET).map(|seconds| sign * seconds);
    Some((offset, text.len() - rest.len()))
}

fn clock(hours: &[u8], minutes: &[u8], seconds: &[u8]) -> Option<i32> {
    [hours, minutes, seconds].into_iter().try_fold(0, |total, part| {
        (part.len() <= 2 && value(part) < 60).then(|| total * 60 + value(part))
    })
}

/// Takes one of `marks` and the digits after it, if both are there.
fn digits_after<'a>(marks: &[u8], text: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (_, rest) = text.split_first().filter(|(mark, _)| marks.contains(mark))?;
    let digits = Some(run(rest, u8::is_ascii_digit)).filter(|digits| !digits.is_empty())?;
    *text = &rest[digits.len()..];
    Some(digits)
}

fn value(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0'))
}

fn run(text: &[u8], belongs: impl Fn(&u8) -> bool) -> &[u8] {
    &text[..text.iter().take_while(|byte| belongs(byte)).count()]
}
