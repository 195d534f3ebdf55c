//! Where an object is: `s3://bucket/key`.

use std::fmt;

use bulk_core::{Error, Result, printable};
use object_store::path::{Path, PathPart};

/// A bucket and a key, or the start of keys. The key is taken as it is written, as the stores' own
/// tools take it: `%20` is three characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectUrl<'a> {
    /// The scheme, as the store spells it.
    pub scheme: &'static str,
    /// The bucket's name.
    pub bucket: &'a str,
    /// What follows the slash after the bucket.
    pub key: &'a str,
}

impl<'a> ObjectUrl<'a> {
    /// The place `key` in `bucket`.
    pub fn new(scheme: &'static str, bucket: &'a str, key: &'a str) -> Result<Self> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        if bucket.starts_with(|c: char| c.is_ascii_alphanumeric()) && bucket.chars().all(is_allowed)
        {
            return Ok(Self { scheme, bucket, key });
        }
        // It is not quoted, since it may hold credentials.
        Err(Error::config(
            "a bucket's name has only letters, digits, dots, hyphens and underscores; give the \
             folder, the endpoint and the credentials in their own options",
        ))
    }

    /// Reads `text`, which must be a URL with this `scheme`.
    pub fn parse(scheme: &'static str, text: &'a str) -> Result<Self> {
        let rest = Self::after_scheme(scheme, text);
        let rest =
            rest.ok_or_else(|| Error::config(format_args!("expected {scheme}://BUCKET/KEY")))?;
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        Self::new(scheme, bucket, key)
    }

    /// The same URL, unless the job's `bucket` option names another.
    pub fn within(self, bucket: Option<&str>) -> Result<Self> {
        match bucket.is_none_or(|bucket| bucket == self.bucket) {
            true => Ok(self),
            false => {
                Err(Error::config("the URL is in another bucket than `bucket`; remove `bucket`"))
            }
        }
    }

    /// Whether `text` starts as a URL with this `scheme`.
    pub fn is_url(scheme: &str, text: &str) -> bool {
        Self::after_scheme(scheme, text).is_some()
    }

    fn after_scheme<'t>(scheme: &str, text: &'t str) -> Option<&'t str> {
        let (found, rest) = text.split_once("://")?;
        found.eq_ignore_ascii_case(scheme).then_some(rest)
    }
}

impl fmt::Display for ObjectUrl<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}/{}", self.scheme, self.bucket, self.key)
    }
}

/// The slashes that `key` starts with, which a [`Path`] cannot hold, and the rest of it unchanged.
pub(crate) fn path_of(key: &str) -> Result<(&str, Path)> {
    let rest = key.trim_start_matches('/');
    let parts: Result<Vec<_>, _> = rest.split('/').map(PathPart::parse).collect();
    match parts {
        // Unlike parsing, joining keeps the empty part of `a//b`.
        Ok(parts) if !rest.is_empty() => {
            Ok((&key[..key.len() - rest.len()], parts.into_iter().fold(Path::ROOT, Path::join)))
        }
        _ => Err(Error::config(format_args!(
            "the key \"{}\" cannot be used: it is empty, or has a control character or a part that \
             is `.` or `..`",
            printable(key)
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_kept_as_it_is_written() {
        for key in ["a b+c%20d?#.csv", "売上/一月.csv", "a//b", "/a", "a/", "{x}*"] {
            let text = format!("S3://b/{key}");
            let url = ObjectUrl::parse("s3", &text).unwrap();
            let (slashes, path) = path_of(url.key).unwrap();
            assert_eq!((url.bucket, format!("{slashes}{path}")), ("b", key.to_owned()));
        }
    }

    #[test]
    fn what_a_request_would_change_is_refused() {
        for key in ["", "a/../b", "./a", "a\nb"] {
            assert!(path_of(key).is_err(), "{key:?}");
        }
        let error = ObjectUrl::parse("s3", "s3://id:hunter2@bucket/key").unwrap_err();
        assert!(!error.message().contains("hunter2"));
    }
}
