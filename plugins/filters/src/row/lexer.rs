//! Splits a `where` text into tokens.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, or the name of a column.
    Word,
    /// The name of a column, from double quotes.
    Name(String),
    /// From single quotes.
    Text(String),
    Number,
    /// A parenthesis, or a run of `=`, `!`, `<` and `>`.
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The token as it is written.
    pub text: &'a str,
    /// The offset of its first byte.
    pub at: usize,
}

/// What is wrong, and at which byte.
pub struct Mistake(pub usize, pub String);

/// The tokens of `source`, of which the last is [`Kind::End`].
pub fn tokens(source: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    loop {
        let at = source.len() - rest.len();
        let (kind, len) = first_token(rest).map_err(|why| Mistake(at, why))?;
        tokens.push(Token { kind, text: &rest[..len], at });
        if rest.is_empty() {
            return Ok(tokens);
        }
        rest = rest[len..].trim_start();
    }
}

fn first_token(text: &str) -> Result<(Kind, usize), String> {
    let run = |from: usize, belongs: fn(&u8) -> bool| {
        from + text.as_bytes()[from..].iter().take_while(|byte| belongs(byte)).count()
    };
    let digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    Ok(match text.chars().next() {
        None => (Kind::End, 0),
        Some('(' | ')') => (Kind::Symbol, 1),
        Some('=' | '!' | '<' | '>') => (Kind::Symbol, run(0, |byte| b"=!<>".contains(byte))),
        Some('\'') => quoted(text, '\'').map(|(content, len)| (Kind::Text(content), len))?,
        Some('"') => quoted(text, '"').map(|(content, len)| (Kind::Name(content), len))?,
        Some('A'..='Z' | 'a'..='z' | '_') => {
            (Kind::Word, run(0, |&byte| byte.is_ascii_alphanumeric() || byte == b'_'))
        }
        Some(c) if c.is_ascii_digit() || (c == '-' && digit_at(1)) => {
            let whole = run(1, u8::is_ascii_digit);
            let has_fraction = text[whole..].starts_with('.') && digit_at(whole + 1);
            (Kind::Number, if has_fraction { run(whole + 1, u8::is_ascii_digit) } else { whole })
        }
        Some(c) => {
            return Err(format!(
                "{c:?} has no meaning here; a column name that has it needs double quotes"
            ));
        }
    })
}

/// The content of the quotes that `text` starts with, and their length.
fn quoted(text: &str, quote: char) -> Result<(String, usize), String> {
    let mut content = String::new();
    let mut chars = text[1..].chars();
    loop {
        content.push(match chars.next() {
            None | Some('\n' | '\r') => return Err("this quote is not closed on its line".into()),
            Some(c) if c == quote => return Ok((content, text.len() - chars.as_str().len())),
            Some('\\') => match chars.next() {
                Some('b') => '\x08',
                Some('t') => '\t',
                Some('n') => '\n',
                Some('f') => '\x0c',
                Some('r') => '\r',
                Some(c @ ('"' | '\'' | '\\')) => c,
                _ => {
                    return Err("these quotes hold an unknown escape; a backslash is `\\\\`".into());
                }
            },
            Some(c) => c,
        });
    }
}
