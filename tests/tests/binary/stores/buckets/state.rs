//! The diff, the journal, the lock, the rejects and the report in a bucket. Every run starts on an
//! empty disk.

use std::{
    sync::{Mutex, mpsc},
    time::Duration,
};

use bulk_tests::{Effect, Fate, Kind, Process, Sandbox, wait_for};
use libc::{EACCES, SIGCONT, SIGKILL, SIGSTOP};

use super::{Bucket, Site, Store, Watched, completes, finish};
use crate::stores::PARSER;

/// A run, and the machine that it has to itself.
struct Container {
    process: Process,
    _disk: Sandbox,
}

/// Starts the job, with a lock of so many `seconds`.
fn start(bucket: &Bucket, proxy: Option<u16>, seconds: &str) -> Container {
    let site = Site::new(bucket);
    site.copy_job(proxy, "if_exists: append");
    let files = [
        ("-c", "diff.yml"),
        ("-r", "resume.yml"),
        ("--rejects", "rejects.jsonl"),
        ("--report", "report.json"),
    ];
    let flags: String = files
        .map(|(flag, name)| format!(" {flag} {}", bucket.url(&format!("state/{name}"))))
        .concat();
    let mut command = site.command(&format!("run job.yml --max-rejects 9{flags}"));
    let process = Process::start(
        command.env("TMPDIR", site.sandbox.path("")).env("BULK_LOCK_SECONDS", seconds),
    );
    Container { process, _disk: site.sandbox }
}

fn run(bucket: &Bucket) {
    start(bucket, None, "600").process.finish().exits(0);
}

/// Supplies a file with the row `id` and a bad one.
fn supply(bucket: &Bucket, id: u64) {
    bucket.put(&format!("in/{id}"), format!("{id}\nbad{id}\n").as_bytes());
}

/// Checks that the rows and the rejects of the files up to `last` are there once, and nothing else.
#[track_caller]
fn check_loaded(bucket: &Bucket, last: u64, story: &str) {
    let objects = bucket.everything();
    let below =
        |folder: &'static str| objects.iter().filter(move |(name, _)| name.starts_with(folder));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let rows: String = below("out/").map(|(_, rows)| text(rows)).collect();
    assert_eq!(rows, (1..=last).map(|id| format!("{id}\n")).collect::<String>(), "{story}");
    let names: Vec<_> = below("state/").map(|(name, _)| name).collect();
    assert_eq!(names, ["state/diff.yml", "state/rejects.jsonl", "state/report.json"], "{story}");
    let rejects = text(&objects["state/rejects.jsonl"]);
    let record = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["record"].take();
    let expected: Vec<_> = (1..=last).map(|id| format!("bad{id}")).collect();
    assert_eq!(rejects.lines().map(record).collect::<Vec<_>>(), expected, "{story}");
    assert!(text(&objects["state/diff.yml"]).contains(&format!("last_path: in/{last}")), "{story}");
}

/// A proxy that holds one request, until the sender says what becomes of it.
fn holding(
    chosen: impl FnMut(&str) -> bool + Send + 'static,
) -> (Watched, mpsc::Receiver<mpsc::Sender<Fate>>) {
    let (caught, held) = mpsc::channel();
    let trap = Mutex::new(Some(chosen));
    let proxy = Watched::new(move |request, _| {
        if trap.lock().unwrap().take_if(|chosen| chosen(request)).is_none() {
            return Fate::Pass;
        }
        let (verdict, awaited) = mpsc::channel();
        caught.send(verdict).unwrap();
        awaited.recv().unwrap_or(Fate::Cut)
    });
    (proxy, held)
}

/// Shortens the leases of a dead or stopped run, as the passing of time would.
fn expire(bucket: &Bucket) {
    for (name, bytes) in bucket.everything() {
        if let Some(rest) = bytes.strip_prefix(b"# locked: 600000") {
            bucket.put(&name, &[&b"# locked: 10"[..], rest].concat());
        }
    }
}

#[test]
fn each_run_goes_on_from_the_state_in_the_bucket() {
    for bucket in [Bucket::s3(), Bucket::gcs()] {
        for id in 1..=2 {
            supply(&bucket, id);
            run(&bucket);
            assert!(bucket.text("state/report.json").contains(r#""loaded": 1"#));
        }
        run(&bucket);
        check_loaded(&bucket, 2, "");
        assert_eq!(bucket.leftovers(), [""; 0]);
    }
}

/// A request that changes nothing leaves the state that the next change finds.
#[test]
fn a_run_that_is_killed_before_any_change_is_completed_by_another_machine() {
    let bucket = Bucket::s3();
    supply(&bucket, 1);
    run(&bucket);
    let first_night = bucket.everything();
    for nth in 0.. {
        bucket.clear();
        first_night.iter().for_each(|(name, bytes)| bucket.put(name, bytes));
        (2..=3).for_each(|id| supply(&bucket, id));
        let mut changes = 0..;
        let (proxy, held) =
            holding(move |it| it.starts_with(['P', 'D']) && changes.next() == Some(nth));
        let mut first = start(&bucket, proxy.port(), "600");
        let held = wait_for("a request or the end", || match held.try_recv() {
            Ok(held) => Some(Some(held)),
            Err(_) => first.process.has_ended().then_some(None),
        });
        if held.is_none() {
            first.process.finish().exits(0);
            return assert!(nth > 20, "only {nth} changes were made");
        }
        first.process.signal(SIGKILL);
        first.process.finish();
        drop(held);
        // What it had already sent may still reach the server, which then looks like a live run.
        let second = wait_for("the lock", || {
            expire(&bucket);
            Some(start(&bucket, None, "600").process.finish())
                .filter(|it| !it.stderr.contains("another run"))
        });
        check_loaded(&bucket, 3, &format!("killed at {nth}:\n{}", second.exits(0).stderr));
    }
}

#[test]
fn a_second_run_is_turned_away_while_the_first_is_alive() {
    let bucket = Bucket::s3();
    supply(&bucket, 1);
    let (proxy, held) = holding(|request| request.contains("range: "));
    let first = start(&bucket, proxy.port(), "12");
    let held = held.recv_timeout(Duration::from_secs(60)).unwrap();
    start(&bucket, None, "12").process.finish().exits(75).says("another run is using");
    held.send(Fate::Pass).unwrap();
    first.process.finish().exits(0);
    check_loaded(&bucket, 1, "");
}

/// It is stopped before its decision, after it, and as it is about to replace the diff.
#[test]
fn a_run_that_has_lost_its_lock_commits_nothing() {
    let moments: [fn(&str) -> bool; 3] = [
        |request| request.contains("range: "),
        |request| completes(request) && request.contains("/out"),
        |request| {
            request.starts_with("PUT")
                && request.contains("diff")
                && !request.contains("journal")
                && !request.contains("bulk")
        },
    ];
    for bucket in [Bucket::s3(), Bucket::gcs()] {
        for (moment, chosen) in moments.into_iter().enumerate() {
            bucket.clear();
            supply(&bucket, 1);
            let (proxy, held) = holding(move |request| {
                chosen(request.lines().next().unwrap()) || moment == 0 && chosen(request)
            });
            let stalled = start(&bucket, proxy.port(), "600");
            let held = held.recv_timeout(Duration::from_secs(60)).unwrap();
            stalled.process.signal(SIGSTOP);
            assert!(stalled.process.pauses());
            expire(&bucket);
            supply(&bucket, 2);
            run(&bucket);
            held.send(Fate::Pass).unwrap();
            stalled.process.signal(SIGCONT);
            let outcome = stalled.process.finish();
            let story = outcome.stderr;
            assert!(outcome.status > 0, "{story}");
            check_loaded(&bucket, 2, &format!("stopped at moment {moment}:\n{story}"));
        }
    }
}

/// Takes the lock on the journal `name`, as another run would.
fn take_lock(bucket: &Bucket, name: &str) {
    bucket.put(name, b"# locked: 600000 ms, by another, write 1\n");
}

#[test]
fn a_run_that_has_lost_only_its_resume_state_commits_nothing() {
    let bucket = Bucket::s3();
    supply(&bucket, 1);
    // The rejects are staged after the last task is written down, and before the decision.
    let (proxy, held) = holding(|request| request.lines().next().unwrap().contains(".rejects"));
    let stalled = start(&bucket, proxy.port(), "600");
    let held = held.recv_timeout(Duration::from_secs(60)).unwrap();
    take_lock(&bucket, "state/resume.yml");
    held.send(Fate::Pass).unwrap();
    stalled.process.finish().exits(75).says("lost its lock");
    assert_eq!(bucket.everything().into_keys().find(|name| name.starts_with("out/")), None);
}

#[test]
fn a_run_stops_reading_once_it_has_lost_its_lock() {
    let (bucket, sandbox) = (Bucket::s3(), Sandbox::default());
    sandbox.write("job.yml", crate::JOB.replace("path_prefix: in/", "path: /dev/stdin"));
    let (input, _never_ended) = std::io::pipe().unwrap();
    let mut command = sandbox.command(&format!("run job.yml -r {}", bucket.url("resume.yml")));
    command.envs(Bucket::variables(None)).env("BULK_LOCK_SECONDS", "1").stdin(input);
    let mut process = Process::start(&mut command);
    wait_for("the run to begin", || sandbox.names("out").pop());
    // The test server does not make a condition and its write one step, so a renewal may win.
    wait_for("the run to stop", || {
        take_lock(&bucket, "resume.yml");
        process.has_ended().then_some(())
    });
    process.finish().exits(75).says("lost its lock");
    assert_eq!(crate::output(&sandbox), "");
}

/// For all that it knows it has lost its lock, and another run counts on what it has published.
#[test]
fn a_run_whose_lock_can_expire_takes_back_no_local_file() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1), ("in/b", 2)]);
    site.job(
        &site.section(&format!("path_prefix: in/, parser: {PARSER}")),
        "{type: file, path_prefix: out/, sequence_format: '%d', file_ext: '', \
         formatter: {type: csv, header_line: false, newline: LF}}",
    );
    let run = format!("run job.yml -c {}", bucket.url("diff.yml"));
    let second_rename = Effect::Fail(EACCES).at_each(&[Kind::Rename]).nth(1);
    site.bulk_with(second_rename.as_ref(), &run).0.says("The same command completes the commit");
    assert_eq!(site.read("out/0"), "1\n");
    site.bulk(&run).exits(0).says("completing the commit");
    assert_eq!(site.names("out"), ["0", "1"]);
    assert_eq!(site.read("out/1"), "2\n");
}

#[test]
fn a_local_job_keeps_its_state_where_the_variables_say() {
    let (bucket, sandbox) = (Bucket::s3(), Sandbox::default());
    sandbox.write("job.yml", crate::JOB);
    sandbox.write("in/a.csv", "1,kept\n");
    let run = |flags: &str| {
        finish(sandbox.command(&format!("run job.yml {flags}")).envs(Bucket::variables(None)))
    };
    bucket.put("notes", b"mine\n");
    run(&format!("-r {}", bucket.url("notes"))).exits(78).says("not a journal");
    run(&format!("-c {}", bucket.url("folder/"))).exits(78).says("is a folder");
    run(&format!("-o {}", bucket.url("job.yml"))).exits(78).says("local file");
    run("-c ftp://host/diff.yml").exits(78).says("s3://");
    for flag in ["-c", "-r", "--rejects", "--report"] {
        run(&format!("{flag} s3://missing/file")).exits(78).says("no such bucket");
    }
    assert_eq!(sandbox.names(""), ["in", "in/a.csv", "job.yml"]);
    run(&format!("-c {}", bucket.url("diff.yml"))).exits(0);
    assert!(bucket.text("diff.yml").contains("last_path: in/a.csv"));
    assert_eq!(bucket.text("notes"), "mine\n");
}

#[test]
fn a_run_never_loads_its_own_state_as_rows() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    for flag in ["-c", "--rejects", "--report"] {
        bucket.clear();
        bucket.put("in/a", b"1\nbad\n");
        let flags = format!("--max-rejects unlimited {flag} {}", bucket.url("in/own"));
        site.load("path_prefix: in/", &flags).exits(0);
        site.load("path_prefix: in/", &flags).exits(78).says("the input would read it");
    }
}
