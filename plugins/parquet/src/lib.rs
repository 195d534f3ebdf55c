//! Parquet parser and formatter for bulk.
