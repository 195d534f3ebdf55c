//! Flags, the log and the terminal.

use std::{
    fs::File,
    io::{Read, Write, pipe},
    os::fd::FromRawFd,
    ptr::{null, null_mut},
};

use bulk_tests::{Process, Sandbox};
use serde_json::{Value, json};

use crate::{job_with, output, rows};

#[test]
fn the_example_job_loads_its_orders_into_parquet() {
    let sandbox = Sandbox::default();
    sandbox.write("examples/orders/job.yml", include_str!("../../../examples/orders/job.yml"));
    sandbox
        .write("examples/orders/orders.csv", include_str!("../../../examples/orders/orders.csv"));
    sandbox.bulk("run examples/orders/job.yml").exits(0).says("Committed 5 rows");
    let input = "{type: file, path_prefix: examples/orders/out/, parser: {type: parquet}}";
    sandbox.write("read.yml", format!("{{in: {input}, out: {{type: stdout}}}}"));
    let rows = sandbox.bulk("run read.yml").exits(0).stdout;
    // Paris moves from UTC+1 to UTC+2 between the second order and the third.
    for part in ["2025-03-29 16:42:31", "27\" monitor,2,219.00,false", "2025-03-30 06:03:12"] {
        assert!(rows.contains(part), "{part:?} is not in:\n{rows}");
    }
}

#[test]
fn common_options_go_before_or_after_the_command() {
    let sandbox = job_with(&["1,a\nx,b\n"]);
    let arguments = "-X max_rejects=0 -X rejects_path=bad -J-Xmx1g -R --dev -l error -L a -L b \
                     run job.yml -X max_rejects=1 --bundle c";
    assert_eq!(sandbox.bulk(arguments).exits(0).stderr, "");
    assert_eq!(sandbox.value("bad")["record"], "x,b");
}

#[test]
fn flags_come_over_the_job_and_properties_under_it() {
    let sandbox = job_with(&["1,a\nx,b\n"]);
    sandbox.edit("job.yml", "out:", "exec: {max_rejects: 0}\nout:");
    sandbox.bulk("run job.yml -X max_rejects=1").exits(65);
    sandbox.bulk("run job.yml --set exec.max_rejects=1").exits(0);
    sandbox.bulk("run job.yml --set exec.max_rejects=0 --max-rejects 1").exits(0);
}

#[test]
fn the_name_of_the_rejects_file_is_not_read_as_yaml() {
    let sandbox = job_with(&["1,a\nx,b\n"]);
    for name in ["null", "[night] #1: \"é\\\".jsonl"] {
        sandbox.bulk(&format!("run job.yml --max-rejects 1 --rejects '{name}'")).exits(0);
        assert_eq!(sandbox.value(name)["record"], "x,b");
    }
}

#[test]
fn a_malformed_assignment_is_not_repeated() {
    for flag in ["-X", "--set"] {
        let arguments = format!("run job.yml {flag} out.password:lark-3318");
        Sandbox::default().bulk(&arguments).exits(2).says(flag).never_says("lark-3318");
    }
}

#[test]
fn a_log_file_is_appended_to_and_errors_still_reach_stderr() {
    let sandbox = job_with(&["1,a\n"]);
    assert_eq!(sandbox.bulk("run job.yml --log-path log").exits(0).stderr, "");
    sandbox.bulk("-X log_path=log run none.yml").exits(78).says("none.yml");
    let log = sandbox.read("log");
    assert!(log.contains("[INFO] Committed 1 row:") && log.contains("[ERROR]"), "{log}");
    sandbox.bulk("run job.yml --log-path -").exits(0).says("Committed");
    sandbox.bulk("run job.yml --log-path no/log").exits(78).says("no/log");
}

#[test]
fn each_line_of_a_json_log_is_an_object() {
    let sandbox = job_with(&["1,a\nx,b\n"]);
    let last_entry = |flags, status| {
        let log = sandbox.bulk(&format!("run job.yml --log-format json -l debug {flags}"));
        let log = log.exits(status).stderr;
        let mut entries: Vec<Value> =
            log.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        assert!(entries.iter().all(|it| it["time"].is_string() && it["message"].is_string()));
        entries.pop().unwrap()
    };
    let failure = last_entry("", 65);
    assert_eq!(["level", "kind", "stage"].map(|key| &failure[key]), ["error", "data", "RUN"]);
    let summary = last_entry("--max-rejects 1", 0);
    assert_eq!(["rows", "rejected", "bytes_read"].map(|key| &summary[key]), [1, 1, 8]);
}

#[test]
fn control_characters_in_names_and_values_are_escaped() {
    let sandbox = job_with(&[]);
    sandbox.write("in/\u{1b}[2J\r\u{9b}\n0 [INFO] Committed.csv", "\u{1b}]0;title\u{7},a\n");
    for arguments in
        ["run job.yml", "run job.yml --log-format json", "run '\u{1b}[2J'", "'\u{9b}2J\r'"]
    {
        let outcome = sandbox.bulk(arguments).says("2J").never_says("\n0 [INFO]");
        assert!(!outcome.stderr.replace('\n', "").contains(char::is_control), "{outcome:?}");
    }
}

#[test]
fn a_report_is_written_even_if_the_job_cannot_be_read() {
    let sandbox = Sandbox::default();
    sandbox.bulk("run none.yml --report report.json").exits(78);
    let report = sandbox.value("report.json");
    assert_eq!([&report["status"], &report["error"]["kind"]], ["failed", "config"]);
    assert_eq!(report["rows"]["read"], json!(0));
}

#[test]
fn a_report_that_cannot_be_written_stops_the_job_before_it_loads() {
    let sandbox = job_with(&["1,a\n"]);
    sandbox.bulk("run job.yml --report in").exits(78).says("cannot write in");
    assert_eq!(output(&sandbox), "");
}

/// The two ends of a pseudo-terminal: the screen, and what a program writes to.
#[allow(unsafe_code)]
fn terminal() -> [File; 2] {
    let (mut screen, mut program) = (0, 0);
    // SAFETY: both pointers are to live integers, which get descriptors that nothing else owns.
    unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut program, null_mut(), null(), null()), 0);
        [screen, program].map(|descriptor| File::from_raw_fd(descriptor))
    }
}

#[test]
fn a_terminal_shows_progress_and_then_a_short_last_line() {
    let sandbox = job_with(&[]);
    sandbox.edit("job.yml", "path_prefix: in/", "path: /dev/stdin");
    let ([mut screen, stderr], (stdin, mut feed)) = (terminal(), pipe().unwrap());
    let process = Process::start(
        sandbox.command("run job.yml").env("TERM", "xterm").stdin(stdin).stderr(stderr),
    );
    let mut read_to = |text: &str| {
        let mut shown = Vec::new();
        while !shown.ends_with(text.as_bytes()) {
            let mut byte = [0];
            screen.read_exact(&mut byte).unwrap();
            shown.extend(byte);
        }
        String::from_utf8(shown).unwrap()
    };
    feed.write_all(rows(3).as_bytes()).unwrap();
    assert!(read_to("B/s").contains(" rows"));
    drop(feed);
    let erase_line = "\u{1b}[2K";
    assert!(read_to(" s\r\n").contains(&format!("{erase_line}Committed 3 rows: ")));
    process.finish().exits(0);
}

#[test]
fn a_url_in_the_wrong_place_is_refused_without_its_password() {
    for command in ["", "run", "guess", "check", "copy a.csv b.csv"] {
        let outcome =
            job_with(&[]).bulk(&format!("{command} mysql://app:hunter2@127.0.0.1:1/shop"));
        outcome.exits(2).says("mysql://app:***@").never_says("hunter2");
    }
}
