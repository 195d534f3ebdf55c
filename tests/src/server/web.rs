//! An HTTP server on loopback, which answers as its test says and remembers what it was asked.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
    process::Command,
    sync::{Arc, Mutex},
};

use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};

use super::{Listener, make_certificates};

/// A running server.
#[derive(Debug)]
pub struct Web {
    /// Its URL, with no final slash.
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
    _listener: Listener,
}

/// A request.
#[derive(Clone, Debug)]
pub struct Asked {
    /// How many came before it.
    pub nth: usize,
    /// Its method and target, as `GET /a?b=c`.
    pub line: String,
    /// Its body.
    pub body: Vec<u8>,
    head: String,
}

impl Asked {
    /// The value of a header.
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

/// A reply.
#[derive(Clone, Debug)]
pub struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
    sent: usize,
}

impl Answer {
    /// A reply with this status and body.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), body: body.into(), sent: usize::MAX }
    }

    /// What a file server answers for `bytes`, whose version is `tag`: the range that is asked for.
    pub fn file(asked: &Asked, bytes: &[u8], tag: &str) -> Self {
        let tag = format!("\"{tag}\"");
        let range = asked.header("range").filter(|_| asked.header("if-range") == Some(&tag));
        let answer = match range.and_then(|it| it.strip_prefix("bytes=")?.split_once('-')) {
            None => Self::new(200, bytes),
            Some((first, last)) => {
                let (first, last) =
                    (first.parse().unwrap(), last.parse().unwrap_or(bytes.len() - 1));
                let place = format!("bytes {first}-{last}/{}", bytes.len());
                Self::new(206, &bytes[first..=last]).with("Content-Range", &place)
            }
        };
        answer.with("ETag", &tag).with("Accept-Ranges", "bytes")
    }

    /// Adds a header.
    #[must_use]
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Cuts the connection after so many bytes of the body.
    #[must_use]
    pub fn cut_after(self, sent: usize) -> Self {
        Self { sent, ..self }
    }
}

impl Web {
    /// Starts a server that gives what `answer` does.
    pub fn start(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen(None, answer)
    }

    /// Starts one with TLS, and writes the authority that signed for it to `ca.pem` in `folder`,
    /// and one that did not to `stranger.pem`.
    pub fn secure(
        folder: &Path,
        answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
    ) -> Self {
        make_certificates(|| {
            let mut openssl = Command::new("openssl");
            openssl.current_dir(folder);
            openssl
        });
        let chain = vec![CertificateDer::from_pem_file(folder.join("server.pem")).unwrap()];
        let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
        #[expect(deprecated, reason = "ring is the one provider in the build")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key);
        Self::listen(Some(Arc::new(config.unwrap())), answer)
    }

    fn listen(
        tls: Option<Arc<ServerConfig>>,
        answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let (asked, scheme) = (Arc::default(), if tls.is_some() { "https" } else { "http" });
        let log = Arc::clone(&asked);
        let listener = Listener::start(move |stream| {
            let _ = match tls.clone().map(|config| ServerConnection::new(config).unwrap()) {
                Some(tls) => serve(StreamOwned::new(tls, stream), &log, &answer),
                None => serve(stream, &log, &answer),
            };
        });
        Self { url: format!("{scheme}://127.0.0.1:{}", listener.port), asked, _listener: listener }
    }

    /// The requests so far.
    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }
}

fn serve(
    stream: impl Read + Write,
    log: &Mutex<Vec<Asked>>,
    answer: &dyn Fn(&Asked) -> Answer,
) -> io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head)? > "\r\n".len() {}
    let Some((line, _)) = head.split_once(" HTTP/") else { return Ok(()) };
    let mut asked = Asked { nth: 0, line: line.into(), body: Vec::new(), head };
    asked.body.resize(asked.header("content-length").map_or(0, |it| it.parse().unwrap()), 0);
    stream.read_exact(&mut asked.body)?;
    {
        let mut log = log.lock().unwrap();
        asked.nth = log.len();
        log.push(asked.clone());
    }
    let Answer { status, headers, body, sent } = answer(&asked);
    let head = format!(
        "HTTP/1.1 {status} Said\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    );
    stream.get_mut().write_all(&[head.as_bytes(), &body[..sent.min(body.len())]].concat())?;
    stream.get_mut().flush()
}
