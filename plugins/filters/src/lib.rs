//! The column and row filters of bulk.
