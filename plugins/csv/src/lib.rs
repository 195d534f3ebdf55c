//! CSV and other delimited text, in both directions.
//!
//! [`CsvParser`] finds the fields of a page with vector instructions and then converts them a
//! column at a time. [`CsvFormatter`] prints a column at a time and then joins the columns into
//! rows. On default settings both follow RFC 4180, and each reads what the other writes.

mod formatter;
mod guess;
mod parser;
mod simd;
#[cfg(test)]
mod tests;

use bulk_core::PluginTask;
pub use formatter::CsvFormatter;
pub use parser::CsvParser;

/// A line break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
#[task(rename_all = "SCREAMING_SNAKE_CASE")]
enum Newline {
    /// A carriage return and a line feed, as on Windows.
    Crlf,
    /// A line feed, as on Unix.
    Lf,
    /// A carriage return.
    Cr,
}

impl Newline {
    fn as_str(self) -> &'static str {
        match self {
            Self::Crlf => "\r\n",
            Self::Lf => "\n",
            Self::Cr => "\r",
        }
    }
}
