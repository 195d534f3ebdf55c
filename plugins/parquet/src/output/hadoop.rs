//! Embulk's `parquet` output, whose paths are Hadoop's.

use std::sync::Arc;

use bulk_core::{
    Column, Error, Result, Schema, Session, Type, bulk_plugin,
    config::{Entries, FromText, Ignored, Secret},
    convert::PrintOptions,
    files::FileTarget,
    plugin::{Data, FileOutputPlugin, Output, OutputPlugin},
};
use bulk_plugin_file::{FileOutput, LocalPath};
use bulk_plugin_storage::{IfExists, Made, OnMissingUpload, SequenceFormat, forward_target};

use super::{Codec, Printing};
use crate::TimestampUnit;

/// Writes Parquet files as Embulk's plugin does, with timestamps as text. The `file` output
/// with the `parquet` formatter keeps every type.
#[bulk_plugin(output, name = "parquet")]
#[task(check = Self::check)]
#[cfg_attr(not(feature = "s3"), expect(dead_code))]
pub struct ParquetOutput {
    /// The start of each file's path, which is local or an `s3a://` URL. Missing folders are made.
    path_prefix: Location,
    /// The end of each file's name.
    #[task(default = ".parquet")]
    file_ext: String,
    /// The middle of each file's name: a printf pattern that is given the task's number.
    #[task(default = ".%03d")]
    sequence_format: SequenceFormat,
    /// `UNCOMPRESSED`, `SNAPPY`, `GZIP` or `ZSTD`.
    #[task(default = "UNCOMPRESSED")]
    compression_codec: Codec,
    /// Whether files that exist are replaced. If not, they stop the job.
    #[task(default, operational)]
    overwrite: bool,
    /// What to do with the files of earlier runs, in place of `overwrite`.
    #[task(operational)]
    if_exists: Option<IfExists>,
    /// Whether a run that rejects every row may commit.
    #[task(default, operational)]
    allow_empty: bool,
    /// Whether strings and timestamps are marked as text. If not, readers see bytes.
    #[task(default, rename = "addUTF8")]
    add_utf8: bool,
    /// How timestamps are printed.
    #[task(flatten)]
    print: PrintOptions,
    /// Has no effect.
    block_size: Ignored,
    /// Has no effect.
    page_size: Ignored,
    /// Has no effect on a local path, and is a config error for S3.
    #[task(default, operational)]
    config_files: Vec<String>,
    /// Hadoop's settings. Those under `fs.s3a.` for the endpoint, the keys and the ACL apply.
    #[task(default, operational)]
    extra_configurations: Entries<Option<Secret>>,
    /// For S3, what to do when an interrupted commit finds neither an upload nor its object.
    #[task(operational)]
    on_missing_upload: Option<OnMissingUpload>,
    /// Has no effect.
    enablesigv4: Ignored,
    #[task(flatten)]
    target: Made<FileTarget>,
}

/// A place, as Hadoop spells it.
enum Location {
    Local(LocalPath),
    /// A bucket, a slash and the start of a key.
    S3(String),
}

impl FromText for Location {
    const EXPECTED: &str = "a local path or an s3a:// URL";

    fn from_text(text: &str) -> Result<Self, String> {
        if let Some(("s3a" | "s3n" | "s3", rest)) = text.split_once("://") {
            return Ok(Self::S3(rest.to_owned()));
        }
        let path = text.strip_prefix("file://").filter(|path| path.starts_with('/'));
        LocalPath::from_text(path.unwrap_or(text)).map(Self::Local)
    }
}

impl ParquetOutput {
    fn check(&self) -> Result<()> {
        self.target().map(drop)
    }

    fn target(&self) -> Result<&FileTarget> {
        self.target.get(|| {
            let text = if self.add_utf8 { Type::String } else { Type::Binary };
            let stored = move |column: &Column| match column.ty {
                Type::String | Type::Timestamp => Ok(text),
                other => Ok(other),
            };
            let (codec, unit) = (&self.compression_codec, TimestampUnit::default());
            let formatter = Printing::new(codec, unit, self.print.clone(), stored);
            Ok(FileTarget::new(self.files()?, Arc::new(formatter), Vec::new()))
        })
    }

    fn files(&self) -> Result<Arc<dyn FileOutputPlugin>> {
        let if_exists = self.if_exists.or((!self.overwrite).then_some(IfExists::Fail));
        match &self.path_prefix {
            Location::Local(prefix) => Ok(Arc::new(FileOutput {
                path: None,
                path_prefix: Some(prefix.clone()),
                file_ext: Some(self.file_ext.clone()),
                sequence_format: self.sequence_format.clone(),
                if_exists,
                allow_empty: self.allow_empty,
            })),
            Location::S3(_) if !self.config_files.is_empty() => Err(Error::config(
                "bulk does not read `config_files`; give their `fs.s3a.` settings in `extra_configurations`",
            )),
            Location::S3(prefix) => self.objects(prefix, if_exists),
        }
    }

    #[cfg(feature = "s3")]
    fn objects(
        &self,
        prefix: &str,
        if_exists: Option<IfExists>,
    ) -> Result<Arc<dyn FileOutputPlugin>> {
        use bulk_plugin_s3::OutputOptions;
        use bulk_plugin_storage::Names;

        let prefix = format!("s3://{prefix}");
        let names = Names::new(None, Some(&prefix), &self.sequence_format, Some(&self.file_ext))?;
        let options = OutputOptions {
            if_exists,
            allow_empty: self.allow_empty,
            on_missing_upload: self.on_missing_upload,
        };
        super::s3::hadoop(&self.extra_configurations, names, options)
    }

    #[cfg(not(feature = "s3"))]
    fn objects(&self, _: &str, _: Option<IfExists>) -> Result<Arc<dyn FileOutputPlugin>> {
        Err(Error::config("this build cannot write to S3; build bulk with the Cargo feature `s3`"))
    }
}

forward_target!(ParquetOutput);

impl OutputPlugin for ParquetOutput {
    fn open(&self, session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>> {
        self.target()?.open(session, schema, plan)
    }
}
