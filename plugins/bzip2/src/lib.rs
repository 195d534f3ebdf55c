//! bzip2 decoder and encoder for bulk.
