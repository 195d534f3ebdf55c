//! Plugins that panic or fail, at each call that the transaction makes.

use bulk_core::Stage::{self, *};
use bulk_tests::{Night, Outcome, Sandbox, Scenario};
use serde_json::json;

use crate::{for_scenarios, nightly};

/// The calls before the decision to commit.
const UNDECIDED: &[(&str, Stage)] = &[
    ("InputPlugin::plan", InputBegin),
    ("FilterPlugin::open", FilterBegin),
    ("ExecutorPlugin::begin", ExecutorBegin),
    ("Target::plan", OutputBegin),
    ("OutputPlugin::open", OutputBegin),
    ("Target::begin", OutputBegin),
    ("InputPlugin::open", Run),
    ("Input::cut", Run),
    ("Cutter::next", Run),
    ("Chunk::read", Run),
    ("PageFilter::apply", Run),
    ("OrderedFilter::apply", Run),
    ("PageEncoder::push", Run),
    ("PageEncoder::finish", Run),
    ("Output::appender", Run),
    ("Appender::append", Run),
    ("OrderedFilter::finish", Run),
    ("Cutter::finish", Run),
    ("Appender::finish", Run),
    ("ExecutorPlugin::execute", Run),
    ("InputPlugin::next_diff", OutputCommit),
];

const DECIDED: &[(&str, Stage)] = &[
    ("Target::publish", OutputCommit),
    ("Target::publish/reply", OutputCommit),
    ("ExecutorPlugin::commit", ExecutorCommit),
    ("FilterPlugin::commit", FilterCommit),
    ("InputPlugin::commit", InputCommit),
];

/// The scenario with each plugin wrapped in a faulty one, and two quick retries.
fn wrapped(scenario: Scenario<'_>) -> Night<'_> {
    let night = scenario.begin_in(Sandbox::with_test_plugins());
    night.write("plain.yml", night.read("job.yml"));
    let mut job = night.value("job.yml");
    job["in"] = json!({"type": "faulty"});
    job["filters"] =
        json!([{"type": "faulty", "ordered": false}, {"type": "faulty", "ordered": true}]);
    job["out"] = json!({"type": "faulty"});
    job["exec"]["type"] = json!("faulty");
    job["exec"]["retry_limit"] = json!(2);
    job["exec"]["retry_wait"] = json!("0ms");
    night.write("job.yml", job.to_string());
    night
}

/// Runs the job with a fault that is then taken away.
fn run_with(night: &Night<'_>, fault: &str, flags: &str) -> Outcome {
    night.note(format!("the fault is {fault}"));
    night.write("fault", fault);
    let (outcome, _) = night.take(&format!("run --report report.json {flags}"), None);
    night.write("fault", "");
    outcome
}

fn assert_reported(night: &Night<'_>, kind: &str, stage: Stage) {
    let report = night.value("report.json");
    let found = [&report["status"], &report["error"]["kind"], &report["error"]["stage"]];
    assert_eq!(found, [&json!("failed"), &json!(kind), &json!(stage)]);
}

for_scenarios!(a_panic_is_a_bug_that_names_its_stage: nightly, resumable, stateless);

fn a_panic_is_a_bug_that_names_its_stage(scenario: Scenario<'_>) {
    for step @ (call, stage) in UNDECIDED.iter().chain(DECIDED) {
        let night = wrapped(scenario);
        let outcome = run_with(&night, &format!("{call} panic 1"), "").exits(70);
        let outcome = outcome.says(&format!("stage {stage}: ")).says(&format!("{call} gave way"));
        outcome.never_says("panicked at").never_says("retry");
        assert_reported(&night, "bug", *stage);
        if UNDECIDED.contains(step) {
            night.check_untouched();
            if !scenario.state {
                night.check_tidy();
            }
        }
        night.recover();
    }
}

#[test]
fn a_panic_during_cleanup_is_only_a_warning() {
    for call in ["InputPlugin::cleanup", "Target::cleanup"] {
        let night = wrapped(nightly());
        run_with(&night, &format!("{call} panic 1"), "")
            .exits(0)
            .says("[WARN] the rows are committed");
        night.check_loaded();
        night.recover();
    }
}

#[test]
fn the_debug_log_shows_where_a_panic_happened() {
    let night = wrapped(nightly());
    run_with(&night, "Chunk::read panic 1", "-l debug").exits(70).says("faulty.rs:");
}

#[test]
fn a_flaky_plugin_is_retried_and_repeats_no_row() {
    for (call, _) in UNDECIDED.iter().chain(DECIDED) {
        let night = wrapped(nightly());
        run_with(&night, &format!("{call} temporary 2"), "").exits(0).says("retry 1 of 2");
        night.check_loaded();
        night.check_tidy();
        let counts = json!({"read": 8, "loaded": 6, "filtered": 0, "rejected": 2});
        assert_eq!(night.value("report.json")["rows"], counts);
    }
}

#[test]
fn a_lasting_failure_is_retried_at_one_level_only() {
    for (call, stage) in UNDECIDED.iter().chain(DECIDED) {
        let night = wrapped(nightly());
        // With one task, the failures are numbered by attempt.
        let second = night.read("in/5.csv");
        std::fs::remove_file(night.path("in/5.csv")).unwrap();
        let outcome = run_with(&night, &format!("{call} temporary 99"), "").exits(75);
        let outcome = outcome.says("giving up").says(&format!("stage {stage}: {call} failure 3"));
        outcome
            .says(&format!("The first attempt failed with: {call} failure 1"))
            .never_says("failure 4");
        assert_reported(&night, "temporary", *stage);
        night.write("in/5.csv", second);
        night.recover();
    }
}

#[test]
fn config_and_data_errors_are_not_retried() {
    for (kind, status) in [("config", 78), ("data", 65)] {
        for (call, stage) in [UNDECIDED[0], UNDECIDED[9], DECIDED[0]] {
            let night = wrapped(nightly());
            run_with(&night, &format!("{call} {kind} 1"), "").exits(status).never_says("retry");
            assert_reported(&night, kind, stage);
            night.check_untouched();
            night.check_tidy();
        }
    }
}

#[test]
fn a_new_password_resumes_and_neither_is_ever_written() {
    let night = wrapped(crate::with_both());
    let first = "--set in.password=old-4417-reed -l trace";
    run_with(&night, "ExecutorPlugin::execute data 1", first).exits(65).never_says("4417-reed");
    for (name, bytes) in night.files("") {
        assert!(!String::from_utf8_lossy(&bytes).contains("4417-reed"), "{name} has the password");
    }
    run_with(&night, "", "--set in.password=expired").exits(78).says("the password is refused");
    let outcome = run_with(&night, "Input::cut panic 1", "--set in.password=new-9052-moss");
    outcome.exits(0).says("2 of 2 tasks are finished").never_says("9052-moss");
    night.check_loaded();
    night.check_tidy();
}
