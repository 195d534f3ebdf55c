//! Compressed files, whatever their codec.

use std::io::{self, BufRead, BufReader, Read};

use bulk_core::{
    Error, Result,
    plugin::{Content, Contents, EncoderPlugin, Framing, Note, Reader},
};

/// The bytes that a codec reads.
pub type Compressed = BufReader<Reader>;

/// The one file inside `content`, which `decoder` reads as the format called `codec`.
pub fn decompress<R: Read + Send + 'static>(
    content: Content,
    codec: &'static str,
    decoder: impl FnOnce(Compressed) -> io::Result<R>,
) -> Result<Contents> {
    let capacity = content.seekable().map_or(u64::MAX, |(_, size)| size).clamp(1, 256 << 10);
    content.decoded(|reader| {
        let mut compressed = BufReader::with_capacity(capacity as usize, reader);
        if compressed.fill_buf()?.is_empty() {
            let why = format!("the file has no bytes, and even an empty {codec} file has some");
            return Err(io::Error::other(why));
        }
        Ok(Decompressed::new(codec, decoder(compressed)?))
    })
}

/// A codec's reader, whose failures say what is wrong with the file.
pub struct Decompressed<R> {
    codec: &'static str,
    reader: R,
}

impl<R> Decompressed<R> {
    /// Reads the format called `codec` with `reader`.
    pub fn new(codec: &'static str, reader: R) -> Self {
        Self { codec, reader }
    }
}

impl<R: Read> Read for Decompressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Some codecs take a read of nothing for the end of their data.
        if buffer.is_empty() {
            return Ok(0);
        }
        let codec = self.codec;
        self.reader.read(buffer).map_err(|why| match why.kind() {
            _ if why.get_ref().is_some_and(|inner| inner.is::<Error>()) => why,
            io::ErrorKind::Interrupted => why,
            io::ErrorKind::UnexpectedEof => io::Error::other(format!(
                "the {codec} data ends early; the file is cut short, or is not {codec}"
            )),
            _ => io::Error::other(format!("cannot be decompressed as {codec}: {why}")),
        })
    }
}

/// The framing of a file in which each block is a whole stream. A file with no block gets the
/// stream that holds nothing, since no bytes at all would not be a valid file.
pub struct Streams<'a> {
    encoder: &'a dyn EncoderPlugin,
    is_empty: bool,
}

impl<'a> Streams<'a> {
    /// Frames the streams that `encoder` makes.
    pub fn new(encoder: &'a dyn EncoderPlugin) -> Self {
        Self { encoder, is_empty: true }
    }
}

impl Framing for Streams<'_> {
    fn add(&mut self, _len: usize, _note: Note) -> Result<()> {
        self.is_empty = false;
        Ok(())
    }

    fn tail(&mut self) -> Result<Vec<u8>> {
        Ok(if self.is_empty { self.encoder.encode(&[])?.bytes } else { Vec::new() })
    }
}
