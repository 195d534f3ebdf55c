//! Moves staged rows into a table: by inserting them, or by merging them.

use std::collections::BTreeSet;

use bulk_core::Result;

use super::staging::{BLOCK, Rows, Work};
use crate::dialect::TableName;

/// The temporary table in which each row knows which of its key's rows it is.
const ROUNDS: &str = "_bulk_rounds";

impl Work<'_> {
    pub fn insert(&mut self, table: &TableName, rows: &Rows) -> Result<()> {
        let (into, values) = (self.insert_into(table), self.values("_bulk_s").join(", "));
        self.connection.execute(&format!(
            "{into} SELECT {values} FROM {} {}",
            rows.from,
            rows.order_by()
        ))
    }

    /// Applies `rows` to the target in their order, by these `keys` unless the dialect upserts.
    pub fn merge(&mut self, keys: &[String], rows: &Rows) -> Result<()> {
        match self.plan.upsert_clause(self.dialect) {
            Some(clause) => self.upsert(&clause, rows),
            None if self.has_repeats(keys, rows)? => self.merge_in_rounds(keys, rows),
            None => self.merge_at_once(keys, rows),
        }
    }

    fn upsert(&mut self, clause: &str, rows: &Rows) -> Result<()> {
        // Under other names, the incoming columns leave the job's rule no ambiguity.
        let (values, names) = aliased(self.values("_bulk_s"), "_bulk_value");
        let (order, places) = aliased(rows.order.clone(), "_bulk_place");
        self.connection.execute(&format!(
            "{} SELECT {names} FROM (SELECT {values}, {order} FROM {}) AS _bulk_rows \
             ORDER BY {places} {clause}",
            self.insert_into(&self.plan.target),
            rows.from
        ))
    }

    /// Whether two of `rows` have the same key.
    fn has_repeats(&mut self, keys: &[String], rows: &Rows) -> Result<bool> {
        self.analyze(&rows.table, keys, BLOCK)?;
        let (from, key) = (&rows.from, self.staged_key(keys));
        let sql = format!("SELECT 1 FROM {from} GROUP BY {key} HAVING count(*) > 1 LIMIT 1");
        Ok(!self.connection.query(&sql)?.is_empty())
    }

    /// Merges rows whose keys all differ from where they are, with no sort and no copy.
    fn merge_at_once(&mut self, keys: &[String], rows: &Rows) -> Result<()> {
        let (order, places) = aliased(rows.order.clone(), "_bulk_place");
        let values = self.values("_bulk_s").join(", ");
        let incoming = format!("(SELECT {values}, {order} FROM {})", rows.from);
        self.update(keys, &incoming)?;
        self.insert_unmatched(keys, &incoming, &places)
    }

    /// One statement may change a row only once. So round *n* applies each key's *n*th row, and
    /// with no rule to see the others there is one round, of each key's last row.
    fn merge_in_rounds(&mut self, keys: &[String], rows: &Rows) -> Result<()> {
        let has_rule = !self.plan.script.merge_rule.is_empty();
        let direction = if has_rule { "" } else { " DESC" };
        let turns: Vec<_> = rows.order.iter().map(|term| format!("{term}{direction}")).collect();
        let (order, places) = aliased(rows.order.clone(), "_bulk_place");
        self.connection.execute(&format!(
            "CREATE TEMPORARY TABLE {ROUNDS} AS SELECT {}, {order}, \
             row_number() OVER (PARTITION BY {} ORDER BY {}) AS _bulk_round FROM {}",
            self.values("_bulk_s").join(", "),
            self.staged_key(keys),
            turns.join(", "),
            rows.from
        ))?;
        let mut rounds = 1;
        if has_rule {
            rounds = self.connection.count(&format!("SELECT max(_bulk_round) FROM {ROUNDS}"))?;
            self.connection
                .execute(&format!("CREATE INDEX _bulk_by_round ON {ROUNDS} (_bulk_round)"))?;
        }
        self.analyze(&TableName { schema: None, name: ROUNDS.into() }, keys, "_bulk_round")?;

        for round in 1..=rounds {
            let incoming = format!("(SELECT * FROM {ROUNDS} WHERE _bulk_round = {round})");
            self.update(keys, &incoming)?;
            if round == 1 {
                self.insert_unmatched(keys, &incoming, &places)?;
            }
        }
        self.connection.execute(&format!("DROP TABLE {ROUNDS}"))
    }

    fn update(&mut self, keys: &[String], incoming: &str) -> Result<()> {
        let Self { dialect, plan, .. } = *self;
        let (alias, changes) = if plan.script.merge_rule.is_empty() {
            let others = plan.names().filter(|name| keys.iter().all(|key| key != name));
            let others = others.map(|name| dialect.quote(name));
            ("_bulk_s", others.map(|name| format!("{name} = _bulk_s.{name}")).collect())
        } else {
            ("S", plan.script.merge_rule.clone())
        };
        if changes.is_empty() {
            return Ok(());
        }
        self.connection.execute(&format!(
            "UPDATE {} SET {}\n FROM {incoming} AS {alias} WHERE {}",
            dialect.table(&plan.target),
            changes.join("\n, "),
            self.same_key(keys, &dialect.quote(&plan.target.name), alias)
        ))
    }

    fn insert_unmatched(&mut self, keys: &[String], incoming: &str, places: &str) -> Result<()> {
        self.connection.execute(&format!(
            "{} SELECT {} FROM {incoming} AS _bulk_s LEFT JOIN {} AS _bulk_t ON {} \
             WHERE _bulk_t.{} IS NULL ORDER BY {places}",
            self.insert_into(&self.plan.target),
            self.values("_bulk_s").join(", "),
            self.dialect.table(&self.plan.target),
            self.same_key(keys, "_bulk_t", "_bulk_s"),
            self.dialect.quote(&keys[0])
        ))
    }

    /// Has the planner learn the columns that rows are joined and picked by.
    fn analyze(&mut self, table: &TableName, keys: &[String], tag: &str) -> Result<()> {
        let columns = BTreeSet::from_iter(keys.iter().map(String::as_str).chain([tag]));
        self.connection.analyze(table, &Vec::from_iter(columns))
    }

    fn staged_key(&self, keys: &[String]) -> String {
        let columns = keys.iter().map(|key| format!("_bulk_s.{}", self.dialect.quote(key)));
        columns.collect::<Vec<_>>().join(", ")
    }

    fn same_key(&self, keys: &[String], stored: &str, incoming: &str) -> String {
        let keys = keys.iter().map(|key| self.dialect.quote(key));
        keys.map(|key| format!("{stored}.{key} = {incoming}.{key}"))
            .collect::<Vec<_>>()
            .join(" AND ")
    }

    fn insert_into(&self, table: &TableName) -> String {
        let (table, names) = (self.dialect.table(table), self.dialect.list(self.plan.names()));
        format!("INSERT INTO {table} ({names}) {}", self.dialect.features().insert_override)
    }

    /// The loaded columns of the table called `alias`.
    fn values(&self, alias: &str) -> Vec<String> {
        self.plan.names().map(|name| format!("{alias}.{}", self.dialect.quote(name))).collect()
    }
}

/// A select list of `terms` under numbered names, and a list of those names.
fn aliased(terms: Vec<String>, prefix: &str) -> (String, String) {
    let each = terms.iter().enumerate();
    let each = each.map(|(at, term)| (format!("{term} AS {prefix}{at}"), format!("{prefix}{at}")));
    let (selected, names): (Vec<_>, Vec<_>) = each.unzip();
    (selected.join(", "), names.join(", "))
}
