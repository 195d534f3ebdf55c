//! Cuts a template into pieces, each some text and the `{{ }}` or `{% %}` after it.

use std::sync::Arc;

use super::HOLE;
use crate::Result;
use crate::config::place::Position;
use crate::config::{Place, Source};

/// How deep blocks may nest in one file, and brackets in one tag.
const MAX_DEPTH: usize = 32;

/// How long one tag may be.
const MAX_TAG_BYTES: usize = 16 << 10;

const BLOCKS: [&str; 7] = ["if", "unless", "case", "for", "tablerow", "capture", "ifchanged"];

/// Liquid's own words, which the `liquid` crate finds even at the start of a longer name.
const LITERALS: [&str; 6] = ["nil", "null", "empty", "blank", "true", "false"];

/// What follows the text of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing: a comment, or the end of the file.
    Text,
    Print,
    Include,
    EndCapture,
    /// Any other tag.
    Tag,
}

pub(super) struct Piece {
    pub text: String,
    pub kind: Kind,
    /// What is between the delimiters, as it was written.
    pub written: String,
    /// The same as the `liquid` crate needs it.
    pub code: String,
    /// The words of the code outside its strings, with a `|` before the name of a filter.
    pub words: Vec<String>,
    /// Whether it is inside a `capture`.
    pub captured: bool,
    pub place: Place,
}

impl Piece {
    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }
}

/// The pieces of a template. Its blocks are balanced, and `raw` and `comment` are resolved.
pub(super) fn cut(source: Source) -> Result<Vec<Piece>> {
    let source = Arc::new(source);
    let rest = source.text.as_deref().unwrap_or_default();
    let mut cursor = Cursor { source: &source, rest, at: Position { line: 1, column: 0 } };
    let (mut pieces, mut open) = (Vec::new(), Vec::<(&str, Place)>::new());
    loop {
        let (text, markup) = cursor.next()?;
        let captured = open.iter().any(|(name, _)| *name == "capture");
        let mut push = |text: &str, kind, written: &str, place: &Place| {
            let (code, words) = normalize(written).map_err(|why| place.error("", why))?;
            if text.contains(HOLE) {
                return Err(place.error("", "a template cannot hold the character U+FDD0"));
            }
            let (text, written, place) = (text.to_owned(), written.to_owned(), place.clone());
            pieces.push(Piece { text, kind, written, code, words, captured, place });
            Ok(())
        };
        let Some(Markup { prints, written, place }) = markup else {
            push(text, Kind::Text, "", &cursor.place(cursor.at))?;
            return open.pop().map_or(Ok(pieces), |(name, place)| Err(unclosed(name, &place)));
        };
        match written.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default() {
            _ if prints => push(text, Kind::Print, written, &place)?,
            "include" => push(text, Kind::Include, &written["include".len()..], &place)?,
            name @ ("raw" | "comment") => {
                let inside = cursor.until_end_of(name).ok_or_else(|| unclosed(name, &place))?;
                push(
                    &[text, if name == "raw" { inside } else { "" }].concat(),
                    Kind::Text,
                    "",
                    &place,
                )?;
            }
            name => {
                nest(name, &place, &mut open)?;
                let kind = if name == "endcapture" { Kind::EndCapture } else { Kind::Tag };
                push(text, kind, written, &place)?;
            }
        }
    }
}

/// Opens or closes a block, if that is what the tag `name` does.
fn nest<'a>(name: &'a str, place: &Place, open: &mut Vec<(&'a str, Place)>) -> Result<()> {
    if BLOCKS.contains(&name) {
        open.push((name, place.clone()));
    }
    if open.len() > MAX_DEPTH {
        return Err(place.error("", format_args!("blocks may nest {MAX_DEPTH} deep at most")));
    }
    let Some(closed) = name.strip_prefix("end") else { return Ok(()) };
    match open.pop() {
        Some((opened, _)) if opened == closed => Ok(()),
        Some((opened, place)) => Err(unclosed(opened, &place)),
        None => Err(place.error("", format_args!("there is no `{closed}` for this to end"))),
    }
}

fn unclosed(name: &str, place: &Place) -> crate::Error {
    place.error("", format_args!("this `{name}` has no `{{% end{name} %}}`"))
}

/// Code that the `liquid` crate reads as Ruby's Liquid reads `written`, and its words.
fn normalize(written: &str) -> Result<(String, Vec<String>), &'static str> {
    if written.len() > MAX_TAG_BYTES || written.matches('[').count() > MAX_DEPTH {
        return Err("this tag is too long, or has too many brackets");
    }
    let (mut code, mut words, mut rest) = (String::new(), Vec::new(), written);
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '\'' => rest[1..].find(first).ok_or("this tag has an unclosed quote")? + 2,
            _ if in_word(first) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        if token.bytes().all(|byte| byte.is_ascii_digit()) && token.parse::<i64>().is_err() {
            return Err("this number is too large; put it in quotes");
        }
        let member = code.ends_with('.') && !code.ends_with("..");
        if !member && LITERALS.iter().any(|word| token.starts_with(word) && token != *word) {
            code.push('_');
        }
        let bar = if code.trim_end().ends_with('|') { "|" } else { "" };
        code += if first.is_whitespace() { " " } else { token };
        words.extend((in_word(first) && !member).then(|| [bar, token].concat()));
    }
    Ok((code, words))
}

struct Markup<'a> {
    prints: bool,
    written: &'a str,
    place: Place,
}

struct Cursor<'a> {
    source: &'a Arc<Source>,
    rest: &'a str,
    at: Position,
}

impl<'a> Cursor<'a> {
    /// The text up to the next markup, and that markup. A `-` inside a delimiter trims the text.
    fn next(&mut self) -> Result<(&'a str, Option<Markup<'a>>)> {
        let mut braces = self.rest.match_indices('{').map(|(at, _)| at);
        let Some(start) = braces.find(|at| self.rest[at + 1..].starts_with(['{', '%'])) else {
            return Ok((self.take(self.rest.len()), None));
        };
        let (text, from) = (self.take(start), self.at);
        let prints = self.take(2) == "{{";
        let close = if prints { "}}" } else { "%}" };
        let unclosed =
            || self.place(from).error("", format_args!("this has no `{close}` after it"));
        let inside = self.take(self.rest.find(close).ok_or_else(unclosed)?);
        self.take(2);
        let place = self.place(from);
        let (text, inside) =
            inside.strip_prefix('-').map_or((text, inside), |it| (text.trim_end(), it));
        Ok((text, Some(Markup { prints, written: self.trim_after(inside).trim(), place })))
    }

    /// Skips the white space ahead if `inside` ends in `-`, which is then dropped.
    fn trim_after(&mut self, inside: &'a str) -> &'a str {
        let Some(inside) = inside.strip_suffix('-') else { return inside };
        self.take(self.rest.len() - self.rest.trim_start().len());
        inside
    }

    /// The text up to the end of a `raw` or a `comment`. Only comments nest.
    fn until_end_of(&mut self, name: &str) -> Option<&'a str> {
        let (rest, mut depth) = (self.rest, 1);
        let (start, inside) = rest.match_indices("{%").find_map(|(start, _)| {
            let inside = &rest[start + 2..];
            let inside =
                &inside[..inside.find('%').filter(|at| inside[*at..].starts_with("%}"))?];
            let word = inside.trim_matches('-').trim();
            depth += i32::from(word == name && name == "comment");
            depth -= i32::from(word.strip_prefix("end") == Some(name));
            (depth == 0).then_some((start, inside))
        })?;
        self.take(start + inside.len() + "{%%}".len());
        self.trim_after(inside);
        Some(&rest[..start])
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        for letter in taken.chars() {
            self.at = match letter {
                '\n' => Position { line: self.at.line + 1, column: 0 },
                _ => Position { column: self.at.column + 1, ..self.at },
            };
        }
        taken
    }

    fn place(&self, from: Position) -> Place {
        Place { source: self.source.clone(), span: from..self.at }
    }
}
