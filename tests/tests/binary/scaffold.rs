//! `bulk new`. What it writes is built with Cargo, in a target folder that outlives the test.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

use bulk_tests::Sandbox;

/// Each kind, with what its job prints.
const KINDS: [(&str, &str); 10] = [
    ("input", "1,row 1\n2,row 2\n3,row 3\n"),
    ("file_input", SAMPLE),
    ("decoder", "1,Ada,4111111111111111\n2,Grace,xx0000xxxxxxxxx9\n"),
    ("parser", SAMPLE),
    ("filter", "1,Ada,************1111\n2,Grace,************5559\n"),
    (
        "formatter",
        "id=1 name=\"Ada\" card=\"4111111111111111\"\nid=2 name=\"Grace\" card=\"5500005555555559\"\n",
    ),
    (
        "encoder",
        "312c4164612c343131313131313131313131313131310a\
         322c47726163652c353530303030353535353535353535390a\n",
    ),
    ("file_output", ""),
    ("output", ""),
    ("executor", SAMPLE),
];

const SAMPLE: &str = "1,Ada,4111111111111111\n2,Grace,5500005555555559\n";

/// Held through a test's nested builds, since each leaves its `bulk` at the same path.
pub static BUILDS: Mutex<()> = Mutex::new(());

/// Where nested builds go. They share it, so that the dependencies are compiled once.
pub fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scaffold")
}

/// Runs Cargo, and gives what it prints.
#[track_caller]
fn cargo(sandbox: &Sandbox, arguments: &str) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments.split_whitespace()).current_dir(sandbox.path(""));
    let output = cargo.env("CARGO_TARGET_DIR", target_folder()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let is_clean = output.status.success() && !stderr.contains("--> plugins/");
    assert!(is_clean, "cargo {arguments}\n{stdout}{stderr}");
    stdout
}

#[test]
fn every_kind_builds_and_passes_its_tests_and_runs_its_job() {
    let (_alone, sandbox) = (BUILDS.lock(), &Sandbox::default());
    let parts = ["Cargo.toml", "Cargo.lock", "cli", "core", "macros", "plugins", "tests"];
    parts.iter().for_each(|part| sandbox.copy_from_checkout(part));
    let (mut packages, mut features) = (String::new(), "csv,file,stdout".to_owned());
    for (kind, _) in KINDS {
        sandbox.bulk(&format!("new {kind} my_{kind}")).exits(0);
        packages += &format!(" -p bulk-plugin-my_{kind}");
        features += &format!(",my_{kind}");
    }
    assert!(sandbox.read("plugins/my_filter/src/lib.rs").lines().count() < 40);

    let build = format!("--offline --no-default-features --features {features} -p bulk-cli");
    let tested = cargo(sandbox, &format!("test --lib {build} {packages}"));
    assert_eq!(tested.matches("tests::it_keeps_the_contract").count(), KINDS.len(), "{tested}");
    for (kind, printed) in KINDS {
        let run = format!("run {build} -- run plugins/my_{kind}/job.yml");
        assert_eq!(cargo(sandbox, &run), printed, "{kind}");
    }
    let log = sandbox.read("plugins/my_output/rows.log");
    assert!(log.ends_with("[Long(2), Text(\"Grace\"), Text(\"5500005555555559\")]\n"), "{log}");
    let files: Vec<_> = sandbox.files("plugins/my_file_output/out").into_values().collect();
    assert_eq!(files, [format!("id,name,card\n{SAMPLE}").replace('\n', "\r\n").as_bytes()]);
}

#[test]
fn a_plugin_in_a_checkout_is_a_default_feature() {
    let sandbox = Sandbox::default();
    ["Cargo.toml", "cli/Cargo.toml"].iter().for_each(|it| sandbox.copy_from_checkout(it));
    let before = sandbox.read("cli/Cargo.toml");
    sandbox.bulk("new filter mystery").exits(0);
    let after = sandbox.read("cli/Cargo.toml");
    let added: Vec<_> =
        after.lines().filter(|line| !before.lines().any(|it| it == *line)).collect();
    let dependency = "bulk-plugin-mystery = { workspace = true, optional = true }";
    assert_eq!(added, ["    \"mystery\",", "mystery = [\"dep:bulk-plugin-mystery\"]", dependency]);
    assert!(after.contains("    \"mysql\",\n    \"mystery\",\n"));

    sandbox.bulk("new parser mystery").exits(78).says("plugins/mystery is already there");
    sandbox.bulk("new filter default").exits(78).says("the feature `default` exists");
    assert_eq!(sandbox.read("cli/Cargo.toml"), after);
}

#[test]
fn a_standalone_crate_has_the_chosen_source_and_features() {
    let sandbox = Sandbox::default();
    sandbox
        .bulk("new input a --standalone a --source file:///srv/bulk --features json,csv")
        .exits(0);
    let cli = r#"bulk-cli = { git = "file:///srv/bulk", default-features = false, features = ["csv", "file", "json", "stdout"] }"#;
    assert!(sandbox.read("a/Cargo.toml").contains(cli));
}

#[test]
fn a_mistake_creates_nothing() {
    let sandbox = Sandbox::default();
    sandbox.write("taken/notes.txt", "mine");
    for (arguments, message) in [
        ("filter mask", "this is not a checkout of bulk"),
        ("filter ../mask --standalone new", "cannot name a plugin"),
        ("input file --standalone new", "the file input `file` exists"),
        ("filter sql --standalone new", "bulk has a crate bulk-plugin-sql"),
        ("filter mask --standalone taken", "taken is already there"),
        ("filter mask --standalone new --features jsno", "did you mean `json`?"),
        ("filter mask --standalone new --source taken", "no checkout of bulk"),
    ] {
        sandbox.bulk(&format!("new {arguments}")).exits(78).says(message);
    }
    assert_eq!(sandbox.names(""), ["taken", "taken/notes.txt"]);
}
