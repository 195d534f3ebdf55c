//! Many tables in one job.

mod crashes;
mod keys;
mod servers;

use bulk_tests::Outcome;
use serde_json::json;

use super::{Database, for_databases};

for_databases!(
    a_pattern_takes_tables_and_only_a_name_takes_a_view,
    each_table_has_its_own_cursor_and_keeps_it_when_it_fails,
    a_new_table_keeps_its_key_and_not_null_and_goes_on_numbering,
    a_new_table_is_merged_on_the_key_of_its_source,
    odd_names_stay_names,
);

const FILES: &str = "{type: file, path_prefix: 'out/{table}', sequence_format: '', file_ext: .csv, \
                     formatter: {type: csv, header_line: false, newline: LF}}";

impl Database {
    /// Runs a job from this database to `target`, with `{table}` as each table's name there.
    fn copy_to(&self, target: &Self, input: &str, output: &str, flags: &str) -> Outcome {
        self.job(&self.section(input), &target.section(&format!("table: '{{table}}', {output}")));
        self.bulk(&format!("run job.yml {flags}"))
    }

    /// Creates tables of an `id` and a `v`, each with one row.
    fn with_tables(&self, names: &[&str]) -> &Self {
        for name in names.iter().map(|name| name.replace('"', "\"\"")) {
            self.sql(&format!(
                "CREATE TABLE \"{name}\" (id INTEGER PRIMARY KEY, v VARCHAR(9)); \
                 INSERT INTO \"{name}\" VALUES (1, '7')"
            ));
        }
        self
    }
}

fn a_pattern_takes_tables_and_only_a_name_takes_a_view(db: &Database) {
    let target = Database::sqlite();
    db.with_tables(&["a", "audit_1", "b", "_bulk_commits"]).sql("CREATE VIEW v AS SELECT * FROM a");
    db.copy_to(&target, "tables: ['*', '!audit_*']", "mode: insert", "")
        .exits(0)
        .says("a: 1 row\n")
        .says("Committed 2 rows in 2 tables");
    assert_eq!(target.tables(), "a b");
    db.copy_to(&target, "tables: [v, missing]", "mode: insert", "")
        .exits(78)
        .says("there is no table \"missing\"")
        .says("1 of 2 tables failed");
    assert_eq!(target.sql("SELECT * FROM v"), "1|7");
    db.copy_to(&target, "tables: ['x*']", "mode: insert", "")
        .exits(78)
        .says("selects none of the 3");
}

fn each_table_has_its_own_cursor_and_keeps_it_when_it_fails(db: &Database) {
    let target = Database::sqlite();
    db.with_tables(&["a", "b", "c"]);
    target.sql("CREATE TABLE b (id INT, v TEXT CHECK (v <> 'bad'))");
    let input = "lookback: 0, incremental: true, tables: ['*', {table: c, \
                 in: {incremental: false, lookback: null}, out: {mode: replace, table: whole}}]";
    let run = || db.copy_to(&target, input, "mode: insert", "-c diff.yml --report report.json");
    let cursor = |table: &str| db.value("diff.yml")["bulk"]["tables"][table]["in"].clone();
    run().exits(0);
    db.sql(
        "INSERT INTO a VALUES (2, 'x'); INSERT INTO b VALUES (2, 'bad'); UPDATE c SET v = 'new'",
    );

    run().exits(65).says("1 of 3 tables failed: \"b\"");
    let cursors = json!([{"last_record": [2]}, {"last_record": [1]}, null]);
    assert_eq!(json!(["a", "b", "c"].map(cursor)), cursors);
    let report = db.value("report.json");
    let each = report["tables"].as_array().unwrap().iter();
    let each: Vec<_> =
        each.map(|it| [&it["table"], &it["status"], &it["rows"]["loaded"]]).collect();
    assert_eq!(
        json!(each),
        json!([["a", "committed", 1], ["b", "failed", 0], ["c", "committed", 1]])
    );
    assert_eq!(json!([report["status"], report["rows"]["loaded"]]), json!(["failed", 2]));

    db.sql("UPDATE b SET v = 'good' WHERE id = 2; UPDATE c SET v = 'newer'");
    run().exits(0);
    let rows = target.sql("SELECT * FROM a; SELECT * FROM b; SELECT * FROM whole");
    assert_eq!(rows, "1|7 2|x 1|7 2|good 1|newer");
    assert!(!db.path(".bulk-diff.yml.journal").exists());
}

fn a_new_table_keeps_its_key_and_not_null_and_goes_on_numbering(db: &Database) {
    let key = db.pick("INTEGER", "serial", "INT AUTO_INCREMENT");
    db.sql(&format!(
        "CREATE TABLE t (id {key} PRIMARY KEY, n INT NOT NULL DEFAULT 3, v VARCHAR(9), \
         twice INT GENERATED ALWAYS AS (2 * n) STORED); CREATE INDEX by_n ON t (n); \
         INSERT INTO t (id, n) VALUES (0, 1), (41, 2); UPDATE t SET id = 0 WHERE n = 1"
    ));
    for _ in 0..2 {
        db.copy("tables: [t]", "table: 'new_{table}', mode: replace", "")
            .exits(0)
            .says("t: 2 rows; not copied: 1 index, 1 default, 1 generated column");
    }
    db.sql("INSERT INTO new_t (n) VALUES (5)");
    assert_eq!(db.sql("SELECT * FROM new_t ORDER BY id"), "0|1|NULL 41|2|NULL 42|5|NULL");
    db.copy("tables: [t]", "table: 'new_{table}', mode: insert", "").exits(65);
    db.copy("query: 'SELECT 9 AS id, NULLIF(n, n) AS n FROM t'", "table: new_t, mode: insert", "")
        .exits(65)
        .says("NOT NULL");
}

fn a_new_table_is_merged_on_the_key_of_its_source(db: &Database) {
    let source = Database::sqlite();
    source.sql("CREATE TABLE t (v TEXT, b TEXT, a INT, PRIMARY KEY (a, b))");
    source.sql("INSERT INTO t VALUES ('old', 'k', 1), ('other', 'K', 1)");
    source.copy_to(db, "tables: ['*']", "mode: merge", "").exits(0);
    source.sql("UPDATE t SET v = 'new' WHERE b = 'k'");
    source.copy_to(db, "tables: ['*']", "mode: merge", "").exits(0);
    assert_eq!(db.sql("SELECT * FROM t ORDER BY v"), "new|k|1 other|K|1");
}

fn odd_names_stay_names(db: &Database) {
    let names = ["../up", "..", "a/b", "it's \"so\" `x`", "null", "{table}", "注文"];
    db.with_tables(&names).job(&db.section("tables: ['*'], incremental: true, lookback: 0"), FILES);
    db.bulk("run job.yml -c diff.yml").exits(0);
    let files = ["%2E.%2Fup", "%2E.", "a%2Fb", "it's \"so\" `x`", "null", "{table}", "注文"];
    let files = files.map(|name| (format!("{name}.csv"), b"1,7\n".to_vec()));
    assert_eq!(db.files("out"), files.into());
    let cursors = &db.value("diff.yml")["bulk"]["tables"];
    assert!(names.iter().all(|name| cursors[name]["in"]["last_record"] == json!([1])), "{cursors}");

    db.copy("tables: ['*']", "table: 'x{table}', mode: insert", "").exits(0).says("in 7 tables");
    assert_eq!(db.sql("SELECT * FROM \"x../up\"; SELECT * FROM \"x注文\""), "1|7 1|7");
}

#[test]
fn tables_that_would_overwrite_each_other_stop_the_job_first() {
    let db = Database::sqlite();
    db.with_tables(&["a", "b"]).job(&db.section("tables: ['*']"), &FILES.replace("{table}", "all"));
    db.bulk("run job.yml").exits(78).says("\"a\" and \"b\" would go to the same place");
    db.copy("tables: [a, b]", "table: both, mode: replace", "").exits(78).says("the same place");
    db.copy("tables: [a, b]", "table: {table}, mode: replace", "").exits(78).says("in quotes");
    assert_eq!((db.tables(), db.names("out")), ("a b".into(), vec![]));

    db.sql("UPDATE b SET id = 2");
    db.copy("tables: [a, b]", "table: both, mode: insert", "").exits(0);
    assert_eq!(db.sql("SELECT id FROM both"), "1 2");
}

#[test]
fn the_rejects_of_all_tables_share_a_file() {
    let (db, target) = (Database::sqlite(), Database::sqlite());
    db.with_tables(&["a", "b"]).sql("INSERT INTO a VALUES (2, 'x'); INSERT INTO b VALUES (2, 'y')");
    target.sql("CREATE TABLE a (id INT, v INT); CREATE TABLE b (id INT, v INT)");
    for _ in 0..2 {
        db.copy_to(
            &target,
            "tables: ['*']",
            "mode: replace",
            "--max-rejects 1 --rejects bad.jsonl",
        )
        .exits(0)
        .says("b: 1 row, 1 rejected");
        let source =
            |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["file"].clone();
        let text = db.read("bad.jsonl");
        assert_eq!(Vec::from_iter(text.lines().map(source)), ["table \"a\"", "table \"b\""]);
    }
}

#[test]
fn a_rerun_after_a_failure_adds_no_table_twice() {
    for flags in ["-c diff.yml", "-r state.yml", "-c diff.yml -r state.yml"] {
        let (db, target) = (Database::sqlite(), Database::sqlite());
        db.with_tables(&["a", "b"]);
        target.sql("CREATE TABLE a (id INT, v TEXT); CREATE TABLE b (id INT)");
        let run = |output| db.copy_to(&target, "tables: ['*']", output, flags);
        run("mode: insert").exits(78);
        run("mode: insert, exact: false").exits(78).says("its options have changed");
        target.sql("ALTER TABLE b ADD COLUMN v TEXT");
        run("mode: insert").exits(0).says("a: 1 row, committed by an earlier run");
        assert_eq!(target.sql("SELECT * FROM a; SELECT * FROM b"), "1|7 1|7");
        run("mode: insert").exits(0);
        assert_eq!(target.sql("SELECT count(*) FROM a; SELECT count(*) FROM b"), "2 2");
    }
}

#[test]
fn the_state_of_one_table_and_that_of_many_are_not_mixed() {
    let db = Database::sqlite();
    db.with_tables(&["a"]).dump("table: a, incremental: true", "-c one.yml");
    assert_eq!(db.dump("tables: [a], incremental: true", "-c many.yml"), "1,7");
    db.bulk("run job.yml -c one.yml").exits(78).says("bulk.tables.TABLE.in");
    db.bulk("run job.yml -o next.yml").exits(78).says("use -c");
    db.bulk("preview job.yml").exits(0).says("the first table is \"a\"");
    db.copy("table: a", "table: b, mode: insert", "-c many.yml").exits(78).says("with `tables`");
}
