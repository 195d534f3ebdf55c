use proptest::prelude::*;

use super::*;

#[track_caller]
fn reads(ty: Type, options: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        check(read(ty, &notation(options), text), expected, text);
    }
}

fn long(notation: &Notation, text: &str) -> Option<i64> {
    let Values::Long(longs) = read(Type::Long, notation, text).ok()? else { unreachable!() };
    longs.iter().next()?
}

fn double(notation: &Notation, text: &str) -> Option<u64> {
    let Values::Double(doubles) = read(Type::Double, notation, text).ok()? else { unreachable!() };
    doubles.iter().next()?.map(f64::to_bits)
}

fn grouped(digits: &str, separator: char) -> String {
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(&separator.to_string())
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn longs_read_as_std_reads_them(text in "[-+]?[0-9]{0,21}|[-+.:/ 0-9]{1,10}|-?922337203685477580[0-9]") {
        prop_assert_eq!(long(&Notation::default(), &text), text.parse().ok());
    }

    #[test]
    fn doubles_read_as_std_reads_them(
        text in r"-?[0-9]{0,4}\.?[0-9]{0,4}|[-+]?[0-9]{0,12}\.?[0-9]{0,14}(e-?[0-9]{1,3})?|[-+.,:/e0-9]{1,10}",
    ) {
        let expected = text.parse().ok().filter(|double: &f64| double.is_finite()).map(f64::to_bits);
        prop_assert_eq!(double(&Notation::default(), &text), expected);
    }

    #[test]
    fn separators_change_no_value(
        (sign, whole, fraction) in ("-?", "[1-9][0-9]{0,17}", "[0-9]{1,8}"),
        (group, point) in prop::sample::select(&[(',', '.'), ('.', ','), ('\u{202f}', ','), ('\'', '.')][..]),
    ) {
        let text = TextOptions { thousands_separator: Some(group), decimal_separator: Some(point), ..TextOptions::default() };
        let notation = Notation { text, ..Notation::default() };
        let plain = format!("{sign}{whole}.{fraction}");
        for digits in [grouped(&whole, group), whole.clone()] {
            prop_assert_eq!(long(&notation, &format!("{sign}{digits}")), format!("{sign}{whole}").parse().ok());
            let spelled = format!("{sign}{digits}{point}{fraction}");
            prop_assert_eq!(double(&notation, &spelled), plain.parse().ok().map(f64::to_bits));
            prop_assert_eq!(print(&read(UNSTATED, &notation, &spelled).unwrap()), &*plain);
        }
    }

    /// A space before a decimal takes it off the fast path and changes nothing else.
    #[test]
    fn groups_are_judged_alike_on_both_paths(text in "-?[0-9]{0,4}([.,][0-9]{2,4}){0,3}", comma: bool) {
        let text_options = TextOptions { thousands_separator: Some(if comma { ',' } else { '.' }), ..TextOptions::default() };
        let notation = Notation { text: text_options, ..Notation::default() };
        prop_assume!(!text.is_empty());
        prop_assert_eq!(read(UNSTATED, &notation, &text).ok(), read(UNSTATED, &notation, format!(" {text}")).ok());
    }

    #[test]
    fn booleans_are_twelve_words_in_any_case(text in "(?i-u)true|false|yes|no|on|off|[tfyn01TFeos\u{10}\u{11}\u{0} ]{1,3}") {
        let expected = match &*text.to_ascii_lowercase() {
            "true" | "t" | "yes" | "y" | "on" | "1" => Some("true"),
            "false" | "f" | "no" | "n" | "off" | "0" => Some("false"),
            _ => None,
        };
        let found = read(Type::Boolean, &Notation::default(), &text).ok().map(|values| print(&values));
        prop_assert_eq!(found.as_deref(), expected);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn no_bytes_make_a_reader_panic(text in prop::collection::vec(any::<u8>(), 0..24), digits in "[-+0-9.,e ]{0,48}") {
        let types = [Type::Boolean, Type::Long, Type::Double, UNSTATED, decimal(38, 38), Type::Json, Type::Binary];
        let notation = notation("thousands_separator: ' '");
        for ty in types {
            for text in [&text[..], digits.as_bytes()] {
                prop_assert!(read(ty, &notation, text).is_err_and(|reason| !reason.is_empty()) || str::from_utf8(text).is_ok());
            }
        }
    }
}

#[test]
fn a_long_is_only_a_sign_and_digits() {
    reads(
        Type::Long,
        "",
        &[
            ("007", "7"),
            ("-0", "0"),
            ("-１２３", "-123"),
            ("\u{2212}٤٢", "-42"),
            ("000000000000000000000000000000000000000000012", "12"),
            ("", "(null)"),
            ("6.0", "!whole number"),
            ("1e3", "!whole number"),
            (" 7", "!trim_if_not_quoted"),
            ("1,000", "!thousands_separator"),
            ("N/A", "!null_string"),
            ("9223372036854775808", "!range of a long"),
            ("1234567890123456789012345678901234567890123", "!range of a long"),
        ],
    );
}

#[test]
fn a_double_has_no_suffix_and_does_not_overflow() {
    reads(
        Type::Double,
        "",
        &[
            (" 2.25\t", "2.25"),
            ("-Infinity", "-Infinity"),
            ("NaN", "NaN"),
            ("1e-999", "0.0"),
            ("nan", "!not a number"),
            ("inf", "!not a number"),
            ("1d", "!not a number"),
            ("0x1p3", "!not a number"),
            ("1e999", "!range of a double"),
            ("1,5", "!decimal_separator"),
        ],
    );
}

#[test]
fn groups_of_thousands_are_checked() {
    reads(
        Type::Double,
        "thousands_separator: ','",
        &[
            ("12,34,567.5", "1234567.5"),
            ("1,5", "!groups"),
            ("0,125", "!groups"),
            (",125", "!groups"),
            ("1234,567", "!groups"),
            ("1,,234", "!groups"),
            ("1.234,567", "!groups"),
        ],
    );
    reads(
        Type::Double,
        "decimal_separator: ','",
        &[("1,5", "1.5"), ("1.500", "!thousands_separator")],
    );
    reads(Type::Long, "thousands_separator: ' '", &[("1\u{a0}234 567", "1234567")]);
}

#[test]
fn a_column_overrides_the_separators_of_its_parser() {
    let parser = config::from_yaml("{decimal_separator: ',', thousands_separator: '.'}").unwrap();
    let column: ColumnOptions = config::from_yaml("{decimal_separator: '.'}").unwrap();
    check(
        read(Type::Double, &column.notation(&TimeOptions::default(), &parser), "1.250"),
        "1.25",
        "",
    );
    assert!(
        config::from_yaml::<TextOptions>("{decimal_separator: ',', thousands_separator: ','}")
            .is_err()
    );
}

#[test]
fn a_decimal_keeps_every_digit_or_is_bad() {
    reads(
        UNSTATED,
        "",
        &[
            ("1.50", "1.50"),
            ("-.5", "-0.5"),
            ("1.5e3", "1500"),
            ("25e-3", "0.025"),
            ("99999999999999999999.999999999999999999", "99999999999999999999.999999999999999999"),
            ("1.0000000000000000000000000000000000000000000", "1.000000000000000000"),
            ("1.0000000000000000000000000000000000000000001", "!18 digits after"),
            ("100000000000000000000", "!20 digits before"),
            ("1e99999999999999999999", "!before"),
            ("NaN", "!not a number"),
        ],
    );
    reads(
        decimal(5, 2),
        "",
        &[("7", "7.00"), ("-999.990", "-999.99"), ("1000", "!before"), ("0.001", "!after")],
    );
    assert!(config::from_yaml::<ColumnOptions>("{precision: 2, scale: 3}").is_err());
}

#[test]
fn a_job_adds_its_own_boolean_words() {
    let words = "true_values: [ja, はい, ÉCRIT, N], false_values: [jo, いいえ]";
    let cases =
        [("JA", "true"), ("Jo", "false"), ("いいえ", "false"), ("écrit", "true"), ("n", "true")];
    reads(Type::Boolean, words, &cases);
    reads(Type::Boolean, words, &[("0", "false"), ("je", "!true_values"), ("ja ", "!spaces")]);
}

#[test]
fn a_date_ignores_the_zone_and_the_format_of_timestamps() {
    reads(Type::Date, "timezone: Asia/Tokyo", &[("2024-02-29", "2024-02-29"), ("2023-02-29", "!")]);
    reads(Type::Date, "format: '%d.%m.%Y'", &[("01.05.2024", "2024-05-01"), ("", "(null)")]);
}

#[test]
fn other_formats_are_tried_in_turn() {
    let notation =
        Notation { other_formats: vec!["%s".parse().unwrap()], ..notation("format: '%F'") };
    check(read(Type::Timestamp, &notation, "86400"), "1970-01-02 00:00:00.000000 +0000", "");
    check(read(Type::Timestamp, &notation, "soon"), "!none of the 2 formats", "");
}

#[test]
fn the_first_format_that_fits_wins_even_if_the_text_is_more_usual_for_a_later_one() {
    let other_formats = vec!["%Y/%m/%d".parse().unwrap()];
    let notation = Notation { other_formats, ..notation("format: '%Y/%d/ %m'") };
    check(read(Type::Date, &notation, "2024/01/02"), "2024-02-01", "");
    check(read(Type::Date, &notation, "2024/01/13"), "2024-01-13", "");
}

#[test]
fn json_and_binary_cells_are_checked() {
    reads(
        Type::Json,
        "",
        &[(" [1, 2e2] ", "[1,200.0]"), (" ", "(null)"), ("null", "null"), ("[2] x", "!JSON")],
    );
    reads(
        Type::Binary,
        "",
        &[("AP8=", "AP8="), ("AP8", "AP8="), ("", "(null)"), ("a b", "!base64")],
    );
}

#[test]
fn bytes_that_are_not_utf8_name_the_charset_in_every_type() {
    for ty in [Type::String, Type::Long, Type::Boolean, Type::Json, Type::Date, Type::Binary] {
        check(read(ty, &Notation::default(), b"\"caf\xe9\""), "!`charset`", ty.name());
    }
    let reader = TextReader::new(Type::String, &Notation::default()).unwrap();
    let (cells, mut faults) = (Texts::from_iter([Some(b"\xff")]), Vec::new());
    reader.with_charset_reason(|_| "try MS932".into()).read(cells.iter(), &mut faults);
    assert_eq!(faults[0].1.reason, "try MS932");
}

#[track_caller]
fn reads_json(reader: JsonReader, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let mut faults = Vec::new();
        let values = reader.read(Texts::from_iter([Some(text)]).iter(), &mut faults);
        check(outcome(values, faults), expected, text);
    }
}

#[test]
fn a_json_value_goes_by_its_content_value_or_text() {
    let reader = |ty, options| JsonReader::new(ty, &notation(options)).unwrap();
    let longs = [
        (r#""\u0037""#, "7"),
        ("1.0", "1"),
        ("1e3", "1000"),
        ("1.5", "!fraction"),
        ("true", "!number"),
    ];
    reads_json(reader(Type::Long, ""), &longs);
    reads_json(
        reader(Type::Long, "").casting(),
        &[("true", "1"), (r#""""#, "(null)"), ("[1]", "!number")],
    );
    reads_json(
        reader(Type::Double, "thousands_separator: '.'"),
        &[("1.250", "1.25"), (r#""1.250""#, "1250.0")],
    );
    reads_json(
        reader(Type::String, ""),
        &[
            ("1.50", "1.5"),
            ("null", "(null)"),
            (r#"{"a": [1]}"#, r#"{"a":[1]}"#),
            (r#""a\"\ud83d\ude00""#, "a\"😀"),
            (r#""\ud83d""#, "!surrogate"),
        ],
    );
    reads_json(reader(Type::Date, "format: '%Y/%m/%d'"), &[(r#""2024\/01\/02""#, "2024-01-02")]);
    let day = "format: '%Y%m%d'";
    reads_json(reader(Type::Timestamp, day), &[("19700102", "1970-01-02 00:00:00.000000 +0000")]);
    reads_json(
        reader(Type::Timestamp, day).casting(),
        &[("19700102", "1970-08-17 00:15:02.000000 +0000")],
    );
}
