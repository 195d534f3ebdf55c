//! Throwaway database servers on loopback.
//!
//! Each has the user `bulk` and the database `cases`. A test [leases](Engine::lease) one and has
//! it to itself; the server then waits for the next test, and ends with the test process.

mod client;
mod engine;
mod listener;
mod proxy;
mod ssh;
mod table;
mod web;

use std::{
    fs,
    io::Write,
    net::TcpListener,
    ops::Deref,
    os::unix::{
        fs::{MetadataExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError, TryLockError},
};

pub use client::Client;
pub use engine::Engine;
pub use listener::Listener;
pub(crate) use listener::relay;
pub use proxy::{Held, Proxy};
pub use ssh::Sshd;
pub use table::Table;
use tempfile::TempDir;
pub use web::{Answer, Asked, Web};

use crate::wait_for;

/// The password of `bulk` on a [secure](Engine::secure) server.
pub const PASSWORD: &str = "s3cret/Pw:#1";

/// Runs a server until it reads a line, or until the test process is gone, however that ends. In
/// the second case it also removes the server's folder.
const KEEPER: &str = r#"signal=$1; shift
"$@" >>log 2>&1 &
read -r line; is_gone=$?
kill -s "$signal" $!; wait
[ "$is_gone" = 0 ] || rm -rf "$PWD""#;

/// A running server.
#[derive(Debug)]
pub struct Server {
    /// What it is.
    pub engine: Engine,
    /// Its port on 127.0.0.1, and on 127.0.0.2, which its certificate does not name.
    pub port: u16,
    is_secure: bool,
    keeper: Mutex<Option<Child>>,
    folder: TempDir,
}

/// The use of a server, until this is dropped.
#[derive(Debug)]
pub struct Lease(MutexGuard<'static, Option<Server>>);

impl Engine {
    /// A server without TLS or a password, whose database is empty.
    pub fn lease(self) -> Lease {
        static SERVERS: [[Mutex<Option<Server>>; 3]; 2] =
            [const { [const { Mutex::new(None) }; 3] }; 2];
        let slots = &SERVERS[self as usize];
        let free = slots.iter().find_map(|slot| match slot.try_lock() {
            Ok(slot) => Some(slot),
            Err(TryLockError::Poisoned(slot)) => Some(slot.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        });
        let any =
            || fastrand::choice(slots).unwrap().lock().unwrap_or_else(PoisonError::into_inner);
        let mut slot = free.unwrap_or_else(any);
        let server = slot.get_or_insert_with(|| Server::start(self, false));
        server.administer(self.reset());
        Lease(slot)
    }

    /// A new server that takes only TLS connections, and asks for the [`PASSWORD`].
    pub fn secure(self) -> Server {
        let server = Server::start(self, true);
        server.administer(self.reset());
        server
    }
}

impl Server {
    fn start(engine: Engine, is_secure: bool) -> Self {
        engine.install();
        let folder = TempDir::new().unwrap();
        chown(&folder, owner(), owner()).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { engine, port, is_secure, keeper: Mutex::default(), folder };
        if is_secure {
            make_certificates(|| server.command("openssl"));
        }
        engine.initialize(&server);
        server.resume();
        server.administer(&engine.accounts(is_secure));
        server
    }

    /// A file in the server's folder. A secure server has `ca.pem`, the authority that signed its
    /// certificate, and `stranger.pem`, one that did not.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A program that runs in the server's folder as the server's owner.
    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        if let Some(owner) = owner() {
            command.uid(owner).gid(owner);
        }
        // A MariaDB that starts empties its temporary folder, which crashes any other that uses it.
        command.current_dir(&self.folder).env("TMPDIR", self.folder.path());
        command
    }

    /// Ends the server as a crash would.
    pub fn crash(&self) {
        if let Some(mut keeper) = self.keeper.lock().unwrap().take() {
            keeper.stdin.take().unwrap().write_all(b"\n").unwrap();
            keeper.wait().unwrap();
        }
    }

    /// Starts the server after a [`crash`](Self::crash), and waits until it answers.
    pub fn resume(&self) {
        self.resume_with(&[]);
    }

    /// The same, with further `arguments` on its command line.
    pub fn resume_with(&self, arguments: &[&str]) {
        let mut keeper = self.command("sh");
        keeper.args(["-c", KEEPER, "keeper", self.engine.crash_signal()]);
        keeper.args(self.engine.serve(self)).args(arguments).process_group(0);
        keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        *self.keeper.lock().unwrap() = Some(keeper.spawn().unwrap());
        wait_for("the server to start", || self.administrator().try_sql("SELECT 1").ok());
    }

    fn administrator(&self) -> Client {
        Client::start(self.engine.client(self, true))
    }

    /// Runs statements as the server's administrator, outside the database.
    #[track_caller]
    pub fn administer(&self, statements: &str) -> String {
        self.administrator().sql(statements)
    }

    /// Opens a connection to the database, as `bulk`.
    pub fn client(&self) -> Client {
        Client::start(self.engine.client(self, false))
    }

    /// Runs statements on a connection of their own. See [`Client::sql`].
    #[track_caller]
    pub fn sql(&self, statements: &str) -> String {
        self.client().sql(statements)
    }

    /// The options that reach the database through `port`, for a YAML flow mapping.
    pub fn options(&self, port: u16) -> String {
        let plugin = self.engine.name();
        format!("type: {plugin}, host: 127.0.0.1, port: {port}, user: bulk, database: cases")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.crash();
    }
}

impl Deref for Lease {
    type Target = Server;

    fn deref(&self) -> &Server {
        self.0.as_ref().unwrap()
    }
}

impl Drop for Lease {
    /// A test that fails may leave its server in any state.
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.path("log")).unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "The server's log ends:\n{}",
                lines[lines.len().saturating_sub(10)..].join("\n")
            );
            self.0.take();
        }
    }
}

/// Has `openssl` write a server's certificate, its authority and another in its working folder.
fn make_certificates(openssl: impl Fn() -> Command) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    for certificate in [
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=stranger -keyout stranger.key -out stranger.pem",
        "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE",
    ] {
        let arguments = request.split(' ').chain(certificate.split(' '));
        succeed(openssl().args(arguments));
    }
}

/// The user and group to run a server as, since neither will run as root.
fn owner() -> Option<u32> {
    const NOBODY: u32 = 65534;
    is_root().then_some(NOBODY)
}

/// Installs Debian's `packages`, unless what they bring `is_there`.
pub fn install(packages: &[&str], is_there: impl FnOnce() -> bool) {
    static APT: Mutex<()> = Mutex::new(());
    let _alone = APT.lock();
    if is_there() {
        return;
    }
    for arguments in [vec!["update"], [&["install", "--yes"], packages].concat()] {
        let mut apt = Command::new(if is_root() { "env" } else { "sudo" });
        succeed(apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]).args(arguments));
    }
}

fn is_root() -> bool {
    fs::metadata("/proc/self").unwrap().uid() == 0
}

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|why| panic!("{command:?}: {why}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
