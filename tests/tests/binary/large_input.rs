//! Input that is cut into many chunks and tasks, which must not show in the result.

use crate::{job_with, output};

/// About 3 MB of rows of two lines each, so that a cut is often inside a record.
fn quoted_rows(is_bad: impl Fn(usize) -> bool) -> String {
    let padding = "-".repeat(120);
    let row = |id| {
        let mark = if is_bad(id) { "x" } else { "" };
        format!("{mark}{id},\"{padding}\n{id},\"\"quoted\"\"\"\n")
    };
    (0..20_000).map(row).collect()
}

#[test]
fn the_output_is_the_same_bytes_for_any_number_of_threads() {
    let rows = quoted_rows(|_| false);
    let sandbox = job_with(&[&rows, "1,short\n"]);
    sandbox.bulk("run job.yml").exits(0);
    assert!(output(&sandbox) == rows + "1,short\n");
    for format in ["encoders=[{type: gzip, level: 1}]", "formatter={type: parquet}"] {
        let [one, many] = [1, 64].map(|threads| {
            sandbox
                .bulk(&format!("run job.yml -X max_threads={threads} --set 'out.{format}'"))
                .exits(0);
            sandbox.files("out")
        });
        assert!(one == many, "{format} depends on the threads");
    }
}

#[test]
fn the_error_is_the_first_bad_record_in_input_order() {
    // The later faults are all found sooner: at the start of a chunk, or of a small file.
    let sandbox = job_with(&[&quoted_rows(|id| id >= 9_000), "bad,b\n", "bad,c\n"]);
    for threads in [1, 2, 64] {
        let outcome = sandbox.bulk(&format!("run job.yml -X max_threads={threads}")).exits(65);
        outcome.says("in/a.csv, line 18001,").says("x9000").never_says("b.csv, line");
        assert_eq!(sandbox.names("out"), [""; 0]);
    }
}

#[test]
fn the_record_past_the_reject_limit_is_counted_in_input_order() {
    let sandbox = job_with(&[&quoted_rows(|id| id >= 19_998), "1,b\nbad,b\n", "bad,c\nbad,c\n"]);
    let outcome = sandbox.bulk("run job.yml --max-rejects 2").exits(65);
    outcome.says("stage RUN: in/b.csv, line 2,");
}

#[test]
fn rejects_are_in_input_order_with_their_lines() {
    let sandbox = job_with(&[&quoted_rows(|id| id % 100 == 7), "bad,b\n"]);
    sandbox.bulk("run job.yml --max-rejects unlimited --rejects bad").exits(0).says("201 rejected");
    let place = |line| {
        let reject: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{}:{}", reject["file"].as_str().unwrap(), reject["line"])
    };
    let in_a = (7..20_000).step_by(100).map(|id| format!("in/a.csv:{}", 2 * id + 1));
    let expected: Vec<_> = in_a.chain(["in/b.csv:1".into()]).collect();
    assert_eq!(sandbox.read("bad").lines().map(place).collect::<Vec<_>>(), expected);
}

#[test]
fn an_unclosed_quote_is_refused_at_the_record_limit() {
    let sandbox = job_with(&["1,a\n2,b\n3,\"never closed\n4,d\n"]);
    // The rest is a hole, which takes no room, and is far too long to read to its end.
    let file = std::fs::File::options().write(true).open(sandbox.path("in/a.csv")).unwrap();
    file.set_len(100 << 30).unwrap();
    let limited = "run job.yml --set in.parser.max_record_size=2MB --max-rejects unlimited";
    sandbox.bulk(limited).exits(65).says("in/a.csv, line 3").says("quote").says("max_record_size");
    assert_eq!(sandbox.names("out"), [""; 0]);
}

#[test]
fn a_record_that_spans_many_chunks_keeps_its_text_and_its_lines() {
    let rows = format!("1,a\n2,\"{}\"\n{}", "3,c\n".repeat(100_000), "4,d\n".repeat(50_000));
    let sandbox = job_with(&[&rows]);
    sandbox.bulk("run job.yml -X min_output_tasks=40").exits(0);
    assert!(output(&sandbox) == rows);
    sandbox.write("in/a.csv", rows + "bad,e\n");
    sandbox.bulk("run job.yml -X min_output_tasks=40").exits(65).says("line 150003,");
}

#[test]
fn pipes_that_one_writer_fills_in_turn_are_all_read() {
    let sandbox = job_with(&["1,a\n"]);
    let names = ["p1", "p2", "p3", "p4"];
    let pipes = names.map(|name| sandbox.path(name));
    assert!(std::process::Command::new("mkfifo").args(&pipes).status().unwrap().success());
    sandbox.edit("job.yml", "path_prefix: in/", &format!("path: [{}]", names.join(",")));
    let mut run = sandbox.start("run job.yml -X max_threads=1");
    let rows = format!("1,{}\n", "a".repeat(1000)).repeat(5000);
    let text = rows.clone();
    std::thread::spawn(move || pipes.map(|pipe| std::fs::write(pipe, &text)));
    bulk_tests::wait_for("the run to end", || run.has_ended().then_some(()));
    run.finish().exits(0);
    assert!(output(&sandbox) == rows.repeat(4));
}
