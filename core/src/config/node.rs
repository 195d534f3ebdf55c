//! The tree of a job or a config diff, which keeps each scalar's text and position.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, iter};

use serde_json::Value;

use super::{Loader, Place, Setting, Source, scalar, yaml};
use crate::{Error, Result};

/// The largest job or template.
pub(super) const MAX_FILE_BYTES: usize = 256 << 20;

/// A scalar, a list or a mapping, with the place where it was written. Cloning is cheap.
///
/// As the type of an option, it takes any value as it stands.
#[derive(Clone)]
pub struct Node(Arc<Inner>);

struct Inner {
    content: Content,
    place: Place,
    anchored: bool,
}

pub(super) enum Content {
    Scalar {
        text: Box<str>,
        style: Style,
    },
    List(Vec<Node>),
    /// Keys are distinct scalars.
    Mapping(Vec<(Node, Node)>),
}

/// How a scalar was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

impl Node {
    /// Reads YAML text, which errors call `name`. Empty text is null.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::from_file(Source::file(name, text))
    }

    pub(super) fn from_file(source: Source) -> Result<Self> {
        let source = Arc::new(source);
        yaml::read(source.text.as_deref().unwrap_or_default(), source.clone())
            .map_err(|fault| fault.error(""))
    }

    /// Reads the value of a flag: a flow collection, a quoted text, or else the text as it is.
    pub(crate) fn from_flag(path: &str, text: &str, place: &Place) -> Result<Self> {
        if text.starts_with(['[', '{', '"', '\'']) {
            return yaml::read(text, place.source.clone()).map_err(|fault| fault.error(path));
        }
        Ok(Self::scalar(text, false, place))
    }

    /// The tree of a JSON value, which errors call `name`.
    pub fn from_json(name: &str, value: &Value) -> Self {
        Self::json_at(value, &Place::within(Source::flag(name, false)))
    }

    fn json_at(value: &Value, place: &Place) -> Self {
        let entry = |(key, value): (&String, _)| {
            (Self::scalar(key, true, place), Self::json_at(value, place))
        };
        match value {
            Value::String(text) => Self::scalar(text, true, place),
            Value::Array(items) => {
                Self::list(items.iter().map(|item| Self::json_at(item, place)).collect(), place)
            }
            Value::Object(members) => Self::mapping(members.iter().map(entry).collect(), place),
            other => Self::scalar(&other.to_string(), false, place),
        }
    }

    pub(super) fn new(content: Content, place: Place, anchored: bool) -> Self {
        Self(Arc::new(Inner { content, place, anchored }))
    }

    pub(crate) fn scalar(text: &str, quoted: bool, place: &Place) -> Self {
        let style = if quoted { Style::DoubleQuoted } else { Style::Plain };
        Self::new(Content::Scalar { text: text.into(), style }, place.clone(), false)
    }

    pub(crate) fn list(items: Vec<Self>, place: &Place) -> Self {
        Self::new(Content::List(items), place.clone(), false)
    }

    pub(crate) fn mapping(entries: Vec<(Self, Self)>, place: &Place) -> Self {
        Self::new(Content::Mapping(entries), place.clone(), false)
    }

    pub(super) fn content(&self) -> &Content {
        &self.0.content
    }

    pub(crate) fn place(&self) -> &Place {
        &self.0.place
    }

    /// A scalar's text as it was typed, less its quotes and escapes. Null has a text too.
    pub fn text(&self) -> Option<&str> {
        match self.content() {
            Content::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The text of a mapping's key, which is always a scalar.
    pub fn key(&self) -> &str {
        self.text().unwrap_or_default()
    }

    /// Whether it is a scalar in quotes or a block, which is text whatever it looks like.
    pub fn is_quoted(&self) -> bool {
        matches!(self.content(), Content::Scalar { style, .. } if *style != Style::Plain)
    }

    /// Whether it is `null`, `~` or blank. `NULL` is text.
    pub fn is_null(&self) -> bool {
        !self.is_quoted() && matches!(self.text(), Some("" | "~" | "null"))
    }

    /// A list's items.
    pub fn items(&self) -> Option<&[Self]> {
        match self.content() {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    /// A mapping's keys and values, in order.
    pub fn entries(&self) -> Option<&[(Self, Self)]> {
        match self.content() {
            Content::Mapping(entries) => Some(entries),
            _ => None,
        }
    }

    /// A mapping's value for a key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.iter().find(|(name, _)| name.key() == key).map(|(_, value)| value)
    }

    /// The value with YAML's types, where `NULL` is null too. Dates, `yes`, `no`, digits after a
    /// leading zero, and whole numbers beyond 64 bits stay text.
    pub fn to_json(&self) -> Value {
        match self.content() {
            Content::Scalar { text, style: Style::Plain } => scalar::typed(text),
            Content::Scalar { text, .. } => Value::from(&**text),
            Content::List(items) => items.iter().map(Self::to_json).collect(),
            Content::Mapping(entries) => {
                entries.iter().map(|(key, value)| (key.key(), value.to_json())).collect()
            }
        }
    }

    /// The tree as YAML, with collections of scalars in flow style.
    pub fn to_yaml(&self) -> String {
        yaml::write(self)
    }

    /// Loads a typed value, with all the mistakes in one error. Unknown keys are logged.
    pub fn load<T: Setting>(&self) -> Result<T> {
        let mut loader = Loader::default();
        let value = loader.load(self);
        let (value, warnings) = loader.finish(value)?;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(value)
    }

    /// A config error that shows where this value was written.
    pub fn error(&self, message: impl fmt::Display) -> Error {
        self.place().error("", message)
    }

    /// This tree with a config diff over it: mappings merge by key and lists by position, and in
    /// every other case the diff's value wins.
    #[must_use]
    pub fn merged(&self, diff: &Self) -> Self {
        let content = match (self.content(), diff.content()) {
            (Content::Mapping(old), Content::Mapping(new)) => {
                let index: HashMap<_, _> = old.iter().map(|(key, _)| key.key()).zip(0..).collect();
                let mut entries = old.clone();
                for (key, value) in new {
                    match index.get(key.key()) {
                        Some(&at) => entries[at].1 = old[at].1.merged(value),
                        None => entries.push((key.clone(), value.clone())),
                    }
                }
                Content::Mapping(entries)
            }
            (Content::List(old), Content::List(new)) => {
                let rest = old.iter().skip(new.len()).chain(new.iter().skip(old.len())).cloned();
                let common = iter::zip(old, new).map(|(old, new)| old.merged(new));
                Content::List(common.chain(rest).collect())
            }
            _ => return diff.clone(),
        };
        Self::new(content, self.place().clone(), self.0.anchored)
    }

    /// Whether this value or any inside it has an anchor.
    pub(crate) fn holds_anchor(&self) -> bool {
        self.any(&|node| node.0.anchored)
    }

    /// Whether this value, or any key or value inside it, passes a test.
    pub(super) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        let values =
            self.entries().unwrap_or_default().iter().flat_map(|(key, value)| [key, value]);
        test(self) || values.chain(self.items().unwrap_or_default()).any(|node| node.any(test))
    }
}

/// Shows only the place, since the value may hold a secret.
impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({})", self.place())
    }
}

/// Reads a job or a template.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::io(format_args!("cannot read {name}"), error))?;
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(Error::config(format!("{name}: a job may be {limit} MiB at most")));
    }
    String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + memchr::memchr_iter(b'\n', sound).count();
        Error::config(format!("{name}:{line}: this is not UTF-8 text; save the file as UTF-8"))
    })
}
