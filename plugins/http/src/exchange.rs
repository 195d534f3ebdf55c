//! One attempt at a request: its redirects, and what its status means.

use std::time::Duration;

use bulk_core::{Error, ErrorKind, Result, RetryPolicy, Session};
use bulk_plugin_net::{request_error, status_kind, wait};
use reqwest::{
    Client, Response, StatusCode,
    header::{self, HeaderMap},
};
use url::Url;

use crate::request::{Request, is_http, shown};

const MAX_REDIRECTS: usize = 10;

/// A request, and the means to send it.
#[derive(Clone)]
pub(crate) struct Exchange {
    pub client: Client,
    pub session: Session,
    pub retry: RetryPolicy,
    pub request: Request,
}

impl Exchange {
    /// The whole reply, after as many attempts as it takes.
    pub(crate) fn begin(&self) -> Result<Response> {
        self.retry.run(&self.session, "a request", || self.attempt(&HeaderMap::new()))
    }

    /// The successful reply to the request, which has the `extra` headers too.
    pub(crate) fn attempt(&self, extra: &HeaderMap) -> Result<Response> {
        self.follow(extra).map_err(|error| error.at(&self.request.name))
    }

    fn follow(&self, extra: &HeaderMap) -> Result<Response> {
        let (mut url, mut body) = (self.request.url.clone(), self.request.body.as_ref());
        for _ in 0..=MAX_REDIRECTS {
            let is_own = is_same_server(&self.request.url, &url);
            let mut headers = self.request.usual.clone();
            headers.extend(if is_own { self.request.own.clone() } else { HeaderMap::new() });
            headers.extend(extra.clone());
            let request = match body {
                Some(body) if is_own => self.client.post(url.clone()).body(body.clone()),
                Some(_) => return Err(moved(&url)),
                None => self.client.get(url.clone()),
            };
            // A POST that has been answered with a 303 has been carried out.
            let is_untouched = body.is_some();
            let reply = wait(&self.session, async { request.headers(headers).send().await })?;
            let reply = reply.map_err(|why| {
                let is_unsent = is_untouched && why.is_connect();
                self.once_unless(is_unsent, request_error(why))
            })?;
            let status = reply.status().as_u16();
            if !matches!(status, 301..=303 | 307 | 308) {
                let is_declined = is_untouched && matches!(status, 408 | 429 | 503);
                let reply = self.judge(reply, extra.contains_key(header::RANGE));
                return reply.map_err(|error| self.once_unless(is_declined, error));
            }
            let location = reply.headers().get(header::LOCATION);
            let next = location.and_then(|it| url.join(str::from_utf8(it.as_bytes()).ok()?).ok());
            url =
                next.filter(is_http).ok_or_else(|| Error::config("it redirects to no web URL"))?;
            match status {
                301 | 302 if body.is_some() => return Err(moved(&url)),
                303 => body = None,
                _ => {}
            }
        }
        Err(Error::config(format_args!("it redirects more than {MAX_REDIRECTS} times")))
    }

    fn judge(&self, reply: Response, is_ranged: bool) -> Result<Response> {
        let status = reply.status();
        let kind = match status {
            StatusCode::ACCEPTED => ErrorKind::Temporary,
            StatusCode::PARTIAL_CONTENT if !is_ranged => ErrorKind::Config,
            StatusCode::RANGE_NOT_SATISFIABLE if is_ranged => return Ok(reply),
            _ if status.is_success() => return Ok(reply),
            _ => status_kind(status),
        };
        let pause = reply.headers().get(header::RETRY_AFTER);
        let pause = pause.and_then(|it| it.to_str().ok()?.parse().ok()).map(Duration::from_secs);
        if let Some(pause) = pause.filter(|_| kind == ErrorKind::Temporary && self.retry.limit > 0)
        {
            self.session.sleep(pause.min(self.retry.max_wait))?;
        }
        // The body is left out, since it may repeat the request's secrets.
        Err(Error::new(kind, format_args!("the server answers {status}")))
    }

    /// Keeps a POST from being sent again, unless it `is_sure` to have done nothing.
    pub(crate) fn once_unless(&self, is_sure: bool, error: Error) -> Error {
        if is_sure || self.request.body.is_none() || error.kind() != ErrorKind::Temporary {
            return error;
        }
        error.note("The POST may have been carried out, so it is not sent again.").never_retried()
    }
}

/// Whether `to` is where `from` is, perhaps now with TLS.
fn is_same_server(from: &Url, to: &Url) -> bool {
    let is_upgrade = to.scheme() == "https" && from.port().is_none() && to.port().is_none();
    from.origin() == to.origin() || is_upgrade && from.host() == to.host()
}

fn moved(to: &Url) -> Error {
    Error::config(format_args!("it redirects the POST to {}; put that in `url`", shown(to)))
}
