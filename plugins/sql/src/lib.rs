//! What the databases of bulk have in common: everything but a [`dialect`].
//!
//! [`SqlInput`] has the options, conversions, cursors and hooks of reading. [`SqlOutput`] has the
//! modes, the matching of columns, the staging and the commit protocol of writing. A database's
//! crate implements [`dialect::Dialect`] on its connection options, and declares two plugins:
//!
//! ```text
//! #[bulk_plugin(input, name = "acme", schemes = ["acme"])]
//! pub struct AcmeInput {
//!     #[task(flatten)]
//!     sql: SqlInput<Acme>,
//! }
//!
//! #[bulk_plugin(output, name = "acme", schemes = ["acme"])]
//! pub struct AcmeOutput {
//!     #[task(flatten)]
//!     sql: SqlOutput<Acme>,
//! }
//!
//! bulk_plugin_sql::implement!(AcmeInput, AcmeOutput);
//! ```
//!
//! `type: jdbc` then finds them by the scheme of its `url`.

mod convert;
mod database;
pub mod dialect;
mod input;
mod jdbc;
mod names;
mod output;
mod plugin;
mod role;
mod server;
mod watch;

#[doc(hidden)]
pub use bulk_core;
pub use convert::iso_notation;
pub use jdbc::{JdbcInput, JdbcOutput};
pub use plugin::{SqlInput, SqlOutput};
pub use server::{Address, ServerOptions, Tls};
