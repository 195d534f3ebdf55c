//! A job that loads known rows, and what bulk promises of it.

use std::{
    cell::{Cell, RefCell},
    fmt, fs,
    ops::Deref,
    thread,
};

use crate::{Fault, Outcome, Sandbox, Trace};

/// An output plugin under test. It is given the columns `id`, a long, and `note`, always `kept`.
pub trait Destination: fmt::Debug {
    /// The job's `out`, as a YAML flow mapping.
    fn section(&self) -> String;

    /// Whether a run adds to the rows that are there. If not, it replaces them.
    fn appends(&self) -> bool;

    /// Whether all the rows of a run show at one instant. If not, each task's do.
    fn publishes_at_once(&self) -> bool;

    /// Empties a target that lies outside the sandbox.
    fn reset(&self) {}

    /// The ids that a reader sees. It panics if a reader would see anything broken.
    fn ids(&self, sandbox: &Sandbox) -> Vec<u64>;

    /// What is still staged.
    fn leftovers(&self, sandbox: &Sandbox) -> Vec<String>;
}

/// A job that loads two files, each with bad rows, and keeps its rejects.
#[derive(Clone, Copy, Debug)]
pub struct Scenario<'a> {
    /// Where the rows go.
    pub destination: &'a dyn Destination,
    /// Whether it runs with `-c`.
    pub diff: bool,
    /// Whether it runs with `-r`.
    pub state: bool,
    /// Whether it has loaded three other files the night before.
    pub second_night: bool,
    /// The rows in each file.
    pub rows: u64,
}

impl<'a> Scenario<'a> {
    /// A first run with a few rows, and with neither `-c` nor `-r`.
    pub fn new(destination: &'a dyn Destination) -> Self {
        Self { destination, diff: false, state: false, second_night: false, rows: 4 }
    }

    /// Sets up a sandbox in which the job is about to run.
    pub fn begin(self) -> Night<'a> {
        self.begin_in(Sandbox::default())
    }

    /// Sets up `sandbox` so that the job is about to run.
    pub fn begin_in(self, sandbox: Sandbox) -> Night<'a> {
        self.destination.reset();
        let night = Night {
            scenario: self,
            sandbox,
            story: RefCell::default(),
            succeeded: Cell::default(),
        };
        night.write("job.yml", self.job());
        if self.second_night {
            night.supply(self.old_files());
            night.take("run", None).0.exits(0);
            fs::remove_dir_all(night.path("in")).unwrap();
            night.forget();
        }
        night.supply(NEW_FILES);
        night
    }

    fn job(&self) -> String {
        let out = self.destination.section();
        format!(
            "in:
  type: file
  path_prefix: in/
  parser: {{type: csv, columns: [{{name: id, type: long}}, {{name: note, type: string}}]}}
out: {out}
exec: {{max_rejects: unlimited, rejects_path: bad/rejects.jsonl, retry_limit: 0}}
"
        )
    }

    fn old_files(&self) -> &'static [u64] {
        if self.second_night { &[1, 2, 3] } else { &[] }
    }

    /// The ids of the good or the bad rows of `files`, in input order.
    fn ids(&self, files: &[u64], bad: bool) -> Vec<u64> {
        let ids = files.iter().flat_map(|file| file * self.rows..(file + 1) * self.rows);
        ids.filter(|id| is_bad(*id) == bad).collect()
    }

    /// The ids before the run and after it, given whether the run keeps what was there.
    fn before_and_after(&self, keeps: bool, bad: bool) -> [Vec<u64>; 2] {
        let kept = if keeps { self.old_files() } else { &[] };
        [self.ids(self.old_files(), bad), self.ids(&[kept, NEW_FILES].concat(), bad)]
    }
}

const NEW_FILES: &[u64] = &[4, 5];

fn is_bad(id: u64) -> bool {
    id % 4 == 1
}

/// A scenario in its sandbox. If a check fails, it prints what was done to the runs before.
pub struct Night<'a> {
    scenario: Scenario<'a>,
    sandbox: Sandbox,
    story: RefCell<Vec<String>>,
    /// Whether a run has reported success.
    succeeded: Cell<bool>,
}

impl Night<'_> {
    fn supply(&self, files: &[u64]) {
        let rows = self.scenario.rows;
        let row = |id| if is_bad(id) { format!("x{id},bad\n") } else { format!("{id},kept\n") };
        for file in files {
            let text: String = (file * rows..(file + 1) * rows).map(row).collect();
            self.write(&format!("in/{file}.csv"), text);
        }
    }

    /// The arguments for `command`, which is `run` or `cleanup` and any further flags.
    pub fn arguments(&self, command: &str) -> String {
        let diff = if self.scenario.diff { " -c state/diff.yml" } else { "" };
        let state = if self.scenario.state { " -r resume/state.yml" } else { "" };
        format!("{command} job.yml{diff}{state}")
    }

    /// Runs `command` under the interposer.
    pub fn take(&self, command: &str, fault: Option<&Fault>) -> (Outcome, Trace) {
        let (outcome, trace) = self.bulk_with(fault, &self.arguments(command));
        self.succeeded.update(|before| before || command.starts_with("run") && outcome.status == 0);
        let struck = fault.zip(trace.struck());
        let struck = struck.map_or(String::new(), |(fault, call)| format!(", {fault:?} at {call}"));
        self.note(format!("{command}{struck}: exit {}\n{}", outcome.status, outcome.stderr));
        (outcome, trace)
    }

    /// Adds a line to what is printed if a check fails.
    pub fn note(&self, event: String) {
        self.story.borrow_mut().push(event);
    }

    /// Forgets the runs so far, when the sandbox starts again from another state.
    pub(crate) fn forget(&self) {
        self.story.take();
        self.succeeded.take();
    }

    fn loaded(&self) -> Vec<u64> {
        let mut ids = self.scenario.destination.ids(self);
        ids.sort_unstable();
        ids
    }

    fn expected(&self) -> [Vec<u64>; 2] {
        self.scenario.before_and_after(self.scenario.destination.appends(), false)
    }

    fn rejected(&self) -> Vec<u64> {
        let lines = fs::read_to_string(self.path("bad/rejects.jsonl")).unwrap_or_default();
        let id = |line: &str| {
            let reject: serde_json::Value = serde_json::from_str(line).ok()?;
            reject["record"].as_str()?.strip_prefix('x')?.strip_suffix(",bad")?.parse().ok()
        };
        lines
            .lines()
            .map(|line| id(line).unwrap_or_else(|| panic!("a broken reject: {line}")))
            .collect()
    }

    /// Whether the target has the rows of a finished run.
    pub fn is_loaded(&self) -> bool {
        self.loaded() == self.expected()[1]
    }

    /// Whether the job has no cursor and has succeeded or got as far as clearing its journal, so
    /// that a rerun is a new run and rightly appends the rows again.
    pub fn is_over(&self) -> bool {
        let state = fs::metadata(self.path("resume/state.yml"));
        let is_unsettled = !self.succeeded.get() && state.is_ok_and(|state| state.len() > 0);
        let remembered = self.scenario.diff || is_unsettled;
        self.scenario.destination.appends() && !remembered && self.is_loaded()
    }

    /// Checks what holds at every instant: a reader sees whole tasks, and no row twice.
    pub fn check_whole(&self) {
        let (loaded, scenario) = (self.loaded(), &self.scenario);
        let mut files: Vec<_> = loaded.iter().map(|id| id / scenario.rows).collect();
        files.dedup();
        assert!(loaded == scenario.ids(&files, false), "partial or repeated tasks of {files:?}");
        if scenario.destination.publishes_at_once() {
            assert!(self.expected().contains(&loaded), "a mix of old and new: {files:?}");
        } else if scenario.destination.appends() {
            assert!(files.starts_with(scenario.old_files()), "old rows are lost: {files:?}");
        }
    }

    /// Checks that nothing of the run shows.
    pub fn check_untouched(&self) {
        assert!(self.loaded() == self.expected()[0], "the target has changed");
        assert_eq!(self.cursor(), self.cursor_after(self.scenario.old_files()));
    }

    /// Checks that every row and every reject is there exactly once, and that the cursor has moved.
    pub fn check_loaded(&self) {
        let brief = |ids: Vec<u64>| (ids.len(), ids[..ids.len().min(20)].to_vec());
        assert!(self.is_loaded(), "rows are lost or repeated: {:?}", brief(self.loaded()));
        let [_, rejects] = self.scenario.before_and_after(self.scenario.diff, true);
        assert!(self.rejected() == rejects, "wrong rejects: {:?}", brief(self.rejected()));
        assert_eq!(self.cursor(), self.cursor_after(NEW_FILES));
    }

    /// Checks that nothing is left over, in the target or beside the job's own files.
    pub fn check_tidy(&self) {
        let mut leftovers = self.scenario.destination.leftovers(self);
        for folder in ["state", "resume", "bad"] {
            let names = self.names(folder).into_iter().map(|name| format!("{folder}/{name}"));
            leftovers
                .extend(names.filter(|it| it != "state/diff.yml" && it != "bad/rejects.jsonl"));
        }
        assert!(leftovers.is_empty(), "left over: {leftovers:?}");
    }

    /// Does what a scheduler does after a failure, and checks the whole promise.
    pub fn recover(&self) {
        self.check_whole();
        let (is_over, scenario) = (self.is_over(), &self.scenario);
        self.take(if is_over { "cleanup" } else { "run" }, None).0.exits(0);
        if is_over && !scenario.state {
            // With no journal, a kill can fall between the rows and the rejects file.
            assert!(scenario.before_and_after(false, true).contains(&self.rejected()));
        } else {
            self.check_loaded();
        }
        self.check_tidy();
    }

    fn cursor(&self) -> Option<String> {
        let diff = fs::read(self.path("state/diff.yml")).ok()?;
        let diff: serde_yaml::Value = serde_yaml::from_slice(&diff).expect("a whole diff");
        diff["in"]["last_path"].as_str().map(str::to_owned)
    }

    fn cursor_after(&self, files: &[u64]) -> Option<String> {
        files.last().filter(|_| self.scenario.diff).map(|file| format!("in/{file}.csv"))
    }
}

impl Deref for Night<'_> {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Drop for Night<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            let story = self.story.borrow().join("\n");
            eprintln!("{:?}\n{story}\nThe folder holds {:#?}", self.scenario, self.names(""));
        }
    }
}
