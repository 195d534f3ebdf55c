//! Options: from the text of a job file to typed values.
//!
//! A file is read into a tree of [`Node`]s, which keep each scalar's text and position. A type that
//! implements [`Setting`] loads itself from a node, and `#[derive(PluginTask)]` writes that for
//! structs and enums, along with an [`OptionInfo`] for each field. A [`Loader`] collects the
//! mistakes, so that all of them are reported at once, each with its line and with no secret.
//!
//! ```
//! use bulk_core::{PluginTask, config};
//!
//! #[derive(PluginTask)]
//! struct Compress {
//!     /// Higher is smaller and slower.
//!     #[task(default = 6, range = 1..=9)]
//!     level: u32,
//! }
//!
//! assert_eq!(config::from_yaml::<Compress>("{}")?.level, 6);
//! assert!(config::from_yaml::<Compress>("levle: 9").is_err());
//! # Ok::<(), bulk_core::Error>(())
//! ```

mod describe;
mod fields;
mod loader;
mod mask;
mod node;
mod place;
mod portable;
mod scalar;
mod secrecy;
mod setting;
mod suggest;
pub(crate) mod template;
#[cfg(test)]
pub(crate) mod tests;
mod units;
mod wrappers;
mod yaml;

pub use describe::{Fallback, OptionInfo, Options, Shape, Variant};
pub use fields::{Fields, PluginTask};
pub use loader::Loader;
pub use mask::masked;
pub use node::Node;
pub(crate) use node::read_text;
pub use place::printable;
pub(crate) use place::{Place, Source};
pub use portable::Portable;
pub use setting::{FromText, Setting, Whole};
pub use suggest::did_you_mean;
pub use units::ByteSize;
pub use wrappers::{Entries, Ignored, Secret, Spanned};

/// Loads options from YAML text, as a test of a plugin does.
pub fn from_yaml<T: Setting>(text: &str) -> crate::Result<T> {
    Node::parse("options", text)?.load()
}

/// Writes a value as YAML in the layout of a config diff.
pub fn to_yaml(value: &serde_json::Value) -> String {
    Node::from_json("value", value).to_yaml()
}
