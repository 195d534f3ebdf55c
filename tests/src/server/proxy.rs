//! A relay between bulk and a server, which can hold a connection at a chosen request.
//!
//! It knows no protocol. A request is whatever one read from the client gives, which on loopback
//! is a statement or a piece of a block of rows.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, Mutex, mpsc},
};

use super::{Listener, relay};
use crate::{Process, wait_for};

/// A port on 127.0.0.1 that leads to a server.
#[derive(Debug)]
pub struct Proxy {
    /// The port.
    pub port: u16,
    state: Arc<Mutex<State>>,
    _listener: Listener,
}

#[derive(Debug, Default)]
struct State {
    /// What to look for, and how many requests that have it are yet to pass.
    trap: Option<(&'static str, usize)>,
    caught: Option<Held>,
    is_down: bool,
}

/// A request that the server has not yet seen. Dropping this cuts its connection.
#[derive(Debug)]
pub struct Held {
    /// What is printable of the request's start.
    pub request: String,
    verdict: mpsc::Sender<Verdict>,
    carried_out: mpsc::Receiver<()>,
}

#[derive(PartialEq)]
enum Verdict {
    Pass,
    LoseReply,
}

impl Held {
    /// Lets the connection go on.
    pub fn pass(self) {
        self.verdict.send(Verdict::Pass).unwrap();
    }

    /// Sends the request on, and cuts the connection so that no reply arrives.
    pub fn lose_reply(self) {
        self.verdict.send(Verdict::LoseReply).unwrap();
        let _ = self.carried_out.recv();
    }
}

impl Proxy {
    /// Starts to relay connections to the server at `server_port`.
    pub fn to(server_port: u16) -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let listener = Listener::start(move |client| {
            if !shared.lock().unwrap().is_down {
                relay(
                    &client,
                    server_port,
                    |client, server| requests(client, server, &shared),
                    |mut server, mut client| io::copy(&mut server, &mut client).map(drop),
                );
            }
        });
        Self { port: listener.port, state, _listener: listener }
    }

    /// Starts a process, and holds the `nth` of its requests that have `text` in them, if it makes
    /// so many.
    pub fn hold(
        &self,
        text: &'static str,
        nth: usize,
        start: impl FnOnce() -> Process,
    ) -> (Process, Option<Held>) {
        self.state.lock().unwrap().trap = Some((text, nth));
        let mut process = start();
        let held = wait_for("a request or the end", || {
            let (has_ended, mut state) = (process.has_ended(), self.state.lock().unwrap());
            let is_over = has_ended || state.caught.is_some();
            is_over.then(|| std::mem::take(&mut *state).caught)
        });
        (process, held)
    }

    /// Turns new connections away, or takes them again.
    pub fn set_down(&self, is_down: bool) {
        self.state.lock().unwrap().is_down = is_down;
    }
}

fn requests(
    mut client: &TcpStream,
    mut server: &TcpStream,
    state: &Mutex<State>,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let len @ 1.. = client.read(&mut buffer)? {
        let Some((verdict, _carrying_out)) = catch(&buffer[..len], state) else {
            server.write_all(&buffer[..len])?;
            continue;
        };
        let Ok(verdict) = verdict.recv() else { break };
        if verdict == Verdict::LoseReply {
            let _ = client.shutdown(Shutdown::Both);
        }
        server.write_all(&buffer[..len])?;
    }
    Ok(())
}

/// If `request` springs the trap: where its verdict comes from, and what to drop once that is done.
fn catch(
    request: &[u8],
    state: &Mutex<State>,
) -> Option<(mpsc::Receiver<Verdict>, mpsc::Sender<()>)> {
    let (mut state, request) = (state.lock().unwrap(), String::from_utf8_lossy(request));
    let (_, left) = state.trap.as_mut().filter(|(text, _)| request.contains(text))?;
    if let Some(fewer) = left.checked_sub(1) {
        *left = fewer;
        return None;
    }
    let ((verdict, awaited), (carrying_out, carried_out)) = (mpsc::channel(), mpsc::channel());
    let request = request.chars().filter(|it| !it.is_control()).take(100).collect();
    (state.trap, state.caught) = (None, Some(Held { request, verdict, carried_out }));
    Some((awaited, carrying_out))
}
