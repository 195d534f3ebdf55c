use bulk_core::{
    Column, Schema, Type,
    convert::{Notation, TextReader, Texts},
    page::Page,
    reject::Faults,
};
use fastrand::Rng;

use super::parser::parse;

const ROWS: usize = 4;

/// The last row is null throughout.
fn table() -> (Schema, Page) {
    let columns = [
        ("n", Type::Long, ["-2", "2", "9007199254740993"]),
        ("x", Type::Double, ["-0.5", "2", "NaN"]),
        ("d", Type::Decimal(bulk_core::DecimalType::UNSTATED), ["-0.10", "0.1", "0.3"]),
        ("b", Type::Boolean, ["true", "false", "true"]),
        ("s", Type::String, ["ab", "\u{ff21}", "\u{1f600}"]),
        (
            "t",
            Type::Timestamp,
            ["1970-01-01 0:0:0.0 Z", "1970-01-01 0:0:0.000000001 Z", "9999-12-31 0:0:0.0 Z"],
        ),
        ("day", Type::Date, ["1969-12-31", "1970-01-01", "2024-02-29"]),
        ("j", Type::Json, ["1", "null", "{}"]),
    ];
    let schema: Schema = columns.iter().map(|&(name, ty, _)| Column::new(name, ty)).collect();
    let values = columns.map(|(_, ty, cells)| {
        let cells: Texts = cells.map(Some).into_iter().chain([None]).collect();
        TextReader::new(ty, &Notation::default()).unwrap().read(cells.iter(), &mut Vec::new())
    });
    (schema.clone(), Page::new("table".into(), 1..=ROWS as u64, &schema, values.into()))
}

/// A `1` for each row that passes, and a `.` for each that does not.
fn passes(source: &str, (schema, page): &(Schema, Page)) -> Result<String, String> {
    let bits = parse(source, schema)?.evaluate(page, schema, &mut Faults::default());
    Ok(bits.iter().map(|bit| if bit { '1' } else { '.' }).collect())
}

const TESTS: &[(&str, &str)] = &[
    ("n = 9007199254740992", "...."),
    ("n = 2.0", ".1.."),
    ("n != 2.5", "1111"),
    ("n > -2.5", "111."),
    ("n >= -1.5", ".11."),
    ("-2 >= n", "1..."),
    ("n < 1000000000000000000000000000000000000000000", "111."),
    ("x <= 2", "11.."),
    ("x <> 2", "1.11"),
    ("d = 0.1", ".1.."),
    ("d < 0.1000000000000000000000001", "11.."),
    ("d > -0.1", ".11."),
    ("b = false", ".1.."),
    ("b != TRUE", ".1.1"),
    ("s < '\u{ff21}'", "1.1."),
    ("'abc' START_WITH s", "1..."),
    ("\"s\" INCLUDE ''", "111."),
    ("s REGEXP '\\\\w'", "1..."),
    ("t > 0", ".11."),
    ("t = TIMESTAMP '1970-01-01 09:00:00.000000001 +09:00'", ".1.."),
    ("day = '2024-02-29'", "..1."),
    ("day >= '1969-12-31 00:00:01'", ".11."),
    ("day < TIMESTAMP 1", "11.."),
    ("j IS NULL", "...1"),
];

#[test]
fn each_type_compares_exactly() {
    let table = table();
    for (source, expected) in TESTS {
        assert_eq!(passes(source, &table).as_deref(), Ok(*expected), "{source}");
    }
}

#[test]
fn a_mistake_says_where_and_what_to_change() {
    let table = table();
    for (source, message) in [
        ("", "at character 1: expected a column, but found the end"),
        (
            "n = 1 and b = true",
            "at character 7: expected AND, OR or the end, but found `and`; keywords are upper case",
        ),
        ("(n = 1", "at character 7: expected AND, OR or `)`, but found the end"),
        ("n = NULL", "test for null with IS NULL"),
        ("n == 1", "but found `==`; write `=`"),
        ("n = x", "expected a number, true, false, or text in single quotes, but found `x`"),
        ("n = '1'", "\"n\" is a long column; compare it with a number, unquoted"),
        ("n = TIMESTAMP 1", "\"n\" is a long column, not a time"),
        ("b < true", "only equal or not"),
        ("j = '1'", "it can only be tested with IS NULL or IS NOT NULL"),
        ("dya IS NULL", "did you mean `day`?"),
        ("t > '2024-02-30'", "\"2024-02-30\" is not a time"),
        ("s = 'é", "at character 5: this quote is not closed on its line"),
        ("s REGEXP '\\d'", "unknown escape"),
        ("n + 1 = 2", "'+' has no meaning here"),
    ] {
        let error = passes(source, &table).unwrap_err();
        assert!(error.contains(message), "{source}: {error}");
    }
}

#[test]
fn nesting_is_limited_and_length_is_not() {
    let table = table();
    let nested =
        |depth| format!("{}n = 2{}", "NOT (b = true AND ".repeat(depth), ")".repeat(depth));
    assert!(passes(&nested(100), &table).is_ok());
    assert!(passes(&nested(10_000), &table).unwrap_err().contains("nest more than 100 deep"));
    let long = format!("{}{}n = 2", "n = -2 OR ".repeat(5000), "NOT ".repeat(50_000));
    assert_eq!(passes(&long, &table).as_deref(), Ok("11.."));
}

/// A random expression, and which rows pass it by plain logic on the table of tests.
fn any_expression(rng: &mut Rng, depth: u32) -> (String, Vec<bool>) {
    if depth == 0 || rng.u8(..4) == 0 {
        let (source, rows) = TESTS[rng.usize(..TESTS.len())];
        return (source.into(), rows.chars().map(|row| row == '1').collect());
    }
    let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| any_expression(rng, depth - 1));
    let (source, logic): (_, fn(bool, bool, bool) -> bool) = match rng.u8(..3) {
        0 => (format!("({a} OR {b} AND {c})"), |x, y, z| x || (y && z)),
        1 => (format!("(NOT {a} AND {b}\nOR {c})"), |x, y, z| (!x && y) || z),
        _ => (format!("NOT(({a} OR {b})AND {c})"), |x, y, z| !((x || y) && z)),
    };
    (source, (0..ROWS).map(|row| logic(x[row], y[row], z[row])).collect())
}

#[test]
fn expressions_follow_plain_logic_and_damaged_ones_never_panic() {
    const DAMAGE: &[&str] = &[
        "(",
        ")",
        "'",
        "\"",
        "\\",
        "-",
        ".",
        "9",
        " ",
        "é",
        "=",
        "<",
        " NOT ",
        " TIMESTAMP ",
        "\n",
    ];
    let (table, mut rng) = (table(), Rng::with_seed(1));
    for _ in 0..300 {
        let (mut source, rows) = any_expression(&mut rng, 2);
        let expected: String = rows.iter().map(|&row| if row { '1' } else { '.' }).collect();
        assert_eq!(passes(&source, &table), Ok(expected), "{source}");
        for _ in 0..6 {
            let from = source.floor_char_boundary(rng.usize(..=source.len()));
            let to = source.floor_char_boundary(from + rng.usize(..4));
            source.replace_range(from..to, DAMAGE[rng.usize(..DAMAGE.len())]);
            match passes(&source, &table) {
                Ok(rows) => assert_eq!(rows.len(), ROWS),
                Err(message) => assert!(message.starts_with("at character "), "{message}"),
            }
        }
    }
}
