//! What the databases of bulk have in common.

pub mod dialect;
mod server;

pub use server::{Address, ServerOptions, Tls};
