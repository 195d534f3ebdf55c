//! A disk that is full or broken, at each call in turn.

use bulk_core::Stage;
use bulk_tests::{Effect, Kind, Process, Scenario, crash::each};
use libc::{EIO, ENOSPC};

use crate::{for_scenarios, job_with, rows};

for_scenarios!(a_full_disk: nightly, with_both, resumable, stateless);
for_scenarios!(a_failing_sync: nightly, with_both, resumable, stateless);
for_scenarios!(a_failing_rename_or_removal: nightly, with_both, resumable, stateless, replacing);
for_scenarios!(one_failure_and_retries: nightly, with_both, resumable);

fn a_full_disk(scenario: Scenario<'_>) {
    let need_room = [Kind::Create, Kind::Write, Kind::MakeFolder, Kind::Link];
    fail_each(scenario, Effect::FailFrom(ENOSPC), &need_room);
}

fn a_failing_sync(scenario: Scenario<'_>) {
    fail_each(scenario, Effect::Fail(EIO), &[Kind::Sync]);
    fail_each(scenario, Effect::FailFrom(EIO), &[Kind::Sync]);
}

fn a_failing_rename_or_removal(scenario: Scenario<'_>) {
    fail_each(
        scenario,
        Effect::Fail(EIO),
        &[Kind::Rename, Kind::Link, Kind::Remove, Kind::Truncate],
    );
}

/// A failure is temporary and names its stage, or is only a warning once all is committed.
fn fail_each(scenario: Scenario<'_>, effect: Effect, among: &[Kind]) {
    each(effect.at_each(among), |fault| {
        let night = scenario.begin();
        let (outcome, trace) = night.take("run -l debug", Some(fault));
        let Some(call) = trace.struck() else { return false };
        let stage = trace.stage();
        // A run can do without hard links, and without removing what is not in its way.
        let is_optional = matches!(call.kind, Kind::Link | Kind::Remove);
        if stage == Some(Stage::Cleanup) || is_optional && outcome.status == 0 {
            outcome.exits(0);
            night.check_loaded();
        } else {
            let place = stage.map_or(String::new(), |stage| format!("stage {stage}: "));
            outcome.exits(75).says(&format!("[ERROR] {place}")).says("(os error ");
            if stage < Some(Stage::OutputCommit) {
                night.check_untouched();
            }
            // A run that cannot be resumed undoes itself, as far as the disk lets it.
            if !scenario.state && stage == Some(Stage::Run) && matches!(effect, Effect::Fail(_)) {
                night.check_tidy();
            }
        }
        night.recover();
        true
    });
}

fn one_failure_and_retries(scenario: Scenario<'_>) {
    each(Effect::Fail(EIO).at_each(&[Kind::CHANGES, &[Kind::Sync]].concat()), |fault| {
        let night = scenario.begin();
        let retrying = "run -l debug --set exec.retry_limit=1 --set exec.retry_wait=0ms";
        let (outcome, trace) = night.take(retrying, Some(fault));
        // The lock is taken before the job, with its retry policy, is loaded.
        if trace.stage().is_some() {
            outcome.exits(0);
            night.check_loaded();
        }
        night.recover();
        trace.struck().is_some()
    });
}

#[test]
fn a_log_that_cannot_be_written_does_not_stop_the_job() {
    let night = crate::nightly().begin();
    let fault = Effect::FailFrom(ENOSPC).at_each(&[Kind::Log]).next();
    night.take("run -l debug", fault.as_ref()).0.exits(0);
    night.check_loaded();
}

#[test]
fn a_file_past_the_size_limit_is_an_error_and_not_a_signal() {
    let sandbox = job_with(&[&rows(1000)]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -f 1 && exec \"$0\" run job.yml -X retry_limit=0"]);
    limited.arg(sandbox.command("").get_program()).current_dir(sandbox.path(""));
    let outcome = Process::start(limited.stderr(std::process::Stdio::piped())).finish();
    outcome.exits(75).says("stage RUN: ").says("File too large");
    assert_eq!(sandbox.names("out"), [""; 0]);
}
