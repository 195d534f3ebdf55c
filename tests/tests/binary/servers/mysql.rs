//! What is particular to MySQL and needs more than a case can say.

use bulk_tests::{Engine, Outcome, PASSWORD, Proxy, Sandbox, Server};

fn read(sandbox: &Sandbox, options: &str, flags: &str) -> Outcome {
    sandbox.write("job.yml", format!("in: {{{options}}}\nout: {{type: stdout}}"));
    sandbox.bulk(&format!("run job.yml -l debug -X retry_limit=0 {flags}")).never_says("s3cret")
}

/// Copies the table `src` to `dst`.
fn copy(server: &Server, out: &str) -> Outcome {
    let (sandbox, options) = (Sandbox::default(), server.options(server.port));
    let job = format!("in: {{{options}, table: src}}\nout: {{{options}, table: dst, {out}}}");
    sandbox.write("job.yml", job);
    sandbox.bulk("run job.yml")
}

/// Does `test` with other global settings. If it fails, the server is not used again.
fn with_settings(server: &Server, settings: &[(&str, &str)], test: impl FnOnce()) {
    let set = |(name, value): &(&str, &str)| {
        let old = server.administer(&format!("SELECT @@{name}; SET GLOBAL {name} = {value}"));
        let old = old.trim();
        let quote = if old.parse::<u64>().is_ok() { "" } else { "'" };
        format!("SET GLOBAL {name} = {quote}{old}{quote}")
    };
    let undo: Vec<_> = settings.iter().map(set).collect();
    test();
    server.administer(&undo.join("; "));
}

#[test]
fn tls_is_used_if_offered_and_checked_if_asked() {
    let (server, sandbox) = (Engine::Mysql.secure(), Sandbox::default());
    let port = server.port;
    let [ca, stranger] = ["ca.pem", "stranger.pem"].map(|it| server.path(it).display().to_string());
    let ask = |login: &str| read(&sandbox, &format!("type: mysql, query: SELECT 7, {login}"), "");
    let with = |host: &str, tls: &str| {
        let user = format!("user: bulk, password: '{PASSWORD}', database: cases");
        ask(&format!("host: {host}, port: {port}, {user}, {tls}"))
    };
    // The user is admitted only with TLS.
    let is_admitted = |outcome: Outcome| assert_eq!(outcome.exits(0).stdout, "7\n");

    is_admitted(with("127.0.0.1", ""));
    is_admitted(with("127.0.0.2", "ssl: enable"));
    is_admitted(with("127.0.0.2", "options: {useSSL: true}"));
    with("127.0.0.1", "options: {requireSSL: true, verifyServerCertificate: true}").exits(78);
    is_admitted(with("127.0.0.1", &format!("ssl: verify, ssl_root_cert: {ca}")));
    is_admitted(with(
        "127.0.0.2",
        &format!("options: {{sslMode: VERIFY_CA}}, ssl_root_cert: {ca}"),
    ));
    let strange = format!("ssl: verify-ca, ssl_root_cert: {stranger}");
    with("127.0.0.2", &strange).exits(78).says("UnknownIssuer");
    with("127.0.0.1", "ssl: true").exits(78).says("ssl_root_cert");
    with("127.0.0.1", &format!("ssl_root_cert: {stranger}")).exits(78).says("UnknownIssuer");
    with("127.0.0.2", &format!("ssl: true, ssl_root_cert: {ca}")).exits(78).says("not valid for");
    with("127.0.0.1", "ssl: true, ssl_root_cert: job.yml").exits(78).says("no PEM certificate");
    with("127.0.0.1", "ssl: disable").exits(78).says("Access denied");

    let url = |password| format!("url: 'mysql://bulk:{password}@127.0.0.1:{port}/cases'");
    is_admitted(ask(&url("s3cret%2FPw%3A%231")));
    ask(&url("s3cret")).exits(78).says("Access denied");
    let socket = server.path("socket");
    is_admitted(ask(&format!("host: {}, user: root, database: cases", socket.display())));
    server.administer(
        "INSTALL SONAME 'auth_ed25519';
         ALTER USER bulk@'127.0.0.1' IDENTIFIED VIA ed25519 USING PASSWORD('s3cret')",
    );
    is_admitted(ask(&url("s3cret")));

    server.crash();
    with("127.0.0.1", "").exits(75).says(&format!("127.0.0.1, port {port}"));
}

#[test]
fn a_server_without_tls_or_without_an_answer_is_given_up_on() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    let proxy = Proxy::to(server.port);
    let options = format!("{}, query: SELECT 7", server.options(proxy.port));
    read(&sandbox, &options, "--set in.ssl=require").exits(78).says("does not offer TLS");
    for (request, limit) in [("program_name", "connect_timeout"), ("SELECT 7", "socket_timeout")] {
        let run = format!("run job.yml -X retry_limit=0 --set in.{limit}=1");
        let (process, _held) = proxy.hold(request, 0, || sandbox.start(&run));
        process.finish().exits(75).says(limit);
    }
}

#[test]
fn the_servers_settings_change_no_value() {
    let server = Engine::Mysql.lease();
    server.sql(
        r"CREATE TABLE src (id INT PRIMARY KEY, v TEXT, raw BLOB, at TIMESTAMP NULL);
          INSERT INTO src SELECT seq, REPEAT('a\\''\n', 3000), x'5c00', NULL FROM seq_1_to_40;
          INSERT INTO src VALUES (0, '', '', NULL)",
    );
    let settings = [
        ("sql_mode", "'NO_BACKSLASH_ESCAPES,ANSI_QUOTES,EMPTY_STRING_IS_NULL'"),
        ("autocommit", "0"),
        ("sql_select_limit", "1"),
        ("default_storage_engine", "MyISAM"),
        ("explicit_defaults_for_timestamp", "0"),
        ("max_allowed_packet", "65536"),
    ];
    for has_infile in ["0", "1"] {
        with_settings(&server, &[&settings[..], &[("local_infile", has_infile)]].concat(), || {
            copy(&server, "mode: replace").exits(0);
        });
        let rows = |table| server.sql(&format!("SELECT id, md5(v), hex(raw), at FROM {table}"));
        assert_eq!(rows("dst"), rows("src"));
        assert!(server.sql("SHOW CREATE TABLE dst; DROP TABLE dst").contains("InnoDB"));
    }
}

/// New York in 2024, under its own name.
fn define_new_york(server: &Server) {
    server.administer(
        "USE mysql;
         REPLACE INTO time_zone VALUES (1, 'N');
         REPLACE INTO time_zone_name VALUES ('America/New_York', 1);
         REPLACE INTO time_zone_transition_type VALUES (1, 0, -18000, 0, 'EST'), (1, 1, -14400, 1, 'EDT');
         REPLACE INTO time_zone_transition VALUES (1, 1710054000, 1), (1, 1730613600, 0)",
    );
}

#[test]
fn the_jobs_sql_sees_the_servers_zone_in_both_seasons() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    define_new_york(&server);
    // 23:30 and 00:30 there in summer, the same in winter, and 01:30 twice.
    let times =
        ["07-01 03:30", "07-01 04:30", "12-01 04:30", "12-01 05:30", "11-03 05:30", "11-03 06:30"];
    server.sql("CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL, KEY (at))");
    for (id, time) in times.iter().enumerate() {
        server
            .sql(&format!("SET time_zone = '+00:00'; INSERT INTO t VALUES ({id}, '2024-{time}')"));
    }
    server.sql("CREATE VIEW v AS SELECT at FROM t WHERE DAY(at) = 1");
    let run =
        |input: &str| read(&sandbox, &format!("{}, {input}", server.options(server.port)), "");
    let gives = |input: &str, ids: &[usize]| {
        let row = |&id: &usize| format!("2024-{}:00.000000 +0000\n", times[id]);
        assert_eq!(run(input).exits(0).stdout, ids.iter().map(row).collect::<String>(), "{input}");
    };
    with_settings(&server, &[("time_zone", "'America/New_York'")], || {
        gives("table: t, select: at, where: at < '2024-07-01' OR at > '2024-12-01'", &[0, 3]);
        gives("table: v, order_by: at DESC", &[3, 1]);
        gives(
            "query: SELECT x.at AS y FROM t x WHERE HOUR(at) < 2 ORDER BY id DESC",
            &[5, 4, 3, 1],
        );
        gives("query: SELECT max(at) FROM t WHERE DATE(at) = '2024-11-03'", &[5]);
        let cursor = "incremental: true, incremental_columns: [at], last_record";
        let table = "table: t, select: at, where: HOUR(at) < 2";
        gives(&format!("{table}, {cursor}: ['2024-11-03T05:45:00Z']"), &[5, 3]);

        let query = "query: 'SELECT at FROM t WHERE at > :at ORDER BY at'";
        let raw = format!("{query}, use_raw_query_with_incremental: true, {cursor}");
        gives(&format!("{raw}: ['2024-11-03T04:45:00Z']"), &[4, 5, 2, 3]);
        for (input, ids) in [
            (&*format!("{raw}: ['2024-11-03T05:45:00Z']"), &[5, 2, 3][..]),
            ("query: SELECT COALESCE(at) FROM t WHERE id > 3 ORDER BY id", &[4, 5]),
        ] {
            run(input).exits(78).says("sessionVariables");
            gives(&format!("{input}, options: {{sessionVariables: \"time_zone='+00:00'\"}}"), ids);
        }
    });
}

#[test]
fn both_passes_of_the_hour_that_repeats_keep_their_instants() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    define_new_york(&server);
    server.sql(
        "CREATE TABLE src (instant TIMESTAMP(1) NULL, wall DATETIME); CREATE TABLE dst LIKE src;
         INSERT INTO src VALUES ('2024-11-03 05:30:00.5', '2024-07-01 08:00:00')",
    );
    let options = server.options(server.port);
    let options =
        format!("{options}, table: src, incremental: true, incremental_columns: [instant]");
    with_settings(&server, &[("time_zone", "'America/New_York'")], || {
        let new_rows = || read(&sandbox, &options, "-c diff.yml").exits(0).stdout;
        assert_eq!(
            new_rows(),
            "2024-11-03 05:30:00.500000 +0000,2024-07-01 12:00:00.000000 +0000\n"
        );
        server
            .sql("SET time_zone = '+00:00'; INSERT INTO src VALUES ('2024-11-03 06:10:00', NULL)");
        assert_eq!(new_rows(), "2024-11-03 06:10:00.000000 +0000,\n");
        for mode in ["insert", "insert_direct", "insert, options: {allowLoadLocalInfile: false}"] {
            let hook = "after_load: DELETE FROM dst WHERE @@time_zone <> 'America/New_York'";
            copy(&server, &format!("mode: {mode}, {hook}")).exits(0);
        }
    });
    assert_eq!(
        server.sql("SELECT instant, wall, count(*) FROM dst GROUP BY 1, 2"),
        "2024-11-03 05:30:00.5|2024-07-01 08:00:00|3\n2024-11-03 06:10:00.0|NULL|3\n"
    );
}

#[test]
fn triggers_and_generated_columns_see_the_wall_clock_of_each_season() {
    let server = Engine::Mysql.lease();
    define_new_york(&server);
    server.sql(
        "CREATE TABLE src (id INT, at TIMESTAMP NULL, wall TEXT);
         INSERT INTO src VALUES (1, '2024-07-01 04:30', '2024-07-01 00:30'),
           (2, '2024-12-01 04:30', '2024-11-30 23:30'), (3, '2024-11-03 06:30', NULL);
         CREATE TABLE dst (id INT PRIMARY KEY, at TIMESTAMP NULL, wall TIMESTAMP NULL, seen TIME);
         CREATE TRIGGER sees BEFORE INSERT ON dst FOR EACH ROW SET NEW.seen = TIME(NEW.at)",
    );
    with_settings(&server, &[("time_zone", "'America/New_York'")], || {
        for mode in ["insert_direct", "merge_direct", "insert"] {
            copy(&server, &format!("mode: {mode}, column_options: {{wall: {{value_type: pass}}}}"))
                .exits(0);
            assert_eq!(
                server.sql(
                    "SET time_zone = '+00:00'; SELECT at, wall = at, seen FROM dst; DELETE FROM dst"
                ),
                "2024-07-01 04:30:00|1|00:30:00\n2024-12-01 04:30:00|1|23:30:00\n\
                 2024-11-03 06:30:00|NULL|01:30:00\n",
                "{mode}"
            );
        }
        server.sql(
            "DROP TABLE dst; CREATE TABLE dst (at TIMESTAMP NULL, seen TIME DEFAULT (TIME(at)))",
        );
        copy(&server, "mode: replace, unmatched_columns: ignore").exits(0);
    });
    assert_eq!(server.sql("SELECT seen FROM dst ORDER BY at"), "00:30:00\n01:30:00\n23:30:00\n");
}

#[test]
fn only_the_hour_that_repeats_needs_a_temporary_table() {
    let server = Engine::Mysql.lease();
    define_new_york(&server);
    server.sql(
        "CREATE TABLE src (id INT PRIMARY KEY, at TIMESTAMP(6) NULL); CREATE TABLE dst LIKE src;
         INSERT INTO src VALUES (1, '2024-07-01 04:30:00.25'), (2, '2024-12-01 04:30'), (3, NULL);
         ALTER TABLE dst ADD seen TIME;
         CREATE TRIGGER sees BEFORE INSERT ON dst FOR EACH ROW SET NEW.seen = TIME(NEW.at);
         CREATE OR REPLACE USER loader@'127.0.0.1';
         GRANT SELECT, INSERT, UPDATE, TRIGGER ON cases.* TO loader@'127.0.0.1'",
    );
    let (sandbox, options) = (Sandbox::default(), server.options(server.port));
    let zone = "options: {sessionVariables: \"time_zone='America/New_York'\"}";
    let out = format!("{options}, {zone}, table: dst");
    sandbox.write("job.yml", format!("in: {{{options}, table: src}}\nout: {{{out}}}"));
    let run = |user: &str, mode: &str| {
        sandbox.bulk(&format!("run job.yml --set out.user={user} --set out.mode={mode}"))
    };
    let same = "SELECT seen FROM src JOIN dst USING (id) WHERE src.at <=> dst.at ORDER BY id";
    for mode in ["insert_direct", "merge_direct"] {
        server.sql("DELETE FROM dst");
        run("loader", mode).exits(0);
        assert_eq!(server.sql(same), "00:30:00\n23:30:00\nNULL\n", "{mode}");
    }
    server.sql("UPDATE src SET at = '2024-11-03 06:30' WHERE id = 3");
    run("loader", "merge_direct").exits(78).says("2024-11-03 06:30").says("TEMPORARY TABLES");
    run("bulk", "merge_direct").exits(0);
    assert_eq!(server.sql(same), "00:30:00\n23:30:00\nNULL\n");
}

#[test]
fn only_mariadb_follows_a_view_through_the_hour_that_repeats() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    server.sql(
        "CREATE TABLE t (at TIMESTAMP NULL); INSERT INTO t VALUES ('2024-11-03 06:10');
         CREATE ALGORITHM = TEMPTABLE VIEW v AS SELECT * FROM t",
    );
    let run = |table: &str| {
        define_new_york(&server);
        let options = format!(
            "{}, table: {table}, options: {{sessionVariables: \"time_zone='America/New_York'\"}}, \
             incremental: true, incremental_columns: [at], last_record: ['2024-11-03T05:45:00Z']",
            server.options(server.port)
        );
        read(&sandbox, &options, "")
    };
    const ROW: &str = "2024-11-03 06:10:00.000000 +0000\n";
    assert_eq!(run("v").exits(0).stdout, ROW);
    server.crash();
    server.resume_with(&["--version=8.4.0"]);
    run("v").exits(78).says("the cursor, 2024-11-03 05:45").says("sessionVariables");
    assert_eq!(run("t").exits(0).stdout, ROW);
    server.crash();
    server.resume();
}

#[test]
fn a_cursor_needs_the_process_privilege_or_a_lookback() {
    let (server, sandbox) = (Engine::Mysql.lease(), Sandbox::default());
    server.sql(
        "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1);
         CREATE OR REPLACE USER reader@'127.0.0.1'; GRANT SELECT ON cases.* TO reader@'127.0.0.1'",
    );
    let options = format!("{}, table: t, incremental: true", server.options(server.port));
    read(&sandbox, &options, "--set in.user=reader").exits(78).says("lookback");
    let risky = read(&sandbox, &options, "--set in.user=reader --set in.lookback=0");
    assert_eq!(risky.exits(0).stdout, "1\n");
}

#[test]
fn a_server_may_demand_a_key_on_every_table() {
    let server = Engine::Mysql.lease();
    server.sql(
        "CREATE TABLE src (id INT PRIMARY KEY); CREATE TABLE dst LIKE src;
         INSERT INTO src VALUES (1), (2)",
    );
    with_settings(&server, &[("innodb_force_primary_key", "1")], || {
        for mode in ["insert", "truncate_insert", "merge", "replace"] {
            copy(&server, &format!("mode: {mode}")).exits(0);
        }
    });
    assert_eq!(server.sql("SELECT * FROM dst"), "1\n2\n");
}
