//! The `gzip` decoder.

use std::io::{self, BufRead, Read};

use bulk_core::{
    Result, bulk_plugin,
    plugin::{Content, Contents, DecoderPlugin},
};
use bulk_plugin_storage::decompress;
use sirocco::{Format, inflate::Reader};

/// Decompresses gzip, with all of a file's members as one stream.
#[bulk_plugin(decoder, name = "gzip", extensions = ["gz", "gzip"], magic = [b"\x1f\x8b"])]
pub struct GzipDecoder {}

impl DecoderPlugin for GzipDecoder {
    fn decode(&self, content: Content) -> Result<Contents> {
        decompress(content, "gzip", |compressed| Ok(Members::new(compressed)))
    }
}

/// The member being read, until the file ends.
struct Members<R>(Option<Reader<R>>);

impl<R: BufRead> Members<R> {
    fn new(file: R) -> Self {
        Self(Some(Reader::new(Format::Gzip, file)))
    }
}

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            let has_next = skip_padding(member.get_mut())?;
            let rest = self.0.take().filter(|_| has_next).map(Reader::into_inner);
            self.0 = rest.map(|rest| Reader::new(Format::Gzip, rest));
        }
        Ok(0)
    }
}

/// Skips the zeros and blanks after a member, and says whether another member follows. Anything
/// else may be rows, such as a member whose header is damaged.
fn skip_padding(rest: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = rest.fill_buf()?;
        let padding = bytes.iter().take_while(|byte| **byte == 0 || byte.is_ascii_whitespace());
        match (padding.count(), bytes.first()) {
            (0, None) => return Ok(false),
            (0, Some(0x1f)) => return Ok(true),
            (0, Some(_)) => return Err(io::Error::other("other bytes follow the compressed data")),
            (padding, _) => rest.consume(padding),
        }
    }
}

#[cfg(test)]
mod tests {
    use flate2::{Compression, read::GzEncoder};

    use super::*;

    fn member(text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut bytes).unwrap();
        bytes
    }

    fn read(file: &[u8], buffer: usize) -> io::Result<String> {
        let file = io::BufReader::with_capacity(buffer, file);
        io::read_to_string(Members::new(file))
    }

    #[test]
    fn every_member_is_read_wherever_a_buffer_ends() {
        let parts = [member("a"), member(""), vec![0; 5], member("b"), b"\0\r\n".to_vec()].concat();
        for buffer in 1..=parts.len() {
            assert_eq!(read(&parts, buffer).unwrap(), "ab");
        }
    }

    #[test]
    fn a_file_cut_inside_a_member_fails() {
        let (first, file) = (member("a").len(), [member("a"), member("b")].concat());
        for len in (0..file.len()).filter(|&len| len != first) {
            assert!(read(&file[..len], 64).is_err(), "{len}");
        }
    }

    #[test]
    fn text_after_a_member_is_not_dropped() {
        assert!(read(&[member("1\n"), b"2\n".to_vec()].concat(), 64).is_err());
    }
}
