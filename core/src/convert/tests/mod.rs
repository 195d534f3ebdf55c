//! Each fast path against a general one, and the table's rules by example.

mod cast;
mod read;
mod texts;
mod write;

use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::{DecimalType, Type, config, page::Values};

const UNSTATED: Type = Type::Decimal(DecimalType::UNSTATED);

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn decimal(precision: u8, scale: u8) -> Type {
    Type::Decimal(DecimalType { precision, scale, padded: true })
}

/// The notation of a column whose entry holds `options`.
fn notation(options: &str) -> Notation {
    let options: ColumnOptions = config::from_yaml(&format!("{{{options}}}")).unwrap();
    options.notation(&TimeOptions::default(), &TextOptions::default())
}

/// Reads `text` with digits after it, which a reader must not take for its own.
fn read(ty: Type, notation: &Notation, text: impl AsRef<[u8]>) -> Result<Values, String> {
    let cells: Texts = [Some(text.as_ref()), Some(b"12345678.9012345")].into_iter().collect();
    let mut faults = Vec::new();
    let values = TextReader::new(ty, notation).unwrap().read(cells.iter().take(1), &mut faults);
    outcome(values, faults)
}

/// The one value of a column, or the reason that it is bad.
fn outcome(values: Values, mut faults: BadValues) -> Result<Values, String> {
    match faults.pop() {
        None => Ok(values),
        Some((row, bad)) => {
            assert!(row == 0 && values.array().is_null(0) && faults.is_empty());
            Err(bad.reason)
        }
    }
}

/// The first value as text, or `(null)`.
fn print(values: &Values) -> String {
    let texts = TextWriter::new(values.ty(), &Notation::default()).write(values);
    String::from_utf8(texts.fill_nulls(b"(null)").get(0).unwrap().to_vec()).unwrap()
}

/// Checks a result against its text or, after a `!`, against some words of its reason.
#[track_caller]
fn check(result: Result<Values, String>, expected: &str, case: &str) {
    match (result, expected.strip_prefix('!')) {
        (Ok(values), _) => assert_eq!(print(&values), expected, "{case}"),
        (Err(reason), words) => {
            assert!(words.is_some_and(|words| reason.contains(words)), "{case}: {reason}");
        }
    }
}
