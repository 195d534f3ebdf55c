//! `--save`.

use bulk_tests::{Answer, Engine, PASSWORD, Process, Web};

use super::{SALES_JSON, sales};

#[test]
fn a_saved_job_is_not_run_and_then_does_what_the_copy_would() {
    let sandbox = sales();
    sandbox.bulk("copy sales.csv a.jsonl --save job.yml").exits(0);
    assert_eq!(sandbox.names(""), ["job.yml", "sales.csv"]);
    assert_eq!(sandbox.bulk("copy sales.csv a.jsonl --save -").stdout, sandbox.read("job.yml"));
    sandbox.bulk("run job.yml").exits(0);
    assert_eq!(sandbox.read("a.jsonl"), SALES_JSON);
    sandbox.bulk("copy sales.csv a.jsonl --save sales.csv").exits(78);
}

#[test]
fn every_secret_becomes_a_variable() {
    let sandbox = sales();
    for (target, variable) in [
        ("postgresql://app:s3cret@127.0.0.1/shop", "BULK_OUT_PASSWORD"),
        ("postgresql://app:a@s3cret@127.0.0.1/shop", "BULK_OUT_PASSWORD"),
        ("jdbc:mysql://127.0.0.1/shop?user=app&password=s3cret&useSSL=true", "BULK_OUT_PASSWORD"),
        ("postgresql://127.0.0.1/shop?sslpassword=s3cret", "BULK_OUT_SSLPASSWORD"),
        ("mysql://app@127.0.0.1/shop --set out.password=s3cret", "BULK_OUT_PASSWORD"),
    ] {
        let outcome = sandbox.bulk(&format!("copy sales.csv {target} --save -"));
        let job = outcome.exits(0).never_says("s3cret").says(variable).stdout;
        assert!(
            job.contains(&format!("env.{variable}")) && job.contains("127.0.0.1/shop"),
            "{job}"
        );
    }
}

#[test]
fn a_token_in_the_url_of_a_file_becomes_a_variable() {
    let (web, sandbox) = (Web::start(|_| Answer::new(200, "id\n1\n")), sales());
    let copy = format!("copy '{}/a.csv?day=1&token=s3cret' - --save job.yml", web.url);
    sandbox.bulk(&copy).exits(0).says("BULK_IN_TOKEN").never_says("s3cret");
    assert!(!sandbox.read("job.yml").contains("s3cret"));
    let mut run = sandbox.command("run job.yml");
    Process::start(run.env("BULK_IN_TOKEN", "a b'&c")).finish().exits(0);
    let line = web.asked().pop().unwrap().line;
    assert!(line.contains("day=1&token=a%20b%27%26c"), "{line}");
}

#[test]
fn the_variable_holds_the_password_as_it_is() {
    let (server, sandbox) = (Engine::Postgresql.secure(), sales());
    let place = format!("127.0.0.1:{}/cases", server.port);
    for target in [
        format!("postgresql://bulk:old@{place}"),
        format!("postgresql://bulk@{place} --set out.password=old"),
    ] {
        sandbox.bulk(&format!("copy sales.csv {target} --save job.yml")).exits(0);
        sandbox.bulk("run job.yml").exits(78).says("BULK_OUT_PASSWORD");
        let mut run = sandbox.command("run job.yml");
        Process::start(run.env("BULK_OUT_PASSWORD", PASSWORD)).finish().exits(0).says("2 rows");
    }
}

#[test]
fn a_url_whose_password_cannot_be_told_from_the_rest_is_not_saved() {
    for target in [
        "postgresql://app:123/s3cret@127.0.0.1/shop",
        "postgresql://app:a@b/s3cret@127.0.0.1/shop",
        "postgresql:/app:s3cret@127.0.0.1/shop",
        "jdbc:mysql://127.0.0.1/shop;password=s3cret",
    ] {
        sales().bulk(&format!("copy sales.csv '{target}' --save -")).exits(78).never_says("s3cret");
    }
}
