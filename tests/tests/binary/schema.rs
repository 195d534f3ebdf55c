//! `bulk schema`, in the hands of a validator that shares no code with bulk.

use std::fs;

use boon::{Compiler, Schemas};
use bulk_core::{Job, JobFile, JobInput};
use bulk_tests::{Sandbox, checkout};
use serde_json::Value;
use walkdir::WalkDir;

use crate::{JOB, manual};

/// A function that says what is wrong with a job, as an editor would.
fn validator() -> impl Fn(&Value) -> Option<String> {
    let schema = serde_json::from_str(&Sandbox::default().bulk("schema").exits(0).stdout).unwrap();
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:job", schema).unwrap();
    let job = compiler.compile("urn:job", &mut schemas).unwrap();
    move |value| schemas.validate(value, job).err().map(|error| format!("{error:#}"))
}

fn parsed(text: &str) -> Option<Value> {
    let mut value: serde_yaml::Value = serde_yaml::from_str(text).ok()?;
    value.apply_merge().ok()?;
    serde_json::to_value(value).ok()
}

/// Each YAML file that is an example, or that a case writes.
fn yaml_files() -> Vec<String> {
    let files = |folder| {
        let paths = WalkDir::new(checkout().join(folder)).into_iter().flatten();
        let paths = paths.filter(|file| file.path().extension().is_some_and(|it| it == "yml"));
        paths.map(|file| fs::read_to_string(file.path()).unwrap())
    };
    let mut texts: Vec<_> = files("examples").collect();
    for file in files("tests/cases") {
        let cases: Vec<serde_yaml::Value> = serde_yaml::from_str(&file).unwrap();
        let steps = cases.iter().flat_map(|case| case["steps"].as_sequence().unwrap());
        let written = steps.filter_map(|step| step["write"].as_mapping()).flatten();
        let jobs = written.filter(|(name, _)| name.as_str().unwrap().ends_with(".yml"));
        let with_ports =
            |job: &str| job.replace("@postgresql_port@", "1").replace("@mysql_port@", "1");
        texts.extend(jobs.filter_map(|(_, job)| job.as_str()).map(with_ports));
    }
    texts
}

#[test]
fn the_jobs_that_bulk_takes_without_a_warning_are_valid() {
    let (validate, registry) = (validator(), bulk_cli::registry().unwrap());
    let is_taken = |text: &String| {
        let job = JobFile::parse("job.yml", text).and_then(|file| Job::load(&file, &registry));
        job.is_ok_and(|job| job.warnings.is_empty())
    };
    let jobs: Vec<_> =
        yaml_files().into_iter().filter(is_taken).filter_map(|it| parsed(&it)).collect();
    assert!(jobs.len() > 300, "only {} jobs were found", jobs.len());
    let faults: Vec<_> =
        jobs.iter().filter_map(|job| Some(format!("{job}\n{}", validate(job)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn the_jobs_in_the_manual_load_without_a_warning_and_are_valid() {
    let (validate, registry) = (validator(), bulk_cli::registry().unwrap());
    let mut faults = Vec::new();
    for (page, text) in manual::yaml_blocks() {
        let Some(job) = parsed(&text).filter(|job| job["in"].get("type").is_some()) else {
            continue;
        };
        let file = JobFile::parse(&page, &text).unwrap();
        let warnings = match job.get("out") {
            Some(_) => Job::load(&file, &registry).map(|job| job.warnings),
            None => JobInput::load(&file, &registry).map(|job| job.warnings),
        };
        faults.extend(warnings.unwrap_or_else(|error| vec![error.to_string()]));
        faults.extend(validate(&job).map(|fault| format!("{page}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn mistakes_are_flagged_where_they_are() {
    let validate = validator();
    assert_eq!(validate(&parsed(JOB).unwrap()), None);
    for (right, wrong, place) in [
        ("type: csv\n", "type: cvs\n", "/in/parser/type"),
        ("type: long", "type: lnog", "/in/parser/columns/0/type"),
        ("name: note, ", "", "/in/parser/columns/1"),
        ("path_prefix: in/", "path: {a: b}", "/in/path"),
        ("newline: LF", "new_line: LF", "/out/formatter"),
        ("header_line: false", "header_line: never", "/out/formatter/header_line"),
        ("out:", "exec: {max_threads: 0}\nout:", "/exec/max_threads"),
        (
            "out:",
            "filters: [{type: rename, rules: [{rule: truncate, max: 9}]}]\nout:",
            "/filters/0/rules/0",
        ),
    ] {
        let fault = validate(&parsed(&JOB.replace(right, wrong)).unwrap()).unwrap_or_default();
        assert!(fault.contains(&format!("at '{place}'")), "{wrong}: {fault}");
    }
}
