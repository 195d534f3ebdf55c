//! From a job's options to what is sent.

use base64::{Engine, prelude::BASE64_STANDARD};
use bulk_core::{
    Error, PluginTask, Result,
    charset::Charset,
    config::{Entries, Loader, Node, Secret, Setting, Shape, Spanned},
};
use percent_encoding::percent_decode_str;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::{Position, Url, form_urlencoded::byte_serialize};

use crate::params::{Pager, Param, Rounds};

#[derive(PluginTask)]
pub(crate) struct RequestOptions {
    /// An `http://` or `https://` URL. Messages show it without its login and its query.
    #[task(alias = "path")]
    url: Address,
    /// The method.
    #[task(default = "get")]
    method: Method,
    /// Parameters, which GET adds to the query and POST sends as a form.
    params: Option<Vec<Param>>,
    /// Makes a request for each of a fixed number of pages.
    pager: Option<Pager>,
    /// What POST sends, unless `params` or `pager` is set. It is in UTF-8, or the charset that a
    /// `Content-Type` in `request_headers` names.
    request_body: Option<Secret>,
    /// Headers, which replace the usual ones. They do not follow a redirect to another server.
    #[task(default)]
    request_headers: Entries<Secret>,
    /// A login for Basic authentication, which is sent only to the server of `url`.
    basic_auth: Option<BasicAuth>,
    /// The `User-Agent` header. By default it is `bulk/` and the version.
    #[task(operational)]
    user_agent: Option<Spanned<String>>,
    /// The `Accept-Charset` header. The parser's `charset` is what decodes the reply.
    #[task(default = "utf-8")]
    charset: Spanned<String>,
}

#[derive(Clone, Copy, PartialEq, PluginTask)]
enum Method {
    /// GET.
    #[task(alias = "GET", alias = "Get")]
    Get,
    /// POST.
    #[task(alias = "POST", alias = "Post")]
    Post,
}

#[derive(PluginTask)]
struct BasicAuth {
    /// Who logs in.
    user: String,
    /// That user's password.
    password: Secret,
}

/// A URL, whose login and query may be secret.
struct Address(Url);

impl Setting for Address {
    fn shape() -> Shape {
        Shape::Text("an http:// or https:// URL")
    }

    /// Only what messages show of it is part of the job's fingerprint.
    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let expected = "an http:// or https:// URL";
        let url = Url::parse(loader.load::<Secret>(node)?.expose()).ok().filter(is_http);
        let url = url.or_else(|| loader.expected(node, expected))?;
        loader.text(&Node::from_json("url", &shown(&url).into()), expected)?;
        Some(Self(url))
    }
}

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// `url` without its login and its query.
pub(crate) fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

/// One request.
#[derive(Clone)]
pub(crate) struct Request {
    /// What messages call it.
    pub name: String,
    pub url: Url,
    /// The headers that any server is sent.
    pub usual: HeaderMap,
    /// Those that only the server of `url` is.
    pub own: HeaderMap,
    /// What is sent, if this is a POST.
    pub body: Option<Vec<u8>>,
    /// Whether the job takes its reply to be the last page.
    pub must_be_last: bool,
}

impl RequestOptions {
    pub(crate) fn rounds(&self) -> Result<Rounds> {
        Rounds::new(self.params.as_deref().unwrap_or_default(), self.pager.as_ref())
    }

    pub(crate) fn name(&self, rounds: &Rounds, number: usize) -> String {
        match rounds.count() {
            1 => shown(&self.url.0),
            count => format!("{} (request {} of {count})", shown(&self.url.0), number + 1),
        }
    }

    pub(crate) fn request(&self, rounds: &Rounds, number: usize) -> Result<Request> {
        let (mut url, mut own, pairs) = (self.url.0.clone(), self.own()?, rounds.pairs(number));
        // A URL that has a host can always lose its login.
        let _ = url.set_username("").and(url.set_password(None));
        let body = match self.method {
            Method::Get if pairs.is_empty() => None,
            Method::Get => {
                url.query_pairs_mut().extend_pairs(pairs);
                None
            }
            Method::Post => Some(self.body(&pairs, &mut own)?),
        };
        let (name, must_be_last) = (self.name(rounds, number), rounds.must_be_last(number));
        Ok(Request { name, url, usual: self.usual()?, own, body, must_be_last })
    }

    fn body(&self, pairs: &[(&str, String)], headers: &mut HeaderMap) -> Result<Vec<u8>> {
        let is_form = self.params.is_some() || self.pager.is_some();
        let usual =
            if is_form { "application/x-www-form-urlencoded" } else { "text/plain; charset=UTF-8" };
        let kind = headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static(usual));
        let kind = String::from_utf8_lossy(kind.as_bytes()).to_lowercase();
        let named = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="));
        let charset = named.map_or(Some(Charset::UTF_8), |it| Charset::named(it.trim_matches('"')));
        let charset =
            charset.ok_or_else(|| Error::config("`Content-Type` has an unknown charset"))?;
        let encode = |text: &str| {
            let mut bytes = Vec::new();
            charset.encode(text, &mut bytes).map(|()| bytes).map_err(|letter| {
                Error::config(format!(
                    "the body has {letter:?}, which `Content-Type`'s charset lacks"
                ))
            })
        };
        if !is_form {
            return encode(self.request_body.as_ref().map_or("", Secret::expose));
        }
        let escape = |text: &str| encode(text).map(|it| byte_serialize(&it).collect::<String>());
        let fields = pairs.iter().map(|(name, value)| Ok(escape(name)? + "=" + &escape(value)?));
        Ok(fields.collect::<Result<Vec<_>>>()?.join("&").into_bytes())
    }

    fn usual(&self) -> Result<HeaderMap> {
        let fixed = HeaderValue::from_static;
        let agent = self.user_agent.as_ref().map(|agent| value(agent, agent)).transpose()?;
        Ok(HeaderMap::from_iter([
            (header::ACCEPT, fixed("*/*")),
            (header::ACCEPT_CHARSET, value(&self.charset, &self.charset)?),
            (header::ACCEPT_ENCODING, fixed("gzip, deflate")),
            (header::ACCEPT_LANGUAGE, fixed("en-us,en;q=0.5")),
            (
                header::USER_AGENT,
                agent.unwrap_or(fixed(concat!("bulk/", env!("CARGO_PKG_VERSION")))),
            ),
        ]))
    }

    fn own(&self) -> Result<HeaderMap> {
        let url = &self.url.0;
        let login = match &self.basic_auth {
            Some(BasicAuth { user, password }) => {
                Some(format!("{user}:{}", password.expose()).into())
            }
            None if url.username().is_empty() && url.password().is_none() => None,
            None => {
                let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
                Some(percent_decode_str(&login).collect::<Vec<u8>>())
            }
        };
        let mut headers = HeaderMap::new();
        if let Some(login) = login {
            let basic = format!("Basic {}", BASE64_STANDARD.encode(login));
            headers.insert(header::AUTHORIZATION, basic.try_into().map_err(Error::bug)?);
        }
        for (name, text) in &self.request_headers {
            let header =
                HeaderName::try_from(&**name).map_err(|_| name.error("not a header's name"))?;
            headers.insert(header, value(name, text.expose())?);
        }
        Ok(headers)
    }
}

/// A header's value, whose mistakes are shown at `place`.
fn value(place: &Spanned<String>, text: &str) -> Result<HeaderValue> {
    HeaderValue::try_from(text.trim())
        .map_err(|_| place.error("a header cannot hold a line break or another control character"))
}
