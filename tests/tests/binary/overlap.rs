//! Two runs at once. The first is frozen before each of its calls in turn, while the second runs.

use std::fs;

use bulk_tests::{Effect, Kind, Scenario, crash::each};
use libc::{SIGCONT, SIGSTOP};

use crate::{JOB, for_scenarios};

const FREEZE: Effect = Effect::Signal(SIGSTOP, 0);

for_scenarios!(a_second_run_exits_75: nightly, with_both);
for_scenarios!(two_jobs_share_a_folder: nightly, stateless);

fn a_second_run_exits_75(scenario: Scenario<'_>) {
    each(FREEZE.at_each(Kind::CHANGES), |fault| {
        let night = scenario.begin();
        let first = night.start_with(Some(fault), &night.arguments("run -l debug"));
        if !first.process.pauses() {
            return false;
        }
        let second = ["run", "cleanup"].map(|command| night.take(command, None).0);
        first.process.signal(SIGCONT);
        let (outcome, trace) = first.finish();
        night.note(format!("the first run was frozen at {}", trace.struck().unwrap()));
        outcome.exits(0);
        for outcome in second {
            // Until it has the lock, the first run has done nothing and may be overtaken.
            if trace.stage().is_some() || outcome.status != 0 {
                outcome.exits(75).says("another run is using").never_says("retry");
            }
        }
        night.check_loaded();
        night.check_tidy();
        true
    });
}

#[test]
fn a_state_file_alone_keeps_a_second_run_out() {
    let night = crate::resumable().begin();
    let fault = FREEZE.at_each(&[Kind::Write]).next();
    let first = night.start_with(fault.as_ref(), &night.arguments("run"));
    assert!(first.process.pauses());
    night.take("run", None).0.exits(75).says("another run is using resume/state.yml");
    first.process.signal(SIGCONT);
    first.finish().0.exits(0);
    night.check_loaded();
}

fn two_jobs_share_a_folder(scenario: Scenario<'_>) {
    each(FREEZE.at_each(Kind::CHANGES), |fault| {
        let night = scenario.begin();
        night.write("other.yml", JOB.replace("in/", "other/").replace("out/r_", "out/other_"));
        night.write("other/a.csv", "7,other\n");
        let first = night.start_with(Some(fault), &night.arguments("run"));
        if !first.process.pauses() {
            return false;
        }
        night.bulk_with(None, "run other.yml").0.exits(0);
        night.bulk_with(None, "cleanup other.yml").0.exits(0);
        first.process.signal(SIGCONT);
        first.finish().0.exits(0);
        assert_eq!(night.read("out/other_000.00.csv"), "7,other\n");
        fs::remove_file(night.path("out/other_000.00.csv")).unwrap();
        night.check_loaded();
        night.check_tidy();
        true
    });
}

#[test]
fn another_job_leaves_the_staging_of_a_resumable_run_alone() {
    let sandbox = crate::job_with(&["1,a\n", "x,b\n"]);
    sandbox.bulk("run job.yml -r state.yml").exits(65);
    sandbox.bulk("run job.yml --set in.path_prefix=in/a --set out.path_prefix=out/z_").exits(0);
    sandbox.write("in/b.csv", "2,b\n");
    sandbox.bulk("run job.yml -r state.yml").exits(0).says("1 of 2 tasks are finished");
    assert_eq!(crate::output(&sandbox), "1,a\n2,b\n1,a\n");
}
