//! Text that can only be read in order, whose pieces wait in memory for their workers.
//!
//! Their buffers are used again, since the system takes about as long to hand out fresh memory as
//! gzip takes to fill it.

use std::{
    io, mem,
    sync::{Arc, Mutex},
};

use super::text::Bytes;
use crate::{lock::lock, padded::PaddedBuf};

/// The buffers that no piece is using. There are never more than were in use at once.
#[derive(Clone, Default)]
pub(super) struct Spares(Arc<Mutex<Vec<PaddedBuf>>>);

/// What is left of a stream.
pub(super) struct Stream {
    /// What has been read of it. Between pieces that is little, and takes up no spare.
    held: Held,
    more: Bytes<'static>,
    spares: Spares,
}

impl Stream {
    pub(super) fn new(more: Bytes<'static>, spares: &Spares) -> Self {
        Self { held: Held::copy(&[]), more, spares: spares.clone() }
    }

    /// The first `len` bytes, or all if there are fewer.
    pub(super) fn peek(&mut self, len: usize) -> io::Result<&[u8]> {
        if self.held.home.is_none() {
            // A buffer that grew by steps would leave its smaller selves behind.
            let fresh = || Vec::with_capacity(len + len / 8).into();
            let mut bytes = lock(&self.spares.0).pop().unwrap_or_else(fresh);
            bytes.truncate(0);
            bytes.extend_from_slice(self.held.bytes());
            self.held = Held { bytes, home: Some(self.spares.clone()) };
        }
        let bytes = &mut self.held.bytes;
        bytes.fill(&mut self.more, len.saturating_sub(bytes.len()))?;
        Ok(&bytes[..len.min(bytes.len())])
    }

    /// Takes off the first `len` bytes, or all, of those that have been peeked at.
    pub(super) fn take(&mut self, len: Option<usize>) -> Held {
        let len = len.unwrap_or(self.held.bytes.len());
        let rest = Held::copy(&self.held.bytes[len..]);
        let mut taken = mem::replace(&mut self.held, rest);
        taken.bytes.truncate(len);
        // A chunk may have thousands of small files.
        if 2 * len < taken.bytes.capacity() { Held::copy(taken.bytes()) } else { taken }
    }
}

/// Part of a stream.
pub(super) struct Held {
    bytes: PaddedBuf,
    /// Where its buffer goes afterwards.
    home: Option<Spares>,
}

impl Held {
    fn copy(bytes: &[u8]) -> Self {
        Self { bytes: bytes.into(), home: None }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(Spares(spares)) = &self.home {
            lock(spares).push(mem::take(&mut self.bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_keep_their_bytes_while_buffers_are_used_again() {
        let (mut random, spares) = (fastrand::Rng::with_seed(1), Spares::default());
        let text: Vec<u8> = (0..2_000_000).map(|_| random.u8(..)).collect();
        let mut stream = Stream::new(Box::new(io::Cursor::new(text.clone())), &spares);
        let (mut waiting, mut read) = (Held::copy(&[]), Vec::new());
        while read.len() < text.len() {
            let len = random.usize(1..100_000);
            let len = len.min(stream.peek(len + 100).unwrap().len());
            read.extend_from_slice(mem::replace(&mut waiting, stream.take(Some(len))).bytes());
        }
        assert!(read == text);
        assert!((1..=2).contains(&lock(&spares.0).len()));
    }
}
