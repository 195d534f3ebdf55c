//! The `s3` input.

use std::sync::Arc;

use bulk_core::{Error, Result, bulk_plugin};
use bulk_plugin_bucket::{ObjectInput, ObjectUrl, Selection, Watermark, forward_input};
use bulk_plugin_storage::{ListingOptions, Made};

use crate::{Connection, SCHEME};

const EMBULKS_RETRIES: u32 = 7;

/// Reads objects from Amazon S3 or a compatible store, in the byte order of their keys.
#[bulk_plugin(file_input, name = "s3", schemes = ["s3"])]
#[task(check = Self::check)]
pub struct S3Input {
    /// The bucket, unless `path` is a URL.
    bucket: Option<String>,
    /// Takes every object whose key starts with this, but for the empty ones.
    path_prefix: Option<String>,
    /// The `s3://` URL of an object, a folder or a glob, or with `bucket` the key of one object. It
    /// wins over `path_prefix`.
    path: Option<String>,
    /// Whether objects in the Glacier and Deep Archive classes are left out. If not, one that has not
    /// been restored stops the job.
    #[task(default)]
    skip_glacier_objects: bool,
    /// Whether objects are chosen by when they were written, and not by `last_path`. One that is
    /// written again is then loaded again.
    #[task(default)]
    use_modified_time: bool,
    /// With `use_modified_time`, older objects count as loaded. The config diff moves it forward.
    last_modified_time: Option<Watermark>,
    #[task(flatten)]
    listing: ListingOptions,
    #[task(flatten)]
    connection: Connection,
    #[task(flatten)]
    objects: Made<ObjectInput>,
}

impl S3Input {
    fn check(&self) -> Result<()> {
        self.objects().map(drop)
    }

    fn selection(&self) -> Result<Selection> {
        match (self.bucket.clone(), self.path_prefix.clone(), self.path.clone()) {
            (bucket, _, Some(url)) if ObjectUrl::is_url(SCHEME, &url) => {
                ObjectUrl::parse(SCHEME, &url)?.within(bucket.as_deref())?;
                Ok(Selection::Url(url))
            }
            (Some(bucket), _, Some(key)) => Ok(Selection::Keys(bucket, vec![key])),
            (Some(bucket), Some(prefix), None) => Ok(Selection::Prefix(bucket, prefix)),
            (Some(_), None, None) => Err(Error::config("`path_prefix` or `path` is required")),
            (None, ..) => {
                Err(Error::config("the option `bucket` is required, unless `path` is a URL"))
            }
        }
    }

    fn objects(&self) -> Result<&ObjectInput> {
        self.objects.get(|| {
            let mut connection = self.connection.clone();
            if self.bucket.is_some() {
                connection.credentials.default_to_basic();
                connection.retries.default_to(EMBULKS_RETRIES);
            }
            let mut objects =
                ObjectInput::new(Arc::new(connection), self.selection()?, self.listing.clone())?;
            objects.skips_archived = self.skip_glacier_objects;
            objects.by_time = self.use_modified_time.then_some(self.last_modified_time);
            Ok(objects)
        })
    }
}

forward_input!(S3Input);
