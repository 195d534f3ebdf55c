//! Running the binary under the interposer.

use std::{env, fmt, fs};

use bulk_core::Stage;
use tempfile::NamedTempFile;

use crate::{
    Call, Effect, Fault, Kind, Outcome, Process, Sandbox,
    protocol::{ORDERS, Orders},
};

impl Kind {
    /// The calls that change what another process finds in a folder.
    pub const CHANGES: &[Self] = &[
        Self::Create,
        Self::Write,
        Self::Truncate,
        Self::Rename,
        Self::Link,
        Self::Remove,
        Self::MakeFolder,
    ];

    /// Every call, which at the debug level includes the line that starts each stage.
    pub fn all() -> Vec<Self> {
        [Self::CHANGES, &[Self::Sync, Self::Log]].concat()
    }
}

impl Effect {
    /// This effect at the first of the given calls, then at the second, and so on without end.
    pub fn at_each(self, among: &[Kind]) -> impl Iterator<Item = Fault> {
        (0..).map(move |nth| Fault { among: among.to_vec(), nth, effect: self })
    }
}

/// A process under the interposer.
pub struct Interposed {
    /// The process.
    pub process: Process,
    trace: NamedTempFile,
}

impl Sandbox {
    /// Starts the binary under the interposer.
    pub fn start_with(&self, fault: Option<&Fault>, arguments: &str) -> Interposed {
        let trace = NamedTempFile::new().unwrap();
        let orders = Orders { trace: trace.path().into(), fault: fault.cloned() };
        let mut command = self.command(arguments);
        command.env(ORDERS, serde_json::to_string(&orders).unwrap());
        // Cargo builds the library as a dependency, which puts it beside the test.
        let library = env::current_exe().unwrap().with_file_name("libbulk_interposer.so");
        command.env("LD_PRELOAD", library);
        Interposed { process: Process::start(&mut command), trace }
    }

    /// Runs the binary to its end under the interposer.
    pub fn bulk_with(&self, fault: Option<&Fault>, arguments: &str) -> (Outcome, Trace) {
        self.start_with(fault, arguments).finish()
    }
}

impl Interposed {
    /// Waits for the end.
    pub fn finish(self) -> (Outcome, Trace) {
        let outcome = self.process.finish();
        let lines = fs::read_to_string(self.trace).unwrap();
        (outcome, Trace(lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()))
    }
}

/// The calls of one process, in order.
#[derive(Debug)]
pub struct Trace(pub Vec<Call>);

impl Trace {
    /// The first call that the fault struck, unless the process ended before it.
    pub fn struck(&self) -> Option<&Call> {
        self.0.iter().find(|call| call.struck)
    }

    /// The last stage that the debug log had begun when the fault struck.
    pub fn stage(&self) -> Option<Stage> {
        let before = self.0.iter().take_while(|call| !call.struck);
        let stages = before.filter(|call| call.kind == Kind::Log).filter_map(|call| {
            let (_, name) = str::from_utf8(&call.bytes).ok()?.split_once("[DEBUG] stage ")?;
            serde_yaml::from_str(name).ok()
        });
        stages.last()
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, path) = (self.kind, self.path.display());
        match kind {
            Kind::Log => write!(f, "Log {}", String::from_utf8_lossy(&self.bytes).trim_end()),
            Kind::Rename | Kind::Link => write!(f, "{kind:?} {path} to {}", self.to.display()),
            _ => write!(f, "{kind:?} ./{path}"),
        }
    }
}
