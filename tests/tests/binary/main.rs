//! Tests of the real binary that need more than a case file can say.

mod check;
mod command_line;
mod contracts;
mod copy;
mod crashes;
mod databases;
mod failing_disk;
mod failing_plugins;
mod formats;
mod http;
mod large_input;
mod manual;
mod next_job;
mod overlap;
mod own_files;
mod python;
mod reference;
mod rejects;
mod resume;
mod scaffold;
mod schema;
mod servers;
mod shell_commands;
mod signals;
mod snapshots;
mod spark;
mod stores;

use bulk_tests::{Effect, Files, Kind, Sandbox, Scenario};

const APPEND: Files = Files(Some("append"));
const REPLACE: Files = Files(Some("replace"));
/// The file output as most jobs have it, with no `if_exists`.
const PLAIN: Files = Files(None);

/// A job that loads `in/` into CSV files in `out/`.
const JOB: &str = "\
in:
  type: file
  path_prefix: in/
  parser:
    type: csv
    columns:
    - {name: id, type: long}
    - {name: note, type: string}
out:
  type: file
  path_prefix: out/r_
  file_ext: csv
  formatter: {type: csv, newline: LF, header_line: false}
";

/// A sandbox with [`JOB`] in `job.yml`, and these files in `in/`, as `a.csv`, `b.csv` and so on.
fn job_with(files: &[&str]) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("job.yml", JOB);
    for (name, text) in ('a'..).zip(files) {
        sandbox.write(&format!("in/{name}.csv"), text);
    }
    sandbox
}

/// The files that show in `out/`, one after another.
fn output(sandbox: &Sandbox) -> String {
    let files = sandbox.files("out").into_iter().filter(|(name, _)| !name.starts_with('.'));
    String::from_utf8(files.flat_map(|(_, bytes)| bytes).collect()).unwrap()
}

/// Kills `run` between its decision to commit and its first rename.
fn kill_once_decided(sandbox: &Sandbox, run: &str) {
    let fault = Effect::Kill.at_each(&[Kind::Rename]).next();
    sandbox.bulk_with(fault.as_ref(), run).0.exits(-libc::SIGKILL);
}

/// The records in a rejects file.
fn records(sandbox: &Sandbox, name: &str) -> Vec<serde_json::Value> {
    let record = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["record"].take();
    sandbox.read(name).lines().map(record).collect()
}

/// So many good rows for [`JOB`].
fn rows(count: usize) -> String {
    (0..count).map(|id| format!("{id},kept\n")).collect()
}

/// A nightly job with `-c`, which adds to what it loaded the night before.
fn nightly() -> Scenario<'static> {
    Scenario { diff: true, second_night: true, ..Scenario::new(&APPEND) }
}

/// The first run of a job with both `-c` and `-r`.
fn with_both() -> Scenario<'static> {
    Scenario { diff: true, state: true, ..Scenario::new(&PLAIN) }
}

/// A job with `-r` alone, which would repeat its rows if it ran twice.
fn resumable() -> Scenario<'static> {
    Scenario { state: true, ..Scenario::new(&APPEND) }
}

/// A job with neither, which replaces the more numerous files of the night before.
fn stateless() -> Scenario<'static> {
    Scenario { second_night: true, ..Scenario::new(&PLAIN) }
}

/// A job with `-c` and `-r`, which replaces the more numerous files of the night before.
fn replacing() -> Scenario<'static> {
    Scenario { second_night: true, destination: &REPLACE, ..with_both() }
}

/// Makes a test of a function for each of the named scenarios.
macro_rules! for_scenarios {
    ($test:ident: $($scenario:ident),+) => {
        mod $test {
            $(
                #[test]
                fn $scenario() {
                    super::$test(crate::$scenario());
                }
            )+
        }
    };
}
use for_scenarios;
