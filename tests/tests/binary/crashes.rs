//! The file output, put through the crash suites.

use bulk_tests::{
    Scenario,
    crash::{self, clean_up_after_every_kill, cut_power_at_every_call, kill_at_every_call},
};

use crate::for_scenarios;

for_scenarios!(kill_at_every_call: nightly, with_both, resumable, stateless, replacing);
for_scenarios!(clean_up_after_every_kill: nightly, with_both, resumable, replacing);
for_scenarios!(cut_power_at_every_call: nightly, with_both, resumable, stateless, replacing);
for_scenarios!(kill_again_during_the_rerun: nightly, with_both, resumable, stateless);
for_scenarios!(kill_again_during_cleanup: with_both);
for_scenarios!(kill_at_random_moments: nightly, with_both, resumable, stateless);

fn kill_again_during_the_rerun(scenario: Scenario<'_>) {
    crash::kill_again_during_recovery(scenario, "run");
}

fn kill_again_during_cleanup(scenario: Scenario<'_>) {
    crash::kill_again_during_recovery(scenario, "cleanup");
}

fn kill_at_random_moments(scenario: Scenario<'_>) {
    crash::kill_at_random_moments(Scenario { rows: 400, ..scenario }, 2024, 20);
}
