//! The rules of CSV once more, a character at a time and with no thought for speed.

use std::ops::Range;

/// A parser's options.
#[derive(Clone, Debug)]
pub(super) struct Model {
    pub(super) width: usize,
    pub(super) delimiter: &'static str,
    pub(super) quote: Option<char>,
    pub(super) escape: Option<char>,
    pub(super) comment: Option<&'static str>,
    pub(super) line_end: Option<(&'static str, &'static str)>,
    pub(super) null: Option<&'static str>,
    pub(super) trim: bool,
    pub(super) stray: bool,
    pub(super) optional: bool,
    pub(super) extra: bool,
}

/// What becomes of a record.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    Row(Range<usize>, Vec<Option<String>>),
    /// The record, and the offset that the message points at.
    Bad(Range<usize>, usize),
}

struct Field {
    value: String,
    quoted: bool,
    /// What is written, less any quotes around it.
    written: String,
}

impl Model {
    pub(super) fn yaml(&self) -> String {
        let text = |text: Option<String>| text.map_or("null".into(), |text| format!("{text:?}"));
        let columns: Vec<_> =
            (0..self.width).map(|n| format!("{{name: c{n}, type: string}}")).collect();
        let stray = "quotes_in_quoted_fields: ACCEPT_STRAY_QUOTES_ASSUMING_NO_DELIMITERS_IN_FIELDS";
        [
            format!("columns: [{}]", columns.join(", ")),
            format!("delimiter: {:?}", self.delimiter),
            format!("quote: {}", text(self.quote.map(Into::into))),
            format!("escape: {}", text(self.escape.map(Into::into))),
            format!("comment_line_marker: {}", text(self.comment.map(Into::into))),
            format!("line_delimiter_recognized: {}", text(self.line_end.map(|it| it.0.into()))),
            format!("null_string: {}", text(self.null.map(Into::into))),
            format!("trim_if_not_quoted: {}", self.trim),
            format!("allow_optional_columns: {}", self.optional),
            format!("allow_extra_columns: {}", self.extra),
            if self.stray { stray } else { "" }.into(),
        ]
        .join("\n")
    }

    pub(super) fn read(&self, text: &str) -> Vec<Outcome> {
        let (mut outcomes, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let start = at;
            let line_end = (at..text.len()).find(|&at| self.line_end(text, at) > 0);
            let line_end = line_end.unwrap_or(text.len());
            if line_end == at || self.comment.is_some_and(|marker| text[at..].starts_with(marker)) {
                at = line_end;
            } else {
                match self.record(text, &mut at) {
                    Ok(fields) => outcomes.extend(self.judge(start..at, fields)),
                    Err(opened) => {
                        at = line_end;
                        outcomes.push(Outcome::Bad(start..at, opened));
                    }
                }
            }
            at += self.line_end(text, at);
        }
        outcomes
    }

    fn judge(&self, record: Range<usize>, fields: Vec<Field>) -> Option<Outcome> {
        if fields.len() < self.width && !self.optional || fields.len() > self.width && !self.extra {
            let is_blank = fields.iter().all(|field| field.written.trim().is_empty());
            return (!is_blank).then(|| Outcome::Bad(record.clone(), record.start));
        }
        let value = |field: &Field| match self.null {
            Some(null) => (field.value != null).then(|| field.value.clone()),
            None => (field.quoted || !field.value.is_empty()).then(|| field.value.clone()),
        };
        Some(Outcome::Row(record, (0..self.width).map(|n| fields.get(n).and_then(value)).collect()))
    }

    /// The error is where the broken quote opens.
    fn record(&self, text: &str, at: &mut usize) -> Result<Vec<Field>, usize> {
        let mut fields = Vec::new();
        loop {
            while self.trim && !self.ends(text, *at) && eat(text, at, Some(' ')) {}
            let start = *at;
            if !self.ends(text, *at) && eat(text, at, self.quote) {
                fields.push(self.quoted(text, at).ok_or(start)?);
            } else {
                while !self.ends(text, *at) {
                    next(text, at);
                }
                let written = &text[start..*at];
                let value = if self.trim { written.trim_end_matches(' ') } else { written };
                fields.push(Field { value: value.into(), quoted: false, written: written.into() });
            }
            if *at == text.len() || self.line_end(text, *at) > 0 {
                return Ok(fields);
            }
            *at += self.delimiter.len();
        }
    }

    fn quoted(&self, text: &str, at: &mut usize) -> Option<Field> {
        let (start, quote, mut value) = (*at, self.quote?, String::new());
        loop {
            let c = next(text, at)?;
            if c == quote {
                let doubled = eat(text, at, self.quote);
                let closes = if self.stray { self.ends(text, *at) } else { !doubled };
                value.extend((doubled || !closes).then_some(quote));
                if closes {
                    let written = text[start..*at - quote.len_utf8()].into();
                    while !self.ends(text, *at) && eat(text, at, Some(' ')) {}
                    return self.ends(text, *at).then_some(Field { value, quoted: true, written });
                }
            } else if Some(c) == self.escape && eat(text, at, self.quote) {
                value.push(quote);
            } else {
                value.push(c);
                eat(text, at, self.escape.filter(|&escape| escape == c));
            }
        }
    }

    fn ends(&self, text: &str, at: usize) -> bool {
        at == text.len() || self.line_end(text, at) > 0 || text[at..].starts_with(self.delimiter)
    }

    /// The length of the line end at `at`, or 0.
    fn line_end(&self, text: &str, at: usize) -> usize {
        let (before, rest) = text.as_bytes().split_at(at);
        let found = ["\r\n", "\r", "\n"].into_iter().find(|end| rest.starts_with(end.as_bytes()));
        let found = found.filter(|&end| end != "\n" || !before.ends_with(b"\r"));
        found.filter(|&end| self.line_end.is_none_or(|only| only.1 == end)).map_or(0, str::len)
    }
}

fn next(text: &str, at: &mut usize) -> Option<char> {
    text[*at..].chars().next().inspect(|c| *at += c.len_utf8())
}

fn eat(text: &str, at: &mut usize, wanted: Option<char>) -> bool {
    wanted.is_some_and(|wanted| text[*at..].starts_with(wanted)) && next(text, at).is_some()
}
