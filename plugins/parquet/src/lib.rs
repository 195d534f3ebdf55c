//! Apache Parquet files.
//!
//! [`ParquetFormatter`] makes a row group of each chunk. It encodes and compresses the pages
//! itself, and leaves their headers and the metadata to the `parquet` crate.

mod formatter;

pub use formatter::{Compression, ParquetFormatter, TimestampUnit};
