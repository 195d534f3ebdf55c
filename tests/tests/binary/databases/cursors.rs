//! An incremental input gives every row once.

use bulk_tests::{Effect, Kind};

use super::{Database, for_databases};

for_databases!(
    rows_that_tie_or_have_no_key_load_once,
    a_later_row_of_the_same_instant_may_have_a_lower_id,
    ties_are_judged_by_the_server,
    a_last_record_from_the_job_counts_its_ties_as_loaded,
    lookback_finds_late_rows_and_repeats_none,
    too_many_ties_are_watched_by_their_count,
    a_time_far_ahead_stops_the_job,
    a_raw_query_saves_its_greatest_key,
    a_cursor_does_not_replace_earlier_rows_unasked,
    after_select_commits_only_after_the_output,
    an_output_does_not_wait_for_the_locks_of_after_select,
);

const DIFF: &str = "-c diff.yml";

/// Makes the table `t`, of the columns `id` and `at`.
fn events(db: &Database) {
    let time = db.pick("DATETIME", "TIMESTAMP", "DATETIME(6)");
    db.sql(&format!("CREATE TABLE t (id INT, at {time})"));
}

/// Runs `sql` and then the input, and returns the first column of the rows, sorted.
#[track_caller]
fn next(db: &Database, input: &str, sql: &str) -> String {
    db.sql(sql);
    db.job(&db.section(&format!("incremental: true, {input}")), "{type: stdout}");
    let rows = db.bulk("run job.yml -c diff.yml").exits(0).stdout;
    let mut ids: Vec<_> = rows.lines().map(|row| row.split(',').next().unwrap()).collect();
    ids.sort_unstable();
    ids.join(" ")
}

fn last_record(db: &Database) -> String {
    db.value("diff.yml")["in"]["last_record"].to_string()
}

fn rows_that_tie_or_have_no_key_load_once(db: &Database) {
    events(db);
    let random = db.pick("random()", "random()", "rand()");
    let input = format!("table: t, select: 'id, at, {random} AS r', incremental_columns: [at]");
    let add = |rows: &str| next(db, &input, &format!("INSERT INTO t VALUES {rows}"));
    assert_eq!(add("(1, NULL)"), "1");
    assert_eq!(add("(2, '2024-01-01 09:00:00'), (3, '2024-01-01 10:00:00')"), "2 3");
    assert_eq!(add("(3, '2024-01-01 10:00:00'), (4, '2024-01-01 10:00:00'), (5, NULL)"), "3 4 5");
    assert_eq!(next(db, &input, "SELECT 1"), "");
    assert_eq!(add("(6, '2024-01-01 10:00:00'), (7, '2024-01-01 10:00:00.5')"), "6 7");
    assert_eq!(next(db, &input, "DELETE FROM t WHERE id = 7"), "");
    assert!(last_record(db).contains("10:00:00.5"));
}

fn a_later_row_of_the_same_instant_may_have_a_lower_id(db: &Database) {
    events(db);
    let input = "table: t, where: id < 9 -- small, incremental_columns: [at, id]";
    let add = |rows: &str| next(db, input, &format!("INSERT INTO t VALUES {rows}"));
    assert_eq!(add("(5, '2024-01-01 10:00:00'), (9, '2024-01-02 00:00:00')"), "5");
    assert_eq!(add("(2, '2024-01-01 10:00:00')"), "2");
    assert!(last_record(db).ends_with(",5]"));
    assert_eq!(add("(6, '2024-01-01 10:00:00')"), "6");
    assert!(last_record(db).ends_with(",6]"));
}

fn ties_are_judged_by_the_server(db: &Database) {
    let caseless =
        db.pick("TEXT COLLATE NOCASE", "citext", "VARCHAR(9) COLLATE utf8mb4_general_ci");
    db.sql(db.pick("SELECT 1", "CREATE EXTENSION citext", "SELECT 1"));
    db.sql(&format!("CREATE TABLE t (id INT, code {caseless})"));
    let input = "table: t, incremental_columns: [code]";
    assert_eq!(next(db, input, "INSERT INTO t VALUES (1, 'a'), (2, 'O''K')"), "1 2");
    assert_eq!(next(db, input, "INSERT INTO t VALUES (3, 'o''k')"), "3");
    assert_eq!(next(db, input, "INSERT INTO t VALUES (4, 'p')"), "4");
}

fn a_last_record_from_the_job_counts_its_ties_as_loaded(db: &Database) {
    db.sql("CREATE TABLE t (id INT, n INT); INSERT INTO t VALUES (1, 4), (2, 5), (3, NULL)");
    let input = "table: t, incremental_columns: [n], last_record: [5]";
    assert_eq!(next(db, input, "SELECT 1"), "");
    assert_eq!(next(db, input, "INSERT INTO t VALUES (4, 5)"), "4");
    let diff = db.read("diff.yml");
    db.write("diff.yml", diff.replacen("[5]", "[4]", 1));
    assert_eq!(next(db, input, "SELECT 1"), "2 4");
}

fn lookback_finds_late_rows_and_repeats_none(db: &Database) {
    db.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    let input = "table: t, lookback: 5";
    assert_eq!(next(db, input, "INSERT INTO t VALUES (11, 0), (17, 0), (20, 0)"), "11 17 20");
    assert_eq!(
        next(db, input, "UPDATE t SET v = 1; INSERT INTO t VALUES (15, 0), (30, 0)"),
        "15 30"
    );
    assert_eq!(next(db, "table: t, lookback: 50", "INSERT INTO t VALUES (29, 0)"), "29");
    assert_eq!(next(db, "table: t", "INSERT INTO t VALUES (1, 0), (31, 0)"), "1 31");
    assert_eq!(next(db, "table: t", "SELECT 1"), "");
    assert_eq!(db.value("diff.yml")["bulk"]["in"], serde_json::Value::Null);
}

fn too_many_ties_are_watched_by_their_count(db: &Database) {
    db.write("in/a.csv", "1,1\n".repeat(100_001));
    db.load_job("id: long, n: long", "table: t, mode: insert");
    db.bulk("run job.yml").exits(0);
    let input = "table: t, incremental_columns: [n]";
    assert_eq!(next(db, input, "SELECT 1").len(), 200_001);
    assert!(db.read("diff.yml").len() < 1000);
    assert_eq!(next(db, input, "SELECT 1"), "");
    db.sql("INSERT INTO t VALUES (2, 1), (3, 2)");
    db.bulk("run job.yml -c diff.yml").exits(65).says("lookback");
    assert_eq!(next(db, &format!("{input}, lookback: 0"), "SELECT 1"), "3");
}

fn a_time_far_ahead_stops_the_job(db: &Database) {
    events(db);
    db.sql("INSERT INTO t VALUES (1, '2024-01-01 00:00:00'), (2, '9999-12-31 23:59:59')");
    db.job(&db.section("table: t, incremental: true, incremental_columns: [at]"), "{type: stdout}");
    assert_eq!(db.bulk("run job.yml -c diff.yml").exits(65).says("9999-12-31").stdout, "");
}

fn a_raw_query_saves_its_greatest_key(db: &Database) {
    db.sql("CREATE TABLE t (v VARCHAR(9), id INT)");
    for (column, start, greatest) in [("id", "-1", "[9]"), ("v", "''", "[\"c\"]")] {
        let input = format!(
            "query: 'SELECT v, id FROM t WHERE {column} > :{column} ORDER BY {column} DESC;', \
             use_raw_query_with_incremental: true, incremental_columns: [{column}], \
             last_record: [{start}]"
        );
        assert_eq!(next(db, &input, "INSERT INTO t VALUES ('a', 5), ('c', 7), ('b', 9)"), "a b c");
        assert_eq!(next(db, &input, "DELETE FROM t"), "");
        assert_eq!(last_record(db), greatest);
        db.write("diff.yml", "");
    }
}

fn a_cursor_does_not_replace_earlier_rows_unasked(db: &Database) {
    db.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    let (input, output) = ("table: t, incremental: true", "table: u, mode: replace");
    db.copy(input, output, DIFF).exits(0);
    db.sql("INSERT INTO t VALUES (2)");
    db.copy(input, output, DIFF).exits(78).says("if_exists: replace");
    db.copy(input, &format!("{output}, if_exists: replace"), DIFF).exits(0);
    assert_eq!(db.sql("SELECT * FROM u"), "2");
}

fn after_select_commits_only_after_the_output(db: &Database) {
    db.sql("CREATE TABLE queue (v VARCHAR(9)); INSERT INTO queue VALUES ('x')");
    let input = db.section("table: queue, after_select: DELETE FROM queue");
    let output = |ty| {
        format!(
            "{{type: sqlite, path: out.db, table: t, mode: insert, column_options: {{v: {{type: {ty}}}}}}}"
        )
    };
    db.job(&input, &output("TEXT CHECK (v = 'y')"));
    db.bulk("run job.yml -c diff.yml").exits(65);
    assert_eq!(db.sql("SELECT * FROM queue"), "x");

    db.job(&input, &output("TEXT"));
    let renames = [Kind::Rename];
    let kill = Effect::Kill.at_each(&renames).next();
    db.bulk_with(kill.as_ref(), "run job.yml -c diff.yml").0.exits(-libc::SIGKILL);
    db.bulk("run job.yml -c diff.yml").exits(65).says("`after_select` may not have run");
    db.bulk("cleanup job.yml -c diff.yml").exits(0);
    db.sql("INSERT INTO queue VALUES ('y')");
    db.bulk("run job.yml -c diff.yml").exits(0);
    assert_eq!(db.sql("SELECT count(*) FROM queue"), "0");
    db.job("{type: sqlite, path: out.db, table: t}", "{type: stdout}");
    assert_eq!(db.bulk("run job.yml").stdout, "x\ny\n");
}

fn an_output_does_not_wait_for_the_locks_of_after_select(db: &Database) {
    db.sql("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    let input = "table: t, after_select: DELETE FROM t";
    db.copy(input, "table: t, mode: insert", "").exits(78).says("after_select");
    assert_eq!((db.sql("SELECT * FROM t"), db.tables()), ("1".into(), "t".into()));
}
