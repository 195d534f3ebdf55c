//! A job with its secrets moved out to the environment.

use std::collections::HashSet;

use super::{
    Node,
    node::{Content, Style},
    secrecy::{declared_secrets, sounds_secret},
    template::{self, HOLE},
};

/// A part of a URL that is this long may be a token, whatever it is called.
const TOKEN_LEN: usize = 20;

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
    pub fn new(job: &Node) -> Self {
        let mut scrubber =
            Scrubber { declared: declared_secrets(), variables: Vec::new(), spellings: Vec::new() };
        let tree = scrubber.scrub(job, &[]);
        Self { text: template::written(&tree, &scrubber.spellings), variables: scrubber.variables }
    }
}

struct Scrubber {
    declared: HashSet<&'static str>,
    variables: Vec<(String, String)>,
    /// The Liquid for each hole.
    spellings: Vec<String>,
}

impl Scrubber {
    fn scrub(&mut self, node: &Node, path: &[&str]) -> Node {
        let content = match node.content() {
            Content::List(items) => {
                Content::List(items.iter().map(|item| self.scrub(item, path)).collect())
            }
            Content::Mapping(entries) => {
                // A header is often written `{name: Authorization, value: ...}`.
                let name = node.get("name").and_then(Node::text);
                let entry = |(key, value): &(Node, Node)| {
                    let step = name.filter(|_| key.key() == "value").unwrap_or(key.key());
                    (key.clone(), self.scrub(value, &[path, &[step]].concat()))
                };
                Content::Mapping(entries.iter().map(entry).collect())
            }
            Content::Scalar { text, .. } => {
                match self.scalar(text, path).filter(|_| !node.is_null()) {
                    Some(text) => Content::Scalar { text: text.into(), style: Style::SingleQuoted },
                    None => return node.clone(),
                }
            }
        };
        Node::new(content, node.place().clone(), false)
    }

    /// The text with holes, if it has a secret.
    fn scalar(&mut self, text: &str, path: &[&str]) -> Option<String> {
        let (section, key) = (path.first()?, *path.last()?);
        if matches!(key, "url" | "path" | "path_prefix") {
            return self.url(text, section, key == "url").filter(|it| it.contains(HOLE));
        }
        let is_secret = sounds_secret(key) || self.declared.contains(key);
        (is_secret && !text.is_empty())
            .then(|| self.hole(section, key, format!("`{}`", path.join(".")), IN_QUOTES))
    }

    fn url(&mut self, url: &str, section: &str, is_url: bool) -> Option<String> {
        let (scheme, rest) = url.split_once("://")?;
        let mut hole = |name: &str| {
            self.hole(section, name, format!("the {name} in the URL of `{section}`"), IN_URL)
        };
        let mut text = format!("{scheme}://");
        // A password that should have been encoded may hold a `/` or a `?`, and a path or a query
        // may hold an `@`. So a colon before the `@` counts, unless it is that of a port.
        let authority = &rest[..rest.find(['/', '?']).unwrap_or(rest.len())];
        let has_password = authority
            .rsplit_once(':')
            .is_some_and(|(_, after)| !after.ends_with(']') && after.parse::<u16>().is_err());
        let at = authority.rfind('@').or_else(|| rest.rfind('@').filter(|_| has_password));
        if let Some(login) = at.map(|at| &rest[..at]) {
            text += &match login.split_once(':') {
                Some((user, password)) if !password.is_empty() => {
                    format!("{user}:{}", hole("password"))
                }
                _ if login.len() >= TOKEN_LEN => hole("user"),
                _ => login.to_owned(),
            };
        }
        let rest = &rest[at.unwrap_or(0)..];
        // In the path of a file store, a `?` is a wildcard.
        let has_query = is_url || scheme.to_ascii_lowercase().starts_with("http");
        let Some((place, query)) = rest.split_once('?').filter(|_| has_query) else {
            return Some(text + rest);
        };
        let parameter = |pair: &str| {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            let is_token = value.len() >= TOKEN_LEN && !value.starts_with('/');
            match sounds_secret(name) || matches!(name, "key" | "code") || is_token {
                true if name.is_empty() => hole("query"),
                true => format!("{name}={}", hole(name)),
                false => pair.to_owned(),
            }
        };
        Some(format!(
            "{text}{place}?{}",
            query.split('&').map(parameter).collect::<Vec<_>>().join("&")
        ))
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
