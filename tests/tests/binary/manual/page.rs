//! One page of the manual, run as one shell script.

use std::{any::Any, collections::BTreeMap, env, ffi::OsString, fs, os::unix, process::Command};

use bulk_tests::{Engine, Sandbox, checkout};
use fancy_regex::Regex;
use tempfile::TempDir;

use super::{found, markdown};

/// The languages of blocks that hold no commands.
const DATA: [&str; 8] = ["csv", "json", "liquid", "rust", "sql", "text", "toml", "yaml"];

/// A page, and the world that its commands expect.
pub struct Page {
    name: String,
    text: String,
    /// Where the commands run. It starts with a copy of `examples/`.
    pub sandbox: Sandbox,
    variables: BTreeMap<OsString, OsString>,
    replacements: Vec<(String, String)>,
    preludes: Vec<(String, String)>,
    kept: Vec<Box<dyn Any>>,
}

impl Page {
    pub fn new(name: &str) -> Self {
        Self::with_text(name, &fs::read_to_string(checkout().join(name)).unwrap())
    }

    pub fn with_text(name: &str, text: &str) -> Self {
        let sandbox = Sandbox::default();
        sandbox.copy_from_checkout("examples");
        Self {
            name: name.to_owned(),
            text: text.to_owned(),
            variables: [("HOME".into(), sandbox.path("").into())].into(),
            sandbox,
            replacements: Vec::new(),
            preludes: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// Writes a file that the page takes for granted.
    pub fn write(&mut self, name: &str, content: impl AsRef<[u8]>) {
        self.sandbox.write(name, content);
    }

    /// Runs `script` before the next line of the page that starts with `command`. Calls come in the
    /// order of the page.
    pub fn before(&mut self, command: &str, script: &str) {
        self.preludes.push((command.to_owned(), script.to_owned()));
    }

    /// Sets an environment variable. Others are unset, but for `PATH` and `HOME`.
    pub fn env(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    /// Puts what the test has, such as its server's URL, in place of what the page has `written`.
    pub fn replace(&mut self, written: &str, real: &str) {
        self.replacements.push((written.to_owned(), real.to_owned()));
    }

    /// Keeps a server until the page has run.
    pub fn keep(&mut self, server: impl Any) {
        self.kept.push(Box::new(server));
    }

    /// Makes `postgresql://app@db/shop` or `mysql://app@db/shop` a database in which `statements`
    /// have run, and gives its port. A page that has both asks for PostgreSQL first.
    pub fn database(&mut self, engine: Engine, statements: &str) -> u16 {
        let (server, scheme) = (engine.lease(), engine.name());
        let port = server.port;
        server.sql(statements);
        let url = format!("{scheme}://bulk@127.0.0.1:{port}/cases");
        self.replace(&format!("{scheme}://app@db/shop"), &url);
        self.keep(server);
        port
    }

    /// Runs the page's commands, up to the first that fails.
    pub fn run(mut self) {
        let script = self.script();
        let programs = TempDir::new().unwrap();
        let bulk = self.sandbox.command("");
        unix::fs::symlink(bulk.get_program(), programs.path().join("bulk")).unwrap();
        let path = self.variables.remove(&OsString::from("PATH")).or(env::var_os("PATH")).unwrap();
        let path = [programs.path().to_owned()].into_iter().chain(env::split_paths(&path));

        let mut shell = Command::new("bash");
        shell.args(["-exo", "pipefail", "-c", &script]).current_dir(self.sandbox.path(""));
        shell.env_clear().envs(&self.variables).env("PATH", env::join_paths(path).unwrap());
        let output = shell.output().unwrap();
        let trace = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {}, after:\n{trace}", self.name, output.status);
    }

    fn script(&self) -> String {
        let name = &self.name;
        let mut script = String::new();
        for markdown::Block { words, text } in markdown::blocks(&self.text) {
            match words[..] {
                ["sh"] => script += &text,
                ["sh", "ci"] => text.lines().for_each(|line| self.check_is_run_by_ci(line)),
                [language] if DATA.contains(&language) => {
                    let commands = found(r"(?m)^(\$ .*|(?:bulk|cargo) [a-z].*)", &text);
                    assert!(commands.is_empty(), "{name}: {commands:?} belongs in a `sh` block");
                }
                [_, mark] if let Some(file) = mark.strip_prefix("file=") => {
                    script += &format!("mkdir -p \"$(dirname {file})\"\n");
                    script += &format!("cat > {file} <<'END OF FILE'\n{text}END OF FILE\n");
                }
                _ => panic!("{name}: a block is `sh`, `sh ci` or one of {DATA:?}, not {words:?}"),
            }
        }
        let failure = Regex::new(r"(?m)# exits (\d+).*$").unwrap();
        let script = failure.replace_all(&script, "&& exit 1 || test $$? = $1");
        let replace =
            |script: String, (written, real): &(String, String)| script.replace(written, real);
        let script = self.replacements.iter().fold(self.with_preludes(&script), replace);
        self.check_servers(&script);
        script
    }

    fn with_preludes(&self, script: &str) -> String {
        let (mut preludes, mut lines) = (self.preludes.iter().peekable(), Vec::new());
        for line in script.lines() {
            let prelude = preludes.next_if(|(command, _)| line.starts_with(command));
            lines.extend(prelude.map(|(_, script)| script.as_str()));
            lines.push(line);
        }
        assert_eq!(preludes.next(), None, "{} lacks the command", self.name);
        lines.join("\n")
    }

    /// A build takes minutes, so it is left to the script that has the very same line.
    fn check_is_run_by_ci(&self, line: &str) {
        let command = line.split(" #").next().unwrap().trim();
        let scripts = fs::read_dir(checkout().join(".ci")).unwrap().flatten();
        let is_run = scripts.map(|script| script.path()).any(|script| {
            let text = fs::read_to_string(&script).unwrap_or_default();
            let mut code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            script.ends_with(command) || code.any(|line| line.contains(command))
        });
        assert!(is_run, "{}: no script in .ci runs `{command}`", self.name);
    }

    /// A page's made-up hosts may be someone's real ones.
    fn check_servers(&self, script: &str) {
        let names = self.variables.keys().map(|name| name.to_string_lossy());
        let has_store =
            names.into_iter().any(|it| it.contains("ENDPOINT") || it.contains("EMULATOR"));
        let urls = found(r"\b([a-z][a-z\d]*://[^\s/'\x22]+)", script);
        for server in urls.into_iter().chain(found(r"\b(host[:=] *[^\s,}]+)", script)) {
            let is_bucket = ["s3://", "gs://", "gcs://"].iter().any(|it| server.starts_with(it));
            let is_local = ["sqlite://", "file://"].iter().any(|it| server.starts_with(it));
            assert!(
                server.contains("127.0.0.1") || is_local || is_bucket && has_store,
                "{}: `{server}` is not a server of this test",
                self.name
            );
        }
    }
}
