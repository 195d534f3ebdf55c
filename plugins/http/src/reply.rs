//! A reply's bytes, which go on after a broken connection and are never of two versions.

use std::{
    io::{self, BufRead, BufReader, Read},
    ops::Range,
    sync::{Arc, Mutex},
};

use bulk_core::{Error, Result, lock, plugin::Reader};
use bulk_plugin_net::{Body, Resuming, request_error, wait};
use bytes::Bytes;
use crc32fast::Hasher;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{
    Response, StatusCode,
    header::{self, HeaderMap, HeaderName, HeaderValue},
};

use crate::exchange::Exchange;

fn text(reply: &Response, name: HeaderName) -> Option<&str> {
    reply.headers().get(name)?.to_str().ok()
}

fn encoding(reply: &Response) -> Option<String> {
    let encoding = text(reply, header::CONTENT_ENCODING)?.to_lowercase();
    Some(encoding).filter(|it| !matches!(&**it, "" | "identity"))
}

/// What tells this version of the file from any other, if its ranges may be asked for by that.
fn version(reply: &Response) -> Option<&str> {
    let version = text(reply, header::ETAG).or(text(reply, header::LAST_MODIFIED))?;
    (encoding(reply).is_none() && !version.starts_with("W/")).then_some(version)
}

/// The size and the version of the file, if the server offers its ranges.
pub(crate) fn ranged(reply: &Response) -> Option<(u64, String)> {
    text(reply, header::ACCEPT_RANGES).filter(|unit| unit.eq_ignore_ascii_case("bytes"))?;
    Some((reply.content_length()?, version(reply)?.to_owned()))
}

fn body(exchange: &Exchange, reply: Response) -> Body {
    let exchange = exchange.clone();
    let broken =
        move |why| exchange.once_unless(false, request_error(why).at(&exchange.request.name));
    reply.bytes_stream().map_err(broken).boxed()
}

/// The body of a range from `start`. A server may send less than it was asked for, so a body that
/// ends before the file does is a break, after which the rest is asked for.
fn partial_body(exchange: &Exchange, reply: Response, start: u64) -> Body {
    let size =
        text(&reply, header::CONTENT_RANGE).and_then(|it| it.rsplit_once('/')?.1.parse().ok());
    let short = Error::temporary("the server sent only a part").at(&exchange.request.name);
    let pieces = stream::try_unfold((body(exchange, reply), start), move |(mut body, at)| {
        let short = short.clone();
        async move {
            match body.try_next().await? {
                Some(piece) => {
                    let end = at + piece.len() as u64;
                    Ok(Some((piece, (body, end))))
                }
                None if size == Some(at) => Ok(None),
                None => Err(short),
            }
        }
    });
    pieces.boxed()
}

fn changed(exchange: &Exchange) -> Error {
    Error::outdated(format_args!("{} changed while it was read", exchange.request.name))
}

/// All of `reply`, decoded.
pub(crate) fn whole(exchange: Exchange, reply: Response) -> Result<Reader> {
    let Exchange { session, retry, request, .. } = exchange.clone();
    if request.must_be_last && links_to_next(&reply) {
        return Err(Error::data(format_args!(
            "{}: the server has a page after this one; raise `pager.pages`, or set \
             `pager.partial: true` to leave the rest",
            request.name
        )));
    }
    let (coding, version) = (encoding(&reply), version(&reply).map(String::from));
    let (mut first, given) = (Some(reply), Arc::new(Mutex::new(Hasher::new())));
    let first_coding = coding.clone();
    let open = move |rest: Range<u64>| -> Result<Body> {
        let body = match first.take() {
            Some(reply) => body(&exchange, reply),
            None => {
                let sum = lock(&given).clone().finalize();
                let known =
                    Known { version: version.as_deref(), coding: &first_coding, sum: Some(sum) };
                known.continue_at(&exchange, rest)?
            }
        };
        let given = given.clone();
        let add = move |bytes: &Bytes| lock(&given).update(bytes);
        Ok(body.inspect_ok(add).boxed())
    };
    let bytes = Resuming::new(&session, retry, &request.name, 0..u64::MAX, open);
    decode(&request.name, coding.as_deref(), BufReader::new(bytes))
}

/// A `range` of one `version` of a file.
pub(crate) fn part(exchange: Exchange, version: String, range: Range<u64>) -> Reader {
    let (Exchange { session, retry, request, .. }, len) =
        (exchange.clone(), range.end.saturating_sub(range.start));
    let open = move |rest: Range<u64>| {
        Known { version: Some(&version), coding: &None, sum: None }.continue_at(&exchange, rest)
    };
    Box::new(Resuming::new(&session, retry, &request.name, range, open).take(len))
}

/// What a later reply must agree with.
struct Known<'a> {
    version: Option<&'a str>,
    coding: &'a Option<String>,
    /// The checksum of all the bytes before the ones that are wanted.
    sum: Option<u32>,
}

impl Known<'_> {
    /// Asks for the `rest`. A server that has no ranges sends it all again, and then what has
    /// already been read is checked and passed over.
    fn continue_at(&self, exchange: &Exchange, rest: Range<u64>) -> Result<Body> {
        if exchange.request.body.is_some() {
            return Err(exchange.once_unless(false, Error::temporary("the reply was cut short")));
        }
        let reply = exchange.attempt(&self.headers(&rest)?)?;
        if encoding(&reply) != *self.coding {
            return Err(changed(exchange));
        }
        let is_same = version(&reply) == self.version;
        let start = format!("bytes {}-", rest.start);
        let is_in_place =
            text(&reply, header::CONTENT_RANGE).is_some_and(|it| it.starts_with(&start));
        match reply.status() {
            StatusCode::PARTIAL_CONTENT if is_same && is_in_place => {
                Ok(partial_body(exchange, reply, rest.start))
            }
            // Another version that starts alike is read whole, and so is as good.
            StatusCode::OK if is_same || self.sum.is_some() => {
                self.skip(exchange, body(exchange, reply), rest.start)
            }
            _ => Err(changed(exchange)),
        }
    }

    fn headers(&self, rest: &Range<u64>) -> Result<HeaderMap> {
        let Some(version) = self.version else { return Ok(HeaderMap::new()) };
        let last = if rest.end == u64::MAX { String::new() } else { (rest.end - 1).to_string() };
        let value = |text: &str| HeaderValue::try_from(text).map_err(Error::bug);
        Ok(HeaderMap::from_iter([
            (header::RANGE, value(&format!("bytes={}-{last}", rest.start))?),
            (header::IF_RANGE, value(version)?),
            (header::ACCEPT_ENCODING, value("identity")?),
        ]))
    }

    fn skip(&self, exchange: &Exchange, mut body: Body, mut count: u64) -> Result<Body> {
        let (mut sum, mut after) = (Hasher::new(), Bytes::new());
        while count > 0 {
            after = wait(&exchange.session, body.try_next())??.ok_or_else(|| changed(exchange))?;
            let passed = after.split_to(count.min(after.len() as u64) as usize);
            sum.update(&passed);
            count -= passed.len() as u64;
        }
        if self.sum.is_some_and(|given| given != sum.finalize()) {
            return Err(changed(exchange));
        }
        // An empty piece would pass for headway, and so be retried without end.
        Ok(stream::iter((!after.is_empty()).then_some(Ok(after))).chain(body).boxed())
    }
}

fn links_to_next(reply: &Response) -> bool {
    let links = reply.headers().get_all(header::LINK).iter().filter_map(|it| it.to_str().ok());
    let parameters = links.flat_map(|links| links.split([';', ',']));
    let relations = parameters.filter_map(|it| it.trim().strip_prefix("rel="));
    relations.flat_map(|it| it.split(['"', ' '])).any(|it| it.eq_ignore_ascii_case("next"))
}

fn decode(
    name: &str,
    coding: Option<&str>,
    mut bytes: impl BufRead + Send + 'static,
) -> Result<Reader> {
    let Some(coding) = coding else { return Ok(Box::new(bytes)) };
    let start = bytes.fill_buf().map_err(|why| Error::io(name, why))?.first().copied();
    let decoder: Reader = match (coding, start) {
        (_, None) => return Ok(Box::new(io::empty())),
        ("gzip" | "x-gzip", _) => Box::new(MultiGzDecoder::new(bytes)),
        // Servers send `deflate` both with zlib's header, whose low bits are 8, and without it.
        ("deflate", Some(first)) if first & 0xf == 8 => Box::new(ZlibDecoder::new(bytes)),
        ("deflate", _) => Box::new(DeflateDecoder::new(bytes)),
        _ => {
            return Err(Error::config(format_args!(
                "{name} comes encoded as {coding:?}; only gzip and deflate can be asked for"
            )));
        }
    };
    Ok(decoder)
}
