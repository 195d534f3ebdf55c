//! The server in `tests/buckets`, which all tests share.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
    sync::OnceLock,
};

use base64::{Engine, prelude::BASE64_STANDARD};

#[track_caller]
fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|why| panic!("cannot start {command:?}: {why}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Its port. The first call installs and starts it, and it ends with this process.
pub fn port() -> u16 {
    static SERVER: OnceLock<(u16, Child)> = OnceLock::new();
    let start = || {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("buckets");
        let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("moto");
        let python = || {
            let mut command = Command::new(environment.join("bin/python"));
            command.current_dir(&folder).arg("-B");
            command
        };
        if !environment.join("bin/pip").exists() {
            output(Command::new("python3").args(["-m", "venv"]).arg(&environment));
        }
        output(python().args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--requirement",
            "requirements.txt",
        ]));
        let mut server = python();
        server.arg("server.py").env("AWS_EC2_METADATA_DISABLED", "true");
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut port = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut port).unwrap();
        (port.trim().parse().expect("the server prints its port"), server)
    };
    SERVER.get_or_init(start).0
}

/// Makes a request that must succeed, and gives the reply with its headers.
pub fn request(method: &str, path: &str, headers: &str, body: &[u8]) -> String {
    let encoded = |byte: u8| match byte {
        b'/' | b'-' | b'_' | b'.' | b'0'..=b'9' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let (path, length): (String, _) = (path.bytes().map(encoded).collect(), body.len());
    let head = format!(
        "{method} /{path} HTTP/1.0\r\nHost: 127.0.0.1\r\nX-Set-Up: yes\r\nAuthorization: AWS test:\r\n\
         Content-Type: application/octet-stream\r\n{headers}Content-Length: {length}\r\n\r\n"
    );
    let (mut stream, mut reply) =
        (TcpStream::connect(("127.0.0.1", port())).unwrap(), String::new());
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 2"), "{method} {path}: {reply}");
    reply
}

/// The JSON key of a service account, in Base64. It signs its own tokens, and so asks nobody.
pub fn service_account() -> &'static str {
    static KEY: OnceLock<String> = OnceLock::new();
    KEY.get_or_init(|| {
        let key = serde_json::json!({
            "type": "service_account",
            "client_email": "loader@example.com",
            "private_key_id": "1",
            "private_key": output(Command::new("openssl").args(["genpkey", "-algorithm", "RSA"])),
        });
        BASE64_STANDARD.encode(key.to_string())
    })
}
