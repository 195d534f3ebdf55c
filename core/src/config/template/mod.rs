//! Liquid job files.
//!
//! The `liquid` crate evaluates the tags and filters. It knows no positions, limits or files, and
//! treats an unset variable differently from Ruby's Liquid, so a template is first cut into pieces
//! (`markup`), and each piece is preceded by a tag of ours that supplies those (`step`, `render`).
//!
//! A value that comes from the environment is rendered as a hole: a numbered mark. Filling the holes
//! gives the job. Leaving them gives the job as it was spelled, which shows where in the YAML each
//! value lands, and can be written out again with no secret in it.

mod date;
mod markup;
mod render;
mod step;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, path::PathBuf, sync::Arc};

use super::{Node, Place, Source};
use crate::Result;

/// The first line of a template that bulk wrote, which makes it one under any name.
pub(crate) const HEADER: &str = "# This job is a Liquid template.\n";

/// What stands on each side of a hole's number: a character that Unicode reserves for such use.
pub(super) const HOLE: char = '\u{fdd0}';

/// Whether a job file is a template.
pub(crate) fn is_template(name: &str, text: &str) -> bool {
    name.ends_with(".liquid") || text.starts_with(HEADER.trim_end())
}

/// A printed value that comes from the environment.
#[derive(Clone)]
struct Hole {
    value: String,
    /// Liquid that prints it again.
    spelling: String,
    /// The variable that it needs, if that is not set.
    unset: Option<String>,
    place: Place,
}

/// A job with its variables unrendered.
#[derive(Clone)]
pub(crate) struct Spelled {
    /// The tree with holes in its scalars. There is none if a variable supplies YAML's own syntax.
    tree: Result<Node>,
    holes: Arc<[Hole]>,
    /// The files that the template has included.
    pub included: Arc<[PathBuf]>,
}

impl Spelled {
    /// A job that has no variables.
    pub fn plain(tree: Node) -> Self {
        Self { tree: Ok(tree), holes: Arc::default(), included: Arc::default() }
    }

    /// The job with a config diff over it.
    pub fn merged(&self, diff: &Node) -> Self {
        Self { tree: self.tree.clone().map(|tree| tree.merged(diff)), ..self.clone() }
    }

    /// The tree as a template, or as plain YAML if no hole is left in it.
    pub fn to_text(&self) -> Result<String> {
        let spellings: Vec<_> = self.holes.iter().map(|hole| hole.spelling.clone()).collect();
        Ok(written(&self.tree.clone()?, &spellings))
    }
}

/// The text of a tree, which is a template if it has holes. They get these `spellings`.
pub(super) fn written(tree: &Node, spellings: &[String]) -> String {
    let yaml = tree.to_yaml();
    if !yaml.contains(HOLE) {
        return yaml;
    }
    HEADER.to_owned() + &fill(&escaped(&yaml), spellings, |spelling| spelling)
}

/// The environment variables that a template prints and `env` lacks, in order of name.
pub(crate) fn unset_variables(
    name: &str,
    text: &str,
    env: &[(String, String)],
) -> Result<Vec<String>> {
    let holes = render::run(name, text, env)?.holes;
    let unset = holes.iter().filter_map(|hole| hole.unset.as_ref()?.strip_prefix("env."));
    Ok(unset.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect())
}

/// A template that prints `text`.
pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        match letter {
            '{' if text[at + 1..].starts_with(['{', '%', HOLE]) => escaped += "{{ '{' }}",
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Renders a template into the job's tree, and the same with its variables unrendered.
pub(crate) fn render(name: &str, text: &str, env: &[(String, String)]) -> Result<(Node, Spelled)> {
    let render::Rendered { text, holes, variables, included } = render::run(name, text, env)?;
    let parse = |text: &str| {
        let mut source = Source::file(&format!("{name} (rendered)"), text);
        source.variables.clone_from(&variables);
        Node::from_file(source)
    };
    let job = parse(&fill(&text, &holes, |hole| &hole.value));
    let tree = parse(&text);
    for (number, hole) in holes.iter().enumerate() {
        let suspect = hole.value.trim_end().contains(['#', '\n']) || hole.value.starts_with('&');
        if suspect || hole.unset.is_some() {
            check(hole, &format!("{HOLE}{number}{HOLE}"), &text, tree.as_ref().ok(), &job)?;
        }
    }
    let tree = tree.map_err(|_| {
        let reason = "a variable supplies YAML syntax, so the job cannot be written without it";
        crate::Error::config(format!("{name}: {reason}; keep the job as it is, and use -c"))
    });
    Ok((job?, Spelled { tree, holes: holes.into(), included: included.into() }))
}

/// Refuses a hole that is unset, or whose value YAML would cut, unless it is in a comment.
fn check(
    hole: &Hole,
    mark: &str,
    text: &str,
    tree: Option<&Node>,
    job: &Result<Node>,
) -> Result<()> {
    let Some(at) = text.find(mark) else { return Ok(()) };
    let before = text[..at].rsplit('\n').next().unwrap_or_default();
    let holds = |node: &Node| node.text().is_some_and(|text| text.contains(mark));
    if before.contains('#') && tree.is_none_or(|tree| !tree.any(&holds)) {
        return Ok(());
    }
    if let Some(name) = &hole.unset {
        let advice = "set it, or give it a value with `| default: '...'`";
        return Err(hole.place.error("", format_args!("`{name}` is not set; {advice}")));
    }
    let bare = tree.is_some_and(|tree| tree.any(&|node| holds(node) && !node.is_quoted()));
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let value = squeezed(&hole.value);
    let whole = |node: &Node| node.text().is_some_and(|text| squeezed(text).contains(&value));
    if bare && !is_yaml(&hole.value, &hole.place) && !job.as_ref().is_ok_and(|job| job.any(&whole))
    {
        let message = "YAML would cut this value at its `#`, `&` or line break; put it in quotes";
        return Err(hole.place.error("", message));
    }
    Ok(())
}

/// Whether a printed value is meant as YAML: it starts a line, or brings its own brackets or quotes.
fn is_yaml(value: &str, place: &Place) -> bool {
    let line = place.source.line(place.span.start.line).unwrap_or_default();
    line.chars().take(place.span.start.column).all(char::is_whitespace)
        || value.starts_with(['[', '{', '"', '\'', '|', '>', '\n'])
}

/// Replaces each hole in a text.
fn fill<T>(text: &str, holes: &[T], with: impl Fn(&T) -> &str) -> String {
    let piece = |(index, piece): (usize, _)| {
        let hole = str::parse(piece).ok().filter(|_| index % 2 == 1);
        hole.and_then(|number: usize| holes.get(number)).map_or(piece, &with)
    };
    text.split(HOLE).enumerate().map(piece).collect()
}
