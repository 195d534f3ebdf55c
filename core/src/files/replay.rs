//! Pipes that are read more than once: by a guess, and then by the run.

use std::{
    collections::HashMap,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use tempfile::SpooledTempFile;

use crate::{
    Error, Result, Session,
    lock::lock,
    plugin::{FileEntry, FileInputPlugin, Reader, SourceFile},
};

/// How much of a pipe is kept in memory. A run that reads further lets all of it go.
const KEPT_BYTES: u64 = 16 << 20;

/// Opens a listed file. If it is a pipe, and the session has a trial, it starts with what has been
/// read of it before.
pub(crate) fn open(
    input: &dyn FileInputPlugin,
    session: &Session,
    entry: &FileEntry,
) -> Result<Arc<dyn SourceFile>> {
    let Some(trial) = session.trial.as_ref().filter(|_| entry.size.is_none()) else {
        return input.open(session, entry);
    };
    let (mut tapes, key) = (lock(&trial.pipes.tapes), (entry.path.clone(), entry.version.clone()));
    let tape = match tapes.get(&key) {
        Some(tape) => tape.clone(),
        // There may be any number of pipes, such as pages, so only those of the sample are kept.
        None if !session.is_preview() => {
            trial.pipes.any_unkept.store(true, Relaxed);
            drop(tapes);
            return input.open(session, entry);
        }
        None => {
            let pipe = input.open(session, entry)?.read(0..u64::MAX)?;
            let kept = Some(SpooledTempFile::new(KEPT_BYTES as usize));
            let tape =
                Arc::new(Mutex::new(Tape { pipe, kept, len: 0, limit: KEPT_BYTES, ended: false }));
            tapes.entry(key).or_insert(tape).clone()
        }
    };
    let size = lock(&tape).size();
    Ok(Arc::new(Replay { tape, size, range: 0..0, keeps_all: session.is_preview() }))
}

/// A pipe's path and version.
type Key = (String, String);

/// The pipes that have been opened.
#[derive(Default)]
pub(crate) struct Pipes {
    tapes: Mutex<HashMap<Key, Arc<Mutex<Tape>>>>,
    any_unkept: AtomicBool,
}

impl Pipes {
    /// Keeps each for another run, with room for what the reader takes before it stops. Returns
    /// false if that is too late.
    pub(crate) fn hold(&self) -> bool {
        let hold = |tape: &Arc<Mutex<Tape>>| {
            let mut tape = lock(tape);
            tape.limit = tape.len + KEPT_BYTES * 8;
            tape.kept.is_some()
        };
        !self.any_unkept.load(Relaxed) && lock(&self.tapes).values().all(hold)
    }
}

/// A pipe, and what has come out of it.
struct Tape {
    pipe: Reader,
    kept: Option<SpooledTempFile>,
    len: u64,
    /// How far a run may read before nothing is kept.
    limit: u64,
    ended: bool,
}

impl Tape {
    fn size(&self) -> Option<u64> {
        (self.ended && self.kept.is_some()).then_some(self.len)
    }

    fn read(&mut self, at: u64, buffer: &mut [u8], keeps_all: bool) -> io::Result<usize> {
        let failed = |why| Error::io("cannot use the temporary folder", why);
        if at < self.len {
            let gone = || Error::data("a pipe cannot be read again; save its data to a file");
            let kept = self.kept.as_mut().ok_or_else(gone)?;
            return Ok(kept
                .seek(SeekFrom::Start(at))
                .and_then(|_| kept.read(buffer))
                .map_err(failed)?);
        }
        let count = if self.ended { 0 } else { self.pipe.read(buffer)? };
        self.ended = count == 0;
        self.len += count as u64;
        if count > 0 && self.len > self.limit && !keeps_all {
            self.kept = None;
        }
        if let Some(kept) = &mut self.kept {
            let written =
                kept.seek(SeekFrom::End(0)).and_then(|_| kept.write_all(&buffer[..count]));
            written.map_err(failed)?;
        }
        Ok(count)
    }
}

/// A tape as a source, and what is left of a range as a reader.
#[derive(Clone)]
struct Replay {
    tape: Arc<Mutex<Tape>>,
    /// Known if all of the pipe has been kept, which then reads as a file does.
    size: Option<u64>,
    range: Range<u64>,
    /// A first look may need all of the pipe, as for the footer of a Parquet file.
    keeps_all: bool,
}

impl SourceFile for Replay {
    fn size(&self) -> Option<u64> {
        self.size
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        Ok(Box::new(Self { range, ..self.clone() }))
    }
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.range.end.saturating_sub(self.range.start).min(buffer.len() as u64);
        if wanted == 0 {
            return Ok(0);
        }
        let buffer = &mut buffer[..wanted as usize];
        let count = lock(&self.tape).read(self.range.start, buffer, self.keeps_all)?;
        self.range.start += count as u64;
        Ok(count)
    }
}
