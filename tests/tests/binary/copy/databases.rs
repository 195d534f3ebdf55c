//! `bulk copy`, to and from tables.

use bulk_tests::{Engine, Sandbox};

use super::{SALES, sales};

fn rows(sandbox: &Sandbox, database: &str, query: &str) -> String {
    let outcome = sandbox.bulk(&format!("copy {database} - --query '{query}'")).exits(0);
    outcome.stdout.lines().skip(1).collect::<Vec<_>>().join(" ")
}

fn appends_replaces_and_merges(database: &str) {
    let sandbox = sales();
    let zips = |table| rows(&sandbox, database, &format!("select zip from {table} order by id"));
    sandbox.write("change.csv", "id,zip\n2,00002\n3,00003\n");
    for _ in 0..2 {
        sandbox.bulk(&format!("copy sales.csv {database}")).exits(0);
    }
    assert_eq!(zips("sales"), "01234 01234 98765 98765");
    sandbox.bulk(&format!("copy change.csv {database} --table sales --mode replace")).exits(0);
    assert_eq!(zips("sales"), "00002 00003");

    sandbox.bulk(&format!("copy sales.csv {database} -t m --mode merge")).exits(78).says("--key");
    sandbox.bulk(&format!("copy sales.csv {database} -t m --mode merge --key id")).exits(0);
    sandbox.bulk(&format!("copy change.csv {database} -t m --mode merge --key id")).exits(0);
    assert_eq!(zips("m"), "01234 00002 00003");
}

#[test]
fn a_table_in_sqlite_is_appended_to_unless_the_mode_says_otherwise() {
    appends_replaces_and_merges("shop.sqlite");
    appends_replaces_and_merges("sqlite:shop");
}

#[test]
fn a_table_on_a_server_is_appended_to_unless_the_mode_says_otherwise() {
    for (engine, scheme) in [(Engine::Postgresql, "postgres"), (Engine::Mysql, "mysql")] {
        let server = engine.lease();
        appends_replaces_and_merges(&format!("{scheme}://bulk@127.0.0.1:{}/cases", server.port));
    }
}

#[test]
fn a_time_with_no_zone_keeps_its_wall_clock_whatever_the_zone_of_the_server() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    sandbox.write("t.csv", "id,seen,sent\n1,2024-05-01 09:30:00,2024-05-01T09:30:00Z\n");
    let url = format!("mysql://bulk@127.0.0.1:{}/cases?serverTimezone=Asia/Tokyo", server.port);
    sandbox.bulk(&format!("copy t.csv {url}")).exits(0);
    assert_eq!(server.sql("SELECT hour(seen) FROM t").trim(), "9");
}

#[test]
fn an_incremental_copy_into_files_needs_a_mode_to_go_on() {
    let sandbox = sales();
    let copy = "copy shop.db out/s.csv --table sales --incremental id -c diff.yml";
    sandbox.bulk("copy sales.csv shop.db").exits(0);
    sandbox.bulk(copy).exits(0);
    sandbox.shell("printf 'id\\n3\\n' | bulk copy - shop.db --table sales").exits(0);
    sandbox.bulk(copy).exits(78).says("--mode");
    for _ in 0..2 {
        sandbox.bulk(&format!("{copy} --mode append")).exits(0);
    }
    assert_eq!(sandbox.names("out"), ["s.csv", "s_part001.csv"]);
    assert_eq!(sandbox.read("out/s.csv"), SALES);
    assert_eq!(sandbox.read("out/s_part001.csv"), "id,zip,price,day\n3,,,\n");
    sandbox.shell("printf 'id\\n4\\n' | bulk copy - shop.db --table sales").exits(0);
    sandbox.bulk(&format!("{copy} --mode replace")).exits(0);
    assert_eq!(sandbox.read("out/s.csv"), "id,zip,price,day\n4,,,\n");
}

#[test]
fn a_table_that_is_made_from_another_has_its_key() {
    let sandbox = sales();
    sandbox.bulk("copy sales.csv shop.db --mode merge --key id").exits(0);
    for mode in ["append", "merge"] {
        let copy = format!("copy shop.db twin.db --table sales --set out.table=t --mode {mode}");
        sandbox.bulk(&copy).exits(0);
    }
    assert_eq!(rows(&sandbox, "twin.db", "select id from t"), "1 2");
    sandbox.bulk("copy shop.db twin.db --table sails").exits(78).says("no table \"sails\"");
}

#[test]
fn a_pattern_copies_many_tables() {
    let sandbox = sales();
    for table in ["a", "b", "audit"] {
        sandbox.bulk(&format!("copy sales.csv shop.db --table {table}")).exits(0);
    }
    sandbox.bulk("copy shop.db twin.db --table '*'").exits(0);
    sandbox.bulk("copy twin.db 'out/{table}.csv' --table '*' --table '!audit'").exits(0);
    assert_eq!(sandbox.names("out"), ["a.csv", "b.csv"]);
    assert_eq!(sandbox.read("out/b.csv"), SALES);
    sandbox.bulk("copy twin.db 'out/{table}.csv' --table '?'").exits(78).says("`--mode`");
}

#[test]
fn a_pattern_or_a_placeholder_never_becomes_a_name() {
    let sandbox = sales();
    for table in ["a", "bb"] {
        sandbox.bulk(&format!("copy sales.csv shop.db --table {table}")).exits(0);
    }
    sandbox.bulk("copy shop.db twin.db --table '?'").exits(0);
    assert_eq!(rows(&sandbox, "twin.db", "select id from a"), "1 2");
    sandbox.bulk("copy shop.db 'out/{table}.csv' --table a").exits(0);
    sandbox.bulk("copy shop.db 'out/{table}.csv' --table '!a'").exits(0);
    sandbox.bulk("copy sales.csv 'out/{table}.csv'").exits(2);
    assert_eq!(sandbox.names("out"), ["a.csv", "bb.csv"]);
}

#[test]
fn a_table_is_not_added_to_itself() {
    let sandbox = sales();
    sandbox.bulk("copy sales.csv shop.db").exits(0);
    for table in ["sales", "'*'"] {
        sandbox.bulk(&format!("copy shop.db ./shop.db --table {table}")).exits(78).says("itself");
    }
    sandbox.bulk("copy shop.db shop.db --table sales --set out.table=old").exits(0);
    assert_eq!(rows(&sandbox, "shop.db", "select id from sales"), "1 2");
}

#[test]
fn a_column_of_text_gets_the_text_of_the_file() {
    let (server, sandbox) = (Engine::Postgresql.lease(), Sandbox::default());
    server.sql("CREATE TABLE t (flag char(1), amount text, day varchar(10), due date, n text)");
    let text = "Flag;amount;day;due;n\nY;1,5;13/01/2024;13/01/2024;7\nN;2,25;14/01/2024;;N/A\n";
    sandbox.write("t.csv", text);
    sandbox.bulk(&format!("copy t.csv postgres://bulk@127.0.0.1:{}/cases", server.port)).exits(0);
    let loaded = server.sql("SELECT concat_ws(' ', flag, amount, day, due, n) FROM t ORDER BY day");
    assert_eq!(loaded.trim(), "Y 1,5 13/01/2024 2024-01-13 7\nN 2,25 14/01/2024 N/A");
}

#[test]
fn the_rows_of_an_heir_do_not_come_twice() {
    let (server, sandbox) = (Engine::Postgresql.lease(), Sandbox::default());
    server.sql(
        "CREATE TABLE a (id int); CREATE TABLE b () INHERITS (a); INSERT INTO b VALUES (1);
         CREATE TABLE new_a (id int); CREATE TABLE new_b () INHERITS (new_a)",
    );
    let url = format!("postgres://bulk@127.0.0.1:{}/cases", server.port);
    let copy = format!("copy {url} {url} --set out.table=new_{{table}} --table '?'");
    sandbox.bulk(&copy).exits(78).says("inherits");
    sandbox.bulk(&format!("{copy} --table '!b'")).exits(0);
    assert_eq!(server.sql("SELECT count(*) FROM new_a").trim(), "1");
}
