//! The separators of a column of numbers, and the type that keeps every digit.

use std::{borrow::Cow, iter};

use crate::convert::TextOptions;

/// How numbers are punctuated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Separators {
    pub point: char,
    pub group: Option<char>,
}

impl Separators {
    pub const PLAIN: Self = Self { point: '.', group: None };

    /// The pairs that may be tried, given the seed's thousands separator.
    pub fn all(given: &TextOptions) -> impl Iterator<Item = Self> {
        let usual =
            [',', '.', ' ', '\''].into_iter().filter(|_| given.thousands_separator.is_none());
        let groups = iter::once(None).chain(usual.chain(given.thousands_separator).map(Some));
        groups.flat_map(|group| ['.', ','].map(|point| Self { point, group }))
    }

    /// Whether `cell` is a number with some separators.
    pub fn any_reads(cell: &str, given: &TextOptions) -> bool {
        Self::all(given).any(|it| it.plain(cell).is_some())
    }

    /// Those that read all of `cells`, have no separator to spare, and agree with `given`. There
    /// are two if the cells are like `1.234`.
    pub fn fitting(cells: &[&str], given: &TextOptions) -> Vec<Self> {
        let marks = cells.concat();
        let agrees = |it: &Self| {
            let is_other = given.decimal_separator.is_some_and(|point| point != it.point)
                || given.thousands_separator == Some(it.point);
            it.group != Some(it.point)
                && (it.group.is_none() || it.group != given.decimal_separator)
                && !(is_other && marks.contains(it.point))
        };
        let is_needed = |it: &Self| {
            let (has_point, has_group) =
                (marks.contains(it.point), marks.contains(|c| it.is_group(c)));
            (it.point == '.' || it.group == Some('.') || has_point)
                && (it.group.is_none() || has_group && (has_point || !it.are_codes(cells)))
        };
        let fits = |it: &Self| cells.iter().all(|cell| it.plain(cell).is_some());
        Self::all(given).filter(|it| agrees(it) && is_needed(it) && fits(it)).collect()
    }

    /// Whether whole numbers in groups are more likely phone numbers or network addresses.
    fn are_codes(self, cells: &[&str]) -> bool {
        let groups = |cell: &str| cell.matches(|c| self.is_group(c)).count();
        let all_alike = cells.iter().all(|cell| groups(cell) == groups(cells[0]));
        matches!(self.group, Some(' ' | '.')) && all_alike && groups(cells[0]) > 1
    }

    fn is_group(self, c: char) -> bool {
        match self.group {
            Some(' ') => matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}'),
            Some('\'') => matches!(c, '\'' | '\u{2019}'),
            group => group == Some(c),
        }
    }

    /// A number with `.` as its point and no groups. One with a leading zero is a code, not a number.
    pub fn plain(self, cell: &str) -> Option<Cow<'_, str>> {
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let size = unsigned(cell);
        let is_whole = is_digits(size) && !size.starts_with('0');
        if is_whole || matches!(size, "NaN" | "Infinity") {
            return Some(cell.into());
        }
        let (mantissa, exponent) = size.split_once(['e', 'E']).unwrap_or((size, "0"));
        let (whole, fraction) = mantissa.split_once(self.point).unwrap_or((mantissa, "0"));
        let is_grouped = || {
            let groups: Vec<_> = whole.split(|c| self.is_group(c)).collect();
            let [first, middle @ .., last] = &groups[..] else { return false };
            let all_of = |len| middle.iter().all(|group| group.len() == len);
            groups.iter().all(|group| is_digits(group))
                && last.len() == 3
                && (first.len() <= 3 && all_of(3) || first.len() <= 2 && all_of(2))
        };
        let is_sound = is_digits(fraction)
            && is_digits(unsigned(exponent))
            && (whole == "0" || !whole.starts_with('0'))
            && (is_digits(whole) || whole.is_empty() && !mantissa.is_empty() || is_grouped());
        is_sound.then(|| match self == Self::PLAIN {
            true => cell.into(),
            false => cell.replace(|c| self.is_group(c), "").replace(self.point, ".").into(),
        })
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

/// The types to try in turn for `numbers`, which are [plain](Separators::plain). Identifiers have
/// none.
///
/// `as_text` says that they come from text, where `1.10` differs from `1.1` and `12e3` may be a code.
pub(super) fn types_of(numbers: &[Cow<'_, str>], as_text: bool) -> &'static [&'static str] {
    let any = |test: fn(&str) -> bool| numbers.iter().any(|number| test(number));
    if !any(|it| it.contains(['.', 'e', 'E', 'N', 'I'])) {
        let are_phones = any(|it| it.starts_with('+')) && !any(|it| it.starts_with('-'));
        return if are_phones { &[] } else { &["long"] };
    }
    let is_surely_real = any(|it| unsigned(it).contains(['.', '+', '-', 'N', 'I']));
    if !any(|it| it.contains(|c: char| c.is_ascii_digit())) || as_text && !is_surely_real {
        return &[];
    }
    let pads = |it: &str| it.ends_with('0') && it.split_once('.').is_some_and(|it| it.1.len() > 1);
    let keeps_zeros = as_text && any(pads) && !any(|it| it.contains(['e', 'E', 'N', 'I']));
    if keeps_zeros { &["decimal"] } else { &["double", "decimal"] }
}
