//! Bad values, as plugins report them.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// A value that cannot be loaded exactly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BadValue {
    /// The start of the value, safe to print. Empty if no one value is at fault.
    pub value: String,
    /// What is wrong and what to change. Rejects are counted by reason, so it leaves out the value.
    pub reason: String,
}

impl BadValue {
    /// The most characters of a value that a message shows.
    const SHOWN: usize = 40;

    /// `value` is bad for `reason`.
    pub fn new(value: impl AsRef<[u8]>, reason: impl fmt::Display) -> Self {
        let value = value.as_ref();
        let start = &value[..value.len().min(4 * (Self::SHOWN + 1))];
        let mut units = start
            .utf8_chunks()
            .flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(Err)));
        let mut shown = String::new();
        for unit in units.by_ref().take(Self::SHOWN) {
            let _ = match unit {
                Ok(c @ ('"' | '\'' | '\\')) => shown.write_char(c),
                Ok(c) => write!(shown, "{}", c.escape_debug()),
                Err(byte) => write!(shown, "\\x{byte:02x}"),
            };
        }
        if units.next().is_some() {
            shown.push('…');
        }
        Self { value: shown, reason: reason.to_string() }
    }
}

impl fmt::Display for BadValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.value.is_empty() {
            write!(f, "\"{}\": ", self.value)?;
        }
        f.write_str(&self.reason)
    }
}

/// The bad values in one page. Of those in one row, the first to be added is reported.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Faults(pub(super) Vec<Fault>);

/// A bad value and where it is in its page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The row.
    pub row: usize,
    /// The column's name, if one column is at fault.
    pub column: Option<String>,
    /// What is wrong.
    pub bad: BadValue,
}

impl Faults {
    /// Adds a fault.
    pub fn add(&mut self, row: usize, column: Option<&str>, bad: BadValue) {
        self.0.push(Fault { row, column: column.map(str::to_owned), bad });
    }

    /// Runs the conversion of the column called `name`, and adds the rows that it finds bad.
    pub fn in_column<T>(
        &mut self,
        name: &str,
        convert: impl FnOnce(&mut Vec<(usize, BadValue)>) -> T,
    ) -> T {
        let mut found = Vec::new();
        let converted = convert(&mut found);
        for (row, bad) in found {
            self.add(row, Some(name), bad);
        }
        converted
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first fault of each row, in row order.
    pub fn into_rows(mut self) -> Vec<Fault> {
        self.0.sort_by_key(|fault| fault.row);
        self.0.dedup_by_key(|fault| fault.row);
        self.0
    }
}
