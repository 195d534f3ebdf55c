//! CSV parser and formatter for bulk.
