//! Finds tables and columns by names whose letter case may differ.

use std::collections::HashMap;

use bulk_core::{Error, Result};
use sha2::{Digest, Sha256};

use crate::dialect::{Connection, Table, TableName};

/// The table with exactly this name, or else with the name in all upper or all lower case.
pub(crate) fn find_table(connection: &mut dyn Connection, name: &str) -> Result<Option<Table>> {
    let schema = connection.schema().to_owned();
    let mut look_up = |name: &str| connection.table(&TableName::new(&schema, name));
    if let Some(table) = look_up(name)? {
        return Ok(Some(table));
    }
    let mut other = |spelled: String| if spelled == name { Ok(None) } else { look_up(&spelled) };
    match (other(name.to_uppercase())?, other(name.to_lowercase())?) {
        (Some(upper), Some(lower)) => Err(Error::config(format_args!(
            "the table {name:?} could be {} or {}; spell it as one of them",
            upper.name, lower.name
        ))),
        (upper, lower) => Ok(upper.or(lower)),
    }
}

/// Names, to be found exactly or else in any letter case.
pub(crate) struct Names<'a>(HashMap<String, Vec<(usize, &'a str)>>);

impl<'a> Names<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut folded: HashMap<_, Vec<_>> = HashMap::new();
        for (at, name) in names.into_iter().enumerate() {
            folded.entry(name.to_lowercase()).or_default().push((at, name));
        }
        Self(folded)
    }

    /// The position of the one name that `wanted` means.
    pub fn find(&self, wanted: &str) -> Result<Option<usize>> {
        let alike = self.0.get(&wanted.to_lowercase()).map_or(&[][..], |alike| alike);
        match (alike.iter().find(|(_, name)| *name == wanted), alike) {
            (Some((at, _)), _) | (None, [(at, _)]) => Ok(Some(*at)),
            (None, []) => Ok(None),
            (None, [(_, first), (_, second), ..]) => Err(Error::config(format_args!(
                "{wanted:?} could mean {first:?} or {second:?}; spell it as one of them"
            ))),
        }
    }
}

/// Names as a message lists them.
pub(crate) fn listed(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    names.into_iter().map(|name| format!("{:?}", name.as_ref())).collect::<Vec<_>>().join(", ")
}

/// A hash of `parts` that is the same in every run and every version.
pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = Option<&'a [u8]>>) -> u64 {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update(part.map_or(u64::MAX, |part| part.len() as u64).to_le_bytes());
        hash.update(part.unwrap_or_default());
    }
    hash.finalize().iter().take(8).fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_wins_and_two_near_ones_are_an_error() {
        let names = Names::new(["Qty", "QTY", "Größe"]);
        assert_eq!(names.find("QTY"), Ok(Some(1)));
        assert_eq!(names.find("grÖße"), Ok(Some(2)));
        assert_eq!(names.find("other"), Ok(None));
        assert!(names.find("qty").unwrap_err().message().contains(r#""Qty" or "QTY""#));
    }
}
