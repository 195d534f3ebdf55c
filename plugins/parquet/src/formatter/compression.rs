//! The compression of pages.

use std::io::{self, Write};

use bulk_core::PluginTask;
use bytes::Bytes;
use parquet::basic::CompressionCodec;
use sirocco::{
    Format,
    deflate::{Level, Writer},
};

/// How the pages of a Parquet file are compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PluginTask)]
pub enum Compression {
    /// The fastest, which every reader has.
    #[default]
    Snappy,
    /// Smaller, and nearly as fast.
    Zstd,
    /// Smaller, and slow.
    Gzip,
    /// No compression.
    None,
}

impl From<Compression> for CompressionCodec {
    fn from(compression: Compression) -> Self {
        match compression {
            Compression::Snappy => Self::SNAPPY,
            Compression::Zstd => Self::ZSTD,
            Compression::Gzip => Self::GZIP,
            Compression::None => Self::UNCOMPRESSED,
        }
    }
}

/// Compresses page after page, with the same tables and scratch space.
pub(super) struct Compressor {
    compression: Compression,
    snappy: snap::raw::Encoder,
    zstd: Option<zstd::bulk::Compressor<'static>>,
    scratch: Vec<u8>,
}

impl Compressor {
    pub(super) fn new(compression: Compression) -> Self {
        Self { compression, snappy: snap::raw::Encoder::new(), zstd: None, scratch: Vec::new() }
    }

    pub(super) fn compress(&mut self, page: &[u8]) -> io::Result<Bytes> {
        let compressed = match self.compression {
            Compression::None => page,
            Compression::Snappy => {
                let room = snap::raw::max_compress_len(page.len());
                self.scratch.resize(self.scratch.len().max(room), 0);
                let len = self.snappy.compress(page, &mut self.scratch)?;
                &self.scratch[..len]
            }
            Compression::Zstd => {
                self.scratch.clear();
                self.scratch.reserve(zstd::zstd_safe::compress_bound(page.len()));
                self.zstd.get_or_insert_default().compress_to_buffer(page, &mut self.scratch)?;
                &self.scratch
            }
            Compression::Gzip => {
                self.scratch.clear();
                let mut gzip = Writer::new(Format::Gzip, Level::DEFAULT, &mut self.scratch);
                gzip.write_all(page)?;
                gzip.finish()?
            }
        };
        Ok(Bytes::copy_from_slice(compressed))
    }
}
