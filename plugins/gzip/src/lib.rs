//! gzip decoder and encoder for bulk.
