//! Incremental runs over a table that others are writing to.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use bulk_tests::{Engine, Sandbox, Server};
use libc::SIGKILL;

use super::for_engines;

for_engines!(the_target_catches_up_with_a_busy_source: by_key, by_time, by_time_and_key);
for_engines!(an_open_writer_is_waited_for_up_to_the_limit);

const RUN: &str = "run job.yml -c diff.yml";

fn by_key(_: &Server) -> &'static str {
    "id"
}

/// The times are whole seconds, so nearly every row ties with others.
fn by_time(_: &Server) -> &'static str {
    "at"
}

fn by_time_and_key(_: &Server) -> &'static str {
    "at, id"
}

/// Makes the tables, and a job that copies the new rows of `source` to `target`.
fn job(server: &Server, cursor: &str) -> Sandbox {
    server.sql(match server.engine {
        Engine::Postgresql => {
            "CREATE TABLE source (id bigserial PRIMARY KEY, writer int,
                 at timestamptz NOT NULL DEFAULT date_trunc('second', now()));
             CREATE TABLE target (id bigint, writer int, at timestamptz)"
        }
        Engine::Mysql => {
            "CREATE TABLE source (id bigint AUTO_INCREMENT PRIMARY KEY, writer int,
                 at datetime NOT NULL DEFAULT current_timestamp);
             CREATE TABLE target (id bigint, writer int, at datetime)"
        }
    });
    let (sandbox, options) = (Sandbox::default(), server.options(server.port));
    sandbox.write(
        "job.yml",
        format!(
            "in: {{{options}, table: source, incremental: true, incremental_columns: [{cursor}]}}
out: {{{options}, table: target, mode: insert}}"
        ),
    );
    sandbox
}

/// Writes in transactions of all lengths, some of which roll back, until `is_over`.
fn write(server: &Server, writer: u64, is_over: &AtomicBool) {
    let (mut client, mut random) = (server.client(), fastrand::Rng::with_seed(writer));
    while !is_over.load(Ordering::Relaxed) {
        client.sql("BEGIN");
        for _ in 0..random.u8(1..4) {
            client.sql(&format!("INSERT INTO source (writer) VALUES ({writer})"));
            thread::sleep(Duration::from_millis(random.u64(..=2 + 30 * writer * writer)));
        }
        client.sql(if random.u8(..5) == 0 { "ROLLBACK" } else { "COMMIT" });
    }
}

fn the_target_catches_up_with_a_busy_source(server: &Server, cursor: &str) {
    let (sandbox, is_over) = (job(server, cursor), AtomicBool::new(false));
    let mut random = fastrand::Rng::with_seed(5);
    let outcomes: Vec<_> = thread::scope(|threads| {
        for writer in 0..3 {
            let is_over = &is_over;
            threads.spawn(move || write(server, writer, is_over));
        }
        let rounds = (0..8).map(|_| {
            let start = Instant::now();
            let whole = sandbox.bulk(RUN);
            let (moment, process) = (start.elapsed().mul_f64(random.f64()), sandbox.start(RUN));
            thread::sleep(moment);
            process.signal(SIGKILL);
            (whole, process.finish())
        });
        let outcomes = rounds.collect();
        is_over.store(true, Ordering::Relaxed);
        outcomes
    });
    assert!(outcomes.iter().any(|(_, killed)| killed.status == -SIGKILL));
    for (whole, killed) in outcomes {
        whole.exits(0);
        assert!([0, -SIGKILL].contains(&killed.status), "{killed:?}");
    }
    sandbox.bulk(RUN).exits(0);
    let rows = |table| server.sql(&format!("SELECT * FROM {table} ORDER BY id"));
    assert!(rows("source").lines().count() > 20);
    assert_eq!(rows("target"), rows("source"));
}

fn an_open_writer_is_waited_for_up_to_the_limit(server: &Server) {
    let (sandbox, mut slow) = (job(server, "id"), server.client());
    slow.sql("BEGIN; INSERT INTO source (writer) VALUES (1)");
    server.sql("INSERT INTO source (writer) VALUES (2)");
    let impatient = format!("{RUN} --set in.writer_timeout=300ms");
    sandbox.bulk(&impatient).exits(75).says("writer_timeout");
    assert_eq!(server.sql("SELECT count(*) FROM target"), "0\n");
    slow.sql("COMMIT");
    sandbox.bulk(RUN).exits(0);
    assert_eq!(server.sql("SELECT id, writer FROM target ORDER BY id"), "1|1\n2|2\n");
}
