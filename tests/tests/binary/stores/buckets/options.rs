//! Embulk's options and spellings.

use bulk_tests::Fate;

use super::{Bucket, SECRET, Site, Store, Watched, endpoint, finish, server};
use crate::stores::PARSER;

#[test]
fn keys_with_odd_slashes_are_read_and_written_as_they_are() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    site.put(&[("in//a", 1), ("in/a", 2)]);
    bucket.put("in/folder/", b"");
    assert_eq!(site.rows("path_prefix: in/", ""), "1 2");
    bucket.clear();
    site.save(&["1\n"], &site.numbered("out//"), "").exits(0);
    site.holds(&[("out//0.csv", "1\n")]);
}

#[test]
fn a_folder_as_the_prefix_suits_a_store_that_refuses_to_list_a_dot() {
    let bucket = Bucket::s3();
    let proxy =
        Watched::new(|request, _| match request.contains("%2F.&") || request.contains("%2F. ") {
            true => Fate::Refuse(400, "XMinioInvalidResourceName"),
            false => Fate::Pass,
        });
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1)]);
    site.copy_job(proxy.port(), "if_exists: append");
    for _ in 0..2 {
        site.bulk("run job.yml --set out.sequence_format=.%d").exits(0);
    }
    assert_eq!(bucket.text("out/.1.csv"), "1\n");
}

#[test]
fn an_archived_object_stops_the_job_unless_it_is_skipped() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    site.put(&[("in/b", 2)]);
    bucket.put_with("in/a", "x-amz-storage-class: GLACIER\r\n", b"1\n");
    site.load("path_prefix: in/", "").exits(78).says("skip_glacier_objects");
    assert_eq!(site.rows("path_prefix: in/, skip_glacier_objects: true", ""), "2");
}

#[test]
fn the_modified_time_misses_no_object_and_reloads_a_rewritten_one() {
    let bucket = Bucket::s3();
    let (site, by_time) = (Site::new(&bucket), "path_prefix: in/, use_modified_time: true");
    site.put(&[("in/b", 2), ("in/c", 3)]);
    assert_eq!(
        site.rows(&format!("{by_time}, last_modified_time: 2999-01-01T00:00:00.000Z"), ""),
        ""
    );
    // The watermark passes every object, as it does one whose upload began before the run.
    let flags = "-c diff.yml --set 'exec.transaction_time=2998-01-01 00:00:00 UTC'";
    assert_eq!(site.rows(&format!("{by_time}, total_file_count_limit: 1"), flags), "2");
    let diff = serde_json::json!({"last_modified_time": "2998-01-01T00:00:00.000Z"});
    assert_eq!(site.value("diff.yml")["in"], diff);
    site.put(&[("in/a", 1), ("in/b", 22)]);
    assert_eq!(site.rows(by_time, flags), "1 22 3");
    assert_eq!(site.rows(by_time, flags), "");
}

#[test]
fn the_paths_of_cloud_storage_load_in_their_order() {
    let bucket = Bucket::gcs();
    let site = Site::new(&bucket);
    site.put(&[("a", 1), ("b", 2), ("c", 3)]);
    assert_eq!(site.rows("paths: [c, a]", ""), "3 1");
    site.load("paths: [a, d]", "").exits(78).says("there is no object");
}

#[test]
fn a_canned_acl_goes_with_the_start_of_an_upload() {
    let (bucket, proxy) = (Bucket::s3(), Watched::passing());
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1)]);
    site.copy_job(proxy.port(), "canned_acl: BucketOwnerFullControl");
    site.bulk("run job.yml").exits(0);
    let requests = proxy.with("x-amz-acl: bucket-owner-full-control");
    assert!(matches!(&requests[..], [only] if only.contains("?uploads")), "{requests:?}");
}

#[test]
fn an_s3a_path_takes_the_acl_and_the_settings_for_its_own_bucket() {
    let (bucket, proxy) = (Bucket::s3(), Watched::passing());
    let (site, name, endpoint) = (Site::new(&bucket), &bucket.name, endpoint(proxy.port()));
    let run = |acl: &str| {
        let output = format!(
            "{{type: parquet, path_prefix: 's3a://{name}/out/r', extra_configurations: \
             {{fs.s3a.bucket.{name}.acl.default: {acl}, fs.s3a.acl.default: PublicRead, \
             fs.s3a.bucket.other.server-side-encryption-algorithm: AES256, \
             fs.s3a.endpoint: '{endpoint}', fs.s3a.access.key: OWN, fs.s3a.secret.key: {SECRET}}}}}"
        );
        site.job("{type: config, columns: [{name: id, type: long}], values: [[[1]]]}", &output);
        site.bulk("run job.yml")
    };
    run("Everybody").exits(78).says("BucketOwnerFullControl");
    run("BucketOwnerFullControl").exits(0);
    assert_eq!(proxy.with("x-amz-acl: bucket-owner-full-control").len(), 1);
}

#[test]
fn requests_go_through_the_http_proxy() {
    let (bucket, proxy) = (Bucket::s3(), Watched::passing());
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1)]);
    let options = format!(
        "http_proxy: {{host: 127.0.0.1, port: {}, user: u, password: p}}",
        proxy.proxy.port
    );
    assert_eq!(site.rows(&format!("path_prefix: in/, {options}"), ""), "1");
    let through = proxy.with(&format!(" http://127.0.0.1:{}/", server::port()));
    assert!(
        through.len() == 3 && through.iter().all(|it| it.contains("Basic dTpw")),
        "{through:?}"
    );
}

#[test]
fn a_url_takes_its_endpoint_and_credentials_from_the_variables() {
    let (bucket, proxy) = (Bucket::s3(), Watched::passing());
    let site = Site::new(&bucket);
    site.put(&[("in/a", 1), ("in/b", 2)]);
    site.job(
        &format!("{{type: s3, path: '{}', parser: {PARSER}}}", bucket.url("in")),
        &format!(
            "{{type: s3, path: '{}', formatter: {{type: csv, newline: LF}}}}",
            bucket.url("all.csv")
        ),
    );
    finish(site.command("run job.yml").envs(Bucket::variables(proxy.port()))).exits(0);
    assert_eq!(bucket.text("all.csv"), "id\n1\n2\n");
    assert_eq!(proxy.with("Credential=AMBIENT/"), proxy.with(""));
}

#[test]
fn the_parquet_outputs_of_embulk_write_to_s3() {
    let bucket = Bucket::s3();
    let (site, name, endpoint) = (Site::new(&bucket), &bucket.name, endpoint(None));
    let own = format!(
        "type: s3_parquet, bucket: {name}, path_prefix: out/, endpoint: '{endpoint}', \
         auth_method: basic, access_key_id: OWN, secret_access_key: {SECRET}"
    );
    let hadoop = format!(
        "type: parquet, path_prefix: 's3a://{name}/out/r', addUTF8: true, extra_configurations: \
         {{fs.s3a.endpoint: '{endpoint}', fs.s3a.access.key: OWN, fs.s3a.secret.key: {SECRET}}}"
    );
    let typed = format!(
        "{own}, column_options: {{at: {{logical_type: timestamp-millis}}}}, compression_codec: zstd"
    );
    let input = "{type: config, columns: [{name: id, type: long}, {name: at, type: timestamp}], \
                 values: [[[1, '2024-01-02 03:04:05.678900 +0000']]]}";
    let (text, time) = ("2024-01-02 03:04:05.678900 +0000", "2024-01-02 03:04:05.678000 +0000");
    for (output, key, at) in [
        (&own, "out/000.00.parquet", text),
        (&hadoop, "out/r.000.parquet", text),
        (&typed, "out/000.00.parquet", time),
    ] {
        site.job(input, &format!("{{{output}}}"));
        site.bulk("run job.yml -l debug").exits(0).never_says(SECRET);
        site.job(
            &site.section(&format!("path: {key}, parser: {{type: parquet}}")),
            "{type: stdout}",
        );
        assert_eq!(site.bulk("run job.yml").exits(0).stdout, format!("1,{at}\n"));
    }
    for (option, message) in [
        ("catalog: {database: d, table: t}", "Glue"),
        ("column_options: {id: {logical_type: int8}}", "typecast"),
    ] {
        site.job(input, &format!("{{{own}, {option}}}"));
        site.bulk("run job.yml").exits(78).says(message);
    }
}
