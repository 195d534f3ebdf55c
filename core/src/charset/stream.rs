//! Decodes bytes as they are read.

use std::io::{self, Read};

use super::Charset;

/// Small enough that the bytes and their text stay in the nearest caches.
const STEP: u64 = 32 << 10;

pub(super) struct Decoder<'a> {
    charset: Charset,
    source: Box<dyn Read + Send + 'a>,
    /// Between steps, the start of a character that is not yet whole.
    bytes: Vec<u8>,
    text: Vec<u8>,
    /// How much of `text` has been handed on.
    sent: usize,
    ended: bool,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(charset: Charset, source: Box<dyn Read + Send + 'a>) -> Self {
        let bytes = Vec::with_capacity(STEP as usize + 4);
        Self { charset, source, bytes, text: Vec::new(), sent: 0, ended: false }
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.sent == self.text.len() && !self.ended {
            let count = self.source.by_ref().take(STEP).read_to_end(&mut self.bytes)?;
            self.ended = (count as u64) < STEP;
            self.text.clear();
            self.sent = 0;
            let read = self.charset.decode_part(&self.bytes, self.ended, &mut self.text);
            self.bytes.drain(..read);
        }
        let count = (&self.text[self.sent..]).read(into)?;
        self.sent += count;
        Ok(count)
    }
}
