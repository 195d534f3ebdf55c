//! The heart of bulk: jobs, pages, the plugin traits, the transaction and the local executor. It
//! names no plugin.
//!
//! A [`JobFile`] is a job as it was written. With a [`Registry`] of the plugins in the build it
//! becomes a [`Job`]: an input, filters and an output, each with typed options. A [`Run`] takes the
//! job through one transaction, and gives a [`Report`].
//!
//! ```
//! use bulk_core::rows::{RowInput, RowOutput, RowWriter, Rows, Value};
//! use bulk_core::{Column, JobFile, Registry, Result, Run, Schema, Session, Type, bulk_plugin};
//!
//! /// Counts from 1.
//! #[bulk_plugin(input, name = "count")]
//! #[derive(Clone)]
//! struct Count {
//!     /// The last number.
//!     to: i64,
//! }
//!
//! impl RowInput for Count {
//!     fn schema(&self) -> Result<Schema> {
//!         Ok(Schema::from_iter([Column::new("n", Type::Long)]))
//!     }
//!
//!     fn rows(&self, _: &Session) -> Result<Rows> {
//!         Ok(Box::new((1..=self.to).map(|n| Ok(vec![Value::Long(n)]))))
//!     }
//! }
//!
//! /// Prints each row.
//! #[bulk_plugin(output, name = "debug")]
//! #[derive(Clone)]
//! struct Print;
//!
//! impl RowOutput for Print {
//!     fn start(&self, _: &Session, _: &Schema) -> Result<Box<dyn RowWriter>> {
//!         Ok(Box::new(|row: &[Value]| Ok(println!("{row:?}"))))
//!     }
//! }
//!
//! let job = JobFile::parse("job.yml", "{in: {type: count, to: 3}, out: {type: debug}}")?;
//! let report = Run::default().run(&job, &Registry::new()?);
//! assert_eq!((report.error, report.rows.loaded), (None, 3));
//! # Ok::<(), bulk_core::Error>(())
//! ```
//!
//! | To follow | Start at |
//! |---|---|
//! | An option, from the job file to a field | [`config`], then [`registry`] |
//! | A row, from a file to its target | [`plugin`], then [`files`] and [`exec`] |
//! | A value, from text to its type and back | [`page`], then [`convert`] and [`time`] |
//! | An unknown file, to a job that reads it | [`guess`] |
//! | A bad value, to the error or the rejects file | [`reject`] |
//! | A job of many tables, to a job for each | [`tables`] |
//! | A commit, across a crash | [`Run`], then [`journal`] |
//! | A plugin of your own, to its tests | [`plugin`] or [`rows`], then [`testing`] |

extern crate self as bulk_core;

pub mod charset;
pub mod config;
pub mod convert;
pub mod durable;
mod error;
pub mod exec;
pub mod files;
pub mod guess;
mod job;
pub mod journal;
pub mod json;
pub mod lines;
mod lock;
pub mod padded;
pub mod page;
pub mod panic;
pub mod plugin;
mod preview;
pub mod registry;
pub mod reject;
mod retry;
pub mod rows;
mod schema;
mod session;
pub mod staging;
pub mod tables;
pub mod testing;
pub mod time;
mod transaction;

pub use bulk_macros::{PluginTask, bulk_plugin};

pub use config::printable;
pub use error::{Error, ErrorKind, Result, Stage};
pub use exec::{Progress, Rows};
pub use guess::{Guess, Seed};
pub use job::{Job, JobFile, JobInput};
pub use lock::lock;
pub use preview::Preview;
pub use registry::Registry;
pub use reject::BadValue;
pub use retry::RetryPolicy;
pub use schema::{Column, DecimalType, Schema, Type};
pub use session::{Cancel, Session};
pub use transaction::{Bytes, Check, Report, Run, Status, TableReport};
pub use {arrow_array, arrow_buffer};
