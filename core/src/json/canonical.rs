//! The one spelling of a JSON value: no whitespace, the fewest escapes, and numbers as Embulk
//! prints them. Members keep their order, and repeated names stay.

use super::{
    Problem, Scanner, SyntaxError, escape, find_special,
    string::{decode, write_unit},
};
use crate::convert::{Exact, write_double};

/// Checks that `text` is one JSON value, and appends its canonical spelling.
pub fn compact(text: &[u8], out: &mut Vec<u8>) -> Result<(), SyntaxError> {
    if let Err(error) = simdutf8::compat::from_utf8(text) {
        return Err(SyntaxError { at: error.valid_up_to(), problem: Problem::NotUtf8 });
    }
    let scanner = Scanner::new(text);
    let end = scanner.space(scanner.value(scanner.space(0))?);
    if end < text.len() {
        return Err(scanner.expected(end, "nothing after the value"));
    }
    write_canonical(text, out);
    Ok(())
}

/// Appends the canonical spelling of a value that has been checked.
pub(crate) fn write_canonical(text: &[u8], out: &mut Vec<u8>) {
    let scanner = Scanner::new(text);
    // `text[kept..at]` is canonical as it stands, and is copied in one piece when something is not.
    let (mut kept, mut at, mut in_string) = (0, 0, false);
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        let mut flush = |out: &mut Vec<u8>, end| {
            out.extend_from_slice(&text[kept..start]);
            kept = end;
        };
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => {
                let (decoded, len) = decode(&text[start..]);
                at = start + len;
                flush(out, at);
                match decoded {
                    Ok(character) => escape(character.encode_utf8(&mut [0; 4]).as_bytes(), out),
                    Err(half) => write_unit(half, out),
                }
            }
            _ if in_string => {
                flush(out, at);
                escape(&[byte], out);
            }
            b' ' | b'\n' | b'\r' | b'\t' => {
                at = scanner.space(at);
                flush(out, at);
            }
            b'0'..=b'9' | b'-' => {
                at = scanner.value(start).unwrap_or(at);
                match &text[start..at] {
                    b"-0" => flush(out, start + 1),
                    number => {
                        if let Some(double) = as_double(number) {
                            flush(out, at);
                            write_double(double, out);
                        }
                    }
                }
            }
            _ => {}
        }
        if in_string {
            at = find_special(text, at).unwrap_or(text.len());
        }
    }
    out.extend_from_slice(&text[kept..]);
}

/// The double that prints as the same number, unless `number` is an integer or there is none.
fn as_double(number: &[u8]) -> Option<f64> {
    if number.iter().all(|&byte| byte.is_ascii_digit() || byte == b'-') {
        return None;
    }
    let double: f64 = fast_float2::parse(number).ok()?;
    let few_digits = number.len() <= f64::DIGITS as usize && double.is_normal();
    (few_digits || Exact::parse(number)?.equals(Exact::shortest(double)?)).then_some(double)
}
