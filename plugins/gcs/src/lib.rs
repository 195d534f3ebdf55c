//! Google Cloud Storage input and output for bulk, through its XML API.
//!
//! This crate has the options, and the way from them to an authorized request. Listing, uploads, the
//! commit and state at `gs://` URLs are those of every bucket.

mod connection;
mod input;
mod output;

use std::sync::Arc;

use bulk_core::{journal::StoreScheme, registry::submit};
use bulk_plugin_bucket::BucketState;
use connection::Connection;
pub use input::GcsInput;
pub use output::GcsOutput;

const SCHEME: &str = "gs";

submit!(StoreScheme {
    scheme: SCHEME,
    open: |session, job| Arc::new(BucketState::new::<Connection>(session, job, SCHEME, &["gcs"])),
});
