//! What is in the bucket where an output's objects are to go.

use std::collections::{HashMap, HashSet};

use bulk_core::Result;
use bulk_plugin_storage::{Earlier, Names};

use crate::{bucket::Bucket, list::Depth};

/// One listing, which answers for all of an output's names.
pub(super) struct Present<'a> {
    bucket: &'a Bucket,
    /// Each object's ETag, by its URL.
    objects: HashMap<String, String>,
    folders: HashSet<String>,
    sources: HashSet<&'a str>,
}

impl<'a> Present<'a> {
    /// Lists what starts as the `names` do. The run reads the files called `sources`.
    pub fn list(bucket: &'a Bucket, names: &Names, sources: &'a [String]) -> Result<Self> {
        let (objects, folders) = bucket.list(bucket.key(&names.stem()), Depth::Level)?;
        Ok(Self {
            bucket,
            objects: objects.into_iter().map(|it| (bucket.url(&it.key), it.tag)).collect(),
            folders: folders
                .iter()
                .map(|folder| bucket.url(folder.strip_suffix('/').unwrap_or(folder)))
                .collect(),
            sources: sources.iter().map(String::as_str).collect(),
        })
    }

    /// What is taken to be in a bucket that may not be listed.
    pub fn nothing(bucket: &'a Bucket) -> Self {
        Self { bucket, objects: HashMap::new(), folders: HashSet::new(), sources: HashSet::new() }
    }

    /// The ETag of the object at `url`, if there is one.
    pub fn tag(&self, url: &str) -> Result<Option<String>> {
        if !url.match_indices('/').any(|(slash, _)| self.folders.contains(&url[..slash])) {
            return Ok(self.objects.get(url).cloned());
        }
        Ok(self.bucket.head(self.bucket.key(url))?.map(|head| head.tag().to_owned()))
    }
}

impl Earlier for Present<'_> {
    fn exists(&self, name: &str) -> Result<bool> {
        Ok(self.tag(name)?.is_some())
    }

    fn starting_with(&self, _stem: &str) -> Result<Vec<String>> {
        Ok(self.objects.keys().chain(&self.folders).cloned().collect())
    }

    fn is_in_use(&self, name: &str) -> bool {
        self.sources.contains(name)
    }
}
