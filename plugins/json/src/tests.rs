use bulk_core::{
    config::{self, Setting},
    convert::{Notation, TextWriter},
    padded::PaddedBuf,
    plugin::{Head, Parser, ParserPlugin},
};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::Value;

use crate::{JsonParser, JsonPathParser, JsonlParser};

fn open<P: Setting + ParserPlugin>(options: &str) -> Parser {
    let plugin: P = config::from_yaml(options).unwrap();
    plugin.open(&plugin.schema(&mut std::iter::empty()).unwrap()).unwrap()
}

fn head(parser: &Parser, text: &[u8], last: bool) -> Option<Head> {
    let Parser::Text(parser) = parser else { unreachable!() };
    parser.head(PaddedBuf::from(text).padded(), last).unwrap()
}

/// Reads `text` as it arrives up to `cut` and then to its end, with a new reader each time. Gives
/// a line for each record: its values, `bad`, or `fatal`.
fn read_cut(parser: &Parser, text: &[u8], cut: usize) -> Vec<String> {
    let Head { len: mut start, layout } =
        head(parser, &text[..cut], false).or_else(|| head(parser, text, true)).unwrap();
    let mut records = Vec::new();
    for (end, last) in [(cut.max(start), false), (text.len(), true)] {
        // What follows the cut lies in the padding, where it must not be read.
        let buffer = PaddedBuf::from(text);
        let parsed = layout.reader().parse(buffer.padded().slice(start..end), last).unwrap();
        let write = |values: &bulk_core::page::Values| {
            TextWriter::new(values.ty(), &Notation::default()).write(values).fill_nulls(b"-")
        };
        let columns: Vec<_> = parsed.columns.iter().map(write).collect();
        let mut found: Vec<_> = parsed
            .rows
            .iter()
            .enumerate()
            .map(|(row, record)| {
                let cells: Vec<_> =
                    columns.iter().map(|texts| texts.get(row).unwrap().bytes()).collect();
                (record.start, String::from_utf8(cells.join(&b'|')).unwrap())
            })
            .collect();
        parsed.faults.into_rows().iter().for_each(|fault| found[fault.row].1 = "bad".into());
        let verdict = |fatal| if fatal { "fatal" } else { "bad" };
        found.extend(parsed.malformed.iter().map(|it| (it.record.start, verdict(it.fatal).into())));
        found.sort();
        records.extend(found.into_iter().map(|(_, line)| line));
        if records.last().is_some_and(|line| line == "fatal") {
            return records;
        }
        start += parsed.len;
    }
    assert_eq!(start, text.len());
    records
}

/// Checks that `text` gives `expected` wherever it is cut.
#[track_caller]
fn reads(parser: &Parser, text: impl AsRef<[u8]>, expected: &[&str]) {
    let text = text.as_ref();
    for cut in 0..=text.len() {
        assert_eq!(read_cut(parser, text, cut), expected, "cut at {cut}");
    }
}

const ID: &str = "columns: [{name: id, type: long}]";

#[test]
fn a_stream_is_any_values_with_any_spacing() {
    let text =
        "{\"id\":1}{ \"id\" : 2 }\r\n\n120 [{\"id\":9}] {\"x\":{\"id\":9},\"id\":3,\"id\":9}{}";
    reads(&open::<JsonParser>(ID), text, &["1", "2", "bad", "bad", "3", "-"]);
}

#[test]
fn an_array_must_be_closed() {
    let parser = open::<JsonParser>(ID);
    reads(&parser, " [ {\"id\":1} , 77, {\"id\":2} ]\n", &["1", "bad", "2"]);
    reads(&parser, "[ ]", &[]);
    reads(&parser, "[", &["fatal"]);
    reads(&parser, "[{\"id\":1},", &["1", "fatal"]);
    reads(&parser, "[{\"id\":1},{\"id\":2}", &["1", "fatal"]);
    reads(&parser, "[{\"id\":1},]", &["1", "fatal"]);
    reads(&parser, "{\"id\":1},{\"id\":2}]", &["1", "fatal"]);
}

#[test]
fn arrays_under_a_root_are_read_across_documents() {
    let text = r#"{"n":[1],"a":{"b":[{"id":1},{"id":2}],"c":0},"d":{}} {"a":{"b":[ ]}} {"a":1} {"a":{"b":7}} {"a":{"b":[ {"id":3}]}} "#;
    let flattened =
        |root| open::<JsonParser>(&format!("{{root: {root}, flatten_json_array: true, {ID}}}"));
    reads(&flattened("/a/b"), text, &["1", "2", "bad", "bad", "3"]);
    reads(&flattened("/a/b"), r#"{"a":{"b":[{"id":1},{"id":2}]}"#, &["1", "fatal"]);
    reads(&flattened("/1"), r#"[0,[{"id":1}]] {"1":[{"id":2}]} []"#, &["1", "2", "bad"]);
}

#[test]
fn a_jsonpath_finds_records_and_values() {
    let text =
        r#"{"rows":[{"id":1,"t":[{"v":"a"},{"v":"b"}]},{"id":2.0,"t":[]}],"map":{"k":{"id":3}}}"#;
    let columns = "[{name: id, type: long}, {name: v, type: string, path: 't[1].v'}, {name: all, type: json, path: 't[*].v'}]";
    let parser = |root| open::<JsonPathParser>(&format!("{{root: '{root}', schema: {columns}}}"));
    for root in ["$.rows", "$.rows[*]", "$.rows[?(@.id)]"] {
        reads(&parser(root), text, &[r#"1|b|["a","b"]"#, "2|-|[]"]);
    }
    for root in ["$.map.*", "$.map.k", "$..k"] {
        reads(&parser(root), text, &["3|-|-"]);
    }
    reads(&parser("$.none[?(@.id)]"), text, &["bad"]);
}

#[test]
fn a_broken_line_costs_only_itself() {
    let text = b"{\"id\":1}\r\n \n{\"id\":\n2}\r{\"id\":3} x\n[]\n{\"id\":4,\"s\":\"\xe9\"}\n {\"id\":true} ";
    reads(&open::<JsonlParser>(ID), text, &["1", "bad", "bad", "bad", "bad", "bad", "1"]);
}

#[test]
fn without_typecast_the_kind_must_match() {
    let options = "{default_typecast: false, columns: [{name: d, type: double}, {name: s, type: string, typecast: true}]}";
    reads(
        &open::<JsonlParser>(options),
        "{\"d\":1.5,\"s\":7}\n{\"d\":1}\n{\"d\":\"1.5\"}",
        &["1.5|7", "bad", "bad"],
    );
}

#[test]
fn null_string_is_null_however_it_is_escaped() {
    let parser = open::<JsonParser>(&format!("{{null_string: N/A, {ID}}}"));
    reads(&parser, r#"{"id":"N/A"} {"id":"N\/A"} {"id":"n/a"} {"id":1}"#, &["-", "-", "bad", "1"]);
}

#[test]
fn invalid_escapes_are_repaired_on_request() {
    let text = r#"{"\s":"\\q\é\u12\n"}"#;
    let parser = |how| open::<JsonParser>(&format!("{{invalid_string_escapes: {how}}}"));
    reads(&parser("UNESCAPE"), text, &[r#"{"s":"\\qéu12\n"}"#]);
    reads(&parser("SKIP"), text, &[r#"{"":"\\q12\n"}"#]);
    reads(&parser("PASSTHROUGH"), text, &["fatal"]);
}

#[test]
fn members_are_found_past_the_leads_that_are_remembered() {
    let long = "n".repeat(300);
    let parser = open::<JsonParser>(&format!(
        "columns: [{{name: {long}, type: long}}, {{name: id, type: long}}]"
    ));
    let text: String =
        (0..5000).map(|id| format!("{{\"k{id}\":0,\"{long}\":1,\"id\":{id}}}")).collect();
    let expected: Vec<_> = (0..5000).map(|id| format!("1|{id}")).collect();
    assert_eq!(read_cut(&parser, text.as_bytes(), 0), expected);
}

#[test]
fn a_cut_is_guessed_at_a_record_and_not_inside_one() {
    let record = serde_json::json!({"id": 1, "note": "},{", "lines": [{"id": 2}, {"id": 3}]});
    let records = Value::from(vec![record.clone(); 6]);
    let pretty = format!("{record:#}\n").repeat(6);
    for text in
        [records.to_string(), format!("{records:#}"), pretty, format!("{record}\n").repeat(6)]
    {
        let layout = head(&open::<JsonParser>(ID), text.as_bytes(), true).unwrap().layout;
        for from in 1..text.len() / 3 {
            let at = from + layout.guess_start(&text.as_bytes()[from..text.len() - 9]).unwrap();
            let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>();
            assert_eq!(values.next().unwrap().unwrap(), record);
        }
    }
}

fn records() -> impl Strategy<Value = Vec<Value>> {
    let name = || {
        prop::sample::select(
            &[
                "a",
                "b",
                "0",
                "a name that is longer than one compare",
                "a name that is longer than one compare!",
            ][..],
        )
    };
    let object = move |value: BoxedStrategy<Value>| {
        prop::collection::vec((name(), value), 0..4).prop_map(Value::from_iter)
    };
    let scalar = prop_oneof![
        any::<i16>().prop_map(Value::from),
        "[x\"\n}é]{0,4}".prop_map(Value::from),
        Just(Value::Null)
    ];
    let value = scalar.prop_recursive(2, 6, 3, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), object(inner)]
    });
    prop::collection::vec(object(value.boxed()), 0..6)
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn columns_hold_what_serde_json_finds(records in records(), cut: prop::sample::Index) {
        let pointers = ["/a", "/a/b", "/b/0", "/a name that is longer than one compare", ""];
        let columns = pointers.map(|pointer| format!("{{name: c, type: json, element_at: '{pointer}'}}"));
        let parser = open::<JsonParser>(&format!("columns: [{}]", columns.join(",")));
        let row = |record: &Value| {
            let cell = |pointer| record.pointer(pointer).filter(|it| !it.is_null()).map_or("-".into(), Value::to_string);
            pointers.map(cell).join("|")
        };
        let expected: Vec<_> = records.iter().map(row).collect();
        let array = Value::from(records.clone());
        let lines = records.iter().map(|record| format!("{record}\n")).collect();
        let pretty = records.iter().map(|record| format!("{record:#}")).collect();
        for text in [lines, pretty, array.to_string(), format!("{array:#}")] {
            prop_assert_eq!(&read_cut(&parser, text.as_bytes(), cut.index(text.len() + 1)), &expected);
        }
    }

    #[test]
    fn a_damaged_file_is_fatal_just_when_serde_json_refuses_it(
        records in records(),
        at: prop::sample::Index,
        damage in r#"[{}\[\]:,"\\ 0]?"#,
    ) {
        let mut text = Value::from(records).to_string().into_bytes();
        let at = at.index(text.len());
        text.splice(at..=at, damage.bytes());
        let parser = open::<JsonParser>("columns: [{name: a, type: json}, {name: c, type: json, element_at: /b/0}]");
        prop_assume!(str::from_utf8(&text).is_ok());
        let valid = serde_json::Deserializer::from_slice(&text).into_iter::<Value>().all(|it| it.is_ok());
        prop_assert_eq!(read_cut(&parser, &text, at).last().is_none_or(|line| line != "fatal"), valid);
    }
}
