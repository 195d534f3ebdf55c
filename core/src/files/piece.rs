//! Chunks of text: pieces of one or more files.

use std::{io::Read, ops::Range, sync::Arc};

use super::{
    stream::Held,
    text::{Bytes, Window, sniff},
};
use crate::{
    Error, Result,
    charset::Charset,
    padded::PaddedBuf,
    plugin::{Chunk, PageSink, RecordLayout, Seam, SourceFile, TextParser},
};

/// Pieces that follow one another in a task. Only the first can continue a file, and only the last
/// can end before its file does.
pub(super) struct TextChunk {
    pub(super) parser: Arc<dyn TextParser>,
    pub(super) pieces: Vec<Piece>,
    pub(super) size: u64,
}

impl Chunk for TextChunk {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&mut self, before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let mut buffer = Arc::default();
        let mut seam = Seam::default();
        for piece in &self.pieces {
            let mut window = piece.window(&*self.parser, &mut buffer)?;
            let layout = match &piece.layout {
                Some(layout) => {
                    window.continue_from(before);
                    layout.clone()
                }
                None => window.head()?.ok_or_else(|| Error::bug("a cut falls in a header"))?,
            };
            seam = window.records(&*layout, pages)?;
        }
        Ok(seam)
    }

    fn postpone(&mut self, before: &mut Vec<u8>) -> bool {
        let [piece @ Piece { ends_file: false, .. }] = self.pieces.as_slice() else { return false };
        let (held, text) = (before.len(), piece.text(&*self.parser));
        // A fault of the file, or a record past the limit, is left for `read` to report.
        let fits = text.is_ok_and(|(_, mut text)| text.read_to_end(before).is_ok())
            && before.len() <= self.parser.max_record_bytes();
        if !fits {
            before.truncate(held);
        }
        fits
    }
}

/// A whole file, or a part of one.
pub(super) struct Piece {
    pub(super) file: Arc<str>,
    pub(super) body: Body,
    /// Known once the start of the file has been looked at.
    pub(super) coding: Option<Coding>,
    /// How to read the records, unless the piece starts with the file's head.
    pub(super) layout: Option<Arc<dyn RecordLayout>>,
    pub(super) ends_file: bool,
}

/// How a piece's bytes become UTF-8.
#[derive(Clone, Copy)]
pub(super) struct Coding {
    pub(super) charset: Charset,
    /// The cutter has decoded them, since the charset cannot be decoded in parts.
    pub(super) decoded: bool,
}

impl Coding {
    pub(super) fn to_utf8(self, bytes: Bytes<'_>) -> Bytes<'_> {
        if self.decoded { bytes } else { self.charset.decoder(bytes) }
    }
}

/// Where a piece's bytes are.
pub(super) enum Body {
    /// In a file that the worker opens, so that small files are opened on all cores.
    Unopened(Box<dyn Fn() -> Result<Bytes<'static>> + Send>),
    Range(Arc<dyn SourceFile>, Range<u64>),
    Read(Held),
}

impl Piece {
    fn window<'a>(
        &'a self,
        parser: &'a dyn TextParser,
        buffer: &'a mut Arc<PaddedBuf>,
    ) -> Result<Window<'a>> {
        let (charset, text) = self.text(parser)?;
        Ok(Window::new(parser, &self.file, charset, text, self.ends_file, buffer))
    }

    /// The piece's charset, and its text as UTF-8.
    fn text<'a>(&'a self, parser: &dyn TextParser) -> Result<(Charset, Bytes<'a>)> {
        let bytes: Bytes<'a> = match &self.body {
            Body::Unopened(open) => open()?,
            Body::Range(file, range) => file.read(range.clone())?,
            Body::Read(held) => Box::new(held.bytes()),
        };
        Ok(match self.coding {
            Some(coding) => (coding.charset, coding.to_utf8(bytes)),
            None => {
                let (charset, bytes) = sniff(parser, &self.file, bytes)?;
                (charset, charset.decoder(bytes))
            }
        })
    }
}
