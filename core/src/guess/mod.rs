//! Completes a job's `in` from a look at its files.
//!
//! [`Guess::new`] opens some of the files and peels off the decoders that claim their first bytes.
//! It then asks the registry's parsers, each through the [`Guesser`] that it declares, to fill in a
//! [`Draft`] of its options. A parser only finds the cells: their types and spellings are worked
//! out here, by [`Draft::set_columns`]. Last, the real parser reads the files with those options.
//!
//! A guessed job keeps watch over the rows that were not sampled: a value that its column would
//! change, or that has no column, is a bad value. A [`Seed`] then widens the column and runs again.

mod cells;
mod charset;
mod check;
mod column;
mod draft;
mod edit;
mod judge;
mod look;
mod number;
mod sample;
mod seed;
mod survey;
#[cfg(test)]
mod tests;
mod time;
mod totals;
mod trial;

use std::path::Path;

pub use column::{Field, Habits, Holds, MAX_COLUMNS};
pub use draft::Draft;
pub use look::Look;
pub use sample::{Excerpt, Sample};
pub use seed::Seed;
use serde_json::{Map, Value, json};
pub use totals::{Sum, is_total_label};
pub(crate) use trial::Trial;

use self::draft::Hints;
use crate::{
    Error, JobFile, Registry, Result, Session,
    config::{Node, read_text},
    durable,
    job::FileInput,
    panic::guard,
    plugin::{Content, FileEntry},
};

/// How a parser guesses its options. It is named by `guess = ...` in `#[bulk_plugin]`.
///
/// A parser that claims magic bytes and needs no options can do without.
#[derive(Clone, Copy, Debug)]
pub enum Guesser {
    /// For a format that is not text. It is asked before the decoders, since it may be an archive.
    File {
        /// Whether a file that starts with these bytes is in the format.
        recognizes: fn(&[u8]) -> bool,
        /// Fills in the options for the first file.
        guess: fn(Content, &mut Draft) -> Result<()>,
    },
    /// For text with a syntax of its own.
    Text {
        /// Whether the files are in the format.
        recognizes: fn(&Sample) -> bool,
        /// Fills in the options.
        guess: fn(&Sample, &mut Draft) -> Result<()>,
    },
    /// For text that no other parser recognizes.
    AnyText(fn(&Sample, &mut Draft) -> Result<()>),
}

/// A seed job, completed.
pub struct Guess {
    /// The seed with its decoders and parser filled in.
    pub job: JobFile,
    /// What a person should look at: columns that could be read in two ways, and the like.
    pub doubts: Vec<String>,
    /// The files that it was made from, and whether all of each was seen.
    files: Vec<(FileEntry, bool)>,
}

impl Guess {
    /// Completes `seed`, and keeps all that it sets. An input that has no files needs no guess.
    pub fn new(seed: &JobFile, registry: &Registry, session: &Session) -> Result<Self> {
        let mut guess = Self::untried(seed, &Hints::default(), registry, session)?;
        guess.try_out(registry, session)?;
        Ok(guess)
    }

    /// Reads the files that the guess was made from, and tells of a record that would stop a run.
    fn try_out(&mut self, registry: &Registry, session: &Session) -> Result<()> {
        if !self.files.is_empty() {
            let session = &Session { preview: true, ..session.clone() };
            self.doubts.extend(check::first_fault(&self.job, &self.files, registry, session)?);
        }
        Ok(())
    }

    fn untried(
        seed: &JobFile,
        hints: &Hints,
        registry: &Registry,
        session: &Session,
    ) -> Result<Self> {
        let retyped = hints.given.first().map(|(name, _)| name.clone());
        let nothing_to_retype = |name: String| {
            Err(Error::config(format_args!(
                "the input has types of its own, so none can be given to {name:?}; use a \
                 `typecast` filter"
            )))
        };
        let Some(input) = FileInput::load(seed, registry)? else {
            let guess = Self { job: seed.clone(), doubts: Vec::new(), files: Vec::new() };
            return retyped.map_or(Ok(guess), nothing_to_retype);
        };
        let session = &Session { preview: true, ..session.clone() };
        let found = guard(|| survey::run(seed, hints, &input, registry, session))?;
        let (options, doubts) = found.draft.finish();
        if let Some(name) = retyped.filter(|_| !options.contains_key("columns")) {
            return nothing_to_retype(name);
        }
        let mut added = Map::new();
        if !found.decoders.is_empty() {
            let kept = input.decoders.iter().map(|_| json!({}));
            let new = found.decoders.iter().map(|name| json!({"type": name}));
            added.insert("decoders".into(), kept.chain(new).collect());
        }
        added.insert("parser".into(), Value::Object(options));
        let job = seed.merged(&Node::from_json("guess", &json!({"in": added})))?;
        Ok(Self { job, doubts, files: found.files })
    }

    /// The text of the job, to be saved as `target` or else shown. It is the text of the file
    /// `seed` with the guessed options added, so comments, anchors and variables stay as they are.
    pub fn text(&self, seed: &Path, target: Option<&Path>) -> Result<String> {
        let name = |path: &Path| path.display().to_string();
        edit::complete(&name(seed), &read_text(seed)?, &self.job, target.map(name).as_deref())
    }

    /// Writes the job's [text](Self::text) to `target`. A new file is as private as the seed, whose
    /// secrets it has.
    pub fn save(&self, seed: &Path, target: &Path) -> Result<()> {
        durable::replace_within(target, self.text(seed, Some(target))?.as_bytes(), self.job.mode)
            .map_err(|why| Error::io(format_args!("cannot write {}", target.display()), why))
    }
}
