//! LTSV parser for bulk.
