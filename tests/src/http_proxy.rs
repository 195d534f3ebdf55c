//! A relay that reads HTTP requests, and does to each what a rule says.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
    sync::atomic::{AtomicUsize, Ordering},
};

use crate::server::{Listener, relay};

/// What becomes of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The server answers it.
    Pass,
    /// The proxy answers it with this status, and this code in an S3 error.
    Refuse(u16, &'static str),
    /// The connection is cut before the server sees it.
    Cut,
    /// The server carries it out, and the connection is cut after so many bytes of its reply.
    CutReply(usize),
}

/// It is given the request's line and headers, and may wait, which delays the request.
type Rule = dyn Fn(&str) -> Fate + Send + Sync;

/// A port on 127.0.0.1 that leads to an HTTP server.
pub struct HttpProxy {
    /// The port.
    pub port: u16,
    _listener: Listener,
}

impl HttpProxy {
    /// Starts to relay requests to the server at `server_port`, each as `rule` says.
    pub fn to(server_port: u16, rule: impl Fn(&str) -> Fate + Send + Sync + 'static) -> Self {
        let listener = Listener::start(move |client| {
            let allowance = &AtomicUsize::new(usize::MAX);
            relay(
                &client,
                server_port,
                |client, server| requests(client, server, &rule, allowance),
                |server, client| replies(server, client, allowance),
            );
        });
        Self { port: listener.port, _listener: listener }
    }
}

fn requests(
    mut client: &TcpStream,
    mut server: &TcpStream,
    rule: &Rule,
    allowance: &AtomicUsize,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(256 << 10, client);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if reader.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = (&mut reader).take(length.unwrap_or(0));
        let allowed = match rule(&head) {
            Fate::Pass => usize::MAX,
            Fate::CutReply(after) => after,
            Fate::Cut => return Ok(()),
            Fate::Refuse(status, code) => {
                io::copy(&mut body, &mut io::sink())?;
                let error = format!("<Error><Code>{code}</Code><Message>No.</Message></Error>");
                let error = if head.starts_with("HEAD") { "" } else { &error };
                let reply = format!(
                    "HTTP/1.1 {status} No\r\ncontent-length: {}\r\n\r\n{error}",
                    error.len()
                );
                client.write_all(reply.as_bytes())?;
                continue;
            }
        };
        allowance.store(allowed, Ordering::SeqCst);
        server.write_all(head.as_bytes())?;
        io::copy(&mut body, &mut server)?;
    }
}

fn replies(
    mut server: &TcpStream,
    mut client: &TcpStream,
    allowance: &AtomicUsize,
) -> io::Result<()> {
    let mut buffer = vec![0; 256 << 10];
    while let len @ 1.. = server.read(&mut buffer)? {
        let left = allowance.fetch_sub(len, Ordering::SeqCst);
        client.write_all(&buffer[..len.min(left)])?;
        if left <= len {
            break;
        }
    }
    Ok(())
}
