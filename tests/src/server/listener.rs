//! A port on loopback whose connections the test serves itself.

use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
};

/// A port on 127.0.0.1, which is open until this is dropped.
#[derive(Debug)]
pub struct Listener {
    /// The port.
    pub port: u16,
    is_open: Arc<()>,
}

impl Listener {
    /// Calls `serve` for each connection, on a thread of its own.
    pub fn start(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let listener = Self { port: socket.local_addr().unwrap().port(), is_open: Arc::default() };
        let (is_open, serve) = (Arc::downgrade(&listener.is_open), Arc::new(serve));
        thread::spawn(move || {
            for stream in socket.incoming().flatten().take_while(|_| is_open.strong_count() > 0) {
                let (_, serve) = (stream.set_nodelay(true), serve.clone());
                thread::spawn(move || serve(stream));
            }
        });
        listener
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // It ends at the next connection.
        self.is_open = Arc::default();
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

/// Connects `client` to the server at `port`, until the client's side ends. `requests` and `replies`
/// each carry one direction, from their first stream to their second.
pub(crate) fn relay(
    client: &TcpStream,
    port: u16,
    requests: impl FnOnce(&TcpStream, &TcpStream) -> io::Result<()>,
    replies: impl FnOnce(&TcpStream, &TcpStream) -> io::Result<()> + Send,
) {
    let Ok(server) = &TcpStream::connect(("127.0.0.1", port)) else { return };
    let _ = server.set_nodelay(true);
    thread::scope(|threads| {
        threads.spawn(|| {
            let _ = replies(server, client);
            let _ = client.shutdown(Shutdown::Both);
        });
        let _ = requests(client, server);
        let _ = client.shutdown(Shutdown::Both);
        // The server still reads, and carries out, all that it was sent.
        let _ = server.shutdown(Shutdown::Write);
    });
}
