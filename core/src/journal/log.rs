//! One journal file.
//!
//! An entry is one line, written by one append: `- {JSON} # CRC`. That makes the file a YAML list,
//! and makes a torn entry the last line.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Entry, LockedFile, Pending, StateStore,
    entry::{Owner, State},
};
use crate::{Error, Result, durable};

const FORMAT: u32 = 1;
const START: &[u8] = br#"- {"format":"#;

#[derive(Serialize, Deserialize)]
struct Line<S, E> {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<S>,
    transaction: S,
    entry: E,
}

/// A locked journal file, and what it says. Dropping it removes the file if it says nothing.
pub(super) struct Log {
    file: Box<dyn LockedFile>,
    path: PathBuf,
    /// The bytes of whole entries.
    len: u64,
    pub(super) state: State,
    in_doubt: bool,
}

impl Log {
    /// Locks and reads the journal at `path`, which the user knows as that of the file `guarded`.
    pub(super) fn open(store: &dyn StateStore, path: &Path, guarded: &Path) -> Result<Self> {
        let Some(mut file) = store.lock(path)? else {
            let held =
                format_args!("another run is using {}; wait for it to end", guarded.display());
            return Err(Error::temporary(held).never_retried());
        };
        let bytes = file.read()?;
        let (len, state) = replay(&bytes).map_err(|why| Error::config(why.explain(path)))?;
        let mut log = Self { file, path: path.to_owned(), len, state, in_doubt: false };
        if !bytes.is_empty() {
            // This drops a torn entry, and syncs one that a dead run wrote but did not sync.
            log.file.truncate(len)?;
        }
        Ok(log)
    }

    pub(super) fn pending(&self, owner: &Owner) -> Option<&Pending> {
        self.state.pending.get(owner)
    }

    pub(super) fn is_in_doubt(&self) -> bool {
        self.in_doubt
    }

    pub(super) fn expires(&self) -> bool {
        durable::scheme(&self.path).is_some()
    }

    pub(super) fn renew(&mut self) -> Result<()> {
        self.file.renew()
    }

    /// Adds entries, each for its owner and transaction, with one sync. After an error they are
    /// certainly absent, or the log is in doubt.
    pub(super) fn append(&mut self, entries: &[(Owner, String, Entry)]) -> Result<()> {
        self.check_certain()?;
        let mut lines = Vec::new();
        for (table, transaction, entry) in entries {
            let start = lines.len();
            lines.extend(b"- ");
            let line = Line { format: FORMAT, table: table.as_ref(), transaction, entry };
            serde_json::to_writer(&mut lines, &line)
                .map_err(|why| Error::config(why).at(format_args!("cannot write {self}")))?;
            lines.extend(seal(&lines[start..]).bytes());
        }
        if let Err(error) = self.file.append(&lines) {
            self.in_doubt = self.file.truncate(self.len).is_err();
            return Err(if self.in_doubt { error.never_retried() } else { error });
        }
        self.len += lines.len() as u64;
        for (owner, id, entry) in entries {
            self.state.apply(owner.clone(), id, entry.clone());
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        self.check_certain()?;
        if self.len > 0 {
            self.file
                .truncate(0)
                .inspect_err(|_| self.in_doubt = true)
                .map_err(Error::never_retried)?;
            (self.len, self.state) = (0, State::default());
        }
        Ok(())
    }

    fn check_certain(&self) -> Result<()> {
        match self.in_doubt {
            true => {
                Err(Error::temporary(format_args!("an earlier write to {self} failed"))
                    .never_retried())
            }
            false => Ok(()),
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        if self.len == 0
            && !self.in_doubt
            && let Err(error) = self.file.remove()
        {
            tracing::warn!("{error}");
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}

/// What ends the line that starts with `body`.
fn seal(body: &[u8]) -> String {
    format!(" # {:08x}\n", crc32fast::hash(body))
}

/// Why a journal cannot be used.
#[derive(Debug, PartialEq)]
enum Unusable {
    Foreign,
    Newer(u32),
    Damaged { line: usize },
}

impl Unusable {
    fn explain(self, path: &Path) -> String {
        let path = path.display();
        match self {
            Self::Foreign => format!(
                "{path} is not a journal of bulk's; name another file, or remove it to start afresh"
            ),
            Self::Newer(format) => format!(
                "{path} is in format {format}, from a newer version of bulk; finish the run with \
                 that version, or settle it with that version's `bulk cleanup`"
            ),
            Self::Damaged { line } => format!(
                "{path} is damaged at line {line}, so it is unknown whether the interrupted run \
                 committed; check the target for its rows, then remove this file and any `.bulk-*` \
                 folder beside the output to start afresh"
            ),
        }
    }
}

/// The length of the whole entries in `bytes`, and what they add up to.
fn replay(bytes: &[u8]) -> Result<(u64, State), Unusable> {
    let (mut len, mut state) = (0, State::default());
    for (index, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let damaged = || Unusable::Damaged { line: index + 1 };
        let is_last = len + line.len() == bytes.len();
        if let Some(format) = format_of(line).filter(|&format| format > FORMAT) {
            return Err(Unusable::Newer(format));
        }
        let (body, end) = line.split_at(line.len().saturating_sub(seal(b"").len()));
        if end != seal(body).as_bytes() {
            // A write that was cut short lacks its end, or after a power cut has holes of zeros.
            let starts_right =
                std::iter::zip(line, START).all(|(byte, start)| byte == start || *byte == 0);
            return match is_last && (!line.ends_with(b"\n") || line.contains(&0)) {
                true if index > 0 || starts_right => Ok((len as u64, state)),
                _ if index == 0 && !starts_right => Err(Unusable::Foreign),
                _ => Err(damaged()),
            };
        }
        let json = body.strip_prefix(b"- ").ok_or_else(damaged)?;
        let Line::<String, Entry> { table, transaction, entry, .. } =
            serde_json::from_slice(json).map_err(|_| damaged())?;
        state.apply(table, &transaction, entry).ok_or_else(damaged)?;
        len += line.len();
    }
    Ok((len as u64, state))
}

/// The format that a line says it has, whatever else that format may change.
fn format_of(line: &[u8]) -> Option<u32> {
    let digits = line.strip_prefix(START)?.split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}
