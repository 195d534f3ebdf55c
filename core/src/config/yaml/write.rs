//! Writes a tree as YAML that means the same to readers of YAML 1.1 and 1.2.

use std::borrow::Cow;

use crate::config::node::{Content, Style};
use crate::config::template::HOLE;
use crate::config::{Node, scalar};

/// A longer collection gets a line for each item, even if they are all scalars.
const MAX_FLOW_ITEMS: usize = 100;

/// Readers look only this far for the colon of a key that has no `?` before it.
const MAX_IMPLICIT_KEY_BYTES: usize = 1000;

pub(in crate::config) fn write(root: &Node) -> String {
    let mut out = String::new();
    match root.entries() {
        Some([_, ..]) => block(root, 0, &mut out),
        _ => item(root, 0, &mut out),
    }
    out
}

/// Writes a value where the line already reaches `indent`.
fn item(node: &Node, indent: usize, out: &mut String) {
    match flow(node).or_else(|| with_holes(node, indent)) {
        Some(line) => out.extend([&*line, "\n"]),
        None => block(node, indent, out),
    }
}

fn block(node: &Node, indent: usize, out: &mut String) {
    let margin = " ".repeat(indent);
    let start = |index: usize| if index == 0 { "" } else { margin.as_str() };
    for (index, value) in node.items().unwrap_or_default().iter().enumerate() {
        out.extend([start(index), "- "]);
        item(value, indent + 2, out);
    }
    for (index, (key, value)) in node.entries().unwrap_or_default().iter().enumerate() {
        match &*with_holes(key, indent).unwrap_or_else(|| text(key.key())) {
            key if key.len() > MAX_IMPLICIT_KEY_BYTES => {
                out.extend([start(index), "? ", key, "\n", &margin]);
            }
            key => out.extend([start(index), key]),
        }
        match flow(value).or_else(|| with_holes(value, indent)) {
            Some(line) => out.extend([": ", &line, "\n"]),
            None => {
                let step = if value.items().is_some() { "" } else { "  " };
                out.extend([":\n", &margin, step]);
                block(value, indent + step.len(), out);
            }
        }
    }
}

/// A scalar or a short collection of scalars, on one line.
fn flow(node: &Node) -> Option<Cow<'_, str>> {
    let entry = |(key, value): &(Node, Node)| {
        let key = Some(text(key.key()))
            .filter(|key| key.len() <= MAX_IMPLICIT_KEY_BYTES && !key.contains(HOLE))?;
        Some(format!("{key}: {}", leaf(value)?))
    };
    match node.content() {
        Content::List(items) if items.len() <= MAX_FLOW_ITEMS => {
            let items = items.iter().map(leaf).collect::<Option<Vec<_>>>()?;
            Some(format!("[{}]", items.join(", ")).into())
        }
        Content::Mapping(entries) if entries.len() <= MAX_FLOW_ITEMS => {
            let entries = entries.iter().map(entry).collect::<Option<Vec<_>>>()?;
            Some(format!("{{{}}}", entries.join(", ")).into())
        }
        _ => leaf(node),
    }
}

/// A scalar. One that had no quotes keeps its spelling, and with it its type.
fn leaf(node: &Node) -> Option<Cow<'_, str>> {
    let typed = |text| scalar::boolean(text).is_some() || !scalar::typed(text).is_string();
    Some(match node.text().filter(|text| !text.contains(HOLE))? {
        _ if node.is_null() => "null".into(),
        plain if !node.is_quoted() && (typed(plain) || scalar::integer(plain).is_some()) => {
            plain.into()
        }
        other => text(other),
    })
}

/// A scalar of a template that has variables in it. It keeps its style, and stays out of flow
/// collections, since what a variable may hold depends on both.
fn with_holes(node: &Node, indent: usize) -> Option<Cow<'_, str>> {
    let Content::Scalar { text, style } = node.content() else { return None };
    let one_line = !text.contains(is_special);
    text.contains(HOLE).then(|| match style {
        Style::Plain if one_line => Cow::from(&**text),
        Style::SingleQuoted if one_line => single_quoted(text).into(),
        Style::Block if !text.starts_with([' ', '\n']) => {
            let (header, lines) = text.strip_suffix('\n').map_or(("|-", &**text), |it| ("|+", it));
            let new_line = format!("\n{}", " ".repeat(indent + 2));
            format!("{header}{new_line}{}", lines.replace('\n', &new_line)).into()
        }
        _ => double_quoted(text).into(),
    })
}

/// A text, in quotes unless no reader could take it for anything else.
fn text(text: &str) -> Cow<'_, str> {
    let reserved = ["null", "y", "n"].iter().any(|word| word.eq_ignore_ascii_case(text));
    if text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || "_-./ ".contains(c))
        && !(text.ends_with(' ') || reserved || scalar::boolean(text).is_some())
    {
        return text.into();
    }
    if text.contains(is_special) { double_quoted(text) } else { single_quoted(text) }.into()
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn double_quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if is_special(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Whether a character can be written only as an escape.
fn is_special(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
