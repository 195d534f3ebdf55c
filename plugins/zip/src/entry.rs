//! The bytes of one entry, checked against the archive's directory.

use std::io::{self, BufReader, Read};

use bulk_core::{Error, Result, plugin::Reader};
use bulk_plugin_storage::Decompressed;
use crc32fast::Hasher;
use deflate64::Deflate64Decoder;
use sirocco::{Format, inflate};
use zip::CompressionMethod;

/// What the directory says of an entry's content.
pub(crate) struct Expected {
    pub(crate) size: u64,
    pub(crate) crc: u32,
}

/// Reads an entry that is `stored` by `method`.
pub(crate) fn read(
    stored: Reader,
    method: CompressionMethod,
    expected: Expected,
) -> Result<impl Read + Send + 'static> {
    let stored = BufReader::with_capacity(64 << 10, stored);
    let content: Reader = match method {
        CompressionMethod::STORE => Box::new(stored),
        CompressionMethod::DEFLATE => Box::new(inflate::Reader::new(Format::Deflate, stored)),
        // Windows packs files of more than 2 GB so.
        CompressionMethod::DEFLATE64 => Box::new(Deflate64Decoder::with_buffer(stored)),
        _ => {
            return Err(Error::data(format_args!(
                "the entry is compressed by a method that bulk does not read ({method}); \
                 pack it with deflate"
            )));
        }
    };
    Ok(Decompressed::new("zip", Checked { content, crc: Hasher::new(), read: 0, expected }))
}

struct Checked {
    content: Reader,
    crc: Hasher,
    read: u64,
    expected: Expected,
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.content.read(buffer)?;
        self.crc.update(&buffer[..count]);
        self.read += count as u64;
        let Expected { size, crc } = self.expected;
        if self.read > size || count == 0 && (self.read, self.crc.clone().finalize()) != (size, crc)
        {
            return Err(io::Error::other("the entry does not match its size and checksum"));
        }
        Ok(count)
    }
}
