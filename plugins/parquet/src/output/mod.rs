//! Embulk's Parquet outputs: a file output with the `parquet` formatter, under other names.

#[cfg(feature = "file")]
mod hadoop;
#[cfg(feature = "s3")]
mod s3;

use bulk_core::{
    Column, Result, Schema, Type,
    config::FromText,
    convert::{PrintOptions, TextWriter},
    page::{Page, Values},
    plugin::{Block, Formatter, FormatterPlugin, Framing, PageEncoder},
    reject::{Faults, Rejects},
};

#[cfg(feature = "file")]
pub use self::hadoop::ParquetOutput;
#[cfg(feature = "s3")]
pub use self::s3::S3ParquetOutput;
use crate::{Compression, ParquetFormatter, TimestampUnit};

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

/// The formatter, given timestamps as text.
struct Printing {
    formatter: ParquetFormatter,
    print: PrintOptions,
    stored: Box<Stored>,
}

/// The type that a column is stored as.
type Stored = dyn Fn(&Column) -> Result<Type> + Send + Sync;

impl Printing {
    /// A timestamp that is `stored` as one is cut to `unit`, which its job has asked for.
    fn new(
        codec: &Codec,
        unit: TimestampUnit,
        print: PrintOptions,
        stored: impl Fn(&Column) -> Result<Type> + Send + Sync + 'static,
    ) -> Self {
        let formatter = ParquetFormatter {
            compression: codec.0,
            timestamp_unit: unit,
            exact: false,
            // What reads these files today need know only the encodings that Embulk writes.
            delta_encoding: false,
        };
        Self { formatter, print, stored: Box::new(stored) }
    }
}

impl FormatterPlugin for Printing {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        let stored = schema.iter().map(|it| Ok(Column::new(&it.name, (self.stored)(it)?)));
        let stored: Schema = stored.collect::<Result<_>>()?;
        let formatter = self.formatter.open(&stored)?;
        Ok(Box::new(Printed { formatter, schema: stored, writers: self.print.writers(schema)? }))
    }

    fn chunk_bytes(&self) -> u64 {
        self.formatter.chunk_bytes()
    }
}

struct Printed {
    formatter: Box<dyn Formatter>,
    /// As it is stored.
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
            if values.ty() == Type::Timestamp && self.file.schema[at].ty != Type::Timestamp {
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
