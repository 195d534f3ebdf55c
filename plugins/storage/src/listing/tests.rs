//! Nights of an incremental job, against a store in memory.

use std::{collections::BTreeMap, io, ops::Range};

use bulk_core::{
    ErrorKind, config, files,
    plugin::{Diff, LoadedFile, Reader},
};

use super::*;
use crate::next_diff;

const DAY: i64 = 24 * 60 * 60;

#[derive(Default)]
struct Job {
    /// Each file's content, and when it was written.
    files: BTreeMap<String, (&'static str, SystemTime)>,
    diff: Diff,
    now: i64,
    order_matters: bool,
}

struct Text(&'static str);

impl SourceFile for Text {
    fn size(&self) -> Option<u64> {
        Some(self.0.len() as u64)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        Ok(Box::new(io::Cursor::new(&self.0[range.start as usize..range.end as usize])))
    }
}

impl Store for Job {
    fn open(&self, _: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        Ok(Arc::new(Text(self.files[&file.path].0)))
    }

    fn origin(&self) -> Option<String> {
        None
    }

    fn spelling(&self, _origin: Option<&str>, folder: &str) -> Option<String> {
        Some(folder.trim_start_matches("./").to_owned()).filter(|folder| folder != "other/")
    }
}

impl Job {
    fn with(paths: &[&str]) -> Self {
        let mut job = Self::default();
        paths.iter().for_each(|path| job.write(path, "1\n"));
        job
    }

    /// Writes a file with a time long past, and different from any that it had.
    fn write(&mut self, path: &str, text: &'static str) {
        let before = self.files.get(path).map_or(SystemTime::UNIX_EPOCH, |file| file.1);
        self.files.insert(path.into(), (text, before + Duration::from_secs(1)));
    }

    fn set_last_path(&mut self, path: &str) {
        self.diff.options.insert("last_path".into(), path.into());
    }

    /// Runs the job, and gives its tasks: paths joined by `+`, with spaces between.
    fn run(&mut self, options: &str) -> Result<String> {
        let last_path = self.diff.options.get("last_path").cloned().unwrap_or_default();
        let options: ListingOptions =
            config::from_yaml(&format!("last_path: {last_path}\n{options}"))?;
        let found = self.files.iter().map(|(path, &(text, modified))| {
            let (size, version) = (Some(text.len() as u64), format!("{modified:?}"));
            Found { entry: FileEntry { path: path.clone(), size, version }, modified }
        });
        let (session, memory, order_matters) =
            (&Session::default(), &self.diff.memory, self.order_matters);
        let request = InputRequest {
            memory,
            remember: true,
            one_task: false,
            order_matters,
            target_file: None,
            json_as_written: false,
        };
        let listing = options.select_at(self.now, session, &request, self, found.collect())?;
        let loaded = listing.tasks.concat().into_iter().map(|entry| {
            let checksum = files::checksum("", self.open(session, &entry).unwrap()).ok();
            LoadedFile { entry, checksum }
        });
        self.diff = next_diff(&listing.data, &loaded.collect::<Vec<_>>())?;
        let paths = |task: &Vec<FileEntry>| {
            task.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join("+")
        };
        Ok(listing.tasks.iter().map(paths).collect::<Vec<_>>().join(" "))
    }

    #[track_caller]
    fn loads(&mut self, options: &str, expected: &str) {
        assert_eq!(self.run(options).unwrap(), expected);
    }

    #[track_caller]
    fn stops(&mut self, options: &str, kind: ErrorKind, naming: &str) {
        let error = self.run(options).unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(error.message().contains(naming), "{error}");
    }
}

#[test]
fn a_late_file_stops_an_ordered_job_until_it_chooses() {
    let mut job = Job { order_matters: true, ..Job::with(&["f9"]) };
    job.loads("", "f9");
    job.write("f10", "1\n");
    job.stops("", ErrorKind::Data, "on_late_file");
    job.loads("on_late_file: load", "f10");
    job.write("f11", "1\n");
    job.loads("on_late_file: ignore", "");
    job.loads("", "");
}

#[test]
fn a_change_is_told_by_size_or_by_time_and_checksum() {
    let mut job = Job::with(&["a"]);
    job.loads("", "a");
    job.write("a", "1\n");
    job.loads("", "");
    job.write("a", "2\n");
    job.stops("", ErrorKind::Data, "on_changed_file");
    job.loads("on_changed_file: reload", "a");
    job.write("a", "2\n3\n");
    job.loads("on_changed_file: ignore", "");
    job.loads("", "");
}

#[test]
fn a_diff_from_embulk_covers_the_files_that_are_there() {
    let mut job = Job::default();
    job.set_last_path("c");
    job.loads("", "");
    job.files = Job::with(&["a", "c", "d"]).files;
    job.loads("", "d");
    job.write("b", "1\n");
    job.write("c", "1\n");
    job.loads("", "b");
}

#[test]
fn an_edited_last_path_rewinds_or_skips() {
    let mut job = Job::with(&["a", "b", "c"]);
    job.loads("", "a b c");
    job.set_last_path("a");
    job.loads("", "b c");
    job.write("d", "1\n");
    job.write("e", "1\n");
    job.set_last_path("d");
    job.loads("", "e");
    job.diff.options.clear();
    job.loads("", "a b c d e");
}

#[test]
fn a_last_path_from_another_folder_may_not_skip_files() {
    let mut job = Job::with(&["data/a", "data/b"]);
    job.set_last_path("other/a");
    job.stops("", ErrorKind::Config, "last_path");
    job.set_last_path("./data/a");
    job.loads("", "data/b");
}

#[test]
fn a_file_is_forgotten_only_after_thirty_days_away() {
    for (days, on_return) in [(29, ""), (30, "a")] {
        let mut job = Job::with(&["a", "b"]);
        job.loads("", "a b");
        job.files.remove("a");
        job.now = 100 * DAY;
        job.loads("", "");
        job.now += days * DAY;
        job.loads("", "");
        job.write("a", "1\n");
        job.loads("", on_return);
    }
}

#[test]
fn an_empty_folder_or_a_narrower_pattern_forgets_nothing() {
    let mut job = Job::with(&["a", "b"]);
    job.loads("", "a b");
    let (files, diff) = (std::mem::take(&mut job.files), job.diff.clone());
    for options in ["", "", "path_match_pattern: b", "path_match_pattern: b"] {
        if !options.is_empty() {
            job.files = files.clone();
        }
        job.now += 90 * DAY;
        job.loads(options, "");
        assert_eq!(job.diff, diff);
    }
}

#[test]
fn files_past_the_count_limit_load_on_later_nights() {
    let mut job = Job::with(&["m"]);
    job.loads("", "m");
    ["a", "b", "c", "y", "z"].iter().for_each(|path| job.write(path, "1\n"));
    for night in ["a b", "c y", "z", ""] {
        job.loads("total_file_count_limit: 2", night);
    }
}

#[test]
fn a_young_file_waits_and_holds_back_an_ordered_job() {
    for (order_matters, first, second) in [(false, "a c", "b"), (true, "a", "b c")] {
        let mut job = Job { order_matters, ..Job::with(&["a", "c"]) };
        job.files.insert("b".into(), ("1\n", SystemTime::now()));
        job.loads("min_file_age: 1h", first);
        job.files.insert("b".into(), ("1\n", SystemTime::UNIX_EPOCH));
        job.loads("min_file_age: 1h", second);
    }
}

#[test]
fn files_join_a_task_until_it_is_large_enough() {
    Job::with(&["a", "b", "c", "d", "e"]).loads("min_task_size: 3", "a+b c+d e");
}

#[test]
fn without_incremental_last_path_applies_and_nothing_is_kept() {
    let mut job = Job::with(&["a", "b"]);
    job.set_last_path("a");
    job.loads("incremental: false", "b");
    assert_eq!(job.diff, Diff::default());
}
