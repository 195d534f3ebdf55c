//! `--save`.

use bulk_tests::{Answer, Engine, PASSWORD, Process, Sandbox, Web};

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
        let outcome = sandbox.bulk(&format!("copy sales.csv {target} --save - --offline"));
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
        let save = format!("copy sales.csv {target} --save job.yml");
        sandbox.write("job.yml", "");
        sandbox.bulk(&save).exits(78).says("add --offline");
        sandbox.bulk(&format!("{save} --offline")).exits(0);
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
        "postgresql://127.0.0.1/shop?password=a&s3cret",
        "postgresql://127.0.0.1/shop?password=a&s3cret=b&sslmode=require",
        "postgresql://127.0.0.1/shop?sslpassword=a&b=s3cret",
        "postgresql://127.0.0.1/shop?password=a#s3cret",
        "postgresql://app:123?s3cret=a@127.0.0.1/shop",
        "sftp://app:a@b/s3cret@127.0.0.1/a.csv",
    ] {
        let save = format!("copy sales.csv '{target}' --save - --offline");
        sales().bulk(&save).exits(78).never_says("s3cret");
    }
}

#[test]
fn the_log_does_not_name_what_follows_a_raw_ampersand_in_a_password() {
    let (server, sandbox) = (Engine::Postgresql.lease(), sales());
    let url = format!("postgresql://bulk@127.0.0.1:{}/cases", server.port);
    let copy = format!("copy sales.csv '{url}?tcpKeepAlive=true&password=a&s3cret' -l trace");
    sandbox.bulk(&copy).exits(0).says("tcpKeepAlive").says("%26").never_says("s3cret");
}

#[test]
fn a_saved_job_replaces_no_other() {
    let sandbox = sales();
    sandbox.write("mine.yml", "# Corrected by hand.\n");
    sandbox
        .bulk("copy sales.csv a.csv --save mine.yml")
        .exits(78)
        .says("mine.yml is already there");
    assert_eq!(sandbox.read("mine.yml"), "# Corrected by hand.\n");
    for _ in 0..2 {
        sandbox.bulk("copy sales.csv a.csv --save job.yml").exits(0);
    }
}

#[test]
fn a_saved_job_keeps_the_spelling_of_what_the_table_holds_as_text() {
    let sandbox = Sandbox::default();
    sandbox.write("t.csv", "flag;amount;n\nY;1,5;7\nN;2,25;8\n");
    sandbox.bulk("copy t.csv shop.db --strings --column n=long").exits(0);
    sandbox.bulk("copy t.csv shop.db --mode replace --save job.yml").exits(0);
    sandbox.bulk("run job.yml").exits(0);
    let loaded = sandbox.bulk("copy shop.db - --table t --to tsv").exits(0).stdout;
    assert_eq!(loaded, "flag\tamount\tn\nY\t1,5\t7\nN\t2,25\t8\n");

    let piped = sandbox.shell("cat t.csv | bulk copy - shop.db --table t --save -").exits(0).stdout;
    assert!(piped.contains("{name: flag, type: string}"), "{piped}");
    sandbox.bulk("copy t.csv new.db --save -").exits(0);
    assert!(!sandbox.path("new.db").exists());
}
