//! Timestamps and dates as text.
//!
//! A [`Format`] is a checked pattern in one of three dialects: `strftime` directives, the same
//! after `ruby:`, or Java's pattern letters after `java:`. With a [`Zone`] it is compiled, once
//! for a column, into a [`TimeParser`] or a [`TimePrinter`].
//!
//! ```
//! use bulk_core::padded::PaddedBuf;
//! use bulk_core::time::{DefaultDate, TimeParser, TimePrinter, Zone};
//!
//! let tokyo: Zone = "Asia/Tokyo".parse()?;
//! let parser = TimeParser::new(&"%d/%m/%Y %H:%M".parse()?, &tokyo, DefaultDate::default());
//! let instant = parser.parse(PaddedBuf::from(&b"02/01/2024 09:30"[..]).padded())?;
//!
//! let mut text = Vec::new();
//! TimePrinter::new(None, &Zone::default()).print(instant, &mut text);
//! assert_eq!(text, b"2024-01-02 00:30:00.000000 +0000");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calendar;
mod format;
mod parse;
mod print;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod zone;

pub use calendar::{Date, DefaultDate, SECONDS_PER_DAY};
pub use format::Format;
pub use parse::{TimeError, TimeParser};
pub use print::TimePrinter;
pub(crate) use zone::machine::machine_zone;
pub use zone::{Zone, machine::machine_is_in_utc};

use crate::config::FromText;

impl FromText for Zone {
    const EXPECTED: &'static str = "a time zone";

    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }
}

impl FromText for Format {
    const EXPECTED: &'static str = "a time format";

    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }
}

impl FromText for DefaultDate {
    const EXPECTED: &'static str = "a date";

    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }
}
