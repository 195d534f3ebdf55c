//! Plain plugins, which block and take a row at a time.
//!
//! A [`RowInput`] is an input plugin and a [`RowOutput`] is an output plugin. Each is called on a
//! thread of its own, while everything between them still runs on all cores. The
//! [crate's example](crate) has one of each.

mod input;
mod output;
mod value;

pub use input::{RowInput, Rows};
pub use output::{RowOutput, RowWriter};
pub use value::Value;
