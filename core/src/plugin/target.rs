//! The commit protocol, which outputs and file outputs share.

use std::{any::Any, path::Path};

use serde::{Deserialize, Serialize};

use super::{Data, Outline, Reading, Receipt, TableTarget};
use crate::{Error, Result, Schema, Session, durable};

/// Where rows end up. They are staged, out of sight, and then published together.
///
/// `holds`, `publish` and `cleanup` also settle an earlier run's transaction, whose job may have
/// differed. So they take every name from the plan, and only the way to connect from `self`. The
/// defaults suit a target that stages nothing.
pub trait Target: Send + Sync {
    /// What the target asks of the rest of the job.
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// The one file that it writes in place, if it does, which an input must not keep locked.
    fn file(&self) -> Option<String> {
        None
    }

    /// Whether some run would write or remove the file at this path or URL, so that none may keep its
    /// state, rejects or report there.
    fn writes(&self, path: &Path) -> bool {
        self.file().is_some_and(|file| durable::is_same_path(file.as_ref(), path))
    }

    /// The table that it is, if it is one of a database.
    fn table(&self) -> Option<&dyn TableTarget> {
        None
    }

    /// Checks the target and decides every name, and changes nothing. Staging names must follow
    /// from [`Session::id`], which a resumed run keeps.
    fn plan(&self, _session: &Session, _request: &OutputRequest<'_>) -> Result<Data> {
        Ok(Data::default())
    }

    /// Says what `plan` would create, replace or load, for `bulk check`.
    fn outline(
        &self,
        _session: &Session,
        _request: &OutputRequest<'_>,
        _plan: &Data,
    ) -> Result<Outline> {
        Ok(Outline::default())
    }

    /// Makes the staging place, or takes it over when resuming, and clears what dead runs left
    /// that has no journal. The plan is in the journal by now.
    fn begin(&self, _session: &Session, _plan: &Data) -> Result<Lease> {
        Ok(Lease::default())
    }

    /// Whether what `report` stands for is still staged, whole.
    fn holds(&self, _session: &Session, _plan: &Data, _report: &OutputReport) -> Result<bool> {
        Ok(true)
    }

    /// Makes the staged rows visible and durable. Publishing twice has the effect of once.
    ///
    /// A report's position is its output number, which after a resume may differ from the number
    /// that it was written under, unless the target is [`Needs::numbered`].
    fn publish(
        &self,
        _session: &Session,
        _plan: &Data,
        _reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        Ok(())
    }

    /// Names the finished outputs of a transaction that will not commit, before its
    /// [`cleanup`](Self::cleanup), for a target that cannot find them from the plan.
    fn discard(&self, _session: &Session, _plan: &Data, _reports: &[&OutputReport]) -> Result<()> {
        Ok(())
    }

    /// Removes whatever is still staged, published or not. It may be called before
    /// [`begin`](Self::begin), and more than once.
    fn cleanup(&self, _session: &Session, _plan: &Data) -> Result<()> {
        Ok(())
    }

    /// Clears what dead runs left that has no journal, as `begin` does, for `bulk cleanup`.
    fn sweep(&self, _session: &Session) -> Result<()> {
        Ok(())
    }
}

/// What a target asks of the rest of the job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// It is one stream, so tasks run one after another, and `min_output_tasks` has no effect.
    pub one_stream: bool,
    /// Rows show as they are written and cannot be taken back, so nothing is retried.
    pub direct: bool,
    /// Later rows replace earlier ones.
    pub order_matters: bool,
    /// The job says `allow_empty: true`, so a run that rejects every row may commit.
    pub allow_empty: bool,
    /// It does not count on JSON being compact, so an input may keep its spacing and its digits.
    pub json_as_written: bool,
    /// It is across a network, so many small tasks should run at once.
    pub remote: bool,
    /// What is staged can be published only under the number that it was written under.
    pub numbered: bool,
    /// How much input makes a good block.
    pub chunk_bytes: u64,
}

impl Default for Needs {
    fn default() -> Self {
        Self {
            one_stream: false,
            direct: false,
            order_matters: false,
            allow_empty: false,
            json_as_written: false,
            remote: false,
            numbered: false,
            chunk_bytes: 4 << 20,
        }
    }
}

/// What a target plans for.
#[derive(Clone, Copy, Debug)]
pub struct OutputRequest<'a> {
    /// The columns of every page.
    pub schema: &'a Schema,
    /// How many outputs there are, numbered from 0.
    pub outputs: usize,
    /// The input continues from an earlier run's cursor, so the target holds rows that this run
    /// will not bring again.
    pub continues: bool,
    /// The paths or URLs of the files that the run reads.
    pub sources: &'a [String],
    /// How the input reads.
    pub reading: Reading,
}

/// One finished output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputReport {
    /// The rows that it holds.
    pub rows: u64,
    /// What the plugin said when it finished.
    #[serde(flatten)]
    pub receipt: Receipt,
}

/// Why publishing failed.
#[derive(Clone, Debug)]
pub enum Unpublished {
    /// The target is as it was before the run, so the decision to commit is withdrawn.
    NotCommitted(Error),
    /// Some or all of it may show. Everything is kept, and the next run publishes again.
    Unknown(Error),
}

/// Something to hold until the transaction ends, such as the lock that shows other runs that the
/// staging place is in use.
#[derive(Default)]
pub struct Lease {
    _held: Option<Box<dyn Any + Send>>,
}

impl Lease {
    /// Drops `held` when the transaction ends.
    pub fn new(held: impl Any + Send) -> Self {
        Self { _held: Some(Box::new(held)) }
    }
}
