//! The suites for plugins that write.

use std::{fs, path::Path};

use tempfile::TempDir;

use super::{holds, publish_twice, tasks, trial_of, with_bad_row};
use crate::{
    Job,
    durable::STAGING_PREFIX,
    testing::{
        Table, Trial,
        trial::{registry, table_of},
    },
};

/// Checks an output. For each clause, `place` gets a new folder and returns the options of an empty
/// target, there or elsewhere. `read` gets that folder, and returns the target's rows by `id`.
///
/// - It takes no rows, and several tasks with every type and nulls.
/// - Unless it is [direct](crate::plugin::Needs::direct), a failed run shows no row, and the run
///   that resumes it has each row once.
/// - Publishing twice has the effect of once.
/// - A finished run leaves nothing staged in the folder.
pub fn output(place: impl Fn(&Path) -> String, read: impl Fn(&Path) -> Table) {
    check_output(&|trial, folder| trial.output(&place(folder)), &read);
}

/// Checks a file output as an [`output`]. Its options have no formatter, and `read` returns the
/// files that show, in order. [`files_in`](crate::testing::files_in) does that for a local folder.
pub fn file_output(place: impl Fn(&Path) -> String, read: impl Fn(&Path) -> Vec<Vec<u8>>) {
    check_output(
        &|trial, folder| trial.output(&place(folder)).formatter("{type: test_table}"),
        &|folder| table_of(&read(folder)),
    );
}

fn check_output(aim: &dyn Fn(Trial, &Path) -> Trial, read: &dyn Fn(&Path) -> Table) {
    let clause = |clause, tasks: &[Table], expected: &Table, run: &dyn Fn(Trial, &Path)| {
        let folder = TempDir::new().expect("a temporary folder");
        run(aim(trial_of(tasks), folder.path()), folder.path());
        holds(clause, &read(folder.path()), expected);
        for entry in fs::read_dir(&folder).expect("the folder").flatten() {
            let name = entry.file_name().display().to_string();
            assert!(!name.starts_with(STAGING_PREFIX), "{clause}: {name} is left");
        }
    };
    let (tasks, all) = (tasks(), Table::join(tasks()));
    let [first, empty, last] = &tasks;
    let once = |trial: Trial, _: &Path| drop(trial.run().committed());
    clause("with no rows", &tasks[1..2], empty, &once);
    clause("with every type", &tasks, &all, &once);
    clause("publishing twice", &tasks, &all, &|trial, _| drop(publish_twice(trial).committed()));

    clause("resuming a failed run", &tasks, &all, &|trial, folder| {
        let job = Job::load(&trial.job, &registry()).unwrap_or_else(|why| panic!("{why}"));
        let write = |table: &Table| fs::write(trial.path("in/000002"), table.to_string());
        if !job.output.needs().direct {
            write(&with_bad_row(last)).expect("a file");
            assert!(trial.run().report.error.is_some(), "a bad row fails the run");
            holds("a failed run shows no row", &read(folder), &first.with_rows([]));
            write(last).expect("a file");
        }
        trial.run().committed();
    });
}

/// Checks a formatter. `read` returns the rows in one file.
///
/// - It writes a file with no rows, and one of several blocks with every type and nulls.
/// - The bytes are the same on one thread as on all.
pub fn formatter(options: &str, read: impl Fn(&[u8]) -> Table) {
    let tasks = tasks();
    let trial = || trial_of(&tasks).formatter(options);
    let files = trial().run().committed().files;
    assert_eq!(files.len(), tasks.len(), "there is a file for each task");
    for (file, rows) in files.iter().zip(&tasks) {
        holds("a file has its task's rows", &read(file), rows);
    }
    let alone = trial().set("exec.max_threads", "1").run().committed().files;
    assert!(alone == files, "all threads give the bytes that one does");
}

/// Checks an encoder. `decode` returns the bytes inside one file.
///
/// - A file of one block, and one of several, each decode to what the formatter wrote.
pub fn encoder(options: &str, decode: impl Fn(&[u8]) -> Vec<u8>) {
    let plain = trial_of(&tasks()).run().committed().files;
    let encoded = trial_of(&tasks()).set("out.encoders[0]", options).run().committed().files;
    let decoded: Vec<_> = encoded.iter().map(|file| decode(file)).collect();
    assert!(decoded == plain, "the files decode to what was written");
}
