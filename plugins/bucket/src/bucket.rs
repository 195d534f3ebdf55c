//! A bucket, and the requests for its objects.
//!
//! Every call blocks, and is retried by the job's policy. What `object_store` has no call for is a
//! plain request that the store signs.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex},
    time::SystemTime,
};

use bulk_core::{Error, Result, RetryPolicy, Session, lock, plugin::Reader, printable};
use bulk_plugin_net::{Resuming, wait};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use http::{HeaderMap, Method};
use object_store::{
    Attribute, GetOptions, GetResult, PutMode, UpdateVersion,
    client::{HttpRequestBody, HttpResponse},
    path::Path,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::{
    Api, ObjectUrl, Provider, RetryOptions, Service,
    transport::{Failure, region_in},
    url::path_of,
};

/// What a signature has percent-encoded in a query.
const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const IN_PATH: &AsciiSet = &IN_QUERY.remove(b'/');

/// The buckets of a store, each connected on first use.
pub(crate) struct Buckets {
    provider: Arc<dyn Provider>,
    connected: Mutex<HashMap<String, Bucket>>,
}

impl Buckets {
    pub fn new(provider: Arc<dyn Provider>) -> Self {
        Self { provider, connected: Mutex::default() }
    }

    pub fn scheme(&self) -> &'static str {
        self.provider.scheme()
    }

    /// The bucket of `url`, for calls that are made in `session`, and the key.
    pub fn locate<'a>(&self, session: &Session, url: &'a str) -> Result<(Bucket, &'a str)> {
        let url = ObjectUrl::parse(self.scheme(), url)?;
        Ok((self.get(session, url.bucket)?, url.key))
    }

    /// The bucket called `name`, for calls that are made in `session`.
    pub fn get(&self, session: &Session, name: &str) -> Result<Bucket> {
        let mut connected = lock(&self.connected);
        if let Some(bucket) = connected.get(name) {
            return Ok(bucket.within(session));
        }
        let bucket = Bucket::connect(&*self.provider, session, name)?;
        connected.insert(name.to_owned(), bucket.clone());
        Ok(bucket)
    }
}

/// A bucket, as one session uses it.
#[derive(Clone)]
pub(crate) struct Bucket {
    scheme: &'static str,
    name: Arc<str>,
    pub service: Arc<dyn Service>,
    retries: RetryOptions,
    policy: RetryPolicy,
    pub session: Session,
}

/// What a store knows of an object.
pub(crate) struct Head {
    pub size: u64,
    pub version: UpdateVersion,
    pub modified: SystemTime,
    attributes: object_store::Attributes,
}

impl Head {
    fn of(answer: &GetResult) -> Self {
        let meta = answer.meta.clone();
        Self {
            size: meta.size,
            version: UpdateVersion { e_tag: meta.e_tag, version: meta.version },
            modified: meta.last_modified.into(),
            attributes: answer.attributes.clone(),
        }
    }

    pub fn tag(&self) -> &str {
        self.version.e_tag.as_deref().unwrap_or_default().trim_matches('"')
    }

    pub fn metadata(&self, name: &'static str) -> Option<&str> {
        self.attributes.get(&Attribute::Metadata(name.into())).map(AsRef::as_ref)
    }
}

impl Bucket {
    /// Fails if the bucket does not exist, and follows it to its region.
    fn connect(provider: &dyn Provider, session: &Session, name: &str) -> Result<Self> {
        let (scheme, retries) = (provider.scheme(), provider.retries());
        let (service, policy) = (provider.connect(session, name, None)?, retries.policy(session));
        let mut bucket =
            Self { scheme, name: name.into(), service, retries, policy, session: session.clone() };
        let region = bucket.call("reach", "", async || {
            match bucket.send(Method::HEAD, "", &[], None).await {
                Ok(answer) => Ok(region_in(answer.headers())),
                Err(why) if why.status == 404 => {
                    Err(Error::config("there is no such bucket").into())
                }
                // The credentials may be good for only a part of the bucket.
                Err(why) if matches!(why.status, 300..=405 | 501) => Ok(why.region),
                Err(why) => Err(why),
            }
        })?;
        if let Some(region) =
            region.filter(|it| bucket.service.region().is_some_and(|own| own != it))
        {
            bucket.service = provider.connect(session, name, Some(&region))?;
        }
        Ok(bucket)
    }

    fn within(&self, session: &Session) -> Self {
        Self { policy: self.retries.policy(session), session: session.clone(), ..self.clone() }
    }

    /// The same bucket, for calls that go on when the run is stopped.
    pub fn regardless(&self) -> Self {
        Self { session: Session::default(), ..self.clone() }
    }

    pub fn url(&self, key: &str) -> String {
        ObjectUrl { scheme: self.scheme, bucket: &self.name, key }.to_string()
    }

    /// The key in a `url` of this bucket.
    pub fn key<'a>(&self, url: &'a str) -> &'a str {
        ObjectUrl::parse(self.scheme, url).map_or(url, |url| url.key)
    }

    /// Makes a request, which a message tells as "cannot `verb` `key`".
    pub fn call<T>(
        &self,
        verb: &str,
        key: &str,
        request: impl AsyncFn() -> Result<T, Failure>,
    ) -> Result<T> {
        self.retry(verb, key, || wait(&self.session, request())?)
    }

    /// Like [`call`](Self::call), for a request that does its own waiting.
    pub fn retry<T>(
        &self,
        verb: &str,
        key: &str,
        mut request: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T> {
        self.policy.run(&self.session, "a request", || {
            self.session.check()?;
            request().map_err(|why| self.failed(verb, key, why))
        })
    }

    fn failed(&self, verb: &str, key: &str, why: Failure) -> Error {
        let place = format!("cannot {verb} {}", printable(&self.url(key)));
        self.session.check().err().unwrap_or_else(|| why.error.at(place))
    }

    /// A client that adds `headers`, and its name for `key`.
    pub fn api(&self, key: &str, headers: HeaderMap) -> Result<(Box<dyn Api>, Path)> {
        let (slashes, path) = path_of(key)?;
        Ok((self.service.api(slashes, headers)?, path))
    }

    /// Sends a request with no body, for `key` or, if that is empty, for the bucket.
    pub async fn send(
        &self,
        method: Method,
        key: &str,
        query: &[(&str, &str)],
        header: Option<&(&'static str, String)>,
    ) -> Result<HttpResponse, Failure> {
        let mut address = self.service.address().to_owned();
        if !key.is_empty() {
            path_of(key)?;
            address = format!("{address}/{}", utf8_percent_encode(key, IN_PATH));
        }
        for (index, (name, value)) in query.iter().enumerate() {
            let mark = if index == 0 { '?' } else { '&' };
            address = format!("{address}{mark}{name}={}", utf8_percent_encode(value, IN_QUERY));
        }
        let request = http::Request::builder().method(method).uri(address);
        let request = header.into_iter().fold(request, |it, (name, value)| it.header(*name, value));
        let mut request = request.body(HttpRequestBody::empty()).map_err(Error::config)?;
        self.service.authorize(&mut request).await?;
        self.service.transport().send(request).await
    }

    /// What is known of the object, if there is one.
    pub fn head(&self, key: &str) -> Result<Option<Head>> {
        let (api, path) = self.api(key, HeaderMap::new())?;
        self.call("read", key, async || {
            let answer = api.get_opts(&path, GetOptions { head: true, ..GetOptions::default() });
            unless(Failure::is_missing, answer.await.map(|answer| Head::of(&answer)))
        })
    }

    /// A small object whole, if there is one.
    pub fn get(&self, key: &str) -> Result<Option<(Head, Bytes)>> {
        let (api, path) = self.api(key, HeaderMap::new())?;
        self.call("read", key, async || {
            let whole = async {
                let answer = api.get_opts(&path, GetOptions::default()).await?;
                Ok((Head::of(&answer), answer.bytes().await?))
            };
            unless::<_, object_store::Error>(Failure::is_missing, whole.await)
        })
    }

    /// Reads a `range` of the version of an object that has this ETag.
    pub fn read(&self, key: &str, tag: &str, range: Range<u64>) -> Result<Reader> {
        let (api, path) = self.api(key, HeaderMap::new())?;
        let if_match = (!tag.is_empty()).then(|| format!("\"{tag}\""));
        let (bucket, key, name) = (self.clone(), key.to_owned(), printable(&self.url(key)));
        let changed =
            Error::outdated(format_args!("{name} was changed or removed after it was listed"));
        let failed = move |why: object_store::Error| match Failure::from(why) {
            why if why.is_unmet() || why.status == 416 => changed.clone(),
            why => bucket.failed("read", &key, why),
        };
        let session = self.session.clone();
        let open = move |rest: Range<u64>| {
            let (if_match, range) = (if_match.clone(), Some(rest.into()));
            let options = GetOptions { if_match, range, ..GetOptions::default() };
            let answer = wait(&session, api.get_opts(&path, options))?.map_err(&failed)?;
            Ok(answer.into_stream().map_err(failed.clone()).boxed())
        };
        Ok(Box::new(Resuming::new(&self.session, self.policy, &name, range, open)))
    }

    /// Writes a small object, and gives its version unless the condition of `mode` is not met. That
    /// is also the answer when an attempt whose reply was lost has written it.
    pub fn put(&self, key: &str, bytes: Bytes, mode: &PutMode) -> Result<Option<UpdateVersion>> {
        let (api, path) = self.api(key, HeaderMap::new())?;
        self.call("write", key, async || {
            let answer = api.put_opts(&path, bytes.clone().into(), mode.clone().into()).await;
            unless(Failure::is_unmet, answer.map(UpdateVersion::from))
        })
    }

    /// Removes an object, if there is one and it is this `version`.
    pub fn remove(&self, key: &str, version: Option<&UpdateVersion>) -> Result<()> {
        let condition = version.and_then(|version| self.service.condition(version));
        self.call("remove", key, async || {
            let answer = self.send(Method::DELETE, key, &[], condition.as_ref()).await;
            unless(Failure::is_unmet, answer).map(drop)
        })
    }
}

/// The answer, or `None` for a failure that is `expected`.
pub(crate) fn unless<T, E: Into<Failure>>(
    expected: fn(&Failure) -> bool,
    answer: Result<T, E>,
) -> Result<Option<T>, Failure> {
    match answer.map_err(Into::into) {
        Err(why) if expected(&why) => Ok(None),
        answer => answer.map(Some),
    }
}
