//! Kinds of option that several plugins have.

use std::ops::Deref;

use bulk_core::config::{FromText, Loader, Node, Setting, Shape};
use fancy_regex::Regex;

/// A regular expression.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl FromText for Pattern {
    const EXPECTED: &'static str = "a regular expression";

    fn from_text(text: &str) -> Result<Self, String> {
        Regex::new(text).map(Self).map_err(|why| format!("expected {}: {why}", Self::EXPECTED))
    }
}

impl Pattern {
    /// Whether `text` has a match. It is an error if the search backtracks too much to tell.
    pub fn is_in(&self, text: &str) -> Result<bool, String> {
        self.0.is_match(text).map_err(|why| why.to_string())
    }
}

/// A list, for which a single item may stand.
pub struct OneOrMany<T>(Vec<T>);

impl<T: Setting> Setting for OneOrMany<T> {
    fn shape() -> Shape {
        Shape::Either(vec![T::shape(), Vec::<T>::shape()])
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        match node.items() {
            Some(_) => loader.load(node).map(Self),
            None => loader.load(node).map(|item| Self(vec![item])),
        }
    }
}

impl<T> Deref for OneOrMany<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
