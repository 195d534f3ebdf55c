//! A job of many tables, killed before each change that it makes to a file.

use bulk_tests::{Effect, Kind, crash};

use super::{Database, FILES};

/// `a` follows a cursor and has a bad row, and `b` is appended whole.
const INPUT: &str =
    "tables: [b, {table: a, in: {incremental: true, column_options: {v: {type: long}}}}]";

/// Kills the run at each point, and then does `recovery`. `rows` gives those of a table in the target.
fn kill_everywhere(
    flags: &str,
    recovery: &str,
    output: impl Fn(&Database) -> String,
    rows: impl Fn(&Database, &str) -> String,
) {
    let flags = format!("job.yml {flags}");
    let run = format!("run {flags} --max-rejects 1 --rejects bad.jsonl");
    crash::each(Effect::Kill.at_each(Kind::CHANGES), |fault| {
        let db = Database::sqlite();
        db.with_tables(&["a", "b"]).sql("INSERT INTO a VALUES (2, 'bad')");
        db.job(&db.section(INPUT), &output(&db));
        let (_, trace) = db.bulk_with(Some(fault), &run);
        // A run whose journals are empty, though it has loaded, has ended.
        let journals = [".bulk-diff.yml.journal", "state.yml"].map(|name| db.path(name).metadata());
        let is_unsettled = journals.iter().flatten().any(|journal| journal.len() > 0);
        if is_unsettled || rows(&db, "b").is_empty() {
            if recovery == "cleanup" {
                db.bulk(&format!("cleanup {flags}")).exits(0);
                db.edit("job.yml", "[b, ", if rows(&db, "b").is_empty() { "[b, " } else { "[" });
            }
            db.bulk(&run).exits(0);
            assert!(db.names("").iter().all(|it| !it.contains(".bulk-")), "{:?}", db.names(""));
        }
        let struck = trace.struck().map(ToString::to_string);
        assert_eq!([rows(&db, "a"), rows(&db, "b")], ["1|7"; 2], "killed at {struck:?}");
        assert_eq!(db.read("bad.jsonl").lines().count(), 1, "killed at {struck:?}");
        if flags.contains("-c") {
            assert_eq!(db.value("diff.yml")["bulk"]["tables"]["a"]["in"]["last_record"][0], 2);
        }
        struck.is_some()
    });
}

fn into_files(flags: &str, recovery: &str) {
    let output = FILES.replace("sequence_format: ''", "if_exists: append");
    kill_everywhere(
        flags,
        recovery,
        |_| output.clone(),
        |db, table| {
            let files = db.files("out").into_iter().filter(|(name, _)| name.starts_with(table));
            let text: Vec<u8> = files.flat_map(|(_, bytes)| bytes).collect();
            String::from_utf8(text).unwrap().trim_end().replace(',', "|")
        },
    );
}

fn into_tables(target: &Database, flags: &str) {
    let output = |_: &Database| {
        let left = target.tables();
        assert!(!left.contains("_bulk_"), "{left}");
        target
            .sql("DROP TABLE IF EXISTS a; DROP TABLE IF EXISTS b; CREATE TABLE b (id INT, v INT)");
        target.section("table: '{table}', mode: insert")
    };
    kill_everywhere(flags, "run", output, |_, table| target.sql(&format!("SELECT * FROM {table}")));
}

#[test]
fn files_with_a_resume_state() {
    into_files("-r state.yml", "run");
}

#[test]
fn files_with_both_and_a_cleanup() {
    into_files("-c diff.yml -r state.yml", "cleanup");
}

#[test]
fn sqlite_with_both() {
    into_tables(&Database::sqlite(), "-c diff.yml -r state.yml");
}

#[test]
fn postgresql_with_both() {
    into_tables(&Database::postgresql(), "-c diff.yml -r state.yml");
}

#[test]
fn mysql_with_a_diff() {
    into_tables(&Database::mysql(), "-c diff.yml");
}
