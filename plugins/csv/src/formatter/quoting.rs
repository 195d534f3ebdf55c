//! Turns a column of values into a column of fields.

use bulk_core::{Result, Type, convert::Texts};

use super::{CsvFormatter, QuotePolicy};
use crate::{
    Newline,
    parser::dialect::starts_with,
    simd::{Kernel, Level, Vectors},
};

const BOM: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Quoting {
    policy: QuotePolicy,
    delimiter: String,
    quote: String,
    escape: String,
    null: String,
    /// What is written for null, which differs where that would leave an empty line.
    null_field: String,
    newline: Option<Newline>,
    /// The first bytes of whatever a value cannot simply be copied with.
    marks: [u8; 4],
    /// Whether a number or a boolean can hold one of `marks`.
    marks_numbers: bool,
    level: Level,
}

impl Quoting {
    /// The quoting of rows that have `width` columns.
    pub(super) fn new(options: &CsvFormatter, width: usize) -> Result<Self> {
        // An empty text arrives as NUL.
        let given = |mark: Option<char>| mark.filter(|&mark| mark != '\0');
        let (policy, delimiter) = (options.quote_policy, *options.delimiter);
        let quote = given(options.quote).unwrap_or('"');
        let never = policy == QuotePolicy::None;
        let escape = given(options.escape).unwrap_or(if never { '\\' } else { quote });
        if delimiter == quote && !never {
            return Err(options.delimiter.error("the delimiter and the quote must differ"));
        }
        let marks = match policy {
            QuotePolicy::Minimal => [delimiter, quote, '\r', '\n'],
            QuotePolicy::All => [escape, quote, '\r', '\n'],
            QuotePolicy::None => [delimiter, delimiter, '\r', '\n'],
        };
        let null = Option::clone(&options.null_string).unwrap_or_default();
        if null.contains([delimiter, '\r', '\n']) {
            let message = "a null is never quoted, so it cannot hold the delimiter or a line break";
            return Err(options.null_string.error(message));
        }
        let vanishes = width == 1 && null.is_empty() && !never;
        Ok(Self {
            policy,
            delimiter: delimiter.into(),
            quote: quote.into(),
            escape: escape.into(),
            null_field: if vanishes { [quote; 2].iter().collect() } else { null.clone() },
            null,
            newline: options.newline_in_field,
            marks: marks.map(|mark| mark.to_string().as_bytes()[0]),
            marks_numbers: marks.iter().any(|&it| it.is_ascii_alphanumeric() || "+-.".contains(it)),
            level: Level::best(),
        })
    }

    /// All that may be written besides values.
    pub(super) fn own_text(&self) -> String {
        format!("{}{}{}{}", self.delimiter, self.quote, self.escape, self.null)
    }

    /// The fields for the printed values of a column of `ty`, which may start a file if `leads`.
    pub(super) fn fields(&self, texts: Texts, ty: Type, leads: bool) -> Texts {
        let is_number = matches!(ty, Type::Boolean | Type::Long | Type::Double | Type::Decimal(_));
        let mut rows = Vec::new();
        if !is_number || self.marks_numbers {
            rows = texts.rows_with(|bytes| self.level.run(FindAny { marks: self.marks, bytes }));
        }
        let texts = match self.policy {
            QuotePolicy::Minimal => {
                if !is_number || !self.null.is_empty() {
                    rows.extend(texts.rows_equal_to(self.null.as_bytes()));
                }
                if leads && !is_number {
                    rows.extend(texts.rows_with(|bytes| memchr::memmem::find(bytes, BOM)));
                }
                rows.sort();
                rows.dedup();
                texts.patch(&rows, |value, out| self.quote_if_needed(value, leads, out))
            }
            QuotePolicy::All => match *self.quote.as_bytes() {
                [quote] => texts.patch(&rows, |value, out| self.escape(value, out)).quote(quote),
                _ => {
                    let rows: Vec<_> = (0..texts.len()).collect();
                    texts.patch(&rows, |value, out| self.quote(value, out))
                }
            },
            QuotePolicy::None => texts.patch(&rows, |value, out| self.escape(value, out)),
        };
        texts.fill_nulls(self.null_field.as_bytes())
    }

    /// Appends a value that was picked by a search, which may have matched part of a character.
    fn quote_if_needed(&self, value: &[u8], leads: bool, out: &mut Vec<u8>) {
        let marks = [self.delimiter.as_bytes(), self.quote.as_bytes()];
        let is_special = |at: usize| {
            matches!(value[at], b'\r' | b'\n')
                || marks.iter().any(|it| starts_with(&value[at..], it))
        };
        let is_certain = !leads && self.marks.is_ascii();
        // A reader would take a leading U+FEFF for a byte order mark, and drop it.
        if is_certain
            || value == self.null.as_bytes()
            || leads && value.starts_with(BOM)
            || (0..value.len()).any(is_special)
        {
            self.quote(value, out);
        } else {
            out.extend_from_slice(value);
        }
    }

    fn quote(&self, value: &[u8], out: &mut Vec<u8>) {
        out.extend(self.quote.bytes());
        self.escape(value, out);
        out.extend(self.quote.bytes());
    }

    /// Appends `value` as it stands between quotes, or under [`QuotePolicy::None`] alone.
    fn escape(&self, mut value: &[u8], out: &mut Vec<u8>) {
        let bare = self.policy == QuotePolicy::None;
        let special = if bare { self.delimiter.as_bytes() } else { self.quote.as_bytes() };
        let escape = self.escape.as_bytes();
        let marks = [special[0], escape[0], b'\r', b'\n'];
        while let Some(at) = self.level.run(FindAny { marks, bytes: value }) {
            out.extend_from_slice(&value[..at]);
            let rest = &value[at..];
            let (len, escaped) = match rest {
                _ if starts_with(rest, special) => (special.len(), true),
                [b'\r', b'\n', ..] => (2, bare),
                [b'\r' | b'\n', ..] => (1, bare),
                // Left alone, this escape would take the quote or escape after it for data.
                _ if !bare && starts_with(rest, escape) => {
                    let after = &rest[escape.len()..];
                    let pairs = [special, escape].iter().any(|it| starts_with(after, it));
                    (escape.len(), pairs || after.is_empty())
                }
                _ => (1, false),
            };
            if escaped {
                out.extend(escape.iter().copied());
            }
            let newline = self.newline.filter(|_| matches!(rest[0], b'\r' | b'\n'));
            out.extend(newline.map_or(&rest[..len], |it| it.as_str().as_bytes()).iter().copied());
            value = &rest[len..];
        }
        out.extend_from_slice(value);
    }
}

/// Finds the first of `bytes` that is one of `marks`.
struct FindAny<'a> {
    marks: [u8; 4],
    bytes: &'a [u8],
}

impl Kernel for FindAny<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, vectors: impl Vectors) -> Option<usize> {
        let (blocks, rest) = self.bytes.as_chunks();
        let [a, b, c, d] = self.marks;
        for (index, block) in blocks.iter().enumerate() {
            let found = vectors.equal(block, a) | vectors.equal(block, b);
            let found = found | vectors.equal(block, c) | vectors.equal(block, d);
            if found != 0 {
                return Some(64 * index + found.trailing_zeros() as usize);
            }
        }
        let found = rest.iter().position(|&it| (it == a) | (it == b) | (it == c) | (it == d))?;
        Some(64 * blocks.len() + found)
    }
}
