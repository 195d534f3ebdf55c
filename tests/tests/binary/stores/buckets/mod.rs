//! S3 and Cloud Storage, served by moto.

mod commit;
mod credentials;
mod network;
mod options;
mod server;
mod state;

use std::{
    collections::BTreeMap,
    process::Command,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use base64::{Engine, prelude::BASE64_STANDARD};
use bulk_tests::{Fate, HttpProxy, Outcome, Process};

use super::{Site, Store};

mod s3 {
    use super::Bucket;
    use crate::stores::{contract, network_contract};

    contract!(Bucket::s3());
    network_contract!(Bucket::s3());
}

/// Cloud Storage has the same code but for its requests, so it is spared the suites that break the
/// run at each call to the local disk.
mod gcs {
    use super::Bucket;
    use crate::stores::{network_contract, unbroken_contract};

    unbroken_contract!(Bucket::gcs());
    network_contract!(Bucket::gcs());
}

const SECRET: &str = "wJalrXUtnFEMI";

/// A new bucket.
#[derive(Debug)]
pub(crate) struct Bucket {
    scheme: &'static str,
    pub name: String,
}

impl Bucket {
    pub fn s3() -> Self {
        Self::new("s3")
    }

    fn gcs() -> Self {
        Self::new("gs")
    }

    fn new(scheme: &'static str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("{scheme}-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        server::request("PUT", &name, "", b"");
        Self { scheme, name }
    }

    /// The options that say where it is, with no credentials.
    fn place(&self, proxy: Option<u16>) -> String {
        let plugin = if self.scheme == "s3" { "s3" } else { "gcs" };
        format!("type: {plugin}, bucket: {}, endpoint: '{}'", self.name, endpoint(proxy))
    }

    /// The variables by which a URL leads to it, and to no other machine.
    pub fn variables(proxy: Option<u16>) -> Vec<(&'static str, String)> {
        vec![
            ("AWS_ENDPOINT_URL", endpoint(proxy)),
            ("AWS_ACCESS_KEY_ID", "AMBIENT".into()),
            ("AWS_SECRET_ACCESS_KEY", SECRET.into()),
        ]
    }

    fn inspect(&self, method: &str) -> serde_json::Value {
        let reply = server::request(method, &format!("_inspect/{}", self.name), "", b"");
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// Does what a lifecycle rule does to old uploads.
    fn abort_uploads(&self) {
        self.inspect("PATCH");
    }

    /// The headers of an object, in lower case.
    fn headers(&self, name: &str) -> String {
        server::request("HEAD", &format!("{}/{name}", self.name), "", b"").to_lowercase()
    }

    pub fn put_with(&self, name: &str, headers: &str, bytes: &[u8]) {
        server::request("PUT", &format!("{}/{name}", self.name), headers, bytes);
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.everything().remove(name).unwrap_or_default()).unwrap()
    }

    fn everything(&self) -> BTreeMap<String, Vec<u8>> {
        let objects: BTreeMap<String, String> =
            serde_json::from_value(self.inspect("GET")["objects"].take()).unwrap();
        objects.into_iter().map(|(name, it)| (name, BASE64_STANDARD.decode(it).unwrap())).collect()
    }
}

fn endpoint(proxy: Option<u16>) -> String {
    format!("http://127.0.0.1:{}", proxy.unwrap_or_else(server::port))
}

impl Store for Bucket {
    fn options(&self, proxy: Option<u16>) -> String {
        let credentials = match self.scheme {
            "s3" => format!("access_key_id: OWN, secret_access_key: {SECRET}"),
            _ => format!(
                "auth_method: json_key, json_keyfile: {{base64: {}}}",
                server::service_account()
            ),
        };
        format!("{}, {credentials}, initial_retry_interval_millis: 1", self.place(proxy))
    }

    fn spelling(&self, name: &str) -> String {
        name.into()
    }

    fn url(&self, name: &str) -> String {
        format!("{}://{}/{name}", self.scheme, self.name)
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        self.put_with(name, "", bytes);
    }

    fn remove(&self, name: &str) {
        server::request("DELETE", &format!("{}/{name}", self.name), "", b"");
    }

    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        self.everything()
    }

    fn leftovers(&self) -> Vec<String> {
        serde_json::from_value(self.inspect("GET")["uploads"].take()).unwrap()
    }

    fn clear(&self) {
        self.inspect("DELETE");
    }

    fn port(&self) -> Option<u16> {
        Some(server::port())
    }

    fn lists_empty_files(&self) -> bool {
        false
    }

    fn first_name(&self) -> (&str, &str) {
        ("r.000.00.csv", ".csv")
    }
}

/// A proxy to the server, and the requests that it has seen.
struct Watched {
    proxy: HttpProxy,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Watched {
    /// `rule` is also told how many requests came before.
    fn new(rule: impl Fn(&str, usize) -> Fate + Send + Sync + 'static) -> Self {
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = requests.clone();
        let noting = move |request: &str| {
            let mut seen = seen.lock().unwrap();
            let before = seen.len();
            seen.push(request.to_owned());
            drop(seen);
            rule(request, before)
        };
        Self { proxy: HttpProxy::to(server::port(), noting), requests }
    }

    fn passing() -> Self {
        Self::new(|_, _| Fate::Pass)
    }

    fn port(&self) -> Option<u16> {
        Some(self.proxy.port)
    }

    /// The requests so far that have `text` in them.
    fn with(&self, text: &str) -> Vec<String> {
        self.requests.lock().unwrap().iter().filter(|it| it.contains(text)).cloned().collect()
    }
}

/// Whether a request completes an upload.
fn completes(request: &str) -> bool {
    request.starts_with("POST") && request.contains("uploadId=")
}

impl Site<'_> {
    /// Writes the job that copies the store's `in/` to its `out/0.csv` and on, through a `proxy`.
    fn copy_job(&self, proxy: Option<u16>, options: &str) {
        let (place, names) = (self.store.options(proxy), self.numbered("out/"));
        self.job(
            &format!("{{{place}, path_prefix: in/, parser: {}}}", super::PARSER),
            &format!("{{{place}, {names}, formatter: {}, {options}}}", super::FORMATTER),
        );
    }
}

fn finish(command: &mut Command) -> Outcome {
    Process::start(command).finish()
}
