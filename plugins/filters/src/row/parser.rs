//! Compiles a `where` text.
//!
//! ```text
//! any  = all {"OR" all}
//! all  = term {"AND" term}
//! term = {"NOT"} ("(" any ")" | test)
//! test = column "IS" ["NOT"] "NULL" | column operator literal | literal operator column
//! ```

use bulk_core::{
    Schema, Type,
    padded::PaddedBuf,
    time::{DefaultDate, TimeParser, Zone},
};

use super::{
    comparison::{Comparison, Literal, Operator},
    lexer::{self, Kind, Mistake, Token},
    predicate::{Check, Predicate},
};
use crate::names;

/// How deep parentheses may nest.
const MAX_DEPTH: usize = 100;

const KEYWORDS: [&str; 10] =
    ["AND", "OR", "NOT", "IS", "NULL", "TIMESTAMP", "START_WITH", "END_WITH", "INCLUDE", "REGEXP"];

/// The formats of a time in quotes. Each may be followed by a zone, and is otherwise in UTC.
const TIME_FORMATS: [&str; 3] = ["%F %T.%N", "%F %T", "%F"];

pub fn parse(source: &str, schema: &Schema) -> Result<Predicate, String> {
    let parsed = lexer::tokens(source).and_then(|tokens| {
        let mut parser = Parser { tokens: &tokens, schema, time_parsers: Vec::new() };
        let predicate = parser.any(0)?;
        match parser.tokens[0].kind {
            Kind::End => Ok(predicate),
            _ => Err(parser.expected("AND, OR or the end")),
        }
    });
    parsed.map_err(|Mistake(at, why)| {
        format!("at character {}: {why}", source[..at].chars().count() + 1)
    })
}

struct Parser<'a> {
    /// What is left, down to [`Kind::End`].
    tokens: &'a [Token<'a>],
    schema: &'a Schema,
    /// Built when a time is first met.
    time_parsers: Vec<TimeParser>,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Result<Predicate, Mistake> {
        self.joined("OR", Predicate::Any, |parser| {
            parser.joined("AND", Predicate::All, |parser| parser.term(depth))
        })
    }

    fn joined(
        &mut self,
        keyword: &str,
        join: fn(Vec<Predicate>) -> Predicate,
        part: impl Fn(&mut Self) -> Result<Predicate, Mistake>,
    ) -> Result<Predicate, Mistake> {
        let mut parts = vec![part(self)?];
        while self.take(keyword) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn term(&mut self, depth: usize) -> Result<Predicate, Mistake> {
        let mut negated = false;
        while self.take("NOT") {
            negated = !negated;
        }
        let at = self.tokens[0].at;
        let term = if !self.take("(") {
            self.test()?
        } else if depth == MAX_DEPTH {
            return Err(Mistake(at, format!("parentheses nest more than {MAX_DEPTH} deep")));
        } else {
            let inner = self.any(depth + 1)?;
            self.take(")").then_some(inner).ok_or_else(|| self.expected("AND, OR or `)`"))?
        };
        Ok(if negated { term.negated() } else { term })
    }

    fn test(&mut self) -> Result<Predicate, Mistake> {
        let at = self.tokens[0].at;
        let (position, operator, literal, mirrored) = if let Some(literal) = self.literal()? {
            let operator = self.operator()?;
            (self.column()?, operator, literal, true)
        } else {
            let position = self.column()?;
            if self.take("IS") {
                return self.null_test(position);
            }
            let operator = self.operator()?;
            let wanted = "a number, true, false, or text in single quotes";
            (position, operator, self.literal()?.ok_or_else(|| self.expected(wanted))?, false)
        };
        let column = &self.schema[position];
        let literal = match (literal, column.ty) {
            ((Literal::Text(text), _), Type::Timestamp | Type::Date) => self.instant(&text, at)?,
            ((literal, _), Type::Timestamp | Type::Date) | ((literal, false), _) => literal,
            ((_, true), ty) => {
                return Err(Mistake(at, format!("{:?} is a {ty} column, not a time", column.name)));
            }
        };
        let comparison = Comparison { column, position, operator, literal, mirrored };
        comparison.compile().map_err(|why| Mistake(at, why))
    }

    fn null_test(&mut self, position: usize) -> Result<Predicate, Mistake> {
        let is_there = Predicate::Column(position, Check::IsThere);
        let test = if self.take("NOT") { is_there } else { is_there.negated() };
        self.take("NULL").then_some(test).ok_or_else(|| self.expected("NULL"))
    }

    fn column(&mut self) -> Result<usize, Mistake> {
        let Token { kind, text, at } = &self.tokens[0];
        let name = match kind {
            Kind::Name(name) => name.as_str(),
            Kind::Word if !KEYWORDS.contains(text) => text,
            _ => return Err(self.expected("a column")),
        };
        let Some(position) = self.schema.position(name) else {
            let why = names::no_such_column(self.schema, name);
            return Err(Mistake(*at, why + advice(text)));
        };
        self.advance();
        Ok(position)
    }

    fn operator(&mut self) -> Result<Operator, Mistake> {
        let known = "=, !=, <, <=, >, >=, IS, START_WITH, END_WITH, INCLUDE or REGEXP";
        let operator = Operator::named(self.tokens[0].text).ok_or_else(|| self.expected(known))?;
        self.advance();
        Ok(operator)
    }

    /// A literal, if one is next, and whether it has the keyword `TIMESTAMP`.
    fn literal(&mut self) -> Result<Option<(Literal, bool)>, Mistake> {
        let is_time = self.take("TIMESTAMP");
        let literal = match (&self.tokens[0].kind, self.tokens[0].text) {
            (Kind::Number, digits) => Literal::Number(digits.into()),
            (Kind::Text(text), _) => Literal::Text(text.clone()),
            _ if is_time => return Err(self.expected("a time in single quotes, or seconds")),
            (_, "true" | "TRUE") => Literal::Boolean(true),
            (_, "false" | "FALSE") => Literal::Boolean(false),
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some((literal, is_time)))
    }

    fn instant(&mut self, text: &str, at: usize) -> Result<Literal, Mistake> {
        if self.time_parsers.is_empty() {
            let formats =
                TIME_FORMATS.iter().flat_map(|time| [format!("{time} %z"), time.to_string()]);
            let parser =
                |format| TimeParser::new(&format, &Zone::default(), DefaultDate::default());
            self.time_parsers = formats.flat_map(|format| format.parse()).map(parser).collect();
        }
        let padded = PaddedBuf::from(text.as_bytes());
        let instant = self.time_parsers.iter().find_map(|parser| parser.try_parse(padded.padded()));
        instant.map(Literal::Instant).ok_or_else(|| {
            let like = "'2024-01-02' or '2024-01-02 03:04:05.6 +0900'";
            Mistake(at, format!("{text:?} is not a time such as {like}"))
        })
    }

    fn advance(&mut self) {
        self.tokens = &self.tokens[1..];
    }

    /// Takes a keyword or a parenthesis, if it is next.
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.tokens[0].text == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expected(&self, what: &str) -> Mistake {
        let Token { kind, text, at } = &self.tokens[0];
        let found = match kind {
            Kind::End => "the end".into(),
            Kind::Text(_) => "text in single quotes".into(),
            Kind::Name(_) => "a name in double quotes".into(),
            _ => format!("`{text}`"),
        };
        Mistake(*at, format!("expected {what}, but found {found}{}", advice(text)))
    }
}

/// What to write in place of a token that is a usual slip.
fn advice(found: &str) -> &'static str {
    match found.to_ascii_uppercase().as_str() {
        "NULL" => "; test for null with IS NULL",
        "==" => "; write `=`",
        "IN" | "BETWEEN" => "; join single tests with OR or AND",
        upper if upper != found && KEYWORDS.contains(&upper) => "; keywords are upper case",
        _ => "",
    }
}
