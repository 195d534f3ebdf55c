//! xz decoder for bulk.

use bulk_core::{
    Result, bulk_plugin,
    plugin::{Content, Contents, DecoderPlugin},
};
use bulk_plugin_storage::decompress;
use lzma_rust2::XzReader;

/// The most memory that a file may ask for. `xz -9` needs a quarter of it.
const MEMORY_LIMIT_KIB: u32 = 260 << 10;

/// Decompresses xz, with all of a file's streams as one.
#[bulk_plugin(decoder, name = "xz", extensions = ["xz"], magic = [b"\xfd7zXZ\0"])]
pub struct XzDecoder {}

impl DecoderPlugin for XzDecoder {
    fn decode(&self, content: Content) -> Result<Contents> {
        decompress(content, "xz", |file| Ok(XzReader::new_mem_limit(file, true, MEMORY_LIMIT_KIB)))
    }
}
