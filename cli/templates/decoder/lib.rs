//! The `NAME` decoder for bulk.

use std::io::{self, Read};

use bulk_core::plugin::{Content, Contents, DecoderPlugin, Reader};
use bulk_core::{Error, Result, bulk_plugin};

/// Replaces one ASCII character with another, before the parser sees it.
#[bulk_plugin(decoder, name = "NAME")]
#[task(check = Self::check)]
pub struct Replace {
    /// The character to replace.
    from: char,
    /// What takes its place.
    #[task(default = ' ')]
    to: char,
}

impl Replace {
    fn check(&self) -> Result<()> {
        match self.from.is_ascii() && self.to.is_ascii() {
            true => Ok(()),
            false => Err(Error::config("`from` and `to` must be ASCII")),
        }
    }
}

impl DecoderPlugin for Replace {
    fn decode(&self, content: Content) -> Result<Contents> {
        content.decoded(|bytes| Ok(Replacing { bytes, from: self.from as u8, to: self.to as u8 }))
    }
}

struct Replacing {
    bytes: Reader,
    from: u8,
    to: u8,
}

impl Read for Replacing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.bytes.read(buffer)?;
        buffer[..len].iter_mut().filter(|it| **it == self.from).for_each(|it| *it = self.to);
        Ok(len)
    }
}

#[cfg(test)]
mod tests;
