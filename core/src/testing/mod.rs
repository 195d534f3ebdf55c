//! A kit for testing plugins.
//!
//! A [`Table`] is rows written as text. A [`Trial`] takes one through a real transaction, with
//! stand-ins for the plugins that are not under test, and its [`Outcome`] prints as a snapshot. The
//! suites in [`contract`] hold a plugin to what core expects of its kind.
//!
//! ```
//! use bulk_core::plugin::{Filter, FilterPlugin};
//! use bulk_core::testing::{Table, Trial, contract};
//! use bulk_core::{Result, Schema, Session, bulk_plugin};
//!
//! /// Keeps the first column.
//! #[bulk_plugin(filter, name = "first")]
//! struct First;
//!
//! impl FilterPlugin for First {
//!     fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
//!         let filter = Filter::parallel(|page, _| {
//!             let first = page.columns()[0].clone();
//!             Ok(page.with_columns(vec![first]))
//!         });
//!         Ok((input.iter().take(1).cloned().collect(), filter))
//!     }
//! }
//!
//! let people = Table::new(
//!     "id:long | name:string
//!      1       | Ada
//!      NULL    | Grace",
//! );
//! let ids = Trial::rows(&people).filter("{type: first}").run().table();
//! assert_eq!(ids, Table::new("id:long \n 1 \n NULL"));
//! contract::filter("{type: first}", &people, &ids);
//! ```
//!
//! Options are a YAML flow mapping, as in a job. Everything here panics when a test should fail.

pub mod contract;
mod stand_ins;
mod table;
mod trial;

pub use table::Table;
pub use trial::{Outcome, Trial, files_in};
