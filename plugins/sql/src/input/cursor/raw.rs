//! A query that has its own condition, with `:COLUMN` for each value of the cursor.

use bulk_core::Result;

use crate::input::InputOptions;

/// `query` with NULL for each placeholder, so that its columns can be looked up.
pub(in crate::input) fn unbound(query: &str, options: &InputOptions) -> Result<String> {
    let names: Vec<_> = options.incremental_columns.iter().map(|name| name.as_str()).collect();
    let mut used = vec![false; names.len()];
    let sql = bind(query, &names, |column| {
        used[column] = true;
        "NULL".into()
    });
    match options.incremental_columns.iter().zip(used).find(|(_, used)| !used) {
        Some((name, _)) => Err(name.error(format_args!("`query` has no `:{}`", name.as_str()))),
        None => Ok(sql),
    }
}

/// `query` with the `literal` of each of `names` for its placeholder, outside quotes and comments.
pub(super) fn bind(
    query: &str,
    names: &[&str],
    mut literal: impl FnMut(usize) -> String,
) -> String {
    const PASSED: [(&str, &str); 6] =
        [("'", "'"), ("\"", "\""), ("`", "`"), ("--", "\n"), ("/*", "*/"), ("::", "")];
    let (mut sql, mut rest) = (String::new(), query);
    while let Some(first) = rest.chars().next() {
        let is_placeholder = |name: &str| {
            let after = rest.strip_prefix(':').and_then(|rest| rest.strip_prefix(name));
            after.is_some_and(|after| !after.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        let named = (0..names.len()).filter(|&column| is_placeholder(names[column]));
        if let Some(column) = named.max_by_key(|&column| names[column].len()) {
            sql += &literal(column);
            rest = &rest[1 + names[column].len()..];
            continue;
        }
        let passed = PASSED.iter().find_map(|(open, close)| {
            let inside = rest.strip_prefix(open)?.find(close)?;
            Some(open.len() + inside + close.len())
        });
        let (text, after) = rest.split_at(passed.unwrap_or(first.len_utf8()));
        sql += text;
        rest = after;
    }
    sql
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_whole_names_outside_quotes_casts_and_comments() {
        let query =
            "select ':id', x::date -- it's :id\n where (id,p,d) > (:id,:id_part,:date::date)";
        assert_eq!(
            bind(query, &["id", "id_part", "date"], |column| column.to_string()),
            "select ':id', x::date -- it's :id\n where (id,p,d) > (0,1,2::date)"
        );
    }
}
