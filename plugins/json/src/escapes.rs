//! Backslashes that start no valid escape.

use bulk_core::{PluginTask, json::escape_len};

/// What to do with a backslash in a string that starts no valid escape, as in `50\%`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PluginTask)]
#[task(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum InvalidEscapes {
    /// It is a syntax error.
    #[default]
    Passthrough,
    /// Drop the backslash.
    Unescape,
    /// Drop the backslash and the character after it.
    Skip,
}

impl InvalidEscapes {
    pub(crate) fn are_allowed(self) -> bool {
        self != Self::Passthrough
    }

    /// `text` with only valid escapes.
    pub(crate) fn repair(self, mut text: &[u8]) -> Vec<u8> {
        let mut repaired = Vec::with_capacity(text.len());
        while let Some(at) = memchr::memchr(b'\\', text) {
            let (kept, dropped) = match escape_len(&text[at..]) {
                Some(len) => (len, 0),
                None if self == Self::Skip => {
                    let rest = text[at + 1..].iter().skip(1);
                    (0, 2 + rest.take_while(|&&byte| byte & 0xc0 == 0x80).count())
                }
                None => (0, 1),
            };
            repaired.extend_from_slice(&text[..at + kept]);
            text = text.get(at + kept + dropped..).unwrap_or_default();
        }
        repaired.extend_from_slice(text);
        repaired
    }
}
