//! The plain reader, which takes one record at a time and knows every rule.

use std::{borrow::Cow, ops::Range};

use bulk_core::padded::PaddedBuf;
use memchr::{memchr2, memchr3};

use super::{
    dialect::{Dialect, Mark, starts_with},
    fences::{INTRICATE, Offsets, between},
};

/// What stands at the start of a line.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Item {
    /// A record whose quoting is sound. Its fences have been added.
    Record,
    /// An empty line or a comment.
    Nothing,
    /// A record whose quoting is broken, of which only this first line is given up.
    Broken(Range<usize>, Break),
}

/// How quoting fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Break {
    /// Where the quote opened.
    pub(super) opened: usize,
    /// Where text follows the closing quote. `None` if there is no closing quote.
    pub(super) trailing: Option<usize>,
}

/// Why a field has no end.
enum Stop {
    Broken(Break),
    /// The text ends, and more will come.
    Short,
}

pub(super) struct Lexer<'a> {
    dialect: &'a Dialect,
    text: &'a [u8],
    last: bool,
    /// The latest break in a record of several lines, and the start of the line that it is on.
    ///
    /// Every line end before that was inside quotes. A later record that is inside quotes at one of
    /// them can only break in the same way, and knowing so keeps recovery linear.
    doom: Option<(Break, usize)>,
    /// Where the quote opened that the text ended in.
    pub(super) open_quote: Option<usize>,
}

impl<'a> Lexer<'a> {
    /// `text` is the end of its file if `last`.
    pub(super) fn new(dialect: &'a Dialect, text: &'a [u8], last: bool) -> Self {
        Self { dialect, text, last, doom: None, open_quote: None }
    }

    /// Reads the item at `start`, and gives where the next one starts. `None` if the text ends first.
    pub(super) fn item(&mut self, start: usize, fences: &mut Offsets) -> Option<(Item, usize)> {
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        let is_comment = |marker: &String| starts_with(rest, marker.as_bytes());
        if self.dialect.line_end_at(self.text, start).is_some()
            || self.dialect.comment.as_ref().is_some_and(is_comment)
        {
            return Some((Item::Nothing, self.line_end(start)?.end));
        }
        fences.push(start as u32);
        match self.fields(start, fences) {
            Ok(next) => Some((Item::Record, next)),
            Err(Stop::Short) => None,
            Err(Stop::Broken(broken)) => self.give_up(start, broken),
        }
    }

    /// Whether `at` is among the lines of a broken record.
    pub(super) fn is_recovering(&self, at: usize) -> bool {
        self.doom.is_some_and(|(_, line)| at < line)
    }

    /// Where the next record starts if `at` is inside quotes, unless they would not be sound.
    pub(super) fn record_after_quotes(&mut self, at: usize) -> Option<usize> {
        let (end, _) = self.quoted(self.dialect.quote.as_ref()?, at, at).ok()?;
        self.fields(end, &mut Offsets::default()).ok()
    }

    fn give_up(&mut self, start: usize, broken: Break) -> Option<(Item, usize)> {
        let line = self.line_end(start)?;
        let fault = broken.trailing.unwrap_or(self.text.len());
        if fault > line.start && !self.is_recovering(start) {
            // What follows the quote may yet turn out to be a delimiter.
            self.line_end(fault)?;
            let mut fault_line = line.end;
            while let Some(end) = self.dialect.next_line_end(&self.text[..fault], fault_line) {
                fault_line = end.end;
            }
            self.doom = Some((broken, fault_line));
        }
        Some((Item::Broken(start..line.start, broken), line.end))
    }

    /// Adds the fence after each field from `at` on, and gives where the next line starts.
    fn fields(&mut self, mut at: usize, fences: &mut Offsets) -> Result<usize, Stop> {
        let gap = self.dialect.delimiter.len();
        let doomed = self.is_recovering(at).then(|| self.line_end(at)).flatten();
        loop {
            let first = if self.dialect.trim { self.after_spaces(at) } else { at };
            let (end, intricate) = match &self.dialect.quote {
                Some(quote) if self.has(first, quote.bytes()) && !self.ends_field(first) => {
                    let inside = first + quote.bytes().len();
                    match doomed.clone().zip(self.doom) {
                        Some((line, (doom, _))) => self.quoted_in_line(quote, first, line, doom)?,
                        None => self.quoted(quote, first, inside)?,
                    }
                }
                _ => (self.unquoted(first), false),
            };
            fences.push((end + gap) as u32 | if intricate { INTRICATE } else { 0 });
            match self.dialect.line_end_at(self.text, end) {
                Some(len) => return Ok(end + len),
                None if end < self.text.len() => at = end + gap,
                None => return if self.last { Ok(end) } else { Err(Stop::Short) },
            }
        }
    }

    /// Where the unquoted field at `at` ends.
    #[inline]
    fn unquoted(&self, mut at: usize) -> usize {
        let delimiter = self.dialect.delimiter.as_bytes()[0];
        loop {
            let rest = &self.text[at..];
            at += memchr3(delimiter, b'\n', b'\r', rest).unwrap_or(rest.len());
            if self.ends_field(at) {
                return at;
            }
            at += 1;
        }
    }

    /// Where the field ends that `opened` and is still inside quotes at `at`, and whether its value
    /// is more than what stands between them.
    fn quoted(
        &mut self,
        quote: &Mark,
        opened: usize,
        mut at: usize,
    ) -> Result<(usize, bool), Stop> {
        let (escape, quote) =
            (self.dialect.escape.as_ref().unwrap_or(quote).bytes(), quote.bytes());
        let mut intricate = quote.len() > 1;
        while let Some(found) = memchr2(quote[0], escape[0], &self.text[at..]) {
            at += found;
            if self.has(at, quote) {
                at += quote.len();
                let doubled = self.has(at, quote);
                at += if doubled { quote.len() } else { 0 };
                if self.dialect.stray_quotes && self.ends_field(at) {
                    return Ok((at, intricate || doubled));
                } else if !self.dialect.stray_quotes && !doubled {
                    let end = self.after_spaces(at);
                    let broken = Stop::Broken(Break { opened, trailing: Some(end) });
                    return self
                        .ends_field(end)
                        .then_some((end, intricate || end > at))
                        .ok_or(broken);
                }
            } else if self.has(at, escape) {
                at += escape.len();
                at += [quote, escape].iter().find(|it| self.has(at, it)).map_or(0, |it| it.len());
            } else {
                at += 1;
            }
            intricate = true;
        }
        self.open_quote = Some(opened);
        Err(if self.last { Stop::Broken(Break { opened, trailing: None }) } else { Stop::Short })
    }

    /// Like `quoted`, for a field that meets its `doom` unless it closes before `line_end`.
    fn quoted_in_line(
        &self,
        quote: &Mark,
        opened: usize,
        line_end: Range<usize>,
        doom: Break,
    ) -> Result<(usize, bool), Stop> {
        let mut line = Self::new(self.dialect, &self.text[..line_end.end], false);
        line.quoted(quote, opened, opened + quote.bytes().len()).map_err(|stop| match stop {
            Stop::Short if doom.opened < line_end.end => Stop::Broken(Break { opened, ..doom }),
            Stop::Short => Stop::Broken(doom),
            broken @ Stop::Broken(_) => broken,
        })
    }

    fn after_spaces(&self, mut at: usize) -> usize {
        while self.has(at, b" ") && !self.ends_field(at) {
            at += 1;
        }
        at
    }

    #[inline]
    fn ends_field(&self, at: usize) -> bool {
        self.dialect.separates(self.text, at) || at == self.text.len()
    }

    #[inline]
    fn has(&self, at: usize, mark: &[u8]) -> bool {
        starts_with(&self.text[at..], mark)
    }

    /// The end of the line that `at` is on, which is empty at the end of the file.
    fn line_end(&self, at: usize) -> Option<Range<usize>> {
        let end = self.text.len();
        self.dialect.next_line_end(self.text, at).or(self.last.then_some(end..end))
    }
}

/// A record, for those who look at a few.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Record<T = Vec<u8>> {
    /// The record with its line end.
    pub(crate) span: Range<usize>,
    /// Its values, unless its quoting is broken.
    pub(crate) values: Option<Vec<T>>,
}

impl Dialect {
    /// The whole records in `text`, which is the end of its file if `last`.
    pub(crate) fn records<'a>(
        &'a self,
        text: &'a [u8],
        last: bool,
    ) -> impl Iterator<Item = Record> {
        self.split(text, last, |field, _| self.value(&text[field]))
    }

    /// The same records, with the values left in `text` wherever they stand there as they are.
    pub(crate) fn text_records<'d, 'a: 'd>(
        &'d self,
        text: &'a str,
        last: bool,
    ) -> impl Iterator<Item = Record<Cow<'a, str>>> {
        let quote = self.quote.as_ref().and_then(Mark::byte);
        self.split(text.as_bytes(), last, move |field, is_intricate| {
            let field = &text[field];
            if is_intricate {
                return String::from_utf8(self.value(field.as_bytes())).unwrap_or_default().into();
            }
            let field = if self.trim { field.trim_matches(' ') } else { field };
            let is_quoted = quote.is_some_and(|quote| field.as_bytes().first() == Some(&quote));
            Cow::Borrowed(if is_quoted { &field[1..field.len() - 1] } else { field })
        })
    }

    fn value(&self, field: &[u8]) -> Vec<u8> {
        let mut value = PaddedBuf::default();
        self.unquote(field, &mut value);
        value.into()
    }

    /// Makes each `value` from where its field is, and whether that is intricate.
    fn split<'a, T>(
        &'a self,
        text: &'a [u8],
        last: bool,
        value: impl Fn(Range<usize>, bool) -> T,
    ) -> impl Iterator<Item = Record<T>> {
        let (mut lexer, mut fences, mut at) = (Lexer::new(self, text, last), Offsets::default(), 0);
        std::iter::from_fn(move || {
            loop {
                fences.clear();
                let (item, next) = lexer.item(at, &mut fences)?;
                let span = std::mem::replace(&mut at, next)..next;
                let values = fences.windows(2).map(|pair| {
                    value(between(pair[0], pair[1], self.delimiter.len()), pair[1] & INTRICATE != 0)
                });
                match item {
                    Item::Nothing => {}
                    Item::Record => return Some(Record { span, values: Some(values.collect()) }),
                    Item::Broken(..) => return Some(Record { span, values: None }),
                }
            }
        })
    }
}
