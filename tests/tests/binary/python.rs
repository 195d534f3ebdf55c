//! The tests in `tests/python`, which hold the binary's files to other projects' libraries.

use std::{path::Path, process::Command};

use bulk_tests::Sandbox;

#[track_caller]
fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|why| panic!("cannot start {command:?}: {why}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn other_libraries_agree_on_parquet_files_and_workbooks() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("python");
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    let python = || {
        let mut command = Command::new(environment.join("bin/python"));
        command.current_dir(&tests).args(["-B", "-m"]);
        command
    };
    run(Command::new("python3").args(["-m", "venv"]).arg(&environment));
    run(python().args(["pip", "install", "--quiet", "--requirement", "requirements.txt"]));
    let bulk = Sandbox::default().command("");
    run(python().arg("unittest").env("BULK_BINARY", bulk.get_program()));
}
