//! The input from a bucket.

mod watermark;

use std::{collections::HashMap, ops::Range, sync::Arc};

use bulk_core::{
    Error, Result, Session,
    durable::STAGING_PREFIX,
    plugin::{
        Data, Diff, FileEntry, FileInputPlugin, InputRequest, Listing, LoadedFile, Reader,
        SourceFile,
    },
    printable,
};
use bulk_plugin_storage::{Found, ListingOptions, Store, split_path};
use glob::{MatchOptions, Pattern};

pub use self::watermark::Watermark;
use crate::{
    ObjectUrl, Provider,
    bucket::{Bucket, Buckets, Head},
    concurrently::concurrently,
    list::Depth,
};

/// Which objects a job names.
#[derive(Clone, Debug)]
pub enum Selection {
    /// Those in a bucket whose keys start so. They are known by their keys.
    Prefix(String, String),
    /// Those in a bucket that have exactly these keys, by which they are known, in this order.
    Keys(String, Vec<String>),
    /// An object, the objects in a folder, or those that match a glob. They are known by their URLs.
    Url(String),
}

/// Reads objects, in the byte order of their keys.
pub struct ObjectInput {
    buckets: Buckets,
    bucket: String,
    selection: Selection,
    /// What comes before the key in an object's name.
    root: String,
    listing: ListingOptions,
    /// Whether to leave out the objects that must be restored before they can be read.
    pub skips_archived: bool,
    /// Whether objects are chosen by when they were written, and if so from what time on.
    pub by_time: Option<Option<Watermark>>,
}

impl ObjectInput {
    /// Reads the `selection` of a store's objects.
    pub fn new(
        provider: Arc<dyn Provider>,
        selection: Selection,
        listing: ListingOptions,
    ) -> Result<Self> {
        let (url, root) = match &selection {
            Selection::Prefix(bucket, _) | Selection::Keys(bucket, _) => {
                (ObjectUrl::new(provider.scheme(), bucket, "")?, String::new())
            }
            Selection::Url(text) => {
                let url = ObjectUrl { key: "", ..ObjectUrl::parse(provider.scheme(), text)? };
                (url, url.to_string())
            }
        };
        let (buckets, bucket) = (Buckets::new(provider), url.bucket.to_owned());
        Ok(Self { buckets, bucket, selection, root, listing, skips_archived: false, by_time: None })
    }

    /// The objects, and what all their keys start with.
    fn find(&self, bucket: &Bucket) -> Result<(Vec<Found>, String)> {
        let missing = |key: &str| {
            Error::config(format_args!("there is no object {}", printable(&bucket.url(key))))
        };
        let url = match &self.selection {
            Selection::Prefix(_, prefix) => {
                return Ok((self.below(bucket, prefix, Depth::All)?, prefix.clone()));
            }
            Selection::Keys(_, keys) => {
                let found =
                    concurrently(keys, |key| self.exact(bucket, key)?.ok_or_else(|| missing(key)));
                return Ok((found?, String::new()));
            }
            Selection::Url(url) => url,
        };
        let key = ObjectUrl::parse(self.buckets.scheme(), url)?.key;
        if key.is_empty() || key.ends_with('/') {
            return Ok((self.below(bucket, key, Depth::All)?, key.to_owned()));
        }
        let Some(wildcard) = key.find(['*', '?', '[']) else {
            let found = match self.exact(bucket, key)? {
                Some(found) => vec![found],
                None => self.below(bucket, &format!("{key}/"), Depth::All)?,
            };
            return if found.is_empty() { Err(missing(key)) } else { Ok((found, key.to_owned())) };
        };
        let (start, rest) = key.split_at(wildcard);
        let depth =
            if rest.contains('/') || rest.contains("**") { Depth::All } else { Depth::Level };
        Ok((self.matching(self.below(bucket, start, depth)?, key)?, start.to_owned()))
    }

    /// A key that exists is never a glob, whatever characters it has.
    fn matching(&self, mut found: Vec<Found>, glob: &str) -> Result<Vec<Found>> {
        if let Some(exact) = found.iter().find(|it| self.key(&it.entry) == glob) {
            return Ok(vec![exact.clone()]);
        }
        let pattern = Pattern::new(glob).map_err(|why| {
            Error::config(format_args!(
                "`path` {}{glob} is no object and no glob: {}",
                self.root, why.msg
            ))
        })?;
        let as_a_shell = MatchOptions {
            require_literal_separator: true,
            require_literal_leading_dot: true,
            ..MatchOptions::new()
        };
        found.retain(|it| pattern.matches_with(self.key(&it.entry), as_a_shell));
        Ok(found)
    }

    fn exact(&self, bucket: &Bucket, key: &str) -> Result<Option<Found>> {
        let found = |head: Head| Found {
            entry: self.entry(key, head.size, head.tag()),
            modified: head.modified,
        };
        Ok(bucket.head(key)?.map(found))
    }

    /// Empty objects are left out: they are the markers of folders and of finished jobs.
    fn below(&self, bucket: &Bucket, prefix: &str, depth: Depth) -> Result<Vec<Found>> {
        let (mut found, mut archived) = (Vec::new(), 0);
        for object in bucket.list(prefix, depth)?.0 {
            if self.skips_archived && matches!(&*object.storage_class, "GLACIER" | "DEEP_ARCHIVE") {
                archived += 1;
            } else if object.size > 0
                && !object.key.split('/').any(|it| it.starts_with(STAGING_PREFIX))
            {
                let entry = self.entry(&object.key, object.size, &object.tag);
                found.push(Found { entry, modified: object.modified()? });
            }
        }
        if archived > 0 {
            tracing::warn!("`skip_glacier_objects` leaves out {archived} archived objects");
        }
        Ok(found)
    }

    fn entry(&self, key: &str, size: u64, tag: &str) -> FileEntry {
        FileEntry { path: format!("{}{key}", self.root), size: Some(size), version: tag.to_owned() }
    }

    fn key<'a>(&self, entry: &'a FileEntry) -> &'a str {
        entry.path.strip_prefix(&self.root).unwrap_or(&entry.path)
    }
}

impl FileInputPlugin for ObjectInput {
    fn list(&self, session: &Session, request: &InputRequest<'_>) -> Result<Listing> {
        let (found, prefix) = self.find(&self.buckets.get(session, &self.bucket)?)?;
        let place = Place { input: self, prefix: format!("{}{prefix}", self.root) };
        let mut listing = match self.by_time {
            None => self.listing.select(session, request, &place, found),
            Some(since) => watermark::select(since, &self.listing, session, request, &place, found),
        }?;
        if let Selection::Keys(_, keys) = &self.selection {
            let mut files = listing.tasks.concat();
            let order: HashMap<_, _> =
                keys.iter().enumerate().rev().map(|(at, key)| (key, at)).collect();
            files.sort_by_cached_key(|file| order.get(&file.path).copied());
            listing.tasks.iter_mut().flatten().zip(files).for_each(|(place, file)| *place = file);
        }
        Ok(listing)
    }

    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        let (bucket, key) = (self.buckets.get(session, &self.bucket)?, self.key(file).to_owned());
        Ok(Arc::new(Object { bucket, key, entry: file.clone() }))
    }

    fn location(&self, file: &FileEntry) -> String {
        let (scheme, bucket) = (self.buckets.scheme(), &self.bucket);
        ObjectUrl { scheme, bucket, key: self.key(file) }.to_string()
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn next_diff(&self, listing: &Data, loaded: &[LoadedFile]) -> Result<Diff> {
        match self.by_time {
            None => bulk_plugin_storage::next_diff(listing, loaded),
            Some(_) => watermark::next_diff(listing, loaded),
        }
    }
}

/// Where a run looks.
struct Place<'a> {
    input: &'a ObjectInput,
    prefix: String,
}

impl Store for Place<'_> {
    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        self.input.open(session, file)
    }

    fn origin(&self) -> Option<String> {
        None
    }

    fn spelling(&self, _origin: Option<&str>, folder: &str) -> Option<String> {
        let own = split_path(&self.prefix).0;
        (folder.starts_with(own) || own.starts_with(folder)).then(|| folder.to_owned())
    }
}

/// The version of an object that was listed.
struct Object {
    bucket: Bucket,
    key: String,
    entry: FileEntry,
}

impl SourceFile for Object {
    fn size(&self) -> Option<u64> {
        self.entry.size
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let end = range.end.min(self.entry.size.unwrap_or(0));
        self.bucket.read(&self.key, &self.entry.version, range.start..end)
    }
}
