//! Loading options of each type through the derive.

use std::time::Duration;

use serde_json::json;

use super::*;
use crate::{Error, PluginTask, Result};

#[derive(Debug, PartialEq, PluginTask)]
#[task(rename_all = "SCREAMING_SNAKE_CASE")]
enum Newline {
    Crlf,
    #[task(alias = "UNIX")]
    Lf,
    AsRead,
}

#[derive(Debug, PartialEq, PluginTask)]
#[task(tag = "rule")]
enum Rule {
    Truncate(Truncate),
    LowerToUpper,
}

#[derive(Debug, PartialEq, PluginTask)]
struct Truncate {
    #[task(default = 128, range = 1..)]
    max_length: usize,
}

#[derive(Debug, PluginTask)]
#[task(check = Self::check)]
struct Sample {
    /// Keeps the rows that match.
    #[task(rename = "where", alias = "condition")]
    condition: Spanned<String>,
    #[task(default = "\"")]
    quote: Option<char>,
    null_string: Option<String>,
    #[task(default = 6, range = 1..=9)]
    level: u32,
    #[task(default = "CRLF")]
    newline: Newline,
    #[task(default)]
    rules: Vec<Rule>,
    #[task(flatten)]
    truncate: Truncate,
    password: Option<Secret>,
    #[task(default = "2s", operational)]
    timeout: Duration,
    driver_path: Ignored,
}

impl Sample {
    fn check(&self) -> Result<()> {
        match self.condition.as_str() {
            "" => Err(self.condition.error("the condition is empty")),
            url if url.contains("://") => Err(self.condition.error(format!("`{url}` is a URL"))),
            "never" => Err(Error::config("this would keep no rows")),
            _ => Ok(()),
        }
    }
}

fn value<T: Setting>(text: &str) -> Option<T> {
    Node::parse("job.yml", &format!("value: {text}")).unwrap().get("value").unwrap().load().ok()
}

fn mistakes(text: &str) -> String {
    Node::parse("job.yml", text).and_then(|node| node.load::<Sample>()).unwrap_err().to_string()
}

#[test]
fn options_left_out_take_their_defaults() {
    let sample: Sample = from_yaml("where: a > 1").unwrap();
    assert_eq!((sample.quote, sample.null_string, sample.level), (Some('"'), None, 6));
    assert_eq!((sample.newline, sample.rules), (Newline::Crlf, vec![]));
    assert_eq!((sample.truncate.max_length, sample.timeout), (128, Duration::from_secs(2)));
    assert_eq!(sample.password, None);
}

#[test]
fn aliases_tags_and_flattened_options_load() {
    let text = "{condition: x, newline: UNIX, max_length: 3, driver_path: [a], quote: null, \
                rules: [{rule: lower_to_upper}, {rule: truncate, max_length: 5}]}";
    let sample: Sample = from_yaml(text).unwrap();
    assert_eq!((sample.condition.as_str(), sample.newline), ("x", Newline::Lf));
    assert_eq!((sample.truncate.max_length, sample.quote), (3, None));
    assert_eq!(sample.rules, [Rule::LowerToUpper, Rule::Truncate(Truncate { max_length: 5 })]);
}

#[test]
fn options_describe_themselves() {
    let options = Sample::options();
    let names = |test: fn(&OptionInfo) -> bool| {
        options.iter().filter(|it| test(it)).map(|it| it.name).collect::<Vec<_>>()
    };
    assert_eq!(names(OptionInfo::is_required), ["where"]);
    assert_eq!(names(|it| matches!((it.shape)().element(), Shape::Secret)), ["password"]);
    assert_eq!(names(|it| it.min == Some(1)), ["level", "max_length"]);
    assert_eq!(options[0].doc, "Keeps the rows that match.");
    assert_eq!(options[1].default, Some(Fallback::Quoted("\"")));
}

#[test]
fn a_string_is_the_text_as_typed() {
    for text in ["0123", "1.10", "no", "2024-01-02", "+09:00", "12:30", "NULL", "1e3"] {
        assert_eq!(value::<Option<String>>(text), Some(Some(text.to_owned())));
    }
    for text in ["", "~", "null"] {
        assert_eq!(value::<Option<String>>(text), Some(None));
        assert_eq!(value::<String>(text), None);
    }
    assert_eq!(value::<String>("[a]"), None);
    assert_eq!(value::<Option<char>>("NULL"), Some(None));
}

#[test]
fn whole_numbers_are_read_as_embulk_reads_them() {
    let spellings = [("1_000", 1000), ("0x1F", 31), ("0b11", 3), ("010", 8), ("-0500", -320)];
    let coerced = [("089", 89), ("'010'", 10), ("' 7 '", 7), ("''", 0), ("~", 0), ("1e3", 1000)];
    for (text, number) in spellings.into_iter().chain(coerced).chain([("2.9", 2), ("0", 0)]) {
        assert_eq!(value::<i64>(text), Some(number), "{text}");
    }
    for text in ["true", "1KB", "9223372036854775808", "1e300", "0x", "0x-1", "--1", "[1]", "_1"] {
        assert_eq!(value::<i64>(text), None, "{text}");
    }
    assert_eq!(value::<u8>("-1"), None);
}

#[test]
fn booleans_characters_and_choices_are_read_as_embulk_reads_them() {
    for (text, truth) in [("yes", true), ("'True'", true), ("2", true), ("OFF", false), ("", false)]
    {
        assert_eq!(value::<bool>(text), Some(truth), "{text}");
    }
    assert_eq!((value::<bool>("'1'"), value::<bool>("maybe")), (None, None));
    for (text, letter) in [("9", '\t'), ("'9'", '9'), ("''", '\0'), ("\"\\t\"", '\t'), ("あ", 'あ')]
    {
        assert_eq!(value::<char>(text), Some(letter), "{text}");
    }
    assert_eq!((value::<char>("ab"), value::<char>("null")), (None, None));
    assert_eq!(value("AS_READ"), Some(Newline::AsRead));
    assert_eq!(value("1"), Some(Newline::Lf));
    assert_eq!((value::<Newline>("lf"), value::<Newline>("3")), (None, None));
}

#[test]
fn sizes_and_durations_take_units() {
    for (text, bytes) in [("512", 512), ("32KB", 32_768), ("1.5 gb", 1_610_612_736), ("7B", 7)] {
        assert_eq!(value(text), Some(ByteSize(bytes)), "{text}");
    }
    for text in ["1K", "1KiB", "-1", "KB", "99999999PB", "1.2.3"] {
        assert_eq!(value::<ByteSize>(text), None, "{text}");
    }
    for (text, ms) in [("500ms", 500), ("0.25", 250), ("10m", 600_000), ("3d", 259_200_000)] {
        assert_eq!(value(text), Some(Duration::from_millis(ms)), "{text}");
    }
    assert_eq!(value::<Duration>("1w"), None);
}

#[test]
fn raw_values_keep_every_digit() {
    let text = "[1, 0.5, 1e3, 0x1F, true, NULL, '1', 007, no, 2024-01-02, 99999999999999999999]";
    let typed =
        json!([1, 0.5, 1e3, 31, true, null, "1", "007", "no", "2024-01-02", "9".repeat(20)]);
    assert_eq!(value::<Node>(text).unwrap().to_json(), typed);
}

#[test]
fn a_diff_merges_mappings_by_key_and_lists_by_position() {
    let job = Node::parse("job", "{a: {b: 1, c: 2}, l: [{x: 1}, 2, 3], m: [1], n: [1]}").unwrap();
    let diff = Node::parse("diff", "{a: {c: ~, d: 4}, l: [{y: 2}], m: [5, 6], n: 0}").unwrap();
    let merged = json!({"a": {"b": 1, "c": null, "d": 4}, "l": [{"x": 1, "y": 2}, 2, 3], "m": [5, 6], "n": 0});
    assert_eq!(job.merged(&diff).to_json(), merged);
}

#[test]
fn every_mistake_is_shown_on_its_line() {
    let text = "wehre: a\nquote: ab\nlevel: 12\nnewline: lf\ntimeout:\nmax_length: [1]\n\
                rules:\n- {rule: trunkate, max_length: 1}\n- {}\n- upper\n";
    snapshot("options", mistakes(text));
}

#[test]
fn a_failed_check_points_at_its_option_or_else_at_the_mapping() {
    let texts = ["level: 1\nwhere: ''", "where: never", "where: a\ncondition: b"];
    snapshot("checks", texts.map(mistakes).join("\n\n"));
}

#[test]
fn a_long_or_wide_line_is_cut_and_marked_and_cannot_steer_the_terminal() {
    let long = format!("{{where: {0}, level: x, null_string: {0}}}", "a".repeat(500));
    let texts = ["{where: 名前, level: x}\r\n", "{where: 'a\u{1b}[2J\tb', level: x}", &long];
    snapshot("excerpts", texts.map(mistakes).join("\n\n"));
}

#[test]
fn broken_yaml_is_shown_on_its_line() {
    let texts = [
        "where: %a",
        "where: a\nlevel: 1\nwhere: b",
        "where: a\n---\nwhere: b",
        "where: !env A",
        "where: {{ env.A }}",
        "where: *a",
        "where: &a [*a]",
        "<<: 1",
        "where: a\n  level: 1",
        "a:\n  where: 'x\n  level: 1\nb: 'c'",
        "a:\n  where: \"x\nlevel: 1",
        "where: a\nrules: [\n{rule: x}]",
    ];
    snapshot("syntax", texts.map(mistakes).join("\n\n"));
}

#[test]
fn no_mistake_shows_a_secret() {
    let texts = [
        "{password: hunter2, level: x}",
        "{level: x, api_token: hunter2}",
        "{level: x, password: a,hunter2}",
        "password: [hunter2]",
        "password: {hunter2: a}",
        "pasword: hunter2",
        "password: \"hunter2\" oops: [",
        "password: @hunter2",
        "password: !hunter2",
        "password: *hunter2",
        "where: a\npassword hunter2\nlevel: 1",
        "password: a\npassword: hunter2",
        "password: \"a\n  hunter2\" x",
        "password: |\n    a\n  hunter2: [",
        "password: 'a\nhunter2' x",
        "level: &it hunter2\npassword: *it",
        "it: &it \"hunter2\" x\npassword: *it",
        "level: x # password was hunter2",
        "{level: x, where: 'postgresql://app:hunter2@db/shop'}",
        "{level: x, where: 'jdbc:mysql://db/shop?user=app&password=hunter2'}",
        "{level: x, headers: [{name: Authorization, value: hunter2}]}",
        "where: postgresql://app:hunter2@db/shop",
    ];
    for message in texts.map(mistakes) {
        assert!(!message.contains("hunter"), "{message}");
    }
    snapshot("secrets", [texts[0], texts[6], texts[18]].map(mistakes).join("\n\n"));
    let sample: Sample = from_yaml("{where: a, password: hunter2}").unwrap();
    assert!(!format!("{sample:?}").contains("hunter"));
}

/// Compares a message with its file in the workspace's `snapshots` folder.
pub(crate) fn snapshot(name: &str, message: String) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/../snapshots/job_errors"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, message));
}
