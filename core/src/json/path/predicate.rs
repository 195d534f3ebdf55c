//! The tests inside a JSONPath's `[?( )]`.

use std::cmp::Ordering;

use super::JsonPath;
use crate::json::{Json, Kind, write_canonical};

/// A test of one value, such as `@.price < 10 && @.sku`.
#[derive(Clone, Debug, PartialEq)]
pub struct Predicate(pub(super) Test);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Test {
    Any(Vec<Test>),
    All(Vec<Test>),
    Not(Box<Test>),
    Exists(Operand),
    Compare(Operand, Operator, Operand),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Operand {
    /// JSON text.
    Literal(Vec<u8>),
    /// A path from `@`.
    Current(JsonPath),
    /// A path from `$`.
    Root(JsonPath),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    NotIn,
}

impl Predicate {
    pub(super) fn holds(&self, current: Json<'_>, root: Json<'_>) -> bool {
        self.0.holds(current, root)
    }
}

impl Test {
    fn holds(&self, current: Json<'_>, root: Json<'_>) -> bool {
        match self {
            Self::Any(tests) => tests.iter().any(|test| test.holds(current, root)),
            Self::All(tests) => tests.iter().all(|test| test.holds(current, root)),
            Self::Not(test) => !test.holds(current, root),
            Self::Exists(operand) => operand.value(current, root).is_some(),
            Self::Compare(left, operator, right) => {
                match (left.value(current, root), right.value(current, root)) {
                    (Some(left), Some(right)) => {
                        operator.holds(Json::new(&left), Json::new(&right))
                    }
                    _ => matches!(operator, Operator::NotEqual | Operator::NotIn),
                }
            }
        }
    }
}

impl Operand {
    /// The canonical text of the value, unless it is missing.
    fn value(&self, current: Json<'_>, root: Json<'_>) -> Option<String> {
        let (mut found, mut canonical) = (Vec::new(), Vec::new());
        let text = match self {
            Self::Literal(text) => text,
            Self::Current(path) => {
                path.extract_from(current, root, &mut found).then_some(&found)?
            }
            Self::Root(path) => path.extract(root, &mut found).then_some(&found)?,
        };
        write_canonical(text, &mut canonical);
        String::from_utf8(canonical).ok()
    }
}

impl Operator {
    fn holds(self, left: Json<'_>, right: Json<'_>) -> bool {
        let ordered = |test: fn(Ordering) -> bool| order(left, right).is_some_and(test);
        match self {
            Self::Equal => equal(left, right),
            Self::NotEqual => !equal(left, right),
            Self::Less => ordered(Ordering::is_lt),
            Self::AtMost => ordered(Ordering::is_le),
            Self::Greater => ordered(Ordering::is_gt),
            Self::AtLeast => ordered(Ordering::is_ge),
            Self::In => right.elements().any(|element| equal(left, element)),
            Self::NotIn => !Self::In.holds(left, right),
        }
    }
}

fn equal(left: Json<'_>, right: Json<'_>) -> bool {
    match (left.kind(), right.kind()) {
        (Kind::String, Kind::Number) => left.is_string(right.text()),
        (Kind::Number, Kind::String) => right.is_string(left.text()),
        _ => left == right || order(left, right) == Some(Ordering::Equal),
    }
}

/// The order of two numbers or of two strings.
fn order(left: Json<'_>, right: Json<'_>) -> Option<Ordering> {
    if (left.kind(), right.kind()) != (Kind::Number, Kind::Number) {
        return Some(left.string()?.cmp(&right.string()?));
    }
    let (left, right) = (left.text(), right.text());
    match (left.parse::<i128>(), right.parse::<i128>()) {
        (Ok(left), Ok(right)) => Some(left.cmp(&right)),
        _ => left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?),
    }
}
