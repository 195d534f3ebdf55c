//! Errors, which say what went wrong, at which stage, and whether trying again can help.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// The result of anything in bulk that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a person or a scheduler should do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The job must change: an option, a plugin, credentials, a missing folder or table.
    Config,
    /// The data must change: a bad record, or a value that the target refuses.
    Data,
    /// The same run may succeed later. This is the only kind that is retried.
    Temporary,
    /// bulk or a plugin broke one of its own rules.
    Bug,
    /// The run was cancelled.
    Interrupted,
}

/// The ten stages of a transaction, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Stage {
    /// The input fixes its schema and tasks.
    InputBegin,
    /// Each filter derives its schema.
    FilterBegin,
    /// The number of outputs is chosen.
    ExecutorBegin,
    /// The output plans and prepares.
    OutputBegin,
    /// The tasks run.
    Run,
    /// The output publishes.
    OutputCommit,
    /// The executor commits.
    ExecutorCommit,
    /// The filters commit, last to first.
    FilterCommit,
    /// The input commits and the config diff is replaced.
    InputCommit,
    /// What was staged is removed.
    Cleanup,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The least that has to be repeated to get past an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Repeat {
    /// Whatever failed: a request, a task.
    Step,
    /// The job, from its plan.
    Job,
    /// Nothing in this run can.
    Nothing,
}

/// A failure, as one sentence that a user can act on: where, what, and what to change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    stage: Option<Stage>,
    message: String,
    repeat: Repeat,
}

impl Error {
    /// An error of any kind.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let repeat = if kind == ErrorKind::Temporary { Repeat::Step } else { Repeat::Nothing };
        Self { kind, stage: None, message: message.to_string(), repeat }
    }

    /// An error of kind [`ErrorKind::Config`].
    pub fn config(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// An error of kind [`ErrorKind::Data`].
    pub fn data(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    /// An error of kind [`ErrorKind::Temporary`].
    pub fn temporary(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Temporary, message)
    }

    /// A temporary error that only a new plan gets past, such as a file that has changed since it
    /// was listed.
    pub fn outdated(message: impl fmt::Display) -> Self {
        Self { repeat: Repeat::Job, ..Self::temporary(message) }
    }

    /// An error of kind [`ErrorKind::Bug`].
    pub fn bug(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Bug, message)
    }

    /// A failed system call, where `action` reads like "cannot read data/a.csv".
    ///
    /// A path that is wrong or forbidden is a config error, and all else is temporary. An `Error`
    /// that travelled through a reader or writer as an [`io::Error`] comes out unchanged.
    pub fn io(action: impl fmt::Display, error: io::Error) -> Self {
        use io::ErrorKind::*;
        error.downcast::<Self>().unwrap_or_else(|error| {
            let kind = match error.kind() {
                NotFound | PermissionDenied | NotADirectory | IsADirectory | AlreadyExists
                | ReadOnlyFilesystem | InvalidFilename | InvalidInput => ErrorKind::Config,
                _ => ErrorKind::Temporary,
            };
            Self::new(kind, format_args!("{action}: {error}"))
        })
    }

    /// What to do about it.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The stage that failed, if the transaction had begun.
    pub fn stage(&self) -> Option<Stage> {
        self.stage
    }

    /// The message, without the stage.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Puts a place before the message: `place: message`.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Adds a line after the message.
    #[must_use]
    pub fn note(mut self, note: impl fmt::Display) -> Self {
        self.message = format!("{}\n{note}", self.message);
        self
    }

    /// The same error in other words.
    #[must_use]
    pub fn with_message(self, message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), ..self }
    }

    /// The same error, which this run does not retry.
    #[must_use]
    pub fn never_retried(self) -> Self {
        Self { repeat: Repeat::Nothing, ..self }
    }

    pub(crate) fn repeat(&self) -> Repeat {
        self.repeat
    }

    /// Records the stage, unless an earlier one is recorded.
    #[must_use]
    pub(crate) fn during(mut self, stage: Stage) -> Self {
        self.stage.get_or_insert(stage);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Lets an `Error` pass through [`io::Read`] and [`io::Write`]; [`Error::io`] takes it out again.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        io::Error::other(error)
    }
}
