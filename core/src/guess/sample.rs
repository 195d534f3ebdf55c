//! The parts of text files that a guess is made from.

use std::{io::Read, sync::Arc};

use super::charset;
use crate::{
    Result,
    charset::Charset,
    lines,
    plugin::{Content, Reader},
};

/// A file up to this size is read whole, and so much of a longer one that cannot seek.
pub(super) const WHOLE_BYTES: usize = 4 << 20;

/// How much is read from the start of a longer file.
const HEAD_BYTES: usize = 512 << 10;

/// How many stretches are read from the rest of it, the last of which ends the file.
const WINDOWS: u64 = 16;
const WINDOW_BYTES: usize = 32 << 10;

/// How much of a file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// Its start.
    Glance,
    /// Half a megabyte, for a run that will check the rest itself.
    Brisk,
    Thorough,
}

impl Depth {
    /// The most that is read in one piece.
    pub fn whole_bytes(self) -> usize {
        match self {
            Self::Glance => 2 * WINDOW_BYTES,
            Self::Brisk => HEAD_BYTES,
            Self::Thorough => WHOLE_BYTES,
        }
    }
}

/// Some of the job's text files, decoded.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The files that are not blank, in input order. A guesser is given at least one.
    pub files: Vec<Excerpt>,
    /// The charset that the seed sets, or else the likeliest.
    pub charset: Charset,
}

/// What was read of one file.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// What messages call the file.
    pub name: Arc<str>,
    /// Its start, without a byte order mark.
    pub head: String,
    /// Whether `head` is all of it. If not, it may end anywhere.
    pub whole: bool,
    /// Runs of whole lines from further on.
    pub later: Vec<String>,
}

impl Sample {
    pub(super) fn decode(files: Vec<Bytes>, given: Option<Charset>) -> Self {
        let charset = given.unwrap_or_else(|| charset::detect(&files));
        let excerpt = |Bytes { name, head, whole, later }| {
            let charset = charset.of_file(&head);
            let mut head =
                text(if charset == Charset::UTF_8 { head } else { charset.decode(&head) });
            if head.starts_with('\u{feff}') {
                head.remove(0);
            }
            let later = later.iter().map(|it| text(inner_lines(&charset.decode(it)).into()));
            Excerpt { name, head, whole, later: later.collect() }
        };
        let files = files.into_iter().map(excerpt).filter(|file| !file.head.trim().is_empty());
        Self { files: files.collect(), charset }
    }

    /// Whether the charset is a form of Unicode.
    pub fn is_unicode(&self) -> bool {
        self.charset == Charset::UTF_8 || !self.charset.extends_ascii()
    }

    /// Text by which a person can judge the charset: a line, from its first word outside ASCII.
    pub(super) fn specimen(&self) -> &str {
        let line = self.files.iter().flat_map(Excerpt::lines).find(|line| !line.is_ascii());
        let line = line.unwrap_or_default();
        let plain = line.split(|c: char| !c.is_ascii()).next().unwrap_or_default();
        &line[plain.trim_end_matches(char::is_alphanumeric).len()..]
    }
}

impl Excerpt {
    /// The lines that were read whole and are not empty.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let later = self.later.iter().map(|text| (text, true));
        [(&self.head, self.whole)]
            .into_iter()
            .chain(later)
            .flat_map(|(text, last)| lines::split(text.as_bytes(), last).1.map(|line| &text[line]))
    }

    /// Whether it is neither binary data nor markup.
    pub(super) fn is_plain_text(&self) -> bool {
        let start = &self.head.as_bytes()[..self.head.len().min(4 << 10)];
        let controls = start.iter().filter(|it| it.is_ascii_control() && !it.is_ascii_whitespace());
        let opening = start.trim_ascii_start().to_ascii_lowercase();
        let is_markup = ["<?xml", "<!doctype", "<html", "%pdf-"]
            .iter()
            .any(|it| opening.starts_with(it.as_bytes()));
        !is_markup && controls.count() <= 8.max(start.len() / 20)
    }
}

/// An [`Excerpt`] before its charset is known.
pub(super) struct Bytes {
    pub name: Arc<str>,
    pub head: Vec<u8>,
    pub whole: bool,
    /// Each starts and ends anywhere in a line, but never inside a unit of UTF-16 or UTF-32.
    pub later: Vec<Vec<u8>>,
}

impl Bytes {
    /// Reads a sample of `content`.
    pub fn read(content: Content, depth: Depth) -> Result<Self> {
        let name = content.name().clone();
        let read = |reader: Reader, limit: usize| -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            let read = reader.take(limit as u64).read_to_end(&mut bytes);
            read.map_err(|why| Content::unreadable(&name, why))?;
            Ok(bytes)
        };
        let limit = depth.whole_bytes();
        if let Some((file, size)) = content.seekable()
            && depth != Depth::Glance
            && size > limit as u64
        {
            let share = if depth == Depth::Brisk { 2 } else { 1 };
            let (head_bytes, window_bytes) = (HEAD_BYTES / share, WINDOW_BYTES / share);
            let head = read(file.read(0..head_bytes as u64)?, head_bytes)?;
            let room = size - (head_bytes + window_bytes) as u64;
            let window = |nth: u64| {
                let start = (size - window_bytes as u64 - room / WINDOWS * nth).next_multiple_of(4);
                read(file.read(start..size.min(start + window_bytes as u64))?, window_bytes)
            };
            let later = (0..WINDOWS).rev().map(window).collect::<Result<_>>()?;
            return Ok(Self { name, head, whole: false, later });
        }
        let head = read(content.into_reader()?, limit + 1)?;
        Ok(Self { name, whole: head.len() <= limit, head, later: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.head.len() + self.later.iter().map(Vec::len).sum::<usize>()
    }
}

/// A window without the parts of lines at its two ends.
pub(super) fn inner_lines(window: &[u8]) -> &[u8] {
    let rest = &window[lines::first_start(window).unwrap_or(window.len())..];
    &rest[..lines::split(rest, false).0]
}

/// Bytes that are not UTF-8 are replaced, and left for the parser to name.
fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into())
}
