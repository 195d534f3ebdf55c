//! Joda-Time patterns.
//!
//! They become `%` formats and not `java:` ones, because Joda reads numbers of any width.

pub fn to_strftime(pattern: &str) -> Result<String, String> {
    let mut format = String::new();
    let mut chars = pattern.chars().peekable();
    let mut quoted = false;
    while let Some(c) = chars.next() {
        if c == '\'' && chars.next_if_eq(&c).is_none() {
            quoted = !quoted;
        } else if c.is_ascii_alphabetic() && !quoted {
            let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&c)).count();
            format += &directive(c, count).ok_or_else(|| {
                let run = c.to_string().repeat(count.min(12));
                format!(
                    "`{run}` is not a supported Joda-Time pattern; if it is text, write `'{run}'`"
                )
            })?;
        } else {
            format.push(c);
        }
    }
    Ok(format)
}

fn directive(letter: char, count: usize) -> Option<String> {
    let plain = |directive: &str| Some(directive.to_owned());
    let number = match (letter, count) {
        ('M', 3) => return plain("%b"),
        ('M', 4..) => return plain("%B"),
        ('E', ..=3) => return plain("%a"),
        ('E', _) => return plain("%A"),
        ('a', _) => return plain("%p"),
        ('Z', 1) => return plain("%z"),
        ('Z', 2) => return plain("%:z"),
        ('z', ..=3) => return plain("%Z"),
        ('S' | 'n', _) => 'N',
        ('y' | 'Y', 2) => 'y',
        ('y' | 'Y', _) => 'Y',
        ('x', 2) => 'g',
        ('x', _) => 'G',
        ('C', _) => 'C',
        ('M', _) => 'm',
        ('w', _) => 'V',
        ('d', _) => 'd',
        ('D', _) => 'j',
        ('e', _) => 'u',
        ('H', _) => 'H',
        ('h', _) => 'I',
        ('m', _) => 'M',
        ('s', _) => 'S',
        _ => return None,
    };
    let is_usual = matches!((number, count), ('Y' | 'G', 4) | ('j', 3) | ('u', 1))
        || (count == 2 && !"Nju".contains(number));
    Some(if is_usual { format!("%{number}") } else { format!("%{count}{number}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_become_directives() {
        for (pattern, expected) in [
            ("yyyy-MM-dd HH:mm:ss.SSS Z", "%Y-%m-%d %H:%M:%S.%3N %z"),
            ("yyMMdd'T'HH.nnnnnnnnnZZ", "%y%m%dT%H.%9N%:z"),
            ("EEE, d MMMM h 'o''clock' a ''", "%a, %1d %B %1I o'clock %p '"),
            ("xxxx-'W'ww-e DDD", "%G-W%V-%u %j"),
        ] {
            assert_eq!(to_strftime(pattern).as_deref(), Ok(expected));
        }
        assert!(to_strftime("yyyy-MM-ddTHH").unwrap_err().contains("write `'T'`"));
    }
}
