//! The password file, whose lines are `host:port:database:user:password`.

use std::{fs, path::Path};

/// The password on the first line that matches the host, port, database and user.
pub(crate) fn find(file: &Path, wanted: [&str; 4]) -> Option<String> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&fs::metadata(file).ok()?) & 0o077 != 0 {
        tracing::warn!(
            "ignoring {}, since others can use it; run `chmod 600` on it",
            file.display()
        );
        return None;
    }
    let text = fs::read(file).ok()?;
    String::from_utf8_lossy(&text).lines().find_map(|line| password(line, wanted))
}

fn password(line: &str, wanted: [&str; 4]) -> Option<String> {
    let mut rest = line;
    for wanted in wanted {
        rest = match (rest.strip_prefix("*:"), field(rest)) {
            (Some(rest), _) => rest,
            (None, (value, rest)) => rest.filter(|_| value == wanted)?,
        };
    }
    Some(field(rest).0)
}

/// The text up to a colon that no backslash escapes, and what follows the colon if there is one.
fn field(text: &str) -> (String, Option<&str>) {
    let (mut value, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next() {
        match next {
            ':' => return (value, Some(rest.as_str())),
            '\\' => value.push(rest.next().unwrap_or('\\')),
            _ => value.push(next),
        }
    }
    (value, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_matches_by_value_or_by_star() {
        let find = |line| password(line, ["::1", "5432", "shop", "app"]);
        assert_eq!(find(r"\:\:1:5432:shop:app:a\:b\\c:ignored").as_deref(), Some(r"a:b\c"));
        assert_eq!(find("*:*:*:app:*").as_deref(), Some("*"));
        for line in ["*:5433:*:*:x", "*:*:sho:*:x", r"\*:*:*:*:x", "#*:*:*:*:x", "*:*:*:app", ""] {
            assert_eq!(find(line), None, "{line}");
        }
    }
}
