//! The diff, the resume state, the next job, the rejects and the report, each of which needs a file
//! of its own.

use std::os::unix::fs::symlink;

use bulk_tests::Sandbox;

use crate::{JOB, job_with};

/// Asserts that `command` is refused with these `words`, and that no file changes.
#[track_caller]
fn refuses(sandbox: &Sandbox, command: &str, words: &str) {
    let before = sandbox.files("");
    sandbox.bulk(command).exits(78).says(words);
    assert_eq!(sandbox.files(""), before, "{command}");
}

#[test]
fn none_may_be_another_or_the_job() {
    let sandbox = job_with(&["1,a\n"]);
    sandbox.bulk("run job.yml -c diff.yml").exits(0);
    for flags in [
        "-c diff.yml --report ./diff.yml",
        "-c diff.yml -o diff.yml",
        "--rejects bad --report bad",
        "--rejects new/bad --report new/../new/bad",
        "-r state.yml --rejects state.yml",
        "-c job.yml",
        "-c diff.yml -X rejects_path=diff.yml",
        "-X rejects_path=job.yml",
        "-X rejects_path=bad --report bad",
    ] {
        refuses(&sandbox, &format!("run job.yml {flags}"), "name the same file");
    }
    sandbox.write("job.yml.liquid", "{% include 'all' %}");
    sandbox.write("_all.yml.liquid", JOB);
    refuses(&sandbox, "run job.yml.liquid --report _all.yml.liquid", "`include`");
}

#[test]
fn none_may_be_an_input_whether_or_not_it_has_been_loaded() {
    let sandbox = job_with(&["1,a\n"]);
    symlink("in/a.csv", sandbox.path("link")).unwrap();
    refuses(&sandbox, "run job.yml -r in/state.yml", "the input would read it");
    for _night in 0..2 {
        for flags in ["--rejects ./in/a.csv", "--report in/a.csv", "--report link", "-o in/a.csv"] {
            refuses(
                &sandbox,
                &format!("run job.yml -c diff.yml {flags}"),
                "the input would read it",
            );
        }
        sandbox.bulk("run job.yml -c diff.yml").exits(0);
    }
    refuses(&sandbox, "copy 'in/*.csv' all.jsonl --report in/a.csv", "the input would read it");
}

#[test]
fn a_job_may_keep_its_own_cursor_among_the_files_that_it_has_passed() {
    let sandbox = job_with(&["1,a\n"]);
    sandbox.write(
        "in/0.yml",
        JOB.replace("path_prefix: in/", "last_path: in/0.yml\n  path_prefix: in/"),
    );
    sandbox.bulk("run in/0.yml -o in/0.yml").exits(0);
    assert_eq!(sandbox.value("in/0.yml")["in"]["last_path"], "in/a.csv");
}

#[test]
fn none_may_be_an_output() {
    let sandbox = job_with(&["1,a\n"]);
    for flag in ["-c", "-r", "-o", "--rejects", "--report"] {
        for name in ["out/r_000.00.csv", "./out/r_007.00.csv"] {
            refuses(&sandbox, &format!("run job.yml {flag} {name}"), "the output would write it");
        }
    }
    sandbox.bulk("run job.yml --rejects out/r_bad.jsonl --report out/r_report.json").exits(0);
}

#[test]
fn none_may_be_a_database_of_the_job() {
    let sandbox = job_with(&["1,a\n"]);
    sandbox.bulk("copy in/a.csv from.db --table t").exits(0);
    for source in ["table: t", "tables: ['*']", "tables: [missing]"] {
        let input = format!("in: {{type: sqlite, path: from.db, {source}}}");
        let output = "out: {type: sqlite, path: to.db, table: t, mode: insert}";
        sandbox.write("job.yml", format!("{input}\n{output}"));
        sandbox.bulk("copy from.db to.db --table t").exits(0);
        for flag in ["--rejects", "--report"] {
            refuses(&sandbox, &format!("run job.yml {flag} from.db"), "the input would read it");
            refuses(&sandbox, &format!("run job.yml {flag} to.db"), "the output would write it");
        }
    }
}

#[test]
fn a_job_that_cannot_be_loaded_replaces_only_a_report() {
    let sandbox = job_with(&["1,a\n"]);
    sandbox.write("report.json", "stale");
    sandbox.bulk("run job.yml --report report.json").exits(0);
    sandbox.edit("job.yml", "columns", "colums");
    refuses(&sandbox, "run job.yml --report in/a.csv", "in/a.csv is not a report");
    sandbox.bulk("run job.yml --report report.json").exits(78);
    assert_eq!(sandbox.value("report.json")["status"], "failed");
}

#[test]
fn a_log_that_the_shell_has_opened_is_added_to() {
    let sandbox = job_with(&["1,a\nx,b\n"]);
    sandbox.write("log", "last night\n");
    let flags = "--max-rejects 1 --rejects /dev/stderr --report /dev/stdout";
    sandbox.shell(&format!("bulk run job.yml {flags} >> log 2>&1")).exits(0);
    let log = sandbox.read("log");
    for part in ["last night", r#""record":"x,b""#, r#""status": "committed""#] {
        assert!(log.contains(part), "{part} is not in {log}");
    }
}
