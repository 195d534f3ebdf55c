//! The built-in plugins, under the suites that core offers to any plugin. File stores run them
//! in `stores`.

use std::{path::Path, process::Command};

use bulk_core::testing::{Table, Trial, contract, files_in};
use bulk_tests::{Answer, Engine, Sandbox, Web, install};

/// The columns of [`Table::every_type`], as a job declares them.
const COLUMNS: &str = "[{name: id, type: long}, {name: boolean, type: boolean}, \
    {name: long, type: long}, {name: double, type: double}, {name: string, type: string}, \
    {name: timestamp, type: timestamp}, {name: json, type: json}, \
    {name: decimal, type: decimal, precision: 18, scale: 4}, {name: date, type: date}, \
    {name: binary, type: binary}]";

const PEOPLE: &str = "id:long | name:string \n 1 | Ada \n 2 | NULL \n 3 | Grace";
const PEOPLE_COLUMNS: &str = "[{name: id, type: long}, {name: name, type: string}]";

/// Holds a formatter and a parser to each other. The cases pin their bytes.
fn format(formatter: &str, parser: &str) {
    contract::formatter(formatter, |file| Trial::files([file]).parser(parser).run().table());
    let rows = Table::every_type();
    let file = Trial::rows(&rows).formatter(formatter).run().committed().files.remove(0);
    contract::parser(parser, &file, &rows);
}

#[test]
fn csv() {
    format("{type: csv}", &format!("{{type: csv, skip_header_lines: 1, columns: {COLUMNS}}}"));
}

#[test]
fn json() {
    for parser in ["json", "jsonl"] {
        format("{type: jsonl}", &format!("{{type: {parser}, columns: {COLUMNS}}}"));
    }
    let file = br#"{"all": [{"id": 1, "name": "Ada"}, {"id": 2}, {"id": 3, "name": "Grace"}]}"#;
    let options = format!("{{type: jsonpath, root: $.all, columns: {PEOPLE_COLUMNS}}}");
    contract::parser(&options, file, &Table::new(PEOPLE));
}

#[test]
fn parquet() {
    format("{type: parquet}", "{type: parquet}");
    contract::output(
        |folder| {
            format!("{{type: parquet, addUTF8: true, path_prefix: {:?}}}", folder.join("part"))
        },
        |folder| Trial::files(files_in(folder)).parser("{type: parquet}").run().table(),
    );
}

#[test]
fn ltsv() {
    let file = b"id:1\tname:Ada\nid:2\nname:Grace\tid:3\n";
    let options = format!("{{type: ltsv, schema: {PEOPLE_COLUMNS}}}");
    contract::parser(&options, file, &Table::new(PEOPLE));
}

#[test]
fn excel() {
    let sandbox = Sandbox::default();
    let row = |id, name: &str| {
        let name = format!(
            r#"<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>"#
        );
        let id = format!(r#"<table:table-cell office:value-type="float" office:value="{id}"/>"#);
        format!("<table:table-row>{id}{name}</table:table-row>")
    };
    let rows = row(1, "Ada") + &row(3, "Grace");
    sandbox.write("mimetype", "application/vnd.oasis.opendocument.spreadsheet");
    sandbox.write("META-INF/manifest.xml", "<manifest:manifest/>");
    sandbox
        .write("content.xml", format!(r#"<table:table table:name="people">{rows}</table:table>"#));
    sandbox.shell("python3 -m zipfile -c book.ods mimetype META-INF content.xml").exits(0);
    let options = format!("{{type: excel, sheet: people, columns: {PEOPLE_COLUMNS}}}");
    let people = Table::new("id:long | name:string \n 1 | Ada \n 3 | Grace");
    contract::parser(&options, &sandbox.files("")["book.ods"], &people);
}

/// What a shell command makes of the file `plain`, which has these bytes.
fn through(command: &str, bytes: &[u8]) -> Vec<u8> {
    let has = |tool| Command::new(tool).arg("--help").output().is_ok();
    install(&["bzip2", "xz-utils", "zstd"], || ["bzip2", "xz", "zstd"].into_iter().all(has));
    let sandbox = Sandbox::default();
    sandbox.write("plain", bytes);
    sandbox.shell(&format!("{command} < plain > made")).exits(0);
    std::fs::read(sandbox.path("made")).unwrap()
}

#[test]
fn decoders() {
    let zip = "python3 -m zipfile -c all.zip plain && cat all.zip";
    for (name, command) in
        [("gzip", "gzip"), ("bzip2", "bzip2"), ("zstd", "zstd"), ("xz", "xz"), ("zip", zip)]
    {
        let plain = PEOPLE.as_bytes();
        contract::decoder(&format!("{{type: {name}}}"), &through(command, plain), plain);
    }
}

#[test]
fn encoders() {
    for name in ["gzip", "bzip2", "zstd"] {
        contract::encoder(&format!("{{type: {name}}}"), |file| {
            through(&format!("{name} -d"), file)
        });
    }
}

#[test]
fn commands() {
    let parser = format!("{{type: csv, columns: {PEOPLE_COLUMNS}}}");
    let command = r"printf '1,Ada\n2,\n3,Grace\n'";
    let options = format!("{{type: command, command: {command:?}, parser: {parser}}}");
    contract::input(&options, &Table::new(PEOPLE));
    contract::file_output(
        |folder| format!("{{type: command, command: 'cat > {}/$INDEX'}}", folder.display()),
        files_in,
    );
}

#[test]
fn http() {
    let web = Web::start(|_| Answer::new(200, "1,Ada\n2,\n3,Grace\n"));
    let parser = format!("{{type: csv, columns: {PEOPLE_COLUMNS}}}");
    let options = format!("{{type: http, url: '{}', parser: {parser}}}", web.url);
    contract::input(&options, &Table::new(PEOPLE));
}

#[test]
fn config_input_and_null_output() {
    let (people, values) = (Table::new(PEOPLE), "[[[1, Ada], [2, null]], [[3, Grace]]]");
    contract::input(
        &format!("{{type: config, columns: {PEOPLE_COLUMNS}, values: {values}}}"),
        &people,
    );
    let outcome = Trial::rows(&Table::every_type()).output("{type: 'null'}").run().committed();
    assert_eq!(outcome.report.rows.loaded, 4);
}

#[test]
fn filters() {
    let sha256_of_a = "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb";
    let (letter, time) = ("s:string \n a", "t:timestamp \n 2025-01-01 00:00:00.0 +0000");
    for (options, input, expected) in [
        ("column, columns: [{name: name}]", PEOPLE, "name:string \n Ada \n NULL \n Grace"),
        ("remove_columns, remove: [name]", PEOPLE, "id:long \n 1 \n 2 \n 3"),
        ("rename, columns: {s: letter}", letter, "letter:string \n a"),
        ("row, where: id > 2", PEOPLE, "id:long | name:string \n 3 | Grace"),
        ("typecast, columns: [{name: s, type: long}]", "s:string \n 07", "s:long \n 7"),
        ("hash, columns: [{name: s}]", letter, &format!("s:string \n {sha256_of_a}")),
        (
            "expand_json, json_column_name: j, expanded_columns: [{name: n, type: long}]",
            "j:json \n {\"n\": 1}",
            "n:long \n 1",
        ),
        (
            "timestamp_format, columns: [{name: t, type: string, to_format: '%Y'}]",
            time,
            "t:string \n 2025",
        ),
        (
            "add_time, to_column: {name: t}, from_value: {mode: upload_time}",
            letter,
            "s:string | t:timestamp \n a | 2025-01-01 00:00:00.0 +0000",
        ),
    ] {
        contract::filter(
            &format!("{{type: {options}}}"),
            &Table::new(input),
            &Table::new(expected),
        );
    }
}

#[test]
fn local_executor() {
    contract::executor("{type: local}");
}

/// Checks the output and the input of the database that `reach` has the options of, and that `sql`
/// runs statements on. Only the `exact` columns are read back as the type that they had.
fn database(reach: &str, sql: &dyn Fn(&str), exact: &[&str]) {
    let rows = |_: &Path| {
        let outcome = Trial::input(&format!("{{{reach}, table: loaded, order_by: id}}")).run();
        match &outcome.report.error {
            Some(error) if error.message().contains("loaded") => Table::default(),
            _ => outcome.table().select(exact.iter().copied()),
        }
    };
    for mode in ["insert", "insert_direct", "replace"] {
        let place = |_: &Path| {
            sql("DROP TABLE IF EXISTS loaded");
            format!("{{{reach}, table: loaded, mode: {mode}}}")
        };
        contract::output(place, rows);
    }

    sql("CREATE TABLE people (id BIGINT PRIMARY KEY, name TEXT)");
    let table = format!("{{{reach}, table: people}}");
    contract::input(&table, &Table::default());
    sql("INSERT INTO people VALUES (1, 'Ada'), (2, NULL), (3, 'Grace')");
    for options in [table, format!("{{{reach}, table: people, incremental: true}}")] {
        contract::input(&options, &Table::new(PEOPLE));
    }
}

#[test]
fn sqlite() {
    let sandbox = Sandbox::default();
    let path = sandbox.path("shop.db");
    let sql = |text: &str| rusqlite::Connection::open(&path).unwrap().execute_batch(text).unwrap();
    database(&format!("type: sqlite, path: {path:?}"), &sql, &["id", "long", "double", "string"]);
}

#[test]
fn servers() {
    for engine in [Engine::Postgresql, Engine::Mysql] {
        let server = engine.lease();
        let exact = ["id", "long", "double", "string"];
        database(&server.options(server.port), &|text| drop(server.sql(text)), &exact);
    }
}

#[test]
fn an_outcome_prints_as_a_snapshot() {
    let trial = Trial::files(["n:string \n 1 \n two \n 3"])
        .filter("{type: typecast, columns: [{name: n, type: long}]}")
        .filter("{type: row, where: n > 1}")
        .set("exec.max_rejects", "1");
    crate::snapshots::pin("trial", &trial.run().to_string());
}

/// A suite is worth only what it catches.
#[test]
#[should_panic(expected = "a file has its task's rows")]
fn a_formatter_that_loses_a_value_breaks_its_contract() {
    let parser = format!("{{type: csv, skip_header_lines: 1, columns: {COLUMNS}}}");
    let lossy = "{type: csv, column_options: {timestamp: {format: '%Y-%m-%d %H:%M:%S.0 %z'}}}";
    contract::formatter(lossy, |file| Trial::files([file]).parser(&parser).run().table());
}
