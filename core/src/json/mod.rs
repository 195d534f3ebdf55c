//! JSON, handled as text: nothing here builds a tree.
//!
//! A [`Scanner`] checks text and finds where values end. [`compact`] gives the one spelling that a
//! json column holds. [`Json`] walks a value that has been checked, and a [`Pointer`] or a
//! [`JsonPath`] picks values out of it.
//!
//! ```
//! use bulk_core::json::{self, Json, JsonPath};
//!
//! let mut text = Vec::new();
//! json::compact(br#"{"lines": [{"price": 1.50}, {"price": 2e2}]}"#, &mut text).unwrap();
//! let order = Json::new(str::from_utf8(&text).unwrap());
//!
//! let mut prices = Vec::new();
//! "$.lines[*].price".parse::<JsonPath>().unwrap().extract(order, &mut prices);
//! assert_eq!(prices, b"[1.5,200.0]");
//! ```

mod canonical;
mod path;
mod pointer;
mod scan;
mod search;
mod string;
#[cfg(test)]
mod tests;
mod value;

pub use canonical::compact;
pub(crate) use canonical::write_canonical;
pub use path::{JsonPath, Predicate, Step};
pub use pointer::Pointer;
pub use scan::{MAX_DEPTH, Problem, Scanner, SyntaxError};
pub(crate) use search::find_special;
pub(crate) use string::{escape, unescape};
pub use string::{escape_len, write_string};
pub use value::{Json, Kind};
