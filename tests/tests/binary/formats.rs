//! State that a released version wrote, which every later version must go on from.
//!
//! Each folder in `tests/formats` is a working folder as a run left it. Its absolute paths start
//! with `/proc/self/cwd`, so they hold wherever it is copied. These files are never rewritten: a
//! new format gets folders of its own.

use std::{
    fs::{self, File},
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use bulk_tests::Sandbox;
use walkdir::WalkDir;

use crate::{output, records};

const RUN: &str = "run job.yml --max-rejects 2 --rejects rejects.jsonl";

/// A copy of the folder `name`, whose files have the time that the state remembers.
fn left_by(name: &str) -> Sandbox {
    let (sandbox, root) = (Sandbox::default(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let folder = root.join("formats").join(name);
    for file in WalkDir::new(&folder).into_iter().flatten().filter(|it| it.path().is_file()) {
        let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        sandbox.write(name, fs::read(file.path()).unwrap());
        let time = UNIX_EPOCH + Duration::from_secs(1_700_000_000);
        File::open(sandbox.path(name)).unwrap().set_modified(time).unwrap();
    }
    sandbox
}

fn assert_tidy(sandbox: &Sandbox) {
    let is_leftover = |name: &String| name.contains(".bulk-") || name == "state.yml";
    assert_eq!(sandbox.names("").into_iter().find(is_leftover), None);
}

#[test]
fn a_diff_in_format_1_tells_loaded_files_from_late_and_new_ones() {
    let sandbox = left_by("1/diff");
    sandbox.write("in/a.csv", sandbox.read("in/a.csv"));
    sandbox.write("in/0.csv", "0,late\n");
    sandbox.write("in/c.csv", "3,new\n");
    sandbox.bulk(&format!("{RUN} -c diff.yml")).exits(0);
    assert_eq!(output(&sandbox), "1,a\n2,b\n0,late\n3,new\n");
}

#[test]
fn a_journal_in_format_1_has_its_commit_completed() {
    let sandbox = left_by("1/journal");
    sandbox.bulk(&format!("{RUN} -c diff.yml")).exits(0).says("completing the commit");
    assert_eq!(output(&sandbox), "1,a\n2,b\n");
    assert_eq!(records(&sandbox, "rejects.jsonl"), ["x,a"]);
    assert_eq!(sandbox.value("diff.yml")["in"]["last_path"], "in/b.csv");
    assert_tidy(&sandbox);
}

#[test]
fn a_resume_state_in_format_1_keeps_its_finished_task() {
    let sandbox = left_by("1/resume");
    sandbox.write("in/b.csv", "2,b\n");
    // The staged rejects are kept only for a file that is spelled as before.
    let run = RUN.replace("rejects.jsonl", "/proc/self/cwd/rejects.jsonl");
    sandbox.bulk(&format!("{run} -r state.yml")).exits(0).says("1 of 2 tasks are finished");
    assert_eq!(output(&sandbox), "1,a\n2,b\n");
    assert_eq!(records(&sandbox, "rejects.jsonl"), ["x,a"]);
    assert_tidy(&sandbox);
}

#[test]
fn the_state_of_many_tables_in_format_1_has_a_cursor_and_a_committed_table() {
    let sandbox = left_by("1/tables");
    let db = rusqlite::Connection::open(sandbox.path("shop.db")).unwrap();
    for table in ["a", "b", "c"] {
        let create = format!("CREATE TABLE {table} (id INTEGER PRIMARY KEY)");
        db.execute_batch(&format!("{create}; INSERT INTO {table} VALUES (1), (2)")).unwrap();
    }
    sandbox
        .bulk("run job.yml -c diff.yml")
        .exits(0)
        .says("a: 1 row\n")
        .says("b: 1 row, committed by an earlier run")
        .says("c: 2 rows");
    assert_tidy(&sandbox);
}
