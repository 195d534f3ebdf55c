//! A parser's options while they are being guessed.

use std::fmt;

use serde_json::{Map, Value};

use super::column::{self, Field, Habits};
use crate::{
    Result,
    config::{Loader, Node, Setting},
};

/// What the seed says of a parser, and what is added to it.
pub struct Draft {
    seed: Node,
    added: Map<String, Value>,
    doubts: Vec<String>,
    /// Whether every column is to be a string.
    pub(super) all_strings: bool,
}

impl Draft {
    /// A draft that starts from the seed's `parser`, if it has one.
    pub fn new(seed: Option<&Node>) -> Self {
        let empty = || Node::from_json("guess", &Value::Object(Map::new()));
        let seed = seed.filter(|seed| !seed.is_null()).cloned().unwrap_or_else(empty);
        Self { seed, added: Map::new(), doubts: Vec::new(), all_strings: false }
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

    /// Sets `columns` to types that change none of the cells, unless the seed lists them.
    pub fn set_columns(&mut self, fields: &[Field<'_>], habits: Habits) -> Result<()> {
        if !self.has_columns() && !fields.is_empty() {
            let columns = column::entries(fields, habits, self)?;
            self.added.insert("columns".into(), columns.into());
        }
        Ok(())
    }

    /// Tells the user of something that the files leave open, and how to settle it.
    pub fn doubt(&mut self, doubt: impl fmt::Display) {
        self.doubts.push(doubt.to_string());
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
