//! zip decoder for bulk.
