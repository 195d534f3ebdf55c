//! The `parquet` formatter.
//!
//! Each chunk becomes a row group ([`group`]) of columns ([`column`]), on any core. The ordered
//! side only keeps their metadata for the [`footer`].

mod bounds;
mod column;
mod compression;
mod dictionary;
mod footer;
mod group;
mod packing;
mod schema;
mod strings;
#[cfg(test)]
mod tests;
mod unit;

use bulk_core::{
    Error, Result, Schema, bulk_plugin,
    plugin::{Formatter, FormatterPlugin, Framing, PageEncoder},
};
pub use compression::Compression;
use parquet::{errors::ParquetError, schema::types::SchemaDescPtr};
pub use unit::TimestampUnit;

/// Writes Parquet files, with statistics and a row group for about every 24 MB of input.
#[bulk_plugin(formatter, name = "parquet", extensions = ["parquet"])]
#[derive(Clone, Copy, Debug)]
pub struct ParquetFormatter {
    /// How pages are compressed.
    #[task(default = "snappy")]
    pub(crate) compression: Compression,
    /// What timestamps are counted in. `nanos` holds only the years 1678 to 2261.
    #[task(default = "micros")]
    pub(crate) timestamp_unit: TimestampUnit,
    /// Whether a timestamp finer than `timestamp_unit` is a bad value. If not, it is cut.
    #[task(default = true)]
    pub(crate) exact: bool,
    /// Whether integers, dates, timestamps and the lengths of strings may be stored as differences,
    /// which is smaller and faster. Turn it off for a reader that lacks the `DELTA_` encodings.
    #[task(default = true)]
    pub(crate) delta_encoding: bool,
}

impl FormatterPlugin for ParquetFormatter {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        let schema = schema::describe(schema, self.timestamp_unit)?;
        Ok(Box::new(Layout { options: *self, schema }))
    }

    fn chunk_bytes(&self) -> u64 {
        24 << 20
    }
}

/// The formatter, compiled for a schema.
struct Layout {
    options: ParquetFormatter,
    schema: SchemaDescPtr,
}

impl Formatter for Layout {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(group::RowGroup::new(self, buffer))
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(footer::Footer::new(self.schema.clone()))
    }
}

/// The library is given only what is valid, and writes to memory, so it has no cause to fail.
fn unwritable(why: ParquetError) -> Error {
    Error::bug(format_args!("cannot write Parquet: {why}"))
}
