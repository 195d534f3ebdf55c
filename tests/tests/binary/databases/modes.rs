//! What each mode does to a table, when all goes well and when it does not.

use bulk_tests::{Effect, Kind};

use super::{Database, for_databases};

for_databases!(
    every_mode_creates_a_missing_table,
    every_mode_treats_the_old_rows_as_it_says,
    a_refused_row_leaves_the_table_as_it_was,
    publishing_twice_has_the_effect_of_once,
    no_rows_empty_a_table_only_on_request,
    finished_tasks_are_kept_and_merge_in_input_order,
    staged_rows_that_are_lost_are_read_again,
    many_small_files_load_once_and_in_order,
    a_rule_sees_every_row_of_a_key,
    rows_are_numbered_in_input_order,
    replace_keeps_a_definition_that_fits,
    emptying_a_table_changes_no_other,
    unmatched_columns_are_refused_ignored_or_added,
    hooks_share_the_transaction_of_the_rows,
    a_hook_that_ends_the_transaction_loses_no_row,
    odd_names_stay_names,
    jdbc_is_the_database_of_its_url,
);

const TABLE: &str = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9), n INT DEFAULT 7); \
                     INSERT INTO t VALUES (1, 'old', 1), (2, 'old', 2)";
const ROWS: &str = "SELECT * FROM t ORDER BY id";
const OLD: &str = "1|old|1 2|old|2";
const STAGED: [&str; 4] = ["insert", "truncate_insert", "replace", "merge"];

fn every_mode_creates_a_missing_table(db: &Database) {
    for mode in STAGED.into_iter().chain(["insert_direct", "merge_direct"]) {
        db.load("1,a\n2,\n", &format!("table: t, mode: {mode}, merge_keys: [id]")).exits(0);
        assert_eq!((db.sql(ROWS), db.tables()), ("1|a 2|NULL".into(), "t".into()), "{mode}");
        db.sql("DROP TABLE t");
    }
}

fn every_mode_treats_the_old_rows_as_it_says(db: &Database) {
    for (mode, rows, expected) in [
        ("insert", "3,a\n", "1|old|1 2|old|2 3|a|7"),
        ("insert_direct", "3,a\n", "1|old|1 2|old|2 3|a|7"),
        ("truncate_insert", "2,a\n3,b\n", "2|a|7 3|b|7"),
        ("replace", "2,a\n3,b\n", "2|a|7 3|b|7"),
        ("merge", "3,x\n2,y\n3,b\n2,\n", "1|old|1 2|NULL|2 3|b|7"),
        ("merge_direct", "3,x\n2,y\n3,b\n2,\n", "1|old|1 2|NULL|2 3|b|7"),
    ] {
        db.sql(TABLE);
        db.load(rows, &format!("table: t, mode: {mode}")).exits(0);
        assert_eq!((db.sql(ROWS), db.tables()), (expected.into(), "t".into()), "{mode}");
        db.sql("DROP TABLE t");
    }
}

fn a_refused_row_leaves_the_table_as_it_was(db: &Database) {
    db.sql(&TABLE.replace("VARCHAR(9)", "VARCHAR(9) CHECK (v <> 'bad')"));
    for mode in STAGED {
        let out = format!("table: t, mode: {mode}");
        db.load("3,a\n4,bad\n", &out).exits(65);
        db.load("3,a\nfour,b\n", &out).exits(65).says("line 2");
        assert_eq!((db.sql(ROWS), db.tables()), (OLD.into(), "t".into()), "{mode}");
    }
}

fn publishing_twice_has_the_effect_of_once(db: &Database) {
    let count = "after_load: UPDATE runs SET n = n + 1";
    db.sql("CREATE TABLE runs (n INT); INSERT INTO runs VALUES (0)");
    db.write("in/a.csv", "1,a\n");
    for (runs, mode) in (1..).zip(STAGED) {
        db.load_job(
            "id: long, v: string",
            &format!("table: t, mode: {mode}, merge_keys: [id], {count}"),
        );
        // The only file that is renamed is the diff, which is written once the rows are in.
        let (run, renames) = (format!("run job.yml -c {mode}.yml"), [Kind::Rename]);
        db.bulk_with(Effect::Kill.at_each(&renames).next().as_ref(), &run).0.exits(-libc::SIGKILL);
        assert_eq!(db.sql("SELECT * FROM t; SELECT n FROM runs"), format!("1|a {runs}"), "{mode}");
        db.sql("UPDATE t SET v = 'since'");
        db.bulk(&run).exits(0).says("completing the commit");
        assert_eq!(
            db.sql("SELECT * FROM t; SELECT n FROM runs"),
            format!("1|since {runs}"),
            "{mode}"
        );
        assert_eq!(db.tables(), "runs t");
        db.sql("DROP TABLE t");
    }
}

fn no_rows_empty_a_table_only_on_request(db: &Database) {
    db.sql(TABLE);
    db.load_job(
        "id: long, v: string",
        "table: t, mode: truncate_insert, after_load: DELETE FROM t",
    );
    std::fs::create_dir(db.path("in")).unwrap();
    db.bulk("run job.yml").exits(0);
    for (mode, status) in STAGED.into_iter().zip([0, 65, 65, 0]) {
        db.load("", &format!("table: t, mode: {mode}")).exits(status);
        assert_eq!(db.sql(ROWS), OLD, "{mode}");
    }
    db.load("", "table: t, mode: replace, allow_empty: true").exits(0);
    assert_eq!((db.sql(ROWS), db.tables()), (String::new(), "t".into()));
}

fn finished_tasks_are_kept_and_merge_in_input_order(db: &Database) {
    db.sql(TABLE);
    db.write("in/b.csv", "2,b\n3,b\n4,b\n");
    db.write("in/c.csv", "3,c\nbad,c\n");
    db.load_job("id: long, v: string", "table: t, mode: merge");
    db.bulk("run job.yml -r state.yml").exits(65).says("1 of 2 tasks are finished");
    assert_eq!(db.sql(ROWS), OLD);
    db.write("in/a.csv", "1,a\n2,a\n");
    db.write("in/c.csv", "3,c\n");
    db.bulk("run job.yml -r state.yml").exits(0).says("resuming: 1 of 3");
    assert_eq!((db.sql(ROWS), db.tables()), ("1|a|1 2|b|2 3|c|7 4|b|7".into(), "t".into()));
}

fn staged_rows_that_are_lost_are_read_again(db: &Database) {
    db.sql(TABLE);
    db.write("in/a.csv", "3,a\n4,a\n");
    let out = "table: t, mode: insert, after_load: DELETE FROM later";
    db.load_job("id: long, v: string", out);
    db.bulk("run job.yml -r state.yml").exits(78);
    let tables = db.tables();
    let staging = tables.split(' ').find(|name| name.starts_with('_') && !name.ends_with("order"));
    db.sql(&format!("DELETE FROM {} WHERE id = 4; CREATE TABLE later (n INT)", staging.unwrap()));
    db.bulk("run job.yml -r state.yml").exits(0).says("resuming: 0 of 1");
    assert_eq!((db.sql(ROWS), db.tables()), (format!("{OLD} 3|a|7 4|a|7"), "later t".into()));
}

fn many_small_files_load_once_and_in_order(db: &Database) {
    const SUMMARY: &str = "SELECT count(*), sum(id), min(v) FROM t";
    for file in 100..230 {
        db.write(&format!("in/{file}.csv"), format!("{},{file}\n", file % 10));
    }
    db.load_job("id: long, v: string", "table: t, mode: insert");
    db.bulk("run job.yml").exits(0);
    assert_eq!(db.sql(&format!("{SUMMARY}; DROP TABLE t")), "130|585|100");

    db.write("in/230.csv", "bad,230\n");
    db.load_job("id: long, v: string", "table: t, mode: merge, merge_keys: [id]");
    db.bulk("run job.yml -r state.yml").exits(65);
    db.write("in/230.csv", "0,230\n");
    db.bulk("run job.yml -r state.yml").exits(0).says("resuming");
    assert_eq!((db.sql(SUMMARY), db.tables()), ("10|45|221".into(), "t".into()));
}

fn a_rule_sees_every_row_of_a_key(db: &Database) {
    let rule = db.pick("n = t.n * 10 + S.n", "n = t.n * 10 + S.n", "n = n * 10 + VALUES(n)");
    db.write("in/a.csv", "1,2\n3,4\n1,3\n");
    db.write("in/b.csv", "3,5\n1,4\n");
    for mode in ["merge", "merge_direct"] {
        db.sql(TABLE);
        db.load_job(
            "id: long, n: long",
            &format!("table: t, mode: {mode}, merge_rule: ['{rule}']"),
        );
        db.bulk("run job.yml").exits(0);
        assert_eq!(db.sql(ROWS), "1|old|1234 2|old|2 3|NULL|45", "{mode}");
        db.sql("DROP TABLE t");
    }
}

fn rows_are_numbered_in_input_order(db: &Database) {
    let number = db.pick("INTEGER PRIMARY KEY", "SERIAL", "SERIAL");
    db.sql(&format!("CREATE TABLE t (n {number}, id INT)"));
    for file in 0..12 {
        let rows = if file == 0 { 0..20_000 } else { 20_000 + file - 1..20_000 + file };
        db.write(
            &format!("in/{file:02}.csv"),
            rows.map(|id| format!("{id}\n")).collect::<String>(),
        );
    }
    db.load_job("id: long", "table: t, mode: insert");
    db.bulk("run job.yml").exits(0);
    assert_eq!(db.sql("SELECT count(*) FROM t WHERE n = id + 1"), "20011");
}

fn replace_keeps_a_definition_that_fits(db: &Database) {
    db.sql(&format!(
        "{TABLE}; CREATE UNIQUE INDEX by_v ON t (v, id); CREATE VIEW w AS SELECT v FROM t"
    ));
    db.load("3,a\n", "table: t, mode: replace").exits(0);
    assert_eq!(db.sql("SELECT * FROM t; SELECT * FROM w"), "3|a|7 a");
    db.load("4,a\n4,b\n", "table: t, mode: replace").exits(65);
    db.sql(db.pick("DROP INDEX by_v", "DROP INDEX by_v; DROP VIEW w", "DROP INDEX by_v ON t"));

    db.load_job("id: long, other: string", "table: t, mode: replace");
    db.bulk("run job.yml").exits(0);
    assert_eq!(db.sql("SELECT * FROM t ORDER BY other"), "4|a 4|b");
}

fn emptying_a_table_changes_no_other(db: &Database) {
    let key = "FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE";
    db.sql(&format!("{TABLE}; CREATE TABLE child (id INT, {key}); INSERT INTO child VALUES (1)"));
    for mode in ["truncate_insert", "replace", "replace, after_load: SELECT 1, cascade: true"] {
        db.load("1,a\n", &format!("table: t, mode: {mode}")).exits(78).says("\"child\"");
    }
    assert_eq!(db.sql("SELECT * FROM child"), "1");
    db.load("1,a\n", "table: t, mode: replace, cascade: true").exits(0);
    assert_eq!(db.sql("SELECT * FROM child; SELECT * FROM t"), "1|a|7");
}

fn unmatched_columns_are_refused_ignored_or_added(db: &Database) {
    for mode in ["insert", "merge", "insert_direct"] {
        db.sql("CREATE TABLE t (\"ID\" INT PRIMARY KEY)");
        let out = format!("table: t, mode: {mode}");
        db.load("1,a\n", &out).exits(78).says("\"v\"").says("unmatched_columns");
        db.load("2,b\n", &format!("{out}, unmatched_columns: ignore")).exits(0);
        db.load("3,c\n", &format!("{out}, unmatched_columns: add")).exits(0);
        assert_eq!(db.sql("SELECT * FROM t ORDER BY 1; DROP TABLE t"), "2|NULL 3|c", "{mode}");
    }
}

fn hooks_share_the_transaction_of_the_rows(db: &Database) {
    db.sql(TABLE);
    let out = "table: t, mode: insert, before_load: DELETE FROM t WHERE id = 1";
    db.load("1,a\n", &format!("{out}, after_load: DELETE FROM lost")).exits(78).says("after_load");
    assert_eq!(db.sql(ROWS), OLD);
    db.load("1,a\n", &format!("{out}, after_load: UPDATE t SET n = n + 1")).exits(0);
    assert_eq!(db.sql(ROWS), "1|a|8 2|old|3");
}

fn a_hook_that_ends_the_transaction_loses_no_row(db: &Database) {
    db.sql(TABLE);
    let commits = format!("{}COMMIT", db.pick("", "BEGIN; ", "SET autocommit = 1; "));
    let out = format!("table: t, mode: insert, before_load: {commits}");
    db.load("3,a\n3,b\n", &out).exits(65);
    for mode in ["insert", "truncate_insert", "merge"] {
        for hook in ["before_load", "after_load"] {
            let out = format!("table: t, mode: {mode}, {hook}: ROLLBACK");
            db.load("3,a\n", &out).exits(65).says(hook).says("rolled back");
        }
    }
    assert_eq!((db.sql(ROWS), db.tables()), (OLD.into(), "t".into()));
    db.load("3,a\n", &format!("{out}, after_load: COMMIT")).exits(0);
    assert_eq!(db.sql(ROWS), format!("{OLD} 3|a|7"));

    let input = "table: t, before_select: COMMIT, after_select: DELETE FROM t";
    let refuses = "type: sqlite, path: out.db, table: t, mode: insert, after_load: nonsense";
    db.job(&db.section(input), &format!("{{{refuses}}}"));
    db.bulk("run job.yml").exits(78).says("nonsense");
    db.bulk("preview job.yml").exits(78).says("COMMIT");
    assert_eq!(db.sql("SELECT count(*) FROM t"), "3");
}

fn odd_names_stay_names(db: &Database) {
    let table = "'売上 \"v1.2\" `x` ''; --'";
    db.write("in/a.csv", "1,a,b\n2,c,d\n");
    for mode in ["replace", "merge", "merge_direct", "truncate_insert"] {
        let out = format!("table: {table}, mode: {mode}, merge_keys: ['番.号']");
        db.load_job("'番.号': long, 'a \"b\" `c` ?': string, select: string", &out);
        db.bulk("run job.yml").exits(0);
        // Only a merge makes a table with a key.
        if mode == "replace" {
            db.sql("DROP TABLE \"売上 \"\"v1.2\"\" `x` '; --\"");
        }
    }
    assert_eq!(db.tables(), "売上 \"v1.2\" `x` '; --");
    assert_eq!(
        db.dump(&format!("table: {table}, incremental: true"), "-c diff.yml"),
        "1,a,b 2,c,d"
    );
}

fn jdbc_is_the_database_of_its_url(db: &Database) {
    db.sql(TABLE);
    let url = db.server.as_ref().map_or("sqlite:cases.db".into(), |server| {
        format!("{}://127.0.0.1:{}/cases?user=bulk", server.engine.name(), server.port)
    });
    let jdbc = format!("type: jdbc, driver_class: any.Driver, url: 'jdbc:{url}'");
    db.job(&format!("{{{jdbc}, table: T}}"), &format!("{{{jdbc}, table: u, mode: insert}}"));
    db.bulk("run job.yml").exits(0).never_says("WARN");
    assert_eq!(db.sql("SELECT * FROM u ORDER BY id"), OLD);
    db.job("{type: jdbc, url: 'jdbc:oracle:thin:app/hunter2@db', table: t}", "{type: stdout}");
    db.bulk("run job.yml").exits(78).says("\"oracle\"").never_says("hunter2");
}
