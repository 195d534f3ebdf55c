//! Listing and reading real folders.

use std::{
    ffi::OsStr,
    fs,
    io::Read,
    os::unix::{ffi::OsStrExt, fs::symlink},
};

use bulk_core::{ErrorKind, config};
use tempfile::{TempDir, tempdir};

use super::*;

fn folder(files: &[&str]) -> TempDir {
    let root = tempdir().unwrap();
    for path in files.iter().map(|file| root.path().join(file)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "1\n").unwrap();
    }
    root
}

/// The files that `options` list, in which `@` stands for `root`.
fn list(root: &TempDir, options: &str) -> Result<Vec<FileEntry>> {
    let input: FileInput = config::from_yaml(&options.replace('@', root.path().to_str().unwrap()))?;
    let memory = &Data::default();
    let request = InputRequest {
        memory,
        remember: false,
        one_task: false,
        order_matters: false,
        target_file: None,
        json_as_written: false,
    };
    Ok(input.list(&Session::default(), &request)?.tasks.concat())
}

#[track_caller]
fn names(root: &TempDir, options: &str) -> String {
    let files = list(root, options).unwrap();
    let names = files.iter().map(|file| &file.path[root.path().as_os_str().len() + 1..]);
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn globs_match_as_in_a_shell() {
    let root = folder(&["a.csv", ".b.csv", "c[1].csv", "d/e.csv", "d/f/g.csv", "d/h.txt"]);
    assert_eq!(names(&root, "path: @/*.csv"), "a.csv c[1].csv");
    assert_eq!(names(&root, "path: @/c[1].csv"), "c[1].csv");
    assert_eq!(names(&root, "path: @/?/*"), "d/e.csv d/h.txt");
    assert_eq!(names(&root, "path: @/d/**/*.csv"), "d/e.csv d/f/g.csv");
    assert_eq!(names(&root, "path: ['@/d/f', '@/a.csv', '@/a.*']"), "a.csv d/f/g.csv");
}

#[test]
fn staging_is_never_read() {
    let root = folder(&["a", ".bulk-0123.out.journaled/0-1", "d/.bulk-diff.yml.new"]);
    assert_eq!(names(&root, "path_prefix: @"), "a");
}

#[test]
fn linked_folders_are_followed_when_named_or_asked_for() {
    let root = folder(&["in/a", "other/b"]);
    symlink("../other", root.path().join("in/link")).unwrap();
    symlink(".", root.path().join("in/loop")).unwrap();
    assert_eq!(names(&root, "path_prefix: @/in/"), "in/a");
    assert_eq!(names(&root, "path_prefix: @/in/link/b"), "in/link/b");
    assert_eq!(names(&root, "path_prefix: @/in/\nfollow_symlinks: true"), "in/a in/link/b");
}

#[test]
fn a_file_that_cannot_be_named_or_reached_is_never_skipped() {
    let root = folder(&["in/a.csv", "links/a.csv"]);
    fs::write(root.path().join(OsStr::from_bytes(b"in/caf\xe9.txt")), "1\n").unwrap();
    symlink("gone", root.path().join("links/b.txt")).unwrap();
    for options in ["path_prefix: @/in", "path: @/in/*"] {
        assert!(list(&root, options).unwrap_err().message().contains(r"caf\xE9.txt"));
    }
    assert!(list(&root, "path_prefix: @/links").unwrap_err().message().contains("b.txt"));
    assert_eq!(names(&root, "path_prefix: @\npath_match_pattern: csv$"), "in/a.csv links/a.csv");
}

#[test]
fn a_file_that_changes_after_it_is_listed_is_not_read() {
    let root = folder(&["a"]);
    let (session, entry) = (&Session::default(), &list(&root, "path: @/a").unwrap()[0]);
    let mut reader = source::open(session, entry).unwrap().read(0..2).unwrap();
    fs::write(&entry.path, "2\n3\n").unwrap();
    let error = Error::io("reading", reader.read(&mut [0; 2]).unwrap_err());
    assert_eq!(error, source::open(session, entry).err().unwrap());
    assert_eq!(error.kind(), ErrorKind::Temporary);
}

#[test]
fn a_folder_is_known_however_it_was_spelled() {
    let root = folder(&["data/a"]);
    let origin = root.path().to_str().unwrap();
    symlink("data", root.path().join("current")).unwrap();
    let now = format!("{origin}/current/");
    let folders = Folders::new([now.as_str()].into());
    assert_eq!(folders.spelling(Some(origin), "./data/"), Some(now.clone()));
    assert_eq!(folders.spelling(Some(origin), "data/gone/"), Some(format!("{now}gone/")));
    assert_eq!(folders.spelling(Some(origin), "data2/"), None);
}
