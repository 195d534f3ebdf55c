//! gzip decoder and encoder for bulk.
//!
//! [`GzipDecoder`] reads every member of a file. [`GzipEncoder`] compresses on all cores and still
//! writes one member, which every reader takes whole.

mod decoder;
mod encoder;

pub use decoder::GzipDecoder;
pub use encoder::GzipEncoder;
