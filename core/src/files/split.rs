//! Cuts one text file into pieces, at places where a record probably starts.

use std::{io::Read, iter, sync::Arc};

use super::{
    piece::{Body, Coding, Piece},
    stream::{Spares, Stream},
    text::{Bytes, Window, sniff},
};
use crate::{
    Result,
    charset::Charset,
    plugin::{Content, RecordLayout, SourceFile, TextParser},
};

/// How far past a cut's nominal place the parser is shown, each time that it finds no record.
const LOOKS: [u64; 4] = [16 << 10, 128 << 10, 1 << 20, 4 << 20];

/// A stream's pieces are held in memory, so they are never larger than this.
const MAX_STREAM_PIECE: u64 = 16 << 20;

/// The part of a text file that is still to be cut.
pub(super) struct Splitter {
    parser: Arc<dyn TextParser>,
    file: Arc<str>,
    coding: Coding,
    rest: Rest,
    /// A remote file is cut where a local one would be, from bytes that are fetched in order.
    is_fetched: bool,
    /// The most that each piece of a file should hold. A stream has none.
    strides: Box<dyn Iterator<Item = u64> + Send>,
    /// Known once the first piece is cut.
    layout: Option<Arc<dyn RecordLayout>>,
}

enum Rest {
    File { file: Arc<dyn SourceFile>, start: u64, size: u64 },
    Stream(Stream),
}

impl Splitter {
    pub(super) fn new(
        parser: Arc<dyn TextParser>,
        content: Content,
        chunk_bytes: u64,
        spares: &Spares,
    ) -> Result<Self> {
        let name = content.name().clone();
        let seekable = content.seekable().map(|(file, size)| (file.clone(), size));
        let (charset, bytes) = sniff(&*parser, &name, content.into_reader()?)?;
        let decoded = !charset.extends_ascii();
        let is_fetched = !decoded && seekable.as_ref().is_some_and(|(file, _)| file.is_remote());
        let strides: Box<dyn Iterator<Item = u64> + Send> = match seekable {
            Some((_, size)) if !decoded => Box::new(strides(size, chunk_bytes)),
            _ => Box::new(iter::empty()),
        };
        let rest = match seekable {
            _ if decoded => Rest::Stream(Stream::new(charset.decoder(bytes), spares)),
            Some((file, size)) if !is_fetched => Rest::File { file, start: 0, size },
            _ => Rest::Stream(Stream::new(bytes, spares)),
        };
        Ok(Self {
            parser,
            strides,
            file: name,
            coding: Coding { charset, decoded },
            rest,
            is_fetched,
            layout: None,
        })
    }

    /// Whether cutting decodes all the bytes, and so may take a core of its own.
    pub(super) fn is_stream(&self) -> bool {
        matches!(self.rest, Rest::Stream(_)) && !self.is_fetched
    }

    /// The next piece, of about `wanted` bytes, and its length.
    pub(super) fn next(&mut self, wanted: u64) -> Result<(Piece, u64)> {
        let continues = self.layout.clone();
        let mut len = wanted.min(self.strides.next().unwrap_or(MAX_STREAM_PIECE));
        let cut = loop {
            if self.look(len, 1)?.is_empty() {
                break None;
            }
            match self.layout.clone() {
                Some(layout) => match self.find_cut(&*layout, len)? {
                    Cut::At(offset) => break Some(len + offset as u64),
                    Cut::End => break None,
                },
                None if self.read_head(len)? => {}
                None => len *= 2,
            }
        };
        let (body, len) = self.take(cut);
        let (file, coding) = (self.file.clone(), Some(self.coding));
        Ok((Piece { file, body, coding, layout: continues, ends_file: cut.is_none() }, len))
    }

    /// Finds the layout, and returns false if the head is longer than `len`.
    fn read_head(&mut self, len: u64) -> Result<bool> {
        let unreadable = |why| Content::unreadable(&self.file, why);
        let bytes: Bytes<'_> = match &mut self.rest {
            Rest::File { file, .. } => file.read(0..len)?,
            Rest::Stream(stream) => Box::new(stream.peek(len as usize).map_err(unreadable)?),
        };
        let (charset, text) = (self.coding.charset, self.coding.to_utf8(bytes));
        let mut buffer = Arc::default();
        self.layout =
            Window::new(&*self.parser, &self.file, charset, text, false, &mut buffer).head()?;
        Ok(self.layout.is_some())
    }

    /// Where to cut, counted from `from`.
    fn find_cut(&mut self, layout: &dyn RecordLayout, from: u64) -> Result<Cut> {
        let is_utf8 = self.coding.decoded || self.coding.charset == Charset::UTF_8;
        let mut look = LOOKS[0];
        loop {
            let window = self.look(from, look)?;
            if (window.len() as u64) < look {
                return Ok(Cut::End);
            }
            let is_safe = |&at: &usize| {
                (1..window.len()).contains(&at)
                    && (is_utf8 || window[at - 1] < 0x30)
                    && window[at - 1..=at] != *b"\r\n"
            };
            let wider = LOOKS.into_iter().find(|&wider| wider > look);
            // With no record in sight any safe place serves, since the seam is checked.
            let anywhere = || wider.is_none().then(|| (1..window.len()).find(is_safe)).flatten();
            if let Some(at) = layout.guess_start(&window).filter(is_safe).or_else(anywhere) {
                return Ok(Cut::At(at));
            }
            if look > self.parser.max_record_bytes() as u64 {
                // The record is refused before this cut is reached.
                return Ok(Cut::At(1));
            }
            look = wider.unwrap_or(2 * look);
        }
    }

    /// Up to `len` bytes, from `from` bytes into the rest.
    fn look(&mut self, from: u64, len: u64) -> Result<Vec<u8>> {
        let unreadable = |why| Content::unreadable(&self.file, why);
        match &mut self.rest {
            Rest::File { file, start, size } => {
                let range = (*start + from).min(*size)..(*start + from + len).min(*size);
                let mut window = Vec::with_capacity((range.end - range.start) as usize);
                if !range.is_empty() {
                    file.read(range)?.read_to_end(&mut window).map_err(unreadable)?;
                }
                Ok(window)
            }
            Rest::Stream(stream) => {
                let start = stream.peek((from + len) as usize).map_err(unreadable)?;
                Ok(start.get(from as usize..).unwrap_or_default().to_vec())
            }
        }
    }

    /// Takes `len` bytes off the rest, or all of it.
    fn take(&mut self, len: Option<u64>) -> (Body, u64) {
        match &mut self.rest {
            Rest::File { file, start, size } => {
                let range = *start..len.map_or(*size, |len| *start + len);
                *start = range.end;
                (Body::Range(file.clone(), range.clone()), range.end - range.start)
            }
            Rest::Stream(stream) => {
                let held = stream.take(len.map(|len| len as usize));
                let len = held.bytes().len() as u64;
                (Body::Read(held), len)
            }
        }
    }
}

/// The sizes of a file's pieces. They are the largest allowed, so that memory does not depend on the
/// size of the file, but for the last few, which are evened out so that the cores finish together.
fn strides(size: u64, most: u64) -> impl Iterator<Item = u64> + Send {
    let pieces = size.div_ceil(most).max(1);
    let (full, even) = if pieces > 4 { ((pieces - 5) / 4 * 4, 8) } else { (0, pieces) };
    iter::repeat_n(most, full as usize)
        .chain(iter::repeat((size - full * most).div_ceil(even).max(1)))
}

enum Cut {
    At(usize),
    /// The file ends so soon that the piece may as well take it all.
    End,
}
