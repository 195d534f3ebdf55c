//! The Spark executor, held to the local one.
//!
//! JVMs are costly, so [`cluster`] has only what needs a real Spark. The tests in [`unruly`] run the
//! same driver and workers under a stand-in.

mod cluster;
mod unruly;

use std::{fs, os::unix::fs::PermissionsExt, time::UNIX_EPOCH};

use bulk_tests::{Sandbox, Server};
use serde_json::{Value, json};

use crate::{JOB, job_with};

const SECRET: &str = "hunter2-of-the-job";

/// Flags under which a run leaves all that it can.
const RUN: &str = "run job.yml -c diff.yml --max-rejects 9 --rejects rejects.jsonl --report report";

/// [`JOB`] with a filter that needs a secret, and six files of three rows, of which two are bad.
fn orders() -> Sandbox {
    let file = |at: usize| {
        let second = if at % 3 == 1 { "bad".into() } else { (10 * at + 1).to_string() };
        format!("{},first\n{second},second\n{},last of {at}\n", 10 * at, 10 * at + 2)
    };
    let files: Vec<_> = (0..6).map(file).collect();
    let sandbox = job_with(&files.iter().map(String::as_str).collect::<Vec<_>>());
    for name in sandbox.names("in") {
        fs::File::open(sandbox.path("in").join(name)).unwrap().set_modified(UNIX_EPOCH).unwrap();
    }
    let hash = format!("{{name: note, algorithm: HmacSHA256, secret_key: {SECRET}}}");
    let filters = format!("[{{type: row, where: id != 20}}, {{type: hash, columns: [{hash}]}}]");
    sandbox.write("job.yml", format!("{JOB}filters: {filters}\n"));
    sandbox
}

/// All that [`RUN`] has left, which is to be the same on any executor.
fn results(sandbox: &Sandbox) -> Value {
    let (report, diff) = (sandbox.value("report"), sandbox.value("diff.yml"));
    let text = |(name, bytes)| (name, String::from_utf8(bytes).unwrap().into());
    json!({
        "names": sandbox.names("out"),
        "files": Value::Object(sandbox.files("out").into_iter().map(text).collect()),
        "rejects": sandbox.read("rejects.jsonl"),
        "diff": diff["in"],
        // What the diff remembers also has the time of the run, and its folder.
        "remembered": sandbox.read("diff.yml").lines().filter(|it| it.contains(".csv")).collect::<Vec<_>>(),
        "rows": report["rows"],
        "bytes read": report["bytes"]["read"],
    })
}

/// The [`results`] of `sandbox` on the local executor.
fn local_results(sandbox: &Sandbox) -> Value {
    sandbox.bulk(RUN).exits(0);
    let results = results(sandbox);
    assert_eq!(results["rows"], json!({"read": 18, "loaded": 15, "filtered": 1, "rejected": 2}));
    results
}

/// Sends the rows to `table` on `server`, in `mode`.
fn into_table(sandbox: Sandbox, server: &Server, table: &str, mode: &str) -> Sandbox {
    let out = server.options(server.port);
    let out = format!("out: {{{out}, table: {table}, mode: {mode}}}\n");
    sandbox.edit("job.yml", &JOB[JOB.find("out:").unwrap()..], &out);
    sandbox
}

/// A job that copies the tables `a`, `b` and `c` to `out`. The server fails on a row of `b`.
fn three_tables(server: &Server, out: &str) -> Sandbox {
    for (table, rows) in [("a", "(1), (2)"), ("b", "(3), (0)"), ("c", "(4)")] {
        server.sql(&format!("CREATE TABLE {table} (id INT); INSERT INTO {table} VALUES {rows}"));
    }
    let (sandbox, input) = (Sandbox::default(), server.options(server.port));
    sandbox.write(
        "job.yml",
        format!("in: {{{input}, tables: ['*'], where: 9 / id > 0}}\nout: {{{out}}}\n"),
    );
    sandbox
}

fn set_executor(sandbox: &Sandbox, options: &str) {
    let job = sandbox.read("job.yml");
    sandbox.write("job.yml", format!("{job}exec: {{type: spark, retry_wait: 1ms, {options}}}\n"));
}

/// Writes a shell script for `exec.worker_binary`, in which `bulk` is the binary, and which starts
/// in the sandbox.
fn write_worker(sandbox: &Sandbox, script: &str) {
    let (bulk, folder) = (sandbox.command(""), sandbox.path(""));
    let bulk = bulk.get_program();
    sandbox.write(
        "worker",
        format!("#!/bin/sh\nbulk() {{ {bulk:?} \"$@\"; }}\ncd {folder:?}\n{script}"),
    );
    fs::set_permissions(sandbox.path("worker"), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A worker that notes each task in `ran` once it has run. If there is a file `hold-TASK`, it takes
/// that away, writes its process id to `held`, and keeps the outcome back.
const WATCHED_WORKER: &str = r#"bulk "$@" | while read -r outcome; do
    task=${outcome#*:}; task=${task%%,*}
    echo "$task" >> ran
    if rm "hold-$task" 2>/dev/null; then
        echo $$ > holder; mv holder held
        while [ -e held ]; do sleep 0.2; done
    fi
    printf '%s\n' "$outcome"
done"#;

/// How many times a [`WATCHED_WORKER`] has run `task`.
fn runs_of(sandbox: &Sandbox, task: usize) -> usize {
    sandbox.read("ran").lines().filter(|line| *line == task.to_string()).count()
}
