//! bzip2 decoder and encoder for bulk.

use std::io::Read;

use bulk_core::{
    Error, Result, bulk_plugin,
    plugin::{Block, Content, Contents, DecoderPlugin, EncoderPlugin, Framing},
};
use bulk_plugin_storage::{Streams, decompress};
use bzip2::{
    Compression,
    bufread::{BzEncoder, MultiBzDecoder},
};

/// Decompresses bzip2, with all of a file's streams as one.
#[bulk_plugin(decoder, name = "bzip2", extensions = ["bz2", "bzip2"], magic = [
    b"BZh1", b"BZh2", b"BZh3", b"BZh4", b"BZh5", b"BZh6", b"BZh7", b"BZh8", b"BZh9"
])]
pub struct Bzip2Decoder {}

impl DecoderPlugin for Bzip2Decoder {
    fn decode(&self, content: Content) -> Result<Contents> {
        decompress(content, "bzip2", |compressed| Ok(MultiBzDecoder::new(compressed)))
    }
}

/// Compresses with bzip2, as a series of streams.
#[bulk_plugin(encoder, name = "bzip2", extensions = ["bz2", "bzip2"])]
pub struct Bzip2Encoder {
    /// The size of a compressed block, in hundreds of kilobytes. Higher is smaller.
    #[task(default = 9, range = 1..=9)]
    level: u32,
}

impl EncoderPlugin for Bzip2Encoder {
    fn encode(&self, bytes: &[u8]) -> Result<Block> {
        let mut stream = Vec::new();
        let mut encoder = BzEncoder::new(bytes, Compression::new(self.level));
        encoder.read_to_end(&mut stream).map_err(Error::bug)?;
        Ok(stream.into())
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(Streams::new(self))
    }
}
