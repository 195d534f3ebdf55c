//! The state of one load: where it is in the tree, what was wrong, and what was read.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{self, Write};

use serde_json::Value;

use super::{Fields, Node, Place, Setting, Variant, did_you_mean, scalar};
use crate::{Error, Result};

/// Mistakes beyond this many are only counted.
const MAX_MISTAKES_SHOWN: usize = 50;

/// Collects the mistakes in a tree while [`Setting`]s load themselves from it.
///
/// A method that returns `None` has recorded why, and loading goes on to find the other mistakes.
#[derive(Default)]
pub struct Loader {
    /// The option being loaded, such as `in.parser.columns[0]`.
    path: String,
    mistakes: Vec<(Place, Error)>,
    mistakes_not_shown: usize,
    warnings: Vec<String>,
    /// The places warned about. Aliases can lead to one place many times.
    warned: HashSet<String>,
    /// Each value that bears on the rows, by its path.
    record: Vec<(String, Value)>,
}

impl Loader {
    /// Loads a value of any option type.
    pub fn load<T: Setting>(&mut self, node: &Node) -> Option<T> {
        let recorded = self.record.len();
        let value = T::load(node, self)?;
        if self.record.len() == recorded {
            self.record(node.to_json());
        }
        Some(value)
    }

    /// Records a mistake at a node, and returns `None`.
    pub fn mistake<T>(&mut self, node: &Node, message: impl fmt::Display) -> Option<T> {
        self.fail(node, |path| node.place().error(path, message))
    }

    /// Records that a node is not `what`, which reads like "a list", and returns `None`.
    pub fn expected<T>(&mut self, node: &Node, what: &str) -> Option<T> {
        let found = match node.text() {
            _ if node.is_null() => ", but it has no value",
            Some(_) => "",
            None if node.items().is_some() => ", not a list",
            None => ", not a mapping",
        };
        self.mistake(node, format_args!("expected {what}{found}"))
    }

    /// The text of a scalar that is not null. Anything else is a mistake: it is not `what`.
    pub fn text<'n>(&mut self, node: &'n Node, what: &str) -> Option<&'n str> {
        let Some(text) = node.text().filter(|_| !node.is_null()) else {
            return self.expected(node, what);
        };
        self.record(text);
        Some(text)
    }

    /// The index of the variant that a node gives by name or by position.
    pub fn choose(&mut self, node: &Node, variants: &[Variant]) -> Option<usize> {
        let text = node.text().unwrap_or_default();
        let named = variants.iter().position(|it| it.name == text || it.aliases.contains(&text));
        let numbered =
            || usize::try_from(scalar::integer(text).filter(|_| !node.is_quoted())?).ok();
        if let Some(index) = named.or_else(numbered).filter(|index| *index < variants.len()) {
            self.record(variants[index].name);
            return Some(index);
        }
        let names: Vec<_> = variants.iter().map(|variant| variant.name).collect();
        let suggestion = did_you_mean(text, names.iter().copied());
        self.expected(node, &format!("one of {}{suggestion}", names.join(", ")))
    }

    /// Loads each item of a list.
    pub fn list<T>(
        &mut self,
        node: &Node,
        mut load: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        let items = node.items().or_else(|| self.expected(node, "a list"))?;
        self.record(if items.is_empty() { Value::Null } else { items.len().into() });
        let item = |(index, item)| self.within(format_args!("[{index}]"), |it| load(it, item));
        let loaded: Vec<_> = items.iter().enumerate().map(item).collect();
        loaded.into_iter().collect()
    }

    /// Loads a mapping of options, and then judges the keys that `take` did not ask for.
    pub fn mapping<T>(
        &mut self,
        node: &Node,
        take: impl FnOnce(&mut Fields<'_>) -> Option<T>,
    ) -> Option<T> {
        node.entries().or_else(|| self.expected(node, "a mapping of options"))?;
        self.record(Value::Null);
        let mut fields = Fields::new(node, self);
        let value = take(&mut fields);
        fields.finish();
        value
    }

    /// Runs `load` with a key added to the path.
    pub(crate) fn under<T>(&mut self, key: &str, load: impl FnOnce(&mut Self) -> T) -> T {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.within(format_args!("{dot}{}", key.escape_debug()), load)
    }

    fn within<T>(&mut self, step: fmt::Arguments, load: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        let _ = self.path.write_fmt(step);
        let value = load(self);
        self.path.truncate(length);
        value
    }

    pub(super) fn path(&self) -> &str {
        &self.path
    }

    /// Records the error that `describe` makes from the current path.
    pub(super) fn fail<T>(
        &mut self,
        node: &Node,
        describe: impl FnOnce(&str) -> Error,
    ) -> Option<T> {
        if self.mistakes.len() < MAX_MISTAKES_SHOWN {
            self.mistakes.push((node.place().clone(), describe(&self.path)));
        } else {
            self.mistakes_not_shown += 1;
        }
        None
    }

    pub(super) fn warn(&mut self, node: &Node, message: impl fmt::Display) {
        let warning = node.place().headline(&self.path, &message);
        if self.warned.insert(format!("{}{message}", node.place())) {
            self.warnings.push(warning);
        }
    }

    /// Notes what the current option means, however it was spelled. Null notes nothing.
    pub(crate) fn record(&mut self, value: impl Into<Value>) {
        self.record.push((self.path.clone(), value.into()));
    }

    /// Loads `node`, and notes it only if it means something else than the option's `default`. So a
    /// release that adds an option leaves the identity of every job as it was.
    pub(super) fn load_in_place_of<T: Setting>(
        &mut self,
        node: &Node,
        default: &Node,
    ) -> Option<T> {
        let recorded = self.record.len();
        let value = self.load(node)?;
        let given = self.record.split_off(recorded);
        self.load::<T>(default)?;
        if self.record.split_off(recorded) == given {
            self.record(Value::Null);
        } else if given.iter().all(|(_, meaning)| meaning.is_null()) {
            // Null notes nothing, and here nothing is not the default.
            self.record(Value::Array(Vec::new()));
        } else {
            self.record.extend(given);
        }
        Some(value)
    }

    /// Runs `load` without noting what it reads.
    pub(crate) fn unrecorded<T>(&mut self, load: impl FnOnce(&mut Self) -> T) -> T {
        let recorded = self.record.len();
        let value = load(self);
        self.record.truncate(recorded);
        self.record(Value::Null);
        value
    }

    /// What has been noted, as an object whose keys are paths in sorted order.
    pub(crate) fn identity(&self) -> Value {
        let sorted: BTreeMap<_, _> =
            self.record.iter().filter(|it| !it.1.is_null()).cloned().collect();
        sorted.into_iter().collect()
    }

    /// The loaded value and the warnings, or every mistake in one error, in the order of their lines.
    pub(crate) fn finish<T>(mut self, value: Option<T>) -> Result<(T, Vec<String>)> {
        self.mistakes.sort_by_key(|(place, _)| (place.source.name.clone(), place.span.start));
        let shown: Vec<_> = self.mistakes.iter().map(|(_, error)| error.message()).collect();
        let list = shown.join("\n\n");
        match (shown.len(), self.mistakes_not_shown) {
            (0, _) => match value {
                Some(value) => Ok((value, self.warnings)),
                None => Err(Error::bug("an option failed to load and gave no reason")),
            },
            (1, _) => Err(Error::config(list)),
            (count, 0) => Err(Error::config(format!("{count} mistakes:\n\n{list}"))),
            (count, more) => {
                let total = count + more;
                Err(Error::config(format!("{total} mistakes; the first {count}:\n\n{list}")))
            }
        }
    }
}
