//! The `gcs` output.

use std::sync::Arc;

use bulk_core::{Result, bulk_plugin};
use bulk_plugin_bucket::{ObjectOutput, OutputOptions, forward_output, output_names};
use bulk_plugin_storage::{Made, SequenceFormat};
use http::HeaderMap;

use crate::{Connection, SCHEME};

/// Writes an object for each task to Google Cloud Storage. The objects appear when the run commits,
/// each whole.
#[bulk_plugin(file_output, name = "gcs", schemes = ["gs"])]
#[task(check = Self::check)]
pub struct GcsOutput {
    /// The bucket, unless `path` is a URL.
    bucket: Option<String>,
    /// The start of each object's name. Dots and then slashes are taken off its start.
    path_prefix: Option<String>,
    /// The end of each object's name. No dot is added.
    file_ext: Option<String>,
    /// The middle of each object's name: a printf pattern that is given the task's number and 0.
    #[task(default = ".%03d.%02d")]
    sequence_format: SequenceFormat,
    /// The one object to write, in place of `path_prefix` and `file_ext`: its `gs://` URL, or with
    /// `bucket` its name.
    path: Option<String>,
    /// The `Content-Type` of the objects.
    #[task(default = "application/octet-stream")]
    content_type: String,
    #[task(flatten)]
    options: OutputOptions,
    #[task(flatten)]
    connection: Connection,
    #[task(flatten)]
    objects: Made<ObjectOutput>,
}

impl GcsOutput {
    fn check(&self) -> Result<()> {
        self.target().map(drop)
    }

    fn target(&self) -> Result<&ObjectOutput> {
        self.objects.get(|| {
            let prefix = self
                .path_prefix
                .as_deref()
                .map(|it| it.trim_start_matches('.').trim_start_matches('/'));
            let (bucket, path, extension) =
                (self.bucket.as_deref(), self.path.as_deref(), self.file_ext.as_deref());
            let names =
                output_names(SCHEME, bucket, path, prefix, &self.sequence_format, extension)?;
            let (connection, content_type) =
                (Arc::new(self.connection.clone()), self.content_type.clone());
            ObjectOutput::new(connection, names, self.options, HeaderMap::new(), Some(content_type))
        })
    }
}

forward_output!(GcsOutput);
