//! Charsets that add codes of one or more bytes to ASCII.
//!
//! `encoding_rs` has the web's charsets, each of which merges several real ones: its Shift_JIS is
//! MS932, and its Latin-1 is windows-1252. So a charset here is one of those with amendments, which
//! is laid out in tables on first use.

use std::sync::OnceLock;

use encoding_rs::{EUC_JP, Encoding, GB18030, SHIFT_JIS};

use super::mark;
use crate::padded::push_prefix;

/// Gives the character of a code, whose bytes are a big-endian number, from the web's character.
pub(super) type Amendment = fn(u32, Option<char>) -> Option<char>;

/// The most bytes in a code.
const LONGEST: usize = 4;

pub(super) struct Table {
    base: &'static Encoding,
    amend: Amendment,
    /// By code of one or two bytes: the character in UTF-8, then its length, which is 0 for none.
    texts: OnceLock<Box<[[u8; 4]]>>,
    /// By character up to U+FFFF: its code of up to three bytes, or 0.
    codes: OnceLock<Box<[u32]>>,
}

impl Table {
    pub(super) const fn new(base: &'static Encoding, amend: Amendment) -> Self {
        Self { base, amend, texts: OnceLock::new(), codes: OnceLock::new() }
    }

    /// Appends the characters in `bytes` and returns how many it read. Unless `last`, it leaves a
    /// few that may be the start of a longer code.
    pub(super) fn decode(&self, bytes: &[u8], last: bool, text: &mut Vec<u8>) -> usize {
        let texts = self.texts.get_or_init(|| self.lay_out_texts());
        let end = if last { bytes.len() } else { bytes.len().saturating_sub(LONGEST - 1) };
        let mut at = 0;
        while at < end {
            at += copy_ascii(&bytes[at..end], text);
            while at < end && !bytes[at].is_ascii() {
                let first = usize::from(bytes[at]);
                let second = bytes.get(at + 1).map_or(0, |&byte| usize::from(byte));
                at += match (&texts[first], texts.get(first << 8 | second)) {
                    (entry @ [.., 1..=0xFF], _) => append(entry, 1, text),
                    (_, Some(entry @ [.., 1..=0xFF])) => append(entry, 2, text),
                    _ => self.decode_rare(&bytes[at..], text),
                };
            }
        }
        at
    }

    /// Decodes a code that is longer than two bytes, or bad, and returns its length.
    #[cold]
    fn decode_rare(&self, bytes: &[u8], text: &mut Vec<u8>) -> usize {
        let len = match bytes {
            _ if self.base.is_single_byte() => 1,
            [0x8F, 0x80..=0xFF, 0x80..=0xFF, ..] if self.base == EUC_JP => 3,
            [_, b'0'..=b'9', 0x80..=0xFF, b'0'..=b'9', ..] if self.base == GB18030 => 4,
            [_, 0x80..=0xFF, ..] => 2,
            // The next byte is ASCII, and may be a delimiter.
            _ => 1,
        };
        match self.character(&bytes[..len]) {
            Some(c) => text.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            None => mark(&bytes[..len], text),
        }
        len
    }

    /// Appends `text`, up to the first character that has no code.
    pub(super) fn encode(&self, mut text: &str, bytes: &mut Vec<u8>) -> Result<(), char> {
        let codes = self.codes.get_or_init(|| self.lay_out_codes());
        loop {
            let mut rest = text[copy_ascii(text.as_bytes(), bytes)..].chars();
            let Some(c) = rest.next() else { return Ok(()) };
            match codes.get(c as usize).map(|code| code.to_be_bytes()) {
                Some([0, 0, 0, only @ 1..=0xFF]) => bytes.push(only),
                Some([0, 0, first @ 1..=0xFF, second]) => bytes.extend([first, second]),
                Some([0, first @ 1..=0xFF, second, third]) => bytes.extend([first, second, third]),
                _ => bytes.extend(self.web_code(c).ok_or(c)?),
            }
            text = rest.as_str();
        }
    }

    /// The character that `code` stands for.
    fn character(&self, code: &[u8]) -> Option<char> {
        let text = self.base.decode_without_bom_handling_and_without_replacement(code);
        (self.amend)(number(code), text.and_then(|text| text.parse().ok()))
    }

    /// The web's code for `c`, if it stands for `c` here too.
    fn web_code(&self, c: char) -> Option<Vec<u8>> {
        let code = self.base.encode(c.encode_utf8(&mut [0; 4])).0.into_owned();
        (self.character(&code) == Some(c)).then_some(code)
    }

    /// The codes of one and two bytes beyond ASCII, with their characters.
    fn short_codes(&self) -> impl Iterator<Item = (u32, char)> {
        let entry = |code: &[u8]| Some((number(code), self.character(code)?));
        let firsts = (0x80..=0xFF).filter(|_| !self.base.is_single_byte());
        let pairs = firsts.flat_map(|first| (0x40..=0xFE).map(move |second| [first, second]));
        let singles = (0x80..=0xFF).filter_map(move |byte| entry(&[byte]));
        singles.chain(pairs.filter_map(move |pair| entry(&pair)))
    }

    fn lay_out_texts(&self) -> Box<[[u8; 4]]> {
        let mut texts = vec![[0; 4]; if self.base.is_single_byte() { 1 << 8 } else { 1 << 16 }];
        for (code, c) in self.short_codes().filter(|(_, c)| c.len_utf8() < 4) {
            let entry = &mut texts[code as usize];
            entry[3] = c.encode_utf8(entry).len() as u8;
        }
        texts.into()
    }

    fn lay_out_codes(&self) -> Box<[u32]> {
        let mut codes = vec![0; 1 << 16];
        let rows = (0xA1..=0xFE).filter(|_| self.base == EUC_JP);
        let triples = rows.flat_map(|row| (0xA1..=0xFE).map(move |cell| [0x8F, row, cell]));
        let triples = triples.filter_map(|code| Some((number(&code), self.character(&code)?)));
        for (code, c) in triples.chain(self.short_codes()) {
            if let Some(slot) = codes.get_mut(c as usize) {
                let usual = (*slot != 0).then(|| self.web_code(c)).flatten();
                *slot = usual.map_or(code, |usual| number(&usual));
            }
        }
        if self.base == SHIFT_JIS || self.base == EUC_JP {
            // These codes are the yen sign and the overline in Japan's own ASCII.
            (codes['¥' as usize], codes['‾' as usize]) = (0x5C, 0x7E);
        }
        codes.into()
    }
}

fn number(code: &[u8]) -> u32 {
    code.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// Appends the ASCII that `from` starts with, and returns its length.
#[inline]
fn copy_ascii(from: &[u8], to: &mut Vec<u8>) -> usize {
    if !from.first().is_some_and(u8::is_ascii) {
        return 0;
    }
    let len = Encoding::ascii_valid_up_to(from);
    to.extend_from_slice(&from[..len]);
    len
}

/// Appends an entry of [`Table::texts`], and returns the length of its code.
#[inline]
fn append(entry: &[u8; 4], code_len: usize, text: &mut Vec<u8>) -> usize {
    push_prefix(entry, entry[3].into(), text);
    code_len
}
