//! A job's own SQL beside other clients, and across a kill.

use bulk_tests::{Engine, Outcome, Proxy, Sandbox, Server};
use libc::SIGKILL;

use super::for_engines;

for_engines!(after_select_deletes_no_row_that_was_not_read);
for_engines!(after_select_loses_no_row_that_commits_above_the_cursor);
for_engines!(with_no_snapshot_after_select_takes_no_row_by_any_route);
for_engines!(the_journal_holds_none_of_the_jobs_sql);
for_engines!(rows_of_a_direct_mode_are_followed_only_by_their_own_hook);

const RUN: &str = "run job.yml -c diff.yml";

/// Makes a `queue` of one row, and ways to empty it that do not name it.
fn make_queue(server: &Server) {
    server.sql(
        "CREATE TABLE queue (id int PRIMARY KEY); INSERT INTO queue VALUES (1);
         CREATE VIEW front AS SELECT * FROM queue; CREATE TABLE log (n int)",
    );
    server.sql(match server.engine {
        Engine::Postgresql => {
            "CREATE FUNCTION drain() RETURNS int AS 'DELETE FROM queue; SELECT 1' LANGUAGE sql;
             CREATE FUNCTION wipe() RETURNS int AS 'TRUNCATE queue; SELECT 1' LANGUAGE sql;
             CREATE RULE drains AS ON INSERT TO log DO ALSO DELETE FROM queue"
        }
        Engine::Mysql => {
            "DELIMITER //
             CREATE FUNCTION drain() RETURNS int BEGIN DELETE FROM queue; RETURN 1; END //
             CREATE TRIGGER drains AFTER INSERT ON log FOR EACH ROW DELETE FROM queue //
             DELIMITER ;
             DO 0"
        }
    });
}

const INDIRECT: [&str; 3] = ["DELETE FROM front", "SELECT drain()", "INSERT INTO log VALUES (1)"];

fn read(server: &Server, command: &str, options: &str) -> Outcome {
    let (sandbox, reach) = (Sandbox::default(), server.options(server.port));
    sandbox.write("job.yml", format!("in: {{{reach}, {options}}}\nout: {{type: stdout}}"));
    sandbox.bulk(&format!("{command} job.yml"))
}

fn after_select_deletes_no_row_that_was_not_read(server: &Server) {
    make_queue(server);
    let (sandbox, proxy) = (Sandbox::default(), Proxy::to(server.port));
    let (impatience, own) = match server.engine {
        Engine::Postgresql => ("lock_timeout = 100", ("queue", "TRUNCATE queue")),
        Engine::Mysql => ("innodb_lock_wait_timeout = 0", ("front", "DELETE FROM queue")),
    };
    let direct = ["queue", "queue, before_select: COMMIT"].map(|it| (it, "DELETE FROM queue"));
    for (table, hook) in INDIRECT.map(|hook| ("queue", hook)).into_iter().chain(direct).chain([own])
    {
        server.sql("DELETE FROM queue; INSERT INTO queue VALUES (1)");
        let options =
            format!("{}, table: {table}, after_select: {hook}", server.options(proxy.port));
        sandbox.write("job.yml", format!("in: {{{options}}}\nout: {{type: stdout}}"));
        let (process, held) = proxy.hold(hook, 0, || sandbox.start("run job.yml"));
        let late =
            server.client().try_sql(&format!("SET {impatience}; INSERT INTO queue VALUES (2)"));
        held.unwrap().pass();
        assert_eq!(process.finish().exits(0).stdout, "1\n", "{hook}");
        let left = if late.is_ok() { "2\n" } else { "" };
        assert_eq!(server.sql("SELECT id FROM queue"), left, "{hook}");
    }
}

fn after_select_loses_no_row_that_commits_above_the_cursor(server: &Server) {
    let (sandbox, proxy) = (Sandbox::default(), Proxy::to(server.port));
    let options = format!("{}, table: queue, incremental: true", server.options(proxy.port));
    // Two rows commit once the run has its bound, while it looks for open writers.
    let race = |hook: &str| {
        server.sql(
            "DROP TABLE IF EXISTS queue; CREATE TABLE queue (id int PRIMARY KEY, v int);
             INSERT INTO queue VALUES (1, 1)",
        );
        sandbox.write("diff.yml", "");
        let input = format!("{options}, where: v > 0, after_select: {hook}");
        sandbox.write("job.yml", format!("in: {{{input}}}\nout: {{type: stdout}}"));
        let look = match server.engine {
            Engine::Postgresql => "pg_locks",
            Engine::Mysql => "innodb_trx",
        };
        let (process, held) = proxy.hold(look, 0, || sandbox.start(RUN));
        server.sql("INSERT INTO queue VALUES (2, 2), (3, 3)");
        held.unwrap().pass();
        process.finish()
    };
    for (hook, first, second) in [
        ("DELETE FROM queue", "1,1\n2,2\n3,3\n", ""),
        ("UPDATE queue SET v = 0 WHERE id <> 2", "1,1\n3,3\n", "2,2\n"),
        ("DELETE FROM queue WHERE id = 1", "1,1\n", "2,2\n3,3\n"),
    ] {
        assert_eq!(race(hook).exits(0).stdout, first, "{hook}");
        assert_eq!(sandbox.bulk(RUN).exits(0).stdout, second, "{hook}");
    }
    race("UPDATE queue SET v = 9").exits(75).says("rolled back");
    assert_eq!(server.sql("SELECT v FROM queue ORDER BY id"), "1\n2\n3\n");
    sandbox.bulk(&format!("{RUN} --set in.before_select=COMMIT")).exits(78).says("before_setup");
}

fn with_no_snapshot_after_select_takes_no_row_by_any_route(server: &Server) {
    make_queue(server);
    server.sql("CREATE TABLE syncs (n int); INSERT INTO syncs VALUES (0)");
    let run = |hook: &str| {
        let cursor = "table: queue, incremental: true, before_select: SELECT * FROM syncs";
        read(server, "run", &format!("{cursor}, after_select: {hook}"))
    };
    for hook in INDIRECT.into_iter().chain(["TRUNCATE queue"]) {
        run(hook).exits(78).says("before_setup");
        assert_eq!(server.sql("SELECT * FROM queue"), "1\n", "{hook}");
    }
    assert_eq!(run("UPDATE syncs SET n = 1").exits(0).stdout, "1\n");
    assert_eq!(server.sql("SELECT * FROM syncs"), "1\n");
}

#[test]
fn a_truncate_that_the_hook_hides_needs_a_lock_on_postgresql() {
    let server = Engine::Postgresql.lease();
    make_queue(&server);
    let options = "table: front, after_select: SELECT wipe()";
    read(&server, "run", options).exits(78).says("LOCK TABLE queue IN SHARE MODE");
    let locked = format!("{options}, before_select: LOCK TABLE queue IN SHARE MODE");
    assert_eq!(read(&server, "run", &locked).exits(0).stdout, "1\n");
    let scratch = "table: work, before_setup: CREATE TABLE work AS SELECT 7";
    read(&server, "run", &format!("{scratch}, after_select: DROP TABLE work")).exits(0);
    assert_eq!(server.sql("SELECT count(*), to_regclass('work') FROM queue"), "0|NULL\n");
}

#[test]
fn what_mysql_cannot_take_back_is_not_done_before_the_load_or_in_a_preview() {
    let server = Engine::Mysql.lease();
    make_queue(&server);
    server.sql("CREATE TABLE old ENGINE=MyISAM SELECT 5 AS n");
    read(&server, "run", "table: queue, after_select: TRUNCATE queue").exits(78).says("`DELETE`");
    read(&server, "run", "table: old, after_select: DELETE FROM old").exits(78).says("InnoDB");
    for hook in ["before_setup: DELETE FROM old", "before_select: SELECT drain()"] {
        read(&server, "preview", &format!("table: queue, {hook}")).exits(78).says("\"old\"");
    }
    read(&server, "preview", "table: old, before_setup: DELETE FROM queue").exits(0);
    assert_eq!(server.sql("SELECT * FROM queue, old"), "1|5\n");

    let scratch = "table: work, before_setup: CREATE TABLE work AS SELECT 7";
    read(&server, "run", &format!("{scratch}, after_select: DROP TABLE work")).exits(0);
    let both = "query: SELECT id FROM queue JOIN log, before_setup: TRUNCATE log";
    read(&server, "run", &format!("{both}, after_select: DELETE FROM queue; TRUNCATE log"))
        .exits(78);
    read(&server, "run", "table: queue, after_select: TRUNCATE queue; COMMIT").exits(0);
    assert_eq!(server.sql("SELECT count(*) FROM queue"), "0\n");
}

#[test]
fn mysql_refuses_no_hook_for_a_table_that_it_only_reads() {
    let server = Engine::Mysql.lease();
    make_queue(&server);
    server.sql(
        "CREATE TABLE old ENGINE=MyISAM SELECT 5 AS n; CREATE TABLE work (n int);
         CREATE TRIGGER stamps BEFORE UPDATE ON queue FOR EACH ROW SET NEW.id = OLD.id",
    );
    let cursor = "table: queue, incremental: true, before_select: DO 0";
    for (command, options) in [
        ("preview", "table: queue, after_select: TRUNCATE queue"),
        ("preview", "table: queue, before_select: INSERT INTO work SELECT n FROM old JOIN queue"),
        ("run", &format!("{cursor}, after_select: REPLACE INTO work SELECT id FROM queue")),
        ("run", "query: SELECT id FROM cases.queue, after_select: TRUNCATE cases.work"),
        ("run", "table: work, before_setup: TRUNCATE work, after_select: TRUNCATE work"),
        ("run", "query: SELECT id FROM queue JOIN old, after_select: DELETE FROM queue"),
    ] {
        read(&server, command, options).exits(0);
    }
    read(&server, "check", "table: queue, after_select: TRUNCATE queue").exits(78);
}

/// Kills a run that has decided to commit, as it sends a statement with these `words`.
fn interrupt(sandbox: &Sandbox, proxy: &Proxy, words: &'static str) {
    let (process, held) = proxy.hold(words, 0, || sandbox.start(RUN));
    process.signal(SIGKILL);
    process.finish();
    drop(held);
    let journal = sandbox.read(".bulk-diff.yml.journal");
    assert!(journal.contains("decide") && !journal.contains("hunter2"), "{journal}");
}

fn rows_of_a_direct_mode_are_followed_only_by_their_own_hook(server: &Server) {
    let (sandbox, proxy) = (Sandbox::default(), Proxy::to(server.port));
    let job = |night: u8| {
        let out = format!(
            "{}, table: t, mode: insert_direct, after_load: INSERT INTO log VALUES ({night})",
            server.options(proxy.port)
        );
        let rows = format!("columns: [{{name: id, type: long}}], values: [[[{night}]]]");
        sandbox.write("job.yml", format!("in: {{type: config, {rows}}}\nout: {{{out}}}"));
    };
    server.sql("CREATE TABLE log (night int)");
    for night in [1, 3] {
        job(night);
        interrupt(&sandbox, &proxy, "INSERT INTO log");
        job(night + 1);
        sandbox.bulk(RUN).exits(78).says("as it was");
        if night == 1 {
            job(night);
            sandbox.bulk(RUN).exits(0);
        }
    }
    sandbox.bulk("cleanup job.yml -c diff.yml").exits(0);
    sandbox.bulk(RUN).exits(0);
    assert_eq!(server.sql("SELECT id FROM t ORDER BY 1"), "1\n3\n4\n");
    assert_eq!(server.sql("SELECT night FROM log ORDER BY 1"), "1\n4\n");
}

fn the_journal_holds_none_of_the_jobs_sql(server: &Server) {
    let (sandbox, proxy) = (Sandbox::default(), Proxy::to(server.port));
    let job = |id: u8, night: u8| {
        let log = format!("INSERT INTO log VALUES ({night}) /* hunter2 */");
        let out = format!(
            "{}, table: t, mode: merge, merge_keys: [id], merge_rule: [id = 0 /* hunter2 */], \
             before_load: {log}, after_load: {log}, create_table_option: /* hunter2 */, \
             create_table_constraint: CHECK (id > 0) /* hunter2 */",
            server.options(proxy.port)
        );
        let rows = format!("columns: [{{name: id, type: long}}], values: [[[{id}]]]");
        sandbox.write("job.yml", format!("in: {{type: config, {rows}}}\nout: {{{out}}}"));
    };
    let interrupt = || interrupt(&sandbox, &proxy, "INSERT INTO log");
    server.sql("CREATE TABLE log (night int)");
    job(1, 1);
    interrupt();
    sandbox.bulk(RUN).exits(0).says("completing the commit");
    job(2, 2);
    interrupt();
    // One night's rows do not go in with the next night's hooks.
    job(3, 3);
    sandbox.bulk(RUN).exits(0).says("withdrawn");
    assert_eq!(server.sql("SELECT id FROM t ORDER BY 1"), "1\n3\n");
    assert_eq!(server.sql("SELECT night FROM log ORDER BY 1"), "1\n1\n3\n3\n");
}
