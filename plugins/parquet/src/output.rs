//! Embulk's `parquet` output: the `file` output with the `parquet` formatter, under other names.

use std::sync::Arc;

use bulk_core::{
    Column, Result, Schema, Session, Type, bulk_plugin,
    config::{FromText, Ignored},
    convert::{PrintOptions, TextWriter},
    files::FileTarget,
    page::{Page, Values},
    plugin::{
        Block, Data, Formatter, FormatterPlugin, Framing, Lease, Needs, Outline, Output,
        OutputPlugin, OutputReport, OutputRequest, PageEncoder, Target, Unpublished,
    },
    reject::{Faults, Rejects},
};
use bulk_plugin_file::{FileOutput, IfExists, LocalPath, SequenceFormat};

use crate::{Compression, ParquetFormatter, TimestampUnit};

/// Writes local Parquet files as Embulk's plugin does, with timestamps as text. The `file` output
/// with the `parquet` formatter keeps every type.
#[bulk_plugin(output, name = "parquet")]
pub struct ParquetOutput {
    /// The start of each file's path. Missing folders are made.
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
    /// Has no effect.
    config_files: Ignored,
    /// Has no effect.
    extra_configurations: Ignored,
    /// Has no effect.
    enablesigv4: Ignored,
}

/// A local path, which Hadoop also spells as a `file://` URL.
struct Location(LocalPath);

impl FromText for Location {
    const EXPECTED: &str = LocalPath::EXPECTED;

    fn from_text(text: &str) -> Result<Self, String> {
        let path = text.strip_prefix("file://").filter(|path| path.starts_with('/'));
        LocalPath::from_text(path.unwrap_or(text)).map(Self)
    }
}

struct Codec(Compression);

impl FromText for Codec {
    const EXPECTED: &str = "UNCOMPRESSED, SNAPPY, GZIP or ZSTD";

    fn from_text(text: &str) -> Result<Self, String> {
        Ok(Self(match text.to_ascii_uppercase().as_str() {
            "UNCOMPRESSED" => Compression::None,
            "SNAPPY" => Compression::Snappy,
            "GZIP" => Compression::Gzip,
            "ZSTD" => Compression::Zstd,
            _ => return Err(format!("expected {}", Self::EXPECTED)),
        }))
    }
}

impl ParquetOutput {
    fn target(&self) -> FileTarget {
        let files = FileOutput {
            path: None,
            path_prefix: Some(self.path_prefix.0.clone()),
            file_ext: Some(self.file_ext.clone()),
            sequence_format: self.sequence_format.clone(),
            if_exists: self.if_exists.or((!self.overwrite).then_some(IfExists::Fail)),
            allow_empty: self.allow_empty,
        };
        let formatter = ParquetFormatter {
            compression: self.compression_codec.0,
            timestamp_unit: TimestampUnit::default(),
            exact: true,
            // What reads these files today need know only the encodings that Embulk writes.
            delta_encoding: false,
        };
        let formatter =
            Printing { formatter, print: self.print.clone(), marks_text: self.add_utf8 };
        FileTarget::new(Arc::new(files), Arc::new(formatter), Vec::new())
    }
}

impl Target for ParquetOutput {
    fn needs(&self) -> Needs {
        self.target().needs()
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        self.target().plan(session, request)
    }

    fn outline(
        &self,
        session: &Session,
        request: &OutputRequest<'_>,
        plan: &Data,
    ) -> Result<Outline> {
        self.target().outline(session, request, plan)
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        self.target().begin(session, plan)
    }

    fn holds(&self, session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        self.target().holds(session, plan, report)
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        self.target().publish(session, plan, reports)
    }

    fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
        self.target().cleanup(session, plan)
    }

    fn sweep(&self, session: &Session) -> Result<()> {
        self.target().sweep(session)
    }
}

impl OutputPlugin for ParquetOutput {
    fn open(&self, session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>> {
        self.target().open(session, schema, plan)
    }
}

/// The formatter, given timestamps as text.
struct Printing {
    formatter: ParquetFormatter,
    print: PrintOptions,
    marks_text: bool,
}

impl FormatterPlugin for Printing {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        let text = if self.marks_text { Type::String } else { Type::Binary };
        let stored = schema.iter().map(|column| match column.ty {
            Type::String | Type::Timestamp => Column::new(&column.name, text),
            _ => column.clone(),
        });
        let formatter = self.formatter.open(&stored.collect())?;
        Ok(Box::new(Printed {
            formatter,
            schema: schema.clone(),
            writers: self.print.writers(schema)?,
        }))
    }

    fn chunk_bytes(&self) -> u64 {
        self.formatter.chunk_bytes()
    }
}

struct Printed {
    formatter: Box<dyn Formatter>,
    schema: Schema,
    writers: Vec<TextWriter>,
}

impl Formatter for Printed {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(PrintedChunk { file: self, encoder: self.formatter.encoder(buffer) })
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        self.formatter.framing()
    }
}

struct PrintedChunk<'a> {
    file: &'a Printed,
    encoder: Box<dyn PageEncoder + 'a>,
}

impl PageEncoder for PrintedChunk<'_> {
    /// Text and bytes are encoded alike, so only the schema tells them apart.
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        let (mut columns, mut faults) = (page.columns().to_vec(), Faults::default());
        for (at, values) in columns.iter_mut().enumerate() {
            if values.ty() == Type::Timestamp {
                let texts = self.file.writers[at].write(values);
                let name = &self.file.schema[at].name;
                *values = Values::Binary(faults.in_column(name, |bad| texts.into_binary(bad)));
            }
        }
        let page = rejects.remove(page.with_columns(columns), faults);
        self.encoder.push(page, rejects)
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        self.encoder.finish()
    }
}
