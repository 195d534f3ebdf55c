//! Templates render as in Ruby's Liquid, but for the mistakes that it lets pass.

use std::fs;

use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::*;
use crate::config::tests::snapshot;

fn rendered(name: &str, text: &str) -> Result<(Node, Spelled)> {
    let env = [
        ("DAY", "2024-05-06"),
        ("BLANK", ""),
        ("LIST", "a,b"),
        ("DB_PASSWORD", "hunter2 x"),
        ("CUT", "a #b"),
        ("LINES", "a\nb: c"),
    ];
    render(name, text, &env.map(|(name, value)| (name.to_owned(), value.to_owned())))
}

fn value(text: &str) -> Value {
    rendered("job.yml.liquid", text).unwrap().0.to_json()
}

fn mistake(text: &str) -> String {
    rendered("job.yml.liquid", text).err().expect(text).to_string()
}

#[test]
fn variables_tags_and_filters_render() {
    let cases = [
        ("{{ env.DAY | replace: '-', '' | plus: 1 }}", json!(20240507)),
        ("{{ env.DAY | date: '%d/%m/%Y' }}", json!("06/05/2024")),
        ("[{% for x in (1..3) %}{{ x }},{% endfor %}]", json!([1, 2, 3])),
        ("{% assign l = env.LIST | split: ',' -%}\n\t {{- l.last }}{{ l[0] }}", json!("ba")),
        ("{% capture c %}{{ env.LIST }}!{% endcapture %}{{ c | upcase }}", json!("A,B!")),
        ("{% case env.LIST %} {% when 'a,b' %}x{% else %}y{% endcase %}", json!("x")),
        ("'{% raw %}{{ a }} {% b{% endraw %}'", json!("{{ a }} {% b")),
        ("a{% comment %}{{ {% comment %}{% if %}{% endcomment %}{% endcomment %}b", json!("ab")),
        ("{% assign null_text = 'x' %}{{\tnull_text }}", json!("x")),
        ("{a: {{ 1 }}}", json!({"a": 1})),
        ("[{{ env.LIST }}, '{{ env.CUT }}']", json!(["a", "b", "a #b"])),
    ];
    for (text, expected) in cases {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn an_unset_variable_may_be_tested_defaulted_or_commented_out() {
    let cases = [
        "{% if env.NO %}no{% elsif env.BLANK %}ok{% endif %}",
        "{% if env.NO == 'a' or env.NO contains 'a' %}no{% else %}ok{% endif %}",
        "{% case env.NO %}{% when 'a' %}no{% else %}ok{% endcase %}",
        "{{ env.NO | default: 'OK' | downcase }}",
        "{% assign a = env.NO %}{{ a | default: 'ok' }}",
        "{% assign a = env.NO %}{% assign a = 'ok' %}{{ a }}",
        "{% for a in env.NO %}no{% endfor %}ok",
        "# {{ env.NO }}\nok # {{ env.NO }} {{ env.CUT }}",
    ];
    for text in cases {
        assert_eq!(value(text), "ok", "{text}");
    }
}

#[test]
fn a_mistake_points_at_the_line_of_the_template() {
    let texts = [
        "a: 1\nb: data/{{ env.NO | upcase }}",
        "{% assign p = 'data/' | append: env.NO %}\nb: {{ p }}",
        "{% capture p %}data/{{ env.NO }}{% endcapture %}\nb: {{ p }}",
        "b: {{ env.NO | default: env.NOR }}",
        "b: |\n  # {{ env.NO }}",
        "b: '# {{ env.NO }}'",
        "b: {{ env.CUT }}",
        "a: {{ env.LINES }}",
        "a: 1\n{% if env.DAY %}\nb: 2",
        "{% endfor %}",
        "a: {{ env.DAY",
        "a: {{ }}",
        "a: {{ env.DAY | }}",
        "a: {{ env.DAY | upcaes }}",
        "a: {{ env.DAY | append }}",
        "{% if true %}\n{% fi %}\n{% endif %}",
        "{% if true %}\n{% elsif %}\n{% endif %}",
        "a: {{ 99999999999999999999 }}",
        "a: {{ env.DB_PASSWORD | plus: 1 }}",
        "a: {{ env.LIST | date: '%Y' }}",
        "password: hunter2{{ env.NO }}",
        "{% assign password = 'hunter2' | nothing %}",
        "{% include '../x' %}",
        "{% if true %}\n\n{% endif %}a: [{{ env.DB_PASSWORD | upcase }}, }",
    ];
    let messages = texts.map(mistake).join("\n\n");
    assert!(!messages.to_lowercase().contains("hunter"), "{messages}");
    snapshot("templates", messages);
}

#[test]
fn runaway_templates_are_refused() {
    let doubling =
        "{% assign a = 'aaaaaaaa' %}{% for i in (1..99) %}{% assign a = a | append: a %}";
    let cases = [
        ("{% for a in (1..9999999999) %}{% endfor %}".to_owned(), "steps"),
        (
            "{% for a in (1..9000) %}{% for b in (1..9000) limit: 1 %}{% endfor %}{% endfor %}"
                .into(),
            "steps",
        ),
        (format!("{doubling}{{% endfor %}}"), "MiB"),
        ("{% if true %}".repeat(10_000), "nest"),
        (format!("{{{{ {} }}}}", "a[".repeat(5000)), "brackets"),
    ];
    for (text, limit) in cases {
        assert!(mistake(&text).contains(limit), "{}", mistake(&text));
    }
}

#[test]
fn includes_take_arguments_and_share_variables() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    write("sub/_item.yml.liquid", "- {{ item }}{{ end }}{% assign seen = item %}\n");
    write("sub/_outer.yml.liquid", "{% include 'sub/item' with 'w', end: '?' %}");
    write("_again.yml.liquid", "{% include 'again' %}");
    let job = |text| rendered(folder.path().join("job.yml.liquid").to_str().unwrap(), text);
    let failure = |text| job(text).err().unwrap().to_string();

    let text = "{% assign l = env.LIST | split: ',' %}{% include 'sub/item' for l end: '!' %}\
                {% include 'sub/outer' %}- {{ seen }}";
    assert_eq!(job(text).unwrap().0.to_json(), json!(["a!", "b!", "w?", "w"]));
    let (_, spelled) = job("{% include 'sub/item', item: env.DB_PASSWORD, end: '' %}").unwrap();
    assert_eq!(spelled.to_text().unwrap(), format!("{HEADER}- {{{{ env.DB_PASSWORD }}}}\n"));

    let unset = failure("{% include 'sub/item', item: env.NO, end: '' %}");
    assert!(unset.contains("_item.yml.liquid:1:3: `env.NO` is not set"), "{unset}");
    assert!(failure("{% include 'again' %}").contains("does `again` include itself?"));
    assert!(failure("\n{% include 'gone' %}").contains("job.yml.liquid:2:1: cannot read"));
}

#[test]
fn a_job_written_out_keeps_its_variables_and_renders_the_same() {
    let text = r#"{% assign pw = env.DB_PASSWORD %}
in: {password: {{ env.DB_PASSWORD }}, day: "{{ env.DAY | upcase }}\t", fixed: {{ 1 | plus: 1 }}}
out:
  url: 'db://app:{{ pw }}@host'
  braces: '{% raw %}{{{% endraw %}'
  query: |
    select '{{ env.DAY }}'

    from "t"
"#;
    let (job, spelled) = rendered("job.yml.liquid", text).unwrap();
    let next = spelled.to_text().unwrap();
    assert!(is_template("next.yml", &next) && !next.contains("hunter2"), "{next}");
    assert_eq!(rendered("next.yml", &next).unwrap().0.to_json(), job.to_json());
    snapshot("next_job", next);
}

#[test]
fn dates_are_read_in_the_local_zone() {
    let read = |text| date::read(text, TimeZone::get("Asia/Tokyo").unwrap()).unwrap();
    assert_eq!(read("1714935600").datetime().to_string(), "2024-05-06T04:00:00");
    assert_eq!(read("2024/05/06 04:00:00").timestamp().as_second(), 1714935600);
    assert_eq!(read("2024-05-05T19:00:00Z").offset().seconds(), 0);
    assert_eq!(read("now").offset().seconds(), 9 * 3600);
}
