//! An OpenSSH server, as a store, and what is particular to SFTP.

mod login;

use std::{
    collections::BTreeMap,
    fs::{self, File},
    os::unix::fs::{FileExt, PermissionsExt, symlink},
    time::SystemTime,
};

use bulk_tests::{Proxy, Sshd};

use super::{Site, Store, contract, file::Folder, for_store, network_contract};

contract!(Sftp::start(""));
network_contract!(Sftp::start(""));

/// A server with none of OpenSSH's extensions to the protocol.
mod plain {
    super::for_store!(
        super::Sftp::start("-P posix-rename,hardlink,fsync,limits"),
        writing: [
            a_path_takes_all_rows_in_one_file,
            an_earlier_runs_surplus_is_removed,
            large_files_go_there_and_back,
        ],
    );
}

/// A server, and its login folder.
#[derive(Debug)]
struct Sftp {
    server: Sshd,
    home: Folder,
}

impl Sftp {
    fn start(flags: &str) -> Self {
        let home = Folder::default();
        Self { server: Sshd::start(&home.0.path(""), flags), home }
    }

    /// The options that name the server and the user, and no key.
    fn address(&self, port: u16) -> String {
        format!("type: sftp, host: 127.0.0.1, port: {port}, user: {}", self.server.user)
    }
}

impl Store for Sftp {
    fn options(&self, proxy: Option<u16>) -> String {
        format!(
            "{}, secret_key_file: {}, host_key: {}",
            self.address(proxy.unwrap_or(self.server.port)),
            self.server.path("user").display(),
            self.server.public_key("host")
        )
    }

    fn spelling(&self, name: &str) -> String {
        format!("/{name}")
    }

    fn url(&self, name: &str) -> String {
        format!("sftp://127.0.0.1{}", self.home.spelling(name))
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        self.home.put(name, bytes);
        self.home.0.path(name).ancestors().take(name.split('/').count()).for_each(Sshd::give);
    }

    fn remove(&self, name: &str) {
        self.home.remove(name);
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        self.home.files()
    }

    fn leftovers(&self) -> Vec<String> {
        self.home.leftovers()
    }

    fn clear(&self) {
        self.home.clear();
    }

    fn port(&self) -> Option<u16> {
        Some(self.server.port)
    }

    fn is_recursive(&self) -> bool {
        false
    }
}

#[test]
fn a_prefix_is_a_folder_a_file_or_the_start_of_a_name_before_its_extension() {
    let sftp = Sftp::start("");
    let site = Site::new(&sftp);
    site.put(&[("d/a.csv", 1), ("d/a.csv.bak", 2), ("d/a_1.csv", 3), ("d2/b.csv", 4)]);
    site.put(&[("d/.bulk-own", 5)]);
    symlink("../d2/b.csv", sftp.home.0.path("d/link.csv")).unwrap();
    symlink("../d2", sftp.home.0.path("d/linked")).unwrap();
    for (prefix, rows) in [("d", "1 2 3 4"), ("d/a.csv", "1"), ("d/a_", "3"), ("d/a.c", "2")] {
        assert_eq!(site.rows(&site.prefix(prefix), ""), rows, "{prefix}");
    }
    assert_eq!(site.rows(&site.path("d/*/*.csv"), ""), "4");
    for pattern in ["^sftp://.*/d/a_", "^/d/a_"] {
        assert_eq!(
            site.rows(&format!("path_prefix: /d, path_match_pattern: '{pattern}'"), ""),
            "3"
        );
    }
    site.load("path_prefix: /none/a", "").exits(78).says("user_directory_is_root");
}

#[test]
fn paths_start_in_the_login_folder_unless_the_job_says_otherwise() {
    let sftp = Sftp::start("");
    let site = Site::new(&sftp);
    site.put(&[("d/a.csv", 1)]);
    let absolute =
        format!("path_prefix: {}, user_directory_is_root: false", sftp.home.spelling("d"));
    for options in [&absolute, "path: /d/a.csv", "path: 'sftp://127.0.0.1/~/d/*'"] {
        assert_eq!(site.rows(options, ""), "1");
    }
    site.load("path: 'sftp://127.0.0.1:1/d'", "").exits(78).says("`port` differs");
}

#[test]
fn what_the_user_may_not_read_or_write_is_a_config_error() {
    let sftp = Sftp::start("");
    let site = Site::new(&sftp);
    site.put(&[("d/a.csv", 1), ("out/r0.csv/inner", 1)]);
    fs::set_permissions(sftp.home.0.path("d/a.csv"), PermissionsExt::from_mode(0o0)).unwrap();
    site.load("path_prefix: /d", "").exits(78).says("d/a.csv").says("denied");
    site.save(&["1\n"], &site.numbered("out/r"), "").exits(78).says("out/r0.csv");
    assert_eq!(sftp.leftovers(), [""; 0]);
}

#[test]
fn a_file_that_grows_at_any_moment_is_never_read_in_part() {
    let sftp = Sftp::start("");
    let (site, proxy) = (Site::new(&sftp), Proxy::to(sftp.server.port));
    let options = sftp.options(Some(proxy.port));
    let input = format!("{{{options}, path_prefix: /a, parser: {}}}", super::PARSER);
    site.job(&input, "{type: stdout}");
    let mut noticed = 0;
    for nth in 0.. {
        sftp.put("a", b"1\n2\n");
        let (process, held) = proxy.hold("", nth, || site.start("run job.yml"));
        let Some(held) = held else { break };
        let file = File::options().write(true).open(sftp.home.0.path("a")).unwrap();
        file.write_all_at(b"333\n4\n", 0).unwrap();
        held.pass();
        let outcome = process.finish();
        noticed += usize::from(outcome.stderr.contains("changed while it was read"));
        assert!(["", "1\n2\n", "333\n4\n"].contains(&&*outcome.stdout), "{outcome:?}");
    }
    assert!(noticed > 0);
}

#[test]
fn a_server_that_forbids_staging_is_written_in_place_when_the_job_says_so() {
    for forbidden in ["mkdir", "rename,posix-rename"] {
        let sftp = Sftp::start(&format!("-P {forbidden}"));
        let site = Site::new(&sftp);
        site.put(&[("out/r0.csv", 7), ("out/r1.csv", 7)]);
        let names = format!("{}, local_buffering: false", site.numbered("out/r"));
        site.save(&["1\n"], &names, "").exits(78).says("write_in_place");
        site.holds(&[("out/r0.csv", "7\n"), ("out/r1.csv", "7\n")]);
        site.save(&["1\n"], &format!("{names}, write_in_place: true"), "").exits(0);
        site.holds(&[("out/r0.csv", "1\n")]);
    }
}

#[test]
fn a_run_without_a_journal_is_cleared_by_the_next() {
    let sftp = Sftp::start("");
    let (site, proxy) = (Site::new(&sftp), Proxy::to(sftp.server.port));
    site.save(&["1\n"], &site.numbered("out/r"), "").exits(0);
    let arguments = format!("run job.yml --set out.port={}", proxy.port);
    for nth in (0..).step_by(3) {
        // Dropping the process kills it.
        let (_, held) = proxy.hold("", nth, || site.start(&arguments));
        assert!(held.is_some(), "nothing was ever staged");
        if !sftp.leftovers().is_empty() {
            break;
        }
    }
    site.bulk("run job.yml").exits(0).says("which a dead run left");
    site.holds(&[("out/r0.csv", "1\n")]);
}

#[test]
fn another_machines_staging_is_removed_only_once_it_is_old() {
    let sftp = Sftp::start("");
    let site = Site::new(&sftp);
    let [old, young, journaled] =
        ["out/.bulk-1.other.1.upload", "out/.bulk-2.other.1.upload", "out/.bulk-3.out.journaled"];
    [old, young, journaled].iter().for_each(|folder| sftp.put(&format!("{folder}/0"), b""));
    for name in [old, &format!("{old}/0"), young, journaled, &format!("{journaled}/0")] {
        File::open(sftp.home.0.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    site.save(&["1\n"], &site.numbered("out/r"), "").exits(0);
    let left = [old, young, journaled].map(|folder| sftp.home.0.path(folder).exists());
    assert_eq!(left, [false, true, true]);
}
