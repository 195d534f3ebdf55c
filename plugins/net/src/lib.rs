//! What the plugins of bulk that use the network have in common.
//!
//! bulk's traits block, and network clients are async. [`wait`] joins the two, and gives up as soon
//! as the run is stopped. [`client`] sets up HTTP and TLS, and [`request_error`] and
//! [`status_kind`] tell the failures that are worth a retry from those that are not. [`Resuming`]
//! reads a body, and asks for the rest of it after a break.

mod client;
mod resuming;
mod runtime;

pub use client::{client, request_error, status_kind};
pub use resuming::{Body, Resuming};
pub use runtime::{runtime, wait};
