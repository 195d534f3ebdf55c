//! Runs each case in `tests/cases/*.yml` as a test. `tests/README.md` describes the format.

mod content;
mod step;

use std::{collections::BTreeSet, fs, path::Path, process::ExitCode};

use bulk_tests::{Engine, Sandbox};
use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

use step::Step;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    origin: Origin,
    #[serde(default)]
    needs: Vec<Engine>,
    steps: Vec<Step>,
}

/// Where the expected values come from.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Origin {
    Embulk,
    Bulk,
}

impl Case {
    fn run(self) -> Result<(), Failed> {
        let sandbox = Sandbox::default();
        fs::create_dir(sandbox.path("out")).unwrap();
        // Every case leases in one order, so that no two wait for each other.
        let mut servers: Vec<_> =
            BTreeSet::from_iter(&self.needs).iter().map(|it| it.lease()).collect();
        servers.sort_by_key(|server| server.engine != self.needs[0]);
        for (number, step) in (1..).zip(&self.steps) {
            step.take(&sandbox, &servers).map_err(|why| format!("step {number}: {why}"))?;
        }
        Ok(())
    }
}

fn trials(file: &Path) -> Vec<Trial> {
    let topic = file.file_stem().unwrap().display();
    let cases: Vec<Case> = serde_yaml::from_slice(&fs::read(file).unwrap())
        .unwrap_or_else(|why| panic!("{}: {why}", file.display()));
    let trial = |case: Case| {
        let origin = format!("{:?}", case.origin).to_lowercase();
        Trial::test(format!("{topic}/{}", case.name), move || case.run()).with_kind(origin)
    };
    cases.into_iter().map(trial).collect()
}

fn main() -> ExitCode {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/cases")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yml"));
    files.sort();
    let trials = files.iter().flat_map(|file| trials(file)).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
