//! What is particular to SQLite, and its output put through the crash suites.

use bulk_tests::{Destination, Effect, Kind, Sandbox, Scenario, crash};

use super::{Database, sqlite_sql};

#[test]
fn values_are_stored_as_sqlite_expects_them() {
    let db = Database::sqlite();
    let rows = "true,NaN,2024-01-02 03:04:05.0 +0900,1.50\nfalse,-Infinity,0001-01-01 00:00:00.000000001 +0000,\n";
    db.write("in/a.csv", rows);
    db.load_job("ok: boolean, d: double, at: timestamp, price: decimal", "table: t, mode: insert");
    db.bulk("run job.yml").exits(0);
    assert_eq!(
        db.sql("SELECT * FROM t; SELECT date(at) FROM t WHERE ok"),
        "1|NaN|2024-01-01 18:04:05|1.50 0|-inf|0001-01-01 00:00:00.000000001|NULL 2024-01-01"
    );
    assert_eq!(db.dump("table: t, select: 'ok, d, price'", ""), "true,NaN,1.50 false,-Infinity,");
}

#[test]
fn a_column_with_no_type_keeps_that_of_each_value() {
    let db = Database::sqlite();
    db.sql("CREATE TABLE t (id, v)");
    db.load("1,007\n", "table: t, mode: insert").exits(0);
    assert_eq!(db.sql("SELECT typeof(id), v FROM t"), "integer|007");
    db.sql("INSERT INTO t VALUES (2.5, 8)");
    db.copy("query: 'SELECT *, count(*) OVER () AS n FROM t'", "table: u, mode: insert", "")
        .exits(0);
    assert_eq!(db.sql("SELECT *, typeof(v) FROM u"), "1.0|007|2|text 2.5|8|2|text");
}

#[test]
fn text_that_sqlite_would_change_is_a_bad_value() {
    let db = Database::sqlite();
    for (ty, fits, changes) in [
        ("STRING", "7", "007"),
        ("NUMERIC", "0.10", "0.12345678901234567890"),
        ("DECIMAL(30,2)", "9007199254740993", "90071992547409930000.25"),
        ("JSON", "[1.5]", "12345678901234567890123"),
    ] {
        db.sql(&format!("DROP TABLE IF EXISTS t; CREATE TABLE t (id INT, v {ty})"));
        db.load(&format!("1,{fits}\n2,{changes}\n"), "table: t, mode: insert")
            .exits(65)
            .says("line 2");
    }
}

#[test]
fn a_value_that_breaks_its_columns_promise_names_the_way_out() {
    let db = Database::sqlite();
    db.sql(
        "CREATE TABLE t (n INT, at DATETIME); INSERT INTO t VALUES (1, '2024-01-02T03:04+09:00')",
    );
    db.sql("INSERT INTO t VALUES ('', 1700000000), ('many', NULL)");
    for (select, row) in [("n", "row 3"), ("at", "row 2")] {
        db.job(&db.section(&format!("table: t, select: {select}")), "{type: stdout}");
        db.bulk("run job.yml").exits(65).says(row).says("value_type: string");
    }
    assert_eq!(db.dump("table: t, where: n = 1", ""), "1,2024-01-01 18:04:00.000000 +0000");
    assert_eq!(
        db.dump("table: t, select: n, column_options: {n: {value_type: string}}", ""),
        "1  many"
    );
}

#[test]
fn a_large_table_copies_within_its_file() {
    let db = Database::sqlite();
    db.sql(
        "CREATE TABLE t AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT 40) \
         SELECT id, hex(zeroblob(500000)) AS v FROM n",
    );
    db.copy("table: t", "table: u, mode: insert_direct, busy_timeout: 1s", "").exits(0);
    assert_eq!(db.sql("SELECT count(*), sum(length(v)) FROM u"), "40|40000000");
}

#[test]
fn a_file_that_is_missing_locked_or_no_database_is_named() {
    let db = Database::sqlite();
    db.job(&db.section("table: t"), "{type: stdout}");
    db.bulk("run job.yml").exits(78).says("cases.db");
    db.load("1,a\n", "table: t, mode: merge").exits(78).says("merge_keys");
    assert!(!db.path("cases.db").exists());

    let other = rusqlite::Connection::open(db.path("cases.db")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE; CREATE TABLE other (n)").unwrap();
    db.load("1,a\n", "table: t, mode: insert, busy_timeout: 10ms").exits(75).says("locked");
    drop(other);
    db.write("cases.db", "id,v\n".repeat(100));
    db.load("1,a\n", "table: t, mode: insert").exits(78).says("cases.db");
}

/// A table that is loaded in a mode.
#[derive(Debug)]
struct Table(&'static str);

impl Table {
    fn names(sandbox: &Sandbox) -> Vec<String> {
        let exists = sandbox.path("cases.db").exists();
        let names = "SELECT name FROM sqlite_schema WHERE type = 'table'";
        let names = if exists { sqlite_sql(sandbox, names) } else { String::new() };
        names.lines().map(str::to_owned).collect()
    }
}

impl Destination for Table {
    fn section(&self) -> String {
        // A row that is merged twice shows.
        let merge = "merge_keys: [id], merge_rule: [note = 'twice']";
        format!("{{type: sqlite, path: cases.db, table: t, mode: {}, {merge}}}", self.0)
    }

    fn appends(&self) -> bool {
        ["insert", "merge"].contains(&self.0)
    }

    fn publishes_at_once(&self) -> bool {
        true
    }

    fn ids(&self, sandbox: &Sandbox) -> Vec<u64> {
        if !Self::names(sandbox).contains(&"t".into()) {
            return Vec::new();
        }
        let rows = sqlite_sql(sandbox, "PRAGMA integrity_check; SELECT id, note FROM t");
        let id = |row: &str| row.strip_suffix("|kept")?.parse().ok();
        let ids = rows.strip_prefix("ok\n").and_then(|rows| rows.lines().map(id).collect());
        ids.unwrap_or_else(|| panic!("the table is broken: {rows}"))
    }

    fn leftovers(&self, sandbox: &Sandbox) -> Vec<String> {
        let tables =
            Self::names(sandbox).into_iter().filter(|it| it != "t" && it != "_bulk_commits");
        tables.chain(sandbox.names("").into_iter().filter(|name| name.starts_with('.'))).collect()
    }
}

/// A job with `-c`, which loads a table that the night before has made.
fn nightly(table: &Table) -> Scenario<'_> {
    Scenario { diff: true, second_night: true, ..Scenario::new(table) }
}

/// The first run of a job with `-r`.
fn resumable(table: &Table) -> Scenario<'_> {
    Scenario { state: true, ..Scenario::new(table) }
}

/// Between two syncs, a kill leaves nothing but a transaction for SQLite to roll back.
fn kill_at_every_sync(scenario: Scenario<'_>) {
    crash::each(Effect::Kill.at_each(&[Kind::Sync]), |fault| {
        let night = scenario.begin();
        let (_, trace) = night.take("run", Some(fault));
        let journal = night.files("state").remove(".bulk-diff.yml.journal");
        let is_over = scenario.diff && journal.is_none_or(|it| it.is_empty()) && night.is_loaded();
        if is_over && scenario.destination.section().contains("replace") {
            // A rerun would find no new file, and refuse to empty the table.
            night.check_loaded();
        } else {
            night.recover();
        }
        trace.struck().is_some()
    });
}

#[test]
fn a_kill_at_any_call_is_settled_by_cleanup() {
    crash::clean_up_after_every_kill(resumable(&Table("insert")));
}

#[test]
fn a_power_cut_at_any_call_loses_and_repeats_nothing() {
    crash::cut_power_at_every_call(Scenario { diff: true, ..resumable(&Table("insert")) });
}

/// Makes a test of kills for each mode.
macro_rules! killed_in {
    ($($mode:ident),+) => {
        mod kills_lose_and_repeat_nothing {
            use super::*;

            $(
                #[test]
                fn $mode() {
                    let table = &Table(stringify!($mode));
                    kill_at_every_sync(nightly(table));
                    kill_at_every_sync(resumable(table));
                    let stateless = Scenario { diff: false, rows: 400, ..nightly(table) };
                    crash::kill_at_random_moments(stateless, 2024, 10);
                }
            )+
        }
    };
}

killed_in!(insert, truncate_insert, replace, merge);
