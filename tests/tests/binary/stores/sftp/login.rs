//! Host keys, private keys and proxies.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpStream},
    process::Command,
    thread,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bulk_tests::{Listener, Outcome, Process, Sandbox};

use super::Sftp;
use crate::stores::{PARSER, Store};

/// A server that has one row, and a client whose home folder is its sandbox.
struct Client {
    sftp: Sftp,
    home: Sandbox,
}

impl Client {
    fn new() -> Self {
        let client = Self { sftp: Sftp::start(""), home: Sandbox::default() };
        client.sftp.put("a.csv", b"1\n");
        client.sftp.server.acquaint(&client.home.path(""));
        client
    }

    fn load(&self, options: &str) -> Outcome {
        let address = self.sftp.address(self.sftp.server.port);
        self.run(&format!("{address}, path: /a.csv, {options}"))
    }

    fn run(&self, input: &str) -> Outcome {
        let input = format!("{{parser: {PARSER}, {input}}}");
        let job = format!("in: {input}\nout: {{type: stdout}}\nexec: {{retry_wait: 1ms}}");
        self.home.write("job.yml", job);
        let mut command = self.home.command("run job.yml -l debug");
        Process::start(command.env("HOME", self.home.path(""))).finish()
    }

    #[track_caller]
    fn loads(&self, options: &str) {
        assert_eq!(self.load(options).exits(0).stdout, "1\n");
    }

    fn add_line(&self, file: &str, line: &str) {
        let mut file = fs::File::options().append(true).open(self.sftp.server.path(file)).unwrap();
        writeln!(file, "{line}").unwrap();
    }

    fn fingerprint(&self, key: &str) -> String {
        let printed =
            Command::new("ssh-keygen").arg("-lf").arg(self.sftp.server.path(key)).output();
        String::from_utf8(printed.unwrap().stdout).unwrap().split(' ').nth(1).unwrap().into()
    }
}

#[test]
fn a_server_is_trusted_only_by_known_hosts_or_host_key() {
    let client = Client::new();
    let (server, print) = (&client.sftp.server, client.fingerprint("host"));
    let (key, other) = (server.public_key("host"), server.public_key("user"));
    client.loads("");
    client.home.shell("ssh-keygen -q -H -f .ssh/known_hosts").exits(0);
    client.loads("");
    client.load(&format!("host_key: {other}")).exits(78).says("impostor").says(&print);
    client.loads(&format!("host_key: [{other}, '{print}']"));

    let name = format!("[127.0.0.1]:{}", server.port);
    for (known, status) in [
        (format!("broken line\n# comment\nother,[127.0.0.?]:* {key} note\n"), 0),
        (format!("127.0.0.1 {key}\n"), 78),
        (format!("{name} {other}\n"), 78),
        (format!("*,!{name} {key}\n"), 78),
        (format!("{name} {key}\n@revoked * {key}\n"), 78),
    ] {
        client.home.write("known", &known);
        assert_eq!(client.load("known_hosts: known").status, status, "{known}");
    }
    fs::remove_file(client.home.path(".ssh/known_hosts")).unwrap();
    client.load("").exits(78).says("`host_key`").says(&print);
}

#[test]
fn any_one_of_a_servers_keys_will_do() {
    let client = Client::new();
    let key = client.sftp.server.make_key("rsa", &["-t", "rsa", "-b", "2048"]);
    client.add_line("config", &format!("HostKey {}", client.sftp.server.path("rsa").display()));
    client.loads(&format!("host_key: {key}"));
    client.loads(&format!("host_key: '{}'", client.fingerprint("rsa")));
    client.load(&format!("host_key: '{}'", client.fingerprint("user"))).exits(78).says("impostor");
}

#[test]
fn an_old_server_is_spoken_to() {
    let client = Client::new();
    client
        .add_line("config", "KexAlgorithms ecdh-sha2-nistp256\nCiphers aes128-ctr\nMACs hmac-sha1");
    client.loads("");
}

#[test]
fn private_keys_come_in_several_forms() {
    let client = Client::new();
    let server = &client.sftp.server;
    for (name, arguments) in [
        ("pem", &["-t", "rsa", "-b", "2048", "-m", "PEM", "-N", "hunter2"][..]),
        ("curve", &["-t", "ecdsa", "-m", "PEM"]),
        ("locked", &["-t", "ed25519", "-a", "1", "-N", "hunter2"]),
    ] {
        client.add_line("allowed", &server.make_key(name, arguments));
        let path = server.path(name).display().to_string();
        client.loads(&format!("secret_key_file: {path}, secret_key_passphrase: hunter2"));
    }
    let text = fs::read_to_string(server.path("user")).unwrap();
    client.loads(&format!("secret_key_file: {{content: {text:?}}}"));
    client.loads(&format!("secret_key_file: {{base64: {}}}", BASE64_STANDARD.encode(&text)));

    let locked = format!("secret_key_file: {}", server.path("locked").display());
    client.load(&locked).exits(78).says("secret_key_passphrase");
    let stranger = format!("secret_key_file: {}", server.path("host").display());
    client.load(&stranger).exits(78).says("refused the login").never_says("retry");
}

#[test]
fn a_password_in_a_url_never_shows() {
    let client = Client::new();
    let (user, port) = (&client.sftp.server.user, client.sftp.server.port);
    for (rest, status) in [("/~/a.csv", 0), ("/~/none", 78), ("x/a.csv", 78)] {
        let input = format!("type: sftp, path: 'sftp://{user}:hunter2@127.0.0.1:{port}{rest}'");
        client.run(&input).exits(status).never_says("hunter2");
    }
}

/// A proxy to the client's server, for those whom `admit` lets through.
fn proxy(client: &Client, admit: fn(&mut BufReader<&TcpStream>, u16) -> bool) -> Listener {
    let port = client.sftp.server.port;
    Listener::start(move |stream| {
        let mut reader = BufReader::new(&stream);
        if admit(&mut reader, port) {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            thread::scope(|threads| {
                threads.spawn(|| io::copy(&mut &server, &mut &stream));
                let _ = io::copy(&mut reader, &mut &server).and(server.shutdown(Shutdown::Both));
            });
        }
    })
}

fn admit_by_http(client: &mut BufReader<&TcpStream>, port: u16) -> bool {
    let mut head = String::new();
    while client.read_line(&mut head).unwrap() > 2 {}
    let is_right = head.starts_with(&format!("CONNECT 127.0.0.1:{port} HTTP/1.1\r\n"))
        && head.contains("Proxy-Authorization: Basic dTpw\r\n");
    let status = if is_right { 200 } else { 407 };
    write!(client.get_mut(), "HTTP/1.1 {status} Said\r\nVia: test\r\n\r\n").unwrap();
    is_right
}

fn admit_by_socks(client: &mut BufReader<&TcpStream>, port: u16) -> bool {
    let mut step = |expected: &[u8], yes: &[u8]| {
        let mut said = vec![0; expected.len()];
        client.read_exact(&mut said).unwrap();
        client.get_mut().write_all(if said == expected { yes } else { &[1, 1] }).unwrap();
        said == expected
    };
    let target = [&[5, 1, 0, 1, 127, 0, 0, 1][..], &port.to_be_bytes()].concat();
    step(&[5, 2, 0, 2], &[5, 2])
        && step(b"\x01\x01u\x01p", &[1, 0])
        && step(&target, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])
}

#[test]
fn each_kind_of_proxy_is_passed() {
    let client = Client::new();
    let proxies =
        [("http", proxy(&client, admit_by_http)), ("socks", proxy(&client, admit_by_socks))];
    for (kind, proxy) in proxies {
        let proxy = format!("type: {kind}, host: 127.0.0.1, port: {}, user: u", proxy.port);
        client.loads(&format!("proxy: {{{proxy}, password: p}}"));
        client.load(&format!("proxy: {{{proxy}, password: q}}")).exits(78).says("`proxy`");
    }
    client.loads(&format!(
        "proxy: {{type: stream, host: 127.0.0.1, port: {}}}",
        client.sftp.server.port
    ));
}

#[test]
fn a_silent_server_is_given_up_after_the_timeout() {
    let client = Client::new();
    let silent = Listener::start(|mut stream| drop(io::copy(&mut stream, &mut io::sink())));
    let options = client.sftp.options(Some(silent.port));
    client
        .run(&format!("{options}, path: /a, timeout: 1, max_connection_retry: 0"))
        .exits(75)
        .says("`timeout`");
}

#[test]
fn copy_takes_urls_on_both_sides_and_saves_no_password() {
    let client = Client::new();
    client.sftp.put("in/a.csv", b"id;city\n1;Lyon\n");
    let (user, port) = (&client.sftp.server.user, client.sftp.server.port);
    let bulk = |arguments: &str| {
        let mut command = client.home.command(arguments);
        command.env("HOME", client.home.path("")).env("BULK_IN_PASSWORD", "p@ss/1");
        Process::start(&mut command).finish().exits(0).never_says("hunter2")
    };
    let home = format!("sftp://{user}:hunter2@127.0.0.1:{port}/~");
    bulk(&format!("copy '{home}/in/*.csv' {home}/out/a.parquet"));
    assert_eq!(bulk(&format!("copy {home}/out/a.parquet -")).stdout, "id,city\n1,Lyon\n");
    bulk(&format!("copy {home}/in/a.csv - --save job.yml.liquid"));
    assert!(!client.home.read("job.yml.liquid").contains("hunter2"));
    assert_eq!(bulk("run job.yml.liquid").stdout, "id,city\n1,Lyon\n");
}
