//! What a cell looks like at a glance.

use super::time::Pattern;

/// What programs write for a missing value, the least doubtful first.
pub(super) const NULL_MARKERS: [&str; 11] =
    ["\\N", "NULL", "null", "(null)", "#N/A", "N/A", "n/a", "NA", "None", "nan", "-"];

/// Words for true and false that a boolean column reads with no options.
pub(super) const BOOLEANS: [[&str; 2]; 5] =
    [["true", "false"], ["yes", "no"], ["on", "off"], ["t", "f"], ["y", "n"]];

/// What spreadsheets and people write in other languages.
pub(super) const FOREIGN_BOOLEANS: [[&str; 2]; 13] = [
    ["wahr", "falsch"],
    ["vrai", "faux"],
    ["verdadero", "falso"],
    ["verdadeiro", "falso"],
    ["vero", "falso"],
    ["waar", "onwaar"],
    ["истина", "ложь"],
    ["ja", "nein"],
    ["ja", "nee"],
    ["oui", "non"],
    ["sí", "no"],
    ["sim", "não"],
    ["はい", "いいえ"],
];

/// What spreadsheets show beside a number.
pub(super) const UNITS: [char; 5] = ['%', '$', '€', '£', '¥'];

/// The kind of thing that a cell shows. It tells a header from data; it does not give a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Nothing, or a mark for a missing value.
    Empty,
    /// Digits, with any signs and separators.
    Number,
    /// A date, perhaps with a time.
    Time,
    /// `true`, `false`, `yes` or `no`.
    Boolean,
    /// A JSON object or array.
    Json,
    /// Anything else.
    Text,
}

impl Look {
    /// The look of a cell, whatever white space is around it.
    pub fn of(cell: &str) -> Self {
        let cell = cell.trim();
        let is_figure = |c: char| {
            c.is_numeric() || c.is_whitespace() || UNITS.contains(&c) || ".,'’+-−():".contains(c)
        };
        let is_word = |word: &&str| cell.eq_ignore_ascii_case(word);
        if cell.is_empty() || NULL_MARKERS.contains(&cell) {
            Self::Empty
        } else if cell.parse::<f64>().is_ok() && cell.contains(char::is_numeric) {
            Self::Number
        } else if Pattern::of(cell).is_some() {
            Self::Time
        } else if cell.chars().all(is_figure) && cell.contains(char::is_numeric) {
            Self::Number
        } else if BOOLEANS[..2].as_flattened().iter().any(is_word) {
            Self::Boolean
        } else if cell.starts_with(['{', '['])
            && crate::json::Scanner::new(cell.as_bytes()).value(0) == Ok(cell.len())
        {
            Self::Json
        } else {
            Self::Text
        }
    }
}
