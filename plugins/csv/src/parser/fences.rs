//! Where fields start and end.

use std::ops::{Deref, DerefMut, Range};

/// Set in the fence after a field whose value is not simply its text, or what is between its quotes.
pub(super) const INTRICATE: u32 = 1 << 31;

/// A list of numbers that can be written 64 at a time, past its end.
///
/// As *fences*, they are offsets in a text. A record has one at the start of each field, and a last
/// one where a further field would start.
#[derive(Default)]
pub(super) struct Offsets {
    room: Vec<u32>,
    len: usize,
}

impl Offsets {
    #[inline]
    pub(super) fn push(&mut self, offset: u32) {
        self.spare()[0] = offset;
        self.len += 1;
    }

    /// The slots after the end, of which [`keep`](Self::keep) adds some to the list.
    #[inline(always)]
    pub(super) fn spare(&mut self) -> &mut [u32; 64] {
        if self.room.len() < self.len + 64 {
            self.grow();
        }
        self.room[self.len..].first_chunk_mut().expect("the list has grown")
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, count: u32) {
        self.len += count as usize;
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    #[cold]
    fn grow(&mut self) {
        self.room.resize(self.len + self.len / 2 + 256, 0);
    }
}

impl Deref for Offsets {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.room[..self.len]
    }
}

impl DerefMut for Offsets {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.room[..self.len]
    }
}

/// The offset that a fence stands at.
#[inline]
pub(super) fn offset(fence: u32) -> usize {
    (fence & !INTRICATE) as usize
}

/// The text from one fence to another, where a delimiter has `gap` bytes.
#[inline]
pub(super) fn between(first: u32, last: u32, gap: usize) -> Range<usize> {
    offset(first)..offset(last) - gap
}

/// The fields of the record that has these `fences`.
pub(super) fn fields<'a>(
    text: &'a [u8],
    fences: &'a [u32],
    gap: usize,
) -> impl Iterator<Item = &'a [u8]> {
    fences.windows(2).map(move |pair| &text[between(pair[0], pair[1], gap)])
}
