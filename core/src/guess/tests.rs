use serde_json::{Value, json};

use super::*;

/// The options and doubts for columns of text, called `a`, `b` and so on.
fn guess(seed: &str, columns: &[&[&'static str]]) -> (Value, Vec<String>) {
    let field = |(cells, name): (&&[&'static str], char)| Field {
        name: name.into(),
        holds: Holds::Text,
        cells: cells.iter().map(|cell| (*cell).into()).collect(),
    };
    let fields: Vec<_> = columns.iter().zip('a'..).map(field).collect();
    let mut draft = Draft::new(Some(&Node::parse("seed", seed).unwrap()));
    draft.set_columns(&fields, Habits { has_null_string: true, expects_point: false }).unwrap();
    let (options, doubts) = draft.finish();
    (options.into(), doubts)
}

/// The values of one column's entry, after its name and but for `as_written`.
fn entry(cells: &[&'static str]) -> String {
    let (options, _) = guess("{}", &[cells]);
    let entry = options["columns"][0].as_object().unwrap().iter().skip(1);
    let values = entry.filter(|(option, _)| *option != "as_written").map(|(_, value)| value);
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    values.map(text).collect::<Vec<_>>().join("|")
}

#[test]
fn numbers_keep_every_digit() {
    for (cells, expected) in [
        (&["1", "-20", "0"][..], "long"),
        (&["1", "2.5", "1e-7", "NaN"], "double"),
        (&["1.1", "1.10"], "decimal"),
        (&["9007199254740993", "1.5"], "decimal"),
        (&["0.30000000000000004"], "double"),
        (&["0.30000000000000004", "0.30000000000000003"], "decimal"),
        (&["1.11", "1.12", "1.10"], "decimal"),
        (&["007", "12"], "string"),
        (&["-117", "-107", "-017"], "string"),
        (&["98765432109876543210"], "string"),
        (&["+4930123456"], "string"),
        (&["12e3", "4512"], "string"),
        (&["1e-999", "1.5"], "string"),
        (&["192.168.100.200", "10.100.100.100"], "string"),
        (&["1,5", "2"], "double|,"),
        (&["1.234,5", "12"], "double|,|."),
        (&["1,234,567", "12"], "long|,"),
        (&["1\u{a0}234,5"], "double|,| "),
        (&["1'234.5"], "double|'"),
    ] {
        assert_eq!(entry(cells), expected, "{cells:?}");
    }
}

#[test]
fn times_get_the_formats_of_all_their_cells() {
    for (cells, expected) in [
        (&["2024-01-02"][..], "date|%Y-%m-%d"),
        (&["1/31/2024", "2/3/2024"], "date|%m/%d/%Y"),
        (&["31 January 2024", "2 FEB 2024"], "date|%d %b %Y"),
        (&["Jan 2, 2024 3:04 PM"], "timestamp|%b %d, %Y %I:%M %p"),
        (&["Tue Jan 2 03:04:05 UTC 2024"], "timestamp|%a %b %d %H:%M:%S %z %Y"),
        (&["20240102T030405Z"], "timestamp|%Y%m%dT%H%M%S%z"),
        (&["2024年1月2日"], "date|%Y年%m月%d日"),
        (&["2024-01-02T03:04:05.6+09:00"], "timestamp|%Y-%m-%dT%H:%M:%S.%N%z"),
        (&["2024-01-02", "2024-01-04 10:11"], r#"timestamp|%Y-%m-%d|["%Y-%m-%d %H:%M"]"#),
        (&["2024-01-02 03:04:05.0123456789"], "string"),
        (&["2024-02-30"], "string"),
        (&["31/01/2024", "01/31/2024"], "string"),
        (&["31-Jan-54"], "string"),
        (&["2024-01-02 03:04 IST"], "string"),
        (&["2024-01-02 03:04 A", "2024-01-02 03:04 P"], "string"),
        (&["2024-01-02 09:00-12:00"], "string"),
        (&["2024-01-02T09:00-05:00"], "timestamp|%Y-%m-%dT%H:%M%z"),
    ] {
        assert_eq!(entry(cells), expected, "{cells:?}");
    }
}

#[test]
fn a_short_word_is_a_boolean_only_beside_its_opposite() {
    assert_eq!(entry(&["TRUE", "True"]), "boolean");
    assert_eq!(entry(&["Y", "n"]), "boolean");
    assert_eq!(entry(&["WAHR", "FALSCH"]), r#"boolean|["wahr"]|["falsch"]"#);
    assert_eq!(entry(&["NO", "NO"]), "string");
    assert_eq!(entry(&["Y", "N", "U"]), "string");
}

#[test]
fn a_lone_separator_is_settled_by_the_seed_or_another_column() {
    let first = |seed, columns: &[&[&'static str]]| guess(seed, columns).0["columns"][0].clone();
    let (options, doubts) = guess("{}", &[&["1.234"]]);
    assert_eq!(options["columns"][0]["type"], "string");
    assert!(doubts[0].contains("thousands_separator"), "{doubts:?}");
    let thousands =
        json!({"name": "a", "type": "long", "thousands_separator": ".", "as_written": true});
    assert_eq!(first("{}", &[&["1.234"], &["0,5"]]), thousands);
    assert_eq!(first("decimal_separator: ','", &[&["1.234"]]), thousands);
    assert_eq!(first("{}", &[&["1.234"], &["0.5"]])["type"], "double");
}

#[test]
fn a_null_marker_is_not_taken_where_it_may_be_a_value() {
    assert_eq!(guess("{}", &[&["1", "NA"], &["DE", "FR"]]).0["null_string"], "NA");
    assert_eq!(guess("{}", &[&["1", "NA"], &["DE", "NA"]]).0.get("null_string"), None);
}

fn completed(name: &str, seed: &str, target: &str) -> String {
    let added = json!({"in": {"decoders": [{"type": "gzip"}], "parser": {"null_string": "{{"}}});
    let job = JobFile::parse(name, seed).unwrap().merged(&Node::from_json("", &added)).unwrap();
    edit::complete(name, seed, &job, Some(target)).unwrap()
}

#[test]
fn the_seed_keeps_its_comments_and_anchors() {
    let seed =
        "x: &x {type: csv}\nin: # files\n    parser: *x\n    type: file\n\n# later\nout: {}\n";
    let expected = "x: &x {type: csv}\nin: # files\n    decoders:\n    - {type: gzip}\n    parser:\n      \
                    <<: *x\n      null_string: '{{'\n    type: file\n\n# later\nout: {}\n";
    assert_eq!(completed("a.yml", seed, "b.yml"), expected);
}

#[test]
fn options_go_after_a_condition_and_stay_literal() {
    let seed = "in:\n{% if true %}\n  a: 1\n{% else %}\n  a: 2\n{% endif %}\n";
    let added = "  decoders:\n  - {type: gzip}\n  parser:\n    null_string: '{{ '{' }}{'\n";
    assert_eq!(completed("a.liquid", seed, "b.liquid"), format!("{seed}{added}"));
}

#[test]
fn a_seed_in_flow_style_is_written_from_its_tree() {
    let text = completed("a.yml", "{in: {type: file}}", "b.yml");
    let input = Node::parse("", &text).unwrap().to_json()["in"].clone();
    assert_eq!((&input["type"], &input["parser"]["null_string"]), (&json!("file"), &json!("{{")));
}

#[test]
fn shown_text_hides_literal_secrets_and_keeps_variables() {
    let text =
        "out:\n  password: maple\n  token: {{ env.T }}\n{% if env.X %}\n  user: ana\n{% endif %}\n";
    assert_eq!(crate::config::masked(text), text.replace("maple", "***"));
}

#[test]
fn shown_text_hides_what_is_assigned_to_a_secret() {
    let text = "{% assign pw = 'maple' %}{% assign a = 'maple' %}{% assign b = a %}\n\
                {% capture c %}maple{% endcapture %}{% assign host = 'oak' %}\n\
                out:\n  host: {{ host }}\n  password: {{ b }}{{ c }}\n";
    assert_eq!(crate::config::masked(text), text.replace("'maple'", "***").replace("maple", "***"));
}

#[test]
fn signs_among_figures_do_not_decide_the_charset() {
    let detected = |line: &[u8]| {
        let file = sample::Bytes {
            name: "a".into(),
            head: line.repeat(50),
            whole: true,
            later: Vec::new(),
        };
        charset::detect(&[file]).name()
    };
    for line in [&b"rent,\xa372.50\n"[..], b"16 \xb5m\n", b"36\xbd\n", b"caf\xe9,\xa365\n"] {
        assert_eq!(detected(line), "windows-1252", "{}", line.escape_ascii());
    }
    assert_eq!(detected(b"\xa3\xf3d\x9f,Wroc\xb3aw,by\xb3\n"), "windows-1250");
    assert_eq!(detected(b"\x93\x8c\x8b\x9e\x93\x73,\xb1\n"), "MS932");
}
