//! Apache Parquet files.
//!
//! [`ParquetFormatter`] makes a row group of each chunk. It encodes and compresses the pages
//! itself, and leaves their headers and the metadata to the `parquet` crate. [`ParquetParser`]
//! decodes with that crate, and fetches only the columns that the job asks for. With the `file`
//! feature, `ParquetOutput` runs the jobs that were written for Embulk's `parquet` output, and
//! with the `s3` feature `S3ParquetOutput` runs those for `s3_parquet`.

mod formatter;
#[cfg(any(feature = "file", feature = "s3"))]
mod output;
mod parser;

pub use formatter::{Compression, ParquetFormatter, TimestampUnit};
#[cfg(feature = "file")]
pub use output::ParquetOutput;
#[cfg(feature = "s3")]
pub use output::S3ParquetOutput;
pub use parser::ParquetParser;
