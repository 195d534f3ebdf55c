//! What the config diff remembers of the files that have been loaded.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
};

use bulk_core::plugin::FileEntry;
use serde::{Deserialize, Serialize};

use crate::split_path;

/// How long a file stays remembered once it is gone, in seconds.
const REMEMBERED_FOR: i64 = 30 * 24 * 60 * 60;

/// The files that count as loaded.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// The `last_path` that this goes with. If the job has another, a person or Embulk set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) last_path: Option<String>,
    /// What relative paths start from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<String>,
    /// By folder and then by name, so that a folder's path is written once.
    files: BTreeMap<String, BTreeMap<String, Record>>,
}

impl Memory {
    pub(crate) fn get(&self, path: &str) -> Option<&Record> {
        let (folder, name) = split_path(path);
        self.files.get(folder)?.get(name)
    }

    /// Counts this version of `file` as loaded.
    pub(crate) fn insert(&mut self, file: &FileEntry, checksum: Option<u32>) {
        let Some(size) = file.size else { return };
        let (folder, name) = split_path(&file.path);
        let record = Record { size, checksum, absent_since: None, version: file.version.clone() };
        self.files.entry(folder.to_owned()).or_default().insert(name.to_owned(), record);
    }

    /// Moves each folder's files to the new spelling of the folder, if it has one.
    pub(crate) fn respell(&mut self, spelling: impl Fn(&str) -> Option<String>) {
        for (folder, mut files) in mem::take(&mut self.files) {
            self.files.entry(spelling(&folder).unwrap_or(folder)).or_default().append(&mut files);
        }
    }

    /// Forgets the files that sort after `last_path`.
    pub(crate) fn rewind(&mut self, last_path: Option<&str>) {
        self.retain(|path, _| Some(path) <= last_path);
    }

    /// Notes which files are gone at the time `now`, and forgets those that have long been.
    pub(crate) fn age(&mut self, present: &HashSet<&str>, now: i64) {
        self.retain(|path, record| {
            record.absent_since =
                (!present.contains(path)).then(|| record.absent_since.unwrap_or(now));
            record.absent_since.is_none_or(|since| now.saturating_sub(since) < REMEMBERED_FOR)
        });
    }

    fn retain(&mut self, mut keep: impl FnMut(&str, &mut Record) -> bool) {
        self.files.retain(|folder, files| {
            files.retain(|name, record| keep(&format!("{folder}{name}"), record));
            !files.is_empty()
        });
    }
}

/// The version of a file that was loaded. It is stored as one text of its four parts, with `-` for
/// a part that it lacks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Record {
    pub(crate) size: u64,
    /// Unknown if the file was counted as loaded without being read.
    pub(crate) checksum: Option<u32>,
    /// When a run first missed the file, in seconds from 1970.
    absent_since: Option<i64>,
    pub(crate) version: String,
}

impl From<Record> for String {
    fn from(Record { size, checksum, absent_since, version }: Record) -> Self {
        let checksum = checksum.map_or("-".into(), |checksum| format!("{checksum:08x}"));
        let absent_since = absent_since.map_or("-".into(), |since| since.to_string());
        format!("{size} {checksum} {absent_since} {version}")
    }
}

impl TryFrom<String> for Record {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parse = || {
            let mut parts = text.splitn(4, ' ');
            let mut part = || parts.next().map(|part| Some(part).filter(|&part| part != "-"));
            Some(Self {
                size: part()??.parse().ok()?,
                checksum: part()?.map(|sum| u32::from_str_radix(sum, 16)).transpose().ok()?,
                absent_since: part()?.map(str::parse).transpose().ok()?,
                version: parts.next()?.to_owned(),
            })
        };
        parse().ok_or_else(|| format!("{text:?} does not describe a loaded file"))
    }
}
