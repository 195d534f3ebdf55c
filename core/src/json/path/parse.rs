//! Reads the text of a JSONPath.

use super::{
    JsonPath, Predicate, Step,
    predicate::{Operand, Operator, Test},
};
use crate::json::{Scanner, string::decode, write_string};

/// How deep the tests in a path may nest.
const MAX_NESTING: usize = 32;

const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("in", Operator::In),
    ("nin", Operator::NotIn),
];

/// What should have come next.
type Parsed<T> = Result<T, &'static str>;

pub(super) fn path(text: &str) -> Result<JsonPath, String> {
    let text = text.trim();
    let rooted = match text.strip_prefix('$') {
        Some(steps) => steps.to_owned(),
        None => format!(".{text}"),
    };
    let mut parser = Parser { rest: &rooted, nesting: 0 };
    let path = parser.steps().and_then(|path| match parser.rest {
        "" => Ok(path),
        _ => Err("`.`, `[` or the end"),
    });
    path.map_err(|expected| match parser.rest {
        "" => format!("not a JSONPath: expected {expected} at its end"),
        rest => format!("not a JSONPath: expected {expected} at {rest:?}"),
    })
}

struct Parser<'a> {
    rest: &'a str,
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Like `eat`, with any spaces before the token.
    fn token(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.eat(token)
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(stop).unwrap_or(self.rest.len()));
        taken
    }

    fn list<T>(&mut self, by: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.token(by) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn steps(&mut self) -> Parsed<JsonPath> {
        let mut steps = Vec::new();
        while steps.last() != Some(&Step::Length) {
            let descends = self.eat("..");
            steps.extend(descends.then_some(Step::Descend));
            let dotted = descends || self.eat(".");
            if self.eat("[") {
                steps.push(self.bracketed()?);
                self.token("]").then_some(()).ok_or("`]`")?;
            } else if dotted {
                steps.push(self.named()?);
            } else {
                break;
            }
        }
        Ok(JsonPath(steps))
    }

    fn named(&mut self) -> Parsed<Step> {
        if self.eat("length()") || self.eat("size()") {
            return Ok(Step::Length);
        }
        let stops = if self.nesting > 0 { ".[ \t\n)]=!<>&|" } else { ".[" };
        match self.take_until(|character| stops.contains(character)) {
            "" => Err("a member name"),
            "*" => Ok(Step::All),
            name if name.ends_with("()") => Err("no function but `length()`"),
            name => Ok(Step::Member(name.into())),
        }
    }

    fn bracketed(&mut self) -> Parsed<Step> {
        if self.token("*") {
            return Ok(Step::All);
        }
        if self.token("?") {
            return Ok(Step::Filter(Predicate(self.any()?)));
        }
        if self.rest.starts_with(['\'', '"']) {
            let mut names = self.list(",", Self::quoted)?;
            return Ok(if names.len() == 1 {
                Step::Member(names.remove(0))
            } else {
                Step::Members(names)
            });
        }
        let first = self.integer();
        if self.token(":") {
            return Ok(Step::Slice(first.ok(), self.integer().ok()));
        }
        let first = first.map_err(|_| "an index, a quoted name, `*` or `?(`")?;
        if !self.token(",") {
            return Ok(Step::Index(first));
        }
        Ok(Step::Indexes([vec![first], self.list(",", Self::integer)?].concat()))
    }

    fn integer(&mut self) -> Parsed<i64> {
        let start = self.rest.trim_start();
        self.rest = start;
        let digits = self.take_until(|character| !matches!(character, '0'..='9' | '-'));
        digits.parse().map_err(|_| {
            self.rest = start;
            "an index"
        })
    }

    fn quoted(&mut self) -> Parsed<String> {
        let quote = ["'", "\""].into_iter().find(|quote| self.token(quote)).ok_or("a quote")?;
        let mut content = String::new();
        loop {
            content += self.take_until(|character| character == '\\' || quote.contains(character));
            if self.eat(quote) {
                return Ok(content);
            } else if self.eat("\\'") {
                content.push('\'');
            } else if self.rest.is_empty() {
                return Err("a closing quote");
            } else {
                let (character, len) = decode(self.rest.as_bytes());
                content.push(character.map_err(|_| "a whole character")?);
                self.rest = &self.rest[len..];
            }
        }
    }

    fn any(&mut self) -> Parsed<Test> {
        self.list("||", |parser| parser.list("&&", Self::test).map(Test::All)).map(Test::Any)
    }

    fn test(&mut self) -> Parsed<Test> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err("tests that nest less deeply");
        }
        let test = if self.token("!") {
            Test::Not(self.test()?.into())
        } else if self.token("(") {
            let test = self.any()?;
            self.token(")").then_some(test).ok_or("`)`, or one of == != < <= > >= in nin && ||")?
        } else {
            let left = self.operand()?;
            match OPERATORS.into_iter().find(|(token, _)| self.token(token)) {
                Some((_, operator)) => Test::Compare(left, operator, self.operand()?),
                None if matches!(left, Operand::Literal(_)) => return Err("a comparison"),
                None => Test::Exists(left),
            }
        };
        self.nesting -= 1;
        Ok(test)
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.token("@") {
            self.steps().map(Operand::Current)
        } else if self.token("$") {
            self.steps().map(Operand::Root)
        } else if self.token("[") {
            let elements = self.list(",", Self::scalar)?.join(&b',');
            self.token("]").then_some(()).ok_or("`]`")?;
            Ok(Operand::Literal([b"[", &elements[..], b"]"].concat()))
        } else {
            self.scalar().map(Operand::Literal)
        }
    }

    fn scalar(&mut self) -> Parsed<Vec<u8>> {
        self.rest = self.rest.trim_start();
        let mut json = Vec::new();
        if self.rest.starts_with(['\'', '"']) {
            write_string(self.quoted()?.as_bytes(), &mut json);
        } else {
            let end = Scanner::new(self.rest.as_bytes()).value(0).map_err(|_| "a value")?;
            json.extend_from_slice(&self.rest.as_bytes()[..end]);
            self.rest = &self.rest[end..];
        }
        Ok(json)
    }
}
