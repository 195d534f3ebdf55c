//! Amazon S3 input and output for bulk, also for the stores that speak its API.
//!
//! This crate has the options, and the way from them to a signed request: a [`Connection`].
//! Listing, uploads, the commit and state at `s3://` URLs are those of every bucket.

mod connection;
mod credentials;
mod input;
mod machine;
mod output;

use std::sync::Arc;

use bulk_core::{journal::StoreScheme, registry::submit};
use bulk_plugin_bucket::BucketState;
pub use bulk_plugin_bucket::OutputOptions;
pub use connection::Connection;
pub use input::S3Input;
pub use output::{CannedAcl, S3Output, objects};

const SCHEME: &str = "s3";

submit!(StoreScheme {
    scheme: SCHEME,
    open: |session, job| {
        Arc::new(BucketState::new::<Connection>(session, job, SCHEME, &["s3", "s3_parquet"]))
    },
});
