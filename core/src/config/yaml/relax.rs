//! Layouts that Embulk reads and that our stricter parser refuses: lines inside brackets or quotes
//! that are not indented, and a comment with no space before it. White space means nothing in those
//! places, so adding some where the parser stopped lets it go on.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::config::place::{Position, line_starts};

/// How far a line is moved to the right, which is past the indentation of any real job.
pub const SHIFT: usize = 64;

/// How much text may be parsed again in all, since each repair starts the parser afresh.
const MAX_REPARSED_BYTES: usize = 64 << 20;

/// A text and the repairs made to it.
pub struct Relaxed<'a> {
    pub text: Cow<'a, str>,
    /// The lines that have been moved.
    pub shifted: BTreeSet<usize>,
    reparsed: usize,
    /// Where the last repaired quote opens, and the line where it closes, if it does.
    last_quote: Option<(Position, Option<usize>)>,
}

impl<'a> Relaxed<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.into(), shifted: BTreeSet::new(), reparsed: 0, last_quote: None }
    }

    /// Repairs what the parser refused at a position of the original text, if that can be done.
    pub fn repair(&mut self, problem: &str, at: Position) -> Option<()> {
        self.reparsed += self.text.len();
        let starts = (self.reparsed <= MAX_REPARSED_BYTES).then(|| line_starts(&self.text))?;
        let start = *starts.get(at.line.checked_sub(1)?)?;
        let column = at.column + if self.shifted.contains(&at.line) { SHIFT } else { 0 };
        let offset = start + self.text[start..].char_indices().nth(column)?.0;
        let lines = if problem.ends_with("invalid indentation in quoted scalar") {
            let end = closing_quote(&self.text[offset..]);
            let last = end.map(|end| starts.partition_point(|start| *start <= offset + end));
            self.last_quote = Some((at, last));
            at.line + 1..=last?
        } else if problem.ends_with("invalid indentation") || problem.ends_with("in flow construct")
        {
            at.line..=at.line
        } else if problem.contains("comments must be separated") {
            let comment = offset + self.text[offset..].find('#')?;
            self.text.to_mut().insert(comment, ' ');
            return Some(());
        } else {
            return None;
        };
        let (mut text, mut copied) = (String::new(), 0);
        for line in lines.filter(|line| self.shifted.insert(*line)) {
            text.extend([&self.text[copied..starts[line - 1]], &" ".repeat(SHIFT)]);
            copied = starts[line - 1];
        }
        (!text.is_empty()).then(|| self.text = (text + &self.text[copied..]).into())
    }

    /// The quote that most likely lacks its end, given that the parser gave up on this line.
    pub fn unclosed_quote(&self, line: usize) -> Option<Position> {
        self.last_quote.filter(|(_, last)| last.is_none_or(|last| last == line)).map(|(at, _)| at)
    }
}

/// The offset of the quote that closes the one at the start of `text`.
fn closing_quote(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        match (bytes[0], bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (quote, [byte, ..]) if *byte == quote => return Some(at),
            _ => at += 1,
        }
    }
}
