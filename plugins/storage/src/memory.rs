//! What the config diff remembers of the files that have been loaded.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt, mem,
};

use bulk_core::plugin::FileEntry;
use serde::{Deserialize, Serialize, Serializer};

use crate::split_path;

/// How long a file stays remembered once it is gone, in seconds.
const REMEMBERED_FOR: i64 = 30 * 24 * 60 * 60;

/// The checksums of the loaded files that are gone, by their size and version.
pub(crate) type Absent = HashMap<(u64, String), HashSet<Option<u32>>>;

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
    /// By folder, so that a folder's path is written once.
    files: BTreeMap<String, Folder>,
}

impl Memory {
    pub(crate) fn get(&self, path: &str) -> Option<&Record> {
        let (folder, name) = split_path(path);
        self.files.get(folder)?.0.get(name)
    }

    pub(crate) fn absent(&self) -> Absent {
        let mut absent = Absent::new();
        let records = self.files.values().flat_map(|folder| folder.0.values());
        for record in records.filter(|record| record.absent_since.is_some()) {
            absent
                .entry((record.size, record.version.clone()))
                .or_default()
                .insert(record.checksum);
        }
        absent
    }

    /// Counts this version of `file` as loaded.
    pub(crate) fn insert(&mut self, file: &FileEntry, checksum: Option<u32>) {
        let Some(size) = file.size else { return };
        let (folder, name) = split_path(&file.path);
        let record = Record { size, checksum, absent_since: None, version: file.version.clone() };
        self.files.entry(folder.to_owned()).or_default().0.insert(name.to_owned(), record);
    }

    /// Moves each folder's files to the new spelling of the folder, if it has one.
    pub(crate) fn respell(&mut self, spelling: impl Fn(&str) -> Option<String>) {
        for (folder, Folder(mut files)) in mem::take(&mut self.files) {
            self.files.entry(spelling(&folder).unwrap_or(folder)).or_default().0.append(&mut files);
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
        self.files.retain(|folder, Folder(files)| {
            files.retain(|name, record| keep(&format!("{folder}{name}"), record));
            !files.is_empty()
        });
    }
}

/// The version of a file that was loaded.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) size: u64,
    /// Unknown if the file was counted as loaded without being read.
    pub(crate) checksum: Option<u32>,
    /// When a run first missed the file, in seconds from 1970.
    absent_since: Option<i64>,
    pub(crate) version: String,
}

/// The records of one folder's files, by name.
///
/// They are stored as one text, which costs far less to read, copy and write than a tree of as many
/// values. Each line has a record's parts, with `-` for one that it lacks, and then the name.
#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
struct Folder(BTreeMap<String, Record>);

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, Record { size, checksum, absent_since, version }) in &self.0 {
            let checksum = checksum.map_or("-".into(), |checksum| format!("{checksum:08x}"));
            let absent_since = absent_since.map_or("-".into(), |since| since.to_string());
            writeln!(f, "{size} {checksum} {absent_since} {} {}", escape(version), escape(name))?;
        }
        Ok(())
    }
}

impl Serialize for Folder {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl TryFrom<String> for Folder {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let records = text.split_terminator('\n').map(|line| {
            parse_line(line).ok_or_else(|| format!("{line:?} does not describe a loaded file"))
        });
        records.collect::<Result<_, _>>().map(Self)
    }
}

fn parse_line(line: &str) -> Option<(String, Record)> {
    let mut parts = line.splitn(5, ' ');
    let mut optional = || parts.next().map(|part| Some(part).filter(|&part| part != "-"));
    let record = Record {
        size: optional()??.parse().ok()?,
        checksum: optional()?.map(|sum| u32::from_str_radix(sum, 16)).transpose().ok()?,
        absent_since: optional()?.map(str::parse).transpose().ok()?,
        version: unescape(parts.next()?),
    };
    Some((unescape(parts.next()?), record))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace(' ', "%20").replace('\n', "%0A")
}

fn unescape(text: &str) -> String {
    match text.contains('%') {
        true => text.replace("%0A", "\n").replace("%20", " ").replace("%25", "%"),
        false => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_and_version_read_back() {
        let texts = ["a.csv", " a b ", "two\nlines\r", "100%20", "%0A%25", "-"];
        let records = texts.into_iter().zip(0..).map(|(text, number)| {
            let (checksum, absent_since) = ((number > 1).then_some(7), (number > 2).then_some(-1));
            (text.into(), Record { size: number, checksum, absent_since, version: text.into() })
        });
        let folder = Folder(records.collect());
        assert_eq!(Folder::try_from(folder.to_string()), Ok(folder));
    }
}
