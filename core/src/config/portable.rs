//! A job with its secrets moved out to the environment.

use std::collections::HashSet;

use super::{
    Node,
    node::{Content, Style},
    secrecy::{declared_secrets, sounds_secret},
    template::{self, HOLE},
};
use crate::{Error, Result};

/// A part of a URL that is this long may be a token, whatever it is called.
const TOKEN_LEN: usize = 20;

/// Words in the names of the settings that often follow a password in a URL.
const SETTINGS: [&str; 9] =
    ["ssl", "user", "host", "port", "name", "schema", "options", "time", "variables"];

const STRAY_AMPERSAND: &str = "what follows the password in the URL may be the rest of it, which \
    the job would give away; put the password last, and write any `&` in it as `%26`";

const STRAY_AT: &str = "an `@` after the host in the URL may be the end of a password, which the \
    job would give away; percent-encode the password and that `@`, or give the password as an option";

/// Filters that let a variable hold any text: in a URL, and in single quotes.
const IN_URL: &str = " | url_encode | replace: '+', '%20'";
const IN_QUOTES: &str = r#" | replace: "'", "''""#;

/// The text of a job that holds no secret.
pub struct Portable {
    /// YAML, or a template if there are variables.
    pub text: String,
    /// The environment variables that it needs, each with what it stands for.
    pub variables: Vec<(String, String)>,
}

impl Portable {
    /// Writes `job` with a variable for each secret option, and for each secret inside a URL.
    /// It refuses a URL in which a password cannot be told from the rest.
    pub fn new(job: &Node) -> Result<Self> {
        let mut scrubber =
            Scrubber { declared: declared_secrets(), variables: Vec::new(), spellings: Vec::new() };
        let tree = scrubber.scrub(job, &[])?;
        let text = template::written(&tree, &scrubber.spellings);
        Ok(Self { text, variables: scrubber.variables })
    }
}

struct Scrubber {
    declared: HashSet<&'static str>,
    variables: Vec<(String, String)>,
    /// The Liquid for each hole.
    spellings: Vec<String>,
}

impl Scrubber {
    fn scrub(&mut self, node: &Node, path: &[&str]) -> Result<Node> {
        let content = match node.content() {
            Content::List(items) => Content::List(
                items.iter().map(|item| self.scrub(item, path)).collect::<Result<_>>()?,
            ),
            Content::Mapping(entries) => {
                // A header is often written `{name: Authorization, value: ...}`.
                let name = node.get("name").and_then(Node::text);
                let entry = |(key, value): &(Node, Node)| {
                    let step = name.filter(|_| key.key() == "value").unwrap_or(key.key());
                    Ok((key.clone(), self.scrub(value, &[path, &[step]].concat())?))
                };
                Content::Mapping(entries.iter().map(entry).collect::<Result<_>>()?)
            }
            Content::Scalar { text, .. } => {
                match self.scalar(text, path)?.filter(|_| !node.is_null()) {
                    Some(text) => Content::Scalar { text: text.into(), style: Style::SingleQuoted },
                    None => return Ok(node.clone()),
                }
            }
        };
        Ok(Node::new(content, node.place().clone(), false))
    }

    /// The text with holes, if it has a secret.
    fn scalar(&mut self, text: &str, path: &[&str]) -> Result<Option<String>> {
        let Some((section, &key)) = path.first().zip(path.last()) else { return Ok(None) };
        if matches!(key, "url" | "path" | "path_prefix") {
            let url = self.url(text, section, key == "url");
            let url = url.map_err(|why| Error::config(why).at(path.join(".")))?;
            return Ok(Some(url).filter(|it| it.contains(HOLE)));
        }
        let is_secret = sounds_secret(key) || self.declared.contains(key);
        Ok((is_secret && !text.is_empty())
            .then(|| self.hole(section, key, format!("`{}`", path.join(".")), IN_QUOTES)))
    }

    fn url(&mut self, url: &str, section: &str, is_url: bool) -> Result<String, &'static str> {
        let Some((scheme, rest)) = url.split_once("://") else { return Ok(url.into()) };
        let mut hole = |name: &str| {
            self.hole(section, name, format!("the {name} in the URL of `{section}`"), IN_URL)
        };
        // In the path of a file store, a `?` is a wildcard.
        let has_query = is_url || scheme.to_ascii_lowercase().starts_with("http");
        let (place, query) = match rest.split_once('?').filter(|_| has_query) {
            Some((place, query)) => (place, query.split('&').map(Parameter::new).collect()),
            None => (rest, Vec::new()),
        };
        let (authority, path) = place.split_at(place.find('/').unwrap_or(place.len()));
        let login = authority.rsplit_once('@').map(|(login, _)| login);

        // A password that should have been encoded may hold a `/`, a `?` or an `&`.
        let is_stray = |it: &Parameter<'_>| !it.is_setting() && !sounds_secret(it.name);
        let mut strays = query.iter().filter(|it| is_stray(it));
        if login.unwrap_or(authority).contains(':')
            && (path.contains('@') || strays.any(|it| it.text.contains('@')))
        {
            return Err(STRAY_AT);
        } else if query.iter().skip_while(|it| !it.is_password()).skip(1).any(|it| !it.is_setting())
        {
            return Err(STRAY_AMPERSAND);
        }

        let mut text = format!("{scheme}://");
        if let Some(login) = login {
            text += &match login.split_once(':') {
                Some((user, password)) if !password.is_empty() => {
                    format!("{user}:{}", hole("password"))
                }
                _ if login.len() >= TOKEN_LEN => hole("user"),
                _ => login.to_owned(),
            };
        }
        text += &place[login.map_or(0, str::len)..];
        for (nth, parameter) in query.iter().enumerate() {
            text.push(if nth == 0 { '?' } else { '&' });
            text += &match (parameter.is_secret(), parameter.name) {
                (true, "") => hole("query"),
                (true, name) => format!("{name}={}", hole(name)),
                (false, _) => parameter.text.to_owned(),
            };
        }
        Ok(text)
    }

    fn hole(&mut self, section: &str, name: &str, meaning: String, filters: &str) -> String {
        let spelled = format!("BULK_{section}_{name}").to_ascii_uppercase();
        let mut variable = spelled.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if self.variables.iter().any(|(taken, _)| *taken == variable) {
            variable += &format!("_{}", self.variables.len() + 1);
        }
        self.spellings.push(format!("{{{{ env.{variable}{filters} }}}}"));
        self.variables.push((variable, meaning));
        format!("{HOLE}{}{HOLE}", self.spellings.len() - 1)
    }
}

/// What stands between two `&` in a query. Without `=`, it is a value with no name.
struct Parameter<'a> {
    text: &'a str,
    name: &'a str,
    value: &'a str,
}

impl<'a> Parameter<'a> {
    fn new(text: &'a str) -> Self {
        let (name, value) = text.split_once('=').unwrap_or(("", text));
        Self { text, name, value }
    }

    fn is_secret(&self) -> bool {
        let is_token = self.value.len() >= TOKEN_LEN && !self.value.starts_with('/');
        sounds_secret(self.name) || matches!(self.name, "key" | "code") || is_token
    }

    /// Whether it is a secret that a person chose, which unlike a token may hold any character.
    fn is_password(&self) -> bool {
        sounds_secret(self.name) && self.is_named_with(&["pass", "pw"])
    }

    fn is_setting(&self) -> bool {
        self.is_named_with(&SETTINGS)
    }

    fn is_named_with(&self, words: &[&str]) -> bool {
        let name = self.name.to_ascii_lowercase();
        words.iter().any(|word| name.contains(word))
    }
}
