//! What the object stores of bulk have in common.
//!
//! A store's crate says how to reach it and sign for it, as a [`Provider`] of [`Service`]s. All else
//! is here, written against a bucket: the [`ObjectInput`], the [`ObjectOutput`], whose objects are
//! unfinished uploads until the commit, and the [`BucketState`] that keeps a run's diff, journal and
//! lock.

mod bucket;
mod concurrently;
mod forward;
mod input;
mod list;
mod output;
mod service;
mod state;
mod transport;
mod upload;
mod url;

pub use input::{ObjectInput, Selection, Watermark};
pub use output::{ObjectOutput, OutputOptions, output_names};
pub use service::{Api, Endpoint, Provider, RetryOptions, Service, no_retries};
pub use state::BucketState;
pub use transport::{Transport, failure};
pub use url::ObjectUrl;
