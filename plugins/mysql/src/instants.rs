//! Exact instants from a session that stays in its own zone, which the job's SQL counts on.
//!
//! A `TIMESTAMP` is sent, and compared with a literal, as a wall clock. Where clocks go back, that
//! stands for two instants, which only `UNIX_TIMESTAMP` tells apart. So in a zone whose offset
//! changes, each such column of a query is given a twin that has its time in UTC.

use bulk_core::{Error, ErrorKind, Result};
use bulk_plugin_sql::dialect::TableName;

use crate::{catalogue, qualified, quote, string, wire::Wire};

/// The error for what cannot be read exactly in the session's zone.
pub(crate) fn inexact(why: impl std::fmt::Display) -> Error {
    Error::config(format_args!(
        "{why}; give the session a zone with one offset, as in `options: {{sessionVariables: \
         \"time_zone='+00:00'\"}}`. The job's SQL then goes by that zone, and so do DATETIME \
         columns unless `source_timezone` is set"
    ))
}

/// `sql` with a twin after its columns for each of those at `positions`.
///
/// MariaDB computes with instants. MySQL keeps only the wall clock of what passes through an
/// expression, a view or a derived table, so there the twin of that is NULL in the hour that repeats.
pub(crate) fn with_twins(
    wire: &mut Wire,
    sql: &str,
    positions: &[usize],
    is_mariadb: bool,
) -> Result<String> {
    let columns = wire.columns(sql)?;
    let instants = || positions.iter().filter_map(|&at| columns.get(at));
    let words = outer_words(sql);
    let find = |wanted| words.iter().find(|(_, word)| word.eq_ignore_ascii_case(wanted));

    let mut beside = None;
    if let Some(&(at, _)) = find("FROM")
        && instants().all(|it| !it.table_ref().is_empty() && !it.org_name_ref().is_empty())
    {
        let mut twins = String::new();
        for column in instants() {
            let (alias, name) = (column.table_str(), column.org_name_str());
            let table = TableName::new(column.schema_str(), column.org_table_str());
            let is_exact = is_mariadb
                || names(sql, &table, &alias)
                    && catalogue::table(wire, &table)?.is_some_and(|table| !table.is_view);
            twins += &twin(&format!("{}.{}", quote(&alias), quote(&name)), is_exact);
        }
        beside = Some(format!("{}{twins} {}", &sql[..at], &sql[at..]));
    }
    // A derived table does not keep its order.
    let around = find("ORDER").is_none().then(|| {
        let twins: String = instants().map(|it| twin(&quote(&it.name_str()), is_mariadb)).collect();
        format!("SELECT _bulk_query.*{twins} FROM ({sql}\n) AS _bulk_query")
    });
    for candidate in beside.into_iter().chain(around) {
        match wire.columns(&candidate) {
            Err(error) if error.kind() != ErrorKind::Config => return Err(error),
            Err(_) => {}
            Ok(_) => return Ok(candidate),
        }
    }
    Err(inexact(
        "the query computes a TIMESTAMP and has an order or a form that hides which instant it is \
         when the server's clocks go back",
    ))
}

/// Whether `alias` surely is `table` itself in `sql`. The server says the same of a derived table.
fn names(sql: &str, table: &TableName, alias: &str) -> bool {
    let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
    let dotted = format!("{}.{}", table.schema.as_deref().unwrap_or_default(), table.name);
    let spellings = [qualified(table), quote(&table.name), dotted, table.name.clone()];
    let words = outer_words(sql);
    let mut sources = words.iter().filter(|(_, word)| is(word, "FROM") || is(word, "JOIN"));
    let is_named = sources.any(|(at, word)| {
        let source = sql[at + word.len()..].trim_start();
        let rests = spellings.iter().filter_map(|it| source.strip_prefix(it.as_str()));
        rests.filter(|rest| !rest.starts_with(is_letter)).any(|rest| {
            let next = rest.split_whitespace().find(|word| !is(word, "AS"));
            alias == table.name || next.is_some_and(|it| it.trim_matches(['`', ',']) == alias)
        })
    });
    is_named && words.first().is_some_and(|(_, word)| is(word, "SELECT"))
}

fn twin(column: &str, is_exact: bool) -> String {
    let seconds = format!("UNIX_TIMESTAMP({column})");
    let known =
        if is_exact { seconds } else { format!("IF({}, NULL, {seconds})", repeats(&seconds)) };
    format!(", TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {known} SECOND")
}

/// The condition that another instant has the same wall clock as these `seconds` since 1970.
fn repeats(seconds: &str) -> String {
    let wall = |shift: i32| format!("CONCAT(FROM_UNIXTIME({seconds} + {shift}))");
    format!("{} IN ({})", wall(0), [-7200, -3600, -1800, 1800, 3600, 7200].map(wall).join(", "))
}

/// The wall clock of a time in UTC.
pub(crate) fn literal(utc: &str) -> String {
    format!("CONVERT_TZ({}, '+00:00', @@time_zone)", string(utc))
}

/// Fails if a cursor at this time in UTC would be compared with wall clocks that stand for two
/// instants: as a query's [`literal`], or with what MySQL keeps of the rows of a view.
pub(crate) fn check_cursor(
    wire: &mut Wire,
    utc: &str,
    table: Option<&TableName>,
    is_mariadb: bool,
) -> Result<()> {
    if table.is_some() && is_mariadb
        || wire.row(&format!("SELECT {}", repeats(&seconds(utc))))? != ["1"]
    {
        return Ok(());
    }
    let source = match table {
        None => "`query`".into(),
        Some(name) if catalogue::table(wire, name)?.is_some_and(|it| it.is_view) => {
            format!("the view {name}")
        }
        Some(_) => return Ok(()),
    };
    Err(inexact(format_args!(
        "the cursor, {utc} UTC, is in the hour that repeats when the server's clocks go back, so \
         {source} cannot compare with it"
    )))
}

/// The condition that `column` stands to a time in UTC as `operator` says. An index serves the
/// first half, which leaves room for any change of clocks.
pub(crate) fn compare(column: &str, operator: &str, utc: &str) -> String {
    let room = if operator.starts_with('>') { '-' } else { '+' };
    // No `TIMESTAMP` is outside these years, and arithmetic fails at the ends of the calendar.
    let near = literal(utc.clamp("1900-01-01 00:00:00", "2200-01-01 00:00:00"));
    format!(
        "({column} {operator} {near} {room} INTERVAL 3 HOUR \
         AND COALESCE(UNIX_TIMESTAMP({column}), 0) {operator} {})",
        seconds(utc)
    )
}

/// The seconds since 1970 of a time in UTC.
fn seconds(utc: &str) -> String {
    format!("TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {}) * 0.000001", string(utc))
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || "_$.@".contains(c)
}

/// The words of `sql` that are outside parentheses, quotes and comments, and where each starts.
fn outer_words(sql: &str) -> Vec<(usize, &str)> {
    let (mut words, mut depth, mut rest) = (Vec::new(), 0, sql);
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest.find(end).map(|at| at + end.len());
        let is_dashes =
            rest.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_whitespace));
        let length = match first {
            '\'' | '"' | '`' => {
                let mut is_escaped = false;
                let closes = |c| {
                    let closes = c == first && !is_escaped;
                    is_escaped = c == '\\' && first != '`' && !is_escaped;
                    closes
                };
                rest[1..].find(closes).map(|at| at + 2)
            }
            _ if first == '#' || is_dashes => through("\n"),
            _ if rest.starts_with("/*") => through("*/"),
            _ if is_letter(first) => rest.find(|c| !is_letter(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        depth += i32::from(first == '(') - i32::from(first == ')');
        if depth == 0 && is_letter(first) {
            words.push((sql.len() - rest.len(), token));
        }
        rest = after;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clauses_are_found_outside_parentheses_quotes_and_comments() {
        let sql = "SELECT 'a\\' from''é', `b\\`, t.from, 1--2, f(x from y) /* from */ # from\n\
                   -- from\nFROM t";
        let words: Vec<_> = outer_words(sql).into_iter().map(|(_, word)| word).collect();
        assert_eq!(words, ["SELECT", "t.from", "1", "2", "f", "FROM", "t"]);
    }

    #[test]
    fn a_derived_table_is_not_taken_for_the_table_that_it_reads() {
        let is_table = |sql, alias| names(sql, &TableName::new("d", "t"), alias);
        assert!(is_table("SELECT * FROM `d`.`t` WHERE a", "t"));
        assert!(is_table("select * from u join t as x on a", "x"));
        assert!(!is_table("SELECT * FROM (SELECT * FROM t) t", "t"));
        assert!(!is_table("SELECT * FROM t JOIN (SELECT * FROM t) x", "x"));
        assert!(!is_table("WITH t AS (SELECT * FROM d.t) SELECT * FROM t", "t"));
    }
}
