//! xz decoder for bulk.
