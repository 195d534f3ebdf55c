//! Zstandard decoder and encoder for bulk.
