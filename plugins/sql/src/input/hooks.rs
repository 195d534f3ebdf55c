//! What the words of a hook say of its effects.

/// Whether `hook` does what a rollback would not take back.
pub(super) fn is_final(hook: &str, transactional_ddl: bool) -> bool {
    let hook = hook.to_ascii_uppercase().replace("*/", "*/\n");
    let commits = hook.split(';').any(|it| matches!(words(it).next(), Some("COMMIT")));
    let defines = hook.split([';', '\n']).any(|statement| {
        let mut words = statement.split_whitespace();
        let verb = words.next().unwrap_or_default();
        ["ALTER", "CREATE", "DROP", "RENAME", "TRUNCATE"].contains(&verb)
            && words.next() != Some("TEMPORARY")
    });
    let calls = words(&hook).any(|word| word == "CALL");
    commits || words(&hook).any(|word| word == "SETVAL") || (defines || calls) && !transactional_ddl
}

/// Whether all that `hook` does ends with its connection.
pub(super) fn is_local(hook: &str) -> bool {
    hook.to_ascii_uppercase().split(';').all(|statement| {
        let mut words = words(statement);
        match (words.next(), words.next()) {
            (None | Some("USE"), _) | (Some("CREATE" | "DROP"), Some("TEMPORARY")) => true,
            (Some("SET"), _) => !["GLOBAL", "PERSIST", "PASSWORD", "STATEMENT"]
                .iter()
                .any(|word| statement.contains(word)),
            _ => false,
        }
    })
}

/// Whether `hook` may change rows that are read from `source`, which is a table's name or a query.
pub(super) fn may_change(hook: &str, source: &str) -> bool {
    const BEFORE_TABLE: [&str; 4] = ["from", "ignore", "join", "update"];
    let (hook, source) = (hook.to_lowercase(), source.to_lowercase());
    let is_read = |name: &str| words(&source).any(|word| word == name);
    let terms: Vec<_> = hook.split_whitespace().collect();
    let mut tables = terms
        .windows(2)
        .filter(|pair| words(pair[0]).last().is_some_and(|word| BEFORE_TABLE.contains(&word)));
    words(&hook).any(|word| word == "call") || tables.any(|pair| words(pair[1]).any(is_read))
}

/// Whether a statement of `hook` [`may_change`] the rows of `table`, and does more than read them.
pub(super) fn may_take(hook: &str, table: &str) -> bool {
    hook.to_lowercase().split(';').any(|statement| {
        let writes = words(statement).any(|word| ["call", "delete", "update"].contains(&word));
        // A subquery only reads, as in `UPDATE syncs SET id = (SELECT max(id) FROM queue)`.
        let outer = match words(statement).next() {
            Some("with") => statement,
            _ => statement.split("(select").next().unwrap_or(statement),
        };
        writes && may_change(outer, table)
    })
}

fn words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_claims_rows_only_if_it_names_their_table() {
        assert!(may_change("DELETE FROM `shop`.`Queue`", "queue"));
        assert!(may_change("do 1;update queue set sent = 1", "SELECT * FROM queue WHERE NOT sent"));
        assert!(may_change("CALL mark_sent()", "queue"));
        assert!(!may_change("UPDATE syncs SET at = now() WHERE name = 'queue'", "queue"));
    }

    #[test]
    fn a_hook_that_only_reads_a_table_takes_nothing_from_it() {
        assert!(may_take("INSERT INTO log SELECT * FROM queue; DELETE FROM queue", "queue"));
        assert!(may_take("WITH a AS (SELECT 1) DELETE FROM queue", "queue"));
        assert!(!may_take("INSERT INTO log SELECT count(*) FROM queue", "queue"));
        assert!(!may_take("UPDATE syncs SET id = (SELECT max(id) FROM queue)", "queue"));
    }
}
