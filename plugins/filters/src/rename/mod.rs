//! The `rename` filter.

mod characters;
mod replace;
mod unique;

use bulk_core::{
    Column, PluginTask, Result, Schema, Session, bulk_plugin,
    config::Entries,
    plugin::{Filter, FilterPlugin},
};

use crate::names::Unmatched;

/// Renames columns, by name and then by rule.
#[bulk_plugin(filter, name = "rename")]
pub struct RenameFilter {
    /// The new name for each old name. They apply all at once, so two names can be swapped.
    #[task(default)]
    columns: Entries<String>,
    /// Rules for every name, applied in order after `columns`.
    #[task(default)]
    rules: Vec<Rule>,
    #[task(flatten)]
    unmatched: Unmatched,
}

/// A change to every name.
#[derive(PluginTask)]
#[task(tag = "rule")]
enum Rule {
    /// Makes names upper case.
    LowerToUpper,
    /// Makes names lower case.
    UpperToLower,
    /// Cuts long names.
    Truncate(Truncate),
    /// Replaces each match of a regular expression.
    RegexReplace(replace::RegexReplace),
    /// Replaces the characters that are not allowed.
    CharacterTypes(characters::EveryCharacter),
    /// Mends names whose first character is not allowed.
    FirstCharacterTypes(characters::FirstCharacter),
    /// Numbers the names that repeat.
    UniqueNumberSuffix(unique::UniqueNumberSuffix),
}

#[derive(PluginTask)]
struct Truncate {
    /// The most characters in a name.
    #[task(default = 128)]
    max_length: usize,
}

impl Rule {
    fn apply(&self, names: &[String]) -> Result<Vec<String>> {
        let each = |rename: &dyn Fn(&str) -> String| Ok(names.iter().map(|n| rename(n)).collect());
        match self {
            Self::LowerToUpper => each(&str::to_uppercase),
            Self::UpperToLower => each(&str::to_lowercase),
            Self::Truncate(rule) => each(&|name| truncate(name, rule.max_length)),
            Self::RegexReplace(rule) => rule.apply(names),
            Self::CharacterTypes(rule) => each(&|name| rule.apply(name)),
            Self::FirstCharacterTypes(rule) => each(&|name| rule.apply(name)),
            Self::UniqueNumberSuffix(rule) => rule.apply(names),
        }
    }
}

fn truncate(name: &str, characters: usize) -> String {
    name.chars().take(characters).collect()
}

impl FilterPlugin for RenameFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let mut names: Vec<String> = input.iter().map(|column| column.name.clone()).collect();
        for (old, new) in &self.columns {
            for at in self.unmatched.columns(input, old)? {
                names[at].clone_from(new);
            }
        }
        let names = self.rules.iter().try_fold(names, |names, rule| rule.apply(&names))?;
        let columns = input.iter().zip(names).map(|(old, name)| Column { name, ..old.clone() });
        Ok((columns.collect(), Filter::parallel(|page, _| Ok(page))))
    }
}

#[cfg(test)]
mod tests {
    use bulk_core::config::from_yaml;

    use super::*;

    fn apply(rule: &str, names: &str) -> Result<String> {
        let names: Vec<String> = names.split(',').map(str::to_owned).collect();
        Ok(from_yaml::<Rule>(&format!("{{rule: {rule}}}"))?.apply(&names)?.join(","))
    }

    #[test]
    fn each_rule_renames() {
        for (rule, names, expected) in [
            ("truncate, max_length: 2", "größe,a", "gr,a"),
            (r"regex_replace, match: '(a)(b)?', replace: '$2_$10\$'", "ab,a", "b_a0$,_a0$"),
            ("regex_replace, match: '(?<n>.)$', replace: '${n}${n}'", "ab", "abb"),
            ("character_types, pass_types: [a-z], pass_characters: ']-'", "a-B]é", "a-_]_"),
            ("first_character_types, pass_types: [A-Z], prefix: C", "Ab,1b,", "Ab,C1b,"),
            ("first_character_types, pass_types: [A-Z], replace: C", "éb", "Cb"),
            ("unique_number_suffix", "a,a,a,a_2", "a,a_3,a_4,a_2"),
            ("unique_number_suffix, max_length: 8", "abcdefghi,abcdefghj", "abcdefgh,abcdef_2"),
        ] {
            assert_eq!(apply(rule, names).unwrap(), expected, "{rule}");
        }
    }

    #[test]
    fn a_rule_that_cannot_work_says_why() {
        for (rule, reason) in [
            ("regex_replace, match: '(', replace: x", "not a regular expression"),
            ("regex_replace, match: a, replace: $1", "no group 1"),
            ("regex_replace, match: a, replace: $", "write `\\$`"),
            ("first_character_types, prefix: a, replace: b", "exactly one"),
            ("unique_number_suffix, delimiter: '1'", "cannot be a digit"),
            ("unique_number_suffix, digits: 8, max_length: 8", "no room"),
        ] {
            let error = apply(rule, "a,a").unwrap_err();
            assert!(error.message().contains(reason), "{error}");
        }
    }
}
