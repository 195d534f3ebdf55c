//! `bulk check`.

use bulk_tests::{Engine, Sandbox};

use crate::{JOB, job_with};

/// Checks, and asserts that no file has changed.
#[track_caller]
fn check(sandbox: &Sandbox, arguments: &str, status: i32) -> String {
    let state = || (sandbox.names(""), sandbox.files(""));
    let before = state();
    let outcome = sandbox.bulk(&format!("check {arguments}")).exits(status);
    assert!(state() == before, "{:?}", sandbox.names(""));
    outcome.stdout + &outcome.stderr
}

#[track_caller]
fn assert_shows(shown: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(shown.contains(part), "no {part:?} in:\n{shown}"));
}

#[test]
fn it_shows_the_columns_and_the_files_that_a_run_would_touch() {
    let sandbox = job_with(&["1,a\n", "2,b\n"]);
    let filter = "filters: [{type: rename, columns: {note: text}}]\n";
    sandbox.write("job.yml", format!("{JOB}{filter}"));
    sandbox.write("out/r_000.00.csv", "");
    sandbox.write("out/r_002.00.csv", "");
    let expected = "\
job.yml: ok
  Source           Type    Target
  id long          long    id long
  (from a filter)  string  text string
  note string      string  (to a filter)
  Cursor, if run with -c: the files that have been loaded
  A run would:
    read in/a.csv, in/b.csv (8 bytes)
    create out/r_001.00.csv
    replace out/r_000.00.csv
    remove out/r_002.00.csv
";
    assert_eq!(check(&sandbox, "job.yml", 0), expected);
}

#[test]
fn with_a_diff_it_shows_the_next_run_and_fails_as_that_would() {
    let sandbox = job_with(&["1,a\n"]);
    sandbox.bulk("run job.yml -c diff.yml").exits(0);
    assert_shows(&check(&sandbox, "job.yml -c diff.yml", 0), &["find no file to read"]);
    sandbox.write("in/b.csv", "2,b\n");
    assert_shows(&check(&sandbox, "job.yml -c diff.yml", 78), &["job.yml: fails", "if_exists"]);
    let shown = check(&sandbox, "job.yml -c diff.yml --set out.if_exists=append", 0);
    assert_shows(&shown, &["read in/b.csv (4 bytes)", "create out/r_001.00.csv"]);
}

#[test]
fn it_makes_no_database_file() {
    let sandbox = job_with(&["1,a\n"]);
    let out = "--set 'out={type: sqlite, path: new/a.db, table: t, mode: merge, merge_keys: [id]}'";
    let shown = check(&sandbox, &format!("job.yml {out}"), 0);
    assert_shows(&shown, &["id INTEGER", "create the table", "on \"id\""]);
}

#[test]
fn it_connects_shows_the_cursor_and_keeps_nothing_that_a_hook_does() {
    for (engine, name) in [(Engine::Postgresql, "postgresql"), (Engine::Mysql, "mysql")] {
        let (server, sandbox) = (engine.lease(), Sandbox::default());
        server.sql(
            "CREATE TABLE a (id INT PRIMARY KEY, price DECIMAL(8,2), note TEXT); \
             CREATE TABLE b (id BIGINT, price DECIMAL(12,4)); INSERT INTO a VALUES (7, 1, 'x')",
        );
        let place = format!("type: {name}, url: '{name}://bulk@127.0.0.1:{}/cases'", server.port);
        sandbox.write(
            "job.yml",
            format!(
                "in: {{{place}, table: a, incremental: true, last_record: [5], \
                       before_setup: DELETE FROM a, after_select: DELETE FROM a}}\n\
                 out: {{{place}, table: b, mode: insert, unmatched_columns: ignore, \
                        before_load: DROP TABLE b}}"
            ),
        );
        let shown = check(&sandbox, "job.yml -c diff.yml", 0).to_lowercase();
        assert_shows(
            &shown,
            &["(8,2)", "(12,4)", "(not loaded)", "\"id\", after 5", "`before_load`"],
        );
        let shown = check(&sandbox, "job.yml --set out.unmatched_columns=error", 78);
        assert_shows(&shown, &["no column for \"note\""]);
        assert_eq!(server.sql("SELECT count(*) FROM a; SELECT count(*) FROM b").trim(), "1\n0");
    }
}

#[test]
fn it_shows_each_of_many_tables() {
    let sandbox = job_with(&["1,a\n"]);
    for table in ["a", "b"] {
        sandbox.bulk(&format!("copy in/a.csv shop.db --table {table}")).exits(0);
    }
    sandbox.bulk("copy shop.db twin.db --table '*' --incremental c0 --save twin.yml").exits(0);
    sandbox.bulk("run twin.yml -c diff.yml --set 'in.tables=[a]'").exits(0);
    let shown = check(&sandbox, "twin.yml -c diff.yml", 0);
    assert_shows(
        &shown,
        &["Table a:", "after 1", "Table b:", "from the start", "create the table"],
    );
    assert_shows(&check(&sandbox, "twin.yml --offline", 0), &["twin.yml: ok"]);
}

#[test]
fn offline_it_assesses_a_folder_without_its_files_servers_or_secrets() {
    let sandbox = Sandbox::default();
    sandbox.write("jobs/files.yml", JOB);
    sandbox.write("jobs/files.diff.yml", "in: {last_path: in/a.csv}\nout: {}\n");
    sandbox.write("jobs/_part.yml.liquid", "{% broken");
    sandbox.write(
        "jobs/nightly/db.yml.liquid",
        "in: {type: mysql, host: 127.0.0.1, port: {{ env.DB_PORT }}, table: t, password: s3cret}\n\
         out: {type: postgresql, host: 127.0.0.1, table: t, mode: truncate_insert}\n",
    );
    sandbox.write(
        "jobs/ruby.yml",
        "in: {type: marketo}\nfilters: [{type: eval}]\nout: {type: stdout}",
    );
    let shown = check(&sandbox, "--offline jobs", 78);
    assert_shows(
        &shown,
        &[
            "jobs/files.yml: ok\n  Differs from Embulk:\n    in.parser.stop_on_invalid_record: ",
            "jobs/nightly/db.yml.liquid: ok\n  Needs the variable DB_PORT\n",
            "out.allow_empty: ",
            "jobs/ruby.yml: fails\n  Needs the filter `eval`, which this build lacks\n",
            "2 of 3 jobs pass\n  1 lacking the filter `eval`\n  1 lacking the input `marketo`\n",
        ],
    );
    assert!(!shown.contains("s3cret"));

    let settled = "--offline jobs/files.yml --set in.parser.stop_on_invalid_record=true";
    assert!(!check(&sandbox, settled, 0).contains("stop_on_invalid_record"));
    assert_shows(&check(&sandbox, "jobs/files.yml", 78), &["in/"]);
}

#[test]
fn it_runs_no_hook_that_would_outlast_a_rollback() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    server.sql(
        "CREATE TABLE a (id int) ENGINE = MyISAM; INSERT INTO a VALUES (1);
         CREATE PROCEDURE wipe() TRUNCATE TABLE a",
    );
    let write = |table: &str, hook: &str| {
        let url = format!("mysql://bulk@127.0.0.1:{}/cases", server.port);
        let input = format!("type: mysql, url: '{url}', query: SELECT * FROM {table}");
        let job = format!("in: {{{input}, before_setup: '{hook}'}}\nout: {{type: stdout}}");
        sandbox.write("job.yml", job);
    };
    write("t", "SET @a = 1; CREATE TEMPORARY TABLE t (n int)");
    assert_shows(&check(&sandbox, "job.yml", 0), &["n int"]);
    for hook in ["DELETE FROM a", "/* nightly */ TRUNCATE a", "CALL wipe()"] {
        write("a", hook);
        assert_shows(&check(&sandbox, "job.yml", 0), &["might not roll back"]);
    }
    sandbox.bulk("preview job.yml").exits(78).says("CALL");
    assert_eq!(server.sql("SELECT count(*) FROM a").trim(), "1");
}
