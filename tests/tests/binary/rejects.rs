//! The rejects file, while people and other jobs use it too.

use std::{fs, process::Command};

use crate::{JOB, job_with, kill_once_decided, output, records};

const RUN: &str =
    "run job.yml -c diff.yml --max-rejects 9 --rejects rejects.jsonl --set out.if_exists=append";

#[test]
fn a_commit_that_is_completed_later_appends_to_the_file_as_it_is_by_then() {
    let sandbox = job_with(&["1,a\nx,repaired\n"]);
    sandbox.bulk(RUN).exits(0);
    sandbox.write("in/b.csv", "2,b\ny,b\n");
    kill_once_decided(&sandbox, RUN);

    fs::remove_file(sandbox.path("rejects.jsonl")).unwrap();
    sandbox.write("other.yml", JOB.replace("in/", "other/").replace("out/r_", "out/other_"));
    sandbox.write("other/a.csv", "3,other\nz,other\n");
    sandbox.bulk(&RUN.replace("job.yml -c diff.yml", "other.yml -c other_diff.yml")).exits(0);

    sandbox.bulk(RUN).exits(0);
    assert_eq!(records(&sandbox, "rejects.jsonl"), ["z,other", "y,b"]);
}

/// The manual's scripts: one takes the records out, and one loads them once they are repaired.
pub fn repair_scripts() -> [&'static str; 2] {
    bulk_tests::install(&["jq"], || Command::new("jq").arg("--version").output().is_ok());
    let manual = include_str!("../../../docs/exactly-once.md");
    let (_, section) = manual.split_once("### Repairing rejects").unwrap();
    let blocks: Vec<_> = section.split("```").filter_map(|it| it.strip_prefix("sh\n")).collect();
    blocks.try_into().expect("two scripts")
}

#[test]
fn the_commands_in_the_manual_load_the_repaired_records() {
    let [take_out, load] = repair_scripts();
    let sandbox = job_with(&[]);
    sandbox.edit("job.yml", "    columns:", "    skip_header_lines: 1\n    columns:");
    sandbox.edit("job.yml", "in/\n", "in/\n  path_match_pattern: ^in/\n  last_path: in/0\n");
    sandbox.write("in/a.csv", b"id,note\n1,a\ntwo,\"x\ny\"\n3,caf\xe9\n4,na\xefve\n");
    sandbox.bulk(RUN).exits(0).says("3 rejected");
    let kept = [sandbox.read("diff.yml"), sandbox.read("rejects.jsonl")];

    sandbox.shell(take_out).exits(0);
    sandbox.edit("repaired.csv", "two", "2");
    sandbox.shell(load).exits(0);
    assert_eq!(output(&sandbox), "1,a\n2,\"x\ny\"\n3,café\n4,naïve\n");
    assert_eq!([sandbox.read("diff.yml"), sandbox.read("rejects.jsonl")], kept);
}
