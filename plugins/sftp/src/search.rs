//! Finding the files that a prefix, a path or a glob stands for.

use std::{
    io,
    time::{Duration, SystemTime},
};

use bulk_core::{Error, Result, durable::STAGING_PREFIX, plugin::FileEntry};
use bulk_plugin_storage::{Found, ListingOptions, Step, if_present, split_path};
use russh_sftp::protocol::{File, FileAttributes};

use crate::{connection::Link, server::Server};

/// One attempt at a listing. Its paths are the job's.
pub(crate) struct Search<'a> {
    pub server: &'a Server,
    pub link: Link,
    pub options: &'a ListingOptions,
    pub found: Vec<Found>,
}

impl Search<'_> {
    /// Takes a folder's files, or the one file that `prefix` names, or else the files whose names
    /// start so before their last extension. Returns the folder that it looked in.
    pub(crate) fn prefix(&mut self, prefix: &str) -> Result<String> {
        if let Some(folder) = self.existing(prefix)? {
            return Ok(folder);
        }
        let (folder, start) = split_path(prefix);
        self.files_in(folder, |name| {
            name.rsplit_once('.').map_or(name, |it| it.0).starts_with(start)
        })
    }

    /// Like [`prefix`](Self::prefix), for an exact path or a glob. A name that exists is never a
    /// glob.
    pub(crate) fn path(&mut self, path: &str) -> Result<String> {
        if let Some(folder) = self.existing(path)? {
            return Ok(folder);
        }
        let Some((folder, steps)) = Step::of_glob(path)? else { return Err(self.missing(path)) };
        let entries = self.entries(folder)?.ok_or_else(|| self.missing(folder))?;
        self.walk(folder, &entries, &steps).map(|()| folder.into())
    }

    fn existing(&mut self, path: &str) -> Result<Option<String>> {
        match self.link.stat(&self.server.path(path)).map_err(|why| self.unreadable(path, why))? {
            None => Ok(None),
            Some(found) if found.is_dir() => {
                self.files_in(&format!("{}/", path.trim_end_matches('/')), |_| true).map(Some)
            }
            Some(file) => self.take(path.into(), &file).map(|()| Some(split_path(path).0.into())),
        }
    }

    fn files_in(&mut self, folder: &str, takes: impl Fn(&str) -> bool) -> Result<String> {
        for entry in self.entries(folder)?.ok_or_else(|| self.missing(folder))? {
            let name = entry.filename.to_string_lossy();
            if takes(&name) && !name.starts_with(STAGING_PREFIX) {
                self.visit_file(folder, &entry)?;
            }
        }
        Ok(folder.into())
    }

    fn walk(&mut self, folder: &str, entries: &[File], steps: &[Step]) -> Result<()> {
        for (step, takes_files, below) in Step::turns(steps) {
            for entry in entries.iter().filter(|it| step.takes(&it.filename.to_string_lossy())) {
                if takes_files {
                    self.visit_file(folder, entry)?;
                }
                // Only a link that a part of the glob names is followed, so none leads in a circle.
                let is_named_link = entry.attrs.is_symlink() && matches!(step, Step::Glob(_));
                if !below.is_empty() && (entry.attrs.is_dir() || is_named_link) {
                    let inner = format!("{}/", path_of(folder, entry)?);
                    self.walk(&inner, &self.entries(&inner)?.unwrap_or_default(), below)?;
                }
            }
        }
        Ok(())
    }

    fn entries(&self, folder: &str) -> Result<Option<Vec<File>>> {
        if_present(self.link.list(&self.server.path(folder)))
            .map_err(|why| self.unreadable(folder, why))
    }

    /// Takes `entry` if it is a file or a link to one.
    fn visit_file(&mut self, folder: &str, entry: &File) -> Result<()> {
        let (listed, shown) = (&entry.attrs, format!("{folder}{}", entry.filename));
        if listed.is_regular() && listed.size.is_some() && entry.filename.to_str().is_ok() {
            return self.take(shown, listed);
        }
        let wants =
            self.options.matches(&shown)? || self.options.matches(&self.server.url(&shown))?;
        if listed.is_dir() || !wants {
            return Ok(());
        }
        let path = path_of(folder, entry)?;
        let found = self.link.ask(self.link.sftp().stat(self.server.path(&path)));
        let found = found.map_err(|why| self.unreadable(&path, why))?.attrs;
        if found.is_dir() { Ok(()) } else { self.take(path, &found) }
    }

    fn take(&mut self, path: String, file: &FileAttributes) -> Result<()> {
        if file.is_fifo() || file.is_character() || file.is_block() {
            tracing::warn!("skipping {path:?}: it is a pipe or a device");
            return Ok(());
        }
        if file.size.is_none() {
            return Err(Error::config(format_args!("the server does not tell the size of {path}")));
        }
        let modified = SystemTime::UNIX_EPOCH + Duration::from_secs(file.mtime.unwrap_or(0).into());
        let entry = FileEntry { path, size: file.size, version: version(file) };
        self.found.push(Found { entry, modified });
        Ok(())
    }

    fn missing(&self, path: &str) -> Error {
        let error = Error::config(format_args!("{} does not exist", self.server.url(path)));
        match self.server.path(path).starts_with('/') {
            true => error.note("That path starts at the server's root; /~/ is the login folder."),
            false => {
                error.note("That path starts in the login folder; see `user_directory_is_root`.")
            }
        }
    }

    fn unreadable(&self, path: &str, why: io::Error) -> Error {
        Error::io(format_args!("cannot read {}", self.server.url(path)), why)
    }
}

/// The [`FileEntry::version`] of a file: the second in which it was last written.
pub(crate) fn version(file: &FileAttributes) -> String {
    file.mtime.map(|second| second.to_string()).unwrap_or_default()
}

fn path_of(folder: &str, entry: &File) -> Result<String> {
    entry.filename.to_str().map(|name| format!("{folder}{name}")).map_err(|_| {
        Error::data(format_args!(
            "the name of {:?} in {folder} is not UTF-8; rename it, or leave it out with \
             `path_match_pattern`",
            entry.filename.to_string_lossy()
        ))
    })
}
