//! A relay that reads HTTP requests, and does to each what a rule says.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Weak,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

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
    rule: Option<Arc<Rule>>,
}

impl HttpProxy {
    /// Starts to relay requests to the server at `server_port`, each as `rule` says.
    pub fn to(server_port: u16, rule: impl Fn(&str) -> Fate + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, rule) = (listener.local_addr().unwrap().port(), Arc::new(rule) as Arc<Rule>);
        let weak = Arc::downgrade(&rule);
        thread::spawn(move || accept(&listener, server_port, &weak));
        Self { port, rule: Some(rule) }
    }
}

impl Drop for HttpProxy {
    fn drop(&mut self) {
        // The listener ends at the first connection after its rule has gone.
        self.rule = None;
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn accept(listener: &TcpListener, server_port: u16, rule: &Weak<Rule>) {
    for client in listener.incoming().flatten() {
        let Some(rule) = rule.upgrade() else { return };
        let server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
        thread::spawn(move || relay(&client, &server, &*rule));
    }
}

fn relay(client: &TcpStream, server: &TcpStream, rule: &Rule) {
    for end in [client, server] {
        let _ = end.set_nodelay(true);
    }
    let allowance = AtomicUsize::new(usize::MAX);
    thread::scope(|threads| {
        threads.spawn(|| {
            let _ = replies(server, client, &allowance);
            let _ = client.shutdown(Shutdown::Both);
        });
        let _ = requests(client, server, rule, &allowance);
        let _ = client.shutdown(Shutdown::Both);
        let _ = server.shutdown(Shutdown::Write);
    });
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
