//! Which parts of a source are secret.
//!
//! A value is judged by its key, so that it is hidden even where the job is too broken to load:
//! the key is one that some plugin declares as a [`Secret`](super::Secret), or sounds like one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::place::{Position, Source};
use super::suggest::is_near_miss;
use super::{Node, OptionInfo, Shape, yaml};
use crate::registry::Descriptor;

/// A name that holds one of these sounds secret.
const TELLING_PARTS: [&str; 17] = [
    "passw",
    "passphrase",
    "pwd",
    "secret",
    "token",
    "credential",
    "private",
    "authoriz",
    "cookie",
    "signature",
    "salt",
    "keyfile",
    "apikey",
    "accesskey",
    "accountkey",
    "_key",
    "-key",
];

/// The secrets of one source.
pub(super) struct Secrets {
    /// The options that plugins declare secret.
    declared: HashSet<&'static str>,
    /// The hidden columns of each line, if the source is sound YAML.
    columns: Option<HashMap<usize, Vec<Range<usize>>>>,
}

impl Secrets {
    pub fn find(source: &Source) -> Self {
        let mut secrets = Self { declared: declared_secrets(), columns: None };
        if let Ok(tree) = yaml::read(source.text.as_deref().unwrap_or_default(), Arc::default()) {
            let mut columns = HashMap::new();
            secrets.visit(&tree, false, &mut columns);
            secrets.columns = Some(columns);
        }
        secrets
    }

    /// An alias shares the position of its anchor, so a secret is hidden where it is written.
    fn visit(&self, node: &Node, secret: bool, columns: &mut HashMap<usize, Vec<Range<usize>>>) {
        if secret && node.text().is_some_and(|text| !text.is_empty()) {
            let Range { start, end } = node.place().span;
            let end =
                if end.column == 0 { Position { line: end.line - 1, column: !0 } } else { end };
            for line in start.line..=end.line {
                let from = if line == start.line { start.column } else { 0 };
                let to = if line == end.line { end.column } else { usize::MAX };
                columns.entry(line).or_default().push(from..to);
            }
        }
        for item in node.items().unwrap_or_default() {
            self.visit(item, secret, columns);
        }
        // A header is often written `{name: Authorization, value: ...}`.
        let named = node.get("name").and_then(Node::text).is_some_and(sounds_secret);
        let mut follows_secret = false;
        for (key, value) in node.entries().unwrap_or_default() {
            // In `{password: a,b}`, the key `b` is the rest of the password.
            let stray = follows_secret && value.text() == Some("");
            let telling = self.is_secret_key(key.key()) || named && key.key() == "value";
            self.visit(key, secret || stray, columns);
            self.visit(value, secret || telling, columns);
            follows_secret = stray || telling;
        }
    }

    fn is_secret_key(&self, key: &str) -> bool {
        // A short name is a near miss of too many others.
        let meant = |name: &&str| key == *name || name.len() > 5 && is_near_miss(key, name);
        sounds_secret(key) || self.declared.iter().any(meant)
    }

    /// Whether the value at a position is secret.
    pub fn hides(&self, source: &Source, Position { line, column }: Position) -> bool {
        match &self.columns {
            Some(lines) => lines.get(&line).into_iter().flatten().any(|it| it.contains(&column)),
            None => self.mask(source, line).get(column) == Some(&None),
        }
    }

    /// The characters of a line, with `None` for each that is hidden.
    pub fn mask(&self, source: &Source, number: usize) -> Vec<Option<char>> {
        let line = source.line(number).unwrap_or_default();
        let mut bytes = self.assignments(line, '=');
        bytes.extend(url_password(line));
        for part in secret_variables(source) {
            bytes.extend(line.match_indices(part).map(|(at, _)| at..at + part.len()));
        }
        let columns = self.columns.as_ref().and_then(|it| it.get(&number)).map_or(&[][..], |it| it);
        if self.columns.is_none() {
            bytes.extend(self.assignments(line, ':'));
            // Any value that has an anchor may be a secret elsewhere.
            bytes.extend(line.find(" &").map(|at| at + 2..line.len()));
            bytes.extend(self.continues_secret(source, number).then_some(indent(line)..line.len()));
        } else if let Some(comment) = line.find(" #") {
            // A comment may hold an old password, or the end of this one.
            let telling = !columns.is_empty() || sounds_secret(&line[comment..]);
            bytes.extend(telling.then_some(comment + 2..line.len()));
        }
        let hidden = |column: usize, at: usize| {
            columns.iter().any(|it| it.contains(&column)) || bytes.iter().any(|it| it.contains(&at))
        };
        let letters = line.char_indices().enumerate();
        letters.map(|(column, (at, letter))| (!hidden(column, at)).then_some(letter)).collect()
    }

    /// All of a line after its first secret key and `sign`. A colon may be the very thing that a
    /// broken line lacks, so there a space will do.
    fn assignments(&self, line: &str, sign: char) -> Vec<Range<usize>> {
        let mut end = 0;
        let separator = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
        for piece in line.split_inclusive(separator) {
            let word = piece.trim_end_matches(separator);
            let rest = line[end + word.len()..].trim_start_matches(['"', '\'', ' ']);
            end += piece.len();
            if (sign == ':' || rest.starts_with(sign)) && self.is_secret_key(word) {
                let value = rest.strip_prefix(sign).unwrap_or(rest).trim_start();
                return std::iter::once(line.len() - value.len()..line.len()).collect();
            }
        }
        Vec::new()
    }

    /// Whether a line of broken YAML may be part of a secret that starts above it: it is indented
    /// under a secret key, or no key stands between the two.
    fn continues_secret(&self, source: &Source, number: usize) -> bool {
        let has_key = |line: &str| line.contains(": ") || line.trim_end().ends_with(':');
        let line = source.line(number).unwrap_or_default();
        let mut depth = if has_key(line) { indent(line) } else { usize::MAX };
        (1..number).rev().filter_map(|above| source.line(above)).any(|above| {
            let parent = has_key(above) && indent(above) < depth;
            if parent {
                depth = indent(above);
            }
            parent && !self.assignments(above, ':').is_empty()
        })
    }
}

/// Whether a key, or the name of a variable, suggests that its value is a secret.
pub(super) fn sounds_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    let short = |word: &str| {
        matches!(word, "pw" | "sig" | "auth")
            || word.ends_with("pass")
            || is_near_miss(word, "password")
    };
    let lists_columns = name.ends_with("_keys");
    !lists_columns && TELLING_PARTS.iter().any(|part| name.contains(part))
        || name.split(['_', '-']).any(short)
}

/// Masks what a message may have quoted: a URL's password, or a secret variable of a template.
pub(super) fn without_secrets(mut message: String, source: &Source) -> String {
    if let Some(password) = url_password(&message) {
        message.replace_range(password, "***");
    }
    // A shorter text would match the message's own words and numbers.
    let long_enough = secret_variables(source).filter(|part| part.len() >= 4);
    long_enough.fold(message, |message, part| message.replace(part, "***"))
}

/// Each line of each variable that sounds secret.
fn secret_variables(source: &Source) -> impl Iterator<Item = &str> {
    let secret = source.variables.iter().filter(|(name, _)| sounds_secret(name));
    secret.flat_map(|(_, value)| value.lines()).map(str::trim).filter(|part| !part.is_empty())
}

/// The password in `scheme://user:password@host`.
fn url_password(line: &str) -> Option<Range<usize>> {
    let user = line.find("://")? + 3;
    let host = user + line[user..].rfind('@')?;
    Some(line[user..host].find(':').map_or(user, |colon| user + colon + 1)..host)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub(super) fn declared_secrets() -> HashSet<&'static str> {
    let mut pending: Vec<_> = Descriptor::linked().flat_map(|plugin| (plugin.options)()).collect();
    let (mut seen, mut names) = (HashSet::<*const OptionInfo>::new(), HashSet::new());
    while let Some(option) = pending.pop() {
        let mut shapes = Vec::from_iter(seen.insert(option).then(option.shape));
        while let Some(shape) = shapes.pop() {
            match shape.element() {
                Shape::Secret => names.extend(option.names()),
                Shape::Mapping(options) => pending.extend(options()),
                Shape::Choice(variants) => {
                    pending.extend(variants.iter().flat_map(|it| (it.options)()))
                }
                Shape::Either(inner) => shapes.extend_from_slice(inner),
                _ => {}
            }
        }
    }
    names
}
