//! Makes one table's job of a job that has many.

use std::fmt::Write;

use super::Selection;
use crate::{JobFile, Result, config::Node};

const PLACEHOLDER: &str = "{table}";

/// The options of an output that say where its files go.
pub(super) const PATHS: [&str; 2] = ["path", "path_prefix"];

/// The job of the table called `name`.
pub(super) fn job_of(file: &JobFile, selection: &Selection, name: &str) -> Result<JobFile> {
    let mut root = file.root().clone();
    for (key, options) in selection.overrides(name) {
        root = with(&root, key, overridden(root.get(key), options));
    }
    if let Some(input) = root.get("in") {
        let table = Node::scalar(name, true, selection.node.place());
        root = with(&root, "in", with(&without(input, "tables"), "table", table));
    }
    if let Some(output) = root.get("out").filter(|output| output.entries().is_some()) {
        root = with(&root, "out", filled(output, name)?);
    }
    JobFile::from_tree(root)
}

/// Mappings merge by key. Any other value, a list too, is replaced whole.
fn overridden(old: Option<&Node>, new: &Node) -> Node {
    let (Some(old), Some(entries)) = (old.filter(|old| old.entries().is_some()), new.entries())
    else {
        return new.clone();
    };
    entries.iter().fold(old.clone(), |merged, (key, value)| {
        set(&merged, key, overridden(old.get(key.key()), value))
    })
}

fn with(mapping: &Node, key: &str, value: Node) -> Node {
    set(mapping, &Node::scalar(key, true, value.place()), value)
}

fn set(mapping: &Node, key: &Node, value: Node) -> Node {
    let mut entries = mapping.entries().unwrap_or_default().to_vec();
    match entries.iter_mut().find(|(old, _)| old.key() == key.key()) {
        Some((_, old)) => *old = value,
        None => entries.push((key.clone(), value)),
    }
    Node::mapping(entries, mapping.place())
}

fn without(mapping: &Node, key: &str) -> Node {
    let entries = mapping.entries().unwrap_or_default().iter();
    Node::mapping(entries.filter(|(it, _)| it.key() != key).cloned().collect(), mapping.place())
}

/// `output`, with `name` for each placeholder. In SQL, a command or a URL it would not stay a name.
fn filled(output: &Node, name: &str) -> Result<Node> {
    let fill = |(key, value): &(Node, Node)| {
        if value.entries().is_some_and(|it| it.len() == 1)
            && value.get("table").is_some_and(Node::is_null)
        {
            return Err(value.error("put `{table}` in quotes, or YAML reads it as a mapping"));
        }
        let Some(text) = value.text().filter(|text| text.contains(PLACEHOLDER)) else {
            return Ok((key.clone(), value.clone()));
        };
        let text = match key.key() {
            "table" => text.replace(PLACEHOLDER, name),
            option if PATHS.contains(&option) => text.replace(PLACEHOLDER, &file_name(name)),
            _ => {
                let message = "`{table}` stands only in `table`, `path` and `path_prefix`; set this \
                               option for each table, in its entry of `tables`";
                return Err(key.error(message));
            }
        };
        Ok((key.clone(), Node::scalar(&text, true, value.place())))
    };
    let entries = output.entries().unwrap_or_default().iter().map(fill);
    Ok(Node::mapping(entries.collect::<Result<_>>()?, output.place()))
}

/// A name as one plain part of a path, which no other name has.
fn file_name(name: &str) -> String {
    let mut spelled = String::new();
    for c in name.chars() {
        let leads_elsewhere = spelled.is_empty() && matches!(c, '.' | '~');
        if leads_elsewhere || matches!(c, '/' | '\\' | '%') || c.is_ascii_control() {
            let _ = write!(spelled, "%{:02X}", u32::from(c));
        } else {
            spelled.push(c);
        }
    }
    if spelled.is_empty() { "%".into() } else { spelled }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn job(text: &str, name: &str) -> Result<serde_json::Value> {
        let file = JobFile::parse("job.yml", text)?;
        let selection = file.root().get("in").unwrap().get("tables").unwrap().load()?;
        Ok(job_of(&file, &selection, name)?.root().to_json())
    }

    #[test]
    fn a_name_stays_one_part_of_a_path() {
        let names = ["../x", "..", "a/b", "a%2Fb", "~", "", "a.b \"c\"\n", "注文"];
        let spelled = ["%2E.%2Fx", "%2E.", "a%2Fb", "a%252Fb", "%7E", "%", "a.b \"c\"%0A", "注文"];
        assert_eq!(names.map(file_name), spelled);
    }

    #[test]
    fn later_entries_win_and_lists_are_replaced_whole() {
        let text = "
            in: {by: [a, b], deep: {x: 1, y: 1}, tables: [
                {table: '*', in: {by: [c], deep: {y: 2}}}, {table: '7', in: {deep: {y: 3}}},
                {table: other, out: {table: never}}]}
            out: {table: 'raw_{table}'}";
        let expected = json!({
            "in": {"by": ["c"], "deep": {"x": 1, "y": 3}, "table": "7"},
            "out": {"table": "raw_7"},
        });
        assert_eq!(job(text, "7"), Ok(expected));
    }

    #[test]
    fn a_name_never_reaches_sql() {
        let error = job("{in: {tables: [a]}, out: {after_load: 'ANALYZE {table}'}}", "a");
        assert!(error.unwrap_err().message().contains("stands only in"));
    }
}
