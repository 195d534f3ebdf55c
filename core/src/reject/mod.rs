//! Rows that cannot be loaded.
//!
//! A plugin lists a page's bad values as [`Faults`] and hands them to [`Rejects`], which takes the
//! rows out. Rejects travel with their chunk. Once its start is verified they go to the run's
//! ledger, which applies the job's policy and stages them for the rejects file.

mod carried;
mod chunk;
mod file;
mod ledger;
mod limit;
mod record;
mod value;

pub(crate) use carried::Carried;
pub use chunk::Rejects;
pub(crate) use chunk::{Finder, Reject, Verdict};
pub(crate) use file::RejectsFile;
pub use ledger::Rejected;
pub(crate) use ledger::{Account, Ledger, log_reasons};
pub(crate) use record::Record;
pub use value::{BadValue, Fault, Faults};
