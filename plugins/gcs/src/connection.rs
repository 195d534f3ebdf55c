//! Where a bucket is, and how its requests are authorized.

use std::{env, sync::Arc};

use async_trait::async_trait;
use bulk_core::{
    Error, PluginTask, Result, Session,
    config::{FromText, Ignored, Node},
};
use bulk_plugin_bucket::{
    Api, Endpoint, Provider, RetryOptions, Service, Transport, failure, no_retries,
};
use bulk_plugin_storage::KeyFile;
use http::{HeaderMap, HeaderValue, Method, header};
use object_store::{
    StaticCredentialProvider, UpdateVersion,
    client::HttpRequest,
    gcp::{GcpCredential, GcpCredentialProvider, GoogleCloudStorageBuilder},
};

use crate::SCHEME;

const GOOGLE: &str = "https://storage.googleapis.com";
const EMULATOR: &str = "STORAGE_EMULATOR_HOST";
const DEFAULT_CREDENTIALS: &str = "GOOGLE_APPLICATION_CREDENTIALS";

/// The options that say how to reach Cloud Storage.
#[derive(Clone, PluginTask)]
#[task(check = Self::check)]
pub(crate) struct Connection {
    /// Where the credentials come from. By default it is `json_key` with `json_keyfile`, `anonymous`
    /// with `STORAGE_EMULATOR_HOST`, and otherwise `compute_engine`.
    #[task(operational)]
    auth_method: Option<AuthMethod>,
    /// The JSON key of a service account: a path, `{content: TEXT}` or `{base64: DATA}`.
    #[task(operational)]
    json_keyfile: Option<KeyFile>,
    /// Another address for the XML API, as a host or a URL. By default it is
    /// `STORAGE_EMULATOR_HOST`, and without that Google's.
    #[task(operational)]
    endpoint: Option<Endpoint>,
    #[task(flatten)]
    retries: RetryOptions,
    /// A P12 key, which is obsolete and a config error. Use `json_keyfile`.
    #[task(alias = "p12_keyfile_fullpath", alias = "p12_keyfile_path", operational)]
    p12_keyfile: Option<Node>,
    /// Has no effect: a JSON key names its account.
    service_account_email: Ignored,
    /// Has no effect.
    store_pass: Ignored,
    /// Has no effect.
    key_pass: Ignored,
    /// Has no effect.
    application_name: Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
enum AuthMethod {
    /// `json_keyfile`.
    JsonKey,
    /// The application default credentials: the file in `GOOGLE_APPLICATION_CREDENTIALS`, that of
    /// `gcloud`, or the service account of the machine.
    #[task(alias = "application_default")]
    ComputeEngine,
    /// None: requests carry no token.
    Anonymous,
    /// A P12 key, which is obsolete and a config error.
    PrivateKey,
}

impl Connection {
    fn check(&self) -> Result<()> {
        match (self.auth_method, &self.json_keyfile, &self.p12_keyfile) {
            (Some(AuthMethod::PrivateKey), ..) | (None, None, Some(_)) => Err(Error::config(
                "P12 keys are obsolete; make a JSON key for the service account, and set \
                 `auth_method: json_key` and `json_keyfile`",
            )),
            (Some(AuthMethod::JsonKey), None, _) => {
                Err(Error::config("`auth_method: json_key` needs `json_keyfile`"))
            }
            _ => Ok(()),
        }
    }

    /// What gives the tokens, unless requests are to carry none.
    fn tokens(&self, bucket: &str, is_emulated: bool) -> Result<Option<GcpCredentialProvider>> {
        let transport = Transport::new(|client| client)?.for_tokens();
        let builder = GoogleCloudStorageBuilder::new().with_bucket_name(bucket);
        let builder = builder.with_http_connector(transport).with_retry(no_retries());
        // The library's own messages may quote the key.
        let (builder, mistake) = match (self.auth_method, &self.json_keyfile) {
            (None | Some(AuthMethod::JsonKey), Some(file)) => (
                with_key(builder, file)?,
                "`json_keyfile` is neither the JSON key of a service account nor the path of a \
                 user's credentials",
            ),
            (Some(AuthMethod::Anonymous), _) => return Ok(None),
            (None, _) if is_emulated => return Ok(None),
            _ => (
                env::var(DEFAULT_CREDENTIALS)
                    .into_iter()
                    .fold(builder, |it, path| it.with_application_credentials(path)),
                "the file in GOOGLE_APPLICATION_CREDENTIALS, or that of gcloud, cannot be read as \
                 the key of a service account or a user's credentials",
            ),
        };
        Ok(Some(builder.build().map_err(|_| Error::config(mistake))?.credentials().clone()))
    }
}

/// The library reads a user's credentials only from a file.
fn with_key(
    builder: GoogleCloudStorageBuilder,
    file: &KeyFile,
) -> Result<GoogleCloudStorageBuilder> {
    let text = file.text().map_err(|error| error.at("`json_keyfile`"))?;
    let json: serde_json::Value = serde_json::from_str(text.expose()).unwrap_or_default();
    Ok(match file.path().filter(|_| json["type"] == "authorized_user") {
        Some(path) => builder.with_application_credentials(path.to_string_lossy()),
        None => builder.with_service_account_key(text.expose()),
    })
}

impl Provider for Connection {
    fn scheme(&self) -> &'static str {
        SCHEME
    }

    fn retries(&self) -> RetryOptions {
        self.retries
    }

    fn connect(&self, _: &Session, bucket: &str, _: Option<&str>) -> Result<Arc<dyn Service>> {
        let emulator =
            env::var(EMULATOR).ok().filter(|host| !host.is_empty() && self.endpoint.is_none());
        let emulator =
            emulator.map(|it| if it.contains("://") { it } else { format!("http://{it}") });
        let emulator = emulator.as_deref().map(Endpoint::from_text).transpose();
        let emulator = emulator.map_err(|why| Error::config(why).at(EMULATOR))?;
        let endpoint = self.endpoint.as_ref().or(emulator.as_ref());
        let base = endpoint.map_or(GOOGLE, |it| it.as_str()).trim_end_matches('/').to_owned();
        Ok(Arc::new(Gcs {
            address: format!("{base}/{bucket}"),
            base,
            bucket: bucket.to_owned(),
            tokens: self.tokens(bucket, emulator.is_some())?,
            transport: Transport::new(|client| client)?.accepting_gzip(),
        }))
    }
}

struct Gcs {
    base: String,
    bucket: String,
    address: String,
    tokens: Option<GcpCredentialProvider>,
    transport: Transport,
}

#[async_trait]
impl Service for Gcs {
    fn address(&self) -> &str {
        &self.address
    }

    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn api(&self, slashes: &str, headers: HeaderMap) -> Result<Box<dyn Api>> {
        if !slashes.is_empty() {
            return Err(Error::config(
                "the name of a Cloud Storage object cannot start with a slash here",
            ));
        } else if !headers.is_empty() {
            return Err(Error::bug("the Cloud Storage client takes no headers"));
        }
        // Given no tokens at all, it would be set up to look for the machine's.
        let none = || {
            Arc::new(StaticCredentialProvider::new(GcpCredential { bearer: String::new() })) as _
        };
        let builder = GoogleCloudStorageBuilder::new()
            .with_bucket_name(&self.bucket)
            .with_base_url(&self.base)
            .with_credentials(self.tokens.clone().unwrap_or_else(none))
            .with_skip_signature(self.tokens.is_none())
            .with_http_connector(self.transport.clone())
            .with_retry(no_retries());
        Ok(Box::new(builder.build().map_err(Error::bug)?))
    }

    async fn authorize(&self, request: &mut HttpRequest) -> Result<()> {
        if request.method() == Method::DELETE {
            request.headers_mut().insert(header::CONTENT_LENGTH, HeaderValue::from(0));
        }
        let Some(tokens) = &self.tokens else { return Ok(()) };
        let token = tokens.get_credential().await.map_err(failure)?;
        let mut value =
            HeaderValue::try_from(format!("Bearer {}", token.bearer)).map_err(Error::config)?;
        value.set_sensitive(true);
        request.headers_mut().insert(header::AUTHORIZATION, value);
        Ok(())
    }

    fn condition(&self, version: &UpdateVersion) -> Option<(&'static str, String)> {
        Some(("x-goog-if-generation-match", version.version.clone()?))
    }

    fn completes_conditionally(&self) -> bool {
        false
    }
}
