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

use crate::{output, records, rejects::repair_scripts};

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
fn a_journal_in_format_1_removes_the_surplus_that_it_lists_by_number_or_by_range() {
    for name in ["1/surplus-numbers", "1/surplus-ranges"] {
        let sandbox = left_by(name);
        sandbox.bulk("run job.yml -c diff.yml").exits(0).says("completing the commit");
        assert_eq!(sandbox.names("out"), ["r_000.00.csv"], "{name}");
        assert_eq!(output(&sandbox), "1,a\n");
        assert_tidy(&sandbox);
    }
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
fn a_rejects_file_in_format_1_is_kept_whole_and_added_to_in_the_same_form() {
    let sandbox = left_by("1/rejects");
    let earlier = sandbox.read("rejects.jsonl");
    let bad = ["two,20,\"a \"\"b\"\"\nc\"", "3,30", "4,big,filter", "5,50,5 €"].join("\n");
    sandbox.write("in/a.csv", [b"1,10,kept\n", bad.as_bytes(), b"\n6,60,caf\xe9\n"].concat());
    sandbox.bulk("run job.yml -c diff.yml --max-rejects 5 --rejects rejects.jsonl").exits(0);

    // A reason is for people, and may be reworded.
    let members = |lines: &str| -> Vec<serde_json::Value> {
        let mut lines: Vec<serde_json::Value> =
            lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        lines.iter_mut().for_each(|line| assert!(line["reason"].take().is_string()));
        lines
    };
    let now = sandbox.read("rejects.jsonl");
    assert_eq!(now.strip_prefix(&earlier).map(members), Some(members(&earlier)));
    assert_tidy(&sandbox);
}

#[test]
fn a_rejects_file_in_format_1_is_repaired_and_loaded_as_the_manual_says() {
    let (sandbox, [take_out, load]) = (left_by("1/rejects"), repair_scripts());
    sandbox.shell(take_out).exits(0);
    for (bad, good) in [("two", "2"), ("3,30", "3,30,short"), ("big", "40"), ("€", "EUR")] {
        sandbox.edit("repaired.csv", bad, good);
    }
    sandbox.shell(load).exits(0);
    let rows = b"2,20,\"a \"\"b\"\"\nc\"\n3,30,short\n4,40,filter\n5,50,5 EUR\n6,60,caf\xe9\n";
    assert_eq!(Vec::from_iter(sandbox.files("out").into_values()), [rows]);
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

/// Runs a job that merges into a new table, on the database as its last run left it.
fn assert_merged_between_hooks(sandbox: &Sandbox, flags: &str, news: &str) {
    let db = rusqlite::Connection::open(sandbox.path("shop.db")).unwrap();
    db.execute_batch(&sandbox.read("shop.sql")).unwrap();
    sandbox.bulk(&format!("run job.yml {flags}")).exits(0).says(news);
    let text = |sql| db.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(text("SELECT group_concat(id || '=' || n ORDER BY id) FROM t"), "1=15,2=20");
    assert_eq!(text("SELECT group_concat(step) FROM log"), "before,after");
    assert_tidy(sandbox);
}

#[test]
fn a_journal_in_format_1_commits_to_a_table_with_its_hooks_and_its_rule() {
    // A plan has either the text of the job's SQL or its digests.
    for name in ["1/sql-journal", "1/sql-digests"] {
        assert_merged_between_hooks(&left_by(name), "-c diff.yml", "completing the commit");
    }
}

#[test]
fn a_resume_state_in_format_1_keeps_the_rows_that_it_staged_in_a_database() {
    let sandbox = left_by("1/sql-resume");
    sandbox.write("in/b.csv", "1,5\n");
    assert_merged_between_hooks(&sandbox, "-r state.yml", "1 of 2 tasks are finished");
}
