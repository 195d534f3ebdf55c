//! Embulk's `s3_parquet` output, and the `s3a://` paths of its `parquet` output.

use std::sync::Arc;

use bulk_core::{
    Column, Error, PluginTask, Result, Schema, Session, Type, bulk_plugin,
    config::{Entries, FromText, Ignored, Loader, Node, Secret, Setting, Shape},
    convert::{ColumnPrint, PrintOptions},
    files::FileTarget,
    plugin::{Data, FileOutputPlugin, Output, OutputPlugin},
    time::{Format, Zone},
};
use bulk_plugin_s3::{CannedAcl, Connection, OutputOptions, objects};
use bulk_plugin_storage::{Made, Names, SequenceFormat, forward_target};
use serde_json::{Map, Value};

use super::{Codec, Printing};
use crate::TimestampUnit;

/// Writes Parquet objects to S3 as Embulk's plugin does, with timestamps and JSON as text unless a
/// logical type is asked for. The `s3` output with the `parquet` formatter keeps every type.
#[bulk_plugin(output, name = "s3_parquet")]
#[task(check = Self::check)]
pub struct S3ParquetOutput {
    /// The bucket.
    bucket: String,
    /// The start of each object's key.
    #[task(default)]
    path_prefix: String,
    /// The end of each object's key. No dot is added.
    #[task(default = "parquet")]
    file_ext: String,
    /// The middle of each object's key: a printf pattern that is given the task's number and 0.
    #[task(default = "%03d.%02d.")]
    sequence_format: SequenceFormat,
    /// `uncompressed`, `snappy`, `gzip` or `zstd`.
    #[task(default = "uncompressed")]
    compression_codec: Codec,
    /// The zone that timestamps are printed in.
    #[task(default = "UTC")]
    default_timezone: Zone,
    /// The format of timestamps that are stored as text.
    default_timestamp_format: Option<Format>,
    /// How single columns are stored, by name.
    #[task(default)]
    column_options: Entries<Storage>,
    /// How the other columns of a type are stored, by the type's name.
    #[task(default)]
    type_options: Entries<Storage>,
    #[task(flatten)]
    options: OutputOptions,
    #[task(flatten)]
    connection: Connection,
    /// A Glue table to register, which bulk does not do: a config error.
    catalog: Option<Node>,
    /// Has no effect, as in Embulk. The `s3` output applies one.
    canned_acl: Option<CannedAcl>,
    /// Has no effect.
    block_size: Ignored,
    /// Has no effect.
    page_size: Ignored,
    /// Has no effect.
    max_padding_size: Ignored,
    /// Has no effect.
    enable_dictionary_encoding: Ignored,
    /// Has no effect, since nothing is kept on the disk.
    buffer_dir: Ignored,
    #[task(flatten)]
    target: Made<FileTarget>,
}

/// How a column is stored.
#[derive(Clone, PluginTask)]
struct Storage {
    /// `timestamp-millis`, `timestamp-micros` or `timestamp-nanos` for a timestamp, `json` for JSON or
    /// a string, and `int64` for a long. A mapping with `name` and `time_unit` says the same.
    #[task(alias = "converted_type")]
    logical_type: Option<Logical>,
    #[task(flatten)]
    print: ColumnPrint,
}

/// The logical types that need no conversion.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Logical {
    Timestamp(TimestampUnit),
    Json,
    Long,
}

impl Setting for Logical {
    fn shape() -> Shape {
        Shape::Any
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        loader.load::<Node>(node)?;
        let part =
            |key, default| node.get(key).and_then(Node::text).unwrap_or(default).to_lowercase();
        let name = match &*node.text().map_or_else(|| part("name", ""), str::to_lowercase) {
            "timestamp" if part("is_adjusted_to_utc", "true") == "true" => {
                format!("timestamp-{}", part("time_unit", "millis"))
            }
            "int" if part("is_signed", "true") == "true" => {
                format!("int{}", part("bit_width", "64"))
            }
            name => name.replace('_', "-"),
        };
        Some(match &*name {
            "timestamp-millis" => Self::Timestamp(TimestampUnit::Millis),
            "timestamp-micros" => Self::Timestamp(TimestampUnit::Micros),
            "timestamp-nanos" => Self::Timestamp(TimestampUnit::Nanos),
            "json" => Self::Json,
            "int64" | "int-64" => Self::Long,
            _ => loader.mistake(
                node,
                "expected timestamp-millis, timestamp-micros, timestamp-nanos, json or int64; for a \
                 date or a decimal, give the column that type in the parser or with the `typecast` \
                 filter, and it is stored as one",
            )?,
        })
    }
}

impl S3ParquetOutput {
    fn check(&self) -> Result<()> {
        if self.catalog.is_some() {
            return Err(Error::config(
                "bulk registers no Glue table; remove `catalog`, and make the table once, on the folder of `path_prefix`",
            ));
        }
        if self.canned_acl.is_some_and(|acl| acl != CannedAcl("private")) {
            tracing::warn!(
                "`canned_acl` has no effect on `s3_parquet`, as in Embulk; the `s3` output applies it"
            );
        }
        self.target().map(drop)
    }

    fn target(&self) -> Result<&FileTarget> {
        self.target.get(|| {
            let prefix = format!("s3://{}/{}", self.bucket, self.path_prefix);
            let names =
                Names::new(None, Some(&prefix), &self.sequence_format, Some(&self.file_ext))?;
            let objects = objects(self.connection.clone(), names, self.options, None)?;
            Ok(FileTarget::new(objects, Arc::new(self.printing()?), Vec::new()))
        })
    }

    fn printing(&self) -> Result<Printing> {
        let (columns, types) = (self.column_options.clone(), self.type_options.clone());
        let mut units = columns.iter().chain(&types).filter_map(|(_, it)| match it.logical_type {
            Some(Logical::Timestamp(unit)) => Some(unit),
            _ => None,
        });
        let unit = units.next().unwrap_or_default();
        if units.any(|other| other != unit) {
            return Err(Error::config(
                "the timestamps of a file share one unit; give them all the finest",
            ));
        }
        let print = PrintOptions {
            default_timezone: self.default_timezone.clone(),
            default_timestamp_format: self.default_timestamp_format.clone(),
            column_options: Entries(
                columns.iter().map(|(name, it)| (name.clone(), it.print.clone())).collect(),
            ),
        };
        let stored = move |column: &Column| {
            let asked = |options: &Entries<Storage>, key: &str| options.get(key)?.logical_type;
            match (
                asked(&columns, &column.name).or(asked(&types, &column.ty.to_string())),
                column.ty,
            ) {
                (None, Type::Timestamp | Type::Json) => Ok(Type::String),
                (Some(Logical::Json), Type::Json | Type::String) => Ok(Type::Json),
                (None, _)
                | (Some(Logical::Long), Type::Long)
                | (Some(Logical::Timestamp(_)), Type::Timestamp) => Ok(column.ty),
                (Some(_), ty) => Err(Error::config(format_args!(
                    "the logical type of {:?} is not one for a {ty}; convert the column with the `typecast` filter first",
                    column.name
                ))),
            }
        };
        Ok(Printing::new(&self.compression_codec, unit, print, stored))
    }
}

forward_target!(S3ParquetOutput);

impl OutputPlugin for S3ParquetOutput {
    fn open(&self, session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>> {
        self.target()?.open(session, schema, plan)
    }
}

/// The output to `names` in a bucket that Hadoop's `settings` say how to reach.
#[cfg_attr(not(feature = "file"), expect(dead_code))]
pub(super) fn hadoop(
    settings: &Entries<Option<Secret>>,
    names: Names,
    options: OutputOptions,
) -> Result<Arc<dyn FileOutputPlugin>> {
    let bucket = names.prefix.split('/').nth(2).unwrap_or_default();
    // The settings for this bucket alone come last, and so win.
    let prefixes = ["fs.s3a.".to_owned(), format!("fs.s3a.bucket.{bucket}.")];
    let settings = prefixes.iter().flat_map(|prefix| {
        settings.iter().filter_map(move |(key, value)| {
            Some((key, key.strip_prefix(prefix.as_str())?, value.as_ref()?.expose()))
        })
    });
    let (mut connection, mut acl, mut is_plain) = (Map::new(), None, false);
    for (key, name, value) in settings.filter(|(_, name, _)| !name.starts_with("bucket.")) {
        let option = match name {
            "access.key" => "access_key_id",
            "secret.key" => "secret_access_key",
            "session.token" => "session_token",
            "endpoint" => "endpoint",
            "endpoint.region" => "region",
            "path.style.access" => "path_style_access_enabled",
            "connection.ssl.enabled" => {
                is_plain = value == "false";
                continue;
            }
            "acl.default" => {
                let named = (!value.is_empty()).then(|| CannedAcl::from_text(value));
                acl = named.transpose().map_err(|why| key.error(why))?;
                continue;
            }
            _ if name.contains("encryption") || name.starts_with("assumed.role") => {
                return Err(key.error("bulk cannot apply this setting; use the bucket's default encryption, or `s3_parquet` for a role"));
            }
            _ => continue,
        };
        connection.insert(option.into(), value.into());
    }
    if connection.contains_key("session_token") {
        connection.insert("auth_method".into(), "session".into());
    }

    if let Some(Value::String(host)) = connection.get_mut("endpoint")
        && is_plain
        && !host.contains("://")
    {
        host.insert_str(0, "http://");
    }
    objects(
        Node::from_json("extra_configurations", &connection.into()).load()?,
        names,
        options,
        acl,
    )
}
