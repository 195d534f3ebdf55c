//! Reading and writing YAML, against another implementation where one can judge.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::config::{Node, to_yaml};

fn read(text: &str) -> Value {
    Node::parse("job.yml", text).unwrap().to_json()
}

fn refusal(text: &str) -> String {
    Node::parse("job.yml", text).unwrap_err().to_string()
}

#[test]
fn own_keys_win_over_merged_ones_and_then_earlier_sources() {
    let text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3, '<<': 4}";
    assert_eq!(read(text)["c"], json!({"x": 3, "y": 1, "z": 2, "<<": 4}));
}

#[test]
fn the_layouts_that_embulk_reads_are_read() {
    let cases = [
        ("a:\n  b: [\n    1,\n  ]\n", json!({"a": {"b": [1]}})),
        ("a:\n  b: [\n  {c: 1},\n  {c: 2}\n]\n", json!({"a": {"b": [{"c": 1}, {"c": 2}]}})),
        ("a:\n  - {b: 1,\n  c: 2}\n", json!({"a": [{"b": 1, "c": 2}]})),
        (
            "a:\n  b: 'select *\n  from t\nwhere x'\n",
            json!({"a": {"b": "select * from t where x"}}),
        ),
        ("a:\n  b: \"\n  select 1\n  \"\n", json!({"a": {"b": " select 1 "}})),
        ("a: 'x'# note\nb: [1]# note\n", json!({"a": "x", "b": [1]})),
        ("\u{feff}---\r\na: !!str 1\r\n...\r\n", json!({"a": "1"})),
        ("# nothing\n", json!(null)),
    ];
    let failures: Vec<_> = cases
        .iter()
        .map(|(text, value)| (Node::parse("job.yml", text).map(|node| node.to_json()), value))
        .filter(|(read, value)| read.as_ref() != Ok(value))
        .collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_document_that_expands_without_bound_is_refused() {
    let level = |n: usize, aliases: usize| {
        format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(aliases))
    };
    let chain =
        |aliases| (1..200).fold("a0: &a0 x\n".to_owned(), |text, n| text + &level(n, aliases));
    assert!(refusal(&chain(9)).contains("aliases may expand to 16 MiB"));
    assert!(refusal(&chain(1)).contains("may nest 100 deep"));
    for opening in ["[", "{a: ", "- "] {
        assert!(refusal(&opening.repeat(100_000)).contains("may nest 100 deep"), "{opening}");
    }
}

#[test]
fn a_diff_of_many_files_is_written_read_and_merged() {
    let files: Value =
        (0..100_000).map(|n| (format!("data/{n}.csv"), json!([n, "etag"]))).collect();
    let diff = Node::parse("diff.yml", &to_yaml(&json!({"bulk": {"files": files}}))).unwrap();
    assert_eq!(diff.merged(&diff).to_json()["bulk"]["files"], files);
}

#[test]
fn a_diff_is_laid_out_as_embulk_lays_it_out() {
    let diff = json!({"in": {"last_path": "data/b.csv"}, "out": {}});
    assert_eq!(to_yaml(&diff), "in: {last_path: data/b.csv}\nout: {}\n");
    let diff = json!({"in": {"last_record": [7, "2024-01-02", "no", null], "l": [{"a": [1]}]}});
    let text = "in:\n  last_record: [7, '2024-01-02', 'no', null]\n  l:\n  - a: [1]\n";
    assert_eq!(to_yaml(&diff), text);
}

#[test]
fn a_scalar_without_quotes_keeps_its_spelling() {
    let text = "a: [0123, 1.10, no, NULL, 1_000, '1']\n";
    assert_eq!(Node::parse("job.yml", text).unwrap().to_yaml(), text);
}

fn values() -> impl Strategy<Value = Value> {
    let text =
        || prop_oneof!["(?s).{0,6}", "[-a1 :#,'\"\\\\.\n<~]{0,4}", "null|No|y|1e3|<<", "a{1100}"];
    let leaf = prop_oneof![
        text().prop_map(Value::from),
        any::<Option<i64>>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn what_is_written_reads_back_here_and_elsewhere(value in values()) {
        let text = to_yaml(&value);
        prop_assert_eq!(&read(&text), &value);
        prop_assert_eq!(&serde_yaml::from_str::<Value>(&text).unwrap(), &value);
    }

    #[test]
    fn no_text_panics_the_reader_or_its_excerpts(
        parts in prop::collection::vec("password|[-:?|>] |[\\[\\]{},'\"#&*!=\n\r\t ]|a|é|://|@", 0..16),
    ) {
        let message = match Node::parse("job.yml", &parts.concat()) {
            Ok(node) => node.entries().and_then(<[_]>::last).map_or(&node, |it| &it.1).error("here"),
            Err(error) => error,
        };
        prop_assert!(message.message().starts_with("job.yml:"));
    }
}
