//! The option `tables`: which tables a job has, and what differs for some.

use std::collections::{BTreeSet, HashMap};

use glob::Pattern;

use crate::{
    PluginTask,
    config::{Loader, Node, Setting, Shape, Spanned},
};

/// The value of `tables`: names and patterns, with `!` before those to leave out, and mappings that
/// set options for their matches.
#[derive(Clone)]
pub struct Selection {
    entries: Vec<Entry>,
    pub(super) node: Node,
}

#[derive(Clone)]
struct Entry {
    text: String,
    /// `None` if it has no wildcard.
    pattern: Option<Pattern>,
    excludes: bool,
    /// The sections of a job that it sets options in.
    overrides: Vec<(&'static str, Node)>,
}

#[derive(PluginTask)]
struct Overrides {
    /// The name or the pattern of the tables.
    table: Spanned<String>,
    /// Options that replace those of the job's `in`.
    #[task(rename = "in")]
    input: Option<Node>,
    /// Filters in place of the job's.
    filters: Option<Node>,
    /// Options that replace those of the job's `out`.
    #[task(rename = "out")]
    output: Option<Node>,
}

impl Setting for Selection {
    fn shape() -> Shape {
        Shape::List(Box::new(Shape::Either(vec![Shape::String, Overrides::shape()])))
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        Some(Self { entries: loader.list(node, Entry::load)?, node: node.clone() })
    }
}

impl Entry {
    fn load(loader: &mut Loader, node: &Node) -> Option<Self> {
        if node.entries().is_none() {
            let text = loader.text(node, "a table's name or a pattern, in quotes")?;
            let excluded = text.strip_prefix('!');
            return Some(Self::new(excluded.unwrap_or(text), excluded.is_some(), Vec::new()));
        }
        let Overrides { table, input, filters, output } = loader.load(node)?;
        let known = ["table", "in", "filters", "out"];
        // Left unread, `incremental: true` here would load the whole table on every run.
        if let Some((key, _)) = node.entries()?.iter().find(|(key, _)| !known.contains(&key.key()))
        {
            return loader.mistake(key, "put this option under the entry's `in` or `out`");
        }
        if let Some(section) = input.iter().chain(&output).find(|it| it.entries().is_none()) {
            return loader.expected(section, "a mapping of options");
        }
        let renamed = input.as_ref().and_then(|it| it.get("table").or(it.get("tables")));
        if let Some(option) = renamed {
            return loader.mistake(option, "the entry's own `table` says what is read");
        }
        let sections = [("in", input), ("filters", filters), ("out", output)];
        let overrides = sections.into_iter().filter_map(|(key, node)| Some((key, node?)));
        Some(Self::new(&table, false, overrides.collect()))
    }

    fn new(text: &str, excludes: bool, overrides: Vec<(&'static str, Node)>) -> Self {
        // Only `*` and `?` are special.
        let mut spelled: Vec<char> = text.replace('[', "[[]").chars().collect();
        spelled.dedup_by(|a, b| (*a, *b) == ('*', '*'));
        let pattern = Pattern::new(&String::from_iter(spelled)).ok();
        let pattern = pattern.filter(|_| text.contains(['*', '?']));
        Self { text: text.into(), pattern, excludes, overrides }
    }

    fn matches(&self, name: &str) -> bool {
        self.text == name || self.pattern.as_ref().is_some_and(|pattern| pattern.matches(name))
    }
}

impl Selection {
    /// The same, with each name that is among the `listed` only in another letter case spelled so.
    pub(super) fn spelled_as(&self, listed: &BTreeSet<&str>) -> Self {
        let folded: HashMap<_, _> =
            listed.iter().map(|&name| (name.to_lowercase(), name)).collect();
        let mut spelled = self.clone();
        for entry in spelled.entries.iter_mut().filter(|it| !listed.contains(&*it.text)) {
            if let Some(&name) = folded.get(&entry.text.to_lowercase()) {
                entry.text = name.into();
            }
        }
        spelled
    }

    /// The job's tables, in order: those of the `listed` that a pattern matches and no `!` does, and
    /// those that it names, which may be views or missing.
    pub(super) fn pick<'a>(&'a self, listed: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let (excluded, included): (Vec<_>, Vec<_>) =
            self.entries.iter().partition(|it| it.excludes);
        let mut picked = BTreeSet::new();
        for entry in included {
            if entry.pattern.is_none() {
                picked.insert(&*entry.text);
                continue;
            }
            let mut matches = listed.iter().filter(|name| entry.matches(name)).peekable();
            if matches.peek().is_none() {
                tracing::warn!("no table matches {:?}", entry.text);
            }
            picked.extend(matches.filter(|name| !excluded.iter().any(|it| it.matches(name))));
        }
        picked
    }

    /// What the entries that match `name` set, section by section and in order.
    pub(super) fn overrides<'a>(
        &'a self,
        name: &'a str,
    ) -> impl Iterator<Item = &'a (&'static str, Node)> {
        let entries = self.entries.iter().filter(|entry| !entry.overrides.is_empty());
        entries.filter(|entry| entry.matches(name)).flat_map(|entry| &entry.overrides)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::from_yaml;

    fn picked(tables: &str) -> String {
        let listed = BTreeSet::from(["a", "a[1]", "a/b", "audit_1", "audit_2", "Users", "注文"]);
        let selection = from_yaml::<Selection>(tables).unwrap().spelled_as(&listed);
        Vec::from_iter(selection.pick(&listed)).join(" ")
    }

    #[test]
    fn an_exclusion_beats_any_pattern_but_not_a_name() {
        assert_eq!(picked("['!a*', '*', {table: '*_1'}]"), "Users 注文");
        assert_eq!(picked("['a*', '!audit_*', audit_2, a_view]"), "a a/b a[1] a_view audit_2");
    }

    #[test]
    fn only_a_star_and_a_question_mark_are_special() {
        assert_eq!(picked("['*[1]']"), "a[1]");
        assert_eq!(picked("['a**b', '??']"), "a/b 注文");
    }

    #[test]
    fn a_name_is_found_in_another_letter_case() {
        assert_eq!(picked("[users, USERS]"), "Users");
        assert_eq!(picked("['?????', '!users']"), "");
    }

    #[test]
    fn an_option_outside_in_and_out_is_refused() {
        let error = from_yaml::<Selection>("[{table: a, incremental: true}]").err().unwrap();
        assert!(error.message().contains("under the entry's `in` or `out`"), "{error}");
    }
}
