//! The `gzip` encoder.
//!
//! Each block is raw deflate that ends on a byte boundary and refers to nothing before it, so
//! blocks that were compressed apart join into one stream. Their checksums combine likewise.

use std::{io::Write, mem};

use bulk_core::{
    Error, Result, bulk_plugin,
    plugin::{Block, EncoderPlugin, Framing, Note},
};
use crc32fast::Hasher;
use sirocco::{
    Format,
    deflate::{Level, Writer},
};

/// Deflate, no flags, no time, and no claim about the system that wrote it.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// A deflate block that is empty and marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];

/// Compresses with gzip.
#[bulk_plugin(encoder, name = "gzip", extensions = ["gz", "gzip"])]
pub struct GzipEncoder {
    /// Higher is smaller and slower.
    #[task(default = 6, range = 0..=9)]
    level: u8,
}

impl EncoderPlugin for GzipEncoder {
    fn encode(&self, bytes: &[u8]) -> Result<Block> {
        let mut deflate = Writer::new(Format::Deflate, Level::new(self.level), Vec::new());
        deflate.write_all(bytes).and_then(|()| deflate.flush()).map_err(Error::bug)?;
        let mut content = Summary { crc: Hasher::new(), len: bytes.len() as u32 };
        content.crc.update(bytes);
        Ok(Block { bytes: mem::take(deflate.get_mut()), note: Note::new(content) })
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(Summary::default())
    }
}

/// What a member's trailer says of its content, or of one block of it.
#[derive(Default)]
struct Summary {
    crc: Hasher,
    /// The length, modulo 4 GiB.
    len: u32,
}

impl Framing for Summary {
    fn head(&mut self) -> Result<Vec<u8>> {
        Ok(HEADER.into())
    }

    fn add(&mut self, _len: usize, note: Note) -> Result<()> {
        let block: Self = note.take()?;
        self.crc.combine(&block.crc);
        self.len = self.len.wrapping_add(block.len);
        Ok(())
    }

    fn tail(&mut self) -> Result<Vec<u8>> {
        Ok([&LAST_BLOCK[..], &self.crc.clone().finalize().to_le_bytes(), &self.len.to_le_bytes()]
            .concat())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn blocks_join_into_one_member() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<u8> = (0..200_000).map(|_| random.u8(..)).collect();
        let all: [&[u8]; 4] = [b"id,name\n", &noise, &[b'x'; 100_000], b"!"];
        for (level, count) in [(6, 0), (0, 4), (1, 4), (6, 4), (9, 4)] {
            let encoder = GzipEncoder { level };
            let mut member = encoder.framing();
            let mut file = member.head().unwrap();
            for part in &all[..count] {
                let block = encoder.encode(part).unwrap();
                member.add(block.bytes.len(), block.note).unwrap();
                file.extend(block.bytes);
            }
            file.extend(member.tail().unwrap());
            // This reader stops after the first member.
            let (mut first, mut read) = (flate2::bufread::GzDecoder::new(&file[..]), Vec::new());
            first.read_to_end(&mut read).unwrap();
            assert!(read == all[..count].concat() && first.into_inner().is_empty());
        }
    }
}
