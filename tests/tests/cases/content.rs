//! The ways that a case spells a file's bytes.

use std::io::{self, Read};

use base64::prelude::*;
use bzip2::read::{BzEncoder, MultiBzDecoder};
use encoding_rs::Encoding;
use flate2::read::{GzEncoder, MultiGzDecoder};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Content {
    Plain(String),
    Text { text: String, charset: Option<String>, times: Option<usize> },
    Base64 { base64: String },
    Gzip { gzip: Box<Content> },
    Bzip2 { bzip2: Box<Content> },
    Parts { parts: Vec<Content> },
}

impl Content {
    pub fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Plain(text) => text.clone().into(),
            Self::Text { text, charset, times } => {
                encode(&text.repeat(times.unwrap_or(1)), charset.as_deref().unwrap_or("utf-8"))
            }
            Self::Base64 { base64 } => {
                BASE64_STANDARD.decode(base64.replace(char::is_whitespace, "")).unwrap()
            }
            Self::Gzip { gzip } => {
                read(GzEncoder::new(&*gzip.bytes(), Default::default())).unwrap()
            }
            Self::Bzip2 { bzip2 } => {
                read(BzEncoder::new(&*bzip2.bytes(), Default::default())).unwrap()
            }
            Self::Parts { parts } => parts.iter().flat_map(Self::bytes).collect(),
        }
    }
}

/// The bytes inside the file called `name`.
pub fn decompressed(name: &str, bytes: &[u8]) -> io::Result<Vec<u8>> {
    match name.rsplit_once('.') {
        Some((_, "gz")) => read(MultiGzDecoder::new(bytes)),
        Some((_, "bz2")) => read(MultiBzDecoder::new(bytes)),
        _ => Ok(bytes.to_vec()),
    }
}

/// Charsets are named as Python names them.
fn encode(text: &str, charset: &str) -> Vec<u8> {
    let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let label = match &*charset.to_lowercase().replace('_', "-") {
        "utf-16" => return [vec![0xff, 0xfe], utf16(u16::to_le_bytes)].concat(),
        "utf-16le" | "utf-16-le" => return utf16(u16::to_le_bytes),
        "utf-16be" | "utf-16-be" => return utf16(u16::to_be_bytes),
        "cp932" => "shift-jis".to_owned(),
        "latin-1" => "latin1".to_owned(),
        label => label.to_owned(),
    };
    let encoding = Encoding::for_label(label.as_bytes());
    let (bytes, _, lossy) = encoding.unwrap_or_else(|| panic!("no charset {charset}")).encode(text);
    assert!(!lossy, "{charset} cannot hold the text");
    bytes.into_owned()
}

fn read(mut reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes)
}
