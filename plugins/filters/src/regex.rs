//! Regular expressions as Java and Ruby read them.

use fancy_regex::{Regex, RegexBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Java,
    /// `^` and `$` match at every line, and the flag `m` lets `.` match a line break.
    Ruby,
}

/// Java's names for ASCII classes, as in `\p{Alpha}`.
const POSIX_CLASSES: [&str; 13] = [
    "Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank",
    "Cntrl", "XDigit", "Space",
];

pub fn compile(pattern: &str, dialect: Dialect) -> Result<Regex, String> {
    RegexBuilder::new(&translate(pattern, dialect))
        .multi_line(dialect == Dialect::Ruby)
        .build()
        .map_err(|error| format!("not a regular expression: {error}"))
}

/// Rewrites what means something else to the regex crates. Above all, `\d`, `\w` and `\s` would
/// match beyond ASCII.
fn translate(pattern: &str, dialect: Dialect) -> String {
    let mut out = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        if dialect == Dialect::Ruby
            && c == '('
            && let Some((flags, rest)) = inline_flags(chars.as_str())
        {
            out.extend(["(?", &flags.replace('m', "s")]);
            chars = rest.chars();
        } else if c == '\\' {
            chars = escape(chars.as_str(), dialect, &mut out).chars();
        } else {
            out.push(c);
        }
    }
    out
}

/// The flags in `?i-m)` or `?m:`, and the text after them.
fn inline_flags(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('?')?;
    Some(text.split_at(text.find(|c| !"imx-".contains(c))?))
}

/// Translates what follows a backslash, and returns the rest of the pattern.
fn escape<'a>(text: &'a str, dialect: Dialect, out: &mut String) -> &'a str {
    let mut chars = text.chars();
    let (letter, mut rest) = (chars.next(), chars.as_str());
    let mut class = |name: &str| {
        let negation = if letter.is_some_and(|c| c.is_ascii_uppercase()) { "^" } else { "" };
        out.extend(["[", negation, "[:", &name.to_ascii_lowercase(), ":]]"]);
    };
    match (letter, dialect) {
        (Some('d' | 'D'), _) => class("digit"),
        (Some('w' | 'W'), _) => class("word"),
        (Some('s' | 'S'), _) => class("space"),
        (Some('h' | 'H'), Dialect::Java) => class("blank"),
        (Some('p' | 'P'), Dialect::Java)
            if let Some((name, after)) = rest.strip_prefix('{').and_then(|s| s.split_once('}'))
                && POSIX_CLASSES.contains(&name) =>
        {
            class(name);
            rest = after;
        }
        (Some('Q'), Dialect::Java) => {
            let quoted;
            (quoted, rest) = rest.split_once("\\E").unwrap_or((rest, ""));
            out.push_str(&fancy_regex::escape(quoted));
        }
        (Some(c @ ('<' | '>')), _) => out.push(c),
        _ => out.extend(['\\'].into_iter().chain(letter)),
    }
    rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_dialect_keeps_its_meaning() {
        use Dialect::{Java, Ruby};
        for (pattern, dialect, text, expected) in [
            (r"^\d+$", Java, "12", true),
            (r"^\d+$", Java, "１２", false),
            (r"[\W\d]", Java, "é", true),
            (r"[^\w]", Java, "a_1", false),
            (r"\p{Punct}\p{L}", Java, "$é", true),
            (r"\Qa.b\E\\d", Java, r"a.b\d", true),
            (r"\Qa.b", Java, "axb", false),
            (r"\<a\>", Java, "a", false),
            (r"^b$", Java, "a\nb", false),
            (r"^b$", Ruby, "a\nb", true),
            (r"(?m)a.b", Ruby, "a\nb", true),
            (r"\A(?<x>\h)\k<x>(?!c)", Ruby, "ffd", true),
        ] {
            let found = compile(pattern, dialect).unwrap().is_match(text).unwrap();
            assert_eq!(found, expected, "{pattern} in {text:?}");
        }
    }
}
