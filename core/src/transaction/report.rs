//! What a run says of itself when it ends.

use std::path::Path;

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::own_files::holds_other_than;
use crate::{
    Cancel, Error, ErrorKind, JobFile, Result,
    exec::{CommitReport, Rows},
    journal::{Decision, StateStore, Stores},
};

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The rows are in the target.
    Committed,
    /// An error stopped it.
    #[default]
    Failed,
    /// It was cancelled.
    Interrupted,
}

/// The bytes that the tasks read and wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Bytes {
    /// The size of the input, as it is stored.
    pub read: u64,
    /// The size of the output, as it is stored.
    pub written: u64,
}

/// The outcome of a run, on success and on failure.
///
/// The counts are those of `tasks`: every task of a committed transaction, whichever run did it, and
/// after a failure the finished tasks that are kept for the next run.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    /// How it ended.
    pub status: Status,
    /// Why it did not commit.
    #[serde(serialize_with = "error")]
    pub error: Option<Error>,
    /// The transaction's id, once it has one.
    pub transaction: Option<String>,
    /// What became of the rows.
    pub rows: Rows,
    /// What was read and written.
    pub bytes: Bytes,
    /// When the run began, in RFC 3339.
    pub started_at: String,
    /// How long it took.
    pub seconds: f64,
    /// Each finished task's commit report.
    pub tasks: Vec<CommitReport>,
    /// Where the next run starts, without what bulk alone remembers.
    pub config_diff: Option<serde_json::Value>,
    /// The rows of an earlier run's transaction, which this run completed before doing its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_rows: Option<Rows>,
    /// In a job of many tables, the outcome of each. The counts above are then their sums.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<TableReport>,
    /// Whether the run was refused because the report's file has another use.
    #[serde(skip)]
    pub(crate) is_misplaced: bool,
}

/// The outcome of one table among many.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TableReport {
    /// Its name in the source.
    pub table: String,
    /// What the source has besides the rows and the primary key, such as `2 indexes`.
    pub not_copied: Vec<String>,
    /// Whether an unfinished run had committed it, which left this one nothing to load.
    pub by_earlier_run: bool,
    /// What its transaction says.
    #[serde(flatten)]
    pub report: Report,
}

impl Report {
    /// What its file starts with.
    pub(super) const START: &str = "{\n  \"status\":";

    /// The report of a run that `error` stopped before it began.
    pub fn failed(error: Error) -> Self {
        let mut report = Self::starting();
        report.end(Err(error));
        report
    }

    /// Writes the report as JSON, replacing the file in one step. The way to connect to a URL may
    /// come from the `job`.
    ///
    /// It leaves alone a file that has another use in the run. If the run failed before it began,
    /// that is unknown, so it replaces only an earlier report.
    pub fn write(&self, path: &Path, job: Option<&JobFile>) -> Result<()> {
        let has_begun = self.transaction.is_some() || !self.tables.is_empty();
        if self.is_misplaced {
            return Ok(());
        } else if !has_begun && holds_other_than(Self::START, path) {
            return Err(Error::config(format_args!(
                "{} is not a report, so it is left as it is",
                path.display()
            )));
        }
        let json = serde_json::to_string_pretty(self).map_err(Error::bug)? + "\n";
        Stores::new(job, &Cancel::default()).replace(path, json.as_bytes())
    }

    pub(super) fn starting() -> Self {
        Self { started_at: format!("{:.3}", jiff::Timestamp::now()), ..Self::default() }
    }

    pub(super) fn count(&mut self, transaction: &str, tasks: Vec<CommitReport>) {
        let outputs = tasks.iter().flat_map(|task| &task.outputs);
        self.transaction = Some(transaction.to_owned());
        self.rows = tasks.iter().map(|task| task.rows).sum();
        self.bytes = Bytes {
            read: tasks.iter().map(|task| task.input.bytes).sum(),
            written: outputs.map(|output| output.receipt.bytes).sum(),
        };
        self.tasks = tasks;
        self.config_diff = None;
    }

    pub(super) fn count_committed(&mut self, transaction: &str, decision: &Decision) {
        self.count(transaction, decision.reports.clone());
        self.config_diff = Some(super::diff::options(&decision.diff));
    }

    pub(super) fn count_tables(&mut self, tables: Vec<TableReport>) {
        for TableReport { report, .. } in &tables {
            self.rows += report.rows;
            self.bytes.read += report.bytes.read;
            self.bytes.written += report.bytes.written;
        }
        self.tables = tables;
    }

    /// Takes what has been counted for an earlier run's, and starts again from nothing.
    pub(super) fn set_aside(&mut self) {
        let started_at = std::mem::take(&mut self.started_at);
        let (earlier_rows, is_misplaced) = (Some(self.rows), self.is_misplaced);
        *self = Self { earlier_rows, started_at, is_misplaced, ..Self::default() };
    }

    pub(super) fn end(&mut self, outcome: Result<()>) {
        self.error = outcome.err();
        self.status = match self.error.as_ref().map(Error::kind) {
            None => Status::Committed,
            Some(ErrorKind::Interrupted) => Status::Interrupted,
            Some(_) => Status::Failed,
        };
    }
}

fn error<S: Serializer>(error: &Option<Error>, serializer: S) -> Result<S::Ok, S::Error> {
    let Some(error) = error else { return serializer.serialize_none() };
    let mut fields = serializer.serialize_struct("Error", 3)?;
    fields.serialize_field("kind", &error.kind())?;
    fields.serialize_field("stage", &error.stage())?;
    fields.serialize_field("message", error.message())?;
    fields.end()
}
