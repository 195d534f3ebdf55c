//! Inputs: a plan of tasks, each cut into chunks that are read on all cores.

use serde::{Deserialize, Serialize};

use super::{Data, Diff, Outline, Receipt, TableSource};
use crate::{
    Result, Schema, Session,
    page::Page,
    reject::{Faults, Rejects},
    tables::Selection,
};

/// A source of rows.
pub trait InputPlugin: Send + Sync {
    /// Fixes the schema and the tasks, and changes nothing.
    ///
    /// A resumed run plans again, and keeps a finished task only if the new plan has an equal one.
    fn plan(&self, session: &Session, request: &InputRequest<'_>) -> Result<InputPlan>;

    /// Says what `plan` reads, for `bulk check`.
    fn outline(&self, _plan: &InputPlan) -> Result<Outline> {
        Ok(Outline::default())
    }

    /// Names what an earlier run's `finished` tasks read that neither `plan` nor a later run can
    /// read again. A resumed run stops rather than drop those rows.
    fn gone(
        &self,
        _session: &Session,
        _plan: &InputPlan,
        _finished: &[&InputTask],
    ) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Gets ready to read the tasks of `plan`, once in each process that runs some.
    fn open(&self, session: &Session, plan: &InputPlan) -> Result<Box<dyn Input>>;

    /// Where the next run starts: a pure function of the plan and each task's receipt.
    fn next_diff(&self, _plan: &InputPlan, _receipts: &[&Receipt]) -> Result<Diff> {
        Ok(Diff::default())
    }

    /// Called once the output has published. After a crash it may be called again.
    fn commit(&self, _session: &Session, _plan: &InputPlan) -> Result<()> {
        Ok(())
    }

    /// Lets go of what the plan holds, whether or not it committed. It may be called again.
    fn cleanup(&self, _session: &Session, _plan: &InputPlan) -> Result<()> {
        Ok(())
    }

    /// The local files that the options select, also those that the cursor has passed. A run asks
    /// before it overwrites a file that it did not write.
    fn local_files(&self, _session: &Session) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The job's `tables`, if it has that option, and where they are.
    fn tables(&self) -> Option<(&Selection, &dyn TableSource)> {
        None
    }

    /// Whether the job says `stop_on_invalid_record: false` for this plugin.
    fn skips_invalid(&self) -> bool {
        false
    }
}

/// What the transaction asks of an input's plan.
#[derive(Clone, Copy, Debug)]
pub struct InputRequest<'a> {
    /// The last run's [`Diff::memory`].
    pub memory: &'a Data,
    /// Whether this run's [`Diff::memory`] will be kept.
    pub remember: bool,
    /// The output is one stream, so one task is best.
    pub one_task: bool,
    /// Later rows replace earlier ones in the output, so late data could overwrite newer data.
    pub order_matters: bool,
    /// The one file that the output writes in place, by [`Target::file`](super::Target::file).
    pub target_file: Option<&'a str>,
    /// Pages go unfiltered to an output that [takes JSON as written](super::Needs::json_as_written).
    pub json_as_written: bool,
}

impl<'a> InputRequest<'a> {
    /// The request of a preview or a guess, which has no output and remembers nothing.
    pub(crate) fn first_look(memory: &'a Data) -> Self {
        Self {
            memory,
            remember: false,
            one_task: true,
            order_matters: false,
            target_file: None,
            json_as_written: false,
        }
    }
}

/// The schema and the tasks of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputPlan {
    /// The columns of every page.
    pub schema: Schema,
    /// The units of commit, resume and distribution, in input order.
    pub tasks: Vec<InputTask>,
    /// Whether the diff makes the next run start where this one ends.
    pub has_cursor: bool,
    /// The plugin's own part.
    pub data: Data,
    /// The paths or URLs of the files that are read, which the output must not remove.
    #[serde(skip)]
    pub sources: Vec<String>,
    /// What else the output has to mind.
    #[serde(skip)]
    pub reading: Reading,
}

/// How an input reads, as far as that bears on the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Its cursor follows rows rather than files, so a run brings only part of a whole.
    pub follows_rows: bool,
    /// It holds locks until the output has published, so the output must not wait for them.
    pub holds_locks: bool,
}

/// A part of the input that succeeds or fails as a whole: a file, a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputTask {
    /// The size, if it is known, in the unit of [`Chunk::size`].
    pub bytes: Option<u64>,
    /// Whether it can be read again. If not, it is never retried or resumed.
    pub repeatable: bool,
    /// What to read, and which version of it. A run that completes an earlier one's commit goes on
    /// only if its tasks differ, so input that is new in every run has something unique here.
    pub data: Data,
}

/// An opened input.
pub trait Input: Send + Sync {
    /// Starts reading `task`, in chunks of about `chunk_bytes`. The cuts must depend on the input
    /// and `chunk_bytes` alone.
    fn cut(&self, session: &Session, task: &InputTask, chunk_bytes: u64)
    -> Result<Box<dyn Cutter>>;

    /// Whether a small task mostly waits for a network, so that many should run at once.
    fn is_remote(&self) -> bool {
        false
    }
}

/// Cuts one task into chunks, on a thread of its own.
pub trait Cutter: Send {
    /// Does the waiting for the next chunk that takes little memory. It comes before each
    /// [`next`](Self::next), while the chunk does not yet count among those in flight.
    fn prepare(&mut self) -> Result<()> {
        Ok(())
    }

    /// The next chunk, or `None` at the end.
    fn next(&mut self) -> Result<Option<Box<dyn Chunk>>>;

    /// Called when every chunk has been read.
    fn finish(self: Box<Self>) -> Result<Receipt>;
}

/// The chunks of something that needs no receipt.
pub type Chunks = Box<dyn Iterator<Item = Result<Box<dyn Chunk>>> + Send>;

/// The unit of parallel work: a range to read, or bytes already read.
pub trait Chunk: Send {
    /// How much of [`InputTask::bytes`] this chunk stands for.
    fn size(&self) -> u64;

    /// Pushes the rows, in pages small enough to stay in cache.
    ///
    /// It is first called with nothing `before` it, on the guess that it starts at a record. If the
    /// chunk before it leaves a [`Seam::rest`], the result is thrown away and it is called again
    /// with that. Inputs that always cut between records ignore `before` and return no seam.
    fn read(&mut self, before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam>;

    /// Adds the chunk's text to `before` unread, and says whether it could. The next chunk is then
    /// read with all of that before it.
    fn postpone(&mut self, _before: &mut Vec<u8>) -> bool {
        false
    }
}

/// How a chunk of text ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Seam {
    /// The start of a record that ends in a later chunk.
    pub rest: Vec<u8>,
    /// The lines before `rest`: from the start of the file, or of the chunk if `continued`.
    pub lines: u64,
    /// Whether the file that the chunk ends in began in an earlier chunk.
    pub continued: bool,
}

impl Seam {
    /// The lines before `rest` in its file, if the chunk began after `lines`.
    pub(crate) fn lines_after(&self, lines: u64) -> u64 {
        self.lines + if self.continued { lines } else { 0 }
    }
}

/// Takes a chunk's pages on to the filters and the output.
pub struct PageSink<'a> {
    pub(crate) rejects: &'a mut Rejects,
    pub(crate) next: &'a mut dyn FnMut(Page, &mut Rejects) -> Result<()>,
}

impl PageSink<'_> {
    /// Rejects the rows that have `faults`, and passes on the rest. An error means that the chunk
    /// should stop, and is to be returned as it is.
    pub fn push(&mut self, mut page: Page, faults: Faults) -> Result<()> {
        self.rejects.enter(&mut page);
        let page = self.rejects.remove(page, faults);
        (self.next)(page, self.rejects)?;
        self.rejects.check()
    }
}
