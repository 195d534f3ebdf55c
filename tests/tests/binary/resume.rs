//! Resuming with `-r`, after the journal, the job, the input or the staged rows have changed.

use std::fs;

use bulk_tests::Sandbox;
use serde_json::json;

use crate::{job_with, kill_once_decided, output, records};

const RUN: &str = "run job.yml -r state.yml";
const ALL_ROWS: &str = "1,a\n2,a\n3,b\n4,c\n";

/// A run that finished two files and failed on the third, which has since been repaired.
fn interrupted() -> Sandbox {
    let sandbox = job_with(&["1,a\n2,a\n", "3,b\n", "four,c\n"]);
    sandbox
        .bulk(RUN)
        .exits(65)
        .says("in/c.csv, line 1,")
        .says("2 of 3 tasks are finished and kept");
    assert_eq!(output(&sandbox), "");
    sandbox.write("in/c.csv", "4,c\n");
    sandbox
}

fn assert_finished(sandbox: &Sandbox, rows: &str) {
    assert_eq!(output(sandbox), rows);
    let is_leftover = |name: &String| name.contains(".bulk-") || name == "state.yml";
    assert_eq!(sandbox.names("").into_iter().find(is_leftover), None);
}

#[test]
fn after_a_repair_only_the_failed_file_is_loaded() {
    let sandbox = interrupted();
    let (outcome, trace) = sandbox.bulk_with(None, RUN);
    outcome.exits(0).says("Committed 4 rows");
    let rows_written = trace.0.iter().filter(|call| call.path.starts_with("out"));
    assert_eq!(rows_written.flat_map(|call| call.bytes.clone()).collect::<Vec<_>>(), b"4,c\n");
    assert_finished(&sandbox, ALL_ROWS);
}

#[test]
fn a_finished_task_whose_file_has_changed_runs_again() {
    let sandbox = interrupted();
    sandbox.write("in/a.csv", "10,a\n");
    sandbox.bulk(RUN).exits(0).says("1 of 3 tasks are finished");
    assert_finished(&sandbox, "10,a\n3,b\n4,c\n");
}

#[test]
fn files_that_came_meanwhile_are_loaded_in_order() {
    let sandbox = interrupted();
    sandbox.write("in/0.csv", "0,new\n");
    sandbox.write("in/1.csv", "1,new\n");
    sandbox.bulk(RUN).exits(0).says("2 of 5 tasks are finished");
    assert_finished(&sandbox, &format!("0,new\n1,new\n{ALL_ROWS}"));
}

#[test]
fn a_finished_file_that_is_gone_stops_the_job_until_it_is_back_or_given_up() {
    for is_put_back in [true, false] {
        let sandbox = interrupted();
        fs::rename(sandbox.path("in/a.csv"), sandbox.path("away")).unwrap();
        let stopped = sandbox.bulk(&format!("{RUN} --report report")).exits(65);
        stopped.says("no longer there: in/a.csv;").says("bulk cleanup");
        assert_eq!(sandbox.value("report")["rows"]["loaded"], 3);
        match is_put_back {
            true => fs::rename(sandbox.path("away"), sandbox.path("in/a.csv")).unwrap(),
            false => drop(sandbox.bulk("cleanup job.yml -r state.yml").exits(0)),
        }
        sandbox.bulk(RUN).exits(0);
        assert_finished(&sandbox, if is_put_back { ALL_ROWS } else { "3,b\n4,c\n" });
    }
}

#[test]
fn a_finished_file_that_loses_its_turn_loads_the_next_night() {
    let sandbox = job_with(&["1,a\n", "two,b\n"]);
    let run = format!("{RUN} -c diff.yml --set in.total_file_count_limit=2");
    let run = &format!("{run} --set out.if_exists=append");
    sandbox.bulk(run).exits(65);
    for (name, text) in [("0", "3,new\n"), ("1", "4,new\n"), ("b", "2,b\n")] {
        sandbox.write(&format!("in/{name}.csv"), text);
    }
    sandbox.bulk(run).exits(0);
    sandbox.bulk(run).exits(0);
    assert_finished(&sandbox, "3,new\n4,new\n1,a\n2,b\n");
}

#[test]
fn rejects_that_a_flag_allowed_are_judged_again_without_it() {
    let sandbox = job_with(&["1,a\nx,a\n", "y,b\nz,b\n"]);
    sandbox.bulk(&format!("{RUN} --max-rejects 1 --rejects bad")).exits(65).says("1 of 2 tasks");
    sandbox.write("in/b.csv", "2,b\n");
    sandbox.bulk(RUN).exits(65).says("in/a.csv, line 2,");
    assert_eq!(output(&sandbox), "");
}

#[test]
fn turning_off_an_option_that_is_on_by_default_is_a_change() {
    let changed = format!("{RUN} --set in.parser.quote=null");
    interrupted().bulk(&changed).exits(78).says("the job has changed");
}

#[test]
fn cleanup_completes_a_commit_from_another_folder() {
    let sandbox = job_with(&["1,a\nx,a\n"]);
    kill_once_decided(&sandbox, &format!("{RUN} -c diff.yml --max-rejects 1 --rejects bad"));
    sandbox.shell("cd in; bulk cleanup ../job.yml -r ../state.yml").exits(0);
    assert_eq!(records(&sandbox, "bad"), ["x,a"]);
    assert_eq!(sandbox.value("diff.yml")["in"]["last_path"], "in/a.csv");
    assert_finished(&sandbox, "1,a\n");
}

#[test]
fn a_run_that_completes_a_commit_and_then_fails_reports_the_two_apart() {
    let sandbox = job_with(&["1,a\n"]);
    kill_once_decided(&sandbox, "run job.yml -c diff.yml");
    sandbox.write("in/a.csv", "10,changed\n");
    sandbox.bulk("run job.yml -c diff.yml --report report").exits(65).says("on_changed_file");
    let report = sandbox.value("report");
    assert_eq!([&report["earlier_rows"]["loaded"], &report["rows"]["loaded"]], [1, 0]);
}

#[test]
fn a_finished_task_whose_staged_rows_are_gone_or_cut_runs_again() {
    let sandbox = interrupted();
    for (name, bytes) in sandbox.files("out") {
        match &bytes[..] {
            b"1,a\n2,a\n" => sandbox.write(&format!("out/{name}"), "1,a\n"),
            b"3,b\n" => fs::remove_file(sandbox.path("out").join(name)).unwrap(),
            _ => {}
        }
    }
    sandbox.bulk(RUN).exits(0).says("0 of 3 tasks are finished");
    assert_finished(&sandbox, ALL_ROWS);
}

#[test]
fn a_torn_last_entry_is_ignored() {
    for lost in [1, 2, 12, 60] {
        let sandbox = interrupted();
        let journal = sandbox.read("state.yml");
        sandbox.write("state.yml", &journal[..journal.len() - lost]);
        sandbox.bulk(RUN).exits(0);
        assert_finished(&sandbox, ALL_ROWS);
    }
}

#[test]
fn a_journal_that_cannot_be_trusted_is_refused_with_the_way_out_and_kept() {
    let changes = [
        ("in/a.csv", "in/A.csv", "is damaged at line 1"),
        (r#""loaded":2"#, r#""loaded":3"#, "is damaged at line"),
        (r#"- {"format":1"#, r#"- {"format":2"#, "from a newer version of bulk"),
        (r#"- {"format":1"#, "in_task: {", "is not a journal"),
    ];
    for (old, new, message) in changes {
        let sandbox = interrupted();
        sandbox.edit("state.yml", old, new);
        let before = sandbox.files("");
        sandbox.bulk(RUN).exits(78).says("state.yml").says(message);
        sandbox.bulk("cleanup job.yml -r state.yml").exits(78).says(message);
        assert_eq!(sandbox.files(""), before);
    }
}

#[test]
fn a_changed_job_is_refused_until_it_is_changed_back_or_cleaned_up() {
    let sandbox = interrupted();
    let changed = format!("{RUN} --set 'out.formatter.delimiter=;'");
    sandbox.bulk(&changed).exits(78).says("the job has changed").says("bulk cleanup");
    sandbox.bulk(RUN).exits(0).says("2 of 3 tasks are finished");
    assert_finished(&sandbox, ALL_ROWS);

    let sandbox = interrupted();
    sandbox.bulk(&changed.replacen("run", "cleanup", 1)).exits(0);
    assert_finished(&sandbox, "");
    sandbox.bulk(&changed).exits(0);
    assert_finished(&sandbox, &ALL_ROWS.replace(',', ";"));
}

#[test]
fn comments_spelling_and_executor_options_are_no_change() {
    let sandbox = interrupted();
    sandbox.edit(
        "job.yml",
        "newline: LF, header_line: false}",
        "header_line: no, newline: 'LF', delimiter: ','} # new",
    );
    sandbox.bulk(&format!("{RUN} -X max_threads=1")).exits(0).says("2 of 3 tasks are finished");
    assert_finished(&sandbox, ALL_ROWS);
}

#[test]
fn counts_and_rejects_add_up_across_resumes() {
    let sandbox = job_with(&["1,a\nx,a\n2,drop\n", "3,b\ny,b\n", "z,c\n4,c\n5,drop\n"]);
    let filter = r#"--set 'filters=[{type: row, where: "note != '\''drop'\''"}]'"#;
    let run = |most| format!("{RUN} {filter} --max-rejects {most} --rejects bad --report report");
    for (most, status) in [(1, 65), (2, 65), (3, 0)] {
        sandbox.bulk(&run(most)).exits(status);
    }
    let report = sandbox.value("report");
    assert_eq!(report["rows"], json!({"read": 8, "loaded": 3, "filtered": 2, "rejected": 3}));
    assert_eq!(report["bytes"], json!({"read": 38, "written": 12}));
    assert_eq!(records(&sandbox, "bad"), ["x,a", "y,b", "z,c"]);
    assert_finished(&sandbox, "1,a\n3,b\n4,c\n");
}

#[test]
fn completing_a_commit_reads_a_pipe_but_does_not_ask_a_command_again() {
    let command = "type: command\n  command: echo 1,a";
    for (input, rows) in [(command, "1,a\n"), ("type: file\n  path: /dev/stdin", "2,b\n")] {
        let sandbox = job_with(&[]);
        sandbox.edit("job.yml", "type: file\n  path_prefix: in/", input);
        let run = format!("{RUN} -o next.yml --set out.if_exists=append");
        kill_once_decided(&sandbox, &run);
        sandbox.shell(&format!("echo 2,b | bulk {run}")).exits(0).says("completing the commit");
        assert_eq!(output(&sandbox), rows);
    }
}
