use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::convert::tests::seeded;

fn compacted(text: &str) -> Result<String, Problem> {
    let mut out = Vec::new();
    compact(text.as_bytes(), &mut out).map_err(|error| error.problem)?;
    Ok(String::from_utf8(out).unwrap())
}

fn values() -> impl Strategy<Value = Value> {
    let text = || "(?s)[a-c\"\\\\/\u{0}-\u{1f}é日😀]{0,20}";
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-999..999).prop_map(|eighths| Value::from(f64::from(eighths) / 8.0)),
        text().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 24, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn rebuild(json: Json<'_>) -> Value {
    match json.kind() {
        Kind::Array => json.elements().map(rebuild).collect(),
        Kind::Object => {
            json.members().map(|(name, value)| (name.string().unwrap(), rebuild(value))).collect()
        }
        Kind::String => json.string().unwrap().into(),
        _ => serde_json::from_str(json.text()).unwrap(),
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn compacting_and_walking_agree_with_serde_json(value in values()) {
        let pretty = format!("{value:#}");
        prop_assert_eq!(compacted(&pretty), Ok(value.to_string()));
        prop_assert_eq!(rebuild(Json::new(&pretty)), value);
    }

    #[test]
    fn every_cut_of_a_value_is_truncated(value in values()) {
        let text = format!("[{value:#}]");
        for cut in 0..text.len() {
            let found = Scanner::new(&text.as_bytes()[..cut]).value(0);
            prop_assert_eq!(found, Err(SyntaxError { at: cut, problem: Problem::Truncated }));
        }
    }
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn serde_json_accepts_the_same_texts(
        text in r#"(\[|\]|\{"a":|\}|,|:|"b"|"|\\|\\u00e9|-|0|12|\.|e\+?|true|nul+| |é){1,7}"#,
    ) {
        let expected = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        prop_assert_eq!(compacted(&text).is_ok(), expected);
        // Text that was never checked must not make a walk panic.
        write_canonical(text.as_bytes(), &mut Vec::new());
        "$..[?(@.a > 0)]".parse::<JsonPath>().unwrap().extract(Json::new(&text), &mut Vec::new());
    }

    #[test]
    fn no_text_makes_a_path_panic(text in r#"\$?(\.|\[|\]|\?\(|\)|@|\$|a|é|'|"|\\|\*|-1|0|:|,|==|<|!|&&| in |length\(\)){0,9}"#) {
        if let Ok(path) = text.parse::<JsonPath>() {
            let mut out = Vec::new();
            let found = path.extract(Json::new(r#"{"a":[{"a":0},[1]],"é":"x"}"#), &mut out);
            prop_assert_eq!(serde_json::from_slice::<Value>(&out).is_ok(), found);
        }
    }
}

#[test]
fn a_number_prints_as_a_double_only_if_that_is_the_same_number() {
    let respelled = compacted(
        "[2e2, 1.50, -0, -0.0, 0e5, 1e-5, 12345678.5, 0.30000000000000004, 1.10000000000000000000]",
    );
    assert_eq!(
        respelled.unwrap(),
        "[200.0,1.5,0,-0.0,0.0,1.0E-5,1.23456785E7,0.30000000000000004,1.1]"
    );
    let kept = "[123456789012345678901234567890,0.1234567890123456789,1e999,1e-999,9007199254740993.0,1.23456e-320]";
    assert_eq!(compacted(kept).unwrap(), kept);
}

#[test]
fn strings_get_the_fewest_escapes_and_names_keep_their_order() {
    let text =
        "{\"z\": \"\\/\\u00E9\\u001F\\u000A\\ud83c\\udf63\t\", \"a\": 1, \"z\": \"\\uD83Cx 1.50\"}";
    assert_eq!(compacted(text).unwrap(), r#"{"z":"/é\u001f\n🍣\t","a":1,"z":"\ud83cx 1.50"}"#);
}

#[test]
fn nesting_is_limited_and_uses_no_stack() {
    let nested = |depth: usize| "[{\"a\":".repeat(depth / 2) + "1" + &"}]".repeat(depth / 2);
    assert_eq!(compacted(&nested(MAX_DEPTH)), Ok(nested(MAX_DEPTH)));
    assert_eq!(compacted(&format!("[{}]", nested(MAX_DEPTH))), Err(Problem::TooDeep));
    assert_eq!(compacted(&"[".repeat(1 << 20)), Err(Problem::TooDeep));
}

#[test]
fn the_habits_of_lax_writers_are_named() {
    for (text, words) in
        [("[-Infinity]", "NaN"), ("{\"a\":1, }", "trailing"), ("// a\n1", "comments")]
    {
        assert!(compacted(text).unwrap_err().to_string().contains(words), "{text}");
    }
}

#[test]
fn a_pointer_takes_members_and_elements() {
    let value = Json::new(r#"{"a/b": {"m~n": [7, 8]}, "1": 1, "1": 2, "\u0078": 3}"#);
    let find = |pointer: &str| pointer.parse::<Pointer>().unwrap().find(value).map(Json::text);
    assert_eq!([find("/a~1b/m~0n/1"), find("/1"), find("/x")], [Some("8"), Some("1"), Some("3")]);
    assert_eq!([find("/a~1b/m~0n/01"), find("/1/1"), find("/")], [None; 3]);
    assert!("a/b".parse::<Pointer>().is_err());
}

#[test]
fn a_path_gives_one_value_or_an_array_of_matches() {
    let order = Json::new(
        r#"{"max":2,"a b":1,"a b":9,"lines":[{"sku":"p","n":1},{"sku":"q","n":2.0,"gift":true},{"n":30}]}"#,
    );
    for (path, expected) in [
        ("$.lines[1].sku", r#""q""#),
        ("lines[-1].n", "30"),
        ("$.['a b']", "9"),
        ("$.lines[*].sku", r#"["p","q"]"#),
        ("$..n", "[1,2.0,30]"),
        ("$.lines[1:].n", "[2.0,30]"),
        ("$.lines[:-2].n", "[1]"),
        ("$.lines[2,0].n", "[30,1]"),
        ("$.lines[0]['n','none','sku']", r#"{"n":1,"sku":"p"}"#),
        ("$.lines.length()", "3"),
        ("$.lines[?(@.n <= $.max && !@.gift)].sku", r#"["p"]"#),
        ("$.lines[?(@.n == 2 || @.sku in ['p', 'z'])].n", "[1,2.0]"),
        ("$..[?(@.sku == \"q\")].n", "[2.0]"),
        ("$.lines[?(@.n > 99)]", "[]"),
        ("$.none[*]", ""),
        ("$.lines[3]", ""),
    ] {
        let mut out = Vec::new();
        let found = path.parse::<JsonPath>().unwrap().extract(order, &mut out);
        assert_eq!(
            (str::from_utf8(&out).unwrap(), found),
            (expected, !expected.is_empty()),
            "{path}"
        );
    }
}

#[test]
fn a_bad_path_says_what_was_expected() {
    let deep = format!("$[?({}@.a)]", "(".repeat(10_000));
    for (path, words) in
        [("$.a[", "an index"), ("$.", "a member name"), ("$.a.sum()", "length()"), (&deep, "nest")]
    {
        assert!(path.parse::<JsonPath>().unwrap_err().contains(words), "{path}");
    }
}
