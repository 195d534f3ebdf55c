//! Listings of objects and of unfinished uploads.
//!
//! These are plain requests. The listing of `object_store` drops the storage class, changes a key
//! that starts or ends with a slash, and fails whole at one that has two slashes in a row.

use std::time::{Duration, SystemTime};

use bulk_core::{Error, Result};
use bulk_plugin_storage::split_path;
use http::Method;
use jiff::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    bucket::{Bucket, unless},
    transport::Failure,
};

/// An object in a listing.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Listed {
    pub key: String,
    pub size: u64,
    pub last_modified: String,
    #[serde(default, rename = "ETag")]
    pub tag: String,
    #[serde(default)]
    pub storage_class: String,
}

impl Listed {
    pub fn modified(&self) -> Result<SystemTime> {
        let time = self.last_modified.parse::<Timestamp>();
        let time = time.map_err(|why| Error::temporary(why).at("a listing has a bad time"))?;
        Ok(SystemTime::UNIX_EPOCH
            + Duration::from_millis(time.as_millisecond().max(0).cast_unsigned()))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Objects {
    /// Being required, it tells a listing from any other document.
    is_truncated: bool,
    #[serde(default)]
    contents: Vec<Listed>,
    #[serde(default)]
    common_prefixes: Vec<Folder>,
    #[serde(default)]
    next_continuation_token: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Folder {
    prefix: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Uploads {
    is_truncated: bool,
    #[serde(default)]
    upload: Vec<Unfinished>,
    #[serde(default)]
    next_key_marker: String,
    #[serde(default)]
    next_upload_id_marker: String,
}

/// An upload that has been neither completed nor aborted.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Unfinished {
    pub key: String,
    pub upload_id: String,
}

/// How far below its prefix a listing looks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    All,
    /// Keys with a further slash are given as their folders.
    Level,
}

impl Bucket {
    /// The objects whose keys start with `prefix`, and the folders at which the listing stops.
    pub fn list(&self, prefix: &str, depth: Depth) -> Result<(Vec<Listed>, Vec<String>)> {
        let (mut objects, mut folders, mut token) = (Vec::new(), Vec::new(), String::new());
        loop {
            let delimiter = if depth == Depth::Level { "/" } else { "" };
            let query = [("continuation-token", &*token), ("delimiter", delimiter)];
            let page: Objects = self.page(prefix, ("list-type", "2"), query)?;
            let unquoted = |it: Listed| Listed { tag: it.tag.trim_matches('"').to_owned(), ..it };
            objects.extend(page.contents.into_iter().map(unquoted));
            folders.extend(page.common_prefixes.into_iter().map(|folder| folder.prefix));
            if !page.is_truncated {
                objects.retain(|object: &Listed| object.key.starts_with(prefix));
                folders.retain(|folder: &String| folder.starts_with(prefix));
                return Ok((objects, folders));
            } else if page.next_continuation_token.is_empty()
                || page.next_continuation_token == token
            {
                return Err(self.endless(prefix));
            }
            token = page.next_continuation_token;
        }
    }

    /// Whether the store knows the credentials, and does not let them list `prefix`.
    pub fn denies_listing(&self, prefix: &str) -> Result<bool> {
        let query = [("list-type", "2"), ("max-keys", "1"), ("prefix", prefix)];
        self.call("list", prefix, async || {
            let answer = self.send(Method::GET, "", &query, None).await;
            Ok(unless(Failure::is_denied, answer)?.is_none())
        })
    }

    /// The unfinished uploads whose keys start with `prefix`.
    pub fn unfinished(&self, prefix: &str) -> Result<Vec<Unfinished>> {
        let (mut uploads, mut after) = (Vec::new(), (String::new(), String::new()));
        loop {
            let query = [("key-marker", &*after.0), ("upload-id-marker", &*after.1)];
            let page: Uploads = self.page(prefix, ("uploads", ""), query)?;
            uploads.extend(page.upload);
            let next = (page.next_key_marker, page.next_upload_id_marker);
            if !page.is_truncated {
                uploads.retain(|upload: &Unfinished| upload.key.starts_with(prefix));
                return Ok(uploads);
            } else if next.0.is_empty() || next == after {
                return Err(self.endless(prefix));
            }
            after = next;
        }
    }

    /// One page of the listing of this `kind`. Of the `optional` parameters, the empty are not sent.
    fn page<T: DeserializeOwned>(
        &self,
        prefix: &str,
        kind: (&str, &str),
        optional: [(&str, &str); 2],
    ) -> Result<T> {
        // Some stores refuse a prefix that ends in `/.`, so such a page may have other keys too.
        let is_dots = matches!(split_path(prefix).1, "." | "..");
        let mut query = vec![kind, ("prefix", if is_dots { split_path(prefix).0 } else { prefix })];
        query.extend(optional.into_iter().filter(|(_, value)| !value.is_empty()));
        self.call("list", prefix, async || {
            let body = self.send(Method::GET, "", &query, None).await?.into_body().bytes().await?;
            let page = quick_xml::de::from_reader(&*body);
            Ok(page
                .map_err(|_| Error::temporary("the answer is not a listing; check `endpoint`"))?)
        })
    }

    fn endless(&self, prefix: &str) -> Error {
        let url = self.url(prefix);
        Error::config(format_args!(
            "cannot list {url}: the store does not say where the next page starts"
        ))
    }
}
