use Type::{Binary, Boolean, Date, Double, Json, Long, String as Text, Timestamp};

use super::*;

/// Each case is a value, its exact result, and its result with `exact: false`, where `=` is the same.
#[track_caller]
fn casts_in(notation: &Notation, from: Type, to: Type, cases: &[(&str, &str, &str)]) {
    for &(text, exact, inexact) in cases {
        let values = read(from, &Notation::default(), text).unwrap();
        for (is_exact, expected) in
            [(true, exact), (false, if inexact == "=" { exact } else { inexact })]
        {
            let (cast, mut faults) =
                (Cast::new(from, to, notation).unwrap().exact(is_exact), Vec::new());
            let values = cast.apply(&values, &mut faults);
            assert_eq!(values.ty(), to);
            check(outcome(values, faults), expected, text);
        }
    }
}

#[track_caller]
fn casts(from: Type, to: Type, cases: &[(&str, &str, &str)]) {
    casts_in(&notation(""), from, to, cases);
}

#[test]
fn a_number_keeps_its_value_unless_told_otherwise() {
    casts(
        Double,
        Long,
        &[
            ("-40", "-40", "="),
            ("1152921504606846976", "1152921504606846976", "="),
            ("-1.9", "!fraction", "-1"),
            ("9223372036854775808", "!range", "9223372036854775807"),
            ("NaN", "!range", "0"),
        ],
    );
    casts(
        Long,
        Double,
        &[
            ("1152921504606846976", "1.152921504606847E18", "="),
            ("9007199254740993", "!more digits", "9.007199254740992E15"),
            ("9223372036854775807", "!more digits", "9.223372036854776E18"),
        ],
    );
    casts(
        Double,
        decimal(4, 2),
        &[("0.1", "0.10", "="), ("-1.005", "!after", "-1.01"), ("99.999", "!after", "!before")],
    );
    casts(Double, UNSTATED, &[("1e7", "10000000.0", "="), ("Infinity", "!finite", "=")]);
    casts(
        UNSTATED,
        Double,
        &[("0.10", "0.1", "="), ("0.123456789012345678", "!more digits", "0.12345678901234568")],
    );
    casts(UNSTATED, Long, &[("12.00", "12", "="), ("-12.5", "!fraction", "-12")]);
    casts(UNSTATED, decimal(3, 1), &[("1.50", "1.5", "="), ("1.25", "!after", "1.3")]);
    casts(Text, Long, &[("1.9", "!whole", "1"), ("x", "!number", "=")]);
}

#[test]
fn booleans_are_one_and_zero() {
    casts(Boolean, Double, &[("true", "1.0", "=")]);
    casts(Long, Boolean, &[("0", "false", "="), ("2", "!neither", "=")]);
}

#[test]
fn a_time_is_a_count_since_1970() {
    let late = "1969-12-31 23:59:59.5 +0000";
    casts(Timestamp, Long, &[(late, "!fraction", "-1")]);
    casts(
        Timestamp,
        Double,
        &[(late, "-0.5", "="), ("2023-11-14 22:13:20.123456 +0000", "1.700000000123456E9", "=")],
    );
    casts(
        Double,
        Timestamp,
        &[("1700000000.1", "2023-11-14 22:13:20.100000 +0000", "="), ("1e12", "!years", "=")],
    );
    let millis = Notation { unit: EpochUnit::Milli, ..Notation::default() };
    casts_in(&millis, Timestamp, Long, &[(late, "-500", "=")]);
    casts_in(
        &millis,
        Long,
        Timestamp,
        &[("253402300799999", "9999-12-31 23:59:59.999000 +0000", "=")],
    );
}

#[test]
fn a_date_is_its_midnight_in_the_zone() {
    let tokyo = notation("timezone: Asia/Tokyo");
    casts_in(
        &tokyo,
        Date,
        Timestamp,
        &[("2024-01-02", "2024-01-01 15:00:00.000000 +0000", "="), ("0001-01-01", "!years", "=")],
    );
    casts_in(
        &tokyo,
        Timestamp,
        Date,
        &[
            ("2024-01-01 15:00:00.0 +0000", "2024-01-02", "="),
            ("2024-01-01 16:00:00.0 +0000", "!time of day", "2024-01-02"),
        ],
    );
    casts_in(&tokyo, Date, Text, &[("2024-01-02", "2024-01-02", "=")]);
}

#[test]
fn text_and_json_take_every_type() {
    casts(
        Json,
        Text,
        &[(r#""a\nb""#, "a\nb", "="), ("null", "null", "="), ("[1.50]", "[1.5]", "=")],
    );
    casts(Json, Long, &[("true", "1", "="), ("null", "(null)", "="), ("2.5", "!fraction", "2")]);
    casts(Text, Json, &[("[ 1 ]", "[1]", "="), ("x", "!JSON", "=")]);
    casts(
        Timestamp,
        Text,
        &[("1970-01-01 00:00:00.5 +0000", "1970-01-01 00:00:00.500000000 +0000", "=")],
    );
    casts(Date, Json, &[("2024-01-02", "\"2024-01-02\"", "=")]);
    casts(UNSTATED, Json, &[("1.50", "1.5", "=")]);
    casts(Binary, Text, &[("AP8=", "AP8=", "=")]);
}

#[test]
fn every_pair_is_refused_at_once_or_keeps_nulls() {
    let types = [Boolean, Long, Double, Text, Timestamp, Json, UNSTATED, Date, Binary];
    let mut refused = 0;
    for (from, to) in types.into_iter().flat_map(|from| types.map(|to| (from, to))) {
        let Ok(cast) = Cast::new(from, to, &Notation::default()) else {
            refused += 1;
            continue;
        };
        let mut faults = Vec::new();
        let values = cast.apply(&Values::null(from, 3), &mut faults);
        assert_eq!((values.ty(), values.array().null_count(), faults.len()), (to, 3, 0));
    }
    assert_eq!(refused, 16);
}
