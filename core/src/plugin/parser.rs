//! Parsers: from bytes to pages.

use std::{ops::Range, sync::Arc};

use super::{Chunks, Content};
use crate::{
    BadValue, Result, Schema, charset::Charset, padded::Padded, page::Values, reject::Faults,
};

/// Reads a file format.
pub trait ParserPlugin: Send + Sync {
    /// The columns. `files` opens and decodes the run's files one by one, for a parser that has to
    /// look; it may have none.
    fn schema(&self, files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema>;

    /// Compiles the parser for the schema that it gave, perhaps in another process.
    fn open(&self, schema: &Schema) -> Result<Parser>;

    /// Whether the job says `stop_on_invalid_record: false` for this plugin.
    fn skips_invalid(&self) -> bool {
        false
    }
}

/// A compiled parser.
#[derive(Clone)]
pub enum Parser {
    /// For records that follow one another in text. Core reads, cuts and counts the lines.
    Text(Arc<dyn TextParser>),
    /// For formats that know their own parts, such as row groups or sheets.
    File(Arc<dyn FileParser>),
}

/// A parser that cuts each file itself.
pub trait FileParser: Send + Sync {
    /// The chunks of one file, each of about `chunk_bytes` once decoded.
    fn cut(&self, content: Content, chunk_bytes: u64) -> Result<Chunks>;
}

/// A parser of text.
///
/// The text that it is shown is UTF-8 without a byte order mark, though not checked: bytes that do
/// not decode arrive as invalid UTF-8. It never ends between a CR and an LF.
pub trait TextParser: Send + Sync {
    /// The most bytes in a record, unless a parser's `max_record_size` says otherwise.
    fn max_record_bytes(&self) -> usize {
        64 << 20
    }

    /// How much text makes a good page.
    fn page_bytes(&self) -> usize {
        256 << 10
    }

    /// The charset of a file that starts with `first`: four bytes, unless the file is shorter.
    fn charset(&self, first: &[u8]) -> Charset;

    /// Reads what comes before the records, such as a header. `text` is the start of a file, and
    /// all of it if `last`. `None` asks for more, and is no answer if `last`.
    ///
    /// Core puts the file's name before an error.
    fn head(&self, text: Padded<'_>, last: bool) -> Result<Option<Head>>;
}

/// What the start of a file says about its records.
pub struct Head {
    /// The bytes before the first record.
    pub len: usize,
    /// How to read the records.
    pub layout: Arc<dyn RecordLayout>,
}

/// How one file's records are read. Reading can start at any record, with no other state.
pub trait RecordLayout: Send + Sync {
    /// Where a record probably starts in `window`, which is from anywhere in the file.
    ///
    /// A wrong guess costs time and nothing else. The window may still be in a charset that only
    /// extends ASCII, so the guess must follow a byte below `0x30`, such as a line end.
    fn guess_start(&self, window: &[u8]) -> Option<usize>;

    /// A reader for one thread, which keeps its scratch space from page to page.
    fn reader(&self) -> Box<dyn RecordReader + '_>;

    /// Why the record at the start of `text` has not ended, and the offset of the cause, such as
    /// an opening quote. It is asked when the record has outgrown the limit.
    fn unfinished(&self, _text: Padded<'_>) -> Option<(usize, String)> {
        None
    }
}

/// Reads records.
pub trait RecordReader {
    /// Reads the whole records at the start of `text`. The rest is shown again, with more after
    /// it. If `last`, the file ends here and all of it must be read.
    fn parse(&mut self, text: Padded<'_>, last: bool) -> Result<Parsed>;
}

/// The records in a piece of text. Every range is of bytes in that text.
#[derive(Debug, Default)]
pub struct Parsed {
    /// How many bytes were read.
    pub len: usize,
    /// Each row's record, without its line end, in order.
    pub rows: Vec<Range<u32>>,
    /// A value for each row in each column. It may be left empty if there are no rows.
    pub columns: Vec<Values>,
    /// The rows that have a bad value.
    pub faults: Faults,
    /// The records that made no row, in order.
    pub malformed: Vec<Malformed>,
    /// How many sound records the job asks to leave out. They count as read and filtered.
    pub filtered: u64,
}

/// A record that cannot be split into values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed {
    /// The record, without its line end.
    pub record: Range<u32>,
    /// The offset of the fault, whose line the message names.
    pub at: u32,
    /// The column at fault, if there is one.
    pub column: Option<String>,
    /// What is wrong. The value is never the whole record, since it reaches the log.
    pub bad: BadValue,
    /// Whether the records after it cannot be found, so that it may not be skipped.
    pub fatal: bool,
}
