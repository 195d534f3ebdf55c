mod model;

use std::{iter, sync::Arc};

use bulk_core::{
    arrow_array::Array,
    config::from_yaml,
    padded::PaddedBuf,
    page::Values,
    plugin::{ParserPlugin, RecordLayout, TextParser},
};
use model::{Model, Outcome};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::{CsvParser, header};
use crate::simd::Level;

const THREE_COLUMNS: &str =
    "columns: [{name: a, type: string}, {name: b, type: string}, {name: c, type: string}]";

/// The layout of a file that has no head.
fn layout(yaml: &str, level: Level) -> Arc<dyn RecordLayout> {
    let parser: CsvParser = from_yaml(yaml).unwrap();
    let format = parser.format(&parser.schema(&mut iter::empty()).unwrap(), level).unwrap();
    format.head(PaddedBuf::default().padded(), true).unwrap().unwrap().layout
}

/// Reads `text` in two pages, where the first is shown what is before `cut`.
fn read(layout: &dyn RecordLayout, text: &str, cut: usize) -> Vec<Outcome> {
    // The padding is text that would matter if it were read.
    let buffer = PaddedBuf::from([text, "\n\",\n"].concat().as_bytes());
    let (mut reader, mut outcomes, mut start) = (layout.reader(), Vec::new(), 0);
    for (end, last) in [(cut, false), (text.len(), true)] {
        let parsed = reader.parse(buffer.padded().slice(start..end), last).unwrap();
        let place =
            |range: &std::ops::Range<u32>| start + range.start as usize..start + range.end as usize;
        for (row, record) in parsed.rows.iter().enumerate() {
            let value = |values: &Values| match values {
                Values::String(array) => array.is_valid(row).then(|| array.value(row).to_owned()),
                _ => unreachable!("every column is a string"),
            };
            outcomes.push(Outcome::Row(place(record), parsed.columns.iter().map(value).collect()));
        }
        let bad = parsed.malformed.iter();
        outcomes.extend(bad.map(|bad| Outcome::Bad(place(&bad.record), start + bad.at as usize)));
        start += parsed.len;
    }
    assert_eq!(start, text.len());
    outcomes.sort_by_key(|(Outcome::Row(record, _) | Outcome::Bad(record, _))| record.start);
    outcomes
}

prop_compose! {
    fn models()(
        width in 1..4usize,
        delimiter in select(&[",", ",", ",", ",", "\t", " ", "||", "、"][..]),
        quote in select(&[Some('"'), Some('"'), Some('"'), Some('"'), Some('\''), Some('«'), None][..]),
        escape in select(&[None, None, None, Some('\\'), Some('\\'), Some('"'), Some('¬')][..]),
        comment in select(&[None, None, Some("#"), Some("#a")][..]),
        line_end in prop::option::weighted(0.25, select(&[("LF", "\n"), ("CR", "\r"), ("CRLF", "\r\n")][..])),
        null in select(&[None, None, Some(""), Some("a")][..]),
        (trim, stray) in select(&[(false, false), (false, false), (true, false), (false, true)][..]),
        (optional, extra) in any::<(bool, bool)>(),
    ) -> Model {
        Model { width, delimiter, quote, escape, comment, line_end, null, trim, stray, optional, extra }
    }
}

/// Text in which `D`, `Q` and `E` stand for the delimiter, the quote and the escape.
fn texts() -> impl Strategy<Value = String> {
    let noise = "([DQE ab#|é©\r\n]|\r\n|DQ|QD|Q\n){0,120}";
    let field =
        "( {0,2}Q([abD \n#]|QQ|EQ|EE|Ea|\r\n){0,9}Q {0,1}|Qa{0,70}Q|aQ{0,2}|[ab #]{0,5}| {0,70}a)";
    let records = format!("(({field}D){{0,3}}{field}(\n|\n|\r\n|\r)){{0,7}}{field}");
    prop_oneof![noise, prop::string::string_regex(&records).unwrap()]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_reader_agrees_with_the_model_at_every_cut(model in models(), text in texts()) {
        let text = text
            .replace('D', model.delimiter)
            .replace('Q', &model.quote.unwrap_or('"').to_string())
            .replace('E', &model.escape.unwrap_or('\\').to_string());
        let expected = model.read(&text);
        let layouts: Vec<_> = Level::available().map(|level| layout(&model.yaml(), level)).collect();
        for layout in &layouts {
            prop_assert_eq!(&read(&**layout, &text, 0), &expected);
        }
        let splits_crlf = |cut: usize| cut > 0 && text.as_bytes()[cut - 1..].starts_with(b"\r\n");
        for cut in (1..=text.len()).filter(|&cut| !splits_crlf(cut)) {
            prop_assert_eq!(&read(&*layouts[cut % layouts.len()], &text, cut), &expected, "cut {}", cut);
        }
    }
}

#[test]
fn a_block_of_nothing_but_separators_is_read() {
    let text = format!("{}x{}1,2,3", ",".repeat(200), "\n".repeat(200));
    for level in Level::available() {
        let row = Outcome::Row(401..406, ["1", "2", "3"].map(|it| Some(it.into())).into());
        assert_eq!(read(&*layout(THREE_COLUMNS, level), &text, 0), [Outcome::Bad(0..201, 0), row]);
    }
}

#[test]
fn each_of_many_lines_that_reopen_a_quote_is_one_bad_record() {
    // Every line opens a quote that lasts to the end, so looking afresh each time would be quadratic.
    let text = "a\",\"b\n".repeat(20_000);
    let expected = (0..text.len()).step_by(6).map(|at| Outcome::Bad(at..at + 5, text.len() - 3));
    assert!(read(&*layout(THREE_COLUMNS, Level::best()), &text, 0).into_iter().eq(expected));
}

#[test]
fn the_guessed_start_is_a_record_whatever_the_quotes_hold() {
    let records = [
        "1,plain,x\n",
        "2,\"looks like\n8,a,record\n9,and,another\",x\r\n",
        "\"first\nfield\",5\" disk,x\n",
        "4,\"say \"\"hi\"\"\n\",\"\"\n",
        "5,\"\nstarts with a break\",x\n",
    ];
    let (layout, text) = (layout(THREE_COLUMNS, Level::best()), records.concat().repeat(4));
    let start = |(Outcome::Row(record, _) | Outcome::Bad(record, _))| record.start;
    let starts: Vec<_> = read(&*layout, &text, 0).into_iter().map(start).collect();
    for from in 0..text.len() / 4 {
        let guess = from + layout.guess_start(&text.as_bytes()[from..]).unwrap();
        assert!(starts.contains(&guess), "from {from} it guesses {:?}", &text[guess..]);
    }
}

#[test]
fn an_unfinished_record_points_at_the_quote_that_is_open() {
    let text = PaddedBuf::from(&b"1,\"a\nb\",\"c\nd\ne"[..]);
    let cause = layout(THREE_COLUMNS, Level::best()).unfinished(text.padded());
    assert_eq!(cause.unwrap().0, 8);
}

#[test]
fn header_names_are_made_distinct() {
    let names = header::names([" id ", "", "a", "a", "a_2", "a", "", "c6"]);
    assert_eq!(names, ["id", "c1", "a", "a_3", "a_2", "a_4", "c6_2", "c6"]);
}

#[test]
fn only_a_whole_sep_line_declares_a_delimiter() {
    assert_eq!(header::sep_line(b"sep=;\r\na"), Some((';', 7)));
    assert_eq!(header::sep_line(b"\"SEP=\t\"\n"), Some(('\t', 8)));
    assert_eq!(header::sep_line(b"sep=;x\n"), None);
    assert_eq!(header::sep_line(b"sep=1\n"), None);
}
