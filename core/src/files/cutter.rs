//! Cuts a task's files into chunks.

use std::{iter, sync::Arc};

use super::{
    checksum::Tally,
    piece::{Body, Piece, TextChunk},
    source::OpenSource,
    split::Splitter,
};
use crate::{
    Result, Session,
    plugin::{
        Chunk, Chunks, Content, Contents, Cutter, Data, FileEntry, FileParser, Parser, Receipt,
        TextParser,
    },
};

pub(super) struct FileCutter {
    source: OpenSource,
    session: Session,
    chunk_bytes: u64,
    files: Vec<(FileEntry, Arc<Tally>)>,
    /// How many of `files` have been started.
    started: usize,
    /// What is left inside the last file that was started.
    contents: Contents,
    /// The content being cut, for each kind of parser.
    text: Option<Splitter>,
    chunks: Chunks,
}

impl FileCutter {
    pub(super) fn new(
        source: OpenSource,
        session: &Session,
        entries: Vec<FileEntry>,
        chunk_bytes: u64,
    ) -> Self {
        let tallied = |entry: FileEntry| {
            let tally = Tally::new(&entry.path, source.checksums && entry.size.is_some());
            (entry, tally)
        };
        Self {
            files: entries.into_iter().map(tallied).collect(),
            source,
            session: session.clone(),
            chunk_bytes,
            started: 0,
            contents: Box::new(iter::empty()),
            text: None,
            chunks: Box::new(iter::empty()),
        }
    }

    /// Starts the next file, and returns false if there is none.
    fn start_file(&mut self) -> Result<bool> {
        self.session.check()?;
        let Some((entry, tally)) = self.files.get(self.started) else { return Ok(false) };
        self.contents = self.source.files.decode(&self.session, entry, tally);
        self.started += 1;
        Ok(true)
    }

    /// The next file as one piece and its size, if it needs no decoding and fits in `room`.
    fn small_file(&mut self, room: u64) -> Option<(Piece, u64)> {
        let (entry, tally) = self.files.get(self.started)?.clone();
        let size =
            entry.size.filter(|&size| size <= room && self.source.files.decoders.is_empty())?;
        self.started += 1;
        let (file, input) = (entry.path.as_str().into(), self.source.files.input.clone());
        let session = self.session.clone();
        let open = move || tally.watch(input.open(&session, &entry)?).read(0..size);
        let body = Body::Unopened(Box::new(open));
        Some((Piece { file, body, coding: None, layout: None, ends_file: true }, size))
    }

    /// The next piece of `text`, its length, and how much of the file as it is stored it took.
    fn split(&mut self, mut text: Splitter, room: u64) -> Result<(Piece, u64, u64)> {
        let (entry, tally) = &self.files[self.started - 1];
        let (before, is_stream) = (tally.bytes(), text.is_stream());
        // A pipe may keep its reader waiting, which no thread of the pool should do.
        let (piece, len) = match is_stream && entry.size.is_some() {
            true => self.session.compute(|| text.next(room))?,
            false => text.next(room)?,
        };
        self.text = (!piece.ends_file).then_some(text);
        Ok((piece, len, if is_stream { tally.bytes() - before } else { len }))
    }

    fn next_text(&mut self, parser: Arc<dyn TextParser>) -> Result<Option<Box<dyn Chunk>>> {
        /// What a file costs besides its bytes, so that a chunk of empty files is bounded too.
        const PER_FILE: u64 = 1 << 10;
        let mut chunk = TextChunk { parser, pieces: Vec::new(), size: 0 };
        let mut filled = 0;
        while filled < self.chunk_bytes {
            let room = self.chunk_bytes - filled;
            let (piece, len, stored) = if let Some(text) = self.text.take() {
                self.split(text, room)?
            } else if let Some(content) = self.contents.next() {
                self.text = Some(Splitter::new(chunk.parser.clone(), content?, self.chunk_bytes)?);
                continue;
            } else if let Some((piece, size)) = self.small_file(room) {
                (piece, size, size)
            } else if self.start_file()? {
                continue;
            } else {
                break;
            };
            filled = if piece.ends_file { filled + len + PER_FILE } else { self.chunk_bytes };
            chunk.size += stored;
            chunk.pieces.push(piece);
        }
        Ok((!chunk.pieces.is_empty()).then(|| Box::new(chunk) as _))
    }

    fn next_part(&mut self, parser: &dyn FileParser) -> Result<Option<Box<dyn Chunk>>> {
        loop {
            if let Some(chunk) = self.session.compute(|| self.chunks.next()) {
                return chunk.map(Some);
            } else if let Some(content) = self.contents.next() {
                let content: Content = content?;
                self.chunks = parser.cut(content, self.chunk_bytes)?;
            } else if !self.start_file()? {
                return Ok(None);
            }
        }
    }
}

impl Cutter for FileCutter {
    fn next(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        match self.source.parser.clone() {
            Parser::Text(parser) => self.next_text(parser),
            Parser::File(parser) => self.next_part(&*parser),
        }
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        let Self { source, session, files, .. } = *self;
        let bytes = files.iter().map(|(entry, tally)| entry.size.unwrap_or(tally.bytes())).sum();
        let checksum = |(entry, tally): &(FileEntry, Arc<Tally>)| {
            let open = || source.files.input.open(&session, entry);
            entry.size.map(|size| tally.checksum(size, open)).transpose()
        };
        let checksums = source.checksums.then(|| files.iter().map(checksum).collect());
        let checksums: Option<Vec<Option<u32>>> =
            checksums.map_or(Ok(None), |all: Result<_>| all.map(Some))?;
        Ok(Receipt { bytes, data: Data::new(checksums)? })
    }
}
