//! A load is killed, cut off, deadlocked or loses its server, and every row still arrives once.

use std::thread;

use bulk_tests::{
    Destination, Engine, Held, Night, Outcome, Process, Proxy, Sandbox, Scenario, Server, Table,
    crash, wait_for,
};
use libc::{SIGCONT, SIGINT, SIGKILL, SIGSTOP};

use super::for_engines;

for_engines!(kill_at_every_call: insert, truncate_insert);
for_engines!(clean_up_after_every_kill: create);
for_engines!(kill_at_every_request: create, replace, merge);
for_engines!(cut_at_every_request: create);
for_engines!(lose_every_reply: insert, truncate_insert, replace, merge);
for_engines!(lose_the_server_at_every_commit: create, insert, truncate_insert, replace, merge);
for_engines!(restart_the_server_before_the_commit: create, insert, truncate_insert, replace, merge);
for_engines!(a_deadlock_is_retried);
for_engines!(a_signal_stops_a_statement_on_the_server);

const BARE: Option<&str> = Some("id BIGINT, note TEXT");
const KEYED: Option<&str> = Some("id BIGINT PRIMARY KEY, note TEXT");

/// A table, and the flags of the job that loads it.
type Load<'a> = (Table<'a>, &'static [&'static str]);

fn create(server: &Server) -> Load<'_> {
    (Table::new(server, "insert", None), &["-c"])
}

fn insert(server: &Server) -> Load<'_> {
    (Table::new(server, "insert", BARE), &["-c", "-r"])
}

fn truncate_insert(server: &Server) -> Load<'_> {
    (Table::new(server, "truncate_insert", KEYED), &["-c"])
}

fn replace(server: &Server) -> Load<'_> {
    (Table::new(server, "replace", BARE), &["-r"])
}

fn merge(server: &Server) -> Load<'_> {
    (Table::new(server, "merge", KEYED), &["-c", "-r"])
}

/// A mode that empties the table has old rows to lose.
fn scenario<'a>((table, flags): &'a Load<'_>) -> Scenario<'a> {
    let second_night = !table.appends();
    let [diff, state] = ["-c", "-r"].map(|flag| flags.contains(&flag));
    Scenario { diff, state, second_night, ..Scenario::new(table) }
}

fn kill_at_every_call(_: &Server, load: Load<'_>) {
    crash::kill_at_every_call(scenario(&load));
}

fn clean_up_after_every_kill(_: &Server, load: Load<'_>) {
    crash::clean_up_after_every_kill(scenario(&load));
}

/// A run that is waiting for one request to reach the server.
struct Moment<'a> {
    night: &'a Night<'a>,
    proxy: &'a Proxy,
    process: Process,
    held: Held,
}

/// Runs the job once for each of its requests that has `text`, and lets `strike` end that run.
fn at_every(
    text: &'static str,
    server: &Server,
    mut load: Load<'_>,
    strike: impl Fn(Moment<'_>) -> Outcome,
) {
    let proxy = Proxy::to(server.port);
    load.0.port = proxy.port;
    for nth in 0.. {
        let night = scenario(&load).begin();
        let arguments = night.arguments("run --set exec.retry_limit=2 --set exec.retry_wait=1ms");
        let (process, held) = proxy.hold(text, nth, || night.start(&arguments));
        let Some(held) = held else {
            process.finish().exits(0);
            return assert!(nth > 0, "no request has {text:?}");
        };
        night.note(format!("held {:?}", held.request));
        let outcome = strike(Moment { night: &night, proxy: &proxy, process, held });
        night.note(format!("exit {}\n{}", outcome.status, outcome.stderr));
        if outcome.status == 0 {
            night.check_loaded();
        }
        if outcome.status != 0 || outcome.stderr.contains("the rows are committed, but") {
            night.recover();
        }
        night.check_tidy();
    }
}

/// The request arrives after its sender is dead, and perhaps while the next run is starting.
fn kill_at_every_request(server: &Server, load: Load<'_>) {
    at_every("", server, load, |Moment { mut process, held, .. }| {
        // Its last request is a farewell, for which it does not wait.
        if !process.has_ended() {
            process.signal(SIGKILL);
        }
        let outcome = process.finish();
        held.lose_reply();
        outcome
    });
}

fn cut_at_every_request(server: &Server, load: Load<'_>) {
    at_every("", server, load, |Moment { process, held, .. }| {
        drop(held);
        process.finish().exits(0)
    });
}

fn lose_every_reply(server: &Server, load: Load<'_>) {
    at_every("", server, load, |Moment { process, held, .. }| {
        held.lose_reply();
        process.finish().exits(0)
    });
}

/// Then the run cannot learn whether it has committed, unless it has another connection open.
fn lose_the_server_at_every_commit(server: &Server, load: Load<'_>) {
    at_every("COMMIT", server, load, |Moment { night, proxy, process, held }| {
        proxy.set_down(true);
        held.lose_reply();
        let outcome = process.finish();
        assert!([0, 75].contains(&outcome.status), "{outcome:?}");
        proxy.set_down(false);
        night.check_whole();
        outcome
    });
}

/// The crash takes the staged rows with it, unless they are logged and on the disk.
fn restart_the_server_before_the_commit(server: &Server, load: Load<'_>) {
    at_every("(id, started", server, load, |Moment { process, held, .. }| {
        process.signal(SIGSTOP);
        server.crash();
        server.resume();
        drop(held);
        process.signal(SIGCONT);
        process.finish().exits(0)
    });
}

fn a_deadlock_is_retried(server: &Server) {
    server.sql(
        "CREATE TABLE t (id BIGINT); CREATE TABLE gates (id INT PRIMARY KEY, n INT);
         INSERT INTO gates VALUES (1, 0), (2, 0)",
    );
    let gate = |id| format!("UPDATE gates SET n = n + 1 WHERE id = {id}");
    let (sandbox, proxy) = (Sandbox::default(), Proxy::to(server.port));
    let (options, first, second) = (server.options(proxy.port), gate(1), gate(2));
    sandbox.write(
        "job.yml",
        format!(
            "in: {{type: config, columns: [{{name: id, type: long}}], values: [[[7]]]}}
out: {{{options}, table: t, mode: insert, before_load: {first}, after_load: {second}, retry_wait: 1}}"
        ),
    );
    let (process, held) = proxy.hold("WHERE id = 2", 0, || sandbox.start("run job.yml"));

    // The server picks as its victim the one who looks first, or the one who has written less.
    let (favour, is_waiting) = match server.engine {
        Engine::Postgresql => {
            ("SET deadlock_timeout = '1h'", "SELECT 1 FROM pg_locks WHERE NOT granted")
        }
        Engine::Mysql => (
            "INSERT INTO gates SELECT seq, 0 FROM seq_10_to_99",
            "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'UPDATE gates%'",
        ),
    };
    thread::scope(|threads| {
        threads.spawn(|| server.sql(&format!("BEGIN; {favour}; {second}; {first}; COMMIT")));
        wait_for("the other to wait", || server.sql(is_waiting).lines().next().map(drop));
        held.unwrap().pass();
    });
    process.finish().exits(0).says("eadlock");
    assert_eq!(server.sql("SELECT * FROM t; SELECT n FROM gates WHERE id < 3"), "7\n2\n2\n");
}

fn a_signal_stops_a_statement_on_the_server(server: &Server) {
    let (sleep, sleepers) = match server.engine {
        Engine::Postgresql => {
            ("pg_sleep", "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
        }
        Engine::Mysql => (
            "sleep",
            "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'",
        ),
    };
    let (sandbox, options) = (Sandbox::default(), server.options(server.port));
    let job = format!("in: {{{options}, query: 'SELECT {sleep}(600)'}}\nout: {{type: stdout}}");
    sandbox.write("job.yml", job);
    let process = sandbox.start("run job.yml");
    wait_for("the query to start", || (server.sql(sleepers) == "1\n").then_some(()));
    process.signal(SIGINT);
    process.finish().exits(128 + SIGINT);
    wait_for("the query to end", || (server.sql(sleepers) == "0\n").then_some(()));
}
