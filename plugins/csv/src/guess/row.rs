//! The records of a sample.

use std::borrow::Cow;

use memchr::memchr2_iter;

use crate::parser::{
    dialect::Dialect,
    header::{names, sep_line},
};

/// A record, with no cells if its quoting is broken.
pub(super) struct Row<'a> {
    /// Where it ends in its text, after its line end.
    pub(super) end: usize,
    pub(super) cells: Vec<Cow<'a, str>>,
}

impl<'a> Row<'a> {
    /// The records in `text`, which is the end of its file if `last`. A `sep=` line is none.
    pub(super) fn all<'d>(
        dialect: &'d Dialect,
        text: &'a str,
        last: bool,
    ) -> impl Iterator<Item = Self>
    where
        'a: 'd,
    {
        let start = sep_line(text.as_bytes()).map_or(0, |(_, len)| len);
        dialect.text_records(&text[start..], last).map(move |record| Self {
            end: start + record.span.end,
            cells: record.values.unwrap_or_default(),
        })
    }

    /// Whether some cell shows something.
    pub(super) fn is_filled(&self) -> bool {
        self.cells.iter().any(|cell| shows(cell))
    }

    pub(super) fn is_blank(&self) -> bool {
        !self.cells.is_empty() && !self.is_filled()
    }

    /// How many cells show something.
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| shows(cell)).count()
    }

    /// The columns that it names as a header.
    pub(super) fn names(&self) -> Vec<String> {
        names_of(&self.cells)
    }

    /// The number of its last line in `text`.
    pub(super) fn line(&self, text: &str) -> usize {
        lines(&text[..self.end])
    }

    /// Whether a line that is empty or left out stands between it and the record `above`.
    pub(super) fn stands_apart(&self, above: &Self, text: &str) -> bool {
        lines(&text[above.end..self.end]) > 1
    }

    /// Its last line in `text`, without the line end.
    pub(super) fn last_line<'t>(&self, text: &'t str) -> &'t str {
        text[..self.end].rsplit(['\r', '\n']).find(|line| !line.is_empty()).unwrap_or_default()
    }
}

pub(super) fn names_of(header: &[Cow<'_, str>]) -> Vec<String> {
    names(header.iter().map(|cell| cell.as_bytes()))
}

pub(super) fn shows(cell: &str) -> bool {
    !cell.chars().all(char::is_whitespace)
}

fn lines(text: &str) -> usize {
    let breaks = memchr2_iter(b'\n', b'\r', text.as_bytes());
    let breaks = breaks.filter(|&at| !text[at..].starts_with("\r\n")).count();
    breaks + usize::from(!text.ends_with(['\n', '\r']))
}

/// The commonest of `counts`, and of equally common ones the greatest.
pub(super) fn commonest(counts: impl Iterator<Item = usize>) -> usize {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// How many fields most of `rows` have.
pub(super) fn usual_width(rows: &[Row<'_>]) -> usize {
    commonest(rows.iter().filter(|row| row.is_filled()).map(|row| row.cells.len()))
}
