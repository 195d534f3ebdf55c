//! The files and messages that people and their scripts read, pinned in `snapshots/`.

use bulk_tests::{Effect, Kind, Sandbox};
use fancy_regex::Regex;

use crate::job_with;

/// What differs from run to run, and what stands for it.
const REDACTIONS: &[(&str, &str)] = &[
    (r"(?m)^\d{4}-\d\d-\d\d [\d:.]+ \+0000 ", ""),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "[time]"),
    (r"(?<=\x22seconds\x22: )[\d.e-]+|(?<= in )\d+\.\d\d(?= s)", "[seconds]"),
    (r"(?<=\x22time\x22:)\[\d+,\d+\]", "[time]"),
    (r"(?<= # )[0-9a-f]{8}", "[crc]"),
    (r"/[\w./-]*/\.tmp\w{6}", "[folder]"),
    (r"\b[0-9a-f]{32}\b", "[fingerprint]"),
    (r"\b[0-9a-f]{16}\b", "[id]"),
    (r"(?<=\d-)[0-9a-f]{8}\b", "[attempt]"),
];

#[track_caller]
pub fn pin(name: &str, text: &str) {
    let redacted = REDACTIONS.iter().fold(text.to_owned(), |text, (pattern, mark)| {
        Regex::new(pattern).unwrap().replace_all(&text, *mark).into_owned()
    });
    insta::with_settings!(
        {snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false, omit_expression => true},
        { insta::assert_snapshot!(name, redacted) }
    );
}

/// Gives the input files a fixed time, which state files record.
fn dated(sandbox: Sandbox) -> Sandbox {
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000);
    for name in sandbox.names("in") {
        std::fs::File::open(sandbox.path("in").join(name)).unwrap().set_modified(time).unwrap();
    }
    sandbox
}

/// Each command, with its exit status and what it printed.
fn session(sandbox: &Sandbox, commands: &[&str]) -> String {
    let entry = |arguments| {
        let outcome = sandbox.bulk(arguments);
        format!(
            "$ bulk {arguments}\n{}{}(exit {})\n",
            outcome.stdout, outcome.stderr, outcome.status
        )
    };
    commands.iter().copied().map(entry).collect::<Vec<_>>().join("\n")
}

#[test]
fn help() {
    pin("help", &session(&Sandbox::default(), &["--help", "run --help", "cleanup --help"]));
}

#[test]
fn usage_errors() {
    let commands = [
        "rnu job.yml",
        "run",
        "run job.yml --reject bad",
        "run job.yml -l loud",
        "run job.yml -X a",
    ];
    pin("usage_errors", &session(&Sandbox::default(), &commands));
}

#[test]
fn config_errors() {
    let sandbox = job_with(&["1,a\n"]);
    let mistaken = crate::JOB.replace("long", "lnog").replace("newline: LF", "newlines: LF");
    sandbox.write("mistakes.yml", mistaken.replace("  file_ext: csv\n", ""));
    sandbox.write("broken.yml", "in: {type: file\nout: [\n");
    let commands = [
        "run none.yml",
        "run broken.yml",
        "run mistakes.yml",
        "run job.yml --set in.parser.type=cvs",
        "run job.yml --max-rejects some",
        "run job.yml --set out.path_prefix=s3://bucket/r_",
        "run job.yml --set 'filters=[{type: remove_columns, remove: [nots]}]'",
        "run job.yml -c state.yml -r state.yml",
    ];
    pin("config_errors", &session(&sandbox, &commands));
}

#[test]
fn data_errors() {
    let sandbox = job_with(&["1,a\n", "2,b\nthree,b\n4,b,extra\n", "5,\"open\n"]);
    let commands = [
        "run job.yml",
        "run job.yml -r state.yml",
        "run job.yml -r state.yml --set in.parser.trim_if_not_quoted=true",
        "cleanup job.yml -r state.yml",
        "run job.yml --set in.path_prefix=in/b --max-rejects 1",
        "run job.yml --set in.path_prefix=in/c",
        "run job.yml --set in.path_prefix=in/c --max-rejects 1",
        "run job.yml --set in.path_prefix=in/b --max-rejects 2",
    ];
    pin("data_errors", &session(&sandbox, &commands));
}

#[test]
fn config_diff_and_next_job() {
    let sandbox = dated(job_with(&["1,a\n", "2,b\n"]));
    sandbox.bulk("run job.yml -c diff.yml -o next.yml").exits(0);
    pin("config_diff", &sandbox.read("diff.yml"));
    pin("next_job", &sandbox.read("next.yml"));
}

#[test]
fn reports() {
    let sandbox = dated(job_with(&["1,a\n2,a\n", "3,b\nfour,b\n"]));
    let run = "run job.yml -c diff.yml -r state.yml --report report.json";
    sandbox.bulk(run).exits(65);
    pin("report_failed", &sandbox.read("report.json"));
    sandbox.bulk(&format!("{run} --max-rejects 1 --rejects rejects.jsonl")).exits(0);
    pin("report_committed", &sandbox.read("report.json"));
}

#[test]
fn journal() {
    let sandbox = dated(job_with(&["1,a\nx,a\n"]));
    let before_it_is_cleared = Effect::Kill.at_each(&[Kind::Truncate]).next();
    let run = "run job.yml -c diff.yml -r state.yml --max-rejects 1 --rejects rejects.jsonl";
    sandbox.bulk_with(before_it_is_cleared.as_ref(), run).0.exits(-libc::SIGKILL);
    pin("journal_resume_state", &sandbox.read("state.yml"));
    pin("journal_beside_diff", &sandbox.read(".bulk-diff.yml.journal"));
}

#[test]
fn rejects() {
    let sandbox = job_with(&[]);
    sandbox.write("in/a.csv", b"1,7\nx,\"two\nlines\"\n3\n4,caf\xe9\n5,five\n");
    let filter = "filters=[{type: typecast, columns: [{name: note, type: long}]}]";
    sandbox.bulk(&format!("run job.yml --set '{filter}' --max-rejects 9 --rejects bad")).exits(0);
    pin("rejects", &sandbox.read("bad"));
}
