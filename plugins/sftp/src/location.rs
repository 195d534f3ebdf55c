//! Paths on a server, and the URLs that name them.

use bulk_core::config::{Loader, Node, Secret, Setting, Shape};
use percent_encoding::percent_decode_str;

const EXPECTED: &str = "a path, or a URL such as sftp://USER@HOST:PORT/PATH";

/// A path, and perhaps the server that it is on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub authority: Option<Authority>,
    /// As typed: `%`, `?` and `#` are not a URL's.
    pub path: String,
}

/// What a URL says before its path.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Authority {
    pub host: Option<String>,
    pub port: Option<u16>,
    pub user: Option<String>,
    pub password: Option<Secret>,
}

impl Location {
    fn parse(text: &str) -> Option<Self> {
        let Some((scheme, rest)) = text.split_once("://") else {
            return Some(Self { authority: None, path: rooted(text) });
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (login, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (host, port) = match address.rsplit_once(':').filter(|_| !address.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (address, None),
        };
        let decoded = |text: &str| {
            let text = percent_decode_str(text).decode_utf8_lossy();
            (!text.is_empty()).then(|| text.into_owned())
        };
        // It becomes part of a request to a proxy.
        let host = decoded(host.trim_matches(['[', ']']));
        let host = Some(host.filter(|it| !it.contains(char::is_whitespace))?);
        let (user, password) = (decoded(user), decoded(password).map(Secret::new));
        let authority = Some(Authority { host, port, user, password });
        scheme.eq_ignore_ascii_case("sftp").then(|| Self { authority, path: rooted(path) })
    }
}

impl Setting for Location {
    fn shape() -> Shape {
        Shape::Text(EXPECTED)
    }

    /// All of it but the password is part of the job's fingerprint.
    fn load(node: &Node, loader: &mut Loader) -> Option<Self> {
        let text: Secret = loader.load(node)?;
        let location = Self::parse(text.expose()).or_else(|| loader.expected(node, EXPECTED))?;
        let Authority { host, port, user, .. } = location.authority.clone().unwrap_or_default();
        let (host, user) = (host.unwrap_or_default(), user.unwrap_or_default());
        let public = format!("{user}@{host}:{}{}", port.unwrap_or(0), location.path);
        loader.text(&Node::from_json("path", &public.into()), EXPECTED)?;
        Some(location)
    }
}

/// `path` with one slash before each of its parts.
pub(crate) fn rooted(path: &str) -> String {
    let mut path: Vec<char> = std::iter::once('/').chain(path.chars()).collect();
    path.dedup_by(|a, b| (*a, *b) == ('/', '/'));
    path.into_iter().collect()
}

/// What a server calls a job's `path`, which may start `at_home`: in the login folder.
pub(crate) fn on_server(path: &str, at_home: bool) -> String {
    match path.strip_prefix("/~/") {
        Some(rest) => format!("./{rest}"),
        None if at_home => format!(".{path}"),
        None => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_is_decoded_and_a_path_is_literal() {
        let location = Location::parse("sftp://a%40b:p%2F:w@d@[::1]:2222//in/a%20b?#.csv").unwrap();
        let authority = Authority {
            host: Some("::1".into()),
            port: Some(2222),
            user: Some("a@b".into()),
            password: Some(Secret::new("p/:w@d")),
        };
        assert_eq!(
            location,
            Location { authority: Some(authority), path: "/in/a%20b?#.csv".into() }
        );
    }

    #[test]
    fn what_is_not_an_sftp_url_is_refused() {
        for text in [
            "ftp://host/a",
            "sftp:///a",
            "sftp://user:pass/word@host/a",
            "sftp://h:99999/",
            "sftp://h%0D%0AX:22/a",
        ] {
            assert_eq!(Location::parse(text), None, "{text}");
        }
    }
}
