//! The type and spelling of one column.
//!
//! Each type is proposed from the shapes of the cells, and kept only if the reader that a run
//! would use takes every one of them.

use std::borrow::Cow;

use serde_json::{Map, Value, json};

use super::{
    Field, Habits, Holds, Look,
    cells::Cells,
    draft,
    look::{BOOLEANS, FOREIGN_BOOLEANS, NULL_MARKERS, UNITS},
    number::{self, Separators},
    time::Pattern,
};
use crate::{
    BadValue, Type,
    config::{Node, to_yaml},
    convert::{ColumnSpec, TextOptions, Texts, TimeOptions},
};

/// How many cells show what most of a column is like.
const TYPICAL_CELLS: usize = 200;

/// How many cells are read at once, so that a wrong type is given up early.
const BATCH_CELLS: usize = 1 << 10;

/// A column's entry, less its name.
pub(super) type Entry = Map<String, Value>;

/// An entry, or else why a string column is no other type, if that is worth saying.
pub(super) type Verdict = Result<Entry, Option<String>>;

pub(super) struct Judge {
    time: TimeOptions,
    text: TextOptions,
    /// The decimal separator of each column that shows one.
    points: Vec<char>,
    habits: Habits,
}

impl Judge {
    pub fn new(time: TimeOptions, text: TextOptions, habits: Habits) -> Self {
        Self { time, text, points: Vec::new(), habits }
    }

    /// The values of `field`, where `null` stands for none.
    pub fn cells<'a>(&self, field: &'a Field<'a>, null: Option<&'a str>) -> Cells<'a> {
        Cells::new(&field.cells, null, &self.text)
    }

    /// Notes the decimal separators that `columns` show, which settle it for those that do not.
    pub fn learn_points<'a>(&mut self, columns: impl Iterator<Item = &'a Cells<'a>>) {
        let numerals = columns.filter_map(|cells| cells.numerals.as_ref());
        let marked = numerals.filter(|cells| cells.iter().any(|cell| cell.contains(['.', ','])));
        let point = |cells: &Vec<&str>| match Separators::fitting(cells, &self.text)[..] {
            [only] => Some(only.point),
            _ => None,
        };
        self.points = marked.filter_map(point).collect();
    }

    pub fn column(&self, holds: Holds, cells: &Cells<'_>) -> Verdict {
        type Attempt = fn(&Judge, &Cells<'_>) -> Verdict;
        let attempts: &[Attempt] = match holds {
            Holds::Only(ty @ (Type::Long | Type::Double | Type::Decimal(_))) => {
                return Ok(as_written(typed(ty.name())));
            }
            Holds::Only(ty) => return Ok(typed(ty.name())),
            _ if cells.first().is_none() => &[],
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
    fn checked(&self, entry: Entry, cells: &Cells<'_>) -> Result<Entry, Option<BadValue>> {
        let mut named = entry.clone();
        named.insert("name".into(), "".into());
        let spec = draft::load::<ColumnSpec>(&Node::from_json("guess", &Value::Object(named)));
        let reader = spec.and_then(|spec| spec.reader(&self.time, &self.text)).map_err(|_| None)?;
        let (mut cells, mut faults) = (cells.iter(), Vec::new());
        while faults.is_empty() {
            let batch: Texts = cells.by_ref().take(BATCH_CELLS).map(Some).collect();
            if batch.is_empty() {
                return Ok(entry);
            }
            reader.read(batch.iter(), &mut faults);
        }
        Err(Some(faults.swap_remove(0).1))
    }

    fn booleans(&self, cells: &Cells<'_>) -> Verdict {
        let (mut words, mut spellings) = (Vec::new(), Vec::new());
        for cell in cells.iter() {
            if spellings.contains(&cell) {
                continue;
            }
            spellings.push(cell);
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

    /// In JSON a trailing zero is no part of a number, and the seed's separators do not apply.
    fn json_numbers(&self, cells: &Cells<'_>) -> Verdict {
        let numerals = cells.numerals.as_ref().ok_or(None)?;
        let numbers: Vec<_> = numerals.iter().copied().map(Cow::from).collect();
        let plain = Self::new(self.time.clone(), TextOptions::default(), self.habits);
        let holds_all = |ty: &&&str| plain.checked(keeping_digits(typed(ty)), cells).is_ok();
        let ty = number::types_of(&numbers, false).iter().find(holds_all).ok_or(None)?;
        Ok(as_written(typed(ty)))
    }

    fn numbers(&self, cells: &Cells<'_>) -> Verdict {
        let numerals = cells.numerals.as_ref().ok_or(None)?;
        let mut fitting = Separators::fitting(numerals, &self.text);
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
            let numbers: Vec<_> = numerals.iter().filter_map(|it| separators.plain(it)).collect();
            number::types_of(&numbers, true).iter().find_map(|ty| {
                let mut entry = typed(ty);
                if separators.point != '.' && *ty != "long" {
                    entry.insert("decimal_separator".into(), json!(separators.point));
                }
                entry.extend(separators.group.map(|it| ("thousands_separator".into(), json!(it))));
                let strict = self.checked(as_written(entry.clone()), cells);
                strict.or_else(|_| self.checked(keeping_digits(entry), cells)).ok()
            })
        };
        match &fitting.iter().filter_map(entry).collect::<Vec<_>>()[..] {
            [] => Err(None),
            [only] => Ok(only.clone()),
            [fraction, thousands, ..] => Err(Some(format!(
                "{} may have a fraction or thousands; give the column {} or {}",
                quoted(numerals.iter().find(|it| it.contains(['.', ','])).unwrap_or(&numerals[0])),
                shown(fraction),
                shown(thousands)
            ))),
        }
    }

    fn times(&self, cells: &Cells<'_>) -> Verdict {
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
            as_written(entry)
        };
        let (mut entries, mut faults) = (vec![entry(true), entry(false)], Vec::new());
        entries.dedup();
        entries
            .retain(|it| self.checked(it.clone(), cells).map_err(|it| faults.extend(it)).is_ok());
        let sample = quoted(cells.first().unwrap_or_default());
        let doubt = patterns.iter().find_map(|pattern| pattern.doubt);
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

    fn json(&self, cells: &Cells<'_>) -> Verdict {
        if !cells.iter().all(|cell| cell.starts_with(['{', '['])) {
            return Err(None);
        }
        self.checked(typed("json"), cells).map_err(|_| None)
    }

    /// Names a cell that keeps a column of numbers or times from being one.
    fn odd_one_out(&self, cells: &Cells<'_>) -> Option<String> {
        let is_number = |cell: &str| {
            Separators::PLAIN.plain(cell).is_some()
                || cell.ends_with(|c: char| c.is_ascii_digit())
                    && !cell.starts_with(char::is_alphabetic)
                    && !Separators::fitting(&[cell], &self.text).is_empty()
        };
        let is_time = |cell: &str| Pattern::of(cell.trim()).is_some();
        let is_most = |test: &dyn Fn(&str) -> bool| {
            let typical = || cells.iter().take(TYPICAL_CELLS);
            2 * typical().filter(|cell| test(cell)).count() > typical().count()
        };
        let (odd, kind) = if is_most(&is_number) {
            let is_code = |cell: &str| cell.bytes().all(|it| it.is_ascii_digit());
            (cells.first_unlike(|cell| is_code(cell) || is_number(cell))?, "number")
        } else if is_most(&is_time) {
            (cells.first_unlike(is_time)?, "time")
        } else {
            let has_unit = |cell: &str| cell.contains(UNITS) && Look::of(cell) == Look::Number;
            let unit = is_most(&has_unit).then(|| cells.iter().find(|cell| has_unit(cell)))??;
            return Some(format!("{} has a unit, which a number would lose", quoted(unit)));
        };
        let advice = match self.habits.has_null_string && NULL_MARKERS.contains(&odd) {
            true => "; if it means no value in any column, set `null_string` in the seed",
            false => "",
        };
        Some(format!("{} is not a {kind}, unlike most of its values{advice}", quoted(odd)))
    }
}

pub(super) fn typed(name: &str) -> Entry {
    Entry::from_iter([("type".into(), name.into())])
}

/// The entry, made to refuse what it would change in the rows that were not sampled.
pub(super) fn as_written(mut entry: Entry) -> Entry {
    entry.insert("as_written".into(), true.into());
    entry
}

/// The same for a column whose sample shows that a `+` or a trailing zero means nothing.
fn keeping_digits(mut entry: Entry) -> Entry {
    entry.insert("keep_digits".into(), true.into());
    entry
}

/// An entry as a person would write it in the job.
fn shown(entry: &Entry) -> String {
    let mut entry = entry.clone();
    entry.shift_remove("as_written");
    format!("`{}`", to_yaml(&Value::Object(entry)).trim_end().replace('\n', ", "))
}

fn quoted(cell: &str) -> String {
    format!("\"{}\"", BadValue::new(cell, "").value)
}
