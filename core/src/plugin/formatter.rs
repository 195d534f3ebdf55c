//! Formatters and encoders: from pages to the bytes of a file.
//!
//! Both do their work on each chunk by itself, on all cores. What depends on the whole file, such
//! as a header, a footer or a checksum, is left to a [`Framing`].

use super::{Block, Needs, Note, PageEncoder};
use crate::{Result, Schema};

/// Writes a file format.
pub trait FormatterPlugin: Send + Sync {
    /// Compiles the formatter for pages of `schema`.
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>>;

    /// How much input makes a good block. Blocks are smaller when the whole input is small.
    fn chunk_bytes(&self) -> u64 {
        Needs::default().chunk_bytes
    }
}

/// A compiled formatter.
pub trait Formatter: Send + Sync {
    /// An encoder for one chunk. `buffer` is empty, and has capacity left from an earlier block.
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_>;

    /// The framing of one file.
    fn framing(&self) -> Box<dyn Framing + '_>;
}

/// Compresses a file.
pub trait EncoderPlugin: Send + Sync {
    /// Compresses one part of a file, which is never empty, without regard to the others.
    fn encode(&self, bytes: &[u8]) -> Result<Block>;

    /// The framing of one file.
    fn framing(&self) -> Box<dyn Framing + '_>;
}

/// What goes around the blocks of one file.
pub trait Framing {
    /// The bytes before the first block.
    fn head(&mut self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }

    /// Takes note of the next block, which has `len` bytes.
    fn add(&mut self, _len: usize, _note: Note) -> Result<()> {
        Ok(())
    }

    /// The bytes after the last block.
    fn tail(&mut self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}
