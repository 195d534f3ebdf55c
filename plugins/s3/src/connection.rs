//! Where a bucket is, and how its requests are signed.

use std::sync::Arc;

use async_trait::async_trait;
use bulk_core::{
    Error, PluginTask, Result, Session,
    config::{FromText, Secret},
};
use bulk_plugin_bucket::{
    Api, Endpoint, Provider, RetryOptions, Service, Transport, failure, no_retries,
};
use bulk_plugin_net::wait;
use http::HeaderMap;
use object_store::{
    ClientOptions, CredentialProvider, UpdateVersion,
    aws::{AmazonS3Builder, AwsAuthorizer},
    client::HttpRequest,
};
use reqwest::{Proxy, Url};

use crate::{
    SCHEME,
    credentials::{Credentials, Keys},
    machine::Machine,
};

/// The options that say how to reach S3.
#[derive(Clone, Debug, PluginTask)]
pub struct Connection {
    /// The address of a compatible store, as a host or a URL. By default it is `AWS_ENDPOINT_URL_S3`
    /// or `AWS_ENDPOINT_URL`, and without those Amazon's.
    #[task(operational)]
    endpoint: Option<Endpoint>,
    /// The bucket's region. By default it is `AWS_REGION`. If the store names another, that is used.
    #[task(operational)]
    region: Option<Region>,
    /// Whether the bucket is named in the path of a request, and not in its host. By default it is
    /// with an `endpoint`, and for a name that cannot be a host's.
    #[task(operational)]
    path_style_access_enabled: Option<bool>,
    /// A proxy for the requests. By default it is `HTTPS_PROXY`.
    #[task(operational)]
    pub(crate) http_proxy: Option<HttpProxy>,
    #[task(flatten)]
    pub(crate) credentials: Credentials,
    #[task(flatten)]
    pub(crate) retries: RetryOptions,
}

/// An HTTP proxy.
#[derive(Clone, Debug, PluginTask)]
pub(crate) struct HttpProxy {
    /// Its host.
    pub host: String,
    /// Its port. By default it is 80.
    pub port: Option<u16>,
    /// The user to log in as.
    pub user: Option<String>,
    /// That user's password.
    pub password: Option<Secret>,
    /// Whether the requests to Amazon that go through it use HTTPS.
    #[task(default = true)]
    pub https: bool,
    /// Another way to say `https`.
    pub protocol: Option<Protocol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
pub(crate) enum Protocol {
    /// Plain HTTP.
    Http,
    /// HTTP in TLS.
    Https,
}

#[derive(Clone, Debug)]
struct Region(String);

impl FromText for Region {
    const EXPECTED: &'static str = "a region such as eu-west-1";

    fn from_text(text: &str) -> Result<Self, String> {
        let is_name =
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        is_name.then(|| Self(text.to_owned())).ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

impl HttpProxy {
    fn proxy(&self) -> Result<Proxy> {
        let bad = |_| Error::config("`http_proxy.host` is not the name of a host");
        let proxy =
            Proxy::all(format!("http://{}:{}", self.host, self.port.unwrap_or(80))).map_err(bad)?;
        let password = self.password.as_ref().map_or("", Secret::expose);
        Ok(self.user.iter().fold(proxy, |proxy, user| proxy.basic_auth(user, password)))
    }
}

impl Connection {
    /// The address of `bucket`.
    fn address(&self, endpoint: Option<&Url>, region: &str, bucket: &str) -> Result<String> {
        // Amazon's oldest address only redirects to a bucket's region.
        let endpoint = endpoint.filter(|it| it.host_str() != Some("s3.amazonaws.com"));
        let is_plain = |proxy: &HttpProxy| !proxy.https || proxy.protocol == Some(Protocol::Http);
        let scheme = if self.http_proxy.as_ref().is_some_and(is_plain) { "http" } else { "https" };
        let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        let amazon =
            || Url::parse(&format!("{scheme}://s3.{region}.{domain}")).map_err(Error::config);
        let mut url = endpoint.cloned().map_or_else(amazon, Ok)?;
        let fits_a_host = bucket.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
        if self.path_style_access_enabled.unwrap_or(endpoint.is_some() || !fits_a_host) {
            return Ok(format!("{}/{bucket}", url.as_str().trim_end_matches('/')));
        }
        let host = url.domain().map(|domain| format!("{bucket}.{domain}"));
        match host.map(|host| url.set_host(Some(&host))) {
            Some(Ok(())) => Ok(url.as_str().trim_end_matches('/').to_owned()),
            _ => Err(Error::config(
                "the bucket cannot be named in this host; set `path_style_access_enabled: true`",
            )),
        }
    }
}

impl Provider for Connection {
    fn scheme(&self) -> &'static str {
        SCHEME
    }

    fn retries(&self) -> RetryOptions {
        self.retries
    }

    fn connect(
        &self,
        session: &Session,
        bucket: &str,
        region: Option<&str>,
    ) -> Result<Arc<dyn Service>> {
        let proxy = self.http_proxy.as_ref().map(HttpProxy::proxy).transpose()?;
        let machine = Machine::new(self.credentials.variables(), proxy.clone())?;
        let (usual_endpoint, usual_region) = wait(session, machine.defaults())?;
        let endpoint = match &self.endpoint {
            None => from_the_machine::<Endpoint>("endpoint", usual_endpoint)?,
            own => own.clone(),
        };
        let region = match region.or(self.region.as_ref().map(|it| &*it.0)) {
            None => from_the_machine("region", usual_region)?
                .map_or("us-east-1".into(), |Region(it)| it),
            Some(region) => region.to_owned(),
        };
        Ok(Arc::new(S3 {
            bucket: bucket.to_owned(),
            address: self.address(endpoint.as_deref(), &region, bucket)?,
            keys: self.credentials.keys(machine, &region)?.map(Arc::new),
            transport: Transport::new(|client| {
                proxy.iter().cloned().fold(client, |it, proxy| it.proxy(proxy))
            })?,
            region,
        }))
    }
}

fn from_the_machine<T: FromText>(what: &str, text: Option<String>) -> Result<Option<T>> {
    let value = text.as_deref().map(T::from_text).transpose();
    value.map_err(|why| {
        Error::config(why).at(format_args!("the {what} in the AWS variables or profile"))
    })
}

struct S3 {
    bucket: String,
    address: String,
    region: String,
    /// Without them requests are not signed.
    keys: Option<Arc<Keys>>,
    transport: Transport,
}

#[async_trait]
impl Service for S3 {
    fn address(&self) -> &str {
        &self.address
    }

    fn region(&self) -> Option<&str> {
        Some(&self.region)
    }

    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn api(&self, slashes: &str, headers: HeaderMap) -> Result<Box<dyn Api>> {
        let builder = AmazonS3Builder::new()
            .with_bucket_name(&self.bucket)
            .with_region(&self.region)
            // In this style the client adds only the key to the address.
            .with_virtual_hosted_style_request(true)
            .with_endpoint(format!("{}{slashes}", self.address))
            .with_client_options(ClientOptions::new().with_default_headers(headers))
            .with_http_connector(self.transport.clone())
            .with_retry(no_retries());
        let builder = match &self.keys {
            Some(keys) => builder.with_credentials(keys.clone()),
            // Given no keys at all, it would be set up to ask the instance's metadata for some.
            None => {
                builder.with_skip_signature(true).with_access_key_id("").with_secret_access_key("")
            }
        };
        Ok(Box::new(builder.build().map_err(Error::bug)?))
    }

    async fn authorize(&self, request: &mut HttpRequest) -> Result<()> {
        let Some(keys) = &self.keys else { return Ok(()) };
        let credential = keys.get_credential().await.map_err(failure)?;
        let authorizer = AwsAuthorizer::new(&credential, "s3", &self.region);
        authorizer.try_authorize(request, None).map_err(Error::config)
    }

    fn condition(&self, version: &UpdateVersion) -> Option<(&'static str, String)> {
        Some(("if-match", version.e_tag.clone()?))
    }

    fn completes_conditionally(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use bulk_core::config::from_yaml;

    use super::*;

    #[test]
    fn a_bucket_is_named_in_the_host_only_where_that_works() {
        for (options, region, bucket, address) in [
            ("{}", "eu-west-1", "b", "https://b.s3.eu-west-1.amazonaws.com"),
            ("{}", "cn-north-1", "a.b", "https://s3.cn-north-1.amazonaws.com.cn/a.b"),
            (
                "endpoint: s3.amazonaws.com",
                "eu-west-1",
                "b",
                "https://b.s3.eu-west-1.amazonaws.com",
            ),
            ("http_proxy: {host: p, https: false}", "r", "b", "http://b.s3.r.amazonaws.com"),
            ("endpoint: store.example:9000", "r", "b", "https://store.example:9000/b"),
            (
                "{endpoint: 'http://s.example/', path_style_access_enabled: no}",
                "r",
                "b",
                "http://b.s.example",
            ),
        ] {
            let connection: Connection = from_yaml(options).unwrap();
            let found = connection.address(connection.endpoint.as_deref(), region, bucket);
            assert_eq!(found.unwrap(), address);
        }
    }
}
