//! JSON parsers and formatter for bulk.
