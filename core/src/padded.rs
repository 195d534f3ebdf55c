//! Bytes that are followed by enough readable memory to be loaded a word or a vector at a time.
#![allow(unsafe_code)]

use std::{
    io::{self, Read},
    marker::PhantomData,
    ops::{Deref, Range},
    ptr::NonNull,
    slice,
};

/// How many bytes can be read past the end of any [`Padded`]. Their values mean nothing.
pub const PADDING: usize = 64;

/// A byte slice with at least [`PADDING`] readable bytes after it.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    /// The start of a borrow of `len + PADDING` bytes. Two words travel in registers; three do not.
    start: NonNull<u8>,
    len: usize,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: it is a shared borrow of bytes.
unsafe impl Send for Padded<'_> {}
// SAFETY: likewise.
unsafe impl Sync for Padded<'_> {}

impl<'a> Padded<'a> {
    /// The content.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: the borrow starts with the content.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    /// A part of the content.
    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is within the content, so all of the padding follows it too.
        let start = unsafe { self.start.add(range.start) };
        Self { start, len: range.end - range.start, ..self }
    }

    /// The `N` bytes from `at`, which may run into the padding.
    #[inline(always)]
    pub fn load<const N: usize>(self, at: usize) -> &'a [u8; N] {
        const { assert!(N <= PADDING) };
        // Spelled so that the check vanishes for a small constant `at`.
        assert!(at.saturating_sub(PADDING - N) <= self.len, "a load ends within the padding");
        // SAFETY: `at + N` is at most `len + PADDING`, which is what is borrowed.
        unsafe { self.start.add(at).cast().as_ref() }
    }

    /// The start of the content, as a pointer through which the padding may be read too.
    #[inline(always)]
    pub fn as_padded_ptr(self) -> *const u8 {
        self.start.as_ptr()
    }
}

impl Deref for Padded<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.bytes()
    }
}

/// Appends the first `len` of `bytes`. Copying them all is quicker than a copy of varying length.
#[inline(always)]
pub fn push_prefix<const N: usize>(bytes: &[u8; N], len: usize, out: &mut Vec<u8>) {
    assert!(len <= N);
    if out.capacity() - out.len() < N {
        grow(out, N);
    }
    let start = out.len();
    // SAFETY: there is room for `N` bytes, and they are written before `len` of them are counted.
    unsafe {
        out.as_mut_ptr().add(start).cast::<[u8; N]>().write(*bytes);
        out.set_len(start + len);
    }
}

#[cold]
fn grow(out: &mut Vec<u8>, more: usize) {
    out.reserve(more);
}

/// A growable buffer that lends its content as [`Padded`].
#[derive(Clone, Debug)]
pub struct PaddedBuf {
    /// Initialised throughout, and at least `PADDING` longer than the content.
    room: Vec<u8>,
    len: usize,
}

impl PaddedBuf {
    /// The content, with its padding.
    #[inline]
    pub fn padded(&self) -> Padded<'_> {
        Padded { start: NonNull::from(&self.room[..]).cast(), len: self.len, borrow: PhantomData }
    }

    /// How much it can hold in the memory that it has touched.
    pub(crate) fn capacity(&self) -> usize {
        self.room.len() - PADDING
    }

    /// Drops all but the first `len` bytes.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Drops the first `len` bytes.
    pub fn consume(&mut self, len: usize) {
        self.room.copy_within(len..self.len, 0);
        self.len -= len;
    }

    /// Appends `bytes`.
    #[inline]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.spare(bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
    }

    /// Appends `wanted` bytes from `reader`, and returns false if it ended before that.
    pub fn fill(&mut self, reader: &mut dyn Read, wanted: usize) -> io::Result<bool> {
        /// Room grows with what arrives, so that a small file touches little memory.
        const FIRST_READ: usize = 32 << 10;
        let end = self.len + wanted;
        while self.len < end {
            let at_hand = self.capacity() - self.len;
            let step = (end - self.len).min(at_hand.max(self.len).max(FIRST_READ));
            match reader.read(self.spare(step)) {
                Ok(0) => return Ok(false),
                Ok(count) => self.len += count.min(step),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    /// The `len` bytes after the content.
    #[inline]
    fn spare(&mut self, len: usize) -> &mut [u8] {
        let end = self.len + len;
        if self.room.len() < end + PADDING {
            self.room.resize(end + PADDING, 0);
        }
        &mut self.room[self.len..end]
    }
}

impl Default for PaddedBuf {
    fn default() -> Self {
        Self { room: vec![0; PADDING], len: 0 }
    }
}

impl From<&[u8]> for PaddedBuf {
    fn from(bytes: &[u8]) -> Self {
        let mut buffer = Self::default();
        buffer.extend_from_slice(bytes);
        buffer
    }
}

impl From<Vec<u8>> for PaddedBuf {
    fn from(mut room: Vec<u8>) -> Self {
        let len = room.len();
        room.reserve_exact(PADDING);
        room.resize(len + PADDING, 0);
        Self { room, len }
    }
}

impl From<PaddedBuf> for Vec<u8> {
    fn from(PaddedBuf { mut room, len }: PaddedBuf) -> Self {
        room.truncate(len);
        room
    }
}

impl Deref for PaddedBuf {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.room[..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slice_loads_what_follows_it_and_no_further() {
        let bytes: Vec<u8> = (0..200).collect();
        let buffer = PaddedBuf::from(&bytes[..]);
        for (start, end) in (0..100).flat_map(|start| [(start, start), (start, start + 9)]) {
            let part = buffer.padded().slice(start..end);
            assert_eq!(part.bytes(), &bytes[start..end]);
            assert_eq!(part.load::<PADDING>(part.len()), &bytes[end..end + PADDING]);
        }
        assert!(std::panic::catch_unwind(|| buffer.padded().load::<8>(200 + PADDING - 7)).is_err());
    }

    #[test]
    fn a_prefix_is_appended_at_any_capacity() {
        let (mut out, mut expected) = (Vec::new(), Vec::new());
        for len in (0..=8).cycle().take(100) {
            push_prefix(b"abcdefgh", len, &mut out);
            expected.extend_from_slice(&b"abcdefgh"[..len]);
        }
        assert_eq!(out, expected);
    }
}
