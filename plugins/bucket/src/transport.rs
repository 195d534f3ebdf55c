//! Sends the requests of `object_store`, and keeps what its errors would lose: the status, the
//! store's own code, and whether a retry can help.

use std::{error::Error as StdError, fmt, iter, time::Duration};

use async_trait::async_trait;
use bulk_core::{Error, ErrorKind, Result, printable};
use bulk_plugin_net::{request_error, status_kind};
use http::{
    HeaderMap, HeaderValue, Method, StatusCode,
    header::{ACCEPT_ENCODING, RANGE},
};
use http_body_util::{BodyExt, Limited};
use object_store::{
    ClientOptions,
    client::{
        HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse,
        HttpResponseBody, HttpService,
    },
};
use reqwest::{Body, Client, ClientBuilder};
use serde::Deserialize;

/// How long a store may be silent. The time to send a body counts as silence, so a request with a
/// large one is given longer.
const PATIENCE: Duration = Duration::from_secs(60);
const LARGE_BODY_PATIENCE: Duration = Duration::from_secs(8 * 60);
const LARGE_BODY: usize = 256 << 10;

/// The connections to a store.
#[derive(Clone, Debug)]
pub struct Transport {
    usual: Client,
    patient: Client,
    accepts_gzip: bool,
    is_for_tokens: bool,
}

impl Transport {
    /// Connects through clients that `adjust` has set up.
    pub fn new(adjust: impl Fn(ClientBuilder) -> ClientBuilder) -> Result<Self> {
        let client = |patience| {
            // An object is read as it is stored, whatever its `Content-Encoding`.
            let plain = bulk_plugin_net::client()?.no_gzip().no_deflate().no_brotli().no_zstd();
            adjust(plain.read_timeout(patience)).build().map_err(request_error)
        };
        Ok(Self {
            usual: client(PATIENCE)?,
            patient: client(LARGE_BODY_PATIENCE)?,
            accepts_gzip: false,
            is_for_tokens: false,
        })
    }

    /// The same, for a store that would otherwise decompress an object, and then ignore its range.
    #[must_use]
    pub fn accepting_gzip(self) -> Self {
        Self { accepts_gzip: true, ..self }
    }

    /// The same, for a service that gives credentials, whose answers say nothing of an object.
    #[must_use]
    pub fn for_tokens(self) -> Self {
        Self { is_for_tokens: true, ..self }
    }

    /// Sends `request`. Any answer but a success is a failure.
    pub(crate) async fn send(&self, mut request: HttpRequest) -> Result<HttpResponse, Failure> {
        if self.accepts_gzip
            && (request.method() == Method::HEAD || request.headers().contains_key(RANGE))
        {
            request.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        let is_large = request.body().content_length() > LARGE_BODY;
        let request = request.map(Body::wrap).try_into().map_err(request_error)?;
        let client = if is_large { &self.patient } else { &self.usual };
        let response = client.execute(request).await.map_err(request_error)?;
        let (head, body) = http::Response::<Body>::from(response).into_parts();
        if head.status.is_success() {
            let body = body.map_err(|why| Failure::from(request_error(why)).into());
            return Ok(HttpResponse::from_parts(head, HttpResponseBody::new(body)));
        }
        let text = Limited::new(body, 64 << 10).collect().await.map(|body| body.to_bytes());
        Err(Failure::refusal(head.status, &head.headers, &text.unwrap_or_default()))
    }
}

#[async_trait]
impl HttpService for Transport {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        Ok(self.send(request).await.map_err(|why| match self.is_for_tokens {
            true => why.error.at("cannot get a token").into(),
            false => why,
        })?)
    }
}

impl HttpConnector for Transport {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

/// Why a request failed.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub error: Error,
    /// The store's answer, or 0 if it gave none.
    pub status: u16,
    /// Its name for the error, such as `NoSuchKey`. The answer to a `HEAD` has none.
    pub code: String,
    pub region: Option<String>,
}

/// The rest of a store's explanation is left out, since it may quote the credentials.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Explanation {
    code: String,
    message: String,
}

impl Failure {
    fn refusal(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let Explanation { code, message } = quick_xml::de::from_reader(body).unwrap_or_default();
        let region = region_in(headers);
        let kind = match code.as_str() {
            "RequestTimeout"
            | "ConditionalRequestConflict"
            | "OperationAborted"
            | "IncompleteBody"
            | "XAmzContentSHA256Mismatch"
            | "BadDigest" => ErrorKind::Temporary,
            _ => status_kind(status),
        };
        let advice = match (status.as_u16(), code.as_str(), &region) {
            (_, "InvalidObjectState", _) => {
                "; restore the object, or set `skip_glacier_objects: true`".into()
            }
            (_, "RequestTimeTooSkewed", _) => "; set this machine's clock".into(),
            (301, _, Some(region)) => format!("; set `region: {region}` and remove `endpoint`"),
            (401 | 403, ..) => "; check the credentials and their permissions".into(),
            _ => String::new(),
        };
        let said: String = message.lines().take(1).flat_map(str::chars).take(300).collect();
        let said = match code.as_str() {
            "" => status.to_string(),
            code => format!("{} {code} ({})", status.as_u16(), said.trim_end_matches('.')),
        };
        let error = Error::new(kind, printable(&format!("the server answered {said}{advice}")));
        Self { error, status: status.as_u16(), code, region }
    }

    /// Whether the object or the upload is not there, though the bucket may be.
    pub(crate) fn is_missing(&self) -> bool {
        self.status == 404 && self.code != "NoSuchBucket"
    }

    /// Whether the credentials are sound, and lack a permission.
    pub(crate) fn is_denied(&self) -> bool {
        self.status == 403 && self.code == "AccessDenied"
    }

    /// Whether the object is not the version that the request was for.
    pub(crate) fn is_unmet(&self) -> bool {
        self.status == 412 || self.is_missing()
    }
}

/// The region that an answer says its bucket is in.
pub(crate) fn region_in(headers: &HeaderMap) -> Option<String> {
    let region = headers.get("x-amz-bucket-region")?.to_str().ok()?;
    // It becomes part of a host's name.
    let is_name =
        !region.is_empty() && region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_name.then(|| region.to_owned())
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl StdError for Failure {}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, status: 0, code: String::new(), region: None }
    }
}

impl From<Failure> for HttpError {
    fn from(failure: Failure) -> Self {
        Self::new(HttpErrorKind::Unknown, failure)
    }
}

impl From<HttpError> for Failure {
    fn from(error: HttpError) -> Self {
        cause(&error).unwrap_or_else(|| Error::temporary(error).into())
    }
}

impl From<object_store::Error> for Failure {
    /// An error of the client's own is about an answer that it cannot read, such as a cut one.
    fn from(error: object_store::Error) -> Self {
        cause(&error).unwrap_or_else(|| Error::temporary(printable(&error.to_string())).into())
    }
}

fn cause(error: &(dyn StdError + 'static)) -> Option<Failure> {
    iter::successors(Some(error), |&error| error.source()).find_map(|error| {
        let failure = error.downcast_ref::<Failure>().cloned();
        failure.or_else(|| error.downcast_ref::<Error>().cloned().map(Failure::from))
    })
}

/// What an error of `object_store` means to bulk.
pub fn failure(error: object_store::Error) -> Error {
    Failure::from(error).error
}
