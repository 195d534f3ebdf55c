//! Finding the files that a prefix, a path or a glob stands for.

use std::{
    fs::{self, DirEntry, Metadata},
    io,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::SystemTime,
};

use bulk_core::{Error, Result, Session, durable::is_stream, plugin::FileEntry};
use bulk_plugin_storage::{Found, ListingOptions, Step, if_present, split_path};

use crate::{
    path::{Identity, identity},
    source::version,
};

/// The version of a stream: what is piped to this process is not what was piped to another.
static PIPED: LazyLock<String> = LazyLock::new(|| Session::default().id().into());

/// What one `path_prefix` or `path` stands for.
pub(crate) enum Selection {
    /// One file or stream.
    Exact(String),
    /// What `steps` lead to from a folder, which is empty or ends in a slash.
    Below(String, Vec<Step>),
}

impl Selection {
    pub(crate) fn prefix(prefix: &str) -> Self {
        if is_stream(prefix) {
            return Self::Exact(prefix.into());
        }
        let whole = Path::new(prefix).is_dir() && !prefix.ends_with('/');
        let prefix = if whole { &format!("{prefix}/") } else { prefix };
        let (folder, start) = split_path(prefix);
        Self::Below(folder.into(), vec![Step::Prefix(start.into())])
    }

    /// A name that exists is never a glob, whatever characters it has.
    pub(crate) fn path(path: &str) -> Result<Self> {
        if Path::new(path).is_dir() {
            return Ok(Self::prefix(path));
        }
        let glob = if Path::new(path).exists() { None } else { Step::of_glob(path)? };
        Ok(glob.map_or(Self::Exact(path.into()), |(at, steps)| Self::Below(at.into(), steps)))
    }

    /// The folder that holds all of it.
    pub(crate) fn folder(&self) -> &str {
        match self {
            Self::Exact(path) => split_path(path).0,
            Self::Below(folder, _) => folder,
        }
    }
}

/// A walk through folders.
pub(crate) struct Search<'a> {
    session: &'a Session,
    options: &'a ListingOptions,
    follow_symlinks: bool,
    /// The folders that the walk is inside, so that a link back to one is not followed.
    inside: Vec<Identity>,
    found: Vec<Found>,
}

impl<'a> Search<'a> {
    pub(crate) fn new(session: &'a Session, options: &'a ListingOptions, follow: bool) -> Self {
        Self { session, options, follow_symlinks: follow, inside: Vec::new(), found: Vec::new() }
    }

    /// The files of `selections`, in no order.
    pub(crate) fn find(mut self, selections: &[Selection]) -> Result<Vec<Found>> {
        for selection in selections {
            match selection {
                Selection::Exact(path) if is_stream(path) => {
                    let version = PIPED.clone();
                    let entry = FileEntry { path: path.clone(), size: None, version };
                    self.found.push(Found { entry, modified: SystemTime::UNIX_EPOCH });
                }
                Selection::Exact(path) => {
                    let path = Path::new(path);
                    let file = fs::metadata(path).map_err(|why| unreadable(path, why))?;
                    self.take(path.into(), &file)?;
                }
                Selection::Below(folder, steps) => {
                    let folder = Path::new(folder);
                    let found = fs::metadata(or_here(folder));
                    self.inside = vec![identity(&found.map_err(|why| unlisted(folder, why))?)];
                    self.walk(folder, steps)?;
                }
            }
        }
        Ok(self.found)
    }

    fn walk(&mut self, folder: &Path, steps: &[Step]) -> Result<()> {
        Step::turns(steps).into_iter().try_for_each(|turn| self.take_turn(folder, turn))
    }

    fn take_turn(&mut self, folder: &Path, turn: (&Step, bool, &[Step])) -> Result<()> {
        let (step, takes_files, below) = turn;
        let entries = if_present(fs::read_dir(or_here(folder)));
        for entry in entries.map_err(|why| unlisted(folder, why))?.into_iter().flatten() {
            self.session.check()?;
            let entry = entry.map_err(|why| unlisted(folder, why))?;
            let name = entry.file_name();
            if !step.takes(&name.to_string_lossy()) {
                continue;
            }
            let path = folder.join(name);
            match look(&entry) {
                Ok(None) => {}
                Ok(Some((found, is_link))) if found.is_dir() => {
                    // A link that a part of a glob names is as good as one in the prefix.
                    let is_named = matches!(step, Step::Glob(_));
                    if is_link && !is_named && !self.follow_symlinks {
                        tracing::warn!(
                            "skipping the linked folder {path:?}; see `follow_symlinks`"
                        );
                    } else if is_named || !self.inside.contains(&identity(&found)) {
                        self.inside.push(identity(&found));
                        self.walk(&path, below)?;
                        self.inside.pop();
                    }
                }
                Ok(Some((found, _))) if takes_files => self.take(path, &found)?,
                Err(why) if takes_files && self.wants(&path)? => {
                    return Err(unreadable(&path, why));
                }
                Err(why) if !takes_files && why.kind() != io::ErrorKind::NotFound => {
                    return Err(unlisted(&path, why));
                }
                Ok(Some(_)) | Err(_) => {}
            }
        }
        Ok(())
    }

    fn take(&mut self, path: PathBuf, file: &Metadata) -> Result<()> {
        match path.to_str() {
            Some(text) if file.is_file() => {
                let entry =
                    FileEntry { path: text.into(), size: Some(file.len()), version: version(file) };
                let modified = file.modified().map_err(|why| unreadable(&path, why))?;
                self.found.push(Found { entry, modified });
            }
            _ if !self.wants(&path)? => {}
            Some(_) => tracing::warn!("skipping {path:?}: a pipe or device is read only by name"),
            None => {
                return Err(Error::data(format_args!(
                    "the name of {path:?} is not UTF-8; rename it, or leave it out with \
                     `path_match_pattern`"
                )));
            }
        }
        Ok(())
    }

    fn wants(&self, path: &Path) -> Result<bool> {
        self.options.matches(&path.to_string_lossy())
    }
}

/// What `entry` leads to and whether it is a link, or `None` if it has just been removed.
fn look(entry: &DirEntry) -> io::Result<Option<(Metadata, bool)>> {
    match if_present(entry.metadata())? {
        Some(link) if link.is_symlink() => Ok(Some((fs::metadata(entry.path())?, true))),
        found => Ok(found.map(|found| (found, false))),
    }
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn unlisted(folder: &Path, why: io::Error) -> Error {
    Error::io(format_args!("cannot list the folder {}", or_here(folder).display()), why)
}

fn unreadable(path: &Path, why: io::Error) -> Error {
    let what = if path.is_symlink() { "follow the link" } else { "read" };
    Error::io(format_args!("cannot {what} {}", path.display()), why)
}
