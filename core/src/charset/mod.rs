//! Charsets.

use std::{borrow::Cow, io::Read};

/// A character encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Charset;

impl Charset {
    /// UTF-8, which is read as it is.
    pub const UTF_8: Self = Self;

    /// Whether decoding can start after any byte below `0x30`, so that a file can be decoded in
    /// parts.
    pub fn extends_ascii(self) -> bool {
        true
    }

    /// Reads `bytes` as UTF-8. Those that do not decode come out as invalid UTF-8.
    pub fn decoder<'a>(self, bytes: Box<dyn Read + Send + 'a>) -> Box<dyn Read + Send + 'a> {
        bytes
    }

    /// The bytes that [`decoder`](Self::decoder) made `text` from.
    pub fn original(self, text: &[u8]) -> Cow<'_, [u8]> {
        Cow::Borrowed(text)
    }
}
