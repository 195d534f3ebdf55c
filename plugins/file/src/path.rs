//! Local paths, as a job spells them.

use std::{fs::Metadata, ops::Deref, os::unix::fs::MetadataExt};

use bulk_core::config::FromText;

/// A path on this machine, spelled as in the job but for doubled slashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalPath(String);

impl FromText for LocalPath {
    const EXPECTED: &'static str = "a local path";

    fn from_text(text: &str) -> Result<Self, String> {
        let is_scheme = |scheme: &str| {
            scheme.starts_with(|c: char| c.is_ascii_alphabetic())
                && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        if let Some((scheme, _)) = text.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) {
            return Err(format!("expected a local path, and {scheme}:// starts a URL"));
        }
        if text.starts_with("~/") {
            return Err("only a shell expands ~; write the home folder's path".into());
        }
        let mut path: Vec<char> = text.chars().collect();
        path.dedup_by(|a, b| (*a, *b) == ('/', '/'));
        Ok(Self(path.into_iter().collect()))
    }
}

impl Deref for LocalPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// What is the same for every name of one file.
pub(crate) type Identity = (u64, u64);

pub(crate) fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}
