//! Excel parser for bulk.
