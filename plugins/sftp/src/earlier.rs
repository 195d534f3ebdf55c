//! What is on a server where an output's files are to go, and which of it the run reads.

use std::collections::HashMap;

use bulk_core::Result;
use bulk_plugin_storage::{Earlier, split_path};

use crate::{connection::Link, location::on_server};

/// A server's files, beside the paths that the run reads.
pub(crate) struct Beside<'a> {
    link: Link,
    /// By their last part.
    sources: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Beside<'a> {
    pub(crate) fn new(link: Link, paths: impl IntoIterator<Item = &'a String>) -> Self {
        let mut sources: HashMap<_, Vec<_>> = HashMap::new();
        for path in paths {
            sources.entry(split_path(path).1).or_default().push(path.as_str());
        }
        Self { link, sources }
    }
}

impl Earlier for Beside<'_> {
    fn exists(&self, name: &str) -> Result<bool> {
        self.link.exists(name)
    }

    fn starting_with(&self, stem: &str) -> Result<Vec<String>> {
        self.link.starting_with(stem)
    }

    /// A machine has many names, so a source on any, or on the local disk, counts if its path leads
    /// to this file.
    fn is_in_use(&self, name: &str) -> bool {
        let real = |path: &str| {
            let reply = self.link.ask(self.link.sftp().realpath(path)).ok()?;
            reply.files.into_iter().next().map(|file| file.filename)
        };
        let alike = self.sources.get(split_path(name).1).into_iter().flatten();
        let mut paths = alike.filter_map(|source| match source.strip_prefix("sftp://") {
            Some(rest) => Some(on_server(&rest[rest.find('/')?..], false)),
            None => source.starts_with('/').then(|| source.to_string()),
        });
        paths.any(|path| real(name).is_none_or(|name| Some(name) == real(&path)))
    }
}
