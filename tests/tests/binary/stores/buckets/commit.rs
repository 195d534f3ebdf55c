//! Uploads show at the commit, once, whatever has happened to them meanwhile.

use std::sync::atomic::{AtomicBool, Ordering};

use bulk_tests::Fate;

use super::{Bucket, Site, Store, Watched, completes};

const APPEND: &str = "if_exists: append";

fn outputs(bucket: &Bucket) -> Vec<String> {
    let files = bucket.files().into_iter().filter(|(name, _)| name.starts_with("out/"));
    files
        .map(|(name, rows)| format!("{name} {}", String::from_utf8(rows).unwrap().trim()))
        .collect()
}

/// Leaves a run that has decided to commit, and has completed only the first of its two uploads.
fn half_committed(bucket: &Bucket) -> Site<'_> {
    let site = Site::new(bucket);
    site.put(&[("in/a", 1), ("in/b", 2)]);
    let proxy = Watched::new(|request, _| match completes(request) && request.contains("/1.csv") {
        true => Fate::Cut,
        false => Fate::Pass,
    });
    site.copy_job(proxy.port(), APPEND);
    site.bulk("run job.yml -c diff.yml").exits(75).says("The same command completes the commit");
    assert_eq!(outputs(bucket), ["out/0.csv 1"]);
    site.copy_job(None, APPEND);
    site
}

/// Does `meddle` once, when the run has staged everything and is about to publish.
fn before_the_commit(bucket: &Bucket, meddle: fn(&Bucket)) -> Watched {
    let (same, done) = (Bucket { name: bucket.name.clone(), ..*bucket }, AtomicBool::new(false));
    Watched::new(move |request, _| {
        if completes(request) && !done.swap(true, Ordering::Relaxed) {
            meddle(&same);
        }
        Fate::Pass
    })
}

#[test]
fn an_object_has_its_transaction_in_its_metadata() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1)]);
    site.copy_job(None, "content_type: text/csv");
    site.bulk("run job.yml --report report.json").exits(0);
    let (headers, report) = (bucket.headers("out/0.csv"), site.value("report.json"));
    let id = report["transaction"].as_str().unwrap();
    assert!(headers.contains(&format!("x-amz-meta-bulk-transaction: {id}")), "{headers}");
    assert!(headers.contains("content-type: text/csv"), "{headers}");
}

#[test]
fn an_object_that_a_reader_took_during_a_commit_is_not_loaded_again() {
    let bucket = Bucket::s3();
    let site = half_committed(&bucket);
    bucket.remove("out/0.csv");
    site.bulk("run job.yml -c diff.yml").exits(75).says("on_missing_upload");
    site.bulk("run job.yml -c diff.yml --set out.on_missing_upload=published").exits(0);
    assert_eq!(outputs(&bucket), ["out/1.csv 2"]);
}

#[test]
fn an_upload_that_was_aborted_during_a_commit_is_not_lost() {
    let bucket = Bucket::s3();
    let site = half_committed(&bucket);
    bucket.abort_uploads();
    site.bulk("run job.yml -c diff.yml").exits(75).says("on_missing_upload");
    site.bulk("run job.yml -c diff.yml --set out.on_missing_upload=reload").exits(0);
    assert_eq!(outputs(&bucket), ["out/0.csv 1", "out/1.csv 2"]);
}

#[test]
fn uploads_that_are_aborted_before_the_commit_are_made_again() {
    let bucket = Bucket::s3();
    let (site, proxy) = (Site::new(&bucket), before_the_commit(&bucket, Bucket::abort_uploads));
    site.put(&[("in/a", 1), ("in/b", 2)]);
    site.copy_job(proxy.port(), "");
    site.bulk("run job.yml").exits(0).says("was aborted before the commit");
    assert_eq!(outputs(&bucket), ["out/0.csv 1", "out/1.csv 2"]);
}

#[test]
fn a_name_that_another_writer_takes_first_is_not_overwritten() {
    let bucket = Bucket::s3();
    let (site, proxy) =
        (Site::new(&bucket), before_the_commit(&bucket, |it| it.put("out/0.csv", b"7\n")));
    site.put(&[("in/a", 1), ("in/b", 2)]);
    site.copy_job(proxy.port(), APPEND);
    site.bulk("run job.yml").exits(0);
    assert_eq!(outputs(&bucket), ["out/0.csv 7", "out/1.csv 1", "out/2.csv 2"]);
    assert_eq!(bucket.leftovers(), [""; 0]);
}

#[test]
fn a_resumed_run_redoes_the_tasks_whose_names_have_moved() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    site.put(&[("in/b", 2)]);
    bucket.put("in/c", b"bad\n");
    site.copy_job(None, "");
    site.bulk("run job.yml -r state.yml").exits(65);
    site.put(&[("in/a", 1), ("in/c", 3)]);
    site.bulk("run job.yml -r state.yml").exits(0);
    assert_eq!(outputs(&bucket), ["out/0.csv 1", "out/1.csv 2", "out/2.csv 3"]);
    assert_eq!(bucket.leftovers(), [""; 0]);
}

#[test]
fn a_resumed_run_stops_when_a_finished_object_is_gone() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1)]);
    bucket.put("in/b", b"bad\n");
    site.copy_job(None, "");
    site.bulk("run job.yml -r state.yml").exits(65);
    bucket.remove("in/a");
    site.bulk("run job.yml -r state.yml").exits(65).says("no longer there: in/a");
    site.bulk("cleanup job.yml -r state.yml").exits(0);
    assert_eq!(bucket.leftovers(), [""; 0]);
}
