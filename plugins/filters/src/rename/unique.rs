//! The rule that makes names unique.

use std::collections::{HashMap, HashSet};

use bulk_core::{Error, PluginTask, Result};

use super::truncate;

#[derive(PluginTask)]
#[task(check = Self::check)]
pub struct UniqueNumberSuffix {
    /// What stands between a name and its number.
    #[task(default = "_")]
    delimiter: char,
    /// The number that a name's first use has, which is not written.
    #[task(default = 1)]
    offset: u32,
    /// Pads numbers with zeros to this many digits.
    #[task(range = 1..=64)]
    digits: Option<usize>,
    /// The most characters in a name, with its number.
    #[task(range = 8..=65535)]
    max_length: Option<usize>,
}

impl UniqueNumberSuffix {
    fn check(&self) -> Result<()> {
        if self.delimiter.is_ascii_digit() {
            return Err(Error::config("`delimiter` cannot be a digit"));
        }
        Ok(())
    }

    /// A number passes over any name that is already issued or that the input has.
    pub fn apply(&self, names: &[String]) -> Result<Vec<String>> {
        let max_length = self.max_length.unwrap_or(usize::MAX);
        let original: HashSet<&String> = names.iter().collect();
        let mut issued = HashSet::new();
        let mut numbers = HashMap::new();
        let rename = |name| {
            let mut unique = truncate(name, max_length);
            if issued.contains(&unique) {
                let number = numbers.entry(name).or_insert(u64::from(self.offset));
                while issued.contains(&unique) || original.contains(&unique) {
                    *number += 1;
                    unique = self.numbered(name, *number, max_length)?;
                }
            }
            issued.insert(unique.clone());
            Ok(unique)
        };
        names.iter().map(String::as_str).map(rename).collect()
    }

    fn numbered(&self, name: &str, number: u64, max_length: usize) -> Result<String> {
        let number = format!("{number:0width$}", width = self.digits.unwrap_or(0));
        let room = max_length.checked_sub(1 + number.len()).ok_or_else(|| {
            Error::config(format_args!("`max_length` leaves no room for the number {number}"))
        })?;
        Ok(format!("{}{}{number}", truncate(name, room), self.delimiter))
    }
}
