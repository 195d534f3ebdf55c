//! A file input, its decoders and a parser, as one input.

use std::{collections::HashSet, io::Read, iter, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    checksum::Tally,
    cutter::FileCutter,
    remote::{Remote, Room},
    replay,
    stream::Spares,
};
use crate::{
    Error, Result, Session,
    error::Repeat,
    plugin::{
        Content, Contents, Cutter, Data, DecoderPlugin, Diff, FileEntry, FileInputPlugin, Input,
        InputPlan, InputPlugin, InputRequest, InputTask, LoadedFile, Outline, Parser, ParserPlugin,
        Receipt, SourceFile,
    },
};

/// The input that a job gets when `in` names a file input.
pub struct FileSource {
    files: Arc<Files>,
    parser: Arc<dyn ParserPlugin>,
}

impl FileSource {
    /// Reads the files of `input` through `decoders`, the first of which is nearest the file.
    pub fn new(
        input: Arc<dyn FileInputPlugin>,
        decoders: Vec<Arc<dyn DecoderPlugin>>,
        parser: Arc<dyn ParserPlugin>,
    ) -> Self {
        let files = Files { input, decoders, room: Room::default(), spares: Spares::default() };
        Self { files: Arc::new(files), parser }
    }
}

/// A file input and its decoders.
pub(super) struct Files {
    pub(super) input: Arc<dyn FileInputPlugin>,
    pub(super) decoders: Vec<Arc<dyn DecoderPlugin>>,
    pub(super) room: Room,
    pub(super) spares: Spares,
}

impl Files {
    /// Whether the version of a file that was once listed can still be read.
    fn still_has(&self, session: &Session, entry: &FileEntry) -> Result<bool> {
        let start = 0..entry.size.unwrap_or(0).min(1);
        let reader = self.input.open(session, entry).and_then(|file| file.read(start));
        let unreadable = |why| Error::io(format_args!("cannot read {}", entry.path), why);
        match reader.and_then(|mut it| it.read(&mut [0]).map_err(unreadable)) {
            Ok(_) => Ok(true),
            Err(error) if error.repeat() == Repeat::Step => Err(error),
            Err(_) => session.check().map(|()| false),
        }
    }

    /// Opens a listed file. If it is remote, this waits for its first `head` bytes.
    pub(super) fn open(
        &self,
        session: &Session,
        entry: &FileEntry,
        head: u64,
    ) -> Result<Arc<dyn SourceFile>> {
        let file = replay::open(&*self.input, session, entry)?;
        if self.input.is_remote() { Remote::open(file, head, &self.room) } else { Ok(file) }
    }

    /// What is inside the `file` that was opened for `entry`.
    pub(super) fn decode(
        &self,
        file: Result<Arc<dyn SourceFile>>,
        entry: &FileEntry,
        tally: &Arc<Tally>,
    ) -> Contents {
        let file = file.map(|file| tally.watch(file));
        let file = file.map(|file| Content::file(entry.path.as_str(), file));
        self.decoders.iter().cloned().fold(Box::new(iter::once(file)), |outer, decoder| {
            Box::new(outer.flat_map(move |content| {
                let inner = content.and_then(|content| decoder.decode(content));
                inner.unwrap_or_else(|error| Box::new(iter::once(Err(error))))
            }))
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Plan {
    checksums: bool,
    listing: Data,
}

impl InputPlugin for FileSource {
    fn plan(&self, session: &Session, request: &InputRequest<'_>) -> Result<InputPlan> {
        let mut listing = self.files.input.list(session, request)?;
        if request.one_task && listing.tasks.len() > 1 {
            listing.tasks = vec![listing.tasks.concat()];
        }
        let entries = || listing.tasks.iter().flatten();
        let look = &Session { preview: true, ..session.clone() };
        let decode = |session: &Session, entry: &FileEntry| {
            let file = self.files.open(session, entry, 0);
            self.files.decode(file, entry, &Tally::new(&entry.path, false))
        };
        let schema = self.parser.schema(&mut entries().flat_map(|entry| match entry.size {
            Some(_) => decode(session, entry),
            None if session.trial.is_some() => decode(look, entry),
            None => Box::new(iter::once(Err(Error::config(format_args!(
                "{} can be read only once, so the parser needs `columns`",
                entry.path
            ))))),
        }))?;
        let tasks = listing.tasks.iter().map(|files| {
            let bytes: Option<u64> = files.iter().map(|file| file.size).sum();
            Ok(InputTask { bytes, repeatable: bytes.is_some(), data: Data::new(files)? })
        });
        let checksums = request.remember && listing.has_cursor;
        Ok(InputPlan {
            schema,
            tasks: tasks.collect::<Result<_>>()?,
            has_cursor: listing.has_cursor,
            sources: entries().map(|entry| self.files.input.location(entry)).collect(),
            reading: Default::default(),
            data: Data::new(Plan { checksums, listing: listing.data })?,
        })
    }

    fn outline(&self, plan: &InputPlan) -> Result<Outline> {
        let bytes: Option<u64> = plan.tasks.iter().map(|task| task.bytes).sum();
        let size = bytes.map(|bytes| format!(" ({bytes} bytes)")).unwrap_or_default();
        let action = match plan.sources.len() {
            0 => "find no file to read".to_owned(),
            _ => format!("read {}{size}", Outline::some_of(plan.sources.iter().cloned())),
        };
        let cursor = plan.has_cursor.then(|| "the files that have been loaded".to_owned());
        Ok(Outline { cursor, ..Outline::of([action]) })
    }

    fn gone(
        &self,
        session: &Session,
        plan: &InputPlan,
        finished: &[&InputTask],
    ) -> Result<Vec<String>> {
        let (planned, mut gone) = (plan.sources.iter().collect::<HashSet<_>>(), Vec::new());
        for task in finished {
            for entry in task.data.read::<Vec<FileEntry>>()? {
                // One that is still there has only lost its turn, as to `total_file_count_limit`.
                let is_planned = planned.contains(&self.files.input.location(&entry));
                if !is_planned && !self.files.still_has(session, &entry)? {
                    gone.push(entry.path);
                }
            }
        }
        Ok(gone)
    }

    fn open(&self, _session: &Session, plan: &InputPlan) -> Result<Box<dyn Input>> {
        Ok(Box::new(OpenSource {
            files: self.files.clone(),
            parser: self.parser.open(&plan.schema)?,
            checksums: plan.data.read::<Plan>()?.checksums,
        }))
    }

    fn next_diff(&self, plan: &InputPlan, receipts: &[&Receipt]) -> Result<Diff> {
        let mut loaded = Vec::new();
        for (task, receipt) in iter::zip(&plan.tasks, receipts) {
            let checksums: Option<Vec<Option<u32>>> = receipt.data.read()?;
            let checksums = checksums.into_iter().flatten().chain(iter::repeat(None));
            let files = iter::zip(task.data.read::<Vec<FileEntry>>()?, checksums);
            loaded.extend(files.map(|(entry, checksum)| LoadedFile { entry, checksum }));
        }
        self.files.input.next_diff(&plan.data.read::<Plan>()?.listing, &loaded)
    }

    fn local_files(&self, session: &Session) -> Result<Vec<String>> {
        self.files.input.local_files(session)
    }

    fn skips_invalid(&self) -> bool {
        self.parser.skips_invalid()
    }
}

#[derive(Clone)]
pub(super) struct OpenSource {
    pub(super) files: Arc<Files>,
    pub(super) parser: Parser,
    pub(super) checksums: bool,
}

impl Input for OpenSource {
    fn cut(
        &self,
        session: &Session,
        task: &InputTask,
        chunk_bytes: u64,
    ) -> Result<Box<dyn Cutter>> {
        Ok(Box::new(FileCutter::new(self.clone(), session, task.data.read()?, chunk_bytes)))
    }

    fn is_remote(&self) -> bool {
        self.files.input.is_remote()
    }
}
