//! The rejects file, which commits with the output.
//!
//! Each task stages its lines as a part. Before the decision to commit, the parts are joined in
//! input order. The joined file leaves the staging folder only by the rename that publishes it, so
//! one that is no longer there has been published.
//!
//! For a file at a URL the parts are staged in the temporary folder, and the joined file in its
//! store, so that another machine can complete the commit.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::{Finder, Record, Reject, Rejected};
use crate::{
    Error, Result, Session,
    durable::{self, folder_of},
    exec::CommitReport,
    journal::Stores,
    plugin::Lease,
    staging,
};

const JOINED: &str = "joined";
const APPENDED: &str = "appended";

/// A run's rejects file, and where it is staged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RejectsFile {
    path: PathBuf,
    staging: PathBuf,
    /// Whether the lines that are already in the file stay.
    appends: bool,
}

/// One task's staged lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    name: String,
    bytes: u64,
}

impl RejectsFile {
    /// What each line starts with.
    pub(crate) const START: &str = r#"{"format":"#;

    pub(crate) fn plan(
        session: &Session,
        stores: &Stores,
        path: &Path,
        appends: bool,
    ) -> Result<Self> {
        match stores.remote(path)? {
            Some(store) => store.check(path)?,
            None => durable::check_replaceable(path).map_err(|why| unwritable(path, why))?,
        }
        let path = &durable::absolute(path)?;
        let (path, folder) = match durable::is_stream(path) || durable::scheme(path).is_some() {
            true => (path.to_owned(), std::env::temp_dir()),
            false => (durable::resolve(path), folder_of(&durable::resolve(path)).to_owned()),
        };
        Ok(Self { path, staging: staging::path(&folder, "rejects", session), appends })
    }

    pub(crate) fn begin(&self) -> Result<Lease> {
        staging::claim(&self.staging).map_err(|why| unwritable(&self.path, why))
    }

    pub(super) fn start_part(&self, task: usize) -> Result<PartWriter> {
        let name = format!("{task}-{:08x}", fastrand::u32(..));
        let file = File::create_new(self.staging.join(&name));
        let file =
            BufWriter::with_capacity(64 << 10, file.map_err(|why| unwritable(&self.path, why))?);
        Ok(PartWriter { of: self.clone(), name, file })
    }

    /// Whether a finished task's rejects are all staged here.
    pub(crate) fn holds(&self, rejected: &Rejected) -> bool {
        let is_whole = |part: &Part| {
            fs::metadata(self.staging.join(&part.name)).is_ok_and(|found| found.len() == part.bytes)
        };
        rejected.is_empty() || rejected.part.as_ref().is_some_and(is_whole)
    }

    /// Stages the lines of all the `tasks` as one file.
    pub(crate) fn join(&self, stores: &Stores, id: &str, tasks: &[CommitReport]) -> Result<()> {
        let written = self.write(JOINED, None, tasks);
        let synced = written.and_then(|()| durable::sync_folder(&self.staging));
        synced.map_err(|why| unwritable(&self.path, why))?;
        let joined = self.staging.join(JOINED);
        stores.remote(&self.path)?.map_or(Ok(()), |store| store.stage(&self.path, id, &joined))
    }

    /// Puts the joined file in place. Doing so twice has the effect of once.
    pub(crate) fn publish(&self, stores: &Stores, id: &str, tasks: &[CommitReport]) -> Result<()> {
        if let Some(store) = stores.remote(&self.path)? {
            return store.publish(&self.path, id, self.appends);
        }
        let joined = self.staging.join(JOINED);
        let published = if durable::is_stream(&self.path) {
            durable::unless_missing(File::open(&joined).and_then(|mut lines| {
                io::copy(
                    &mut lines,
                    &mut durable::open_stream(&self.path, File::options().append(true))?,
                )?;
                fs::remove_file(&joined)
            }))
        } else {
            let moved = match self.appends {
                true => self.alone(|| self.append(&joined, tasks)),
                false => durable::unless_missing(fs::rename(&joined, &self.path)),
            };
            moved
                .and_then(|()| durable::sync_folder(folder_of(&self.path)))
                .and_then(|()| durable::unless_missing(durable::sync_folder(&self.staging)))
        };
        published.map_err(|why| unwritable(&self.path, why))
    }

    /// Publishes after the lines that the file has now. Until this moment another job may add to
    /// them, or a person take them away.
    fn append(&self, joined: &Path, tasks: &[CommitReport]) -> io::Result<()> {
        let earlier = self.path.is_file().then_some(&*self.path);
        if !joined.try_exists()? || (earlier.is_some() && parts(tasks).next().is_none()) {
            return Ok(());
        }
        self.write(APPENDED, earlier, tasks)?;
        fs::rename(self.staging.join(APPENDED), joined)?;
        durable::sync_folder(&self.staging)?;
        fs::rename(joined, &self.path)
    }

    /// Does `work` while no other run appends to the file.
    fn alone(&self, work: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        let path = durable::beside(&self.path, "lock");
        durable::create_folders(folder_of(&path))?;
        loop {
            if let Some(_lock) = durable::open_locked(&path)? {
                return work().and(fs::remove_file(&path));
            }
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Stages, as `name`, the lines of the `earlier` file and then those of the `tasks`.
    fn write(&self, name: &str, earlier: Option<&Path>, tasks: &[CommitReport]) -> io::Result<()> {
        let mut file = durable::create_like(&self.staging.join(name), &self.path)?;
        if let Some(earlier) = earlier {
            copy_lines(earlier, &mut file)?;
        }
        for part in parts(tasks) {
            if copy_lines(&self.staging.join(&part.name), &mut file)? != part.bytes {
                return Err(io::Error::other("a task's staged rejects are not whole"));
            }
        }
        file.sync_all()
    }

    pub(crate) fn cleanup(&self, stores: &Stores, id: &str) -> Result<()> {
        stores.remote(&self.path)?.map_or(Ok(()), |store| store.unstage(&self.path, id))?;
        staging::remove(&self.staging).map_err(durable::failed("remove", &self.staging))
    }
}

fn parts(tasks: &[CommitReport]) -> impl Iterator<Item = &Part> {
    tasks.iter().filter_map(|task| task.rejects.part.as_ref())
}

/// Appends the file `from`, ends its last line if an editor has not, and returns its size.
fn copy_lines(from: &Path, to: &mut File) -> io::Result<u64> {
    let mut from = File::open(from)?;
    let size = io::copy(&mut from, to)?;
    let mut last = *b"\n";
    std::os::unix::fs::FileExt::read_at(&from, &mut last, size.saturating_sub(1))?;
    if last != *b"\n" {
        to.write_all(b"\n")?;
    }
    Ok(size)
}

fn unwritable(path: &Path, why: io::Error) -> Error {
    Error::io(format_args!("cannot write the rejects file {}", path.display()), why)
}

/// A line of the rejects file.
#[derive(Serialize)]
struct Line<'a> {
    format: u32,
    file: &'a str,
    line: u64,
    stage: Finder,
    column: Option<&'a str>,
    reason: &'a str,
    /// Null if it does not decode.
    record: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record_base64: Option<String>,
}

pub(super) struct PartWriter {
    of: RejectsFile,
    name: String,
    file: BufWriter<File>,
}

impl PartWriter {
    pub(super) fn write(&mut self, reject: &Reject) -> Result<()> {
        let (record, record_base64) = match &reject.record {
            Some(Record::Text(text)) => (Some(text.as_str()), None),
            Some(Record::Bytes(bytes)) => (None, Some(BASE64_STANDARD.encode(bytes))),
            None => (None, None),
        };
        let line = Line {
            format: 1,
            file: &reject.place.source,
            line: reject.place.line,
            stage: reject.finder,
            column: reject.column.as_deref(),
            reason: &reject.bad.reason,
            record,
            record_base64,
        };
        let written = serde_json::to_writer(&mut self.file, &line).map_err(io::Error::from);
        written
            .and_then(|()| self.file.write_all(b"\n"))
            .map_err(|why| unwritable(&self.of.path, why))
    }

    pub(super) fn finish(mut self) -> Result<Part> {
        let mut sync = || {
            self.file.flush()?;
            self.file.get_ref().sync_all()?;
            durable::sync_folder(&self.of.staging)?;
            Ok(self.file.get_ref().metadata()?.len())
        };
        let bytes = sync().map_err(|why| unwritable(&self.of.path, why))?;
        Ok(Part { name: self.name, bytes })
    }
}
