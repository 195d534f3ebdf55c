//! The `exec` section of a job.

use std::{path::PathBuf, time::Duration};

use crate::{
    PluginTask, RetryPolicy,
    config::{FromText, Ignored},
    page::Timestamp,
};

/// The options of `exec` that hold for any executor.
#[derive(PluginTask)]
pub struct ExecOptions {
    /// The most threads that compute at once. By default, the number of cores.
    #[task(range = 1..=4096)]
    pub max_threads: Option<usize>,
    /// Splits the rows over at least this many outputs. By default there is one for each input task.
    #[task(range = 0..=100_000)]
    pub min_output_tasks: Option<usize>,
    /// The time that plugins take as the start of the run, such as `2024-01-02 03:04:05 UTC`.
    pub transaction_time: Option<TransactionTime>,
    /// How many bad records may be skipped: a count, or `unlimited`. By default the first one stops
    /// the job.
    pub max_rejects: Option<MaxRejects>,
    /// A file for the skipped records, as JSON Lines.
    pub rejects_path: Option<PathBuf>,
    /// How many times a request, a task or the job is tried again after a temporary error.
    #[task(default = 3)]
    pub retry_limit: u32,
    /// The wait before the first retry. It doubles each time.
    #[task(default = "500ms")]
    pub retry_wait: Duration,
    /// The longest wait before a retry.
    #[task(default = "30m")]
    pub max_retry_wait: Duration,
    /// Has no effect.
    #[task(default)]
    pub page_size: Ignored,
    /// Has no effect.
    #[task(default)]
    pub preview_sample_buffer_bytes: Ignored,
    /// Has no effect.
    #[task(default)]
    pub guess_sample_buffer_bytes: Ignored,
    /// Every plugin in the build guesses, so only `csv_all_strings` has an effect: it makes `bulk guess`
    /// type every column as a string.
    #[task(default)]
    pub guess_plugins: Vec<String>,
    /// Plugins that `bulk guess` does not ask.
    #[task(default)]
    pub exclude_guess_plugins: Vec<String>,
}

impl ExecOptions {
    /// How many outputs each of so many tasks has.
    pub(crate) fn outputs_per_task(&self, tasks: usize) -> usize {
        self.min_output_tasks.unwrap_or(1).div_ceil(tasks.max(1)).max(1)
    }

    pub(crate) fn retry_policy(&self) -> RetryPolicy {
        RetryPolicy {
            limit: self.retry_limit,
            first_wait: self.retry_wait,
            max_wait: self.max_retry_wait,
        }
    }
}

/// How many bad records a job may skip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxRejects(pub u64);

impl FromText for MaxRejects {
    const EXPECTED: &str = "a count, or `unlimited`";

    fn from_text(text: &str) -> Result<Self, String> {
        match text {
            "unlimited" => Ok(Self(u64::MAX)),
            _ => text.replace('_', "").parse().map(Self).map_err(|_| expected::<Self>()),
        }
    }
}

/// An instant that a job spells in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TransactionTime(pub Timestamp);

impl FromText for TransactionTime {
    const EXPECTED: &str = "a time such as `2024-01-02 03:04:05 UTC`";

    fn from_text(text: &str) -> Result<Self, String> {
        let instant = text.strip_suffix(" UTC").and_then(|time| {
            let instant: jiff::Timestamp = format!("{time}Z").parse().ok()?;
            Timestamp::from_nanos(instant.as_nanosecond())
        });
        instant.map(Self).ok_or_else(expected::<Self>)
    }
}

fn expected<T: FromText>() -> String {
    format!("expected {}", T::EXPECTED)
}
