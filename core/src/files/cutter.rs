//! Cuts a task's files into chunks.

use std::{collections::VecDeque, iter, sync::Arc};

use super::{
    checksum::Tally,
    piece::{Body, Piece, TextChunk},
    remote::{Fetching, HEAD_BYTES, Share},
    source::OpenSource,
    split::Splitter,
};
use crate::{
    Result, Session,
    plugin::{
        Chunk, Chunks, Content, Contents, Cutter, Data, FileEntry, FileParser, Parser, Receipt,
        SourceFile, TextParser,
    },
};

pub(super) struct FileCutter {
    source: OpenSource,
    session: Session,
    chunk_bytes: u64,
    files: Vec<(FileEntry, Arc<Tally>)>,
    /// How many of `files` have been started.
    started: usize,
    /// The remote files after those, which are being opened.
    opening: VecDeque<(Fetching<Arc<dyn SourceFile>>, Share)>,
    /// The next remote file, if it has been waited for. It comes before `opening`.
    opened: Option<Result<Arc<dyn SourceFile>>>,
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
            opening: VecDeque::new(),
            opened: None,
            contents: Box::new(iter::empty()),
            text: None,
            chunks: Box::new(iter::empty()),
        }
    }

    /// Starts the next file, and returns false if there is none.
    fn start_file(&mut self) -> Result<bool> {
        self.session.check()?;
        self.open_ahead();
        let Some((entry, tally)) = self.files.get(self.started) else { return Ok(false) };
        let files = &self.source.files;
        let file = self.opened.take().unwrap_or_else(|| files.open(&self.session, entry, 0));
        self.contents = files.decode(file, entry, tally);
        self.started += 1;
        Ok(true)
    }

    /// Starts to fetch the heads of as many remote files as there is room for, and waits for the
    /// first. A stream is opened only in its turn.
    fn open_ahead(&mut self) {
        let files = &self.source.files;
        if !files.input.is_remote() || self.opened.is_some() {
            return;
        }
        let from_the_start = matches!(self.source.parser, Parser::Text(_));
        for (entry, _) in &self.files[self.started + self.opening.len()..] {
            let head = match entry.size {
                Some(size) if from_the_start || size <= HEAD_BYTES / 4 => size.min(HEAD_BYTES),
                Some(_) => 0,
                None => break,
            };
            let Some(share) = files.room.take(head, self.opening.is_empty()) else { break };
            let (files, session, entry) = (files.clone(), self.session.clone(), entry.clone());
            let file = Fetching::start(move || files.open(&session, &entry, head));
            self.opening.push_back((file, share));
        }
        self.opened = self.opening.pop_front().map(|(file, _share)| file.wait());
    }

    /// The next file as one piece and its size, if it is local, needs no decoding and fits in
    /// `room`.
    fn small_file(&mut self, room: u64) -> Option<(Piece, u64)> {
        let (entry, tally) = self.files.get(self.started)?.clone();
        let is_plain =
            self.source.files.decoders.is_empty() && !self.source.files.input.is_remote();
        let size = entry.size.filter(|&size| size <= room && is_plain)?;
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
                let (parser, spares) = (chunk.parser.clone(), &self.source.files.spares);
                self.text = Some(Splitter::new(parser, content?, self.chunk_bytes, spares)?);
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
    fn prepare(&mut self) -> Result<()> {
        if self.started == 0 {
            self.open_ahead();
        }
        Ok(())
    }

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
            let open = || source.files.open(&session, entry, 0);
            entry.size.map(|size| tally.checksum(size, open)).transpose()
        };
        let checksums = source.checksums.then(|| files.iter().map(checksum).collect());
        let checksums: Option<Vec<Option<u32>>> =
            checksums.map_or(Ok(None), |all: Result<_>| all.map(Some))?;
        Ok(Receipt { bytes, data: Data::new(checksums)? })
    }
}
