//! JSONPath, in the dialect of the Jayway library that Embulk's plugins use.

mod parse;
mod predicate;

use std::{slice, str::FromStr};

pub use predicate::Predicate;

use super::{Json, Kind};
use crate::{config::FromText, convert::write_long};

/// One step of a [`JsonPath`].
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// `.name` or `['name']`. Of members with one name, it takes the last.
    Member(String),
    /// `[2]`, or `[-1]` from the end.
    Index(i64),
    /// `.*` or `[*]`: every member or element.
    All,
    /// `['a','b']`.
    Members(Vec<String>),
    /// `[0,2]`.
    Indexes(Vec<i64>),
    /// `[1:3]`, where either end may be left out or count from the end.
    Slice(Option<i64>, Option<i64>),
    /// `..`: the value and all that it holds, at any depth.
    Descend,
    /// `[?(@.price < 10)]`: the elements, or else the object, that pass a test.
    Filter(Predicate),
    /// `.length()`, as the last step. Only [`JsonPath::extract`] has a result for it.
    Length,
}

/// A query for values inside another, such as `$.lines[*].sku`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonPath(Vec<Step>);

impl JsonPath {
    /// The steps after `$`.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The first step's name, if it is a member, and the path from there on.
    pub fn split_member(&self) -> Option<(&str, Self)> {
        match self.0.split_first()? {
            (Step::Member(name), rest) => Some((name, Self(rest.to_vec()))),
            _ => None,
        }
    }

    /// Whether the path names one place, so that it matches at most once.
    pub fn is_definite(&self) -> bool {
        self.0.iter().all(Step::is_definite)
    }

    /// Appends the values in `root` that match.
    pub fn find<'a>(&self, root: Json<'a>, matches: &mut Vec<Json<'a>>) {
        select(&self.0, root, root, matches);
    }

    /// Appends the result as JSON: the match of a definite path, and otherwise an array of the
    /// matches. Returns false, with nothing appended, if the path leads through a missing value.
    pub fn extract(&self, root: Json<'_>, out: &mut Vec<u8>) -> bool {
        self.extract_from(root, root, out)
    }

    fn extract_from(&self, value: Json<'_>, root: Json<'_>, out: &mut Vec<u8>) -> bool {
        let (steps, last) = match self.0.split_last() {
            Some((last @ (Step::Length | Step::Members(_)), steps)) => (steps, Some(last)),
            _ => (&self.0[..], None),
        };
        let Some((value, steps)) = follow(steps, value) else { return false };
        if steps.is_empty() {
            return write_result(last, value, out);
        }
        let mut matches = Vec::new();
        select(steps, value, root, &mut matches);
        write_list(*b"[]", matches, out, |value, out| write_result(last, value, out));
        true
    }
}

impl FromStr for JsonPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse::path(text)
    }
}

impl FromText for JsonPath {
    const EXPECTED: &str = "a JSONPath";

    fn from_text(text: &str) -> Result<Self, String> {
        text.parse()
    }
}

impl Step {
    fn is_definite(&self) -> bool {
        matches!(self, Self::Member(_) | Self::Index(_))
    }

    fn select<'a>(&self, value: Json<'a>, root: Json<'_>, found: &mut Vec<Json<'a>>) {
        match self {
            Self::Member(name) => found.extend(last_member(value, name)),
            Self::Members(names) => {
                found.extend(names.iter().filter_map(|name| last_member(value, name)));
            }
            Self::Index(index) => found.extend(element(value, *index)),
            Self::Indexes(indexes) => {
                found.extend(indexes.iter().filter_map(|&index| element(value, index)));
            }
            Self::All => found.extend(children(value)),
            Self::Slice(from, to) => {
                let len = value.elements().count();
                let place = |index: i64| position(index, || len).unwrap_or(0);
                let (from, to) = (from.map_or(0, place), to.map_or(len, place));
                found.extend(value.elements().take(to).skip(from));
            }
            Self::Descend => {
                let mut pending = vec![value];
                while let Some(value) = pending.pop() {
                    found.push(value);
                    let first = pending.len();
                    pending.extend(children(value));
                    pending[first..].reverse();
                }
            }
            Self::Filter(test) if value.kind() == Kind::Array => {
                found.extend(value.elements().filter(|&element| test.holds(element, root)));
            }
            Self::Filter(test) => found.extend(test.holds(value, root).then_some(value)),
            Self::Length => {}
        }
    }
}

/// Takes the definite steps that `steps` starts with, and returns the value and the other steps.
fn follow<'a, 's>(mut steps: &'s [Step], mut value: Json<'a>) -> Option<(Json<'a>, &'s [Step])> {
    loop {
        value = match steps.first() {
            Some(Step::Member(name)) => last_member(value, name)?,
            Some(Step::Index(index)) => element(value, *index)?,
            _ => return Some((value, steps)),
        };
        steps = &steps[1..];
    }
}

fn select<'a>(steps: &[Step], value: Json<'a>, root: Json<'_>, matches: &mut Vec<Json<'a>>) {
    let Some((value, steps)) = follow(steps, value) else { return };
    let mut values = std::borrow::Cow::Borrowed(slice::from_ref(&value));
    let mut descended = false;
    for step in steps {
        let mut found = Vec::new();
        for &value in values.iter() {
            // A descent yields an array's elements itself, so a test must not see them twice.
            if !(descended && matches!(step, Step::Filter(_)) && value.kind() != Kind::Object) {
                step.select(value, root, &mut found);
            }
        }
        values = found.into();
        descended = *step == Step::Descend;
    }
    matches.extend_from_slice(&values);
}

fn last_member<'a>(object: Json<'a>, name: &str) -> Option<Json<'a>> {
    object.members().filter(|(found, _)| found.is_string(name)).last().map(|(_, value)| value)
}

fn element(array: Json<'_>, index: i64) -> Option<Json<'_>> {
    array.elements().nth(position(index, || array.elements().count())?)
}

/// The position that `index` means, where a negative one counts from the end.
fn position(index: i64, len: impl FnOnce() -> usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    if index < 0 { len().checked_sub(distance) } else { Some(distance) }
}

fn children(value: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    value.members().map(|(_, value)| value).chain(value.elements())
}

/// Appends `value`, or what a `last` step makes of it. Returns false if that is nothing.
fn write_result(last: Option<&Step>, value: Json<'_>, out: &mut Vec<u8>) -> bool {
    match (last, value.kind()) {
        (None, _) => out.extend_from_slice(value.text().as_bytes()),
        (Some(Step::Length), Kind::Array | Kind::Object) => {
            write_long(children(value).count() as i64, out);
        }
        (Some(Step::Members(names)), Kind::Object) => {
            write_list(*b"{}", names, out, |name, out| {
                super::write_string(name.as_bytes(), out);
                out.push(b':');
                last_member(value, name).is_some_and(|member| write_result(None, member, out))
            })
        }
        _ => return false,
    }
    true
}

/// Appends the items between `brackets`, leaving out those for which `write` returns false.
fn write_list<T>(
    brackets: [u8; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>) -> bool,
) {
    out.push(brackets[0]);
    let first = out.len();
    for item in items {
        let start = out.len();
        out.extend((start > first).then_some(b','));
        if !write(item, out) {
            out.truncate(start);
        }
    }
    out.push(brackets[1]);
}
