//! The `gcs` input.

use std::sync::Arc;

use bulk_core::{Error, Result, bulk_plugin};
use bulk_plugin_bucket::{ObjectInput, ObjectUrl, Selection, forward_input};
use bulk_plugin_storage::{ListingOptions, Made};

use crate::{Connection, SCHEME};

/// Reads objects from Google Cloud Storage, in the byte order of their names.
#[bulk_plugin(file_input, name = "gcs", schemes = ["gs"])]
#[task(check = Self::check)]
pub struct GcsInput {
    /// The bucket, unless there is `path`.
    bucket: Option<String>,
    /// Takes every object whose name starts with this, but for the empty ones.
    path_prefix: Option<String>,
    /// The names of objects, which load in this order, if there is no `path_prefix`.
    #[task(default)]
    paths: Vec<String>,
    /// The `gs://` URL of an object, a folder or a glob, in place of the three above.
    path: Option<String>,
    #[task(flatten)]
    listing: ListingOptions,
    #[task(flatten)]
    connection: Connection,
    #[task(flatten)]
    objects: Made<ObjectInput>,
}

impl GcsInput {
    fn check(&self) -> Result<()> {
        self.objects().map(drop)
    }

    fn selection(&self) -> Result<Selection> {
        match (self.bucket.clone(), self.path_prefix.clone(), &self.paths[..], self.path.clone()) {
            (bucket, None, [], Some(url)) => {
                ObjectUrl::parse(SCHEME, &url)?.within(bucket.as_deref())?;
                Ok(Selection::Url(url))
            }
            (.., Some(_)) => {
                Err(Error::config("`path` is a whole URL; remove `path_prefix` and `paths`"))
            }
            (None, ..) => Err(Error::config("the option `bucket` or `path` is required")),
            (Some(bucket), Some(prefix), ..) => Ok(Selection::Prefix(bucket, prefix)),
            (Some(_), None, [], _) => Err(Error::config("`path_prefix` or `paths` is required")),
            (Some(bucket), None, keys, _) => Ok(Selection::Keys(bucket, keys.to_vec())),
        }
    }

    fn objects(&self) -> Result<&ObjectInput> {
        self.objects.get(|| {
            ObjectInput::new(
                Arc::new(self.connection.clone()),
                self.selection()?,
                self.listing.clone(),
            )
        })
    }
}

forward_input!(GcsInput);
