//! The transaction's end of the exchange with its workers.

use std::collections::BTreeSet;

use super::{Ending, Outcome, briefing::Briefing};
use crate::{
    Error, ErrorKind, Job, Result,
    exec::{CommitReport, Work},
    journal::Plan,
    plugin::{InputPlan, Needs},
    reject::Carried,
};

const REACH: &str = "Every worker must reach the job's paths and servers by the same names as this \
                     machine: use a shared file system or a bucket, or the local executor.";

/// Fails unless each task can run in another process, and run twice.
pub(crate) fn check_spreadable(input: &InputPlan, output: Needs) -> Result<()> {
    let why = if input.tasks.iter().any(|task| !task.repeatable) {
        "its input can be read only once and only here, as standard input, a pipe, a command and \
         a query with `after_select` can"
    } else if output.direct {
        "its output cannot take rows back, as `stdout`, a pipe, a command and the direct modes \
         cannot, so a task that is run twice would repeat them"
    } else {
        return Ok(());
    };
    Err(Error::config(format_args!(
        "this job cannot be spread over workers: {why}; run it with `exec.type: local`"
    )))
}

/// Takes the outcomes that workers send, in any order and any number of times.
pub struct Dispatch<'a> {
    work: &'a Work<'a>,
    job: &'a Job,
    plan: &'a Plan,
    /// The tasks that have no outcome.
    waiting: BTreeSet<usize>,
    /// The earliest task that has failed.
    failure: Option<(usize, Error)>,
}

impl<'a> Dispatch<'a> {
    /// Starts to wait for the pending tasks of `work`.
    pub fn new(work: &'a Work<'a>) -> Result<Self> {
        let origin = work.origin.filter(|_| work.session.is_spread());
        let (job, plan) =
            origin.ok_or_else(|| Error::bug("the executor has not said that it spreads tasks"))?;
        Ok(Self { work, job, plan, waiting: work.pending.iter().copied().collect(), failure: None })
    }

    /// The first line for each worker. It holds the job's secrets, so it must reach no command line,
    /// setting or log.
    pub fn briefing(&self) -> Result<String> {
        serde_json::to_string(&Briefing::new(self.work.session, self.job, self.plan))
            .map_err(Error::bug)
    }

    /// Takes a line from a worker. A finished task goes on to the journal at once.
    pub fn receive(&mut self, line: &str) -> Result<()> {
        let Outcome { task, ending, rejects } = serde_json::from_str(line).map_err(|why| {
            Error::bug(format_args!("a worker's answer is not understood: {why}"))
        })?;
        if !self.waiting.remove(&task) {
            tracing::debug!("task {task} has run again, which does not count");
        } else if let Err(error) = self.enter(task, ending, &rejects)
            && self.failure.as_ref().is_none_or(|(first, _)| task < *first)
        {
            self.failure = Some((task, error));
        }
        Ok(())
    }

    /// Whether no outcome that is still to come could change the result. After a failure that is so
    /// once the earlier tasks have ended, since an error of theirs would come first.
    pub fn is_settled(&self) -> bool {
        let failed = self.failure.as_ref().map_or(usize::MAX, |(task, _)| *task);
        self.waiting.first().is_none_or(|&first| first > failed)
    }

    /// The error of the earliest task that has failed, if any has.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), |(_, error)| Err(error))
    }

    fn enter(&self, task: usize, ending: Ending, rejects: &Carried) -> Result<()> {
        let work = self.work;
        work.ledger.take_over(task, rejects)?;
        match ending {
            Ending::Finished(report) => {
                let rejects = work.ledger.stage(task, rejects, report.rejects)?;
                work.progress.advance(work.tasks[task].bytes.unwrap_or(0), report.rows.read);
                work.finished(CommitReport { rejects, ..report });
                Ok(())
            }
            Ending::Failed { error, unseen } => Err(self.explain(task, error, &unseen)?),
        }
    }

    /// Tells input that has gone or changed from input that was never in the worker's sight.
    fn explain(&self, task: usize, error: Error, unseen: &[String]) -> Result<Error> {
        if !unseen.is_empty() {
            let unlisted = InputPlan { sources: Vec::new(), ..self.plan.input.clone() };
            let gone =
                self.job.input.gone(self.work.session, &unlisted, &[&self.work.tasks[task]])?;
            return Ok(match unseen.iter().find(|name| !gone.contains(name)) {
                Some(name) => Error::config(format_args!(
                    "a worker cannot see {name}, or sees another file by that name\n{REACH}"
                )),
                None => error,
            });
        }
        Ok(match error.kind() {
            ErrorKind::Config | ErrorKind::Temporary => {
                error.note(format_args!("That was on a worker. {REACH}"))
            }
            _ => error,
        })
    }
}
