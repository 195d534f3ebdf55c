//! Amazon S3 input and output for bulk.
