//! The files that a run writes for the next one, above all the job that `-o` names.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    time::UNIX_EPOCH,
};

use bulk_tests::Sandbox;
use serde_json::json;

use crate::{job_with, kill_once_decided, output};

const RUN: &str = "run job.yml -o job.yml --set out.if_exists=append";

fn age(sandbox: &Sandbox, name: &str) {
    File::open(sandbox.path(name)).unwrap().set_modified(UNIX_EPOCH).unwrap();
}

#[test]
fn last_path_does_not_pass_a_file_that_is_too_young() {
    let sandbox = job_with(&["1,a\n", "2,b\n", "3,c\n"]);
    for night in [&["in/a.csv", "in/c.csv"][..], &["in/b.csv"]] {
        night.iter().for_each(|name| age(&sandbox, name));
        sandbox.bulk(&format!("{RUN} --set in.min_file_age=1h")).exits(0);
    }
    assert_eq!(output(&sandbox), "1,a\n2,b\n3,c\n");
}

#[test]
fn the_cursor_moves_with_a_commit_that_a_later_command_completes() {
    for cleans_up in [false, true] {
        let (sandbox, run) = (job_with(&["1,a\n"]), &format!("{RUN} -r state.yml"));
        kill_once_decided(&sandbox, run);
        sandbox.write("in/b.csv", "2,b\n");
        if cleans_up {
            sandbox.bulk("cleanup job.yml -r state.yml").exits(0);
        }
        sandbox.bulk(run).exits(0);
        assert_eq!(output(&sandbox), "1,a\n2,b\n");
    }
}

#[test]
fn a_run_with_no_input_and_no_columns_commits_its_diff_and_its_rejects() {
    let sandbox = Sandbox::default();
    let input = "{type: file, path_prefix: in_, last_path: in_9, parser: {type: parquet}}";
    sandbox.write("job.yml", format!("in: {input}\nout: {{type: stdout}}\n"));
    sandbox.bulk("run job.yml -c diff.yml -o next.yml --report report").exits(0);
    let diff = json!({"in": {"last_path": "in_9"}, "out": {}});
    assert_eq!(sandbox.value("report")["config_diff"], diff);
    for name in ["diff.yml", "next.yml"] {
        assert_eq!(sandbox.value(name)["in"]["last_path"], "in_9");
    }
    sandbox.write("bad", "those of last night\n");
    sandbox.bulk("run job.yml -r state.yml --rejects bad").exits(0);
    assert_eq!(sandbox.read("bad"), "");
    assert_eq!(sandbox.names(""), ["bad", "diff.yml", "job.yml", "next.yml", "report"]);
}

#[test]
fn the_next_job_is_as_private_as_the_job() {
    let sandbox = job_with(&["1,a\n"]);
    fs::set_permissions(sandbox.path("job.yml"), Permissions::from_mode(0o400)).unwrap();
    sandbox.bulk("run job.yml -o next.yml").exits(0);
    assert_eq!(fs::metadata(sandbox.path("next.yml")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_guessed_job_is_as_private_as_its_seed() {
    let sandbox = job_with(&["1,a\n"]);
    fs::set_permissions(sandbox.path("job.yml"), Permissions::from_mode(0o600)).unwrap();
    sandbox.bulk("guess job.yml -o next.yml").exits(0);
    assert_eq!(fs::metadata(sandbox.path("next.yml")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_job_does_not_append_its_own_output() {
    let sandbox = job_with(&["1,a\n"]);
    let run = "run job.yml -c diff.yml --set out.if_exists=append --set out.path_prefix=in/out_";
    sandbox.bulk(run).exits(0);
    sandbox.write("in/b.csv", "2,b\n");
    sandbox.bulk(run).exits(78).says("own output");
    sandbox.bulk(&format!("{run} --set in.path_match_pattern=in/[ab]")).exits(0);
    let written = sandbox.files("in").into_iter().filter(|(name, _)| name.starts_with("out_"));
    assert_eq!(written.flat_map(|(_, bytes)| bytes).collect::<Vec<_>>(), b"1,a\n2,b\n");
}

#[test]
fn a_loaded_file_that_is_put_away_within_the_prefix_does_not_load_again() {
    let sandbox = job_with(&["1,a\n", "2,b\n", "3,c\n"]);
    let run = "run job.yml -c diff.yml --set out.if_exists=append";
    age(&sandbox, "in/b.csv");
    sandbox.bulk(run).exits(0);
    sandbox.shell("mkdir in/archive && mv in/a.csv in/archive && rm in/b.csv").exits(0);
    // Each differs from the file that is gone in one way: its rows, or its time.
    sandbox.write("in/b1.csv", "4,d\n");
    age(&sandbox, "in/b1.csv");
    sandbox.write("in/b2.csv", "2,b\n");
    sandbox.bulk(run).exits(0).says("in/archive/a.csv, already loaded");
    sandbox.bulk(run).exits(0);
    assert_eq!(output(&sandbox), "1,a\n2,b\n3,c\n4,d\n2,b\n");
}
