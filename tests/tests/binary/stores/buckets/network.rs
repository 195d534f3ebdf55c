//! Requests overlap, fetch what is needed, and outlast a bad network.

use std::{
    sync::{Condvar, Mutex},
    time::Duration,
};

use bulk_tests::Fate;

use super::{Bucket, Site, Store, Watched};
use crate::stores::PARSER;

fn numbers(rows: u64) -> String {
    (0..rows).map(|id| format!("{}\n", (1 << 60) + id)).collect()
}

/// Holds the requests that are `chosen` until `count` of them wait, and cuts them if that never is.
fn gathering(count: usize, chosen: fn(&str) -> bool) -> Watched {
    let (arrived, changed) = (Mutex::new(0), Condvar::new());
    Watched::new(move |request, _| {
        if !chosen(request) {
            return Fate::Pass;
        }
        *arrived.lock().unwrap() += 1;
        changed.notify_all();
        let patience = Duration::from_secs(30);
        let waited =
            changed.wait_timeout_while(arrived.lock().unwrap(), patience, |it| *it < count);
        if waited.unwrap().1.timed_out() { Fate::Refuse(400, "NotAtOnce") } else { Fate::Pass }
    })
}

/// Prints what `options` read through `proxy`, with one thread to compute on.
fn print(site: &Site<'_>, proxy: &Watched, options: &str) -> String {
    site.job(&format!("{{{}, {options}}}", site.store.options(proxy.port())), "{type: stdout}");
    site.bulk("run job.yml --set exec.max_threads=1").exits(0).stdout
}

#[test]
fn many_small_objects_are_read_written_and_published_at_once() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    (0..24).for_each(|id| site.put(&[(&format!("in/{id:02}"), id)]));
    let is_read = |request: &str| request.contains("range: ");
    let printed =
        print(&site, &gathering(24, is_read), &format!("path_prefix: in/, parser: {PARSER}"));
    assert_eq!(printed.lines().count(), 24);
    let is_later = |request: &str| super::completes(request) && !request.contains("/out/0.csv");
    for proxy in [
        gathering(24, is_read),
        gathering(24, |it| it.contains("partNumber")),
        gathering(23, is_later),
    ] {
        site.copy_job(proxy.port(), "");
        site.bulk("run job.yml --set exec.max_threads=1").exits(0);
        assert_eq!(bucket.text("out/23.csv"), "23\n");
    }
}

#[test]
fn the_ranges_of_a_large_object_are_read_at_once() {
    let (bucket, text) = (Bucket::s3(), numbers(500_000));
    bucket.put("in/a", text.as_bytes());
    let proxy =
        gathering(3, |request| request.contains("range: ") && !request.contains("bytes=0-"));
    assert!(print(&Site::new(&bucket), &proxy, &format!("path: in/a, parser: {PARSER}")) == text);
    assert_eq!(proxy.with("range: ").len(), 4);
}

#[test]
fn parquet_fetches_only_its_columns_and_several_row_groups_at_once() {
    let bucket = Bucket::s3();
    let (site, mut random) = (Site::new(&bucket), fastrand::Rng::with_seed(1));
    let letters: String = (0..1 << 16).map(|_| random.alphanumeric()).collect();
    let row = |id| format!("{id},{}\n", &letters[random.usize(..60_000)..][..4000]);
    site.write("in.csv", (0..2000).map(row).collect::<String>());
    site.job(
        "{type: file, path: in.csv, parser: {type: csv, columns: [{name: id, type: long}, {name: note, type: string}]}}",
        &site.section("path: a.parquet, formatter: {type: parquet, compression: none}"),
    );
    site.bulk("run job.yml").exits(0);
    fn range(request: &str) -> Option<(u64, u64)> {
        let (from, to) = request.split_once("bytes=")?.1.lines().next()?.split_once('-')?;
        Some((from.parse().ok()?, to.parse().ok()?))
    }
    let proxy = gathering(3, |request| range(request).is_some_and(|(from, _)| from < 7_000_000));
    let options = "path: a.parquet, parser: {type: parquet, columns: [{name: id, type: long}]}";
    assert_eq!(print(&site, &proxy, options).lines().count(), 2000);
    let ranges = proxy.with("range: ").into_iter().filter_map(|it| range(&it));
    assert!(ranges.map(|(from, to)| to + 1 - from).sum::<u64>() < 100_000);
}

#[test]
fn a_broken_read_continues_from_its_offset_in_the_same_version() {
    let (bucket, text) = (Bucket::s3(), numbers(20_000));
    bucket.put("in/a", text.as_bytes());
    let proxy = Watched::new(|_, _| Fate::CutReply(50_000));
    assert!(print(&Site::new(&bucket), &proxy, &format!("path: in/a, parser: {PARSER}")) == text);
    let reads = proxy.with("range: ");
    assert_eq!((reads.len(), proxy.with("bytes=0-").len()), (9, 1));
    assert!(reads.iter().all(|request| request.contains("if-match: ")));
}

#[test]
fn an_object_that_is_replaced_during_a_read_is_never_spliced() {
    let bucket = Bucket::s3();
    let (site, same) = (Site::new(&bucket), Bucket { name: bucket.name.clone(), ..bucket });
    bucket.put("in/a", "1\n".repeat(50_000).as_bytes());
    let proxy = Watched::new(move |request, _| {
        if request.contains("range: ") && !request.contains("bytes=0-") {
            same.put("in/a", "2\n".repeat(50_000).as_bytes());
        }
        Fate::CutReply(60_000)
    });
    site.copy_job(proxy.port(), "");
    site.bulk("run job.yml").exits(0).says("was changed or removed after it was listed");
    assert!(bucket.text("out/0.csv") == "2\n".repeat(50_000));
}

#[test]
fn a_load_outlasts_cuts_and_refusals() {
    for (seed, bucket) in [(1, Bucket::s3()), (2, Bucket::gcs())] {
        let (site, random) = (Site::new(&bucket), Mutex::new(fastrand::Rng::with_seed(seed)));
        (0..8).for_each(|id| site.put(&[(&format!("in/{id}"), id)]));
        let proxy = Watched::new(move |_, _| match random.lock().unwrap().u8(..16) {
            0 => Fate::Refuse(503, "SlowDown"),
            1 => Fate::Refuse(429, "TooManyRequests"),
            2 => Fate::Refuse(500, "InternalError"),
            3 => Fate::Cut,
            4 => Fate::CutReply(0),
            5 => Fate::CutReply(300),
            _ => Fate::Pass,
        });
        site.copy_job(proxy.port(), "if_exists: append");
        let state = format!("-c {} -r {}", bucket.url("state/diff"), bucket.url("state/resume"));
        let flags = "--set exec.retry_limit=30 --set in.maximum_retries=30 \
                     --set exec.max_retry_wait=2ms";
        let run = || site.bulk(&format!("run job.yml {state} {flags}"));
        (0..2).for_each(|_| drop(run().exits(0)));
        let outputs = bucket.files().into_iter().filter(|(name, _)| name.starts_with("out/"));
        assert_eq!(
            outputs.flat_map(|(_, bytes)| bytes).collect::<Vec<_>>(),
            b"0\n1\n2\n3\n4\n5\n6\n7\n"
        );
    }
}

#[test]
fn a_listing_that_keeps_failing_fails_the_job() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    let proxy = Watched::new(|request, _| match request.contains("list-type") {
        true => Fate::Refuse(503, "SlowDown"),
        false => Fate::Pass,
    });
    site.copy_job(proxy.port(), "");
    site.bulk("run job.yml --set in.maximum_retries=2").exits(75).says("503 SlowDown");
    assert_eq!(proxy.with("list-type").len(), 3);
    site.bulk("run job.yml").exits(75).says("retry 7 of 7");
}
