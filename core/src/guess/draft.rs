//! A parser's options while they are being guessed.

use std::{borrow::Cow, collections::HashSet, fmt};

use serde_json::{Map, Value};

use super::column::{self, Field, Habits, Holds};
use crate::{
    Error, Result,
    config::{Loader, Node, Setting, did_you_mean},
};

/// What the seed says of a parser, and what is added to it.
pub struct Draft {
    seed: Node,
    added: Map<String, Value>,
    doubts: Vec<String>,
    /// Whether every column is to be a string.
    pub(super) all_strings: bool,
    /// Whether the sample is all of all the files.
    pub(super) saw_all: bool,
    pub(super) hints: Hints,
}

/// What is known of the columns besides the sample.
#[derive(Clone, Default)]
pub(super) struct Hints {
    /// Whether a small sample of large files will do, since the run that follows widens the types.
    pub brisk: bool,
    /// Entries that take the place of guessed ones, by name.
    pub given: Vec<(String, Node)>,
    /// Cells that an earlier guess did not fit, each with the name of its column.
    pub late: Vec<(String, String)>,
    /// The names, in lower case, of the columns that the target holds as text.
    pub texts: HashSet<String>,
}

impl Hints {
    /// Whether a type could only change how `field` is spelled in the target.
    pub fn stays_text(&self, field: &Field<'_>) -> bool {
        !matches!(field.holds, Holds::Only(_)) && self.texts.contains(&field.name.to_lowercase())
    }
}

impl Draft {
    /// A draft that starts from the seed's `parser`, if it has one.
    pub fn new(seed: Option<&Node>) -> Self {
        let empty = || Node::from_json("guess", &Value::Object(Map::new()));
        let seed = seed.filter(|seed| !seed.is_null()).cloned().unwrap_or_else(empty);
        Self {
            seed,
            added: Map::new(),
            doubts: Vec::new(),
            all_strings: false,
            saw_all: false,
            hints: Hints::default(),
        }
    }

    /// Whether the seed sets an option, even to null.
    pub fn is_given(&self, option: &str) -> bool {
        self.seed.get(option).is_some()
    }

    /// An option that the seed sets.
    pub fn given<T: Setting>(&self, option: &str) -> Result<Option<T>> {
        self.seed.get(option).map(load).transpose()
    }

    /// Those of the seed's options that `T` has.
    pub fn given_options<T: Setting>(&self) -> Result<T> {
        load(&self.seed)
    }

    /// Whether the seed lists the columns.
    pub fn has_columns(&self) -> bool {
        let lists = |key| self.seed.get(key).and_then(Node::items).is_some_and(|it| !it.is_empty());
        lists("columns") || lists("schema")
    }

    /// Sets an option, unless the seed does.
    pub fn set(&mut self, option: &str, value: impl Into<Value>) {
        if !self.is_given(option) {
            self.added.insert(option.into(), value.into());
        }
    }

    /// Whether every column is to be a string.
    pub fn keeps_text(&self) -> bool {
        self.all_strings
    }

    /// Whether the sample is all of all the files.
    pub fn saw_all(&self) -> bool {
        self.saw_all
    }

    /// The names that a run has met and that have no cell in `fields`, each with the value of its
    /// first fault.
    pub fn take_late_fields(&mut self, fields: &[Field<'_>]) -> Vec<(String, String)> {
        let filled = fields.iter().filter(|field| !field.cells.is_empty());
        let mut seen: HashSet<_> = filled.map(|field| field.name.clone()).collect();
        self.hints.late.extract_if(.., |(name, _)| seen.insert(name.clone())).collect()
    }

    /// Sets `columns` to types that change none of the cells, unless the seed lists them.
    pub fn set_columns(&mut self, fields: &[Field<'_>], habits: Habits) -> Result<()> {
        if !self.has_columns() && !fields.is_empty() {
            self.check_given(fields)?;
            let columns = column::entries(&self.with_late_cells(fields), habits, self)?;
            self.added.insert("columns".into(), columns.into());
        }
        Ok(())
    }

    /// Sets an option of the guessed column at `position`.
    pub fn set_in_column(&mut self, position: usize, option: &str, value: impl Into<Value>) {
        let entry = self.added.get_mut("columns").and_then(|columns| columns.get_mut(position));
        let is_given =
            |entry: &Value| self.hints.given.iter().any(|(name, _)| entry["name"] == **name);
        if let Some(entry) = entry.filter(|entry| !is_given(entry)) {
            entry[option] = value.into();
        }
    }

    fn check_given(&self, fields: &[Field<'_>]) -> Result<()> {
        let names = || fields.iter().map(|field| field.name.as_str());
        match self.hints.given.iter().find(|(name, _)| names().all(|known| known != name)) {
            Some((name, _)) => Err(Error::config(format_args!(
                "there is no column {name:?} to give a type{}",
                did_you_mean(name, names())
            ))),
            None => Ok(()),
        }
    }

    fn with_late_cells<'f, 'a>(&self, fields: &'f [Field<'a>]) -> Cow<'f, [Field<'a>]> {
        let mut fields = Cow::from(fields);
        for (name, cell) in &self.hints.late {
            for field in fields.to_mut().iter_mut().filter(|field| field.name == *name) {
                field.cells.push(cell.clone().into());
                if matches!(field.holds, Holds::Only(_)) {
                    field.holds = Holds::Text;
                }
            }
        }
        fields
    }

    /// Tells the user of something that the files leave open, and how to settle it.
    pub fn doubt(&mut self, doubt: impl fmt::Display) {
        let doubt = doubt.to_string();
        if self.doubts.last() != Some(&doubt) {
            self.doubts.push(doubt);
        }
    }

    /// The options that were added, and the doubts.
    pub fn finish(self) -> (Map<String, Value>, Vec<String>) {
        (self.added, self.doubts)
    }
}

/// Loads a part of the seed. Unknown keys are left to the load of the whole job.
pub(super) fn load<T: Setting>(node: &Node) -> Result<T> {
    let mut loader = Loader::default();
    let value = loader.load(node);
    Ok(loader.finish(value)?.0)
}
