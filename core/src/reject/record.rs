//! A rejected record, as it was read.

use crate::{Schema, page::Values};

/// A rejected record, as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Record {
    Text(String),
    /// Text that does not decode.
    Bytes(Vec<u8>),
}

impl Record {
    pub(crate) fn from_values(_schema: &Schema, _columns: &[Values], _row: usize) -> Self {
        Self::Text(String::new())
    }
}
