//! Records in a sequence of JSON values, whatever the lines.
//!
//! Reading must be able to start at any record with no other state, so each file has one kind of
//! resting place. In a file whose first value leads to an array of records, that is before an
//! element of such an array; in any other, it is between top-level values. What lies between two
//! resting places counts only once the second is reached.

use std::sync::Arc;

use bulk_core::{
    Result,
    charset::Charset,
    json::{Json, Kind, Problem, Scanner, SyntaxError},
    padded::Padded,
    plugin::{Head, Parsed, RecordLayout, RecordReader, TextParser},
};

use crate::{
    root::{self, Root, Search, Spread, Way},
    rows::{Mark, Rows, Table},
};

type End = Result<usize, SyntaxError>;

#[derive(Clone)]
pub(crate) struct Stream {
    pub(crate) table: Arc<Table>,
    pub(crate) root: Arc<Root>,
    pub(crate) max_record_bytes: usize,
    /// What to add to the complaint that a record is an array.
    pub(crate) array_hint: &'static str,
}

impl TextParser for Stream {
    fn max_record_bytes(&self) -> usize {
        self.max_record_bytes
    }

    fn page_bytes(&self) -> usize {
        self.table.page_bytes()
    }

    fn charset(&self, first: &[u8]) -> Charset {
        Charset::of_unicode(first)
    }

    fn head(&self, text: Padded<'_>, last: bool) -> Result<Option<Head>> {
        let scanner = self.scanner(&text);
        let start = scanner.space(0);
        let unwraps = self.root.unwraps && scanner.byte(start) == b'[';
        let spread = if unwraps { Spread::IfArray } else { self.root.spread };
        let first = match &self.root.way {
            _ if start == text.len() => Err(scanner.expected(start, "a value")),
            Way::Members(names) if spread != Spread::Whole => first_element(names, scanner, &text),
            _ => Ok(None),
        };
        if !last && first.is_err_and(|error| error.problem == Problem::Truncated) {
            return Ok(None);
        }
        // Any other error is met again, and reported, when the first value is read.
        let first = first.unwrap_or(None);
        let layout = Layout { stream: self.clone(), spread, rests_in_array: first.is_some() };
        Ok(Some(Head { len: first.unwrap_or(0), layout: Arc::new(layout) }))
    }
}

impl Stream {
    fn scanner<'a>(&self, text: &'a [u8]) -> Scanner<'a> {
        Scanner::new(text).allow_any_escape(self.table.escapes().are_allowed())
    }
}

/// Where the first element starts, if the root of the file's first value is an array that has one.
fn first_element(
    names: &[String],
    scanner: Scanner<'_>,
    text: &[u8],
) -> Result<Option<usize>, SyntaxError> {
    let Some(at) = root::enter(names, scanner, text, scanner.space(0))? else { return Ok(None) };
    match text.get(at) {
        Some(b'[') => open_array(scanner, text, at).map(|(at, more)| more.then_some(at)),
        Some(_) => Ok(None),
        None => Err(scanner.expected(at, "a value")),
    }
}

/// Like [`Scanner::first_item`], but does not promise an element that the text does not show.
fn open_array(scanner: Scanner<'_>, text: &[u8], at: usize) -> Result<(usize, bool), SyntaxError> {
    match scanner.first_item(at, b']') {
        (at, true) if at == text.len() => Err(scanner.expected(at, "a value")),
        item => Ok(item),
    }
}

/// How one file is read.
struct Layout {
    stream: Stream,
    spread: Spread,
    rests_in_array: bool,
}

impl RecordLayout for Layout {
    fn guess_start(&self, window: &[u8]) -> Option<usize> {
        let mut from = 0;
        loop {
            let at = from + memchr::memchr(b'{', window.get(from..)?)?;
            let before = window[..at].trim_ascii_end().last();
            from = at + 1;
            if !self.rests_in_array {
                // Only between top-level values does an object follow another with no comma.
                let after = window[from..].trim_ascii_start().first();
                if matches!((before, after), (Some(b'}' | b']'), Some(b'"' | b'}'))) {
                    return Some(at);
                }
            } else if before == Some(&b',') {
                match follow_elements(self.stream.scanner(window), at) {
                    Followed::ToTheEnd { any_whole } => return any_whole.then_some(at),
                    Followed::Until(stop) => from = from.max(stop),
                }
            }
        }
    }

    fn reader(&self) -> Box<dyn RecordReader + '_> {
        Box::new(Reader { layout: self, rows: Rows::new(&self.stream.table) })
    }
}

enum Followed {
    ToTheEnd { any_whole: bool },
    Until(usize),
}

/// Follows array elements from `start`. An array inside a record ends soon; that of the records
/// runs on past the window.
fn follow_elements(scanner: Scanner<'_>, start: usize) -> Followed {
    let mut at = start;
    loop {
        match scanner.value(at).and_then(|end| scanner.next_item(end, b']')) {
            Ok((next, true)) => at = next,
            Err(SyntaxError { problem: Problem::Truncated, .. }) => {
                return Followed::ToTheEnd { any_whole: at > start };
            }
            Ok((at, false)) | Err(SyntaxError { at, .. }) => return Followed::Until(at),
        }
    }
}

struct Reader<'a> {
    layout: &'a Layout,
    rows: Rows<'a>,
}

impl RecordReader for Reader<'_> {
    fn parse(&mut self, text: Padded<'_>, last: bool) -> Result<Parsed> {
        let (layout, rows) = (self.layout, &mut self.rows);
        let scanner = layout.stream.scanner(&text);
        let mut pass = Pass { layout, rows, text, scanner, rested: (0, Mark::default()) };
        let outcome = pass.run(last);
        let (mut len, mark) = pass.rested;
        rows.rewind(mark);
        match outcome {
            Err(error) if last || error.problem != Problem::Truncated => {
                let start = scanner.space(len);
                let (at, hint) = match error.problem {
                    Problem::Truncated => (start, "; the file is cut short"),
                    Problem::BadEscape => {
                        (error.at, "; the json parser's `invalid_string_escapes` can repair it")
                    }
                    _ => (error.at, ""),
                };
                rows.reject_syntax(&text, start..text.len(), at, format!("{error}{hint}"), true);
                len = text.len();
            }
            _ => {}
        }
        Ok(rows.finish(text, len))
    }
}

/// One reading of a page's text.
struct Pass<'a, 'r> {
    layout: &'a Layout,
    rows: &'a mut Rows<'r>,
    text: Padded<'a>,
    scanner: Scanner<'a>,
    /// The last resting place, and the rows before it.
    rested: (usize, Mark),
}

impl Pass<'_, '_> {
    fn run(&mut self, last: bool) -> Result<(), SyntaxError> {
        let (mut at, rests_in_array) = (self.scanner.space(0), self.layout.rests_in_array);
        if let (true, Way::Members(names)) = (rests_in_array, &self.layout.stream.root.way) {
            let end = self.elements((at, true))?;
            at = self.scanner.space(root::leave(names, self.scanner, end)?);
        }
        loop {
            if !rests_in_array || last && at == self.text.len() {
                self.rested = (at, self.rows.mark());
            }
            if at == self.text.len() {
                return Ok(());
            }
            let end = self.top_level(at)?;
            if end == self.text.len() && !last && Kind::of(&self.text[at..]) == Kind::Number {
                return Err(self.scanner.expected(end, "a digit"));
            }
            at = self.scanner.space(end);
        }
    }

    #[inline]
    fn top_level(&mut self, start: usize) -> End {
        match &self.layout.stream.root.way {
            Way::Members(names) => match root::enter(names, self.scanner, &self.text, start)? {
                Some(at) => root::leave(names, self.scanner, self.root(at)?),
                None => self.reject(start, "the value has nothing at `root`".into()),
            },
            Way::Search(search) => self.search(search, start),
        }
    }

    fn search(&mut self, search: &Search, start: usize) -> End {
        let end = self.scanner.value(start)?;
        let Ok(value) = simdutf8::basic::from_utf8(&self.text.bytes()[start..end]).map(Json::new)
        else {
            return self.reject(start, "the text is not Unicode, as JSON must be".into());
        };
        let Some(roots) = search.find(value) else {
            return self.reject(start, "the value has nothing at `root`".into());
        };
        let mut starts: Vec<_> =
            roots.iter().map(|root| start + root.range_in(value).start).collect();
        starts.sort_unstable();
        starts.into_iter().try_for_each(|at| self.root(at).map(drop))?;
        Ok(end)
    }

    #[inline]
    fn root(&mut self, at: usize) -> End {
        match (self.layout.spread, self.scanner.byte(at)) {
            (Spread::Whole, _) => self.rows.record(self.text, at, self.layout.stream.array_hint),
            (_, b'[') => self.elements(open_array(self.scanner, &self.text, at)?),
            (Spread::Children, b'{') => self.member_values(at),
            (Spread::Elements, _) => {
                let kind = Kind::of(&self.text[at..]).described();
                self.reject(at, format!("`flatten_json_array` needs an array, and this is {kind}"))
            }
            _ => self.rows.record(self.text, at, ""),
        }
    }

    fn elements(&mut self, (mut at, mut more): (usize, bool)) -> End {
        while more {
            if self.layout.rests_in_array {
                self.rested = (at, self.rows.mark());
            }
            (at, more) = self.scanner.next_item(self.rows.record(self.text, at, "")?, b']')?;
        }
        Ok(at)
    }

    fn member_values(&mut self, at: usize) -> End {
        let (mut at, mut more) = self.scanner.first_item(at, b'}');
        while more {
            let end = self.rows.record(self.text, self.scanner.name(at)?.1, "")?;
            (at, more) = self.scanner.next_item(end, b'}')?;
        }
        Ok(at)
    }

    fn reject(&mut self, at: usize, reason: String) -> End {
        let end = self.scanner.value(at)?;
        self.rows.reject(at..end, reason);
        Ok(end)
    }
}
