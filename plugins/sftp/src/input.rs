//! The `sftp` input.

use std::sync::Arc;

use bulk_core::{
    Error, Result, Session, bulk_plugin,
    plugin::{
        Data, Diff, FileEntry, FileInputPlugin, InputRequest, Listing, LoadedFile, SourceFile,
    },
};
use bulk_plugin_storage::{ListingOptions, Store};

use crate::{
    download,
    location::{Location, rooted},
    search::Search,
    server::{Reach, Server},
};

/// Reads files from an SFTP server, in the byte order of their paths.
#[bulk_plugin(file_input, name = "sftp", schemes = ["sftp"])]
#[task(check = Self::check)]
pub struct SftpInput {
    #[task(flatten)]
    reach: Reach,
    /// A folder, for the files in it; a file; or else the start of the names to take, which is
    /// compared without their last extension. Folders below are not read.
    path_prefix: Option<String>,
    /// An exact path or a glob, in place of `path_prefix`. As a URL, `sftp://USER@HOST:PORT/PATH`,
    /// it names the server too.
    path: Option<Location>,
    #[task(flatten)]
    listing: ListingOptions,
}

impl SftpInput {
    fn check(&self) -> Result<()> {
        match (&self.path_prefix, &self.path) {
            (None, None) => Err(Error::config("`path_prefix` or `path` is required")),
            (Some(_), Some(_)) => Err(Error::config("set `path_prefix` or `path`, not both")),
            _ => self.server().map(drop),
        }
    }

    fn server(&self) -> Result<Server> {
        self.reach.server(self.path.as_ref())
    }
}

impl FileInputPlugin for SftpInput {
    fn list(&self, session: &Session, request: &InputRequest<'_>) -> Result<Listing> {
        let server = &self.server()?;
        let (folder, found) = server.retry(session, "listing", |link| {
            let mut search = Search { server, link, options: &self.listing, found: Vec::new() };
            let folder = match &self.path {
                Some(location) => search.path(&location.path)?,
                None => search.prefix(&rooted(self.path_prefix.as_deref().unwrap_or_default()))?,
            };
            Ok((folder, search.found))
        })?;
        self.listing.select(session, request, &Folder { server, path: folder }, found)
    }

    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        download::open(&self.server()?, session, file)
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn location(&self, file: &FileEntry) -> String {
        self.server().map_or_else(|_| file.path.clone(), |server| server.location(&file.path))
    }

    fn next_diff(&self, listing: &Data, loaded: &[LoadedFile]) -> Result<Diff> {
        bulk_plugin_storage::next_diff(listing, loaded)
    }
}

/// The folder that a run looks in.
struct Folder<'a> {
    server: &'a Server,
    path: String,
}

impl Store for Folder<'_> {
    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        download::open(self.server, session, file)
    }

    fn origin(&self) -> Option<String> {
        None
    }

    fn spelling(&self, _origin: Option<&str>, folder: &str) -> Option<String> {
        Some(rooted(folder)).filter(|folder| folder.starts_with(&self.path))
    }

    fn url(&self, path: &str) -> Option<String> {
        Some(self.server.url(path))
    }
}
