//! The HTTP client, and what its failures mean.

use std::{
    error::Error as StdError,
    fmt, io, iter,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bulk_core::{Error, ErrorKind, Result};
use reqwest::{ClientBuilder, StatusCode, redirect};
use rustls::{ClientConfig, RootCertStore, crypto::ring};

/// A client that checks certificates against the system's authorities, or those in `SSL_CERT_FILE`.
/// It follows no redirect and repeats no request: both are for the caller to decide.
pub fn client() -> Result<ClientBuilder> {
    static TLS: OnceLock<Result<ClientConfig>> = OnceLock::new();
    Ok(reqwest::Client::builder()
        .tls_backend_preconfigured(TLS.get_or_init(tls).clone()?)
        .user_agent(concat!("bulk/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(Duration::from_secs(30)))
}

fn tls() -> Result<ClientConfig> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds quickly")]
    let builder = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().map_err(Error::bug)?;
    Ok(builder.with_root_certificates(roots).with_no_client_auth())
}

/// A request that got no answer, or only part of one. The message leaves out the URL, which may
/// hold a secret.
pub fn request_error(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = || iter::successors(Some(&error as &(dyn StdError + 'static)), |&it| cause(it));
    let root: &dyn fmt::Display = causes().last().unwrap_or(&error);
    match causes().find_map(|cause| cause.downcast_ref::<rustls::Error>()) {
        Some(rustls::Error::InvalidCertificate(why)) => Error::config(format_args!(
            "the server's certificate is refused: {why}; to trust a private authority, name its \
             PEM file in SSL_CERT_FILE"
        )),
        Some(rustls::Error::InvalidMessage(_)) if error.is_connect() => {
            Error::config("the server does not speak TLS; if it is meant not to, use http://")
        }
        _ if error.is_builder() || error.is_redirect() => Error::config(root),
        _ if error.is_timeout() => Error::temporary("the server did not answer in time"),
        _ if error.is_connect() => Error::temporary(format_args!("cannot connect: {root}")),
        _ => Error::temporary(format_args!("the connection broke: {root}")),
    }
}

/// The source of an [`io::Error`] skips the error that it wraps.
fn cause<'a>(error: &'a (dyn StdError + 'static)) -> Option<&'a (dyn StdError + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as _),
        None => error.source(),
    }
}

/// What to do about a status that is not a success.
pub fn status_kind(status: StatusCode) -> ErrorKind {
    match status.as_u16() {
        501 | 505 => ErrorKind::Config,
        408 | 429 | 500.. => ErrorKind::Temporary,
        _ => ErrorKind::Config,
    }
}
