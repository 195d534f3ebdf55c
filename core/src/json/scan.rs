//! Checks JSON text and finds where each value ends.

use std::fmt;

use super::{escape_len, find_special};

/// How deep arrays and objects may nest.
pub const MAX_DEPTH: usize = 1000;

/// Why some text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The text ends inside a value.
    Truncated,
    /// Arrays and objects nest deeper than [`MAX_DEPTH`].
    TooDeep,
    /// A backslash starts no escape that JSON has.
    BadEscape,
    /// Some bytes are not UTF-8.
    NotUtf8,
    /// The text uses something that some writers allow and JSON does not.
    Lacks(&'static str),
    /// Something else stands where this should.
    Expected(&'static str),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("the text ends before the value does"),
            Self::TooDeep => write!(f, "values nest more than {MAX_DEPTH} levels deep"),
            Self::BadEscape => f.write_str("a backslash starts no valid escape"),
            Self::NotUtf8 => f.write_str("the text is not UTF-8"),
            Self::Lacks(what) => write!(f, "JSON has no {what}"),
            Self::Expected(what) => write!(f, "expected {what}"),
        }
    }
}

/// A [`Problem`] and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The offset of the first byte that is wrong.
    pub at: usize,
    /// What is wrong.
    pub problem: Problem,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not valid JSON: {}", self.problem)
    }
}

impl std::error::Error for SyntaxError {}

type End = Result<usize, SyntaxError>;

/// Steps over JSON text: each method takes the offset where something starts, checks it, and
/// returns the offset just past it.
///
/// The grammar is RFC 8259, except that strings may hold raw control characters. UTF-8 is left to
/// the caller, who can check a whole buffer at once.
#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a [u8],
    any_escape: bool,
}

impl<'a> Scanner<'a> {
    /// A scanner over `text`.
    #[inline(always)]
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, any_escape: false }
    }

    /// Lets a backslash in a string stand before any character.
    #[inline]
    #[must_use]
    pub fn allow_any_escape(self, any_escape: bool) -> Self {
        Self { any_escape, ..self }
    }

    /// The byte at `at`, or zero past the end.
    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// Steps over any whitespace.
    #[inline(always)]
    pub fn space(&self, mut at: usize) -> usize {
        while matches!(self.byte(at), b' ' | b'\n' | b'\r' | b'\t') {
            at += 1;
        }
        at
    }

    /// Steps over a value. A number that runs to the end of the text counts as whole.
    #[inline(always)]
    pub fn value(&self, at: usize) -> End {
        match self.byte(at) {
            b'{' | b'[' => self.container(at),
            _ => self.scalar(at),
        }
    }

    /// Steps over a member's name, and returns where it ends and where the member's value starts.
    #[inline(always)]
    pub fn name(&self, at: usize) -> Result<(usize, usize), SyntaxError> {
        if self.byte(at) != b'"' {
            return Err(self.expected(at, "a member name in double quotes"));
        }
        let end = self.string(at)?;
        let colon = self.space(end);
        match self.byte(colon) {
            b':' => Ok((end, self.space(colon + 1))),
            _ => Err(self.expected(colon, "`:` after the member name")),
        }
    }

    /// Steps from the end of an item to the start of the next. `close` is the bracket that ends
    /// the container; if that comes instead, the step ends past it and the flag is false.
    #[inline(always)]
    pub fn next_item(&self, at: usize, close: u8) -> Result<(usize, bool), SyntaxError> {
        let at = self.space(at);
        match self.byte(at) {
            b',' => Ok((self.space(at + 1), true)),
            byte if byte == close => Ok((at + 1, false)),
            _ => Err(self.expected(at, if close == b'}' { "`,` or `}`" } else { "`,` or `]`" })),
        }
    }

    /// Like [`next_item`](Self::next_item), from the opening bracket to the first item.
    #[inline(always)]
    pub fn first_item(&self, at: usize, close: u8) -> (usize, bool) {
        let at = self.space(at + 1);
        if self.byte(at) == close { (at + 1, false) } else { (at, true) }
    }

    /// The error for finding something other than `what` at `at`.
    #[cold]
    pub fn expected(&self, at: usize, what: &'static str) -> SyntaxError {
        let rest = self.text.get(at..).unwrap_or_default();
        let before = || self.text[..at].trim_ascii_end().last();
        let problem = match rest {
            [] => Problem::Truncated,
            [b'/', b'/' | b'*', ..] | [b'#', ..] => Problem::Lacks("comments"),
            [b']' | b'}', ..] if before() == Some(&b',') => Problem::Lacks("trailing commas"),
            _ if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") => {
                Problem::Lacks("NaN or Infinity, unless they are in quotes")
            }
            _ => Problem::Expected(what),
        };
        SyntaxError { at: at.min(self.text.len()), problem }
    }

    #[inline(always)]
    fn scalar(&self, at: usize) -> End {
        match self.byte(at) {
            b'"' => self.string(at),
            b'0'..=b'9' | b'-' => self.number(at),
            b'n' => self.word(at, b"null"),
            b't' => self.word(at, b"true"),
            b'f' => self.word(at, b"false"),
            _ => Err(self.expected(at, "a value")),
        }
    }

    #[inline(always)]
    fn string(&self, start: usize) -> End {
        let mut at = start + 1;
        loop {
            at = find_special(self.text, at).ok_or_else(|| self.truncated())?;
            match self.text[at] {
                b'"' => return Ok(at + 1),
                b'\\' => at = self.escape(at)?,
                _ => at += 1,
            }
        }
    }

    fn escape(&self, at: usize) -> End {
        let rest = &self.text[at..];
        match (escape_len(rest), rest) {
            (Some(len), _) => Ok(at + len),
            (None, [_]) => Err(self.truncated()),
            (None, [_, b'u', digits @ ..]) if digits.iter().all(u8::is_ascii_hexdigit) => {
                Err(self.truncated())
            }
            (None, _) if self.any_escape => Ok(at + 2),
            (None, _) => Err(SyntaxError { at, problem: Problem::BadEscape }),
        }
    }

    #[inline(always)]
    fn number(&self, start: usize) -> End {
        let first = start + usize::from(self.byte(start) == b'-');
        let mut at = self.digits(first)?;
        if at > first + 1 && self.byte(first) == b'0' {
            return Err(self.expected(first, "a number without leading zeros"));
        }
        if self.byte(at) == b'.' {
            at = self.digits(at + 1)?;
        }
        if matches!(self.byte(at), b'e' | b'E') {
            at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')))?;
        }
        Ok(at)
    }

    /// Steps over one digit or more.
    #[inline(always)]
    fn digits(&self, start: usize) -> End {
        let mut at = start;
        loop {
            let word = match self.text.get(at..).and_then(<[u8]>::first_chunk) {
                Some(word) => *word,
                None => self.last_word(at),
            };
            let count = crate::convert::leading_digits(word);
            at += count;
            if count < word.len() {
                return if at > start { Ok(at) } else { Err(self.expected(at, "a digit")) };
            }
        }
    }

    #[cold]
    fn last_word(&self, at: usize) -> [u8; 8] {
        std::array::from_fn(|offset| self.byte(at + offset))
    }

    #[inline(always)]
    fn word<const N: usize>(&self, at: usize, word: &[u8; N]) -> End {
        let rest = &self.text[at..];
        if rest.first_chunk() == Some(word) {
            Ok(at + N)
        } else if word.starts_with(rest) {
            Err(self.truncated())
        } else {
            Err(self.expected(at, "a value"))
        }
    }

    /// Steps over an array or object without recursion.
    #[inline(never)]
    fn container(&self, mut at: usize) -> End {
        let mut open = Brackets::default();
        loop {
            let mut more;
            (at, more) = match self.byte(at) {
                bracket @ (b'{' | b'[') => {
                    if !open.push(bracket) {
                        return Err(SyntaxError { at, problem: Problem::TooDeep });
                    }
                    self.first_item(at, open.closing())
                }
                _ => self.next_item(self.scalar(at)?, open.closing())?,
            };
            while !more {
                open.depth -= 1;
                if open.depth == 0 {
                    return Ok(at);
                }
                (at, more) = self.next_item(at, open.closing())?;
            }
            if open.closing() == b'}' {
                at = self.name(at)?.1;
            }
        }
    }

    #[cold]
    fn truncated(&self) -> SyntaxError {
        SyntaxError { at: self.text.len(), problem: Problem::Truncated }
    }
}

/// The containers that are open, as a bit each: set for an object.
#[derive(Default)]
struct Brackets {
    objects: [u64; MAX_DEPTH / 64 + 1],
    depth: usize,
}

impl Brackets {
    /// Opens a container, unless that is one too many.
    #[inline]
    fn push(&mut self, bracket: u8) -> bool {
        self.depth += 1;
        let (word, bit) = (&mut self.objects[self.depth / 64], self.depth % 64);
        *word = *word & !(1 << bit) | u64::from(bracket == b'{') << bit;
        self.depth <= MAX_DEPTH
    }

    #[inline]
    fn closing(&self) -> u8 {
        if self.objects[self.depth / 64] >> (self.depth % 64) & 1 == 1 { b'}' } else { b']' }
    }
}
