//! JSON for bulk: the `json`, `jsonpath` and `jsonl` parsers, and the `jsonl` formatter.
//!
//! The parsers differ only in how they find records. `stream` takes them from a sequence of values
//! or from one big array, and `lines` from one line each. Either way `members` notes where the
//! wanted values are, in one pass that also checks the text, and `rows` converts those a column at
//! a time.

mod escapes;
mod formatter;
mod guess;
mod lines;
mod members;
mod parser;
mod root;
mod rows;
mod stream;
#[cfg(test)]
mod tests;

pub use formatter::JsonlFormatter;
pub use parser::{JsonParser, JsonPathParser, JsonlParser};
