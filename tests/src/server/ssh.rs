//! A throwaway OpenSSH server on loopback, which starts a process for each connection.

use std::{
    fs::{self, File},
    net::TcpStream,
    os::{
        fd::OwnedFd,
        unix::{fs::lchown, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use super::{Listener, install, is_root, succeed};

const SSHD: &str = "/usr/sbin/sshd";

/// A running server. Its keys are `host`, and `user` for logging in.
#[derive(Debug)]
pub struct Sshd {
    /// Its port on 127.0.0.1.
    pub port: u16,
    /// Who may log in.
    pub user: String,
    folder: TempDir,
    _listener: Listener,
}

impl Sshd {
    /// Starts a server whose login folder is `home`, and whose SFTP has these further `flags`.
    pub fn start(home: &Path, flags: &str) -> Self {
        install(&["openssh-server"], || Path::new(SSHD).exists());
        let folder = TempDir::new().unwrap();
        let (config, log) = (folder.path().join("config"), folder.path().join("log"));
        let listener = Listener::start(move |stream| serve(stream, &config, &log));
        let id =
            Command::new("id").arg("-un").args(owner().map(|id| id.to_string())).output().unwrap();
        let user = String::from_utf8(id.stdout).unwrap().trim().to_owned();
        let server = Self { port: listener.port, user, folder, _listener: listener };
        let (here, start) = (server.folder.path().display(), home.display());
        let config = format!(
            "HostKey {here}/host\nAuthorizedKeysFile {here}/allowed\nStrictModes no\nUsePAM no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitOpen 127.0.0.1:*\n\
             Subsystem sftp internal-sftp -d {start} {flags}\n"
        );
        fs::write(server.path("config"), config).unwrap();
        Self::give(server.folder.path());
        Self::give(home);
        server.make_key("host", &["-t", "ed25519"]);
        server.make_key("user", &["-t", "ed25519"]);
        fs::copy(server.path("user.pub"), server.path("allowed")).unwrap();
        server
    }

    /// Makes `path` belong to the user who logs in.
    pub fn give(path: &Path) {
        lchown(path, owner(), owner()).unwrap();
    }

    /// A file in the server's own folder, such as its `config` or its `allowed` keys. It reads them
    /// anew for each connection.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes the key `name` with these arguments for `ssh-keygen`, and returns its public half.
    pub fn make_key(&self, name: &str, arguments: &[&str]) -> String {
        let mut keygen = Command::new("ssh-keygen");
        succeed(keygen.args(["-q", "-N", "", "-C", "", "-f"]).arg(self.path(name)).args(arguments));
        Self::give(&self.path(name));
        self.public_key(name)
    }

    /// The public half of the key `name`.
    pub fn public_key(&self, name: &str) -> String {
        fs::read_to_string(self.path(&format!("{name}.pub"))).unwrap().trim().to_owned()
    }

    /// Fills `home` with what logging in by default needs: a key, and the server as a known host.
    pub fn acquaint(&self, home: &Path) {
        fs::create_dir_all(home.join(".ssh")).unwrap();
        fs::copy(self.path("user"), home.join(".ssh/id_ed25519")).unwrap();
        let known = format!("[127.0.0.1]:{} {}\n", self.port, self.public_key("host"));
        fs::write(home.join(".ssh/known_hosts"), known).unwrap();
    }
}

/// The user and group to run the server as. It refuses `nobody`, whom systemd shows as locked.
fn owner() -> Option<u32> {
    const DAEMON: u32 = 1;
    is_root().then_some(DAEMON)
}

fn serve(stream: TcpStream, config: &Path, log: &Path) {
    let Ok(log) = File::options().create(true).append(true).open(log) else { return };
    let mut sshd = Command::new(SSHD);
    if let Some(owner) = owner() {
        sshd.uid(owner).gid(owner);
    }
    sshd.args(["-i", "-e", "-f"]).arg(config).current_dir("/").stderr(log);
    sshd.stdin(OwnedFd::from(stream.try_clone().unwrap())).stdout(OwnedFd::from(stream));
    sshd.status().unwrap();
}

impl Drop for Sshd {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.path("log")).unwrap_or_default();
            eprintln!("The server's log ends, last line first:");
            log.lines().rev().take(5).for_each(|line| eprintln!("{line}"));
        }
    }
}
