//! The commit protocol, driven as the transaction drives it.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use bulk_core::{ErrorKind, Schema, config, plugin::Receipt};
use tempfile::tempdir;

use super::*;

/// A transaction whose tasks have finished.
struct Staged {
    output: FileOutput,
    session: Session,
    plan: Data,
    reports: Vec<OutputReport>,
    _lease: Lease,
}

/// Stages a file for each of `texts`, for the names `r0`, `r1` and so on in `folder`.
fn stage(folder: &Path, options: &str, texts: &[&str]) -> Result<Staged> {
    let output: FileOutput = config::from_yaml(&format!(
        "path_prefix: {}/r\nsequence_format: '%d'\nfile_ext: ''\n{options}",
        folder.display()
    ))?;
    let (session, schema) = (Session::default(), &Schema::default());
    let request = OutputRequest {
        schema,
        outputs: texts.len(),
        continues: false,
        sources: &[],
        reading: Default::default(),
    };
    let plan = output.plan(&session, &request)?;
    let _lease = output.begin(&session, &plan)?;
    let reports = texts.iter().enumerate().map(|(number, text)| {
        let mut file = output.create(&session, &plan, number)?;
        file.write(text.as_bytes())?;
        let receipt = Receipt { bytes: text.len() as u64, data: file.finish()? };
        Ok(OutputReport { rows: text.len() as u64, receipt })
    });
    Ok(Staged { reports: reports.collect::<Result<_>>()?, output, session, plan, _lease })
}

impl Staged {
    fn publish(&self) -> Result<(), Unpublished> {
        self.output.publish(&self.session, &self.plan, &self.reports.iter().collect::<Vec<_>>())
    }

    fn commit(self) {
        self.publish().unwrap();
        self.cleanup();
    }

    fn cleanup(self) {
        self.output.cleanup(&self.session, &self.plan).unwrap();
    }

    fn file(&self, number: usize) -> PathBuf {
        let Plan::Staged { staging, .. } = self.plan.read().unwrap() else { panic!("not staged") };
        staging.file(&self.reports[number]).unwrap()
    }
}

/// Each name in `folder`, with its text if it has any.
fn contents(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap).map(|entry| {
        let text = fs::read_to_string(entry.path()).unwrap_or_default();
        format!("{}={text}", entry.file_name().display())
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    entries.join(" ")
}

#[test]
fn publishing_again_brings_back_no_file_that_a_reader_took() {
    for options in ["if_exists: replace", "if_exists: append", "if_exists: fail"] {
        let out = tempdir().unwrap();
        let staged = stage(out.path(), options, &["a", "b"]).unwrap();
        staged.publish().unwrap();
        fs::remove_file(out.path().join("r0")).unwrap();
        staged.commit();
        assert_eq!(contents(out.path()), "r1=b", "{options}");
    }
}

#[test]
fn a_failed_rename_puts_the_earlier_files_back() {
    let out = tempdir().unwrap();
    stage(out.path(), "", &["old"]).unwrap().commit();
    let staged = stage(out.path(), "", &["a", "b", "c"]).unwrap();
    fs::create_dir(out.path().join("r2")).unwrap();
    assert!(matches!(staged.publish(), Err(Unpublished::NotCommitted(_))));
    assert!(contents(out.path()).ends_with("= r0=old r2="), "{}", contents(out.path()));

    fs::remove_dir(out.path().join("r2")).unwrap();
    staged.commit();
    assert_eq!(contents(out.path()), "r0=a r1=b r2=c");
}

#[test]
fn nothing_is_published_if_a_staged_file_is_damaged() {
    let out = tempdir().unwrap();
    let staged = stage(out.path(), "", &["a", "b"]).unwrap();
    fs::write(staged.file(1), "").unwrap();
    let holds = |report| staged.output.holds(&staged.session, &staged.plan, report).unwrap();
    assert_eq!(staged.reports.iter().map(holds).collect::<Vec<_>>(), [true, false]);
    assert!(matches!(staged.publish(), Err(Unpublished::NotCommitted(_))));
    staged.cleanup();
    assert_eq!(contents(out.path()), "");
}

#[test]
fn two_jobs_that_append_keep_each_other_s_files() {
    let out = tempdir().unwrap();
    let first = stage(out.path(), "if_exists: append", &["a", "", "b"]).unwrap();
    stage(out.path(), "if_exists: append", &["c"]).unwrap().commit();
    first.commit();
    assert_eq!(contents(out.path()), "r0=c r1=a r2=b");
}

#[test]
fn a_name_that_is_taken_during_the_run_is_not_overwritten_unasked() {
    let out = tempdir().unwrap();
    let staged = stage(out.path(), "if_exists: fail", &["a", "b"]).unwrap();
    fs::write(out.path().join("r1"), "theirs").unwrap();
    assert!(matches!(staged.publish(), Err(Unpublished::NotCommitted(_))));
    staged.cleanup();
    assert_eq!(contents(out.path()), "r1=theirs");
}

#[test]
fn the_next_run_clears_what_a_dead_one_staged() {
    let out = tempdir().unwrap();
    drop(stage(out.path(), "", &["a"]).unwrap());
    stage(out.path(), "", &[]).unwrap().commit();
    assert_eq!(contents(out.path()), "");
}

#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    let (out, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let private = elsewhere.path().join("private");
    fs::write(&private, "old").unwrap();
    fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&private, out.path().join("r0")).unwrap();
    stage(out.path(), "", &["a"]).unwrap().commit();
    assert!(out.path().join("r0").is_symlink());
    assert_eq!(contents(elsewhere.path()), "private=a");
    assert_eq!(fs::metadata(&private).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn two_names_for_one_file_are_refused() {
    let out = tempdir().unwrap();
    symlink("r0", out.path().join("r1")).unwrap();
    let error = stage(out.path(), "", &["a", "b"]).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Config);
}
