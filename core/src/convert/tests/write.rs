use arrow_array::{BooleanArray, Float64Array, Int64Array, StringArray};
use proptest::prelude::*;

use super::*;
use crate::{
    Column, Schema,
    convert::word::split_digits,
    page::{Decimals, Timestamp},
};

fn double_text(double: f64) -> String {
    let mut text = Vec::new();
    write_double(double, &mut text);
    String::from_utf8(text).unwrap()
}

/// Java's layout of the shortest digits, as the standard library finds them.
fn java_text(double: f64) -> String {
    if double == 0.0 || (1e-3..1e7).contains(&double.abs()) {
        return format!("{double:?}");
    }
    let text = format!("{double:E}");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}

fn doubles() -> impl Strategy<Value = f64> {
    let short = (any::<i64>(), 0..64u32, -22..8).prop_map(|(digits, shift, exponent)| {
        format!("{}e{exponent}", digits >> shift).parse().unwrap()
    });
    prop_oneof![
        short,
        any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |double| double.is_finite())
    ]
}

fn column<T: Strategy>(value: T) -> impl Strategy<Value = Vec<Option<T::Value>>> {
    prop::collection::vec(prop::option::weighted(0.8, value), 0..80)
}

fn any_values() -> impl Strategy<Value = Values> {
    let instants = (Timestamp::SECONDS, 0..1_000_000_000u32);
    let instants = instants.prop_map(|(seconds, nanos)| Timestamp::new(seconds, nanos).unwrap());
    let decimals = (prop::collection::vec((any::<i128>(), 1..128u32), 0..40), 0..=38u8);
    prop_oneof![
        column(any::<bool>()).prop_map(|values| Values::Boolean(BooleanArray::from(values))),
        column((any::<i64>(), 0..64u32).prop_map(|(long, shift)| long >> shift))
            .prop_map(|values| Values::Long(Int64Array::from(values))),
        column(doubles()).prop_map(|values| Values::Double(Float64Array::from(values))),
        column("(?s).{0,50}").prop_map(|values| Values::String(StringArray::from(values))),
        column(instants).prop_map(|values| Values::Timestamp(values.into_iter().collect())),
        column(-719_162..=2_932_896).prop_map(|days| Values::Date(days.into())),
        column(prop::collection::vec(any::<u8>(), 1..9))
            .prop_map(|bytes| Values::Binary(bytes.into_iter().collect())),
        decimals.prop_map(|(units, scale)| {
            let units =
                units.iter().map(|(units, shift)| (units >> shift) % 10_i128.pow(38)).collect();
            Values::Decimal(Decimals::new(
                DecimalType { precision: 38, scale, padded: true },
                units,
                None,
                None,
            ))
        }),
    ]
}

proptest! {
    #![proptest_config(seeded(10_000))]

    /// Where two spellings are equally near, either will do.
    #[test]
    fn doubles_print_their_shortest_digits_in_javas_layout(double in doubles()) {
        let (found, expected) = (double_text(double), java_text(double));
        prop_assert_eq!(found.parse(), Ok(double));
        let differences = found.bytes().zip(expected.bytes()).filter(|(a, b)| a != b).count();
        prop_assert!(found.len() == expected.len() && differences <= usize::from(found.len() > 16), "{found} {expected}");
    }

    #[test]
    fn longs_print_as_std_prints_them(long: i64, shift in 0..64u32) {
        let mut text = Vec::new();
        write_long(long >> shift, &mut text);
        prop_assert_eq!(text, (long >> shift).to_string().into_bytes());
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_is_written_reads_back(values in any_values()) {
        let (ty, notation, mut faults) = (values.ty(), Notation::default(), Vec::new());
        let writer = TextWriter::new(ty, &notation);
        let texts = writer.write(&values);
        prop_assert_eq!(&TextReader::new(ty, &notation).unwrap().read(texts.iter(), &mut faults), &values);
        let json = writer.write_json(&values).fill_nulls(b"null");
        prop_assert!(json.iter().all(|cell| serde_json::from_slice::<serde::de::IgnoredAny>(&cell.unwrap()).is_ok()));
        prop_assert_eq!(&JsonReader::new(ty, &notation).unwrap().read(json.iter(), &mut faults), &values);
        prop_assert_eq!(faults, []);
    }
}

#[test]
fn digits_split_rightly_on_both_sides_of_every_ten_thousand() {
    for number in (0..10_000).flat_map(|high| [high, high * 10_000, high * 10_000 + 9_999]) {
        let digits = split_digits(number).to_le_bytes().map(|digit| digit + b'0');
        assert_eq!(digits, format!("{number:08}").as_bytes());
    }
}

#[test]
fn doubles_switch_layout_where_java_does() {
    for text in [
        "0.0",
        "-0.0",
        "0.001",
        "9.9E-4",
        "9999999.999",
        "1.0E7",
        "1.0E15",
        "1.0E16",
        "2.0E23",
        "1.0E-5",
        "1.2345E-310",
        "NaN",
        "-Infinity",
    ] {
        assert_eq!(double_text(text.parse().unwrap()), text);
    }
}

#[test]
fn doubles_that_json_has_no_number_for_are_strings() {
    let values = Values::Double(vec![f64::NAN, 1.5, f64::NEG_INFINITY].into());
    let json = TextWriter::new(Type::Double, &Notation::default()).write_json(&values);
    assert_eq!(json.bytes(), br#""NaN"1.5"-Infinity""#);
}

#[test]
fn column_options_beat_the_defaults_and_must_name_a_column() {
    let columns = [("a", Type::Timestamp), ("b", Type::Timestamp), ("day", Type::Date)];
    let schema: Schema = columns.into_iter().map(|(name, ty)| Column::new(name, ty)).collect();
    let writers = |options| config::from_yaml::<PrintOptions>(options).unwrap().writers(&schema);
    let found = writers("{default_timezone: '-01:00', default_timestamp_format: '%R', column_options: {b: {timezone: UTC}}}").unwrap();
    let epoch = Values::Timestamp([Timestamp::new(0, 0)].into_iter().collect());
    assert_eq!(found[0].write(&epoch).bytes(), b"23:00");
    assert_eq!(found[1].write(&epoch).bytes(), b"00:00");
    assert_eq!(found[2].write(&Values::Date(vec![0].into())).bytes(), b"1970-01-01");
    let error = writers("{column_options: {days: {}}}").unwrap_err();
    assert!(error.message().contains("did you mean `day`"), "{error}");
}
