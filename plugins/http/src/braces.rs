//! Brace expansion: `a{1,2}` stands for `a1` and `a2`.

use std::str::Chars;

use crate::params::MAX_REQUESTS;

const MAX_DEPTH: usize = 32;

/// The texts that `pattern` stands for. Braces nest, and a backslash escapes `,`, `{` and `}`.
pub(crate) fn expand(pattern: &str) -> Result<Vec<String>, &'static str> {
    sequence(&mut pattern.chars(), 0).map(|(texts, _)| texts)
}

/// The texts up to the end of one alternative, and the character that ended it.
fn sequence(
    rest: &mut Chars<'_>,
    depth: usize,
) -> Result<(Vec<String>, Option<char>), &'static str> {
    let mut texts = vec![String::new()];
    while let Some(mut letter) = rest.next() {
        match letter {
            ',' | '}' if depth > 0 => return Ok((texts, Some(letter))),
            '{' => {
                let endings = alternatives(rest, depth + 1)?;
                check_count(texts.len().saturating_mul(endings.len()))?;
                let joined =
                    texts.iter().flat_map(|text| endings.iter().map(|it| text.clone() + it));
                texts = joined.collect();
                continue;
            }
            '\\' if rest.as_str().starts_with([',', '{', '}']) => {
                letter = rest.next().unwrap_or(letter)
            }
            _ => {}
        }
        texts.iter_mut().for_each(|text| text.push(letter));
    }
    Ok((texts, None))
}

fn alternatives(rest: &mut Chars<'_>, depth: usize) -> Result<Vec<String>, &'static str> {
    if depth > MAX_DEPTH {
        return Err("its braces are nested more than 32 deep");
    }
    let mut all = Vec::new();
    loop {
        let (texts, end) = sequence(rest, depth)?;
        all.extend(texts);
        check_count(all.len())?;
        if end.ok_or(r"a { has no }; write \{ for the character itself")? == '}' {
            return Ok(all);
        }
    }
}

fn check_count(count: usize) -> Result<(), &'static str> {
    if count > MAX_REQUESTS { Err("it stands for more than 100,000 values") } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_expand_as_in_a_shell_without_ranges() {
        for (pattern, texts) in [
            ("a,b}", "a,b}"),
            ("a{1,2}z", "a1z a2z"),
            ("{a,b}{1,2}", "a1 a2 b1 b2"),
            ("x{,a{1,2},東}", "x xa1 xa2 x東"),
            (r"{a\,b,\{c\}}\n", r"a,b\n {c}\n"),
            ("{1..3}", "1..3"),
        ] {
            assert_eq!(expand(pattern).unwrap().join(" "), texts);
        }
    }

    #[test]
    fn unclosed_deep_and_vast_patterns_are_refused() {
        for pattern in ["{a,b".into(), "{".repeat(100_000), "{0,1,2,3,4,5,6,7,8,9}".repeat(9)] {
            assert!(expand(&pattern).is_err());
        }
    }
}
