//! Charsets, under the names and with the mappings that Java gives them.
//!
//! Nothing is ever replaced. A character that does not encode is an error, and a byte that does not
//! decode travels on as invalid UTF-8, so that only the record that holds it is bad.

mod catalog;
mod stream;
mod table;
#[cfg(test)]
mod tests;
mod wide;

use std::{borrow::Cow, fmt, io::Read};

use catalog::{Definition, Scheme};

use crate::{BadValue, config::FromText};

/// A byte that does not decode comes out as one of these, which UTF-8 never has, and then the byte
/// with its top bit set. The low bit here is the byte's own top bit.
const MARK: u8 = 0xFE;

/// A character encoding.
#[derive(Clone, Copy)]
pub struct Charset(&'static Definition);

impl Charset {
    /// UTF-8, which is read as it is.
    pub const UTF_8: Self = Self(&catalog::UTF_8);

    /// The charset that has this name or alias. Letter case, `-` and `_` do not matter.
    pub fn named(name: &str) -> Option<Self> {
        catalog::find(name).map(Self)
    }

    /// The name to write in a job.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The charset that a file's byte order mark declares, if `first` starts with one.
    pub fn of_bom(first: &[u8]) -> Option<Self> {
        Some(Self(match first {
            [0xEF, 0xBB, 0xBF, ..] => &catalog::UTF_8,
            [0xFF, 0xFE, 0, 0, ..] => &catalog::UTF_32LE,
            [0, 0, 0xFE, 0xFF, ..] => &catalog::UTF_32BE,
            [0xFF, 0xFE, ..] => &catalog::UTF_16LE,
            [0xFE, 0xFF, ..] => &catalog::UTF_16BE,
            _ => return None,
        }))
    }

    /// The form of Unicode of a file that starts with a byte order mark or, as JSON does, with an
    /// ASCII character.
    pub fn of_unicode(first: &[u8]) -> Self {
        Self::of_bom(first).unwrap_or(Self(match first {
            [1..=0xFF, 0, 0, 0, ..] => &catalog::UTF_32LE,
            [0, 0, 0, 1..=0xFF, ..] => &catalog::UTF_32BE,
            [1..=0xFF, 0, ..] => &catalog::UTF_16LE,
            [0, 1..=0xFF, ..] => &catalog::UTF_16BE,
            _ => &catalog::UTF_8,
        }))
    }

    /// The charset of a file that is said to be in this one and starts with `first`. A byte order
    /// mark has the last word.
    pub fn of_file(self, first: &[u8]) -> Self {
        Self::of_bom(first).unwrap_or(self)
    }

    /// Whether decoding can start after any byte below `0x30`, so that a file can be decoded in
    /// parts.
    pub fn extends_ascii(self) -> bool {
        !matches!(self.0.scheme, Scheme::Wide(_))
    }

    /// Reads `bytes` as UTF-8. Those that do not decode come out as invalid UTF-8.
    pub fn decoder<'a>(self, bytes: Box<dyn Read + Send + 'a>) -> Box<dyn Read + Send + 'a> {
        if self == Self::UTF_8 { bytes } else { Box::new(stream::Decoder::new(self, bytes)) }
    }

    /// `bytes` as UTF-8. Those that do not decode come out as invalid UTF-8.
    pub fn decode(self, bytes: &[u8]) -> Vec<u8> {
        let mut text = Vec::new();
        self.decode_part(bytes, true, &mut text);
        text
    }

    /// Appends the whole characters in `bytes`, or all if `last`, and returns how many it read.
    fn decode_part(self, bytes: &[u8], last: bool, text: &mut Vec<u8>) -> usize {
        let read = match &self.0.scheme {
            Scheme::Utf8 => {
                text.extend_from_slice(bytes);
                bytes.len()
            }
            Scheme::Wide(form) => form.decode(bytes, text),
            Scheme::Table(table) => table.decode(bytes, last, text),
        };
        if !last {
            return read;
        }
        mark(&bytes[read..], text);
        bytes.len()
    }

    /// The bytes that [`decoder`](Self::decoder) made `text` from. A character that has two codes
    /// comes back as the usual one.
    pub fn original(self, text: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::UTF_8 {
            return Cow::Borrowed(text);
        }
        Cow::Owned(unmark(text, |valid, bytes| {
            // What was decoded encodes, and any other text is none of the original.
            let _ = self.encode(valid, bytes);
        }))
    }

    /// What is wrong with decoded `text` that is not UTF-8.
    pub fn undecodable(self, text: &[u8]) -> BadValue {
        let is_windows =
            || str::from_utf8(&Self(&catalog::MS932).decode(&self.original(text))).is_ok();
        let reason = if self == Self(&catalog::SHIFT_JIS) && is_windows() {
            "the text has a character that Shift_JIS lacks and MS932 has; set `charset: MS932`"
                .into()
        } else {
            format!("the text is not valid {self}; set `charset` to the charset of the file")
        };
        if self == Self::UTF_8 {
            return BadValue::new(text, reason);
        }
        BadValue::new(unmark(text, |valid, shown| shown.extend(valid.bytes())), reason)
    }

    /// The bytes that start a file: a byte order mark for `UTF-16`, and for most charsets none.
    pub fn bom(self) -> &'static [u8] {
        self.0.bom
    }

    /// Appends `text` in this charset, up to the first character that it lacks, which is the error.
    pub fn encode(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), char> {
        match &self.0.scheme {
            Scheme::Utf8 => bytes.extend_from_slice(text.as_bytes()),
            Scheme::Wide(form) => form.encode(text, bytes),
            Scheme::Table(table) => table.encode(text, bytes)?,
        }
        Ok(())
    }

    /// What is wrong with `text`, if it does not encode.
    pub fn unencodable(self, text: &str) -> Option<BadValue> {
        let lacked = self.encode(text, &mut Vec::new()).err()?;
        let windows = Self(&catalog::MS932);
        let fits =
            self == Self(&catalog::SHIFT_JIS) && windows.encode(text, &mut Vec::new()).is_ok();
        let (code, better) = (u32::from(lacked), if fits { windows } else { Self::UTF_8 });
        let reason = format!("{self} has no character U+{code:04X}; set `charset: {better}`");
        Some(BadValue::new(text, reason))
    }
}

/// Appends `bytes`, which do not decode, to decoded text.
fn mark(bytes: &[u8], text: &mut Vec<u8>) {
    text.extend(bytes.iter().flat_map(|byte| [MARK | byte >> 7, byte | 0x80]));
}

/// Takes the marks off the bytes that did not decode, and lets `append` add the text between them.
fn unmark(mut text: &[u8], append: impl Fn(&str, &mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(chunk) = text.utf8_chunks().next() {
        append(chunk.valid(), &mut bytes);
        text = match &text[chunk.valid().len()..] {
            [mark @ MARK..=0xFF, byte, rest @ ..] => {
                bytes.push(mark << 7 | byte & 0x7F);
                rest
            }
            rest => {
                bytes.extend(chunk.invalid());
                &rest[chunk.invalid().len()..]
            }
        };
    }
    bytes
}

impl Default for Charset {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl PartialEq for Charset {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Charset {}

impl fmt::Display for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromText for Charset {
    const EXPECTED: &'static str = "a charset such as UTF-8, UTF-16, MS932, EUC-JP or windows-1252";

    fn from_text(text: &str) -> Result<Self, String> {
        Self::named(text)
            .ok_or_else(|| format!("unknown charset `{text}`; expected {}", Self::EXPECTED))
    }
}
