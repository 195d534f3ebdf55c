//! Option types that add something to a value: its place, its order, its secrecy.

use std::fmt;
use std::ops::Deref;

use serde_json::Value;

use super::{Loader, Node, Place, Setting, Shape, Whole};
use crate::Error;

/// A value that remembers where the job set it, for a mistake that only shows later.
#[derive(Clone, Default)]
pub struct Spanned<T> {
    value: T,
    /// The place and the option's path.
    origin: Option<(Place, Box<str>)>,
}

impl<T> Spanned<T> {
    /// A value that no job set.
    pub fn new(value: T) -> Self {
        Self { value, origin: None }
    }

    fn at(value: T, node: &Node, loader: &Loader) -> Self {
        Self { value, origin: Some((node.place().clone(), loader.path().into())) }
    }

    /// A config error that names the option and shows the job's own line.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        match &self.origin {
            Some((place, path)) => place.error(path, message),
            None => Error::config(message),
        }
    }

    /// The value alone.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> From<T> for Spanned<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for Spanned<T> {}

impl<T: fmt::Debug> fmt::Debug for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: fmt::Display> fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: Setting> Setting for Spanned<T> {
    fn shape() -> Shape {
        T::shape()
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        T::load(node, loader).map(|value| Self::at(value, node, loader))
    }

    fn absent() -> Option<Self> {
        T::absent().map(Self::new)
    }
}

impl<T: Whole> Whole for Spanned<T> {
    fn whole(&self) -> Option<i128> {
        self.value.whole()
    }
}

/// A mapping whose keys are the job's own, such as column names, in the job's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Entries<T>(pub Vec<(Spanned<String>, T)>);

impl<T> Entries<T> {
    /// The value for a key.
    pub fn get(&self, key: &str) -> Option<&T> {
        self.iter().find(|(name, _)| **name == key).map(|(_, value)| value)
    }
}

impl<T> Default for Entries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Entries<T> {
    type Target = [(Spanned<String>, T)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T> IntoIterator for &'a Entries<T> {
    type Item = &'a (Spanned<String>, T);
    type IntoIter = std::slice::Iter<'a, (Spanned<String>, T)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Setting> Setting for Entries<T> {
    fn shape() -> Shape {
        Shape::Entries(Box::new(T::shape()))
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let entries = node.entries().or_else(|| loader.expected(node, "a mapping"))?;
        let order = entries.iter().map(|(key, _)| key.key()).collect();
        loader.record(if entries.is_empty() { Value::Null } else { order });
        let entry = |(key, value): &(Node, Node)| {
            let name = Spanned::at(key.key().to_owned(), key, loader);
            Some((name, loader.under(key.key(), |loader| loader.load(value))?))
        };
        let loaded: Vec<_> = entries.iter().map(entry).collect();
        loaded.into_iter().collect::<Option<_>>().map(Self)
    }
}

/// A text that is never printed, stored, or shown in an error.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    /// Wraps a text.
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text, to hand to whatever it unlocks.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

impl Setting for Secret {
    fn shape() -> Shape {
        Shape::Secret
    }

    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        loader.unrecorded(|loader| loader.load(node).map(Self))
    }
}

/// An option that is accepted with any value, or none, and has no effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ignored;

impl Setting for Ignored {
    fn shape() -> Shape {
        Shape::Ignored
    }

    fn load(_: &Node, loader: &mut Loader) -> Option<Self> {
        loader.unrecorded(|_| Some(Self))
    }

    fn absent() -> Option<Self> {
        Some(Self)
    }
}
