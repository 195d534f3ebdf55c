//! The entries of a parser's `columns`, and the mark for null that they share.

use std::borrow::Cow;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{
    Draft,
    cells::Cells,
    draft::Hints,
    judge::{Entry, Judge, Verdict, as_written, typed},
    look::NULL_MARKERS,
};
use crate::{Result, Type};

/// The most columns that a parser guesses from the names in its records.
pub const MAX_COLUMNS: usize = 10_000;

/// The one marker that is null even among text, since nobody means a backslash and an N.
const SURE_NULL: &str = NULL_MARKERS[0];

/// Fewer cells than this are judged before threads would have started.
const PARALLEL_CELLS: usize = 20_000;

/// A column as a parser found it.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// The column's name.
    pub name: String,
    /// What the format itself says of the cells.
    pub holds: Holds,
    /// The cells that are not null, as the parser would hand them to conversion.
    pub cells: Vec<Cow<'a, str>>,
}

/// What a format says of a column's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Nothing: they are text that may spell any type.
    Text,
    /// They are strings, in a format that has numbers and booleans of its own but no times.
    Strings,
    /// They are numbers as JSON spells them.
    Numbers,
    /// They are of this type.
    Only(Type),
}

/// What holds for all the columns of a format.
#[derive(Clone, Copy, Debug)]
pub struct Habits {
    /// Whether the parser has the option `null_string`.
    pub has_null_string: bool,
    /// Whether `1.234` has a fraction, unless another column shows a decimal comma.
    pub expects_point: bool,
}

/// The entries of `columns`. It may set `null_string`.
pub(super) fn entries(
    fields: &[Field<'_>],
    habits: Habits,
    draft: &mut Draft,
) -> Result<Vec<Value>> {
    let mut judge = Judge::new(draft.given_options()?, draft.given_options()?, habits);
    let mut null = draft.given::<Option<String>>("null_string")?.flatten();
    if habits.has_null_string && !draft.is_given("null_string") && !draft.all_strings {
        null = null_marker(fields, &judge, &draft.hints).map(str::to_owned);
        null.iter().for_each(|marker| draft.set("null_string", marker.as_str()));
    }
    let cells = each(fields, |_, field| judge.cells(field, null.as_deref()));
    let texts = fields.iter().zip(&cells).filter(|(field, _)| field.holds == Holds::Text);
    judge.learn_points(texts.map(|(_, cells)| cells));
    let (all_strings, hints) = (draft.all_strings, &draft.hints);
    let verdicts =
        each(fields, |at, field| match hints.given.iter().rfind(|(name, _)| *name == field.name) {
            Some((_, given)) => Ok(given.to_json().as_object().cloned().unwrap_or_default()),
            None if all_strings || hints.stays_text(field) => Err(None),
            None => judge.column(field.holds, &cells[at]),
        });
    // A marker that the seed sets is no guess.
    let doubtful = null.as_deref().filter(|it| *it != SURE_NULL && !draft.is_given("null_string"));
    let entry = |(field, verdict): (&Field<'_>, Verdict)| {
        let mut entry = Entry::from_iter([("name".into(), json!(field.name))]);
        entry.extend(verdict.unwrap_or_else(|doubt| {
            if let Some(doubt) = doubt {
                draft.doubt(format_args!("column {:?} stays a string: {doubt}", field.name));
            }
            // Further on, the marker may be a word among the others, as `NA` is for Namibia.
            let is_text = doubtful.is_some_and(|null| field.cells.iter().all(|cell| cell != null));
            if is_text { as_written(typed("string")) } else { typed("string") }
        }));
        Value::Object(entry)
    };
    Ok(fields.iter().zip(verdicts).map(entry).collect())
}

/// Looks at each column, given with its position, on all cores if there is enough to look at.
fn each<'a, T: Send>(
    fields: &'a [Field<'a>],
    look: impl Fn(usize, &'a Field<'a>) -> T + Sync,
) -> Vec<T> {
    let look = |at| look(at, &fields[at]);
    match fields.iter().map(|field| field.cells.len()).sum::<usize>() {
        ..PARALLEL_CELLS => (0..fields.len()).map(look).collect(),
        _ => (0..fields.len()).into_par_iter().with_max_len(1).map(look).collect(),
    }
}

/// A mark that stands among numbers or times, and nowhere among text, where it might be a value.
fn null_marker(fields: &[Field<'_>], judge: &Judge, hints: &Hints) -> Option<&'static str> {
    let marks = each(fields, |_, field| {
        let may_mark = |cell: &&Cow<'_, str>| {
            cell.len() <= 6 && !cell.bytes().next_back().is_some_and(|it| it.is_ascii_digit())
        };
        let mut found = [false; NULL_MARKERS.len()];
        let cells = field.cells.iter().filter(may_mark);
        cells
            .filter_map(|cell| NULL_MARKERS.iter().position(|it| it == cell))
            .for_each(|at| found[at] = true);
        found
    });
    let is_typed = |(field, cells): (&Field<'_>, Cells<'_>)| {
        !matches!(field.holds, Holds::Only(_))
            && !hints.stays_text(field)
            && judge.column(field.holds, &cells).is_ok()
    };
    let is_null = |&(at, marker): &(usize, &'static str)| {
        let mut having = fields.iter().zip(&marks).filter(|(_, marks)| marks[at]);
        if marker == SURE_NULL {
            return having.next().is_some();
        }
        let others = having.map(|(field, _)| (field, judge.cells(field, Some(marker))));
        let mut others = others.filter(|(_, cells)| cells.first().is_some()).peekable();
        others.peek().is_some() && others.all(is_typed)
    };
    NULL_MARKERS.into_iter().enumerate().find(is_null).map(|(_, marker)| marker)
}
