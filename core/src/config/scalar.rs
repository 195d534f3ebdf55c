//! The numbers and booleans that a scalar's text can spell.

use serde_json::Value;

/// A whole number as YAML 1.1 spells it: `1_000`, `0x1F`, `0b11`, or `010` in octal.
pub(super) fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (&unsigned[2..], 16),
        [b'0', b'b', ..] => (&unsigned[2..], 2),
        [b'0', rest @ ..] if rest.iter().all(|digit| (b'0'..b'8').contains(digit)) => (unsigned, 8),
        _ => (unsigned, 10),
    };
    if !digits.starts_with(|c: char| c.is_ascii_hexdigit()) {
        return None;
    }
    let number = i128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    Some(if text.starts_with('-') { -number } else { number })
}

/// A finite number: `1.10`, `.5`, `1e3`.
pub(super) fn float(text: &str) -> Option<f64> {
    let numeric = |c: char| c.is_ascii_digit() || "+-.".contains(c);
    let number: f64 = text.starts_with(numeric).then(|| text.replace('_', "").parse().ok())??;
    number.is_finite().then_some(number)
}

/// A boolean in any of its spellings.
pub(super) fn boolean(text: &str) -> Option<bool> {
    let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let truth = among(["true", "yes", "on"]);
    (truth || among(["false", "no", "off"])).then_some(truth)
}

/// The value of a scalar without quotes. What would lose digits as a number stays text.
pub(super) fn typed(text: &str) -> Value {
    let unsigned = text.trim_start_matches(['-', '+']);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..]) => text.into(),
        _ if unsigned.contains(['.', 'e', 'E']) && !unsigned.starts_with("0x") => {
            float(text).map_or_else(|| text.into(), Value::from)
        }
        _ => integer(text)
            .and_then(serde_json::Number::from_i128)
            .map_or_else(|| text.into(), Value::Number),
    }
}
