//! Commands end with the run, and never take its failure for the end of their input.

use std::fs;

use bulk_tests::{Process, Sandbox, wait_for};
use libc::{SIGKILL, SIGTERM};

/// Starts a run whose input stalls after some rows, until `go` exists, and then fails. Its output
/// commits at the end of its input. Returns once that has rows.
fn stalled() -> (Sandbox, Process) {
    let sandbox = Sandbox::default();
    sandbox.write(
        "job.yml",
        "in:
  type: command
  command: echo $$ > source; yes $(seq -s '' 500) | head -n 5000; until test -e go; do sleep 0.05; done; exit 1
  parser: {type: csv, columns: [{name: note, type: string}]}
out:
  type: command
  command: echo $$ > sink; cat > rows && touch committed
  formatter: {type: csv}
",
    );
    let process = sandbox.start("run job.yml");
    wait_for("rows", || fs::metadata(sandbox.path("rows")).ok().filter(|rows| rows.len() > 0));
    (sandbox, process)
}

fn check_killed(sandbox: &Sandbox) {
    for command in ["source", "sink"] {
        let status = format!("/proc/{}/stat", sandbox.read(command).trim());
        let has_ended = || fs::read_to_string(&status).map_or(true, |it| it.contains(") Z "));
        wait_for("the command to end", || has_ended().then_some(()));
    }
    assert!(!sandbox.path("committed").exists());
}

#[test]
fn a_failed_run_kills_its_output_command() {
    let (sandbox, process) = stalled();
    sandbox.write("go", "");
    process.finish().exits(65);
    check_killed(&sandbox);
}

#[test]
fn a_stopped_or_killed_run_takes_its_commands_with_it() {
    for (signal, status) in [(SIGTERM, 143), (SIGKILL, -SIGKILL)] {
        let (sandbox, process) = stalled();
        process.signal(signal);
        process.finish().exits(status);
        check_killed(&sandbox);
    }
}
