//! What an output's files are called, when they show, and what becomes of earlier ones.

use super::{FORMATTER, ODD_NAMES, Site};

pub(super) fn each_task_has_a_numbered_file(site: &Site<'_>) {
    let (first, extension) = site.store.first_name();
    let options = format!("{}, file_ext: {extension}", site.prefix("out/new/r"));
    site.save(&["", "1\n2\n"], &options, "").exits(0);
    let first = format!("out/new/{first}");
    site.holds(&[(&first, ""), (&first.replace("000", "001"), "1\n2\n")]);
}

pub(super) fn odd_names_are_written(site: &Site<'_>) {
    let prefix = format!("out +%/{}", ODD_NAMES.concat());
    site.save(&["1\n", "2\n"], &site.numbered(&prefix), "").exits(0);
    site.save(&["3\n"], &site.numbered(&prefix), "").exits(0);
    site.holds(&[(&format!("{prefix}0.csv"), "3\n")]);
}

pub(super) fn a_path_takes_all_rows_in_one_file(site: &Site<'_>) {
    let path = site.path("out/all.csv");
    site.save(&["1\n", "2\n"], &path, "").exits(0);
    site.save(&["3\n"], &path, "").exits(78).says("if_exists");
    site.holds(&[("out/all.csv", "1\n2\n")]);
    site.save(&["3\n"], &format!("{path}, if_exists: replace"), "").exits(0);
    site.holds(&[("out/all.csv", "3\n")]);
}

pub(super) fn names_that_collide_are_refused(site: &Site<'_>) {
    let options = format!("{}, sequence_format: '', file_ext: .csv", site.prefix("out/r"));
    site.save(&["1\n", "2\n"], &options, "").exits(78).says("sequence_format");
    site.holds(&[]);
}

pub(super) fn an_earlier_runs_surplus_is_removed(site: &Site<'_>) {
    site.put(&[("out/r0.csv", 7), ("out/r1.csv", 7), ("out/r2.csv", 7), ("out/r4.csv", 7)]);
    site.put(&[("out/r1.txt", 7)]);
    site.save(&["1\n"], &site.numbered("out/r"), "").exits(0);
    site.holds(&[("out/r0.csv", "1\n"), ("out/r1.txt", "7\n"), ("out/r4.csv", "7\n")]);

    site.put(&[("out/r1.csv", 2)]);
    let input = format!("{}, parser: {}", site.path("out/r1.csv"), super::PARSER);
    let output = format!("{}, formatter: {FORMATTER}", site.numbered("out/r"));
    site.job(&site.section(&input), &site.section(&output));
    site.bulk("run job.yml").exits(0);
    assert_eq!(site.store.files()["out/r1.csv"], b"2\n", "what the run read is kept");
}

pub(super) fn an_incremental_run_overwrites_nothing_unasked(site: &Site<'_>) {
    let names = site.numbered("out/r");
    site.save(&["1\n"], &names, "-c diff.yml").exits(0);
    site.save(&["2\n"], &names, "-c diff.yml").exits(78).says("if_exists");
    site.save(&["2\n", "3\n"], &format!("{names}, if_exists: append"), "-c diff.yml").exits(0);
    site.holds(&[("out/r0.csv", "1\n"), ("out/r1.csv", "2\n"), ("out/r2.csv", "3\n")]);
}

pub(super) fn an_appending_run_never_reads_its_own_output(site: &Site<'_>) {
    site.put(&[("data/a", 1)]);
    let input = format!("{}, parser: {}", site.prefix("data/"), super::PARSER);
    let output = format!("{}, if_exists: append, formatter: {FORMATTER}", site.numbered("data/r"));
    site.job(&site.section(&input), &site.section(&output));
    site.bulk("run job.yml -c diff.yml").exits(0);
    site.bulk("run job.yml -c diff.yml").exits(78).says("own output");
    site.holds(&[("data/a", "1\n"), ("data/r0.csv", "1\n")]);
}

pub(super) fn a_failed_run_leaves_nothing(site: &Site<'_>) {
    site.put(&[("out/r0.csv", 7), ("out/r2.csv", 7)]);
    // The second task fails after it has begun to write.
    let late = format!("{}bad\n", "2222222222222222\n".repeat(100_000));
    site.save(&["1\n", &late], &site.numbered("out/r"), "").exits(65);
    site.holds(&[("out/r0.csv", "7\n"), ("out/r2.csv", "7\n")]);
}

pub(super) fn a_resumed_run_keeps_its_finished_tasks(site: &Site<'_>) {
    let names = site.numbered("out/r");
    site.save(&["1\n", "2\nbad\n"], &names, "-r state.yml").exits(65);
    assert!(site.store.files().is_empty());
    site.write("in/2.csv", "2\n");
    site.save_again(&names, "-r state.yml").exits(0).says("1 of 2 tasks are finished");
    site.holds(&[("out/r0.csv", "1\n"), ("out/r1.csv", "2\n")]);
}

/// They span several chunks, ranges and parts of an upload.
pub(super) fn large_files_go_there_and_back(site: &Site<'_>) {
    let mut random = fastrand::Rng::with_seed(7);
    let letters: String = (0..1 << 16).map(|_| random.alphanumeric()).collect();
    let row = |id| format!("{id},{}\n", &letters[random.usize(..60_000)..][..4000]);
    let text: String = (0..3000).map(row).collect();
    site.write("in.csv", &text);
    let csv = "{type: csv, columns: [{name: id, type: long}, {name: note, type: string}]}";
    for (name, formatter, parser) in
        [("out/a.csv", FORMATTER, csv), ("out/a.parquet", "{type: parquet}", "{type: parquet}")]
    {
        let there = site.section(&format!("{}, formatter: {formatter}", site.path(name)));
        site.job(&format!("{{type: file, path: in.csv, parser: {csv}}}"), &there);
        site.bulk("run job.yml").exits(0);
        let back = site.section(&format!("{}, parser: {parser}", site.path(name)));
        site.job(&back, "{type: stdout}");
        assert!(site.bulk("run job.yml").exits(0).stdout == text, "{name} has other rows");
    }
    assert!(site.store.files()["out/a.csv"] == text.as_bytes());
}

pub(super) fn check_says_what_a_run_would_do_and_does_none_of_it(site: &Site<'_>) {
    site.put(&[("in/a", 1), ("out/r0.csv", 7), ("out/r1.csv", 7)]);
    let input = format!("{}, parser: {}", site.prefix("in/"), super::PARSER);
    let output = format!("{}, formatter: {FORMATTER}", site.numbered("out/r"));
    site.job(&site.section(&input), &site.section(&output));
    let said = site.bulk("check job.yml").exits(0).stdout;
    assert!(["in/a", "out/r0.csv", "out/r1.csv"].iter().all(|it| said.contains(it)), "{said}");
    site.holds(&[("in/a", "1\n"), ("out/r0.csv", "7\n"), ("out/r1.csv", "7\n")]);
}

pub(super) fn tasks_that_workers_run_twice_leave_one_file_each_or_nothing(site: &Site<'_>) {
    let program = bulk_tests::checkout().join("tests/spark/unruly_spark.py");
    let spread = format!("--set exec.type=spark --set exec.spark_submit={program:?}");
    site.save(&["1\nbad\n", "2\n"], &site.numbered("out/r"), &spread).exits(65);
    site.holds(&[]);
    site.save(&["1\n", "2\n"], &site.numbered("out/r"), &spread).exits(0).says("starting Spark");
    site.holds(&[("out/r0.csv", "1\n"), ("out/r1.csv", "2\n")]);
}
