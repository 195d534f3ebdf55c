//! The one conversion table: text to each type, each type to text, and each type to each other.
//!
//! A [`TextReader`], [`JsonReader`], [`TextWriter`] or [`Cast`] is compiled once per column from a
//! [`Notation`], which says how that column is spelled, and then converts a column at a time. A
//! value converts exactly, or becomes a null and an entry in [`BadValues`] that says what to change.
//!
//! ```
//! use bulk_core::Type;
//! use bulk_core::convert::{Notation, TextReader, TextWriter, Texts};
//!
//! let cells: Texts = [Some("1e7"), None, Some("ten")].into_iter().collect();
//! let mut faults = Vec::new();
//! let values = TextReader::new(Type::Double, &Notation::default())?.read(cells.iter(), &mut faults);
//! assert_eq!(faults[0].0, 2);
//!
//! let printed = TextWriter::new(Type::Double, &Notation::default()).write(&values);
//! assert_eq!(printed.bytes(), b"1.0E7");
//! # Ok::<(), bulk_core::Error>(())
//! ```

mod cast;
mod exact;
mod join;
mod json_reader;
mod nulls;
mod numerals;
mod options;
mod print;
mod reader;
mod target;
#[cfg(test)]
pub(crate) mod tests;
mod texts;
mod word;
mod writer;

pub use cast::Cast;
pub(crate) use exact::Exact;
pub use join::join_rows;
pub use json_reader::JsonReader;
pub use options::{
    ColumnOptions, ColumnPrint, ColumnSpec, EpochUnit, Notation, PrintOptions, TextOptions,
    TimeOptions, TypeName,
};
pub use print::{write_double, write_long};
pub use reader::TextReader;
pub use texts::{Texts, TextsBuilder};
pub(crate) use word::{join_digits, leading_digits, split_digits};
pub use writer::TextWriter;

/// The values that did not convert, each with its row. One call appends them in row order.
pub type BadValues = Vec<(usize, crate::BadValue)>;

/// Why a value does not convert. It never holds the value, so that equal faults can be counted.
type Reason = std::borrow::Cow<'static, str>;
