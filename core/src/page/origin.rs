//! Where a page's rows came from, so that any stage can reject one by file and line.

use std::{
    fmt,
    ops::Range,
    sync::{Arc, Mutex},
};

use serde::{Deserialize, Serialize};

use super::Values;
use crate::{Schema, charset::Charset, lock::lock, padded::PaddedBuf, reject::Record};

/// The rows of a page as they were read.
#[derive(Debug)]
pub(crate) enum Origin {
    /// Records in a text file.
    Text { text: Text, records: Vec<Range<u32>> },
    /// Numbered rows, with the values that were read.
    Rows { source: Arc<str>, numbers: Vec<u64>, schema: Schema, read: Vec<Values> },
}

impl Origin {
    pub(crate) fn place(&self, row: usize) -> Place {
        match self {
            Self::Text { text, records } => text.place(records[row].start),
            Self::Rows { source, numbers, .. } => Place {
                source: source.clone(),
                line: numbers[row],
                offset: row as u32,
                is_text: false,
                continued: false,
            },
        }
    }

    pub(crate) fn record(&self, row: usize) -> Record {
        match self {
            Self::Text { text, records } => text.record(records[row].clone()),
            Self::Rows { schema, read, .. } => Record::from_values(schema, read, row),
        }
    }
}

/// A piece of a text file. Lines are counted only when a row is rejected.
#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) file: Arc<str>,
    pub(crate) charset: Charset,
    pub(crate) buffer: Arc<PaddedBuf>,
    /// The lines before the buffer: from the start of the file, or of the chunk if `continued`.
    pub(crate) lines_before: u64,
    pub(crate) continued: bool,
    /// The last offset asked about and the lines before it, so that counting stays linear.
    pub(crate) counted: Mutex<(usize, u64)>,
}

impl Text {
    pub(crate) fn place(&self, offset: u32) -> Place {
        let mut at = (offset as usize).min(self.buffer.len());
        if self.buffer[..at].ends_with(b"\r") && self.buffer[at..].starts_with(b"\n") {
            at -= 1;
        }
        let mut counted = lock(&self.counted);
        let (from, lines) = if counted.0 <= at { *counted } else { (0, 0) };
        *counted = (at, lines + count_lines(&self.buffer[from..at]));
        Place {
            source: self.file.clone(),
            line: self.lines_before + counted.1 + 1,
            offset,
            is_text: true,
            continued: self.continued,
        }
    }

    pub(crate) fn record(&self, range: Range<u32>) -> Record {
        let text = &self.buffer[range.start as usize..range.end as usize];
        match simdutf8::basic::from_utf8(text) {
            Ok(text) => Record::Text(text.to_owned()),
            Err(_) => Record::Bytes(self.charset.original(text).into_owned()),
        }
    }
}

/// Where a record is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) source: Arc<str>,
    /// The line of a text file or the row of anything else, from 1.
    pub(crate) line: u64,
    /// Orders the places in one page.
    pub(crate) offset: u32,
    pub(crate) is_text: bool,
    /// `line` still counts from the start of the chunk.
    pub(crate) continued: bool,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.is_text { "line" } else { "row" };
        write!(f, "{}, {unit} {}", self.source, self.line)
    }
}

/// The line ends in `text`, where CR, LF and CRLF are one each.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    let feeds = memchr::memchr_iter(b'\n', text).count();
    let lone_returns =
        memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
    (feeds + lone_returns.count()) as u64
}
