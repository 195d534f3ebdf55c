//! A folder of its own for each test, and the binary run in it.

use std::{
    collections::BTreeMap,
    env, fs,
    io::Read,
    os::unix::process::{CommandExt, ExitStatusExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tempfile::TempDir;
use walkdir::WalkDir;

/// Only a hung process takes this long, however busy the machine.
const PATIENCE: Duration = Duration::from_secs(60);

/// Where Cargo has put the binary `name`, which it builds before it runs this package's tests.
fn binary(name: &str) -> PathBuf {
    env::var_os(format!("CARGO_BIN_EXE_{name}")).expect("the tests run through Cargo").into()
}

/// The root of the repository.
pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// Keeps a process from the clouds and from instance metadata: with these, a store that is given no
/// endpoint is a config error, and no credentials of this machine's are found. Nor does a request
/// for a test's server go to this machine's proxy.
fn ground(command: &mut Command) -> &mut Command {
    for (name, _) in env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        let is_of_a_cloud = ["AWS_", "GOOGLE_", "GCE_"].iter().any(|it| upper.starts_with(it));
        if is_of_a_cloud || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    let endpoints = ["AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST"].map(|name| (name, "unset://"));
    let metadata = ["GCE_METADATA_HOST", "GCE_METADATA_IP"].map(|name| (name, "not a host"));
    command.envs(endpoints).envs(metadata).env("AWS_EC2_METADATA_DISABLED", "true")
}

/// An empty working folder, removed at the end of the test.
pub struct Sandbox {
    folder: TempDir,
    program: PathBuf,
}

impl Default for Sandbox {
    /// Runs the `bulk` binary, or the one that `BULK_BINARY` names.
    fn default() -> Self {
        let chosen = env::var_os("BULK_BINARY").map(PathBuf::from);
        Self::running(chosen.unwrap_or_else(|| binary("bulk-under-test")))
    }
}

impl Sandbox {
    /// A sandbox for the custom binary, which also has the plugins that misbehave on request.
    pub fn with_test_plugins() -> Self {
        Self::running(binary("bulk-with-test-plugins"))
    }

    fn running(program: PathBuf) -> Self {
        Self { folder: TempDir::new().unwrap(), program }
    }

    /// The whole path of `name`.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Copies a file or a folder of the repository, without what its examples have written.
    pub fn copy_from_checkout(&self, name: &str) {
        let root = checkout();
        let entries = WalkDir::new(root.join(name)).into_iter();
        let entries = entries.filter_entry(|entry| entry.file_name() != "out").map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
            self.write(name, fs::read(file.path()).unwrap());
        }
    }

    /// The text of a file.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|why| panic!("{name}: {why}"))
    }

    /// The value in a JSON or YAML file.
    #[track_caller]
    pub fn value(&self, name: &str) -> serde_json::Value {
        serde_yaml::from_str(&self.read(name)).unwrap()
    }

    /// Replaces a text that a file holds.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replace(old, new));
    }

    /// The files and folders at any depth in `folder`, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = WalkDir::new(&root).min_depth(1).sort_by_file_name().into_iter().flatten();
        entries.map(|it| it.path().strip_prefix(&root).unwrap().display().to_string()).collect()
    }

    /// The files at any depth in `folder`, with their bytes.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let paths = self.names(folder).into_iter().map(|it| (self.path(folder).join(&it), it));
        let files = paths.filter(|(path, _)| path.is_file());
        files.map(|(path, name)| (name, fs::read(path).unwrap())).collect()
    }

    /// The binary with `arguments`, which are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0("bulk").args(shlex::split(arguments).expect("balanced quotes"));
        ground(&mut command).current_dir(self.folder.path()).env("TZ", "UTC").env("NO_COLOR", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a shell script, in which `bulk` is the binary, up to its first error.
    pub fn shell(&self, script: &str) -> Outcome {
        let script = format!("bulk() {{ \"$0\" \"$@\"; }}\n{script}");
        let mut shell = Command::new("sh");
        ground(&mut shell)
            .args(["-ec", &script])
            .arg(&self.program)
            .current_dir(self.folder.path());
        Process::start(shell.stdout(Stdio::piped()).stderr(Stdio::piped())).finish()
    }

    /// Starts the binary.
    pub fn start(&self, arguments: &str) -> Process {
        Process::start(&mut self.command(arguments))
    }

    /// Runs the binary to its end.
    pub fn bulk(&self, arguments: &str) -> Outcome {
        self.start(arguments).finish()
    }
}

/// A running binary. Dropping it kills it.
pub struct Process {
    child: Child,
    streams: [Option<JoinHandle<String>>; 2],
}

impl Process {
    /// Starts `command`, and collects what it writes to those of its streams that are piped.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let streams = [child.stdout.take().map(collect), child.stderr.take().map(collect)];
        Self { child, streams }
    }

    /// Sends it a signal.
    #[allow(unsafe_code)]
    pub fn signal(&self, signal: i32) {
        // SAFETY: it takes no pointer, and the id is still the child's, which has not been reaped.
        assert_eq!(unsafe { libc::kill(self.child.id().cast_signed(), signal) }, 0);
    }

    /// Waits until it is stopped, and then is true, or until it has ended.
    pub fn pauses(&self) -> bool {
        wait_for("the process to stop", || {
            let status = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
            let state = status.rsplit_once(") ")?.1.chars().next()?;
            matches!(state, 'T' | 'Z').then_some(state == 'T')
        })
    }

    /// Whether it has ended. After that it takes no signal.
    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Waits for the end.
    pub fn finish(mut self) -> Outcome {
        let status = wait_for("the process to end", || self.child.try_wait().unwrap());
        let status = status.code().or(status.signal().map(|signal| -signal)).unwrap();
        let streams = std::mem::take(&mut self.streams);
        let [stdout, stderr] = streams.map(|it| it.map_or(String::new(), |it| it.join().unwrap()));
        Outcome { status, stdout, stderr }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn collect(mut stream: impl Read + Send + 'static) -> JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// Polls until `ready` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut ready: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = ready() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_micros(500) + start.elapsed() / 20);
    }
}

/// How a process ended.
#[derive(Debug)]
pub struct Outcome {
    /// The exit status, or minus the number of the signal that killed it.
    pub status: i32,
    /// What it wrote to standard output.
    pub stdout: String,
    /// What it wrote to standard error.
    pub stderr: String,
}

impl Outcome {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "exit status, after:\n{}", self.stderr);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} in:\n{}", self.stderr);
        self
    }

    /// Asserts that neither stream holds `text`.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        for stream in [&self.stdout, &self.stderr] {
            assert!(!stream.contains(text), "did not expect {text:?} in:\n{stream}");
        }
        self
    }
}
