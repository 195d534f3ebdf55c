//! What the words of a hook say of its effects.

use crate::dialect::Hazards;

/// SQL in lower case. Its quotes and comments are not told from the rest.
pub(super) struct Hook(String);

impl Hook {
    pub fn new(sql: &str) -> Self {
        // With its parenthesis, `replace` is a function and no verb.
        Self(sql.to_lowercase().replace("*/", "*/\n").replace("replace(", "("))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        words(&self.0)
    }

    fn statements(&self) -> impl Iterator<Item = &str> {
        self.0.split(';')
    }

    fn has_any(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| wanted.contains(&word))
    }

    /// Whether it has the name of a table or a routine.
    pub fn names(&self, name: &str) -> bool {
        words(&name.to_lowercase()).all(|word| self.has_any(&[word]))
    }

    /// Whether it has a `COMMIT` of its own.
    pub fn commits(&self) -> bool {
        self.statements().any(|statement| words(statement).next() == Some("commit"))
    }

    /// Whether it has DDL, but for that of temporary tables.
    pub fn defines(&self) -> bool {
        self.starting_with(&["alter", "create", "drop", "rename", "truncate"]).next().is_some()
    }

    /// Its lines that start with one of `verbs`, each to the end of its statement.
    fn starting_with(&self, verbs: &[&str]) -> impl Iterator<Item = &str> {
        let tails = self.statements().flat_map(|statement| {
            let lines = statement.match_indices('\n').map(move |(at, _)| &statement[at..]);
            lines.chain([statement])
        });
        tails.filter(|tail| {
            let mut terms = tail.split_whitespace();
            terms.next().is_some_and(|verb| verbs.contains(&verb))
                && terms.next() != Some("temporary")
        })
    }

    /// Whether it may end the transaction that it runs in.
    pub fn may_commit(&self, transactional_ddl: bool) -> bool {
        self.commits() || !transactional_ddl && (self.defines() || self.has_any(&["call"]))
    }

    /// Whether it does what a rollback would not take back.
    pub fn is_final(&self, transactional_ddl: bool) -> bool {
        self.may_commit(transactional_ddl) || self.has_any(&["setval"])
    }

    /// Whether all that it does ends with its connection.
    pub fn is_local(&self) -> bool {
        self.statements().all(|statement| {
            let mut words = words(statement);
            match (words.next(), words.next()) {
                (None | Some("use"), _) | (Some("create" | "drop"), Some("temporary")) => true,
                (Some("set"), _) => !["global", "persist", "password", "statement"]
                    .iter()
                    .any(|word| statement.contains(word)),
                _ => false,
            }
        })
    }

    /// Whether it changes or removes rows of any table.
    pub fn takes_rows(&self) -> bool {
        self.has_any(&TAKING)
    }

    /// Whether it may write to the table or the view called `name`, and does not just read it.
    pub fn may_write(&self, name: &str) -> bool {
        let verbs = [&TAKING[..], &["insert", "load"]].concat();
        let targets = self.statements().flat_map(|statement| written(statement, &verbs));
        Self(Vec::from_iter(targets).join(" ")).names(name)
    }

    /// Whether it may set off a routine, a trigger or a foreign key.
    pub fn runs_code(&self, hazards: &Hazards) -> bool {
        hazards.routines.iter().any(|name| self.names(name))
            || hazards.triggering.iter().any(|name| self.may_write(name))
    }

    /// The words that follow `TRUNCATE` or `DROP` in its statements.
    pub fn emptied(&self) -> Vec<&str> {
        let objects =
            |it| words(it).skip_while(|word| !["drop", "truncate"].contains(word)).skip(1);
        self.statements().flat_map(objects).collect()
    }

    /// Whether it creates or truncates a table that is read from `source`.
    pub fn starts_afresh(&self, source: &str) -> bool {
        let head = |statement| str::split(statement, '(').next().unwrap_or_default();
        let table = |statement| tables(terms(head(statement))).take(1);
        let mut fresh = self.starting_with(&["create", "truncate"]).flat_map(table);
        fresh.any(|name| Self::new(source).names(name))
    }

    /// The tables whose rows it changes or removes by name, of those that are read from `source`,
    /// which is a table's name or a query.
    pub fn taken(&self, source: &str) -> impl Iterator<Item = &str> {
        let source = Self::new(source);
        let taken = self.statements().flat_map(|statement| tables(written(statement, &TAKING)));
        taken.filter(move |name| source.names(name))
    }

    /// Whether it may change or remove rows that are read from `source`.
    pub fn may_take(&self, source: &str) -> bool {
        self.has_any(&["call"]) || self.taken(source).next().is_some()
    }

    /// Whether it [`may_take`](Self::may_take) rows of `source`, or even reads them.
    pub fn touches(&self, source: &str) -> bool {
        let read = Self::new(source);
        let mut named = self.statements().map(terms).flat_map(tables);
        self.may_take(source) || named.any(|name| read.names(name))
    }
}

/// The verbs that change or remove rows.
const TAKING: [&str; 5] = ["delete", "drop", "replace", "truncate", "update"];

/// The keywords and names of `statement`, each name with its quotes and its schema.
fn terms(statement: &str) -> impl Iterator<Item = &str> {
    statement.split(|c: char| c.is_whitespace() || ",()".contains(c)).flat_map(|term| {
        // What is quoted is no keyword.
        <[_; 2]>::from(term.split_at(term.find(['`', '"']).unwrap_or(term.len())))
    })
}

/// The terms of `statement` from each of `verbs` up to a `SELECT`. What follows that is only read,
/// as in `UPDATE syncs SET id = (SELECT max(id) FROM queue)`.
fn written<'a>(statement: &'a str, verbs: &[&str]) -> impl Iterator<Item = &'a str> {
    let mut is_written = false;
    terms(statement).filter(move |&term| {
        is_written = term != "select" && (is_written || words(term).any(|it| verbs.contains(&it)));
        is_written
    })
}

/// The words of those `terms` that stand where tables do, with their aliases and without schemas.
fn tables<'a>(terms: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut is_in_list = false;
    let names = terms.filter(move |&term| {
        match term {
            "from" | "join" | "replace" | "table" | "truncate" | "update" | "using" => {
                is_in_list = true;
            }
            "group" | "limit" | "on" | "order" | "select" | "set" | "values" | "where" => {
                is_in_list = false;
            }
            "as" | "exists" | "if" | "inner" | "left" | "not" => {}
            _ => return is_in_list,
        }
        false
    });
    names.filter_map(|name| name.rsplit('.').next()).flat_map(words)
}

pub(super) fn words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_takes_rows_only_from_a_table_that_it_names_and_changes() {
        let takes = |hook, source| Hook::new(hook).may_take(source);
        assert!(takes("do 1;update queue set sent = 1", "SELECT * FROM queue WHERE NOT sent"));
        assert!(takes("DELETE FROM`order`", "order"));
        for hook in [
            "DELETE FROM `shop`.`Queue`",
            "CALL mark_sent()",
            "UPDATE LOW_PRIORITY syncs, queue SET sent = 1",
            "TRUNCATE log, queue",
            "DROP TABLE IF EXISTS queue",
            "INSERT INTO log SELECT * FROM queue; DELETE FROM queue",
            "WITH a AS (SELECT 1) DELETE FROM queue",
            "WITH a AS (DELETE FROM shop.queue RETURNING *) INSERT INTO log SELECT * FROM a",
            "-- After the select\nDELETE FROM queue",
        ] {
            assert!(takes(hook, "queue"), "{hook}");
        }
        for hook in [
            "UPDATE syncs SET at = now() WHERE name = 'queue'",
            "INSERT INTO log SELECT count(*) FROM queue",
            "UPDATE syncs SET id = (\n  SELECT max(id) FROM queue)",
            "REPLACE INTO syncs SELECT max(id) FROM queue",
            "INSERT INTO log SELECT REPLACE(note, 'a', 'b') FROM queue",
        ] {
            assert!(!takes(hook, "queue"), "{hook}");
        }
        assert!(!takes("TRUNCATE shop.log", "SELECT * FROM shop.queue"));
    }

    #[test]
    fn a_hook_does_not_write_to_what_it_selects_from() {
        let hook =
            Hook::new("INSERT log SELECT * FROM queue; LOAD DATA INFILE 'a' INTO TABLE`b c`");
        assert!(hook.may_write("log") && hook.may_write("b c") && !hook.may_write("queue"));
    }

    #[test]
    fn a_table_is_created_by_its_own_name_and_not_by_its_sources() {
        let hook = Hook::new("-- A copy.\nCREATE TABLE IF NOT EXISTS work AS SELECT * FROM queue");
        assert!(hook.starts_afresh("work") && !hook.starts_afresh("queue"));
        assert!(Hook::new("TRUNCATE TABLE shop.work").starts_afresh("work"));
    }
}
