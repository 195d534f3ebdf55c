//! A job with stand-ins, and what comes of running it.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Table, stand_ins};
use crate::{JobFile, Registry, Report, Rows, Run, config::to_yaml, registry::Descriptor};

/// A job in a temporary folder. It has every plugin that is linked into the test.
///
/// Each [`run`](Self::run) has the same config diff and resume state, and adds to the same output,
/// as a nightly job does. Its time is always 2025-01-01, and it is never retried.
pub struct Trial {
    pub(super) job: JobFile,
    folder: TempDir,
}

impl Trial {
    /// A job that reads `table`.
    pub fn rows(table: &Table) -> Self {
        Self::files([table.to_string()])
    }

    /// A job that reads these files, a task each. Unless it is given a [`parser`](Self::parser),
    /// each is the text of a [`Table`].
    pub fn files(files: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let path = |name| folder.path().join(name);
        write_files(&path("in"), files);
        let text = json!({"type": "test_table"});
        let job = json!({
            "in": {"type": "test_folder", "path": path("in"), "parser": text},
            "out": {"type": "test_folder", "path": path("out"), "formatter": text},
            "exec": {
                "transaction_time": "2025-01-01 00:00:00 UTC",
                "retry_limit": 0,
                "rejects_path": path("rejects"),
            },
        });
        Self { job: JobFile::parse("trial", &to_yaml(&job)).expect("a job"), folder }
    }

    /// A job that reads the input with these options.
    #[track_caller]
    pub fn input(options: &str) -> Self {
        Self::files([""; 0]).set("in", options)
    }

    /// Reads the files with this parser.
    #[must_use]
    #[track_caller]
    pub fn parser(self, options: &str) -> Self {
        self.set("in.parser", options)
    }

    /// Adds a filter after any others.
    #[must_use]
    #[track_caller]
    pub fn filter(self, options: &str) -> Self {
        let filters = self.job.root().get("filters").and_then(|it| it.items()).unwrap_or_default();
        let path = format!("filters[{}]", filters.len());
        self.set(&path, options)
    }

    /// Writes [`Outcome::files`] with this formatter.
    #[must_use]
    #[track_caller]
    pub fn formatter(self, options: &str) -> Self {
        self.set("out.formatter", options)
    }

    /// Loads into the output with these options, so that [`Outcome::files`] is empty.
    #[must_use]
    #[track_caller]
    pub fn output(self, options: &str) -> Self {
        self.set("out", options)
    }

    /// Sets any option as `--set` does, such as `exec.max_rejects` or `in.decoders[0]`.
    #[must_use]
    #[track_caller]
    pub fn set(mut self, path: &str, value: &str) -> Self {
        if let Err(error) = self.job.set(path, value.trim()) {
            panic!("{error}");
        }
        self
    }

    /// Runs the job.
    pub fn run(&self) -> Outcome {
        let (diff, state) = (Some(self.path("diff")), Some(self.path("state")));
        let report = Run { diff, state, ..Run::default() }.run(&self.job, &registry());
        let rejects = fs::read_to_string(self.path("rejects")).unwrap_or_default();
        let rejects = rejects.lines().map(|line| serde_json::from_str(line).expect("a reject"));
        Outcome { report, files: files_in(&self.path("out")), rejects: rejects.collect() }
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

/// What a [`Trial`] has come to. It prints the same on every run, so it can be a snapshot.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The error, the counts, the tasks' reports and the config diff.
    pub report: Report,
    /// The output's files, those of earlier runs included.
    pub files: Vec<Vec<u8>>,
    /// The lines of the rejects file.
    pub rejects: Vec<Value>,
}

impl Outcome {
    /// This outcome, if the run committed.
    #[track_caller]
    pub fn committed(self) -> Self {
        if let Some(error) = &self.report.error {
            panic!("the run failed: {error}");
        }
        self
    }

    /// The rows in the output, if the run committed and the trial has no formatter of its own.
    #[track_caller]
    pub fn table(self) -> Table {
        table_of(&self.committed().files)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Report { error, rows, tasks, config_diff, .. } = &self.report;
        for (number, file) in self.files.iter().enumerate() {
            write!(f, "output {number}:\n{}", String::from_utf8_lossy(file))?;
        }
        for reject in &self.rejects {
            let [line, column, reason] = ["line", "column", "reason"].map(|key| &reject[key]);
            writeln!(f, "reject: line {line}, column {column}: {reason}")?;
        }
        let tasks = tasks.iter().map(|task| (format!("task {}", task.task), task.rows));
        for (name, Rows { read, loaded, filtered, rejected }) in
            tasks.chain([("all".into(), *rows)])
        {
            writeln!(
                f,
                "{name}: {read} read, {loaded} loaded, {filtered} filtered, {rejected} rejected"
            )?;
        }
        config_diff.iter().try_for_each(|diff| writeln!(f, "diff: {diff}"))?;
        error.iter().try_for_each(|error| writeln!(f, "error: {:?}", error.kind()))
    }
}

/// The bytes of each file in `folder` that is not hidden, in the order of their names.
pub fn files_in(folder: &Path) -> Vec<Vec<u8>> {
    visible(folder).iter().map(|path| fs::read(path).expect("a file")).collect()
}

pub(super) fn visible(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub(super) fn write_files(folder: &Path, files: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    fs::create_dir_all(folder).expect("a folder");
    for (number, bytes) in files.into_iter().enumerate() {
        fs::write(folder.join(format!("{number:06}")), bytes).expect("a file");
    }
}

/// The rows in files that the stand-in formatter wrote.
pub(super) fn table_of(files: &[Vec<u8>]) -> Table {
    Table::join(files.iter().map(|file| Table::new(&String::from_utf8_lossy(file))))
}

pub(super) fn registry() -> Registry {
    Registry::of(Descriptor::linked().chain(&stand_ins::ALL)).expect("plugins with distinct names")
}
