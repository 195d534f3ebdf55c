//! Builds the tree from the parser's events, resolving aliases and `<<` within limits.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput, Tag};

use super::relax::{Relaxed, SHIFT};
use crate::Error;
use crate::config::node::{Content, Style};
use crate::config::place::Position;
use crate::config::{Node, Place, Source};

/// How deep collections may nest, through aliases too.
const MAX_DEPTH: usize = 100;

/// How much aliases may add to a document, where a value counts as its text and `NODE_BYTES`.
const MAX_ALIASED_BYTES: usize = 16 << 20;
const NODE_BYTES: usize = 16;

/// Why a text is not a tree. It is not yet an [`Error`], since making one reads the text again to
/// find its secrets.
pub(in crate::config) struct Fault(Place, String);

impl Fault {
    /// The error, about the option at `path` if that is not empty.
    pub fn error(self, path: &str) -> Error {
        let Self(place, message) = self;
        // The parser names a character that it did not expect.
        match message.split_once(": `").filter(|_| place.is_secret()) {
            Some((message, _)) => place.error(path, message),
            None => place.error(path, message),
        }
    }
}

/// Reads one document. Text with no document is null.
pub(in crate::config) fn read(text: &str, source: Arc<Source>) -> Result<Node, Fault> {
    let mut relaxed = Relaxed::new(text);
    loop {
        let reader = Reader {
            parser: Parser::new_from_str(&relaxed.text),
            shifted: &relaxed.shifted,
            source: source.clone(),
            anchors: HashMap::new(),
            aliased_bytes: 0,
        };
        let Fault(place, problem) = match reader.document() {
            Ok(root) => return Ok(root),
            Err(fault) => fault,
        };
        if relaxed.repair(&problem, place.span.start).is_none() {
            return Err(match relaxed.unclosed_quote(place.span.start.line) {
                Some(at) => {
                    Fault(Place { source, span: at..at }, "this quote is not closed".into())
                }
                None => Fault(place, problem),
            });
        }
    }
}

/// How large a value is once its aliases are expanded.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    height: usize,
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    shifted: &'a BTreeSet<usize>,
    source: Arc<Source>,
    anchors: HashMap<usize, (Node, Extent)>,
    aliased_bytes: usize,
}

impl<'a> Reader<'a> {
    fn document(mut self) -> Result<Node, Fault> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (Event::StreamEnd, place) => {
                    return Ok(root.unwrap_or_else(|| Node::scalar("", false, &place)));
                }
                (event, place) => {
                    let (node, _) = self.value(event, place.clone(), 0)?;
                    if !node.is_null() && root.replace(node).is_some() {
                        return Err(Fault(place, "a second YAML document starts here".into()));
                    }
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Place), Fault> {
        match self.parser.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default()))) {
            Ok((event, span)) => Ok((event, self.place(span))),
            Err(error) => {
                let place = self.place(Span::empty(*error.marker()));
                if error.info().contains("recursion limit") {
                    return Err(too_deep(place));
                }
                let (info, advice) = (error.info(), advice(error.info()));
                Err(Fault(place, format!("this is not valid YAML: {info}{advice}")))
            }
        }
    }

    fn place(&self, span: Span) -> Place {
        let position = |marker: Marker| {
            let shift = if self.shifted.contains(&marker.line()) { SHIFT } else { 0 };
            Position { line: marker.line(), column: marker.col().saturating_sub(shift) }
        };
        Place { source: self.source.clone(), span: position(span.start)..position(span.end) }
    }

    fn value(&mut self, event: Event, place: Place, depth: usize) -> Result<(Node, Extent), Fault> {
        let mut extent = Extent { bytes: NODE_BYTES, height: 0 };
        let (content, anchor, tag) = match event {
            _ if depth > MAX_DEPTH => return Err(too_deep(place)),
            Event::Alias(anchor) => return self.alias(anchor, place, depth),
            Event::Scalar(text, style, anchor, tag) => {
                extent.bytes += text.len();
                let string = tag.as_ref().is_some_and(|tag| tag.suffix == "str");
                let style = match style {
                    ScalarStyle::Plain if !string => Style::Plain,
                    ScalarStyle::Plain | ScalarStyle::SingleQuoted => Style::SingleQuoted,
                    ScalarStyle::DoubleQuoted => Style::DoubleQuoted,
                    ScalarStyle::Literal | ScalarStyle::Folded => Style::Block,
                };
                (Content::Scalar { text: text.into(), style }, anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => {
                (Content::List(self.children(depth, &mut extent)?), anchor, tag)
            }
            Event::MappingStart(anchor, tag) => {
                (Content::Mapping(entries(&self.children(depth, &mut extent)?)?), anchor, tag)
            }
            _ => return Err(Fault(place, "this is not valid YAML: expected a value".into())),
        };
        if tag.is_some_and(|tag| !is_standard(&tag)) {
            let message = "YAML tags are not supported; quote a text that starts with `!`";
            return Err(Fault(place, message.into()));
        }
        let node = Node::new(content, place, anchor != 0);
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        Ok((node, extent))
    }

    /// A list's items, or a mapping's keys and values in turn.
    fn children(&mut self, depth: usize, extent: &mut Extent) -> Result<Vec<Node>, Fault> {
        let mut children = Vec::new();
        loop {
            let (event, place) = self.next()?;
            if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
                return Ok(children);
            }
            let (child, inner) = self.value(event, place, depth + 1)?;
            extent.bytes += inner.bytes;
            extent.height = extent.height.max(inner.height + 1);
            children.push(child);
        }
    }

    fn alias(
        &mut self,
        anchor: usize,
        place: Place,
        depth: usize,
    ) -> Result<(Node, Extent), Fault> {
        let Some((node, extent)) = self.anchors.get(&anchor).cloned() else {
            return Err(Fault(place, "this alias is inside the value that it refers to".into()));
        };
        self.aliased_bytes += extent.bytes;
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            let limit = MAX_ALIASED_BYTES >> 20;
            return Err(Fault(place, format!("aliases may expand to {limit} MiB at most")));
        }
        if depth + extent.height > MAX_DEPTH { Err(too_deep(place)) } else { Ok((node, extent)) }
    }
}

fn is_standard(tag: &Tag) -> bool {
    let known = ["str", "int", "float", "bool", "null", "timestamp", "seq", "map", "merge"];
    tag.is_yaml_core_schema() && known.contains(&tag.suffix.as_str())
}

fn too_deep(place: Place) -> Fault {
    Fault(place, format!("lists and mappings may nest {MAX_DEPTH} deep at most"))
}

/// Pairs keys with values. A mapping's own keys win over those from `<<`, and then earlier sources.
fn entries(children: &[Node]) -> Result<Vec<(Node, Node)>, Fault> {
    let pairs = children.as_chunks().0;
    let merges = |key: &Node| key.text() == Some("<<") && !key.is_quoted();
    let fault = |node: &Node, message: &str| Fault(node.place().clone(), message.to_owned());
    let mut own = HashMap::with_capacity(pairs.len());
    for [key, _] in pairs.iter().filter(|[key, _]| !merges(key)) {
        let hint = "a key must be a scalar; a job with `{{ }}` needs a name that ends in `.liquid`";
        let name = key.text().ok_or_else(|| fault(key, hint))?;
        if let Some(line) = own.insert(name, key.place().span.start.line) {
            let name = name.escape_debug();
            return Err(fault(key, &format!("`{name}` is already set on line {line}; keep one")));
        }
    }
    let (mut entries, mut merged) = (Vec::with_capacity(pairs.len()), HashSet::new());
    for [key, value] in pairs {
        if !merges(key) {
            entries.push((key.clone(), value.clone()));
            continue;
        }
        for source in value.items().unwrap_or(std::slice::from_ref(value)) {
            let expected = || fault(key, "`<<` takes a mapping or a list of mappings");
            let offered = source.entries().ok_or_else(expected)?.iter();
            let new = offered.filter(|(key, _)| !own.contains_key(key.key()));
            entries.extend(new.filter(|(key, _)| merged.insert(key.key())).cloned());
        }
    }
    Ok(entries)
}

/// What to change, for the syntax errors that come of a text without the right quotes.
fn advice(info: &str) -> &'static str {
    if info.contains("unexpected character") {
        "; quote a text that starts with it"
    } else if info.contains("unknown escape character") {
        "; put a text that has backslashes in single quotes"
    } else {
        ""
    }
}
