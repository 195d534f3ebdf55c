//! What each store supplies.

use std::{ops::Deref, sync::Arc, time::Duration};

use async_trait::async_trait;
use bulk_core::{PluginTask, Result, RetryPolicy, Session, config::FromText};
use http::HeaderMap;
use object_store::{
    ObjectStore, RetryConfig, UpdateVersion, client::HttpRequest, multipart::MultipartStore,
};
use url::Url;

use crate::Transport;

/// A store, as a job's options describe it.
pub trait Provider: Send + Sync {
    /// The scheme of its URLs.
    fn scheme(&self) -> &'static str;

    /// How its requests are retried.
    fn retries(&self) -> RetryOptions;

    /// Finds the credentials, and makes the way to `bucket`. `region` is where the store has said
    /// that the bucket is.
    fn connect(
        &self,
        session: &Session,
        bucket: &str,
        region: Option<&str>,
    ) -> Result<Arc<dyn Service>>;
}

/// The way to one bucket.
#[async_trait]
pub trait Service: Send + Sync {
    /// The bucket's HTTP address, with no slash at its end.
    fn address(&self) -> &str;

    /// The region that requests are signed for, if they are.
    fn region(&self) -> Option<&str> {
        None
    }

    /// What sends its requests.
    fn transport(&self) -> &Transport;

    /// A client that adds `headers` to its requests, and puts `slashes` before each key.
    fn api(&self, slashes: &str, headers: HeaderMap) -> Result<Box<dyn Api>>;

    /// Signs a request that the client has no call for.
    async fn authorize(&self, request: &mut HttpRequest) -> Result<()>;

    /// The header by which a request applies only to this `version` of an object.
    fn condition(&self, version: &UpdateVersion) -> Option<(&'static str, String)>;

    /// Whether completing an upload can be made conditional.
    fn completes_conditionally(&self) -> bool;
}

/// The calls that `object_store` has for every bucket.
pub trait Api: ObjectStore + MultipartStore {}

impl<T: ObjectStore + MultipartStore> Api for T {}

/// Turns off the client's own retries, since bulk's policy serves every request.
pub fn no_retries() -> RetryConfig {
    RetryConfig { max_retries: 0, ..RetryConfig::default() }
}

/// How a store's requests are retried, where that differs from the job's `exec`.
#[derive(Clone, Copy, Debug, Default, PluginTask)]
pub struct RetryOptions {
    /// The most retries of one request. By default it is `exec.retry_limit`, but for an `s3` input
    /// with `bucket` 7, as in Embulk.
    #[task(alias = "max_connection_retry", operational)]
    maximum_retries: Option<u32>,
    /// The wait before the first retry, which doubles each time. By default it is the job's.
    #[task(operational)]
    initial_retry_interval_millis: Option<u64>,
    /// The longest wait before a retry. By default it is the job's.
    #[task(operational)]
    maximum_retry_interval_millis: Option<u64>,
}

impl RetryOptions {
    /// Makes `limit` the most retries, unless the plugin's options say.
    pub fn default_to(&mut self, limit: u32) {
        self.maximum_retries.get_or_insert(limit);
    }

    /// The policy of a request that is made in `session`.
    pub fn policy(self, session: &Session) -> RetryPolicy {
        let job = session.retry_policy();
        RetryPolicy {
            limit: self.maximum_retries.unwrap_or(job.limit),
            first_wait: self
                .initial_retry_interval_millis
                .map_or(job.first_wait, Duration::from_millis),
            max_wait: self
                .maximum_retry_interval_millis
                .map_or(job.max_wait, Duration::from_millis),
        }
    }
}

/// A store's address: a URL, or a host that is reached by HTTPS.
#[derive(Clone, Debug)]
pub struct Endpoint(Url);

impl FromText for Endpoint {
    const EXPECTED: &'static str = "a host, or an http:// or https:// URL";

    fn from_text(text: &str) -> Result<Self, String> {
        let url =
            if text.contains("://") { text.parse() } else { format!("https://{text}").parse() };
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && (url.username(), url.password()) == ("", None)
                && (url.query(), url.fragment()) == (None, None)
        };
        let expected = || format!("expected {}, with no user and no query", Self::EXPECTED);
        url.ok().filter(is_plain).map(Self).ok_or_else(expected)
    }
}

impl Deref for Endpoint {
    type Target = Url;

    fn deref(&self) -> &Url {
        &self.0
    }
}
