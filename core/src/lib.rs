//! Jobs, pages, plugin traits, the transaction and the local executor of bulk.

extern crate self as bulk_core;

mod error;

pub mod padded;

pub mod page;

mod schema;

pub use error::{Error, ErrorKind, Result, Stage};
pub use schema::{Column, DecimalType, Schema, Type};
pub use {arrow_array, arrow_buffer};
