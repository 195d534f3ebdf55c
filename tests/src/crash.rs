//! Suites that break a scenario at every point, and check the promise afterwards.

use std::{
    thread,
    time::{Duration, Instant},
};

use libc::SIGKILL;

pub use crate::power::cut_power_at_every_call;
use crate::{Effect, Fault, Kind, Night, Scenario};

/// Calls `attempt` with each fault, until one comes too late to strike.
pub fn each(faults: impl Iterator<Item = Fault>, mut attempt: impl FnMut(&Fault) -> bool) {
    assert!(faults.take_while(|fault| attempt(fault)).count() > 0, "no fault struck");
}

/// The log of `command`, if `fault` killed it. If that came too late, it must have succeeded.
fn kill(night: &Night<'_>, command: &str, fault: &Fault) -> Option<String> {
    let (outcome, trace) = night.take(command, Some(fault));
    let outcome = outcome.exits(if trace.struck().is_some() { -SIGKILL } else { 0 });
    night.check_whole();
    trace.struck().map(|_| outcome.stderr)
}

/// Kills the run before each call and each stage, and halfway through each write, then reruns it.
pub fn kill_at_every_call(scenario: Scenario<'_>) {
    for (effect, among) in [(Effect::Kill, Kind::all()), (Effect::Tear, vec![Kind::Write])] {
        each(effect.at_each(&among), |fault| {
            let night = scenario.begin();
            let killed = kill(&night, "run -l debug", fault).is_some();
            night.recover();
            killed
        });
    }
}

/// Kills the run before each change. Then `cleanup` must undo it or complete it.
pub fn clean_up_after_every_kill(scenario: Scenario<'_>) {
    each(Effect::Kill.at_each(Kind::CHANGES), |fault| {
        let night = scenario.begin();
        let killed = kill(&night, "run", fault).is_some();
        night.take("cleanup", None).0.exits(0);
        night.check_tidy();
        if night.is_loaded() {
            night.check_loaded()
        } else {
            night.check_untouched()
        }
        night.recover();
        killed
    });
}

/// Kills the run before each change, and for each of those kills `command`, which is `run` or
/// `cleanup`, before each change of its own. Then it reruns the job.
pub fn kill_again_during_recovery(scenario: Scenario<'_>, command: &str) {
    each(Effect::Kill.at_each(Kind::CHANGES), |first| {
        for second in Effect::Kill.at_each(Kind::CHANGES) {
            let night = scenario.begin();
            if kill(&night, "run", first).is_none() {
                return false;
            }
            let command = if night.is_over() { "cleanup" } else { command };
            let log = kill(&night, &format!("{command} -l debug"), &second);
            night.recover();
            // A rerun that starts on its tasks with none kept has recovered, and is a new run.
            if log.is_none_or(|log| log.contains("stage RUN") && !log.contains("resuming")) {
                break;
            }
        }
        true
    });
}

/// For each of so many nights, kills the run and its reruns at seeded moments until one finishes.
pub fn kill_at_random_moments(scenario: Scenario<'_>, seed: u64, nights: usize) {
    let whole_run = {
        let (night, start) = (scenario.begin(), Instant::now());
        night.bulk(&night.arguments("run")).exits(0);
        start.elapsed()
    };
    let (mut random, mut kills) = (fastrand::Rng::with_seed(seed), 0);
    for _ in 0..nights {
        let night = scenario.begin();
        for _ in 0..3 {
            let moment: Duration = whole_run.mul_f64(random.f64());
            let process = night.start(&night.arguments("run"));
            thread::sleep(moment);
            process.signal(SIGKILL);
            let outcome = process.finish();
            night.note(format!("killed after {moment:?}: {outcome:?}"));
            assert!([0, -SIGKILL].contains(&outcome.status));
            night.check_whole();
            kills += usize::from(outcome.status != 0);
            if outcome.status == 0 || night.is_over() {
                break;
            }
        }
        night.recover();
    }
    assert!(kills > 0, "every run finished before it was killed");
}
