//! Escapes in JSON strings, both ways.

use super::find_special;

/// Appends `text` as a JSON string, in quotes.
pub fn write_string(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    escape(text, out);
    out.push(b'"');
}

/// Appends `text` with its quotes, backslashes and control characters escaped.
pub(crate) fn escape(text: &[u8], out: &mut Vec<u8>) {
    let mut from = 0;
    while let Some(at) = find_special(text, from) {
        out.extend_from_slice(&text[from..at]);
        match text[at] {
            byte @ (b'"' | b'\\') => out.extend_from_slice(&[b'\\', byte]),
            0x08 => out.extend_from_slice(b"\\b"),
            0x0c => out.extend_from_slice(b"\\f"),
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'\t' => out.extend_from_slice(b"\\t"),
            control => write_unit(control.into(), out),
        }
        from = at + 1;
    }
    out.extend_from_slice(&text[from..]);
}

/// Appends the `\u` escape of a UTF-16 unit.
pub(super) fn write_unit(unit: u16, out: &mut Vec<u8>) {
    out.extend_from_slice(b"\\u");
    out.extend([12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 15)]));
}

/// The length of the escape that `text` starts with, if it is one that JSON has.
#[inline]
pub fn escape_len(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => Some(2),
        _ => unit(text).map(|_| 6),
    }
}

/// The UTF-16 unit of the `\u` escape that `text` starts with.
fn unit(text: &[u8]) -> Option<u16> {
    let digits: &[u8; 4] = text.strip_prefix(b"\\u")?.first_chunk()?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// The character of the escape that `text` starts with, or else half of a surrogate pair, and the
/// length of the escape. A backslash that starts no escape stands for itself.
pub(super) fn decode(text: &[u8]) -> (Result<char, u16>, usize) {
    let simple = match text.get(1) {
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte,
        Some(b'b') => 0x08,
        Some(b'f') => 0x0c,
        Some(b'n') => b'\n',
        Some(b'r') => b'\r',
        Some(b't') => b'\t',
        _ => {
            let Some(first) = unit(text) else { return (Ok('\\'), 1) };
            if let Some(character) = char::from_u32(first.into()) {
                return (Ok(character), 6);
            }
            return match char::decode_utf16([first].into_iter().chain(unit(&text[6..]))).next() {
                Some(Ok(character)) => (Ok(character), 12),
                _ => (Err(first), 6),
            };
        }
    };
    (Ok(simple.into()), 2)
}

/// Appends what stands between a string's quotes, with its escapes resolved. Returns false if one
/// is half of a surrogate pair, which is no character.
#[must_use]
pub(crate) fn unescape(mut content: &[u8], out: &mut Vec<u8>) -> bool {
    loop {
        // Escapes come in runs where a writer spells all that is not ASCII with them.
        let next =
            if content.first() == Some(&b'\\') { Some(0) } else { memchr::memchr(b'\\', content) };
        let Some(at) = next else { break };
        out.extend_from_slice(&content[..at]);
        let (Ok(character), len) = decode(&content[at..]) else { return false };
        out.extend(character.encode_utf8(&mut [0; 4]).bytes());
        content = &content[at + len..];
    }
    out.extend_from_slice(content);
    true
}
