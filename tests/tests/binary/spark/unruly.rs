//! Under a stand-in for Spark that runs every task twice at once, from the last to the first.

use bulk_tests::{Engine, Process, Sandbox, checkout, wait_for};

use super::*;
use crate::{output, rows};

fn unruly(sandbox: Sandbox, options: &str) -> Sandbox {
    let program = checkout().join("tests/spark/unruly_spark.py");
    set_executor(&sandbox, &format!("spark_submit: {program:?}, {options}"));
    sandbox
}

fn watched(sandbox: Sandbox) -> Sandbox {
    write_worker(&sandbox, WATCHED_WORKER);
    unruly(sandbox, "worker_binary: worker")
}

/// What a run says when it ends with `status`, without the times of the lines.
fn error_of(sandbox: &Sandbox, run: &str, status: i32) -> String {
    let said = sandbox.bulk(run).exits(status).stderr;
    said.split_once("[ERROR]").unwrap().1.into()
}

#[test]
fn a_task_that_runs_twice_gives_its_files_and_rejects_once() {
    let sandbox = watched(orders());
    sandbox.bulk(RUN).exits(0).says("skipped in/b.csv").never_says(SECRET);
    assert_eq!(results(&sandbox), local_results(&orders()));
    assert!((0..6).all(|task| runs_of(&sandbox, task) == 2));
}

#[test]
fn a_task_that_runs_twice_gives_its_rows_to_a_table_once() {
    for engine in [Engine::Postgresql, Engine::Mysql] {
        let server = engine.lease();
        let expected = local_results(&into_table(orders(), &server, "here", "replace"));
        let table = |name: &str| server.sql(&format!("SELECT * FROM {name} ORDER BY id"));
        server.sql("CREATE TABLE keyed (id BIGINT PRIMARY KEY, note TEXT)");
        for (name, mode) in [
            ("made", "replace"),
            ("made", "replace"),
            ("added", "insert"),
            ("added", "truncate_insert"),
            ("keyed", "merge"),
        ] {
            let sandbox = watched(into_table(orders(), &server, name, mode));
            sandbox.bulk(RUN).exits(0);
            assert_eq!(
                (results(&sandbox), table(name)),
                (expected.clone(), table("here")),
                "{mode}"
            );
        }
    }
}

#[test]
fn a_worker_that_was_given_up_for_dead_changes_nothing_after_the_commit() {
    let server = Engine::Postgresql.lease();
    for sandbox in [orders(), into_table(orders(), &server, "t", "insert")] {
        let sandbox = unruly(sandbox, "worker_binary: worker");
        write_worker(&sandbox, "tee orders.$$ | bulk \"$@\"; mv orders.$$ orders");
        sandbox.bulk(RUN).exits(0);
        let left = || (results(&sandbox), server.sql("SELECT tablename FROM pg_tables ORDER BY 1"));
        let before = left();
        sandbox
            .shell("(cat orders; until [ -s late ]; do sleep 0.05; done) | bulk worker > late")
            .exits(0);
        assert!(sandbox.value("late")["failed"].is_object());
        assert_eq!(left(), before);
    }
    assert_eq!(server.sql("SELECT count(*) FROM t"), "15\n");
}

#[test]
fn a_table_is_read_on_a_worker_by_the_submitters_variables_and_keeps_its_cursor() {
    let (server, sandbox) = (Engine::Postgresql.lease(), Sandbox::default());
    server.sql("CREATE TABLE t (id BIGINT PRIMARY KEY); INSERT INTO t VALUES (1), (2)");
    let out = format!("{}  if_exists: append\n", &JOB[JOB.find("out:").unwrap()..]);
    let input = "type: postgresql, host: 127.0.0.1, user: bulk, table: t, incremental: true";
    sandbox.write("job.yml", format!("in: {{{input}, port: {}}}\n{out}", server.port));
    // Spark's own environment, as on a cluster, knows nothing of the job.
    let stand_in = checkout().join("tests/spark/unruly_spark.py");
    write_worker(&sandbox, &format!("unset PGDATABASE; exec {stand_in:?} \"$@\""));
    set_executor(&sandbox, "spark_submit: worker");
    for more in [3, 4] {
        let mut run = sandbox.command("run job.yml -c diff.yml");
        Process::start(run.env("PGDATABASE", "cases")).finish().exits(0);
        server.sql(&format!("INSERT INTO t VALUES ({more})"));
    }
    assert_eq!(output(&sandbox), "1\n2\n3\n");
}

#[test]
fn tables_that_are_read_twice_are_copied_once() {
    let (source, target) = (Engine::Postgresql.lease(), Engine::Mysql.lease());
    let sandbox = watched(three_tables(
        &source,
        &format!("{}, table: '{{table}}', mode: replace", target.options(target.port)),
    ));
    source.sql("DELETE FROM b WHERE id = 0");
    let said = sandbox.bulk("run job.yml").exits(0).stderr;
    assert_eq!((said.matches("starting Spark").count(), runs_of(&sandbox, 0)), (1, 6));
    assert_eq!(target.sql("SELECT * FROM a; SELECT * FROM b; SELECT * FROM c"), "1\n2\n3\n4\n");
}

#[test]
fn tasks_that_share_a_partition_and_have_several_outputs_give_the_same_files() {
    let [here, there] = [orders(), unruly(orders(), "max_partitions: 2")].map(|sandbox| {
        sandbox.bulk(&format!("{RUN} -X min_output_tasks=12")).exits(0);
        results(&sandbox)
    });
    assert_eq!(there, here);
}

#[test]
fn a_worker_takes_each_option_as_it_was_typed() {
    let sandbox = unruly(job_with(&["1,1.10\n2,1.1\n3,null\n"]), "");
    let set = "--set in.parser.null_string=1.10 --set out.formatter.null_string='\"null\"'";
    sandbox.bulk(&format!("run job.yml {set}")).exits(0);
    assert_eq!(output(&sandbox), "1,null\n2,1.1\n3,\"null\"\n");
}

#[test]
fn the_first_bad_record_is_a_data_error_and_is_not_retried() {
    let sandbox = watched(orders());
    assert_eq!(error_of(&sandbox, "run job.yml", 65), error_of(&orders(), "run job.yml", 65));
    assert_eq!((runs_of(&sandbox, 1), sandbox.names("out")), (2, vec![]));
}

#[test]
fn the_limit_on_rejects_holds_over_all_workers() {
    let many = "bad,row\n".repeat(150) + "1,kept\n";
    for (files, limit) in [(["x,a\n1,a\n", "2,b\ny,b\nz,b\n"], 2), ([&many, &many], 200)] {
        let run = format!("run job.yml --max-rejects {limit}");
        let sandbox = unruly(job_with(&files), "");
        assert_eq!(error_of(&sandbox, &run, 65), error_of(&job_with(&files), &run, 65));
    }
    let sandbox = unruly(job_with(&[&many, &many]), "");
    sandbox.bulk("run job.yml --max-rejects 299").exits(65);
    sandbox.bulk("run job.yml --max-rejects 300").exits(0).says("300 rejected");
}

#[test]
fn rejects_that_are_too_many_to_carry_are_staged_by_the_worker() {
    let bad = |id| format!("x{id},{}\n", "wide".repeat(2000));
    let files = [(0..1500).map(bad).collect::<String>() + &rows(1), "y,few\n".into()];
    let job = || job_with(&[&files[0], &files[1]]);
    let [here, there] = [job(), unruly(job(), "")].map(|sandbox| {
        sandbox.bulk("run job.yml --max-rejects unlimited --rejects rejects.jsonl").exits(0);
        sandbox.read("rejects.jsonl")
    });
    assert!(there == here && here.lines().count() == 1501);
}

/// The submitter's own descriptor 9 leads to a folder that no worker has by that name.
#[test]
fn a_path_that_workers_cannot_see_is_an_error_unless_it_is_that_of_the_rejects() {
    let sandbox = unruly(orders(), "");
    let run = |flags: &str| sandbox.shell(&format!("bulk {RUN} {flags} 9<."));
    run("--set in.path_prefix=/proc/self/fd/9/in/")
        .exits(78)
        .says("a worker cannot see /proc/self/fd/9/in/a.csv");
    run("--set out.path_prefix=/proc/self/fd/9/out/r_").exits(78).says("That was on a worker");
    assert!(sandbox.names("out").is_empty() && !sandbox.path("diff.yml").exists());
    run("--rejects /proc/self/fd/9/rejects.jsonl").exits(0);
    assert_eq!(results(&sandbox), local_results(&orders()));
}

#[test]
fn a_file_that_changes_after_it_was_listed_is_listed_again() {
    let sandbox = unruly(job_with(&["1,old\n"]), "worker_binary: worker");
    write_worker(
        &sandbox,
        "flock . sh -c 'grep -q new in/a.csv || echo 2,new >> in/a.csv'; bulk \"$@\"",
    );
    sandbox.bulk("run job.yml").exits(0).says("in/a.csv changed while it was read");
    assert_eq!(output(&sandbox), "1,old\n2,new\n");
}

#[test]
fn a_worker_that_dies_is_temporary_and_one_that_cannot_start_is_a_config_error() {
    let sandbox = unruly(job_with(&["1,a\n"]), "worker_binary: worker");
    write_worker(&sandbox, "echo 0 >> ran; kill -9 $$");
    sandbox.bulk("run job.yml").exits(75).says("bulk worker ended with status -9");
    assert_eq!(runs_of(&sandbox, 0), 8, "only Spark retries, here four times for each copy");
    write_worker(&sandbox, "echo 'GLIBC_9 not found' >&2; exit 1");
    sandbox.bulk("run job.yml").exits(78).says("GLIBC_9 not found").says("worker_binary");
    sandbox.write("worker", [0; 64]);
    sandbox.bulk("run job.yml").exits(78).says("Exec format error");
    assert!(sandbox.names("out").is_empty());
}

#[test]
fn a_signal_stops_the_run_and_a_resume_does_only_the_rest() {
    let sandbox = watched(orders());
    sandbox.write("hold-2", "");
    let run = format!("{RUN} -r state");
    let process = sandbox.start(&run);
    wait_for("a task to be held", || sandbox.path("held").exists().then_some(()));
    process.signal(libc::SIGTERM);
    process.finish().exits(143);
    fs::remove_file(sandbox.path("held")).unwrap();
    sandbox.bulk(&run).exits(0);
    assert_eq!((results(&sandbox), runs_of(&sandbox, 5)), (local_results(&orders()), 2));
}

#[test]
fn a_job_that_cannot_be_spread_is_refused_before_spark_starts() {
    let server = Engine::Postgresql.lease();
    server.sql("CREATE TABLE t (id BIGINT, note TEXT)");
    let table = format!("{}, table: t", server.options(server.port));
    let sandbox = unruly(job_with(&["1,a\n"]), "");
    rusqlite::Connection::open(sandbox.path("a.db"))
        .unwrap()
        .execute("CREATE TABLE t (id)", [])
        .unwrap();
    for (set, why) in [
        ("in.path_prefix=/dev/stdin".into(), "read only once"),
        (format!("in={{{table}, after_select: DELETE FROM t}}"), "read only once"),
        ("in={type: sqlite, path: a.db, table: t}".into(), "a.db is a file"),
        ("out={type: sqlite, path: b.db, table: t, mode: insert}".into(), "b.db is a file"),
        ("out={type: stdout}".into(), "cannot take rows back"),
        (format!("out={{{table}, mode: insert_direct}}"), "cannot take rows back"),
    ] {
        for command in ["run", "check"] {
            let refused = sandbox.bulk(&format!("{command} job.yml --set '{set}'")).exits(78);
            let said = refused.stdout + &refused.stderr;
            assert!(said.contains("cannot be spread") && said.contains(why), "{said}");
            assert!(!said.contains("starting Spark"));
        }
    }
    assert!(!sandbox.path("b.db").exists() && !sandbox.path("out").exists());
}

#[test]
fn mistakes_in_the_set_up_are_config_errors() {
    let sandbox = unruly(job_with(&["1,a\n"]), "");
    write_worker(&sandbox, "echo JAVA_HOME is not set; exit 1");
    for (set, why) in [
        ("exec.spark_submit=nowhere", "no such file"),
        ("exec.spark_submit=worker", "JAVA_HOME is not set"),
        ("exec.worker_binary=nowhere", "exec.worker_binary"),
        ("exec.conf={executor.cores: 2}", "starts with `spark.`"),
        ("exec.conf={spark.submit.deployMode: cluster}", "beside bulk"),
        ("exec.conf={spark.driver.extraJavaOptions: -Dx.storePassword=hunter2}", "command line"),
        ("exec.conf={spark.jars: \"http://me:hunter2@127.0.0.1/a.jar\"}", "command line"),
    ] {
        sandbox
            .bulk(&format!("run job.yml --set '{set}'"))
            .exits(78)
            .says(why)
            .never_says("hunter2");
    }
}

#[test]
fn a_run_with_no_tasks_does_not_start_spark() {
    let sandbox = unruly(job_with(&["1,a\n"]), "");
    sandbox.bulk("run job.yml -c diff.yml").exits(0).says("starting Spark");
    sandbox.bulk("run job.yml -c diff.yml").exits(0).never_says("starting Spark");
}

#[test]
fn a_worker_does_not_repeat_orders_that_it_cannot_read() {
    let orders = format!("printf '{{\"plan\": \"{SECRET}\"}}\\n0\\n' | bulk worker");
    let answer = Sandbox::default().shell(&orders).exits(0).never_says(SECRET).stdout;
    let answer: Value = serde_json::from_str(&answer).unwrap();
    assert_eq!(answer["failed"]["error"]["kind"], "config");
}
