//! The suites for what stands between the input and the output.

use std::{fs, iter};

use super::{holds, publish_twice, survives, tasks, trial_of, with_bad_row};
use crate::testing::{Table, Trial, stand_ins::CHUNK_ROWS};

/// Checks a filter that makes `expected` of `input`.
///
/// - With no rows it has the same columns.
/// - Nulls, and a value of any type in any column, give rows or a clear error, and never a panic.
/// - Many pages give the same rows on one thread as on all.
/// - Committing twice has the effect of once.
pub fn filter(options: &str, input: &Table, expected: &Table) {
    let trial = |table: &Table| Trial::rows(table).filter(options);
    assert_eq!(&trial(input).run().table(), expected, "filtering the rows");
    assert_eq!(trial(&input.with_rows([])).run().table(), expected.with_rows([]), "with no rows");

    let nulls = input.with_rows([vec![None; input.schema().len()]]);
    survives("a row of nulls", &trial(&nulls).run());
    let sample = Table::every_type();
    for column in &sample.schema()[1..] {
        let values = sample.select(iter::repeat_n(column.name.as_str(), input.schema().len()));
        let renamed = values.renamed(input.schema());
        survives(&format!("columns of type {}", column.ty), &trial(&renamed).run());
    }

    let many = input.with_rows(input.rows().iter().cycle().take(5 * CHUNK_ROWS).cloned());
    let alone = trial(&many).set("exec.max_threads", "1").run().table();
    holds("all threads give the rows that one does", &trial(&many).run().table(), &alone);
    holds("committing twice", &publish_twice(trial(input)).table(), expected);
}

/// Checks an executor that can run this test's own plugins.
///
/// - It runs no task, and each of several once.
/// - Of several tasks that fail, it reports the first in input order.
/// - After a failure, the next run has every row once.
/// - Committing twice has the effect of once.
pub fn executor(options: &str) {
    let trial = |tables: &[Table]| trial_of(tables).set("exec", options);
    let (tasks, all) = (tasks(), Table::join(tasks()));
    assert_eq!(trial(&[]).run().committed().report.tasks, [], "with no tasks");
    holds("each task runs once", &trial(&tasks).run().table(), &all);

    let [first, empty, last] = &tasks;
    let failing = trial(&[empty.clone(), with_bad_row(first), with_bad_row(last)]);
    let failed = failing.run();
    let error = failed.report.error.expect("a task that fails fails the run");
    assert!(error.message().contains("000001"), "the error is not the first task's: {error}");
    assert!(failed.files.is_empty(), "a failed run publishes nothing");
    for (name, table) in [("in/000001", first), ("in/000002", last)] {
        fs::write(failing.path(name), table.to_string()).expect("a file");
    }
    holds("a resumed run has each row once", &failing.run().table(), &all);
    holds("committing twice", &publish_twice(trial(&tasks)).table(), &all);
}
