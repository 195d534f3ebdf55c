//! Compiles a list of `conditions`.

use bulk_core::{
    PluginTask, Result, Schema, Type,
    config::{FromText, Node, Spanned},
    convert::TimeOptions,
    padded::PaddedBuf,
    time::{DefaultDate, Format, TimeParser, Zone},
};

use super::{
    comparison::{Comparison, Literal, Operator},
    lexer::{self, Kind},
    predicate::{Check, Predicate},
};
use crate::names;

#[derive(Clone, Copy)]
pub enum Junction {
    And,
    Or,
}

impl Junction {
    pub fn join(self, parts: Vec<Predicate>) -> Predicate {
        match self {
            Self::And => Predicate::All(parts),
            Self::Or => Predicate::Any(parts),
        }
    }
}

impl FromText for Junction {
    const EXPECTED: &str = "`AND` or `OR`";

    fn from_text(text: &str) -> Result<Self, String> {
        match text.to_ascii_uppercase().as_str() {
            "AND" => Ok(Self::And),
            "OR" => Ok(Self::Or),
            _ => Err(format!("expected {}", Self::EXPECTED)),
        }
    }
}

#[derive(PluginTask)]
pub struct Condition {
    /// The column to test.
    column: Spanned<String>,
    /// `==`, `!=`, `<`, `<=`, `>`, `>=`, `IS NULL` or `IS NOT NULL`; for strings also
    /// `start_with`, `end_with` or `include`.
    #[task(default = "==")]
    operator: Verb,
    /// The value to compare with.
    argument: Option<Node>,
    /// Inverts the test.
    #[task(default)]
    not: bool,
    /// The format of an `argument` that is a time.
    format: Option<Format>,
    /// The zone of an `argument` that names none.
    timezone: Option<Zone>,
    /// The date of an `argument` that has none.
    date: Option<DefaultDate>,
}

#[derive(Clone, Copy)]
enum Verb {
    IsNull,
    IsNotNull,
    Compares(Operator),
}

impl FromText for Verb {
    const EXPECTED: &str = "an operator";

    fn from_text(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_uppercase();
        let name = match text.as_str() {
            "IS NULL" => return Ok(Self::IsNull),
            "IS NOT NULL" => return Ok(Self::IsNotNull),
            "==" => "=",
            "STARTSWITH" => "START_WITH",
            "ENDSWITH" => "END_WITH",
            "CONTAINS" => "INCLUDE",
            name => name,
        };
        Operator::named(name).map(Self::Compares).ok_or_else(|| {
            "expected the operator ==, !=, <, <=, >, >=, IS NULL, IS NOT NULL, start_with, \
             end_with or include"
                .into()
        })
    }
}

impl Condition {
    pub fn compile(&self, schema: &Schema, time: &TimeOptions) -> Result<Predicate> {
        let position = names::column(schema, &self.column)?;
        let is_there = Predicate::Column(position, Check::IsThere);
        let test = match (self.operator, &self.argument) {
            (Verb::IsNull, _) => is_there.negated(),
            (Verb::IsNotNull, _) => is_there,
            (Verb::Compares(_), None) => {
                return Err(self.column.error("the test needs `argument`"));
            }
            (Verb::Compares(operator), Some(argument)) => {
                let column = &schema[position];
                let literal = self.literal(argument, column.ty, time)?;
                let comparison =
                    Comparison { column, position, operator, literal, mirrored: false };
                comparison.compile().map_err(|why| self.column.error(why))?
            }
        };
        Ok(if self.not { test.negated() } else { test })
    }

    fn literal(&self, argument: &Node, ty: Type, time: &TimeOptions) -> Result<Literal> {
        let text: String = argument.load()?;
        let padded = PaddedBuf::from(text.as_bytes());
        let parser = |format: Format| {
            let zone = self.timezone.as_ref().unwrap_or(&time.default_timezone);
            let date = self.date.unwrap_or(time.default_date);
            TimeParser::new(self.format.as_ref().unwrap_or(&format), zone, date)
        };
        let time = match ty {
            Type::Boolean => return Ok(Literal::Boolean(argument.load()?)),
            Type::Long | Type::Double | Type::Decimal(_) => {
                return number(&text).ok_or_else(|| argument.error("expected a number"));
            }
            Type::String | Type::Json | Type::Binary => return Ok(Literal::Text(text)),
            Type::Date => parser(Format::date()).parse_date(padded.padded()).map(Literal::Day),
            Type::Timestamp => parser(time.default_timestamp_format.clone().unwrap_or_default())
                .parse(padded.padded())
                .map(Literal::Instant),
        };
        time.map_err(|error| argument.error(error))
    }
}

/// Plain digits are kept as they are, since a double would round them.
fn number(text: &str) -> Option<Literal> {
    let text = text.trim().trim_start_matches('+');
    let is_plain =
        lexer::tokens(text).is_ok_and(|all| all.len() == 2 && all[0].kind == Kind::Number);
    let double = text.parse::<f64>().ok().filter(|double| double.is_finite());
    if is_plain { Some(text.to_owned()) } else { double.map(|double| double.to_string()) }
        .map(Literal::Number)
}
