//! Bytes that are followed by enough readable memory to be loaded a word or a vector at a time.

use std::{
    io::{self, Read},
    ops::{Deref, Range},
};

/// How many bytes can be read past the end of any [`Padded`]. Their values mean nothing.
pub const PADDING: usize = 64;

/// A byte slice with at least [`PADDING`] readable bytes after it.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    /// The content, then at least `PADDING` more bytes.
    room: &'a [u8],
    len: usize,
}

impl<'a> Padded<'a> {
    /// The content.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.room[..self.len]
    }

    /// A part of the content.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Self { room: &self.room[range.start..], len: range.end - range.start }
    }

    /// The `N` bytes from `at`, which may run into the padding.
    #[inline]
    pub fn load<const N: usize>(self, at: usize) -> &'a [u8; N] {
        const { assert!(N <= PADDING) };
        self.room[at..].first_chunk().expect("`at` is within the content")
    }
}

impl Deref for Padded<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        self.bytes()
    }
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
        Padded { room: &self.room, len: self.len }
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
            let at_hand = self.room.len() - PADDING - self.len;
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
