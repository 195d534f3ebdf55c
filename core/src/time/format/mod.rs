//! Patterns, compiled from each dialect into one list of [`Item`]s.

mod item;
mod java;
mod strftime;

use std::{fmt, str::FromStr, sync::Arc};

pub(super) use item::{Field, Item, Name, Names, Number, Offset, Pad};

/// A checked pattern for timestamps or dates. It is cheap to clone.
#[derive(Clone)]
pub struct Format(Arc<Compiled>);

struct Compiled {
    source: String,
    dialect: Dialect,
    items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Plain,
    Ruby,
    Java,
}

impl Format {
    /// `%Y-%m-%d`, the format of a `date` that has no other.
    pub fn date() -> Self {
        Self::built_in("%Y-%m-%d")
    }

    /// The pattern as it was written, with its prefix.
    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    pub(super) fn built_in(pattern: &'static str) -> Self {
        pattern.parse().expect("built-in formats are valid")
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.0.dialect
    }

    pub(super) fn items(&self) -> &[Item] {
        &self.0.items
    }
}

/// The format in which a timestamp is read when it has no other.
impl Default for Format {
    fn default() -> Self {
        Self::built_in("%Y-%m-%d %H:%M:%S.%N %z")
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        let (dialect, mut items) = match source.split_once(':') {
            Some(("java", pattern)) => (Dialect::Java, java::compile(pattern)?),
            Some(("ruby", pattern)) => (Dialect::Ruby, strftime::compile(pattern)?),
            _ => (Dialect::Plain, strftime::compile(source)?),
        };
        item::limit_adjacent_numbers(&mut items, false);
        Ok(Self(Arc::new(Compiled { source: source.into(), dialect, items })))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
