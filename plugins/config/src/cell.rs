//! A cell of YAML as JSON text, from which the conversion table reads any type.

use bulk_core::{Type, config::Node, json};

/// The JSON for a cell of a column of type `ty`, or `None` if it is null.
pub(crate) fn to_json(cell: &Node, ty: Type) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    match (ty, cell.text()) {
        _ if is_null(cell) => return None,
        // These types are spelled as text, so `0123` and `1.10` stay as they were typed.
        (Type::String | Type::Timestamp | Type::Date | Type::Binary, Some(text)) => {
            json::write_string(text.as_bytes(), &mut out);
        }
        _ => write(cell, &mut out),
    }
    Some(out)
}

fn is_null(node: &Node) -> bool {
    node.is_null() || !node.is_quoted() && matches!(node.text(), Some("Null" | "NULL"))
}

fn write(node: &Node, out: &mut Vec<u8>) {
    if let Some(items) = node.items() {
        write_each(items, *b"[]", out, write);
    } else if let Some(entries) = node.entries() {
        write_each(entries, *b"{}", out, |(key, value), out| {
            json::write_string(key.key().as_bytes(), out);
            out.push(b':');
            write(value, out);
        });
    } else {
        write_scalar(node, out);
    }
}

fn write_each<T>(items: &[T], ends: [u8; 2], out: &mut Vec<u8>, write: fn(&T, &mut Vec<u8>)) {
    out.push(ends[0]);
    for (at, item) in items.iter().enumerate() {
        out.extend((at > 0).then_some(b','));
        write(item, out);
    }
    out.push(ends[1]);
}

fn write_scalar(node: &Node, out: &mut Vec<u8>) {
    let (text, typed) = (node.key(), node.to_json());
    let mut exact = Vec::new();
    match text.trim_start_matches('+').to_ascii_lowercase().as_str() {
        _ if node.is_quoted() => json::write_string(text.as_bytes(), out),
        _ if is_null(node) => out.extend(b"null"),
        // What is JSON already keeps all of its digits.
        _ if json::compact(text.as_bytes(), &mut exact).is_ok() => out.extend(exact),
        ".inf" => out.extend(b"\"Infinity\""),
        "-.inf" => out.extend(b"\"-Infinity\""),
        ".nan" => out.extend(b"\"NaN\""),
        _ if typed.is_null() => json::write_string(text.as_bytes(), out),
        _ => out.extend(typed.to_string().bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_keep_their_exact_value() {
        for (yaml, ty, expected) in [
            ("0123", Type::String, Some(r#""0123""#)),
            ("1.10", Type::String, Some(r#""1.10""#)),
            ("NULL", Type::String, None),
            ("'null'", Type::String, Some(r#""null""#)),
            ("0x1F", Type::Long, Some("31")),
            ("-.inf", Type::Double, Some(r#""-Infinity""#)),
            ("'[1]'", Type::Json, Some(r#""[1]""#)),
            (
                "{b: [True, ~, x], a: 123456789012345678901234567890}",
                Type::Json,
                Some(r#"{"b":[true,null,"x"],"a":123456789012345678901234567890}"#),
            ),
        ] {
            let json = to_json(&Node::parse("cell", yaml).unwrap(), ty);
            assert_eq!(json.as_deref(), expected.map(str::as_bytes), "{yaml}");
        }
    }
}
