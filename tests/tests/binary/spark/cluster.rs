//! On Spark from PyPI, with two executor processes on loopback. One test runs at a time.

use std::{
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use bulk_tests::{Engine, Outcome, Process, checkout, install};

use super::*;

/// Five JVMs share the cores with all the other tests.
const PATIENCE: Duration = Duration::from_secs(300);

/// A secret among the job's Spark settings.
const SETTING: &str = "hunter2-of-the-settings";

/// The folder of the `pyspark` package.
static PYSPARK: LazyLock<PathBuf> = LazyLock::new(|| {
    install(&["default-jre-headless"], || Command::new("java").arg("-version").output().is_ok());
    let script = r#"python3 -m venv "$0" && "$0/bin/pip" install --quiet --requirement "$1" >&2 &&
        echo "$0"/lib/python*/site-packages/pyspark"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("spark"));
    let output = shell.arg(checkout().join("tests/spark/requirements.txt")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().into()
});

/// A sandbox that also holds all that Spark writes.
struct Cluster {
    sandbox: Sandbox,
    _alone: MutexGuard<'static, ()>,
}

impl Cluster {
    fn new(sandbox: Sandbox, options: &str) -> Self {
        static ALONE: Mutex<()> = Mutex::new(());
        let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
        for folder in ["spark", "events", "tmp"] {
            fs::create_dir(sandbox.path(folder)).unwrap();
        }
        for part in ["bin", "jars", "python"] {
            symlink(PYSPARK.join(part), sandbox.path("spark").join(part)).unwrap();
        }
        let conf = json!({
            "spark.ui.enabled": false,
            "spark.eventLog.enabled": true,
            "spark.eventLog.compress": false,
            "spark.eventLog.dir": sandbox.path("events"),
            "spark.network.timeout": "300s",
            "spark.hadoop.fs.s3a.secret.key": SETTING,
        });
        set_executor(
            &sandbox,
            &format!("master: 'local-cluster[2,1,1024]', conf: {conf}, {options}"),
        );
        Self { sandbox, _alone }
    }

    fn watched(sandbox: Sandbox) -> Self {
        write_worker(&sandbox, WATCHED_WORKER);
        Self::new(sandbox, "worker_binary: worker")
    }

    fn start(&self, arguments: &str) -> Process {
        let temporary = self.sandbox.path("tmp");
        let java =
            format!("-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir={temporary:?}");
        let mut command = self.sandbox.command(&format!("{arguments} --log-level debug"));
        command.env("SPARK_HOME", self.sandbox.path("spark")).env("SPARK_SCALA_VERSION", "2.13");
        command.env("SPARK_LOCAL_IP", "127.0.0.1").env("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
        Process::start(command.env("JAVA_TOOL_OPTIONS", java).env("TMPDIR", temporary))
    }

    /// Starts a run, and waits until `task` has staged its rows and keeps back its outcome.
    fn start_and_hold(&self, arguments: &str, task: usize) -> Process {
        self.sandbox.write(&format!("hold-{task}"), "");
        let mut process = self.start(arguments);
        let is_held = || self.sandbox.path("held").exists();
        wait("a task to be held", || is_held() || process.has_ended());
        if !is_held() {
            panic!("the run has ended:\n{}", process.finish().stderr);
        }
        process
    }

    /// Kills the executor above the worker that holds its outcome.
    fn kill_executor(&self) {
        let holder = self.sandbox.read("held").trim().to_owned();
        let parent = |id: &String| {
            let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
            Some(status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().to_owned())
        };
        let mut above = std::iter::successors(Some(holder), parent);
        let executor = above.find(|id| command_line(id).contains("CoarseGrainedExecutorBackend"));
        self.sandbox.shell(&format!("kill -9 {}", executor.unwrap())).exits(0);
    }

    /// The ids of the processes that work in the sandbox, as all of this cluster's do.
    fn processes(&self) -> Vec<String> {
        let root = self.sandbox.path("").canonicalize().unwrap();
        let all = fs::read_dir("/proc").unwrap().flatten();
        let own = all
            .filter(|it| it.path().join("cwd").read_link().is_ok_and(|it| it.starts_with(&root)));
        own.map(|it| it.file_name().into_string().unwrap()).collect()
    }

    /// Waits for the end of the run, and then for that of every process that it has started.
    fn finish(&self, mut process: Process) -> Outcome {
        wait("the run to end", || process.has_ended());
        wait("Spark's processes to end", || self.processes().is_empty());
        let left = self.sandbox.names("tmp").into_iter().find(|name| name.starts_with("bulk-"));
        assert_eq!(left, None);
        process.finish().never_says(SECRET).never_says(SETTING)
    }
}

#[track_caller]
fn wait(what: &str, mut is_ready: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_ready() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(100));
    }
}

fn command_line(id: &str) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default()).into()
}

#[track_caller]
fn assert_no_secret(place: &str, text: &str) {
    assert!(!text.contains(SECRET) && !text.contains(SETTING), "{place} has a secret");
}

#[test]
fn the_shipped_binary_gives_the_same_files_diff_rejects_and_counts() {
    let cluster = Cluster::new(orders(), "");
    cluster.finish(cluster.start(RUN)).exits(0).says("Spark runs the application app-");
    assert_eq!(results(&cluster.sandbox), local_results(&orders()));

    let logs =
        cluster.sandbox.files("spark/work").into_iter().filter(|(it, _)| it.contains("/std"));
    let logs: Vec<_> = logs.chain(cluster.sandbox.files("events")).collect();
    let logs: String = logs.iter().map(|(_, bytes)| String::from_utf8_lossy(bytes)).collect();
    // They have the settings and what the workers said.
    assert!(logs.contains("fs.s3a.secret.key") && logs.contains("skipped in/b.csv"));
    assert_no_secret("a log", &logs);
}

#[test]
fn a_table_is_the_same_after_an_executor_is_killed() {
    let server = Engine::Postgresql.lease();
    let cluster = Cluster::watched(into_table(orders(), &server, "there", "replace"));
    let process = cluster.start_and_hold(RUN, 1);
    let commands: String = cluster.processes().iter().map(|id| command_line(id)).collect();
    assert!(commands.contains("SparkSubmit") && commands.contains("worker\0--threads"));
    assert_no_secret("a command line", &commands);
    cluster.kill_executor();
    cluster.finish(process).exits(0).says("[WARN] Spark: Lost");

    let expected = local_results(&into_table(orders(), &server, "here", "replace"));
    let table = |name: &str| server.sql(&format!("SELECT * FROM {name} ORDER BY id"));
    assert_eq!((results(&cluster.sandbox), table("there")), (expected, table("here")));
    assert_eq!(runs_of(&cluster.sandbox, 1), 2);
}

#[test]
fn files_are_the_same_after_the_submitter_is_killed_and_then_an_executor() {
    let cluster = Cluster::watched(orders());
    let (sandbox, run) = (&cluster.sandbox, &format!("{RUN} -r state"));
    let process = cluster.start_and_hold(run, 4);
    wait("the other tasks to reach the journal", || {
        let state = sandbox.read("state");
        state.ends_with('\n') && state.matches("\"task\":").count() == 5
    });
    process.signal(libc::SIGKILL);
    cluster.finish(process).exits(-libc::SIGKILL);
    assert_eq!(crate::output(sandbox), "");

    fs::remove_file(sandbox.path("held")).unwrap();
    let process = cluster.start_and_hold(run, 4);
    cluster.kill_executor();
    cluster.finish(process).exits(0).says("5 of 6 tasks are finished");
    assert_eq!(results(sandbox), local_results(&orders()));
    assert_eq!([0, 1, 2, 3, 4, 5].map(|task| runs_of(sandbox, task)), [1, 1, 1, 1, 3, 1]);
}

#[test]
fn tables_share_one_application_and_a_data_error_in_one_is_not_retried() {
    let server = Engine::Postgresql.lease();
    let formatter = "{type: csv, newline: LF, header_line: false}";
    let out = format!("type: file, path: 'out/{{table}}.csv', formatter: {formatter}");
    let cluster = Cluster::watched(three_tables(&server, &out));
    let said =
        cluster.finish(cluster.start("run job.yml")).exits(65).says("division by zero").stderr;
    assert_eq!((said.matches("starting Spark").count(), runs_of(&cluster.sandbox, 0)), (1, 3));
    assert_eq!(cluster.sandbox.names("out"), ["a.csv", "c.csv"]);
    assert_eq!(crate::output(&cluster.sandbox), "1\n2\n4\n");
}
