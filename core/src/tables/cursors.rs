//! The config diff of a job of many tables, which holds that of each under `bulk.tables`.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::{
    Result,
    config::Node,
    transaction::diff::{FORMAT, LastDiff},
};

/// Where each table's next run starts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursors(BTreeMap<String, Node>);

impl Cursors {
    pub(crate) fn of(diff: &LastDiff) -> Result<Self> {
        if diff.has_cursor() {
            return Err(diff.tree.error(
                "this diff has the cursor of a job of one table; move what is under `in` to \
                 `bulk.tables.TABLE.in`, or name another file",
            ));
        }
        let Some(tables) = diff.tables() else { return Ok(Self::default()) };
        let misshapen = |node: &Node| node.error("expected a mapping such as `TABLE: {in: {...}}`");
        let entry = |(name, cursor): &(Node, Node)| match cursor.get("in").and_then(Node::entries) {
            Some(_) => Ok((name.key().to_owned(), cursor.clone())),
            None => Err(misshapen(cursor)),
        };
        let entries = tables.entries().ok_or_else(|| misshapen(tables))?;
        entries.iter().map(entry).collect::<Result<_>>().map(Self)
    }

    /// The diff that `table` would have as a job by itself.
    pub(crate) fn diff(&self, table: &str) -> Node {
        let Some(cursor) = self.0.get(table) else { return Node::from_json("diff", &json!({})) };
        let key = |name| Node::scalar(name, true, cursor.place());
        let memory = cursor.get("memory").map(Node::to_json);
        let memory = Node::from_json("diff", &json!({ "format": FORMAT, "in": memory }));
        let options = cursor.get("in").map(|options| (key("in"), options.clone()));
        Node::mapping(options.into_iter().chain([(key("bulk"), memory)]).collect(), cursor.place())
    }

    /// Takes the whole `diff` that a transaction of `table` has left.
    pub(crate) fn advance(&mut self, table: &str, diff: &Value) {
        let mut cursor = Map::from_iter([("in".to_owned(), diff["in"].clone())]);
        cursor.extend(diff["bulk"].get("in").map(|memory| ("memory".to_owned(), memory.clone())));
        if cursor.len() == 1 && diff["in"] == json!({}) {
            self.0.remove(table);
        } else {
            self.0.insert(table.into(), Node::from_json("diff", &cursor.into()));
        }
    }

    /// The diff of the whole job, as its file has it.
    pub(crate) fn to_yaml(&self) -> String {
        let empty = json!({ "in": {}, "out": {}, "bulk": { "format": FORMAT, "tables": {} } });
        let empty = Node::from_json("diff", &empty);
        let key = |name: &str| Node::scalar(name, true, empty.place());
        let under = |name, value| Node::mapping(vec![(key(name), value)], empty.place());
        let tables = self.0.iter().map(|(name, cursor)| (key(name), cursor.clone()));
        let tables = Node::mapping(tables.collect(), empty.place());
        empty.merged(&under("bulk", under("tables", tables))).to_yaml()
    }
}
