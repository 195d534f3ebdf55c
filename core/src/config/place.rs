//! Where a value was written, and the excerpt that shows the spot.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use unicode_width::UnicodeWidthStr;

use super::secrecy::Secrets;
use crate::Error;

/// How many characters of a long line are shown on each side of the spot.
const CONTEXT: usize = 80;

/// A file or a flag that options came from.
#[derive(Default)]
pub(crate) struct Source {
    pub name: String,
    /// The text that positions refer to. A flag has none, so its value is never shown.
    pub text: Option<String>,
    /// Whether its unknown keys pass in silence.
    pub lenient: bool,
    /// The environment variables that were rendered into the text, as names and values.
    pub variables: Vec<(String, String)>,
    line_starts: OnceLock<Vec<usize>>,
    secrets: OnceLock<Secrets>,
}

impl Source {
    pub fn file(name: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { name: name.to_owned(), text: Some(text.to_owned()), ..Self::default() }
    }

    pub fn flag(name: &str, lenient: bool) -> Self {
        Self { name: name.to_owned(), lenient, ..Self::default() }
    }

    /// A line by its number from 1, without its line break.
    pub fn line(&self, number: usize) -> Option<&str> {
        let text = self.text.as_deref()?;
        let starts = self.line_starts.get_or_init(|| line_starts(text));
        text[*starts.get(number.checked_sub(1)?)?..].split(['\n', '\r']).next()
    }

    /// Found only once there is something to report, so that a sound job does not pay for it.
    fn secrets(&self) -> &Secrets {
        self.secrets.get_or_init(|| Secrets::find(self))
    }
}

/// The offset of each line. As in YAML, a line ends with LF, CRLF or CR.
pub(super) fn line_starts(text: &str) -> Vec<usize> {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    let ends = breaks.filter(|at| !text[*at..].starts_with("\r\n"));
    std::iter::once(0).chain(ends.map(|at| at + 1)).collect()
}

/// A line from 1, and a column in characters from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

/// A stretch of a source. It prints as `file:line:column`.
#[derive(Clone)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Range<Position>,
}

impl Place {
    /// A place in a source that has no lines.
    pub fn within(source: Source) -> Self {
        Self { source: Arc::new(source), span: Range::default() }
    }

    /// A config error about the option at `path`, which may be empty.
    pub fn error(&self, path: &str, message: impl fmt::Display) -> Error {
        let headline = self.headline(path, message);
        Error::config(self.excerpt().map_or(headline.clone(), |it| format!("{headline}\n{it}")))
    }

    /// The error's first line.
    pub fn headline(&self, path: &str, message: impl fmt::Display) -> String {
        let separator = if path.is_empty() { "" } else { ": " };
        let headline = format!("{self}: {path}{separator}{message}");
        let headline = super::secrecy::without_secrets(headline, &self.source);
        headline.split('\n').map(printable).collect::<Vec<_>>().join("\n")
    }

    /// Whether what is written here must not be shown.
    pub fn is_secret(&self) -> bool {
        self.source.secrets().hides(&self.source, self.span.start)
    }

    /// The line, with its secrets masked, above a line that marks the spot.
    fn excerpt(&self) -> Option<String> {
        let Range { start, end } = self.span;
        self.source.line(start.line).filter(|line| !line.trim().is_empty())?;
        let line = self.source.secrets().mask(&self.source, start.line);
        let mut from = start.column.min(line.len());
        let mut to = if end.line == start.line { end.column } else { line.len() };
        to = to.clamp(from, line.len().min(from + CONTEXT));
        // A secret is marked whole, so that neither its length nor its parts show.
        if line.get(from) == Some(&None) {
            from -= line[..from].iter().rev().take_while(|it| it.is_none()).count();
            to = to.max(from + 1);
        }
        if to > from && line[to - 1].is_none() {
            to += line[to..].iter().take_while(|it| it.is_none()).count();
        }
        let (left, right) = (from.saturating_sub(CONTEXT), line.len().min(to + CONTEXT));
        let before = format!("{}{}", if left > 0 { "..." } else { "" }, shown(&line[left..from]));
        let (spot, after) = (shown(&line[from..to]), shown(&line[to..right]));
        let more = if right < line.len() { "..." } else { "" };
        let number = format!("{:>4}", start.line);
        let (gutter, indent) = (" ".repeat(number.len()), " ".repeat(before.width()));
        let marks = "^".repeat(spot.trim_end().width().max(1));
        Some(format!("{number} | {before}{spot}{after}{more}\n{gutter} | {indent}{marks}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.span.start;
        match self.source.text {
            Some(_) => write!(f, "{}:{line}:{}", self.source.name, column + 1),
            None => f.write_str(&self.source.name),
        }
    }
}

/// Masked text for a terminal, where each hidden run is three stars.
fn shown(masked: &[Option<char>]) -> String {
    let runs = masked.chunk_by(|a, b| a.is_none() && b.is_none());
    printable(&runs.map(|run| run[0].map_or("***".into(), String::from)).collect::<String>())
}

/// Escapes the characters that steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().fold(String::new(), |mut out, c| {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(out, "{}", c.escape_default());
        } else {
            out.push(c);
        }
        out
    })
}
