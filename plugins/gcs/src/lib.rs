//! Google Cloud Storage input and output for bulk.
