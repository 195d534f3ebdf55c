//! What core expects of each kind of plugin, as a suite for each.
//!
//! A suite is a function to call from a test. It panics with the clause that the plugin breaks.
//!
//! Suites for plugins that write take a function that reads back what was written, with other code
//! than the plugin's. The rows have the columns of [`Table::every_type`]. The function returns `id`
//! and whichever other columns it can, and their cells are compared as text.

mod reading;
mod running;
mod writing;

pub use reading::{decoder, file_input, input, parser};
pub use running::{executor, filter};
pub use writing::{encoder, file_output, formatter, output};

use super::{Outcome, Table, Trial, stand_ins::CHUNK_ROWS};
use crate::{ErrorKind, Stage};

/// Three tasks with every type and unique ids: one of several chunks, one empty and one small.
fn tasks() -> [Table; 3] {
    let sample = Table::every_type();
    let row = |id: usize| {
        let mut row = sample.rows()[id % sample.rows().len()].clone();
        row[0] = Some(id.to_string());
        row
    };
    let many = 5 * CHUNK_ROWS / 2;
    [0..many, 0..0, many..many + 5].map(|ids| sample.with_rows(ids.map(row)))
}

fn trial_of(tasks: &[Table]) -> Trial {
    Trial::files(tasks.iter().map(Table::to_string))
}

/// `table` with one more row, none of whose cells is a number.
fn with_bad_row(table: &Table) -> Table {
    let bad = vec![Some("bad".to_owned()); table.schema().len()];
    Table::join([table.clone(), table.with_rows([bad])])
}

/// Runs a trial so that it fails just after publishing, and then again, which publishes again.
fn publish_twice(trial: Trial) -> Outcome {
    let filters = trial.job.root().get("filters").and_then(|it| it.items()).map_or(0, <[_]>::len);
    let trial = trial.filter("{type: test_fault, at: published}");
    let error = trial.run().report.error.expect("the stand-in fails the run");
    assert_eq!(error.stage(), Some(Stage::FilterCommit), "the run failed too early: {error}");
    trial.set(&format!("filters[{filters}].at"), "null").run()
}

/// Asserts that `found` has the rows of `expected`, in those columns that it has.
#[track_caller]
fn holds(clause: &str, found: &Table, expected: &Table) {
    if expected.rows().is_empty() {
        return assert!(found.rows().is_empty(), "{clause}: found {:?}", found.rows()[0]);
    }
    let expected = expected.select(found.schema().iter().map(|column| column.name.as_str()));
    let difference =
        std::iter::zip(found.rows(), expected.rows()).find(|(one, other)| one != other);
    if let Some((found, expected)) = difference {
        panic!("{clause}:\n   found {found:?}\nexpected {expected:?}");
    }
    assert_eq!(found.rows().len(), expected.rows().len(), "{clause}: the number of rows");
}

/// Asserts that a run which may fail has not done so with a panic.
#[track_caller]
fn survives(clause: &str, outcome: &Outcome) {
    if let Some(error) = outcome.report.error.as_ref().filter(|it| it.kind() == ErrorKind::Bug) {
        panic!("{clause} must give rows or a clear error, not: {error}");
    }
}
