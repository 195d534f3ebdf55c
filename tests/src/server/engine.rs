//! How each server is installed, started and reached.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;

use super::{PASSWORD, Server, install, succeed};

const MARIADB: &str = "/usr/sbin/mariadbd";

/// A kind of server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    /// Debian's PostgreSQL.
    Postgresql,
    /// Debian's MariaDB.
    Mysql,
}

impl Engine {
    /// The name of its plugins.
    pub fn name(self) -> &'static str {
        match self {
            Self::Postgresql => "postgresql",
            Self::Mysql => "mysql",
        }
    }

    pub(super) fn install(self) {
        match self {
            Self::Postgresql => {
                install(&["postgresql", "openssl"], || postgresql("postgres").is_some())
            }
            Self::Mysql => install(&["mariadb-server", "openssl"], || Path::new(MARIADB).exists()),
        }
    }

    /// Makes the data folder.
    pub(super) fn initialize(self, server: &Server) {
        let (program, arguments) = match self {
            Self::Postgresql => {
                (postgresql("initdb").unwrap(), "-D data -U bulk -A trust -E UTF8 --locale=C -N")
            }
            Self::Mysql => (
                "mariadb-install-db".into(),
                "--no-defaults --datadir=./data --auth-root-authentication-method=normal \
                 --skip-test-db --innodb-log-file-size=16M",
            ),
        };
        succeed(server.command(program).args(arguments.split(' ')));
        if self == Self::Postgresql && server.is_secure {
            let rules = "local all all trust\nhostssl all all 127.0.0.0/8 scram-sha-256\n";
            fs::write(server.path("data/pg_hba.conf"), rules).unwrap();
        }
    }

    /// The server's command line. Only its process ever crashes, so it need not sync.
    pub(super) fn serve(self, server: &Server) -> Vec<String> {
        let (port, folder) = (server.port, server.folder.path().display());
        let (program, arguments, tls) = match self {
            Self::Postgresql => (
                postgresql("postgres").unwrap(),
                format!(
                    "-D data -h 127.0.0.1,127.0.0.2 -p {port} -k {folder} -F -ctimezone=UTC \
                     -cdeadlock_timeout=100ms"
                ),
                format!(
                    "-l -cssl_cert_file={folder}/server.pem -cssl_key_file={folder}/server.key"
                ),
            ),
            Self::Mysql => (
                MARIADB.into(),
                format!(
                    "--no-defaults --datadir={folder}/data --bind-address=127.0.0.1,127.0.0.2 \
                     --port={port} --socket={folder}/socket --skip-name-resolve \
                     --character-set-server=utf8mb4 --default-time-zone=+00:00 \
                     --innodb-log-file-size=16M --debug-no-sync --innodb-flush-log-at-trx-commit=2"
                ),
                format!("--ssl-cert={folder}/server.pem --ssl-key={folder}/server.key"),
            ),
        };
        let arguments = arguments.split(' ').chain(tls.split(' ').filter(|_| server.is_secure));
        [program.display().to_string()].into_iter().chain(arguments.map(Into::into)).collect()
    }

    /// The signal that ends the server, and all its processes, with nothing saved.
    pub(super) fn crash_signal(self) -> &'static str {
        match self {
            Self::Postgresql => "QUIT",
            Self::Mysql => "KILL",
        }
    }

    /// The statements that set up the user.
    pub(super) fn accounts(self, is_secure: bool) -> String {
        let (password, tls) = if is_secure { (PASSWORD, "SSL") } else { ("", "NONE") };
        match self {
            Self::Postgresql => format!("ALTER ROLE bulk PASSWORD '{password}'"),
            Self::Mysql => format!(
                "CREATE USER bulk@'127.0.0.1' IDENTIFIED BY '{password}' REQUIRE {tls};
                 GRANT ALL ON *.* TO bulk@'127.0.0.1' WITH GRANT OPTION"
            ),
        }
    }

    /// The statements that make the database anew.
    pub(super) fn reset(self) -> &'static str {
        match self {
            Self::Postgresql => "DROP DATABASE IF EXISTS cases WITH (FORCE); CREATE DATABASE cases",
            Self::Mysql => "DROP DATABASE IF EXISTS cases; CREATE DATABASE cases",
        }
    }

    /// The server's own client, which stops at the first error.
    pub(super) fn client(self, server: &Server, is_administrator: bool) -> Command {
        let (port, folder) = (server.port, server.folder.path().display());
        let (program, arguments) = match self {
            Self::Postgresql => {
                let login = match is_administrator {
                    true => format!("-h{folder} -p{port} -Ubulk postgres"),
                    false => format!("-h127.0.0.1 -p{port} -Ubulk cases"),
                };
                let format = "-XAtq -vON_ERROR_STOP=1 -Pnull=NULL";
                (postgresql("psql").unwrap(), format!("{format} {login}"))
            }
            Self::Mysql => {
                let format = "--no-defaults -NBrn --default-character-set=utf8mb4";
                let login = match (is_administrator, server.is_secure) {
                    (true, _) => format!("-S{folder}/socket -uroot"),
                    (_, true) => format!("-h127.0.0.1 -P{port} -ubulk -p{PASSWORD} --ssl cases"),
                    (_, false) => format!("-h127.0.0.1 -P{port} -ubulk cases"),
                };
                ("mariadb".into(), format!("{format} {login}"))
            }
        };
        let mut client = Command::new(program);
        client.args(arguments.split(' ')).env("PGCLIENTENCODING", "UTF8");
        client.env("PGOPTIONS", "-cclient_min_messages=warning").env("PGPASSWORD", PASSWORD);
        client
    }
}

/// A program of the newest PostgreSQL that is installed.
fn postgresql(program: &str) -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql").ok()?.flatten();
    versions.map(|it| it.path().join("bin").join(program)).filter(|path| path.exists()).max()
}
