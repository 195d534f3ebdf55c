//! UTF-16 and UTF-32.

use encoding_rs::mem;

use super::mark;

/// A form of Unicode whose units are wider than a byte.
#[derive(Clone, Copy)]
pub(super) enum Wide {
    Utf16(Order),
    Utf32(Order),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Big,
    Little,
}

impl Order {
    /// Turns a unit's bytes from this order to little-endian, or back.
    #[inline]
    fn arrange<const N: usize>(self, mut unit: [u8; N]) -> [u8; N] {
        if self == Self::Big {
            unit.reverse();
        }
        unit
    }
}

impl Wide {
    /// Appends the whole characters in `bytes`, and returns how many bytes they have.
    pub(super) fn decode(self, bytes: &[u8], text: &mut Vec<u8>) -> usize {
        match self {
            Self::Utf16(order) => decode_utf16(order, bytes.as_chunks().0, text),
            Self::Utf32(order) => {
                let (units, rest) = bytes.as_chunks();
                for unit in units {
                    match char::from_u32(u32::from_le_bytes(order.arrange(*unit))) {
                        Some(c) => text.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                        None => mark(unit, text),
                    }
                }
                bytes.len() - rest.len()
            }
        }
    }

    pub(super) fn encode(self, text: &str, bytes: &mut Vec<u8>) {
        match self {
            Self::Utf16(order) => {
                let mut units = vec![0; text.len()];
                let count = mem::convert_str_to_utf16(text, &mut units);
                let pairs = units[..count].iter().map(|unit| order.arrange(unit.to_le_bytes()));
                bytes.extend_from_slice(pairs.collect::<Vec<_>>().as_flattened());
            }
            Self::Utf32(order) => {
                bytes.extend(text.chars().flat_map(|c| order.arrange(u32::from(c).to_le_bytes())));
            }
        }
    }
}

fn decode_utf16(order: Order, pairs: &[[u8; 2]], text: &mut Vec<u8>) -> usize {
    let mut units: Vec<u16> =
        pairs.iter().map(|&it| u16::from_le_bytes(order.arrange(it))).collect();
    // The second half of a surrogate pair may be still to come.
    units.pop_if(|unit| (0xD800..0xDC00).contains(unit));
    let mut at = 0;
    while at < units.len() {
        let valid = &units[at..at + mem::utf16_valid_up_to(&units[at..])];
        let start = text.len();
        text.resize(start + 3 * valid.len(), 0);
        let len = mem::convert_utf16_to_utf8(valid, &mut text[start..]);
        text.truncate(start + len);
        at += valid.len();
        if at < units.len() {
            mark(&pairs[at], text);
            at += 1;
        }
    }
    2 * at
}
