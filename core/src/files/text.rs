//! Shows a text parser its input, a page's worth at a time.

use std::{
    io::{Cursor, Read},
    sync::{Arc, Mutex},
};

use crate::{
    BadValue, Error, Result,
    charset::Charset,
    padded::{Padded, PaddedBuf},
    page::{Origin, Page, Text, count_lines},
    plugin::{Content, Head, Malformed, PageSink, Parsed, RecordLayout, Seam, TextParser},
    registry::{Descriptor, Kind},
};

const BOM: &[u8] = "\u{feff}".as_bytes();

/// How many of a file's first bytes are looked at.
const SNIFFED: usize = 16;

pub(super) type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// Asks `parser` for the charset of the file that `bytes` starts, and gives the bytes back.
pub(super) fn sniff<'a>(
    parser: &dyn TextParser,
    file: &str,
    mut bytes: Bytes<'a>,
) -> Result<(Charset, Bytes<'a>)> {
    let mut first = Vec::with_capacity(SNIFFED);
    let read = bytes.by_ref().take(SNIFFED as u64).read_to_end(&mut first);
    read.map_err(|why| Content::unreadable(file, why))?;
    refuse_binary(&first).map_err(|error| error.at(file))?;
    Ok((parser.charset(&first), Box::new(Cursor::new(first).chain(bytes))))
}

/// Fails if a plugin claims the file by a magic number, and no text would start as it does. Read as
/// text, it would give senseless errors.
fn refuse_binary(first: &[u8]) -> Result<()> {
    let is_text = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_graphic);
    let has_control = first.iter().any(|it| it.is_ascii_control() && !it.is_ascii_whitespace());
    let claims = |plugin: &&Descriptor| {
        plugin
            .magic
            .iter()
            .any(|magic| first.starts_with(magic) && (has_control || !is_text(magic)))
    };
    let Some(plugin) = Descriptor::linked().find(claims) else { return Ok(()) };
    let name = plugin.name;
    let advice = match plugin.kind() {
        Kind::Decoder => format!("add `{{type: {name}}}` to `decoders`"),
        kind => format!("read it with the `{name}` {kind}"),
    };
    Err(Error::data(format_args!("the file is {name} data, not text; {advice}")))
}

/// A sliding window over one part of a text file.
pub(super) struct Window<'a> {
    parser: &'a dyn TextParser,
    file: &'a Arc<str>,
    charset: Charset,
    /// The rest of the part, as UTF-8, until it ends.
    text: Option<Bytes<'a>>,
    ends_file: bool,
    /// Pages share the buffer, and it is copied only if one of them is still held.
    buffer: &'a mut Arc<PaddedBuf>,
    lines: u64,
    continued: bool,
}

impl<'a> Window<'a> {
    /// A window at the start of a file.
    pub(super) fn new(
        parser: &'a dyn TextParser,
        file: &'a Arc<str>,
        charset: Charset,
        text: Bytes<'a>,
        ends_file: bool,
        buffer: &'a mut Arc<PaddedBuf>,
    ) -> Self {
        let text = Some(text);
        let mut window =
            Self { parser, file, charset, text, ends_file, buffer, lines: 0, continued: false };
        window.drop_first(window.buffer.len());
        window
    }

    /// Makes this a later part of its file, whose first record began with `before`.
    pub(super) fn continue_from(&mut self, before: &[u8]) {
        Arc::make_mut(self.buffer).extend_from_slice(before);
        self.continued = true;
    }

    /// Reads the head of the file, unless this part ends before the head does.
    pub(super) fn head(&mut self) -> Result<Option<Arc<dyn RecordLayout>>> {
        loop {
            self.fill()?;
            let text = self.shown();
            let bom = if text.starts_with(BOM) { BOM.len() } else { 0 };
            let head = self.parser.head(text.slice(bom..text.len()), self.is_last());
            if let Some(Head { len, layout }) = head.map_err(|error| error.at(self.file))? {
                self.advance(bom + len);
                return Ok(Some(layout));
            } else if self.is_last() {
                return Err(Error::bug("the parser wants more than the file has").at(self.file));
            } else if self.is_full() {
                let limit = self.parser.max_record_bytes();
                return Err(Error::data(too_long("the header", limit)).at(self.file));
            } else if self.text.is_none() {
                return Ok(None);
            }
        }
    }

    /// Reads the records that end in this part.
    pub(super) fn records(
        mut self,
        layout: &dyn RecordLayout,
        pages: &mut PageSink<'_>,
    ) -> Result<Seam> {
        let mut reader = layout.reader();
        loop {
            self.fill()?;
            let parsed = reader.parse(self.shown(), self.is_last());
            let mut parsed = parsed.map_err(|error| error.at(self.file))?;
            let len = parsed.len;
            if len == 0 && self.is_full() {
                parsed.malformed.push(self.overlong(layout));
            }
            self.push(parsed, pages)?;
            self.advance(len);
            if self.is_last() && !self.buffer.is_empty() {
                return Err(Error::bug("the parser left the end unread").at(self.file));
            } else if self.text.is_none() {
                let (lines, continued) = (self.lines, self.continued);
                return Ok(Seam { rest: self.buffer.to_vec(), lines, continued });
            }
        }
    }

    /// Reads up to a page, or doubles what is there, so that a long record takes linear time.
    fn fill(&mut self) -> Result<()> {
        let held = self.buffer.len();
        let wanted =
            self.parser.page_bytes().max(2 * held).min(self.capacity()).saturating_sub(held);
        if let Some(text) = &mut self.text {
            let more = Arc::make_mut(self.buffer).fill(text, wanted);
            if !more.map_err(|why| Content::unreadable(self.file, why))? {
                self.text = None;
            }
        }
        Ok(())
    }

    /// Room for the longest record, its line end, and a byte that shows that the end is whole.
    fn capacity(&self) -> usize {
        self.parser.max_record_bytes() + 3
    }

    fn is_full(&self) -> bool {
        self.buffer.len() >= self.capacity()
    }

    fn is_last(&self) -> bool {
        self.ends_file && self.text.is_none()
    }

    /// What the parser sees: all that is held, but for a CR whose LF may be still to come.
    fn shown(&self) -> Padded<'_> {
        let hidden = usize::from(self.text.is_some() && self.buffer.ends_with(b"\r"));
        self.buffer.padded().slice(0..self.buffer.len() - hidden)
    }

    fn advance(&mut self, len: usize) {
        let (read, rest) = self.buffer.split_at(len);
        let splits_line_end = read.ends_with(b"\r") && rest.starts_with(b"\n");
        self.lines += count_lines(read) - u64::from(splits_line_end);
        self.drop_first(len);
    }

    fn drop_first(&mut self, len: usize) {
        match Arc::get_mut(self.buffer) {
            Some(buffer) => buffer.consume(len),
            None => *self.buffer = Arc::new(self.buffer[len..].into()),
        }
    }

    fn push(&self, parsed: Parsed, pages: &mut PageSink<'_>) -> Result<()> {
        let text = Text {
            file: self.file.clone(),
            charset: self.charset,
            buffer: self.buffer.clone(),
            lines_before: self.lines,
            continued: self.continued,
            counted: Mutex::default(),
        };
        for malformed in parsed.malformed {
            pages.rejects.malformed(&text, malformed);
        }
        pages.rejects.filtered += parsed.filtered;
        let rows = parsed.rows.len();
        let page = Page::from_origin(Origin::Text { text, records: parsed.rows }, rows);
        pages.push(page.with_columns(parsed.columns), parsed.faults)
    }

    fn overlong(&self, layout: &dyn RecordLayout) -> Malformed {
        let refusal = too_long("the record", self.parser.max_record_bytes());
        let (at, reason) = match layout.unfinished(self.shown()) {
            Some((at, cause)) => (at as u32, format!("{cause}, and {refusal}")),
            None => (0, refusal),
        };
        Malformed { record: 0..0, at, column: None, bad: BadValue::new("", reason), fatal: true }
    }
}

fn too_long(what: &str, limit: usize) -> String {
    format!(
        "{what} is longer than {limit} bytes; if that is right, raise the parser's `max_record_size`"
    )
}
