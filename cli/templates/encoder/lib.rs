//! The `NAME` encoder for bulk.

use bulk_core::plugin::{Block, EncoderPlugin, Framing};
use bulk_core::{Result, bulk_plugin};

/// Spells each byte as two hexadecimal digits.
#[bulk_plugin(encoder, name = "NAME")]
pub struct Hex {
    /// Whether the digits above 9 are capitals.
    #[task(default)]
    uppercase: bool,
}

impl EncoderPlugin for Hex {
    fn encode(&self, bytes: &[u8]) -> Result<Block> {
        let digits = if self.uppercase { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        Ok(halves.map(|half| digits[usize::from(half)]).collect::<Vec<_>>().into())
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(LineEnd)
    }
}

/// Ends the file with a line break.
struct LineEnd;

impl Framing for LineEnd {
    fn tail(&mut self) -> Result<Vec<u8>> {
        Ok(b"\n".into())
    }
}

#[cfg(test)]
mod tests;
