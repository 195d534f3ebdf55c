//! The rejects of one chunk.

use std::fmt;

use arrow_buffer::BooleanBufferBuilder;
use serde::{Deserialize, Serialize};

use super::{BadValue, Fault, Faults, Record};
use crate::{
    Error, Result,
    page::{Page, Place, Text},
    plugin::Malformed,
};

/// The part of the job that found a row bad.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Finder {
    #[default]
    Input,
    Filter,
    Output,
}

/// One rejected record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Reject {
    pub(crate) place: Place,
    pub(crate) finder: Finder,
    pub(crate) column: Option<String>,
    pub(crate) bad: BadValue,
    /// Kept only for a rejects file.
    pub(crate) record: Option<Record>,
    pub(crate) verdict: Verdict,
    /// Each column that the input could not read, with the start of its value.
    pub(crate) misfits: Vec<(String, String)>,
    page: u32,
}

/// What a reject does to the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Verdict {
    /// It is skipped, within the job's limit.
    Skip,
    /// It stops the job, which has not asked to skip.
    Stop,
    /// It stops any job.
    Fatal,
}

impl fmt::Display for Reject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(f, "{}, column {column}: {}", self.place, self.bad),
            None => write!(f, "{}: {}", self.place, self.bad),
        }
    }
}

/// Collects the rows of one chunk that cannot be loaded.
#[derive(Debug, Default)]
pub struct Rejects {
    found: Vec<Reject>,
    keeps_records: bool,
    finder: Finder,
    skips: bool,
    stopped: bool,
    pages: u32,
    /// The sound records that the parser has left out.
    pub(crate) filtered: u64,
}

impl Rejects {
    pub(crate) fn new(keeps_records: bool) -> Self {
        Self { keeps_records, ..Self::default() }
    }

    /// Rejects the rows of `page` that have `faults`, and returns the rest.
    pub fn remove(&mut self, page: Page, mut faults: Faults) -> Page {
        if faults.is_empty() {
            return page;
        }
        let mut keep = BooleanBufferBuilder::new(page.rows());
        keep.append_n(page.rows(), true);
        faults.0.sort_by_key(|fault| fault.row);
        for faults in faults.0.chunk_by(|a, b| a.row == b.row) {
            let Fault { row, column, bad } = faults[0].clone();
            let read = faults.iter().filter(|_| self.finder == Finder::Input);
            let misfits = read.filter_map(|it| Some((it.column.clone()?, it.bad.value.clone())));
            let misfits = misfits.collect();
            keep.set_bit(row, false);
            let (origin, row) = (page.origin(), page.row_as_read(row));
            let (place, record) =
                (origin.place(row), self.keeps_records.then(|| origin.record(row)));
            let (finder, verdict) = (self.finder, self.verdict());
            self.add(Reject {
                place,
                finder,
                column,
                bad,
                record,
                verdict,
                misfits,
                page: page.ordinal,
            });
        }
        page.retain(&keep.finish())
    }

    /// How many rows have been rejected.
    pub fn count(&self) -> usize {
        self.found.len()
    }

    /// Rejects a record that belongs among the rows of the next page.
    pub(crate) fn malformed(&mut self, text: &Text, malformed: Malformed) {
        let Malformed { record, at, column, bad, fatal } = malformed;
        self.add(Reject {
            place: text.place(at),
            finder: Finder::Input,
            column,
            bad,
            record: (self.keeps_records && !fatal).then(|| text.record(record)),
            verdict: if fatal { Verdict::Fatal } else { self.verdict() },
            misfits: Vec::new(),
            page: self.pages,
        });
    }

    /// Gives a page that has just been read its position in the chunk.
    pub(crate) fn enter(&mut self, page: &mut Page) {
        page.ordinal = self.pages;
        self.pages += 1;
    }

    /// Says who is at work from now on, and whether the job skips what it finds.
    pub(crate) fn attribute(&mut self, finder: Finder, skips: bool) {
        (self.finder, self.skips) = (finder, skips);
    }

    /// Fails once a reject stops the job, so that the rest of the chunk is not read. The error
    /// that is reported is made from the reject, when its line is known.
    pub(crate) fn check(&self) -> Result<()> {
        if self.stopped { Err(Error::data("a record is bad")) } else { Ok(()) }
    }

    /// Drops the rejects that come after the last row of `page`.
    pub(crate) fn forget_after(&mut self, page: &Page) {
        let last = page.origin().place(page.row_as_read(page.rows() - 1));
        self.found
            .retain(|reject| (reject.page, reject.place.offset) < (page.ordinal, last.offset));
    }

    /// The rejects in input order, in a chunk that has `lines_before` it in its first file.
    pub(crate) fn into_ordered(mut self, lines_before: u64) -> Vec<Reject> {
        self.found.sort_by_key(|reject| (reject.page, reject.place.offset));
        for Reject { place, .. } in &mut self.found {
            if std::mem::take(&mut place.continued) {
                place.line += lines_before;
            }
        }
        self.found
    }

    fn verdict(&self) -> Verdict {
        if self.skips { Verdict::Skip } else { Verdict::Stop }
    }

    fn add(&mut self, reject: Reject) {
        self.stopped |= reject.verdict != Verdict::Skip;
        self.found.push(reject);
    }
}
