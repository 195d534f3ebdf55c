//! What stands before the records of a file: a `sep=` line, titles and the header.

use std::{
    collections::{HashMap, HashSet},
    io::{Cursor, Read},
};

use bulk_core::{Error, ErrorKind, Result, charset::Charset, padded::PaddedBuf, plugin::Content};

use super::{MatchBy, dialect::Dialect, explain, lexer::Record};

/// What the job says about the top of each file.
pub(super) struct Heading {
    pub(super) dialect: Dialect,
    /// How many lines to skip.
    pub(super) lines: usize,
    pub(super) match_by: MatchBy,
    /// The [`names`] of the job's columns.
    pub(super) names: Vec<String>,
    pub(super) charset: Charset,
    /// The most bytes in a record, and so in the top of a file.
    pub(super) limit: usize,
}

/// The top of one file.
pub(super) struct Top {
    pub(super) len: usize,
    pub(super) dialect: Dialect,
    /// The last record in it.
    pub(super) header: Option<Record>,
}

impl Heading {
    /// Reads the top of `text`. `None` asks for more.
    pub(super) fn read(&self, text: &[u8], last: bool) -> Option<Top> {
        let mut top = self.skip_lines(text, last)?;
        if self.match_by == MatchBy::Header && top.header.is_none() {
            let first = top.dialect.records(&text[top.len..], last).find(is_filled);
            if first.is_none() && !last {
                return None;
            }
            top.take_header(first);
        }
        // Some files have a title or empty lines that the job does not count.
        let expects_header = self.lines > 0 || self.match_by == MatchBy::Header;
        if expects_header
            && self.names.len() > 1
            && !top.header.as_ref().is_some_and(|it| self.is_named_by(it))
        {
            let end = self.farthest(top.len);
            let shown = &text[top.len..end.min(text.len())];
            let next =
                top.dialect.records(shown, last && end >= text.len()).find(|it| !is_title(it));
            if next.is_none() && !last && text.len() < end {
                return None;
            }
            top.take_header(next.filter(|next| self.is_named_by(next)));
        }
        Some(top)
    }

    /// Reads a `sep=` line and the lines that the job skips, of which it is one.
    fn skip_lines(&self, text: &[u8], last: bool) -> Option<Top> {
        let mut dialect = self.dialect.clone();
        if !last
            && text.len() < LONGEST_SEP_LINE.min(self.limit)
            && dialect.next_line_end(text, 0).is_none()
        {
            return None;
        }
        // In a file of one column, `sep=;` is a value.
        let may_declare = self.names.len() != 1 || self.match_by == MatchBy::Header;
        let mut start = 0;
        if let Some((delimiter, len)) = sep_line(text).filter(|_| may_declare) {
            (dialect.delimiter, start) = (delimiter.into(), len);
        }
        let mut len = start;
        for _ in usize::from(start > 0)..self.lines {
            let Some(line_end) = dialect.next_line_end(text, len) else {
                len = last.then_some(text.len())?;
                break;
            };
            len = line_end.end;
        }
        let is_cut = dialect.records(&text[start..len], true).any(|it| it.values.is_none());
        if is_cut && self.names.len() > 1 {
            // A name may hold a line break, and the rest of the header is then no row.
            let (shown, last) = self.look_past(len, text, last)?;
            let mut records = dialect.records(&shown[start..], last);
            let cut = records
                .find(|it| start + it.span.end > len)
                .filter(|it| start + it.span.start < len);
            let is_header =
                |it: &Record| it.values.as_ref().is_some_and(|it| it.len() == self.names.len());
            len = cut.filter(is_header).map_or(len, |header| start + header.span.end);
        }
        let header = dialect.records(&text[start..len], true).filter(is_filled).last();
        Some(Top { len, dialect, header })
    }

    /// `text` as far past `len` as a header is looked for, and whether that ends the file.
    fn look_past<'a>(&self, len: usize, text: &'a [u8], last: bool) -> Option<(&'a [u8], bool)> {
        let end = self.farthest(len);
        (last || text.len() >= end)
            .then(|| (&text[..end.min(text.len())], last && end >= text.len()))
    }

    fn farthest(&self, len: usize) -> usize {
        (len + LONGEST_TITLE).min(self.limit).max(len)
    }

    fn is_named_by(&self, record: &Record) -> bool {
        let found = record.values.as_ref().map(names).unwrap_or_default();
        found == self.names || !positions(&self.names, &found).contains(&None)
    }

    /// Fails if `text`, a whole file that is all in its `top`, is a misread file and no mere header.
    pub(super) fn check_bare(&self, top: &Top, text: &[u8]) -> Result<()> {
        let has_fields = |header: &Record| {
            let values = header.values.as_ref();
            values.is_some_and(|it| it.len() > 1 && it.len() == self.names.len())
        };
        let is_named = !self.names.is_empty() && top.header.iter().any(|it| self.is_named_by(it));
        let cause =
            explain::no_header(text, self.charset, &top.dialect, top.header.iter().any(has_fields));
        cause.filter(|_| !is_named).map_or(Ok(()), |cause| {
            Err(Error::data(format_args!("the whole file would be skipped as a header; {cause}")))
        })
    }

    /// The names in the headers of `files` that are not the job's, in order of first appearance.
    pub(super) fn other_names(
        &self,
        files: &mut dyn Iterator<Item = Result<Content>>,
    ) -> Result<Vec<String>> {
        let mut known = self.names.clone();
        for file in files {
            // With columns of its own the job can do without a look, as it must for a pipe. A file
            // that cannot be opened fails when it is read.
            if file.as_ref().is_err_and(|it| it.kind() == ErrorKind::Config)
                && !self.names.is_empty()
            {
                continue;
            }
            let file = file?;
            let name = file.name().clone();
            let top = self.peek(file)?;
            let found = top.map_or(Ok(None), |top| top.names(self.charset));
            let found = found.map_err(|error| error.at(name))?.unwrap_or_default();
            let taken: HashSet<_> = positions(&known, &found).into_iter().flatten().collect();
            let new = found.into_iter().enumerate().filter(|(field, _)| !taken.contains(field));
            known.extend(new.map(|(_, name)| name));
        }
        Ok(known.split_off(self.names.len()))
    }

    /// The top of `file`, unless it is past the limit, for which core refuses the file.
    fn peek(&self, file: Content) -> Result<Option<Top>> {
        let name = file.name().clone();
        let unreadable = |why| Content::unreadable(&name, why);
        let (mut bytes, mut first) = (file.into_reader()?, Vec::new());
        bytes.by_ref().take(4).read_to_end(&mut first).map_err(unreadable)?;
        let mut source =
            self.charset.of_file(&first).decoder(Box::new(Cursor::new(first).chain(bytes)));
        let mut held = PaddedBuf::default();
        while held.len() <= self.limit {
            let more = held.fill(&mut source, held.len().max(4 << 10)).map_err(unreadable)?;
            let text = held.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&held);
            let text = text.strip_suffix(b"\r").filter(|_| more).unwrap_or(text);
            if let Some(top) = self.read(text, !more) {
                return Ok(Some(top));
            }
        }
        Ok(None)
    }
}

impl Top {
    /// Extends the top through `header`, whose span counts from its end.
    fn take_header(&mut self, header: Option<Record>) {
        if let Some(header) = header {
            self.len += header.span.end;
            self.header = Some(header);
        }
    }

    /// The names in a header that must be sound, unless the file is empty.
    pub(super) fn names(&self, charset: Charset) -> Result<Option<Vec<String>>> {
        let Some(header) = &self.header else { return Ok(None) };
        let broken = || {
            Error::data("the quotes in the header do not pair up; check `quote` and `delimiter`")
        };
        let values = header.values.as_ref().ok_or_else(broken)?;
        match values.iter().find(|value| str::from_utf8(value).is_err()) {
            Some(value) => Err(Error::data(charset.undecodable(value)).at("the header")),
            None => Ok(Some(names(values))),
        }
    }
}

/// How far past the skipped lines a header is looked for.
const LONGEST_TITLE: usize = 16 << 10;

/// `"sep=x"` with a character of four bytes, and CRLF.
const LONGEST_SEP_LINE: usize = 12;

/// The delimiter that a first line such as `sep=;` declares to spreadsheets, and the line's length.
pub(crate) fn sep_line(text: &[u8]) -> Option<(char, usize)> {
    let text = &text[..text.len().min(LONGEST_SEP_LINE)];
    let end = Dialect::default().next_line_end(text, 0)?;
    let line = str::from_utf8(&text[..end.start]).ok()?;
    let line = line.strip_prefix('"').and_then(|line| line.strip_suffix('"')).unwrap_or(line);
    let (key, delimiter) = line.split_at_checked(4)?;
    let delimiter =
        delimiter.parse().ok().filter(|it: &char| !it.is_alphanumeric() && *it != '"')?;
    key.eq_ignore_ascii_case("sep=").then_some((delimiter, end.end))
}

/// Distinct column names for the cells of a header. A blank one becomes `c` and its position from 0,
/// and a repeat gets `_2`, `_3` and so on.
pub(crate) fn names(cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<String> {
    let name = |cell: &[u8]| String::from_utf8_lossy(cell).trim().to_owned();
    let cells: Vec<_> = cells.into_iter().map(|cell| name(cell.as_ref())).collect();
    let mut taken: HashSet<_> = cells.iter().cloned().collect();
    let mut uses = HashMap::new();
    let distinct = |(position, cell): (usize, String)| {
        let base = if cell.is_empty() { format!("c{position}") } else { cell.clone() };
        let uses = uses.entry(cell.clone()).or_insert(0);
        *uses += 1;
        let is_free = if cell.is_empty() { taken.insert(base.clone()) } else { *uses == 1 };
        if is_free {
            return base;
        }
        *uses = 2.max(*uses);
        while !taken.insert(format!("{base}_{uses}")) {
            *uses += 1;
        }
        format!("{base}_{uses}")
    };
    cells.into_iter().enumerate().map(distinct).collect()
}

/// Where each of `wanted` is among `found`: as it is spelled, or else in another letter case.
pub(super) fn positions(wanted: &[String], found: &[String]) -> Vec<Option<usize>> {
    let mut exact: HashMap<_, _> = found.iter().zip(0..).collect();
    let mut fields: Vec<_> = wanted.iter().map(|name| exact.remove(name)).collect();
    let left = found.iter().enumerate().rev().filter(|(_, name)| exact.contains_key(name));
    let mut folded: HashMap<_, _> =
        left.map(|(field, name)| (name.to_lowercase(), field)).collect();
    for (field, name) in fields.iter_mut().zip(wanted) {
        *field = field.or_else(|| folded.remove(&name.to_lowercase()));
    }
    fields
}

fn filled(values: &[Vec<u8>]) -> usize {
    values.iter().filter(|value| !value.trim_ascii().is_empty()).count()
}

fn is_filled(record: &Record) -> bool {
    record.values.as_deref().is_none_or(|values| filled(values) > 0)
}

fn is_title(record: &Record) -> bool {
    record.values.as_deref().is_some_and(|values| filled(values) <= 1)
}
