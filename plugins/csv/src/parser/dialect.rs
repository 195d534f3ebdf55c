//! The rules by which a text falls into lines, fields and values.

use std::ops::Range;

use bulk_core::padded::PaddedBuf;
use memchr::{memchr2, memchr2_iter};

use crate::Newline;

/// How a file spells its records.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    /// Never empty.
    pub(crate) delimiter: String,
    pub(crate) quote: Option<Mark>,
    /// Never the quote, and never set without one.
    pub(crate) escape: Option<Mark>,
    /// Whether spaces around a field are dropped.
    pub(crate) trim: bool,
    /// Whether a quote closes only right before a delimiter or a line end.
    pub(crate) stray_quotes: bool,
    /// Never empty.
    pub(crate) comment: Option<String>,
    /// The only break that ends a line, if not all do.
    pub(crate) line_end: Option<Newline>,
}

impl Default for Dialect {
    /// RFC 4180.
    fn default() -> Self {
        Self {
            delimiter: ",".into(),
            quote: Some('"'.into()),
            escape: None,
            trim: false,
            stray_quotes: false,
            comment: None,
            line_end: None,
        }
    }
}

impl Dialect {
    /// The length of the line end at `at`, if one starts there.
    #[inline]
    pub(crate) fn line_end_at(&self, text: &[u8], at: usize) -> Option<usize> {
        let (found, len) = match text[at..] {
            [b'\r', b'\n', ..] => (Newline::Crlf, 2),
            [b'\r', ..] => (Newline::Cr, 1),
            [b'\n', ..] if self.line_end.is_some() && text[..at].ends_with(b"\r") => return None,
            [b'\n', ..] => (Newline::Lf, 1),
            _ => return None,
        };
        self.line_end.is_none_or(|only| only == found).then_some(len)
    }

    /// Whether a delimiter or a line end starts at `at`.
    #[inline]
    pub(super) fn separates(&self, text: &[u8], at: usize) -> bool {
        starts_with(&text[at..], self.delimiter.as_bytes()) || self.line_end_at(text, at).is_some()
    }

    /// The first line end from `from` on, whatever the quotes say.
    pub(crate) fn next_line_end(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        let mut breaks = memchr2_iter(b'\r', b'\n', &text[from..]).map(|found| from + found);
        breaks.find_map(|at| Some(at..at + self.line_end_at(text, at)?))
    }

    /// What stands between the quotes of a sound `field`, if it is quoted.
    pub(crate) fn inside_quotes<'a>(&self, field: &'a [u8]) -> Option<&'a [u8]> {
        let quote = self.quote.as_ref()?.bytes();
        let rest = self.trimmed(field).strip_prefix(quote)?;
        trim_end(rest).strip_suffix(quote)
    }

    /// Appends the value of a sound `field`.
    pub(crate) fn unquote(&self, field: &[u8], value: &mut PaddedBuf) {
        let (Some(mut rest), Some(quote)) = (self.inside_quotes(field), &self.quote) else {
            return value.extend_from_slice(self.trimmed(field));
        };
        let (quote, escape) = (quote.bytes(), self.escape.as_ref().unwrap_or(quote).bytes());
        let pairs = [(quote, quote), (escape, quote), (escape, escape)];
        while let Some(at) = memchr2(quote[0], escape[0], rest) {
            let pair = pairs.iter().find(|(first, second)| {
                starts_with(&rest[at..], first) && starts_with(&rest[at + first.len()..], second)
            });
            let (dropped, kept) =
                pair.map_or((0, 1), |(first, second)| (first.len(), second.len()));
            // In either case the text goes on with the character that is kept.
            value.extend_from_slice(&rest[..at]);
            value.extend_from_slice(&rest[at + dropped..][..kept]);
            rest = &rest[at + dropped + kept..];
        }
        value.extend_from_slice(rest);
    }

    /// Whether a sound `field` holds nothing but white space.
    pub(crate) fn is_blank(&self, field: &[u8]) -> bool {
        self.inside_quotes(field).unwrap_or(field).trim_ascii().is_empty()
    }

    fn trimmed<'a>(&self, field: &'a [u8]) -> &'a [u8] {
        if self.trim { trim_end(&field[spaces(field.iter())..]) } else { field }
    }
}

/// A quote or an escape: one character, in UTF-8.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mark(Box<[u8]>);

impl Mark {
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The character, if it is ASCII.
    pub(crate) fn byte(&self) -> Option<u8> {
        (self.0.len() == 1).then(|| self.0[0])
    }
}

impl From<char> for Mark {
    fn from(mark: char) -> Self {
        Self(mark.to_string().into_bytes().into())
    }
}

/// Like the method of slices, without a call to compare what is nearly always one byte.
#[inline]
pub(crate) fn starts_with(text: &[u8], mark: &[u8]) -> bool {
    text.len() >= mark.len() && mark.iter().zip(text).all(|(wanted, found)| wanted == found)
}

/// How many spaces `bytes` starts with.
#[inline]
pub(crate) fn spaces<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes.take_while(|&&byte| byte == b' ').count()
}

fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.len() - spaces(text.iter().rev())]
}
