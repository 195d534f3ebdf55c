//! Jobs, pages, plugin traits, the transaction and the local executor of bulk.

extern crate self as bulk_core;

pub mod charset;
pub mod config;
pub mod convert;
pub mod durable;
mod error;
pub mod exec;
pub mod files;
mod job;
pub mod journal;
pub mod json;
pub mod lines;
mod lock;
pub mod panic;
mod transaction;

pub mod padded;

pub mod page;
pub mod plugin;
pub mod registry;
pub mod reject;
mod retry;
mod session;
pub mod staging;

mod schema;
pub mod time;

pub use bulk_macros::{PluginTask, bulk_plugin};

pub use config::printable;
pub use error::{Error, ErrorKind, Result, Stage};
pub use exec::{Progress, Rows};
pub use job::{Job, JobFile, JobInput};
pub use registry::Registry;
pub use reject::BadValue;
pub use retry::RetryPolicy;
pub use schema::{Column, DecimalType, Schema, Type};
pub use session::{Cancel, Session};
pub use transaction::{Bytes, Report, Run, Status};
pub use {arrow_array, arrow_buffer};
