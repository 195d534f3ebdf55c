//! The rules that say which characters a name may have.

use bulk_core::{Error, PluginTask, Result};

#[derive(PluginTask)]
struct Allowed {
    /// The ranges of characters that are allowed.
    #[task(default)]
    pass_types: Vec<Range>,
    /// Other characters that are allowed.
    #[task(default)]
    pass_characters: String,
}

/// A range of ASCII characters.
#[derive(PluginTask)]
enum Range {
    /// Lower-case letters.
    #[task(rename = "a-z")]
    Lower,
    /// Upper-case letters.
    #[task(rename = "A-Z")]
    Upper,
    /// Digits.
    #[task(rename = "0-9")]
    Digits,
}

impl Allowed {
    fn contains(&self, c: char) -> bool {
        self.pass_characters.contains(c)
            || self.pass_types.iter().any(|range| match range {
                Range::Lower => c.is_ascii_lowercase(),
                Range::Upper => c.is_ascii_uppercase(),
                Range::Digits => c.is_ascii_digit(),
            })
    }
}

#[derive(PluginTask)]
pub struct EveryCharacter {
    #[task(flatten)]
    allowed: Allowed,
    /// What stands in for any other character.
    #[task(default = "_")]
    replace: char,
}

impl EveryCharacter {
    pub fn apply(&self, name: &str) -> String {
        name.chars().map(|c| if self.allowed.contains(c) { c } else { self.replace }).collect()
    }
}

#[derive(PluginTask)]
#[task(check = Self::check)]
pub struct FirstCharacter {
    #[task(flatten)]
    allowed: Allowed,
    /// What stands in for any other first character.
    replace: Option<char>,
    /// What goes before any other first character, in place of `replace`.
    prefix: Option<char>,
}

impl FirstCharacter {
    fn check(&self) -> Result<()> {
        if self.replace.is_some() == self.prefix.is_some() {
            return Err(Error::config("set exactly one of `replace` and `prefix`"));
        }
        Ok(())
    }

    pub fn apply(&self, name: &str) -> String {
        if name.chars().next().is_none_or(|first| self.allowed.contains(first)) {
            return name.to_owned();
        }
        let rest = name.chars().skip(usize::from(self.replace.is_some()));
        self.replace.or(self.prefix).into_iter().chain(rest).collect()
    }
}
