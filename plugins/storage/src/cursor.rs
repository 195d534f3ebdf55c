//! The incremental cursor: `last_path`, and the memory that catches what `last_path` misses.

use std::collections::HashSet;

use bulk_core::{
    Error, Result, Session, files,
    plugin::{Data, Diff, FileEntry, LoadedFile},
};
use serde::{Deserialize, Serialize};

use crate::{
    Found, Store,
    memory::{Absent, Memory},
    split_path,
};

/// How much is read for the checksums of files that `last_path` passes over. They may be years of
/// data, and the latest are the likeliest to be sent again.
const ADOPTION_BYTES: u64 = 256 << 20;

/// What opening a file counts for, against [`ADOPTION_BYTES`].
const BYTES_PER_FILE: u64 = 256 << 10;

/// How a file compares with what earlier runs loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// It sorts after `last_path`.
    New,
    /// It sorts before `last_path`, and has not been loaded.
    Late,
    /// It sorts before `last_path`, and has been loaded under a name that is now gone.
    Renamed,
    /// It has been loaded as it is.
    Loaded,
    /// It has been loaded, with other content. Its checksum now, if that was needed to tell.
    Changed(Option<u32>),
}

/// Where earlier runs got to.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Cursor {
    last_path: Option<String>,
    memory: Memory,
    /// Whether `memory` accounts for `last_path`. If not, all up to it counts as loaded.
    settled: bool,
    /// Whether `memory` is kept for the next run.
    remembers: bool,
    /// Collected when the first late file is met.
    #[serde(skip)]
    absent: Option<Absent>,
}

impl Cursor {
    /// Brings the last run's `memory` up to date with the job's `last_path`, with how the job now
    /// spells its folders, and with the files that are there at the time `now`.
    pub(crate) fn resume(
        last_path: Option<&str>,
        memory: &Data,
        remembers: bool,
        store: &dyn Store,
        found: &[Found],
        now: i64,
    ) -> Result<Self> {
        let mut memory = memory.read::<Option<Memory>>()?.unwrap_or_default();
        let settled = memory.last_path.as_deref() == last_path;
        let origin = std::mem::replace(&mut memory.origin, store.origin());
        let present: HashSet<&str> = found.iter().map(|file| file.entry.path.as_str()).collect();
        let folders: HashSet<&str> = present.iter().map(|path| split_path(path).0).collect();
        let spelling = |origin: Option<&str>, folder: &str| match folders.contains(folder) {
            true => Some(folder.to_owned()),
            false => store.spelling(origin, folder),
        };
        memory.respell(|folder| spelling(origin.as_deref(), folder));
        let respell = |path: &str| {
            let (folder, name) = split_path(path);
            match spelling(origin.as_deref().filter(|_| settled), folder) {
                Some(folder) => Ok(folder + name),
                None if settled || present.iter().all(|&file| file > path) => Ok(path.to_owned()),
                None => Err(Error::config(format_args!(
                    "`last_path` is {path}, which is outside the folder being read and would skip \
                     files in it; change or remove it, in the job or in the config diff"
                ))),
            }
        };
        let last_path = last_path.map(respell).transpose()?;
        if !settled {
            memory.rewind(last_path.as_deref());
        }
        // An empty folder may be one that is not mounted.
        if !found.is_empty() {
            memory.age(&present, now);
        }
        Ok(Self { last_path, memory, settled, remembers, absent: None })
    }

    /// Counts as loaded the `files`, in order, that a `last_path` from elsewhere passes over, so
    /// that any that come after them are seen to be late.
    pub(crate) fn adopt(&mut self, session: &Session, store: &dyn Store, files: &[Found]) {
        if self.settled || files.is_empty() {
            return;
        }
        let passed = files.partition_point(|file| self.passes(&file.entry.path));
        let mut budget = if self.remembers { ADOPTION_BYTES } else { 0 };
        for Found { entry, .. } in files[..passed].iter().rev() {
            if self.memory.get(&entry.path).is_none() {
                let left = entry.size.and_then(|size| budget.checked_sub(size + BYTES_PER_FILE));
                budget = left.unwrap_or(budget);
                // A file that is not to be loaded need not be readable.
                self.memory.insert(entry, left.and_then(|_| checksum(session, store, entry).ok()));
            }
        }
        self.settled = true;
    }

    /// Compares `file` with its record, and reads it if only its version differs.
    pub(crate) fn standing(
        &mut self,
        session: &Session,
        store: &dyn Store,
        file: &FileEntry,
    ) -> Result<Standing> {
        let Some(size) = file.size else { return Ok(Standing::New) };
        let Some(record) = self.memory.get(&file.path) else {
            return match self.passes(&file.path) {
                true => self.late_or_renamed(session, store, file),
                false => Ok(Standing::New),
            };
        };
        if record.size == size && record.version == file.version {
            return Ok(Standing::Loaded);
        }
        let Some(before) = record.checksum.filter(|_| record.size == size) else {
            return Ok(Standing::Changed(None));
        };
        let now = checksum(session, store, file)?;
        if now != before {
            return Ok(Standing::Changed(Some(now)));
        }
        self.memory.insert(file, Some(now));
        Ok(Standing::Loaded)
    }

    /// A loaded file that is put away, as into `archive/`, may stay within the job's prefix.
    fn late_or_renamed(
        &mut self,
        session: &Session,
        store: &dyn Store,
        file: &FileEntry,
    ) -> Result<Standing> {
        let Some(size) = file.size.filter(|_| store.tells_renames()) else {
            return Ok(Standing::Late);
        };
        let absent = self.absent.get_or_insert_with(|| self.memory.absent());
        let Some(before) = absent.get(&(size, file.version.clone())) else {
            return Ok(Standing::Late);
        };
        let now = Some(checksum(session, store, file)?);
        if !before.contains(&now) && !before.contains(&None) {
            return Ok(Standing::Late);
        }
        self.memory.insert(file, now);
        Ok(Standing::Renamed)
    }

    /// Whether some version of the file has been loaded.
    pub(crate) fn knows(&self, path: &str) -> bool {
        self.memory.get(path).is_some()
    }

    /// Counts `file` as loaded, though it is not.
    pub(crate) fn ignore(&mut self, file: &FileEntry, checksum: Option<u32>) {
        self.memory.insert(file, checksum);
    }

    /// What [`next_diff`] starts from.
    pub(crate) fn into_data(self) -> Result<Data> {
        Data::new(if self.remembers { self } else { Self { memory: Memory::default(), ..self } })
    }

    fn passes(&self, path: &str) -> bool {
        Some(path) <= self.last_path.as_deref()
    }
}

fn checksum(session: &Session, store: &dyn Store, file: &FileEntry) -> Result<u32> {
    session.check()?;
    files::checksum(&file.path, store.open(session, file)?)
}

/// The diff after a run has `loaded` the files of a listing whose data is `listing`.
pub fn next_diff(listing: &Data, loaded: &[LoadedFile]) -> Result<Diff> {
    let mut diff = Diff::default();
    let Some(Cursor { last_path, mut memory, settled, remembers, .. }) = listing.read()? else {
        return Ok(diff);
    };
    let files = || loaded.iter().filter(|file| file.entry.size.is_some());
    let last_path = files().map(|file| &file.entry.path).chain(&last_path).max();
    diff.options.extend(last_path.map(|path| ("last_path".into(), path.as_str().into())));
    if remembers && last_path.is_some() {
        files().for_each(|file| memory.insert(&file.entry, file.checksum));
        memory.last_path = last_path.filter(|_| settled).cloned();
        diff.memory = Data::new(memory)?;
    }
    Ok(diff)
}
