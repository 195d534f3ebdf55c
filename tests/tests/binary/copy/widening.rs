//! Values that the guess has not seen.

use std::fmt::Write;

use bulk_tests::Sandbox;

/// The middle of this many files is in no sample, which takes 16.
const FILES: usize = 40;
const UNSEEN: usize = 21;

/// Files that each have the line `usual` after `head`, but for one, which has `odd`.
fn files(head: &str, usual: &str, odd: &str) -> Sandbox {
    let sandbox = Sandbox::default();
    for number in 0..FILES {
        let line = if number == UNSEEN { odd } else { usual };
        sandbox.write(&format!("in/{number:02}"), format!("{head}{line}\n"));
    }
    sandbox
}

/// Copies the files, and gives a usual row and the odd one as JSON.
fn copied(sandbox: &Sandbox, flags: &str) -> [String; 2] {
    sandbox.bulk(&format!("copy in out.jsonl {flags}")).exits(0);
    let text = sandbox.read("out.jsonl");
    let rows: Vec<_> = text.lines().collect();
    assert_eq!(rows.len(), FILES);
    [rows[0].into(), rows[UNSEEN].into()]
}

#[test]
fn a_late_value_widens_its_column_and_stays_as_it_is() {
    for (usual, odd, expected) in [
        ("7", "007", [r#""7""#, r#""007""#]),
        ("7", "-007", [r#""7""#, r#""-007""#]),
        ("7", "+4930123", [r#""7""#, r#""+4930123""#]),
        ("7", "12345678901234567890123", [r#""7""#, r#""12345678901234567890123""#]),
        ("7", "2.5", ["7.0", "2.5"]),
        ("7", "2.50", ["7", "2.50"]),
        ("9007199254740993", "2.5", ["9007199254740993", "2.5"]),
        ("7", "N/A", ["7", "null"]),
        ("7", "seven", [r#""7""#, r#""seven""#]),
        ("1.5", "1.10", ["1.5", "1.10"]),
        ("1.5", "01.5", [r#""1.5""#, r#""01.5""#]),
        ("1.5", "9007199254740993", ["1.5", "9007199254740993"]),
        ("1.5", "0.12345678901234567", ["1.5", "0.12345678901234567"]),
        ("1.5", "0.30000000000000004", ["1.5", "0.30000000000000004"]),
        ("1.5", "1e-400", [r#""1.5""#, r#""1e-400""#]),
        ("1.50", "0.1234567890123456789012", [r#""1.50""#, r#""0.1234567890123456789012""#]),
        ("1.50", "01.50", [r#""1.50""#, r#""01.50""#]),
        ("13/01/2024", "15/01/24", [r#""13/01/2024""#, r#""15/01/24""#]),
        ("2024-05-01 09:30", "24-05-01 09:30", [r#""2024-05-01 09:30""#, r#""24-05-01 09:30""#]),
        ("2024-05-01", "0001-01-01", [r#""2024-05-01""#, r#""0001-01-01""#]),
        ("true", "maybe", [r#""true""#, r#""maybe""#]),
        ("2024-05-01", "2024-02-30", [r#""2024-05-01""#, r#""2024-02-30""#]),
    ] {
        let sandbox = files("id,v\n", &format!("1,{usual}"), &format!("1,{odd}"));
        assert_eq!(copied(&sandbox, ""), expected.map(|it| format!(r#"{{"id":1,"v":{it}}}"#)));
    }
}

#[test]
fn a_value_that_a_wider_type_takes_is_not_rejected() {
    let [_, odd] = copied(&files("a,b\n", "1,2", "01,02"), "--max-rejects unlimited");
    assert_eq!(odd, r#"{"a":"01","b":"02"}"#);
}

#[test]
fn a_guessed_null_marker_stays_a_word_in_a_column_of_text() {
    let sandbox = files("n,m,country\n", "1,2,FR", "1,2,NA");
    sandbox.write("in/00", "n,m,country\nNA,2,DE\n");
    let expected = [r#"{"n":null,"m":2,"country":"DE"}"#, r#"{"n":1,"m":2,"country":"NA"}"#];
    assert_eq!(copied(&sandbox, ""), expected);
}

#[test]
fn a_late_member_or_label_gets_a_column() {
    let odd = r#"{"id":0.12345678901234567,"zip":"123","n":4,"ok":true,"tags":["a"]}"#;
    let usual = r#"{"id":1.5,"zip":null,"n":null,"ok":null,"tags":null}"#;
    assert_eq!(copied(&files("", r#"{"id":1.5}"#, odd), ""), [usual, odd]);
    let (usual, odd) = (r#"{"a":null,"b":null,"c":null}"#, r#"{"a":4,"b":{"x":1},"c":"5"}"#);
    assert_eq!(copied(&files("", usual, odd), ""), [usual, odd]);
    let [_, odd] = copied(&files("", "a:1\tb:x", "a:1\tb:x\tc:007"), "");
    assert_eq!(odd, r#"{"a":1,"b":"x","c":"007"}"#);
}

#[test]
fn a_late_record_is_not_taken_for_a_comment() {
    let [_, odd] = copied(&files("# An export\nid,n\n", "a,1", "#77,2"), "");
    assert_eq!(odd, r##"{"id":"#77","n":2}"##);
}

#[test]
fn a_header_among_the_rows_is_not_taken_for_one() {
    let sandbox = files("id,v\n", "1,2", "id,v");
    sandbox.bulk("copy in out.csv").exits(65).says("in/21, line 2");
    assert!(!sandbox.path("out.csv").exists());
}

/// So many megabytes of rows, with a zero-padded code where no sample reaches.
fn long_file(megabytes: usize) -> String {
    let (mut text, note) = ("code,note\n".to_owned(), "x".repeat(1000));
    let rows = megabytes * 1000;
    for row in 0..rows {
        let zero = if row == rows - 100 { "0" } else { "" };
        writeln!(text, "{zero}{row},{note}").unwrap();
    }
    text
}

#[test]
fn a_large_file_or_a_short_pipe_starts_again_with_nothing_left_behind() {
    let (sandbox, text) = (Sandbox::default(), long_file(6));
    sandbox.write("a.csv", &text);
    sandbox.bulk("copy a.csv out/b.db -c diff.yml").exits(0).says("is now string");
    sandbox.bulk("copy out/b.db out/b.csv --table a").exits(0);
    sandbox.shell("cat a.csv | bulk copy - out/c.csv").exits(0).says("starting again");
    assert_eq!(sandbox.names("out"), ["b.csv", "b.db", "c.csv"]);
    assert!(sandbox.read("out/b.csv") == text && sandbox.read("out/c.csv") == text);
}

#[test]
fn what_cannot_start_again_stops_and_names_the_flag() {
    let (sandbox, text) = (Sandbox::default(), long_file(20));
    sandbox.write("a.csv", &text);
    let printed = sandbox.bulk("copy a.csv -").exits(65).says("rows are out").says("--column");
    assert!(text.starts_with(&printed.stdout));
    sandbox.shell("bulk copy - b.csv < a.csv").exits(65).says("line 19902").says("--column");
    assert_eq!(sandbox.names(""), ["a.csv"]);
    sandbox.shell("cat a.csv | bulk copy - b.csv --column code=string").exits(0);
    assert!(sandbox.read("b.csv") == text);
}

const SEED: &str = "in: {type: file, path: in}\nout: {type: stdout}\n";

#[test]
fn a_saved_or_guessed_job_stops_at_a_value_that_it_would_change_or_drop() {
    for (head, usual, odd, fault) in [
        ("id,v\n", "1,7", "1,007", "\"007\": has a leading zero"),
        ("id,v\n", "1,1.5", "1,1.10", "has a trailing zero"),
        ("id,v\n", "1,13/01/2024", "1,15/01/24", "fewer than four digits"),
        ("id,v\n1,-5\n", "1,+7", "1,007", "has a leading zero"),
        ("id,v\n1,NaN\n", "1,1.50", "1,0.12345678901234567890", "more digits than a double"),
        ("", r#"{"a":1}"#, r#"{"a":1,"b":2}"#, "column b"),
        ("", "a:1\tb:2", "a:1\tb:2\tc:3", "column c"),
    ] {
        for write_job in ["copy in out.csv --save job.yml", "guess seed.yml -o job.yml"] {
            let sandbox = files(head, usual, odd);
            sandbox.write("seed.yml", SEED);
            sandbox.bulk(write_job).exits(0).never_says("would stop");
            sandbox.bulk("run job.yml").exits(65).says("in/21").says(fault);
        }
    }
}

#[test]
fn a_row_of_only_separators_is_left_out_wherever_it_is() {
    let sandbox = files("id,v\n1,2\n", "3,4", ",\n3,4");
    let expected = "1,2\n3,4\n".repeat(FILES);
    assert_eq!(sandbox.bulk("copy in -").exits(0).stdout, format!("id,v\n{expected}"));
    sandbox.write("seed.yml", SEED);
    sandbox.bulk("guess seed.yml -o job.yml").exits(0);
    assert_eq!(sandbox.bulk("run job.yml").exits(0).stdout, expected);
}
