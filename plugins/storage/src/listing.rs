//! From the files that a store has to the tasks of a run.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use bulk_core::{
    Error, PluginTask, Result, Session,
    config::ByteSize,
    plugin::{Data, FileEntry, InputRequest, Listing, SourceFile},
};

use crate::{
    Pattern,
    cursor::{Cursor, Standing},
};

/// A file input, as its cursor sees it.
pub trait Store {
    /// Opens a file, for its checksum.
    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>>;

    /// What this run's relative paths start from, if it has any.
    fn origin(&self) -> Option<String>;

    /// How this run spells `folder`, which an earlier run spelled from `origin`, or `None` if this
    /// run does not look there. A folder is empty or ends in a slash.
    fn spelling(&self, origin: Option<&str>, folder: &str) -> Option<String>;

    /// Another spelling of `path`, which `path_match_pattern` may match instead.
    fn url(&self, _path: &str) -> Option<String> {
        None
    }

    /// Whether a file's version is its time, which a rename keeps and another file hardly shares.
    fn tells_renames(&self) -> bool {
        false
    }
}

/// A file that a store has.
#[derive(Clone, Debug)]
pub struct Found {
    /// Its path and version.
    pub entry: FileEntry,
    /// When it was last written.
    pub modified: SystemTime,
}

/// The error for the file called `name`, which is no longer the version that was [`Found`].
pub fn changed_while_read(name: &str) -> Error {
    Error::outdated(format_args!(
        "{name} changed while it was read; `min_file_age` leaves files that are still being \
         written for a later run"
    ))
}

/// The options of every input that lists files.
#[derive(Clone, Debug, PluginTask)]
pub struct ListingOptions {
    /// Files up to this path, in byte order, count as loaded. The config diff moves it forward.
    last_path: Option<String>,
    /// Whether the config diff remembers the files loaded, so that the next run skips them.
    #[task(default = true)]
    incremental: bool,
    /// Only files whose path has a match for this regular expression are loaded.
    path_match_pattern: Option<Pattern>,
    /// The most files that one run loads.
    total_file_count_limit: Option<usize>,
    /// Files join a task until their sizes add up to this. By default each file is a task.
    #[task(default)]
    min_task_size: ByteSize,
    /// Files written more recently than this are left for a later run.
    #[task(operational)]
    min_file_age: Option<Duration>,
    /// What to do with a new file that sorts before `last_path`. By default it is loaded, unless
    /// later rows replace earlier ones in the output: then it stops the job.
    #[task(operational)]
    on_late_file: Option<OnLateFile>,
    /// What to do with a file that has changed since it was loaded. By default it stops the job.
    #[task(operational)]
    on_changed_file: Option<OnChangedFile>,
}

#[derive(Clone, Copy, Debug, PluginTask)]
enum OnLateFile {
    /// Load it, once.
    Load,
    /// Count it as loaded.
    Ignore,
}

#[derive(Clone, Copy, Debug, PluginTask)]
enum OnChangedFile {
    /// Load all of it again.
    Reload,
    /// Count it as loaded.
    Ignore,
}

impl ListingOptions {
    /// Whether `path_match_pattern` lets the file at `path` be loaded.
    pub fn matches(&self, path: &str) -> Result<bool> {
        let Some(pattern) = &self.path_match_pattern else { return Ok(true) };
        pattern.is_in(path).map_err(|why| {
            Error::config(format_args!("`path_match_pattern` cannot be applied to {path}: {why}"))
        })
    }

    /// The same options for an input whose cursor is a time, which keeps `last_path` itself. Order
    /// means nothing to it, and a file that is written again is new.
    #[must_use]
    pub fn by_time(&self, last_path: Option<String>) -> Self {
        Self {
            last_path,
            on_late_file: Some(OnLateFile::Load),
            on_changed_file: self.on_changed_file.or(Some(OnChangedFile::Reload)),
            ..self.clone()
        }
    }

    /// Chooses, from all that `store` has `found`, the files that this run loads.
    pub fn select(
        &self,
        session: &Session,
        request: &InputRequest<'_>,
        store: &dyn Store,
        found: Vec<Found>,
    ) -> Result<Listing> {
        self.select_at(session.time().seconds(), session, request, store, found)
    }

    fn select_at(
        &self,
        now: i64,
        session: &Session,
        request: &InputRequest<'_>,
        store: &dyn Store,
        mut found: Vec<Found>,
    ) -> Result<Listing> {
        found.sort_unstable_by(|a, b| a.entry.path.cmp(&b.entry.path));
        found.dedup_by(|a, b| a.entry.path == b.entry.path);
        let memory = if self.incremental { request.memory } else { &Data::default() };
        let (last_path, remembers) =
            (self.last_path.as_deref(), self.incremental && request.remember);
        let mut cursor = Cursor::resume(last_path, memory, remembers, store, &found, now)?;
        let mut matching = Vec::with_capacity(found.len());
        for file in found {
            let by_url = || store.url(&file.entry.path).map_or(Ok(false), |url| self.matches(&url));
            let matches = self.matches(&file.entry.path)? || by_url()?;
            matching.extend(matches.then_some(file));
        }
        cursor.adopt(session, store, &matching);
        let only_streams =
            !matching.is_empty() && matching.iter().all(|file| file.entry.size.is_none());
        let count = matching.len();
        // With `last_path` and no memory, a file that is passed over is never loaded.
        let moves_last_path = self.incremental && (last_path.is_some() || session.keeps_cursor());
        let in_order = if remembers { request.order_matters } else { moves_last_path };
        let ready = self.old_enough(matching, &cursor, in_order);
        let mut files = self.unloaded(ready, &mut cursor, session, request, store)?;
        files.truncate(self.total_file_count_limit.unwrap_or(usize::MAX));
        match (count, files.len()) {
            (0, _) => tracing::info!("no file matches"),
            (_, 0) => tracing::info!("no file to load, of {count} found"),
            _ if session.is_preview() => tracing::debug!("looking at {}", brief(&files)),
            (_, loading) if loading == count => tracing::info!("loading {}", brief(&files)),
            _ => tracing::info!("loading {}, of {count} found", brief(&files)),
        }
        Ok(Listing {
            tasks: self.tasks(files),
            has_cursor: self.incremental && !only_streams,
            data: if self.incremental { cursor.into_data()? } else { Data::default() },
        })
    }

    /// The files that `min_file_age` lets through. If they must load `in_order`, a new file that is
    /// young also holds back those after it, or the next run would find it late.
    fn old_enough(&self, found: Vec<Found>, cursor: &Cursor, in_order: bool) -> Vec<FileEntry> {
        let (mut ready, mut young, mut blocked) = (Vec::new(), Vec::new(), false);
        for Found { entry, modified } in found {
            let is_young = |age| modified.elapsed().unwrap_or_default() < age;
            if entry.size.is_some() && (blocked || self.min_file_age.is_some_and(is_young)) {
                blocked |= in_order && !cursor.knows(&entry.path);
                young.push(entry);
            } else {
                ready.push(entry);
            }
        }
        if !young.is_empty() {
            tracing::info!("`min_file_age` leaves {} for a later run", brief(&young));
        }
        ready
    }

    /// Those of `files` that are to be loaded, by the job's rules for late and changed files.
    fn unloaded(
        &self,
        files: Vec<FileEntry>,
        cursor: &mut Cursor,
        session: &Session,
        request: &InputRequest<'_>,
        store: &dyn Store,
    ) -> Result<Vec<FileEntry>> {
        let [mut load, mut ignored, mut renamed, mut late, mut changed] = [const { Vec::new() }; 5];
        for file in files {
            let standing = cursor.standing(session, store, &file)?;
            match (standing, self.on_late_file, self.on_changed_file) {
                (Standing::Loaded, ..) => {}
                (Standing::Renamed, ..) => renamed.push(file),
                (Standing::Late, None, _) if request.order_matters => late.push(file),
                (Standing::Changed(_), _, None) => changed.push(file),
                (Standing::Late, Some(OnLateFile::Ignore), _) => {
                    cursor.ignore(&file, None);
                    ignored.push(file);
                }
                (Standing::Changed(checksum), _, Some(OnChangedFile::Ignore)) => {
                    cursor.ignore(&file, checksum);
                    ignored.push(file);
                }
                (Standing::New, ..)
                | (Standing::Late, None | Some(OnLateFile::Load), _)
                | (Standing::Changed(_), _, Some(OnChangedFile::Reload)) => load.push(file),
            }
        }
        if !changed.is_empty() {
            return Err(Error::data(format_args!(
                "{} changed after being loaded; set `on_changed_file` to `reload` to load all the \
                 rows again, or to `ignore` to load none of them",
                brief(&changed)
            )));
        }
        if !late.is_empty() {
            return Err(Error::data(format_args!(
                "{} arrived after later files were loaded, and could overwrite their newer rows; \
                 set `on_late_file` to `load` or `ignore`",
                brief(&late)
            )));
        }
        if !renamed.is_empty() {
            tracing::info!("skipping {}, already loaded under another name", brief(&renamed));
        }
        if !ignored.is_empty() {
            tracing::warn!("ignoring late or changed {}", brief(&ignored));
        }
        Ok(load)
    }

    fn tasks(&self, files: Vec<FileEntry>) -> Vec<Vec<FileEntry>> {
        let (mut tasks, mut size) = (Vec::<Vec<FileEntry>>::new(), 0u64);
        for file in files {
            let bytes = file.size.unwrap_or(u64::MAX);
            match tasks.last_mut().filter(|_| size < self.min_task_size.bytes()) {
                Some(task) => {
                    task.push(file);
                    size = size.saturating_add(bytes);
                }
                None => {
                    tasks.push(vec![file]);
                    size = bytes;
                }
            }
        }
        tasks
    }
}

/// Names the first few of `files`, and the last.
fn brief(files: &[FileEntry]) -> String {
    let mut paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    if paths.len() > 5 {
        paths.splice(3..paths.len() - 1, ["..."]);
    }
    match paths[..] {
        [path] => path.to_owned(),
        _ => format!("{} files ({})", files.len(), paths.join(", ")),
    }
}

#[cfg(test)]
mod tests;
