//! What is particular to PostgreSQL and needs more than a case can say.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use bulk_tests::{Engine, Outcome, PASSWORD, Process, Proxy, Sandbox};

/// Asks the server whether the connection is encrypted.
fn ask(sandbox: &Sandbox, options: &str, environment: &[(&str, &str)]) -> Outcome {
    let query = "query: 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()'";
    let job = format!("in: {{type: postgresql, {query}, {options}}}\nout: {{type: stdout}}");
    sandbox.write("job.yml", job);
    let mut command = sandbox.command("run job.yml -l debug -X retry_limit=0");
    command.env("HOME", sandbox.path("")).envs(environment.iter().copied());
    Process::start(&mut command).finish().never_says("s3cret")
}

#[test]
fn tls_and_passwords_come_from_the_job_the_environment_or_the_password_file() {
    let (server, sandbox) = (Engine::Postgresql.secure(), Sandbox::default());
    let port = server.port.to_string();
    let at = |host| format!("host: {host}, port: {port}, user: bulk, database: cases");
    let [ca, stranger] = ["ca.pem", "stranger.pem"].map(|it| server.path(it).display().to_string());
    let with = |host, tls: &str| {
        ask(&sandbox, &format!("{}, password: '{PASSWORD}', {tls}", at(host)), &[])
    };
    let is_encrypted = |outcome: Outcome| assert_eq!(outcome.exits(0).stdout, "true\n");

    is_encrypted(with("127.0.0.1", ""));
    is_encrypted(with("127.0.0.2", "ssl: require"));
    is_encrypted(with("127.0.0.1", &format!("ssl: true, ssl_root_cert: {ca}")));
    is_encrypted(with("127.0.0.2", &format!("options: {{sslmode: verify-ca, sslrootcert: {ca}}}")));
    let trusts_all = "options: {ssl: true, sslfactory: org.postgresql.ssl.NonValidatingFactory}";
    is_encrypted(with("127.0.0.2", trusts_all));
    with("127.0.0.1", "ssl: true").exits(78).says("ssl_root_cert");
    with("127.0.0.1", &format!("ssl_root_cert: {stranger}")).exits(78).says("UnknownIssuer");
    with("127.0.0.2", &format!("ssl: true, ssl_root_cert: {ca}")).exits(78).says("not valid for");
    with("127.0.0.1", "ssl: true, ssl_root_cert: job.yml").exits(78).says("no PEM certificate");
    with("127.0.0.1", "ssl: false").exits(78).says("pg_hba.conf");

    let url = |password| format!("url: 'postgres://bulk:{password}@127.0.0.1:{port}/cases'");
    is_encrypted(ask(&sandbox, &url("s3cret%2FPw%3A%231"), &[]));
    ask(&sandbox, &url("s3cret"), &[]).exits(78).says("password authentication failed");
    let variables = [
        ("PGHOST", "127.0.0.1"),
        ("PGPORT", &port),
        ("PGUSER", "bulk"),
        ("PGDATABASE", "cases"),
        ("PGSSLMODE", "verify-full"),
        ("PGSSLROOTCERT", &ca),
        ("PGPASSWORD", PASSWORD),
    ];
    is_encrypted(ask(&sandbox, "", &variables));

    let line = format!("*:{port}:cases:bulk:{}", PASSWORD.replace(':', "\\:"));
    sandbox.write(".pgpass", format!("*:*:other:*:wrong\n{line}\n"));
    let allow = |mode| fs::set_permissions(sandbox.path(".pgpass"), Permissions::from_mode(mode));
    allow(0o644).unwrap();
    ask(&sandbox, &at("127.0.0.1"), &[]).exits(78).says("chmod 600").says("PGPASSWORD");
    allow(0o600).unwrap();
    is_encrypted(ask(&sandbox, &at("127.0.0.1"), &[]));

    server.crash();
    with("127.0.0.1", "").exits(75).says(&format!("127.0.0.1, port {port}"));
}

#[test]
fn a_large_table_is_read_in_ranges_of_one_snapshot() {
    let (server, sandbox) = (Engine::Postgresql.lease(), Sandbox::default());
    let proxy = Proxy::to(server.port);
    server.sql(
        "CREATE UNLOGGED TABLE t (id int, filler text) WITH (fillfactor = 10);
         INSERT INTO t SELECT n, repeat('x', 300) FROM generate_series(1, 7000) n",
    );
    let options = server.options(proxy.port);
    sandbox.write(
        "job.yml",
        format!("in: {{{options}, table: t, select: id}}\nout: {{type: stdout}}"),
    );
    let (process, held) = proxy.hold("ctid", 0, || sandbox.start("run job.yml"));
    server.sql("UPDATE t SET id = -id WHERE id % 7 = 0; DELETE FROM t WHERE id > 6000");
    held.unwrap().pass();
    let outcome = process.finish().exits(0).says("reading 4 ranges");
    assert!(outcome.stdout.lines().eq((1..=7000).map(|id| id.to_string())));
}

#[test]
fn a_silent_server_is_given_up_on() {
    let (server, sandbox) = (Engine::Postgresql.lease(), Sandbox::default());
    let proxy = Proxy::to(server.port);
    let options = server.options(proxy.port);
    for (request, limit) in [("application_name", "connect_timeout"), ("COPY", "socket_timeout")] {
        let job = format!("in: {{{options}, query: SELECT 1, {limit}: 1}}\nout: {{type: stdout}}");
        sandbox.write("job.yml", job);
        let (process, _held) =
            proxy.hold(request, 0, || sandbox.start("run job.yml -X retry_limit=0"));
        process.finish().exits(75).says(limit);
    }
}

#[test]
fn a_numeric_with_no_stated_digits_is_text_in_parquet_until_it_is_given_some() {
    let (server, sandbox) = (Engine::Postgresql.lease(), Sandbox::default());
    let export = |number: &str, options: &str| {
        let input =
            format!("{}, query: SELECT {number} AS n, {options}", server.options(server.port));
        let file = "type: file, path: n.parquet";
        sandbox.write(
            "job.yml",
            format!(
                "in: {{{input}}}\nout: {{{file}, if_exists: replace, formatter: {{type: parquet}}}}"
            ),
        );
        sandbox.write(
            "back.yml",
            format!("in: {{{file}, parser: {{type: parquet}}}}\nout: {{type: stdout}}"),
        );
        sandbox.bulk("run job.yml")
    };
    export("1e40 + 0.5", "").exits(0);
    assert_eq!(sandbox.bulk("run back.yml").exits(0).stdout, format!("1{}.5\n", "0".repeat(40)));
    let digits = "column_options: {n: {type: decimal, precision: 12, scale: 2}}";
    export("1.5", digits).exits(0);
    assert_eq!(sandbox.bulk("run back.yml").exits(0).stdout, "1.50\n");
    export("1.505", digits).exits(65);
    export("1.5", "default_column_options: {NUMERIC: {type: decimal}}").exits(0);
    assert_eq!(sandbox.bulk("run back.yml").exits(0).stdout, "1.500000000000000000\n");
}
