//! What the formatter writes, the parser reads back.

use std::iter;

use bulk_core::{
    arrow_array::{Float64Array, Int64Array, StringArray},
    config::from_yaml,
    padded::PaddedBuf,
    page::{Page, Values},
    plugin::{Formatter, Parser, ParserPlugin},
};
use proptest::{option, prelude::*, sample::select, test_runner::RngSeed};

use crate::{CsvFormatter, CsvParser};

const COLUMNS: &str = "[{name: 'a,\"b', type: string}, {name: n, type: long}, \
                       {name: x, type: double}, {name: z, type: string}]";

/// Options for both sides, and for the formatter alone.
const SETTINGS: &[(&str, &str)] = &[
    ("", ""),
    ("", ""),
    ("", "quote_policy: ALL"),
    ("escape: \\", "newline: LF"),
    ("escape: \\", "quote_policy: ALL"),
    ("delimiter: .\nquote: \"'\"", "newline: CR"),
    ("delimiter: 、\nquote: «", ""),
    ("quote: «", "quote_policy: ALL"),
    ("charset: UTF-16\nnull_string: (null)", ""),
];

fn round_trip(both: &str, own: &str, header: bool, columns: Vec<Values>) -> Vec<Values> {
    let parser = format!("columns: {COLUMNS}\nskip_header_lines: {}\n{both}", u8::from(header));
    let parser: CsvParser = from_yaml(&parser).unwrap();
    let schema = parser.schema(&mut iter::empty()).unwrap();
    let formatter: CsvFormatter =
        from_yaml(&format!("header_line: {header}\n{both}\n{own}")).unwrap();
    let printer = formatter.compile(&schema).unwrap();
    let mut file = printer.framing().head().unwrap();
    let numbers = 1..=columns[0].array().len() as u64;
    printer.print(&Page::new("test".into(), numbers, &schema, columns), &mut file).unwrap();

    let Parser::Text(parser) = parser.open(&schema).unwrap() else { unreachable!("CSV is text") };
    let text = parser.charset(&file).decode(&file);
    let text = PaddedBuf::from(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
    let head = parser.head(text.padded(), true).unwrap().unwrap();
    let records = text.padded().slice(head.len..text.len());
    head.layout.reader().parse(records, true).unwrap().columns
}

fn rows() -> impl Strategy<Value = Vec<Values>> {
    let text = || option::of("[a,.\"'\\\\ \r\n\0\u{feff}、。«©🍣]{0,6}|x{60,70}[,\"]");
    let row = (text(), any::<Option<i64>>(), any::<Option<f64>>(), text());
    prop::collection::vec(row, 1..20).prop_map(|rows| {
        vec![
            Values::String(rows.iter().map(|row| row.0.as_ref()).collect::<StringArray>()),
            Values::Long(rows.iter().map(|row| row.1).collect::<Int64Array>()),
            Values::Double(rows.iter().map(|row| row.2).collect::<Float64Array>()),
            Values::String(rows.iter().map(|row| row.3.as_ref()).collect::<StringArray>()),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn what_is_written_reads_back((both, own) in select(SETTINGS), header: bool, columns in rows()) {
        prop_assert_eq!(round_trip(both, own, header, columns.clone()), columns);
    }
}
