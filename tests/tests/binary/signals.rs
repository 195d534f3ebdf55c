//! SIGINT and SIGTERM, and pipes that block or close.

use std::io::{PipeWriter, Read, Write, pipe};

use bulk_core::Stage;
use bulk_tests::{Effect, Kind, Process, Sandbox, Scenario, crash::each};
use libc::{SIGINT, SIGTERM};

use crate::{for_scenarios, job_with, nightly, output, rows};

/// More rows than a pipe holds.
const MANY: usize = 40_000;
const TO_STDOUT: &str = "run job.yml --set 'out={type: stdout}'";

for_scenarios!(a_signal_stops_the_run_or_lets_it_commit: nightly, with_both, stateless);

fn a_signal_stops_the_run_or_lets_it_commit(scenario: Scenario<'_>) {
    let signal = if scenario.state { SIGINT } else { SIGTERM };
    each(Effect::Signal(signal, 0).at_each(&Kind::all()), |fault| {
        let night = scenario.begin();
        let (outcome, trace) = night.take("run -l debug", Some(fault));
        if trace.stage() < Some(Stage::OutputCommit) || outcome.status != 0 {
            assert!(trace.stage() <= Some(Stage::OutputCommit), "a commit was cut short");
            outcome.exits(128 + signal);
            night.check_untouched();
            if !scenario.state {
                night.check_tidy();
            }
            night.recover();
        }
        night.check_loaded();
        night.check_tidy();
        trace.struck().is_some()
    });
}

#[test]
fn a_commit_finishes_however_long_it_takes() {
    let night = nightly().begin();
    let fault = Effect::Signal(SIGTERM, 2000).at_each(&[Kind::Rename, Kind::Link]).next();
    let (outcome, trace) = night.take("run -l debug", fault.as_ref());
    assert_eq!(trace.stage(), Some(Stage::OutputCommit));
    outcome.exits(0);
    night.check_loaded();
    night.check_tidy();
}

#[test]
fn a_run_stuck_on_its_disk_is_abandoned() {
    let night = nightly().begin();
    let fault = Effect::Signal(SIGTERM, 600_000).at_each(&[Kind::Write]).next();
    night.take("run", fault.as_ref()).0.exits(143);
    night.check_untouched();
    night.recover();
}

/// A run that has read rows from its standard input, and waits for more.
fn waiting_for_input(sandbox: &Sandbox) -> (Process, PipeWriter) {
    sandbox.edit("job.yml", "path_prefix: in/", "path: /dev/stdin");
    let (reader, mut writer) = pipe().unwrap();
    let process = Process::start(sandbox.command("run job.yml --report report.json").stdin(reader));
    writer.write_all(rows(MANY).as_bytes()).unwrap();
    (process, writer)
}

#[test]
fn a_signal_stops_a_run_that_waits_for_input() {
    for signal in [SIGINT, SIGTERM] {
        let sandbox = job_with(&[]);
        let (process, _still_open) = waiting_for_input(&sandbox);
        process.signal(signal);
        process.finish().exits(128 + signal).says("stopped");
        assert_eq!(sandbox.value("report.json")["status"], "interrupted");
        assert_eq!(sandbox.names("out"), [""; 0]);
    }
}

#[test]
fn input_that_ends_because_of_the_signal_is_not_committed() {
    let sandbox = job_with(&[]);
    let (process, writer) = waiting_for_input(&sandbox);
    process.signal(SIGINT);
    drop(writer);
    process.finish().exits(130);
    assert_eq!(output(&sandbox), "");
}

#[test]
fn a_signal_stops_a_run_whose_rows_and_log_nobody_reads() {
    let sandbox = job_with(&[&rows(MANY)]);
    let (mut reader, writer) = pipe().unwrap();
    let mut command = sandbox.command(TO_STDOUT);
    let process = Process::start(command.stdout(writer.try_clone().unwrap()).stderr(writer));
    reader.read_exact(&mut [0; 1000]).unwrap();
    process.signal(SIGTERM);
    process.finish().exits(143);
}

#[test]
fn a_closed_output_pipe_is_a_clean_error() {
    let sandbox = job_with(&[&rows(MANY)]);
    let (_, writer) = pipe().unwrap();
    let mut command = sandbox.command(&format!("{TO_STDOUT} -c diff.yml"));
    let outcome = Process::start(command.stdout(writer)).finish();
    outcome.exits(75).says("stage RUN: ").says("Broken pipe").never_says("retry");
    assert_eq!(sandbox.names(""), ["in", "in/a.csv", "job.yml"]);
}

#[test]
fn a_command_that_only_prints_ends_quietly_when_its_reader_has_gone() {
    let sandbox = job_with(&["1,a\n"]);
    let commands =
        ["schema", "plugins", "completions bash", "preview job.yml", "check job.yml", "--help"];
    for arguments in commands {
        let (_, writer) = pipe().unwrap();
        let outcome = Process::start(sandbox.command(arguments).stdout(writer)).finish();
        outcome.exits(0).never_says("pipe");
    }
}

#[test]
fn closed_streams_change_no_exit_status() {
    let sandbox = job_with(&["1,a\n"]);
    for (arguments, status) in [("run job.yml", 0), ("run none.yml", 78), ("run", 2), ("--help", 0)]
    {
        let (_, writer) = pipe().unwrap();
        let mut command = sandbox.command(arguments);
        Process::start(command.stdout(writer.try_clone().unwrap()).stderr(writer))
            .finish()
            .exits(status);
    }
    assert_eq!(output(&sandbox), "1,a\n");
}
