//! The `file` input.

use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use bulk_core::{
    Error, Result, Session, bulk_plugin,
    durable::canonical,
    plugin::{
        Data, Diff, FileEntry, FileInputPlugin, InputRequest, Listing, LoadedFile, SourceFile,
    },
};
use bulk_plugin_storage::{ListingOptions, OneOrMany, Store};

use crate::{
    LocalPath,
    search::{Search, Selection},
    source,
};

/// Reads local files, in the byte order of their paths.
#[bulk_plugin(file_input, name = "file")]
#[task(check = Self::check)]
pub struct FileInput {
    /// Takes every file whose path starts with this, at any depth. The name of a folder takes all
    /// that is below it.
    path_prefix: Option<LocalPath>,
    /// An exact path or a glob, or a list of them, in place of `path_prefix`.
    path: Option<OneOrMany<LocalPath>>,
    /// Whether to look inside linked folders that are found on the way.
    #[task(default)]
    follow_symlinks: bool,
    #[task(flatten)]
    listing: ListingOptions,
}

impl FileInput {
    fn check(&self) -> Result<()> {
        match (&self.path_prefix, &self.path) {
            (None, None) => Err(Error::config("`path_prefix` or `path` is required")),
            (Some(_), Some(_)) => Err(Error::config("set `path_prefix` or `path`, not both")),
            _ => Ok(()),
        }
    }

    fn selections(&self) -> Result<Vec<Selection>> {
        let prefix = self.path_prefix.iter().map(|prefix| Ok(Selection::prefix(prefix)));
        let paths = self.path.iter().flat_map(|paths| &**paths).map(|path| Selection::path(path));
        prefix.chain(paths).collect()
    }
}

impl FileInputPlugin for FileInput {
    fn list(&self, session: &Session, request: &InputRequest<'_>) -> Result<Listing> {
        let selections = self.selections()?;
        let found = Search::new(session, &self.listing, self.follow_symlinks).find(&selections)?;
        let folders = selections.iter().map(Selection::folder).collect();
        self.listing.select(session, request, &Folders::new(folders), found)
    }

    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        source::open(session, file)
    }

    fn local_files(&self, session: &Session) -> Result<Vec<String>> {
        let search = Search::new(session, &self.listing, self.follow_symlinks);
        let paths = search.find(&self.selections()?)?.into_iter().map(|found| found.entry.path);
        Ok(paths.filter(|path| self.listing.matches(path) != Ok(false)).collect())
    }

    fn next_diff(&self, listing: &Data, loaded: &[LoadedFile]) -> Result<Diff> {
        bulk_plugin_storage::next_diff(listing, loaded)
    }
}

/// The folders that a run looks in: as the job spells each, and where it is.
struct Folders<'a>(Vec<(&'a str, PathBuf)>);

impl<'a> Folders<'a> {
    fn new(spelled: BTreeSet<&'a str>) -> Self {
        Self(spelled.into_iter().map(|it| (it, canonical(it.as_ref()))).collect())
    }
}

impl Store for Folders<'_> {
    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        source::open(session, file)
    }

    fn origin(&self) -> Option<String> {
        self.0.iter().find(|(spelled, _)| !spelled.starts_with('/'))?;
        env::current_dir().ok()?.into_os_string().into_string().ok()
    }

    fn spelling(&self, origin: Option<&str>, folder: &str) -> Option<String> {
        let place = canonical(&Path::new(origin.unwrap_or(".")).join(folder));
        self.0.iter().rev().find_map(|(spelled, root)| {
            let rest = place.strip_prefix(root).ok()?.to_str()?;
            Some([*spelled, rest, if rest.is_empty() { "" } else { "/" }].concat())
        })
    }

    fn tells_renames(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests;
