//! Each `auth_method` signs with its own keys. Every service that gives keys is the tests' server.

use bulk_tests::{Fate, Outcome};

use super::{Bucket, SECRET, Site, Store, Watched, endpoint, finish, server};
use crate::stores::PARSER;

/// Reads an object with these `options` and `variables`, and gives what authorized the last request.
fn read(bucket: &Bucket, options: &str, variables: &[(&str, &str)]) -> (Outcome, String) {
    let (site, proxy) = (Site::new(bucket), Watched::passing());
    bucket.put_with("in/a", "x-amz-acl: public-read\r\n", b"1\n");
    site.write(
        ".aws/credentials",
        "[default]\naws_access_key_id = HOME\naws_secret_access_key = s\n",
    );
    site.write("keys", "[night]\naws_access_key_id = NIGHT\naws_secret_access_key = s\n");
    site.write("token", "web");
    let input = format!(
        "{{{}, path_prefix: in/, parser: {PARSER}, {options}}}",
        bucket.place(proxy.port())
    );
    site.job(&input, "{type: stdout}");
    let (mut command, host) =
        (site.command("run job.yml -l debug"), format!("127.0.0.1:{}", server::port()));
    command
        .env("HOME", site.sandbox.path(""))
        .env("AWS_ENDPOINT_URL_STS", format!("{}/_sts", endpoint(None)));
    command
        .env("AWS_EC2_METADATA_SERVICE_ENDPOINT", endpoint(None))
        .env_remove("AWS_EC2_METADATA_DISABLED");
    command.env("GCE_METADATA_HOST", &host).env("GCE_METADATA_IP", &host);
    let outcome = finish(command.envs(variables.iter().copied())).never_says(SECRET);
    let last = proxy.with("").pop().unwrap_or_default();
    (
        outcome,
        last.lines().find_map(|it| it.strip_prefix("authorization: ")).unwrap_or("none").into(),
    )
}

#[test]
fn each_method_of_s3_finds_its_keys() {
    let bucket = Bucket::s3();
    let keys = [("AWS_ACCESS_KEY_ID", "ENV"), ("AWS_SECRET_ACCESS_KEY", SECRET)];
    let older = [("AWS_ACCESS_KEY", "OLDER"), ("AWS_SECRET_KEY", SECRET)];
    let role = "role_arn: 'arn:aws:iam::123456789012:role/r'";
    let session = format!("access_key_id: JOB, secret_access_key: {SECRET}, session_token: t");
    for (options, variables, signer) in [
        (format!("session, {session}"), &keys[..], "Credential=JOB/"),
        ("env".into(), &keys, "Credential=ENV/"),
        ("env".into(), &older, "Credential=OLDER/"),
        ("profile".into(), &keys, "Credential=HOME/"),
        ("profile, profile_file: keys, profile_name: night".into(), &[], "Credential=NIGHT/"),
        ("instance".into(), &keys, "Credential=INSTANCE/"),
        ("default".into(), &keys, "Credential=ENV/"),
        ("default".into(), &[], "Credential=HOME/"),
        ("default".into(), &[("HOME", "none")], "Credential=INSTANCE/"),
        ("assume_role, account_id: 123456789012, role_name: r".into(), &keys, "Credential=ASIA"),
        (
            format!("web_identity_token, {role}, web_identity_token_file: token"),
            &[],
            "Credential=ASIA",
        ),
        ("anonymous".into(), &keys, "none"),
        ("basic".into(), &keys, "none"),
    ] {
        let (outcome, authorization) = read(&bucket, &format!("auth_method: {options}"), variables);
        assert_eq!(outcome.exits(0).stdout, "1\n");
        assert!(authorization.contains(signer), "{options}: {authorization}");
    }
}

#[test]
fn cloud_storage_takes_the_token_of_its_instance() {
    let (outcome, authorization) = read(&Bucket::gcs(), "auth_method: compute_engine", &[]);
    assert_eq!((&*outcome.exits(0).stdout, &*authorization), ("1\n", "Bearer of-the-instance"));
}

#[test]
fn credentials_that_cannot_be_used_are_config_errors() {
    let (s3, gcs) = (Bucket::s3(), Bucket::gcs());
    for (bucket, options, message) in [
        (&s3, "auth_method: env".into(), "no credentials in AWS_ACCESS_KEY_ID"),
        (&s3, "auth_method: properties".into(), "`auth_method: env`"),
        (&s3, "auth_method: profile, profile_name: none".into(), "the profile"),
        (&s3, format!("auth_method: env, secret_access_key: {SECRET}"), "`basic` or `session`"),
        (&gcs, "p12_keyfile: key.p12".into(), "`auth_method: json_key`"),
        (&gcs, format!("json_keyfile: {{content: {SECRET}}}"), "`json_keyfile` is neither"),
        (&gcs, "auth_method: anonymous".into(), "401 AuthenticationRequired"),
    ] {
        read(bucket, &options, &[]).0.exits(78).says(message);
    }
}

#[test]
fn refused_credentials_and_a_missing_bucket_stop_the_job_before_it_reads() {
    for bucket in [Bucket::s3(), Bucket::gcs()] {
        let site = Site::new(&bucket);
        let proxy = Watched::new(|_, _| Fate::Refuse(403, "SignatureDoesNotMatch"));
        site.put(&[("in/a", 1)]);
        site.copy_job(proxy.port(), "");
        site.bulk("run job.yml").exits(78).says("SignatureDoesNotMatch").never_says("retry");
        site.copy_job(None, "");
        let missing = format!("{}-missing", bucket.name);
        for (side, stage) in [("in", "INPUT_BEGIN"), ("out", "OUTPUT_BEGIN")] {
            let outcome = site.bulk(&format!("run job.yml --set {side}.bucket={missing}"));
            outcome.exits(78).says(stage).says(&missing).says("no such bucket");
        }
        assert_eq!(bucket.files().len(), 1);
    }
}

#[test]
fn credentials_that_may_only_write_serve_a_job_that_asks_to_replace() {
    let bucket = Bucket::s3();
    let site = Site::new(&bucket);
    let proxy = Watched::new(|request, _| match request.starts_with('P') {
        true => Fate::Pass,
        false => Fate::Refuse(403, "AccessDenied"),
    });
    site.write("in.csv", "1\n");
    let (place, names) = (bucket.options(proxy.port()), site.numbered("out/"));
    site.job(
        &format!("{{type: file, path: in.csv, parser: {PARSER}}}"),
        &format!("{{{place}, {names}, formatter: {}}}", crate::stores::FORMATTER),
    );
    site.bulk("run job.yml").exits(78).says("`out.if_exists: replace`");
    site.bulk("run job.yml --set out.if_exists=replace").exits(0);
    site.holds(&[("out/0.csv", "1\n")]);
}
