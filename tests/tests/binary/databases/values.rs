//! Values arrive as they were, or not at all.

use super::{Database, for_databases};

for_databases!(
    every_type_survives_a_new_table_and_its_twin,
    bad_values_go_to_the_rejects_file_with_their_lines,
    inexact_values_are_rounded_only_on_request,
    wall_clocks_are_those_of_the_zone_that_the_job_names,
    json_keeps_its_text_in_a_json_column,
    a_preview_changes_nothing,
);

const COLUMNS: &str = "id: long, ok: boolean, n: long, d: double, s: string, at: timestamp, \
                       j: json, price: decimal, day: date, raw: binary";

/// The limits of every type that all databases can hold, as the CSV formatter prints them.
const ROWS: &str = r#"1,true,9223372036854775807,1.7976931348623157E308,"a,""b""\N\	港 🌊",9999-12-31 23:59:59.999999 +0000,"{""a"":[1,null,""港""]}",12345678901234567890.123456789012345678,9999-12-31,AP9cCg==
2,false,-9223372036854775808,2.2250738585072014E-308,007,1969-12-31 23:59:59.500000 +0000,12345678901234567890123,-0.000000000000000001,1000-01-01,MTI=
3,,,,,,,,,
"#;

fn load_every_type(db: &Database) {
    db.write("in/a.csv", ROWS);
    db.load_job(COLUMNS, "table: t, mode: insert");
    db.bulk("run job.yml").exits(0);
}

#[track_caller]
fn assert_has_every_type(db: &Database, table: &str) {
    let output = "{type: file, path_prefix: out/r, file_ext: csv, formatter: {type: csv, \
                  header_line: false, newline: LF}}";
    db.job(&db.section(&format!("table: {table}, order_by: id")), output);
    db.bulk("run job.yml").exits(0);
    assert_eq!(db.read("out/r000.00.csv"), ROWS);
}

fn every_type_survives_a_new_table_and_its_twin(db: &Database) {
    load_every_type(db);
    assert_has_every_type(db, "t");
    for mode in ["insert", "truncate_insert", "replace"] {
        db.copy("table: t", &format!("table: twin, mode: {mode}"), "").exits(0);
        assert_has_every_type(db, "twin");
    }
}

#[test]
fn every_type_crosses_between_the_databases() {
    let all = [Database::sqlite(), Database::postgresql(), Database::mysql()];
    all.iter().for_each(load_every_type);
    for (from, to) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)] {
        let (table, from, to) = (format!("from{from}"), &all[from], &all[to]);
        to.job(&from.section("table: t"), &to.section(&format!("table: {table}, mode: insert")));
        to.bulk("run job.yml").exits(0);
        assert_has_every_type(to, &table);
    }
}

#[test]
fn times_of_day_and_floats_cross_between_the_databases() {
    let all = [Database::postgresql(), Database::mysql(), Database::sqlite()];
    all[0].sql(
        "CREATE TABLE t (clock time, f real); INSERT INTO t VALUES ('23:59:59.999999', 1.2345)",
    );
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (&all[from], &all[to])) {
        let zone = "default_timezone: Asia/Tokyo";
        to.job(&from.section("table: t"), &to.section(&format!("table: t, mode: replace, {zone}")));
        to.bulk("run job.yml").exits(0);
        assert_eq!(to.sql("SELECT * FROM t"), "23:59:59.999999|1.2345");
    }
}

fn bad_values_go_to_the_rejects_file_with_their_lines(db: &Database) {
    db.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT NOT NULL, price DECIMAL(5,2), day DATE)");
    let rows = [
        "1,1,1.50,2024-02-29",
        "2,x,,",
        "3,,,",
        "4,1,1.005,",
        "5,1,1000,",
        "6,1,,2023-02-29",
        "7,1,,2024-02-29 10:00:00",
        ",1,,",
        "9,1,,2024-02-29T00:00:00Z",
    ];
    db.write("in/a.csv", rows.join("\n"));
    db.load_job("id: long, n: string, price: string, day: string", "table: t, mode: merge");
    db.bulk("run job.yml").exits(65).says("a.csv, line 2").says("column n");
    assert_eq!(db.sql("SELECT count(*) FROM t"), "0");

    db.bulk("run job.yml --max-rejects 7 --rejects bad.jsonl").exits(0);
    assert_eq!(db.sql("SELECT id, day FROM t ORDER BY id"), "1|2024-02-29 9|2024-02-29");
    let place = |line: &str| {
        let reject: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{} {}", reject["line"], reject["column"].as_str().unwrap())
    };
    let places: Vec<_> = db.read("bad.jsonl").lines().map(place).collect();
    assert_eq!(places, ["2 n", "3 n", "4 price", "5 price", "6 day", "7 day", "8 id"]);
}

fn inexact_values_are_rounded_only_on_request(db: &Database) {
    db.sql("CREATE TABLE t (whole INT, price DECIMAL(5,2))");
    db.write("in/a.csv", "2.5,1.005\n-2.5,2\n");
    for (exact, status) in [("column_options: {whole: {exact: false}}", 65), ("exact: false", 0)] {
        db.load_job("whole: double, price: double", &format!("table: t, mode: insert, {exact}"));
        let outcome = db.bulk("run job.yml").exits(status);
        assert_eq!(outcome.stderr.contains("`exact: false`"), status != 0);
    }
    assert_eq!(db.dump("table: t, order_by: whole", ""), "-3,2.00 3,1.01");
    db.write("in/a.csv", "1e30,0\n");
    db.load_job("whole: double, price: double", "table: t, mode: insert, exact: false");
    db.bulk("run job.yml").exits(65).says("column whole");
}

fn wall_clocks_are_those_of_the_zone_that_the_job_names(db: &Database) {
    db.sql(&format!("CREATE TABLE t (at {})", db.pick("DATETIME", "TIMESTAMP", "DATETIME")));
    db.write("in/a.csv", "2024-07-01 12:00:00.0 +0000\n");
    db.load_job("at: timestamp", "table: t, mode: insert, default_timezone: America/New_York");
    db.bulk("run job.yml").exits(0);
    assert_eq!(db.sql("SELECT at FROM t"), "2024-07-01 08:00:00");
    let instant = db.dump("table: t, source_timezone: America/New_York", "");
    assert_eq!(instant, "2024-07-01 12:00:00.000000 +0000");
}

fn json_keeps_its_text_in_a_json_column(db: &Database) {
    const WRITTEN: &str = r#"{"b": 1.10, "a":[1e2, 12345678.0]}"#;
    let source = Database::sqlite();
    source.sql(&format!(
        "CREATE TABLE t (id INT, j JSON, s JSON);
         INSERT INTO t VALUES (1, '{WRITTEN}', '[1, 2]'), (2, '{{', NULL), (3, NULL, NULL)"
    ));
    db.sql("CREATE TABLE t (id INT, j JSON, s TEXT)");
    db.job(&source.section("table: t"), &db.section("table: t, mode: insert"));
    db.bulk("run job.yml").exits(65).says("row 2");
    db.bulk("run job.yml --max-rejects 1").exits(0);
    db.copy("table: t", "table: twin, mode: insert", "").exits(0);
    // MariaDB's `JSON` is a text column.
    let kept = db.pick(WRITTEN, WRITTEN, r#"{"b":1.1,"a":[100.0,1.2345678E7]}"#);
    assert_eq!(db.sql("SELECT j, s FROM twin ORDER BY id"), format!("{kept}|[1,2] NULL|NULL"));
}

fn a_preview_changes_nothing(db: &Database) {
    db.sql("CREATE TABLE t (id INT); INSERT INTO t VALUES (11)");
    let hooks = "before_setup: INSERT INTO t VALUES (22), before_select: INSERT INTO t VALUES (33), \
                 after_select: DELETE FROM t";
    db.job(&db.section(&format!("table: t, {hooks}")), "{type: stdout}");
    let shown = db.bulk("preview job.yml").exits(0).stdout;
    assert!(["11", "22", "33"].iter().all(|id| shown.contains(id)), "{shown}");
    assert_eq!(db.sql("SELECT * FROM t"), "11");
}
