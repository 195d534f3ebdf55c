//! Runs every command in the README and the docs. `tests/README.md` has the rules for a page.

mod markdown;
mod page;
mod pages;

use std::{collections::BTreeMap, fs, panic};

use bulk_tests::{Sandbox, checkout};
use fancy_regex::Regex;
use walkdir::WalkDir;

use page::Page;

/// The name of every page, from the root of the checkout.
fn names() -> Vec<String> {
    let root = checkout();
    let top = WalkDir::new(&root).max_depth(1);
    let files = top.into_iter().chain(WalkDir::new(root.join("docs"))).map(Result::unwrap);
    let names = files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string());
    names.filter(|name| name.ends_with(".md")).collect()
}

/// Each YAML block, with the name of its page.
pub fn yaml_blocks() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for name in names() {
        let page = fs::read_to_string(checkout().join(&name)).unwrap();
        let blocks = markdown::blocks(&page).into_iter().filter(|it| it.words.contains(&"yaml"));
        all.extend(blocks.map(|block| (name.clone(), block.text)));
    }
    all
}

/// The first group of each match of `pattern`.
fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(text).map(|groups| groups.unwrap().get(1).unwrap().as_str()).collect()
}

#[test]
fn pages_that_need_no_preparation() {
    let mut names = names();
    names.retain(|name| !pages::PREPARED.contains(&name.as_str()));
    names.retain(|name| panic::catch_unwind(|| Page::new(name).run()).is_err());
    assert!(names.is_empty(), "these pages fail: {names:?}");
}

#[test]
fn commands_in_prose_have_the_flags_that_they_are_given() {
    let (sandbox, mut helps, mut wrong) = (Sandbox::default(), BTreeMap::new(), Vec::new());
    for name in names() {
        let prose = markdown::prose(&fs::read_to_string(checkout().join(&name)).unwrap());
        for line in found(r"`bulk ([a-z][^`]*)`", &prose) {
            let command = line.split_whitespace().next().unwrap().to_owned();
            let help =
                helps.entry(command).or_insert_with_key(|it| sandbox.bulk(&format!("{it} -h")));
            let flags = found(r"\s(--?[A-Za-z][\w-]*)", line);
            let known = found(r"\s(--?[A-Za-z][\w-]*)", &help.stdout);
            if help.status != 0 || flags.iter().any(|flag| !known.contains(flag)) {
                wrong.push(format!("{name}: bulk {line}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for name in names() {
        let page = checkout().join(&name);
        let prose = markdown::prose(&fs::read_to_string(&page).unwrap());
        for link in found(r"\]\(([\w./#-]+)\)", &prose) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || {
                let text = fs::read_to_string(&target).unwrap();
                markdown::anchors(&text).iter().any(|it| it == anchor)
            };
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
#[should_panic(expected = "exit status: 78")]
fn a_command_that_fails_fails_its_page() {
    Page::with_text("page.md", "```sh\nbulk run none.yml | cat\nbulk --help\n```\n").run();
}

#[test]
#[should_panic(expected = "no script in .ci runs")]
fn a_build_that_no_script_runs_fails_its_page() {
    Page::with_text("page.md", "```sh ci\ncargo bench --all\n```\n").run();
}

#[test]
#[should_panic(expected = "is not a server of this test")]
fn a_server_that_the_test_has_not_started_fails_its_page() {
    Page::with_text("page.md", "```sh\necho mysql://app@db/shop\n```\n").run();
}
