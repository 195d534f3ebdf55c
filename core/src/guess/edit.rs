//! Adds the guessed options to the seed's own text.
//!
//! The text may be a template, which is no YAML until it is rendered, so the edit goes by lines and
//! their indentation. It is kept only if the result loads as the guessed job. Otherwise the job is
//! written from its tree, which loses the comments and keeps the variables.

use serde_json::{Map, Value, json};

use crate::{
    JobFile, Result,
    config::{Node, template, to_yaml},
};

/// The seed called `name`, with the decoders and parser options of `guessed` that it lacks.
pub(super) fn complete(
    name: &str,
    seed: &str,
    guessed: &JobFile,
    target: Option<&str>,
) -> Result<String> {
    let written = JobFile::parse(name, seed)?;
    let added = additions(written.root(), guessed.root());
    let diff = Node::from_json("guess", &json!({"in": added}));
    let wanted = written.merged(&diff)?.root().to_json();

    let seed = seed.strip_prefix('\u{feff}').unwrap_or(seed);
    let has_markup =
        template::is_template(name, seed) && (seed.contains("{{") || seed.contains("{%"));
    let needs_header = has_markup && !template::is_template(target.unwrap_or_default(), seed);
    let seed = format!("{}{seed}", if needs_header { template::HEADER } else { "" });
    // Includes are found beside the file that names them.
    let saved_as = target.unwrap_or(name.trim_end_matches(".liquid"));
    let mut text = Text::new(&seed, template::is_template(saved_as, &seed));
    let edited = text.add(&added).map(|()| text.finish());
    let is_right = |text: &String| {
        JobFile::parse(saved_as, text).is_ok_and(|job| job.root().to_json() == wanted)
    };
    edited.filter(is_right).map_or_else(|| written.next_job([&diff]), Ok)
}

/// What `guessed` has under `in.decoders` and `in.parser`, and `written` lacks.
fn additions(written: &Node, guessed: &Node) -> Map<String, Value> {
    let part = |job: &Node, key| job.get("in")?.get(key).cloned();
    let mut added = Map::new();
    let decoders = |job| part(job, "decoders").and_then(|it| Some(it.items()?.to_vec()));
    let (old, new) = (decoders(written).unwrap_or_default(), decoders(guessed).unwrap_or_default());
    if new.len() > old.len() {
        let new = new[old.len()..].iter().map(Node::to_json);
        added.insert("decoders".into(), old.iter().map(|_| json!({})).chain(new).collect());
    }
    let (old, new) = (part(written, "parser"), part(guessed, "parser"));
    let options = new.as_ref().and_then(Node::entries).unwrap_or_default().iter();
    let options =
        options.filter(|(key, _)| old.as_ref().and_then(|it| it.get(key.key())).is_none());
    // `NULL` from a flag is text, as it is in a job.
    let value = |node: &Node| match (node.to_json(), node.text()) {
        (Value::Null, Some(text)) if !node.is_null() => text.into(),
        (value, _) => value,
    };
    let options: Map<_, _> = options.map(|(key, it)| (key.key().to_owned(), value(it))).collect();
    if !options.is_empty() {
        added.insert("parser".into(), options.into());
    }
    added
}

struct Text {
    lines: Vec<String>,
    line_end: &'static str,
    is_template: bool,
}

impl Text {
    fn new(text: &str, is_template: bool) -> Self {
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { lines: text.lines().map(str::to_owned).collect(), line_end, is_template }
    }

    fn finish(&self) -> String {
        self.lines.iter().flat_map(|line| [line, self.line_end]).collect()
    }

    fn add(&mut self, added: &Map<String, Value>) -> Option<()> {
        for (key, value) in added {
            let input = self.find("in", 0..self.lines.len())?;
            self.open(input)?;
            let parser = self.find("parser", input + 1..self.end_of(input));
            match (parser, value) {
                (Some(parser), Value::Object(_)) => {
                    self.open(parser)?;
                    self.insert(self.end_of(parser), self.inner_indent(parser), value);
                }
                _ => {
                    let at = parser.unwrap_or_else(|| self.end_of(input));
                    self.insert(at, self.inner_indent(input), &json!({key: value}));
                }
            }
        }
        Some(())
    }

    /// The line of `key` in the mapping that has these lines.
    fn find(&self, key: &str, lines: std::ops::Range<usize>) -> Option<usize> {
        let mut content = lines.filter(|at| is_content(&self.lines[*at])).peekable();
        let depth = indent(&self.lines[*content.peek()?]);
        let has_key = |line: &str| line.strip_prefix(key).is_some_and(|it| it.starts_with(':'));
        content.find(|at| indent(&self.lines[*at]) == depth && has_key(&self.lines[*at][depth..]))
    }

    /// Makes the value of the key on a line a block, if it is an alias or a one-line flow mapping.
    fn open(&mut self, at: usize) -> Option<()> {
        let line = self.lines[at].clone();
        let (key, rest) = line.split_once(':')?;
        let (value, comment) = rest.split_at(rest.rfind(" #").unwrap_or(rest.len()));
        let entries = match value.trim() {
            alias if alias.starts_with('*') => vec![format!("<<: {alias}")],
            flow if flow.starts_with('{') && !flow.contains("{{") => {
                let node = Node::parse("seed", flow).ok().filter(|node| !node.holds_anchor())?;
                node.to_yaml().lines().filter(|line| *line != "{}").map(str::to_owned).collect()
            }
            _ => return Some(()),
        };
        let margin = " ".repeat(indent(key) + 2);
        let entries = entries.into_iter().map(|entry| format!("{margin}{entry}"));
        self.lines.splice(at..=at, [format!("{key}:{comment}")].into_iter().chain(entries));
        Some(())
    }

    /// The line after the block of the key on line `at`, and after any Liquid block that ends it.
    fn end_of(&self, at: usize) -> usize {
        let (depth, mut end, mut open) = (indent(&self.lines[at]), at + 1, 0);
        for (number, line) in self.lines.iter().enumerate().skip(at + 1) {
            if is_content(line) && indent(line) <= depth {
                break;
            }
            let was_open = open > 0;
            open += liquid_blocks_opened(line);
            if open < 0 || open == 0 && is_liquid(line, "els") {
                break;
            } else if is_content(line) || was_open && open == 0 {
                end = number + 1;
            }
        }
        end
    }

    fn inner_indent(&self, at: usize) -> usize {
        let first = self.lines[at + 1..self.end_of(at)].iter().find(|line| is_content(line));
        first.map_or(indent(&self.lines[at]) + 2, |line| indent(line))
    }

    fn insert(&mut self, at: usize, indent: usize, entries: &Value) {
        // By itself a mapping gets a line for each entry, however short it is.
        let mut yaml = match entries.get("parser") {
            Some(options) => {
                format!("parser:\n  {}", to_yaml(options).trim_end().replace('\n', "\n  "))
            }
            None => to_yaml(entries),
        };
        if self.is_template {
            yaml = template::escaped(&yaml);
        }
        let margin = " ".repeat(indent);
        self.lines.splice(at..at, yaml.lines().map(|line| format!("{margin}{line}")));
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Whether a line is YAML that has a place in the tree.
fn is_content(line: &str) -> bool {
    let line = line.trim();
    !(line.is_empty() || line == "---" || line.starts_with('#') || line.starts_with("{%"))
}

/// The names of the Liquid tags on a line, each with the text after it.
fn tags(line: &str) -> impl Iterator<Item = &str> {
    line.split("{%").skip(1).map(|tag| tag.trim_start_matches(['-', ' ']))
}

fn is_liquid(line: &str, start: &str) -> bool {
    tags(line).any(|tag| tag.starts_with(start))
}

fn liquid_blocks_opened(line: &str) -> isize {
    let opens = ["if", "unless", "case", "for", "comment", "capture", "raw"];
    let change = |tag: &str| {
        isize::from(opens.iter().any(|it| tag.starts_with(it)))
            - isize::from(tag.starts_with("end"))
    };
    tags(line).map(change).sum()
}
