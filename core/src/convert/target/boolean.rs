//! To boolean.

use arrow_array::BooleanArray;
use arrow_buffer::{BooleanBuffer, NullBuffer};

use super::Target;
use crate::{
    Error, Result,
    convert::{Exact, Reason, TextOptions, exact::Excess, numerals::PADDED},
    padded::Padded,
    page::Values,
};

const TRUE: [&str; 6] = ["true", "t", "yes", "y", "on", "1"];
const FALSE: [&str; 6] = ["false", "f", "no", "n", "off", "0"];

pub(in crate::convert) struct ToBoolean {
    /// In lower case, the job's own words first.
    words: Vec<(String, bool)>,
    /// The words of up to eight bytes, each in the slot that its first byte and length pick.
    slots: Box<[Slot; 256]>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The bits that count: not those past the word, nor the case of its ASCII letters.
    mask: u64,
    bits: u64,
    len: usize,
    value: bool,
}

#[inline]
fn slot_of(first: u8, len: usize) -> usize {
    (usize::from(first & 31) | len << 5) & 255
}

impl ToBoolean {
    pub fn new(options: &TextOptions) -> Result<Self> {
        let own =
            |words: &[String]| words.iter().map(|word| word.to_lowercase()).collect::<Vec<_>>();
        let (yes, no) = (own(&options.true_values), own(&options.false_values));
        if let Some(word) = yes.iter().find(|word| no.contains(word)) {
            return Err(Error::config(format_args!(
                "{word:?} is in both `true_values` and `false_values`"
            )));
        }
        let mut words = Vec::new();
        for (list, value) in [(yes, true), (no, false)] {
            words.extend(list.into_iter().map(|word| (word, value)));
        }
        for (list, value) in [(TRUE, true), (FALSE, false)] {
            words.extend(list.map(|word| (word.to_owned(), value)));
        }
        // A free slot matches nothing.
        let mut slots = Box::new([Slot { bits: 1, ..Slot::default() }; 256]);
        for (word, value) in words.iter().rev().filter(|(word, _)| (1..=8).contains(&word.len())) {
            let mut slot = Slot { len: word.len(), value: *value, ..Slot::default() };
            for byte in word.bytes().rev() {
                let mask = if byte.is_ascii_lowercase() { !0x20 } else { 0xff };
                slot.mask = slot.mask << 8 | u64::from(mask);
                slot.bits = slot.bits << 8 | u64::from(byte & mask);
            }
            slots[slot_of(word.as_bytes()[0], word.len())] = slot;
        }
        Ok(Self { words, slots })
    }

    fn find(&self, text: &[u8]) -> Option<bool> {
        let is = |text: &[u8]| {
            self.words.iter().find(|(word, _)| word.as_bytes().eq_ignore_ascii_case(text))
        };
        let found = is(text).or_else(|| is(str::from_utf8(text).ok()?.to_lowercase().as_bytes()));
        found.map(|&(_, value)| value)
    }
}

impl Target for ToBoolean {
    type Value = bool;

    #[inline]
    fn quick(&self, cell: Padded<'_>) -> Option<bool> {
        let word = u64::from_le_bytes(*cell.load(0));
        let slot = &self.slots[slot_of(word as u8, cell.len())];
        (word & slot.mask == slot.bits && cell.len() == slot.len).then_some(slot.value)
    }

    fn text(&self, cell: Padded<'_>) -> Result<bool, Reason> {
        self.find(&cell).ok_or_else(|| match self.find(cell.trim_ascii()) {
            Some(_) => PADDED.into(),
            None => "not a boolean (true, t, yes, y, on, 1; false, f, no, n, off, 0); add it to \
                     `true_values` or `false_values`, or use another `type`"
                .into(),
        })
    }

    fn number(&self, number: Exact) -> Result<bool, Reason> {
        match number.units_at(0, Excess::Refuse) {
            Ok(bit @ (0 | 1)) => Ok(bit == 1),
            _ => Err("neither 0 nor 1, so it is not a boolean; use `type: long`".into()),
        }
    }

    fn column(&self, values: Vec<bool>, nulls: Option<NullBuffer>) -> Values {
        // The multiplication gathers the lowest bit of each byte in the top byte.
        let pack = |flags: &[bool; 8]| {
            (u64::from_le_bytes(flags.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56)
                as u8
        };
        let (eights, rest) = values.as_chunks();
        let last = std::array::from_fn(|at| rest.get(at) == Some(&true));
        let bits: Vec<u8> = eights.iter().chain([&last]).map(pack).collect();
        Values::Boolean(BooleanArray::new(BooleanBuffer::new(bits.into(), 0, values.len()), nulls))
    }
}
