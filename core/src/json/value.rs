//! Walks JSON text that has been checked.

use std::{borrow::Cow, iter, ops::Range};

use super::{Scanner, unescape};

/// The six kinds of JSON value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Boolean,
    /// A number.
    Number,
    /// A string.
    String,
    /// An array.
    Array,
    /// An object.
    Object,
}

impl Kind {
    /// The kind of the valid value that `text` starts with.
    #[inline]
    pub fn of(text: &[u8]) -> Self {
        match text.first() {
            Some(b'"') => Self::String,
            Some(b'0'..=b'9' | b'-') => Self::Number,
            Some(b't' | b'f') => Self::Boolean,
            Some(b'[') => Self::Array,
            Some(b'{') => Self::Object,
            _ => Self::Null,
        }
    }

    /// The kind as a message names it: "an array".
    pub fn described(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

/// The text of one JSON value.
///
/// It is taken to be valid, as a json column's values are. Walking other text ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// The value that `text` holds.
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self(text.trim_ascii())
    }

    /// The value as it is written.
    #[inline]
    pub fn text(self) -> &'a str {
        self.0
    }

    /// The kind of value.
    #[inline]
    pub fn kind(self) -> Kind {
        Kind::of(self.0.as_bytes())
    }

    /// The content of a string, unless this is none or holds half of a surrogate pair.
    pub fn string(self) -> Option<Cow<'a, str>> {
        let content = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !content.contains('\\') {
            return Some(content.into());
        }
        let mut plain = Vec::with_capacity(content.len());
        unescape(content.as_bytes(), &mut plain).then_some(())?;
        String::from_utf8(plain).ok().map(Cow::Owned)
    }

    /// Whether this is a string with that content.
    #[inline]
    pub fn is_string(self, content: &str) -> bool {
        // Escapes only lengthen, so the first byte and the length settle most cases.
        let text = self.0.as_bytes();
        text.len() >= content.len() + 2
            && content.bytes().next().is_none_or(|first| text[1] == first || text[1] == b'\\')
            && self.string().is_some_and(|string| string == content)
    }

    /// The names and values of an object's members, in order. Other kinds have none.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        self.items(Kind::Object, b'}', move |scanner, at| {
            let (name_end, start) = scanner.name(at).ok()?;
            let end = scanner.value(start).ok()?;
            Some(((Self(&self.0[at..name_end]), Self(&self.0[start..end])), end))
        })
    }

    /// The elements of an array. Other kinds have none.
    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.items(Kind::Array, b']', move |scanner, at| {
            let end = scanner.value(at).ok()?;
            Some((Self(&self.0[at..end]), end))
        })
    }

    /// The value of the first member called `name`.
    pub fn member(self, name: &str) -> Option<Self> {
        self.members().find(|(found, _)| found.is_string(name)).map(|(_, value)| value)
    }

    /// Where this value stands in the text of `outer`, which it was found in.
    pub fn range_in(self, outer: Json<'_>) -> Range<usize> {
        let start = self.0.as_ptr().addr() - outer.0.as_ptr().addr();
        start..start + self.0.len()
    }

    /// Calls `item` at the start of each item; it returns what it found and where that ends.
    fn items<T>(
        self,
        kind: Kind,
        close: u8,
        item: impl Fn(Scanner<'a>, usize) -> Option<(T, usize)>,
    ) -> impl Iterator<Item = T> {
        let scanner = Scanner::new(self.0.as_bytes());
        let mut next = (self.kind() == kind).then(|| scanner.first_item(0, close));
        iter::from_fn(move || {
            let (at, _) = next.take().filter(|&(_, more)| more)?;
            let (found, end) = item(scanner, at)?;
            next = scanner.next_item(end, close).ok();
            Some(found)
        })
    }
}
