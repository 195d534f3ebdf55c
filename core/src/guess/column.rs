//! The type and spelling of each column, for all parsers.
//!
//! Each type is proposed from the shapes of the cells, and kept only if the reader that a run
//! would use takes every one of them.

use std::borrow::Cow;

use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::{
    Draft, Look,
    draft::{self, Hints},
    look::{BOOLEANS, FOREIGN_BOOLEANS, NULL_MARKERS, UNITS},
    number::{self, Separators},
    time::Pattern,
};
use crate::{
    BadValue, Result, Type,
    config::{Node, to_yaml},
    convert::{ColumnSpec, TextOptions, Texts, TimeOptions},
};

/// The most columns that a parser guesses from the names in its records.
pub const MAX_COLUMNS: usize = 10_000;

/// How many cells show what most of a column is like.
const TYPICAL_CELLS: usize = 200;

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

/// A column's entry, less its name.
type Entry = Map<String, Value>;

/// An entry, or else why a string column is no other type, if that is worth saying.
type Verdict = Result<Entry, Option<String>>;

/// The entries of `columns`. It may set `null_string`.
pub(super) fn entries(
    fields: &[Field<'_>],
    habits: Habits,
    draft: &mut Draft,
) -> Result<Vec<Value>> {
    let (time, text) = (draft.given_options()?, draft.given_options()?);
    let mut judge = Judge { time, text, points: Vec::new(), habits };
    let mut null = draft.given::<Option<String>>("null_string")?.flatten();
    if habits.has_null_string && !draft.is_given("null_string") && !draft.all_strings {
        null = judge.null_marker(fields, &draft.hints).map(str::to_owned);
        null.iter().for_each(|marker| draft.set("null_string", marker.as_str()));
    }
    let point = |it: &Field<'_>| {
        (it.holds == Holds::Text).then(|| judge.shown_point(&filled(it, null.as_deref())))?
    };
    judge.points = each(fields, point).into_iter().flatten().collect();
    let (all_strings, hints) = (draft.all_strings, &draft.hints);
    // Nobody means a backslash and an N, and a marker that the seed sets is no guess.
    let doubtful =
        null.as_deref().filter(|it| *it != NULL_MARKERS[0] && !draft.is_given("null_string"));
    let verdict = |field: &Field<'_>| {
        if let Some((_, given)) = hints.given.iter().rfind(|(name, _)| *name == field.name) {
            return Ok(given.to_json().as_object().cloned().unwrap_or_default());
        }
        let cells = filled(field, null.as_deref());
        let is_text = all_strings || hints.stays_text(field);
        let verdict = if is_text { Err(None) } else { judge.column(field.holds, &cells) };
        match hints.as_written {
            true => verdict.map(|entry| judge.guarded(entry, field.holds, &cells)),
            false => verdict,
        }
    };
    let verdicts = each(fields, verdict);
    let doubtful = doubtful.filter(|_| hints.as_written);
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

/// Looks at each column, on all cores if there is enough to look at.
fn each<T: Send>(fields: &[Field<'_>], look: impl Fn(&Field<'_>) -> T + Sync) -> Vec<T> {
    match fields.iter().map(|field| field.cells.len()).sum::<usize>() {
        ..PARALLEL_CELLS => fields.iter().map(look).collect(),
        _ => fields.par_iter().with_max_len(1).map(&look).collect(),
    }
}

fn filled<'a>(field: &'a Field<'_>, null: Option<&str>) -> Vec<&'a str> {
    let cells = field.cells.iter().map(|cell| &**cell);
    cells.filter(|cell| !cell.is_empty() && Some(*cell) != null).collect()
}

fn typed(name: &str) -> Entry {
    Entry::from_iter([("type".into(), name.into())])
}

fn as_written(mut entry: Entry) -> Entry {
    entry.insert("as_written".into(), true.into());
    entry
}

/// An entry as it would stand in the job.
fn shown(entry: &Entry) -> String {
    let lines = to_yaml(&Value::Object(entry.clone()));
    format!("`{}`", lines.trim_end().replace('\n', ", "))
}

fn quoted(cell: &str) -> String {
    format!("\"{}\"", BadValue::new(cell, "").value)
}

struct Judge {
    time: TimeOptions,
    text: TextOptions,
    /// The decimal separator of each column that shows one.
    points: Vec<char>,
    habits: Habits,
}

impl Judge {
    /// A mark that stands among numbers or times, and nowhere among text, where it might be a value.
    fn null_marker(&self, fields: &[Field<'_>], hints: &Hints) -> Option<&'static str> {
        let marked = |field: &Field<'_>| -> Vec<&str> {
            let cells = field.cells.iter().filter(|cell| cell.len() <= 6);
            let mut found = [false; NULL_MARKERS.len()];
            for at in cells.filter_map(|cell| NULL_MARKERS.iter().position(|it| it == cell)) {
                found[at] = true;
            }
            NULL_MARKERS.into_iter().zip(found).filter_map(|(it, is)| is.then_some(it)).collect()
        };
        let marks: Vec<_> = fields.iter().map(marked).collect();
        let is_typed = |(field, cells): (&Field<'_>, Vec<&str>)| {
            !matches!(field.holds, Holds::Only(_))
                && !hints.stays_text(field)
                && self.column(field.holds, &cells).is_ok()
        };
        NULL_MARKERS.into_iter().find(|marker| {
            let having = fields.iter().zip(&marks).filter(|(_, marks)| marks.contains(marker));
            let mut having = having.map(|(it, _)| (it, filled(it, Some(marker)))).peekable();
            // Nobody means a backslash and an N.
            if *marker == NULL_MARKERS[0] {
                return having.peek().is_some();
            }
            let mut others = having.filter(|(_, cells)| !cells.is_empty()).peekable();
            others.peek().is_some() && others.all(is_typed)
        })
    }

    fn shown_point(&self, cells: &[&str]) -> Option<char> {
        cells.iter().find(|cell| cell.contains(['.', ',']))?;
        match Separators::fitting(cells, &self.text)[..] {
            [only] => Some(only.point),
            _ => None,
        }
    }

    fn column(&self, holds: Holds, cells: &[&str]) -> Verdict {
        type Attempt = fn(&Judge, &[&str]) -> Verdict;
        let attempts: &[Attempt] = match holds {
            Holds::Only(ty) => return Ok(typed(ty.name())),
            _ if cells.is_empty() => &[],
            Holds::Numbers => &[Self::json_numbers],
            Holds::Strings => &[Self::times],
            Holds::Text => &[Self::booleans, Self::numbers, Self::times, Self::json],
        };
        for attempt in attempts {
            match attempt(self, cells) {
                Err(None) => {}
                verdict => return verdict,
            }
        }
        Err(if holds == Holds::Text { self.odd_one_out(cells) } else { None })
    }

    /// The entry, if a run would read all of `cells` with it.
    fn checked(&self, entry: Entry, cells: &[&str]) -> Result<Entry, Option<BadValue>> {
        let mut named = entry.clone();
        named.insert("name".into(), "".into());
        let spec = draft::load::<ColumnSpec>(&Node::from_json("guess", &Value::Object(named)));
        let reader = spec.and_then(|spec| spec.reader(&self.time, &self.text)).map_err(|_| None)?;
        let mut faults = Vec::new();
        for cells in cells.chunks(1 << 10) {
            reader.read(cells.iter().map(Some).collect::<Texts>().iter(), &mut faults);
            if !faults.is_empty() {
                return Err(Some(faults.swap_remove(0).1));
            }
        }
        Ok(entry)
    }

    /// The entry of a number or a time, made to refuse what it would change, unless `cells` already have
    /// spellings that only the guess can tell are harmless.
    fn guarded(&self, entry: Entry, holds: Holds, cells: &[&str]) -> Entry {
        let may_differ =
            |cell: &&str| cell.starts_with('+') || entry["type"] == "double" && cell.ends_with('0');
        match entry["type"].as_str() {
            Some("long" | "double" | "decimal") if holds == Holds::Text => {
                let odd: Vec<_> = cells.iter().copied().filter(may_differ).collect();
                self.checked(as_written(entry.clone()), &odd).unwrap_or(entry)
            }
            Some("long" | "double" | "decimal") => as_written(entry),
            Some("date" | "timestamp") if entry.contains_key("format") => as_written(entry),
            _ => entry,
        }
    }

    fn booleans(&self, cells: &[&str]) -> Verdict {
        let (mut words, mut spellings) = (Vec::new(), Vec::new());
        for cell in cells {
            if spellings.contains(cell) {
                continue;
            }
            spellings.push(*cell);
            let word = cell.to_lowercase();
            if !words.contains(&word) {
                words.push(word);
            }
            if words.len() > 2 * BOOLEANS.len() {
                return Err(None);
            }
        }
        let has = |word: &str| words.iter().any(|it| it == word);
        let has_both = |pair: &&[&str; 2]| pair.iter().all(|word| has(word));
        let given = self.text.true_values.iter().chain(&self.text.false_values);
        let mut entry = typed("boolean");
        // By itself `F` may be a sex and `NO` a country.
        if let Some([yes, no]) = FOREIGN_BOOLEANS.iter().find(has_both) {
            entry.insert("true_values".into(), json!([yes]));
            entry.insert("false_values".into(), json!([no]));
        } else if !(BOOLEANS.iter().any(|pair| has_both(&pair))
            || BOOLEANS[0].iter().any(|word| has(word))
            || given.into_iter().any(|word| has(&word.to_lowercase())))
        {
            return Err(None);
        }
        if has("0") || has("1") {
            return Err(None);
        }
        self.checked(entry, cells).map_err(|_| None)
    }

    fn json_numbers(&self, cells: &[&str]) -> Verdict {
        let numbers: Vec<_> = cells.iter().copied().map(Cow::from).collect();
        let plain = Self {
            text: TextOptions::default(),
            time: self.time.clone(),
            points: Vec::new(),
            ..*self
        };
        plain.checked(typed(number::type_of(&numbers, false).ok_or(None)?), cells).map_err(|_| None)
    }

    fn numbers(&self, cells: &[&str]) -> Verdict {
        let mut fitting = Separators::fitting(cells, &self.text);
        if fitting.len() > 1 {
            let is_expected = self.habits.expects_point && fitting.contains(&Separators::PLAIN);
            match self.points.first().or(is_expected.then_some(&'.')) {
                Some(point) if self.points.iter().all(|other| other == point) => {
                    fitting.retain(|it| it.point == *point);
                }
                _ => {}
            }
        }
        let entry = |separators: &Separators| {
            let numbers: Vec<_> = cells.iter().filter_map(|cell| separators.plain(cell)).collect();
            let mut entry = typed(number::type_of(&numbers, true)?);
            if separators.point != '.' && entry["type"] != "long" {
                entry.insert("decimal_separator".into(), json!(separators.point));
            }
            entry.extend(separators.group.map(|it| ("thousands_separator".into(), json!(it))));
            self.checked(entry, cells).ok()
        };
        match &fitting.iter().filter_map(entry).collect::<Vec<_>>()[..] {
            [] => Err(None),
            [only] => Ok(only.clone()),
            [fraction, thousands, ..] => Err(Some(format!(
                "{} may have a fraction or thousands; give the column {} or {}",
                quoted(cells.iter().find(|it| it.contains(['.', ','])).unwrap_or(&cells[0])),
                shown(fraction),
                shown(thousands)
            ))),
        }
    }

    fn times(&self, cells: &[&str]) -> Verdict {
        if self.time.default_timestamp_format.is_some()
            && let Ok(entry) = self.checked(typed("timestamp"), cells)
        {
            return Ok(entry);
        }
        let patterns = Pattern::of_all(cells).ok_or(None)?;
        let entry = |day_first| {
            let has_clock = patterns.iter().any(|pattern| pattern.has_clock);
            let mut entry = typed(if has_clock { "timestamp" } else { "date" });
            let mut formats = patterns.iter().map(|pattern| json!(pattern.format(day_first)));
            entry.extend(formats.next().map(|format| ("format".into(), format)));
            if patterns.len() > 1 {
                entry.insert("other_formats".into(), formats.collect());
            }
            entry
        };
        let (mut entries, mut faults) = (vec![entry(true), entry(false)], Vec::new());
        entries.dedup();
        entries
            .retain(|it| self.checked(it.clone(), cells).map_err(|it| faults.extend(it)).is_ok());
        let (sample, doubt) = (quoted(cells[0]), patterns.iter().find_map(|pattern| pattern.doubt));
        match (&entries[..], doubt) {
            ([], Some(_)) => Err(None),
            ([], None) => Err(faults.first().map(BadValue::to_string)),
            ([only], None) => Ok(only.clone()),
            ([only], Some(doubt)) => {
                Err(Some(format!("{doubt}; to read {sample} anyway, give it {}", shown(only))))
            }
            ([day, month, ..], _) => Err(Some(format!(
                "{sample} may have the day or the month first; give the column {} or {}",
                shown(day),
                shown(month)
            ))),
        }
    }

    fn json(&self, cells: &[&str]) -> Verdict {
        if !cells.iter().all(|cell| cell.starts_with(['{', '['])) {
            return Err(None);
        }
        self.checked(typed("json"), cells).map_err(|_| None)
    }

    /// Names a cell that keeps a column of numbers or times from being one.
    fn odd_one_out(&self, cells: &[&str]) -> Option<String> {
        let is_number = |cell: &str| {
            Separators::PLAIN.plain(cell).is_some()
                || !Separators::fitting(&[cell], &self.text).is_empty()
        };
        let is_time = |cell: &str| Look::of(cell) == Look::Time;
        let is_most = |test: &dyn Fn(&str) -> bool| {
            let typical = &cells[..cells.len().min(TYPICAL_CELLS)];
            2 * typical.iter().filter(|cell| test(cell)).count() > typical.len()
        };
        let (odd, kind) = if is_most(&is_number) {
            let is_code = |cell: &str| cell.bytes().all(|it| it.is_ascii_digit());
            (cells.iter().find(|cell| !is_code(cell) && !is_number(cell))?, "number")
        } else if is_most(&is_time) {
            (cells.iter().find(|cell| !is_time(cell))?, "time")
        } else {
            let has_unit = |cell: &str| cell.contains(UNITS) && Look::of(cell) == Look::Number;
            let unit = cells.iter().find(|cell| has_unit(cell)).filter(|_| is_most(&has_unit))?;
            return Some(format!("{} has a unit, which a number would lose", quoted(unit)));
        };
        let advice = match self.habits.has_null_string && NULL_MARKERS.contains(odd) {
            true => "; if it means no value in any column, set `null_string` in the seed",
            false => "",
        };
        Some(format!("{} is not a {kind}, unlike most of its values{advice}", quoted(odd)))
    }
}
