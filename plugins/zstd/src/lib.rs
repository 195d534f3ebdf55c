//! Zstandard decoder and encoder for bulk.

use bulk_core::{
    Error, Result, bulk_plugin,
    plugin::{Block, Content, Contents, DecoderPlugin, EncoderPlugin, Framing},
};
use bulk_plugin_storage::{Streams, decompress};
use zstd::{Decoder, bulk::Compressor};

/// Decompresses Zstandard, with all of a file's frames as one stream.
// The second magic number starts a skippable frame, which `pzstd` writes first.
#[bulk_plugin(decoder, name = "zstd", extensions = ["zst", "zstd"], magic = [
    b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"
])]
pub struct ZstdDecoder {}

impl DecoderPlugin for ZstdDecoder {
    fn decode(&self, content: Content) -> Result<Contents> {
        // The library refuses a window of more than 128 MiB, which bounds its memory.
        decompress(content, "zstd", Decoder::with_buffer)
    }
}

/// Compresses with Zstandard, as a series of frames that each have a checksum.
#[bulk_plugin(encoder, name = "zstd", extensions = ["zst", "zstd"])]
pub struct ZstdEncoder {
    /// Higher is smaller and slower.
    #[task(default = 3, range = 1..=22)]
    level: i32,
}

impl EncoderPlugin for ZstdEncoder {
    fn encode(&self, bytes: &[u8]) -> Result<Block> {
        let frame = Compressor::new(self.level).and_then(|mut compressor| {
            compressor.include_checksum(true)?;
            compressor.compress(bytes)
        });
        frame.map(Block::from).map_err(Error::bug)
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(Streams::new(self))
    }
}
