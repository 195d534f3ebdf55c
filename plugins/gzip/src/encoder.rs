//! The `gzip` encoder.
//!
//! Each block is raw deflate that ends on a byte boundary and refers to nothing before it, so
//! blocks that were compressed apart join into one stream. Their checksums combine likewise.

use bulk_core::{
    Error, Result, bulk_plugin,
    plugin::{Block, EncoderPlugin, Framing, Note},
};
use flate2::{Compress, Compression, Crc, FlushCompress};

/// Deflate, no flags, no time, and no claim about the system that wrote it.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// A deflate block that is empty and marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];

/// Compresses with gzip.
#[bulk_plugin(encoder, name = "gzip", extensions = ["gz", "gzip"])]
pub struct GzipEncoder {
    /// Higher is smaller and slower.
    #[task(default = 6, range = 0..=9)]
    level: u32,
}

impl EncoderPlugin for GzipEncoder {
    fn encode(&self, bytes: &[u8]) -> Result<Block> {
        let mut deflate = Compress::new(Compression::new(self.level), false);
        let mut out = Vec::new();
        // The flush is complete only once it leaves room in the buffer.
        while out.len() == out.capacity() || deflate.total_in() < bytes.len() as u64 {
            out.reserve(bytes.len() / 2 + 64);
            let rest = &bytes[deflate.total_in() as usize..];
            deflate.compress_vec(rest, &mut out, FlushCompress::Sync).map_err(Error::bug)?;
        }
        let mut crc = Crc::new();
        crc.update(bytes);
        Ok(Block { bytes: out, note: Note::new(crc) })
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(Member(Crc::new()))
    }
}

struct Member(Crc);

impl Framing for Member {
    fn head(&mut self) -> Result<Vec<u8>> {
        Ok(HEADER.into())
    }

    fn add(&mut self, _len: usize, note: Note) -> Result<()> {
        self.0.combine(&note.take()?);
        Ok(())
    }

    fn tail(&mut self) -> Result<Vec<u8>> {
        Ok([&LAST_BLOCK[..], &self.0.sum().to_le_bytes(), &self.0.amount().to_le_bytes()].concat())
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
