//! What is derived from the declarations: `docs/reference`, help, completions and the version.

use std::{collections::BTreeMap, env, fs};

use bulk_tests::{Sandbox, checkout};

/// Each file of `docs/reference`, as the binary prints it.
fn pages() -> BTreeMap<String, String> {
    let sandbox = Sandbox::default();
    let page = |name: &str| sandbox.bulk(&format!("plugins {name} --markdown")).exits(0).stdout;
    let registry = bulk_cli::registry().unwrap();
    let mut names: Vec<_> = registry.plugins().map(|plugin| plugin.name).chain(["exec"]).collect();
    names.sort_unstable();
    names.dedup();
    let pages = names.into_iter().map(|name| (format!("{name}.md"), page(name)));
    pages.chain([("README.md".to_owned(), page(""))]).collect()
}

#[test]
fn the_reference_pages_are_those_that_the_declarations_give() {
    let (folder, pages) = (checkout().join("docs/reference"), pages());
    let written = || -> BTreeMap<_, _> {
        let files = fs::read_dir(&folder).unwrap().map(Result::unwrap);
        let text = |file: &fs::DirEntry| fs::read_to_string(file.path()).unwrap();
        files.map(|file| (file.file_name().display().to_string(), text(&file))).collect()
    };
    if env::var_os("BULK_UPDATE_DOCS").is_some() {
        fs::create_dir_all(&folder).unwrap();
        let gone = written().into_keys().filter(|name| !pages.contains_key(name));
        gone.for_each(|name| fs::remove_file(folder.join(name)).unwrap());
        pages.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    let written = written();
    let is_stale = |name: &&String| written.get(*name) != pages.get(*name);
    let stale: Vec<_> = pages.keys().chain(written.keys()).filter(is_stale).collect();
    assert!(stale.is_empty(), "run this test with BULK_UPDATE_DOCS=1 to rewrite {stale:?}");

    let rows = pages.values().flat_map(|page| page.lines());
    let unexplained: Vec<_> = rows.filter(|row| row.ends_with("|  |")).collect();
    assert!(unexplained.is_empty(), "these need a doc comment: {unexplained:#?}");
}

#[test]
fn a_plugin_is_explained_under_any_of_its_names() {
    let sandbox = Sandbox::default();
    let explained = sandbox.bulk("plugins mariadb").exits(0).stdout;
    assert!(explained.starts_with("mysql: input\n") && explained.contains("\nmysql: output\n"));
    sandbox.bulk("plugins cvs").exits(78).says("no plugin named `cvs`; did you mean `csv`?");
}

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::default();
    let script = r#"source ./script
        offer() { COMP_WORDS=(bulk "$@") COMP_CWORD=$#; _bulk bulk "${@: -1}" ""; echo $COMPREPLY; }
        offer prev; offer run --resu"#;
    sandbox.write("complete.sh", script);
    sandbox.write("script", sandbox.bulk("completions bash").exits(0).stdout);
    assert_eq!(sandbox.shell("bash complete.sh").exits(0).stdout, "preview\n--resume-state\n");
}

#[test]
fn the_version_names_the_features() {
    let version = Sandbox::default().bulk("--version").exits(0).stdout;
    let start = concat!("bulk ", env!("CARGO_PKG_VERSION"), "\nfeatures: ");
    let features: Vec<_> = version.trim_end().strip_prefix(start).unwrap().split(", ").collect();
    assert!(features.contains(&"csv") && !features.contains(&"default"), "{version}");
}
