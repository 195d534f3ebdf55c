//! Incremental reading: every row once, though rows tie with the cursor and commit late.
//!
//! A [`Pass`] takes the greatest key as its bound, waits for the open transactions that could
//! still commit rows below it, and then reads up to it in a new snapshot. Rows can go on appearing
//! *at* the bound, within `lookback` of it, or with a NULL key. That region is the [`Window`]: its
//! rows are read again by the next run, whose [`Sieve`] knows by their hashes which are loaded.

mod key;
mod latecomers;
mod pass;
mod raw;
mod settle;
mod sieve;

use bulk_core::{
    Error, Result,
    config::Spanned,
    plugin::{Data, Diff, InputRequest},
};
pub(super) use latecomers::Latecomers;
pub(super) use pass::Pass;
pub(super) use raw::unbound;
use serde::{Deserialize, Serialize};
pub(super) use sieve::Sieve;

use self::key::{Key, KeyColumn};
use super::Shared;
use crate::{
    dialect::{Field, Table},
    names::{Names, listed},
};

/// Where a run starts, and what it follows.
#[derive(Serialize, Deserialize)]
pub(super) struct Cursor {
    columns: Vec<KeyColumn>,
    /// How many of the columns rows are bounded and tied by. A row that is written later in the
    /// same instant may have a lower id, so after a time the other columns do not count.
    width: usize,
    last_record: Option<Key>,
    /// What the last run remembered, unless `last_record` has been edited since.
    window: Option<Window>,
    /// The columns of the result that rows are known by, if this run remembers a window.
    hashed: Option<Vec<String>>,
    /// The positions in the result of the table's own columns.
    pub stored: Vec<usize>,
    /// Whether loading a row twice does no harm.
    merges: bool,
}

/// The keys at which rows may still appear, and the rows there that are loaded.
#[derive(Clone, Serialize, Deserialize)]
struct Window {
    /// The cursor that it goes with.
    columns: Vec<String>,
    last_record: Option<Key>,
    /// How many columns its keys have. A row with a NULL in one of them is always in the window.
    width: usize,
    /// The least and the greatest key, if any row had one.
    keys: Option<(Key, Key)>,
    /// The columns of the result that rows are known by.
    hashed: Vec<String>,
    rows: u64,
    /// Sixteen hex digits for each row, unless there are too many.
    hashes: Option<String>,
}

/// Where the next run starts.
#[derive(Serialize, Deserialize)]
pub(super) struct Position {
    last_record: Option<Vec<serde_json::Value>>,
    window: Option<Window>,
}

impl Position {
    pub fn into_diff(self) -> Result<Diff> {
        let options = self.last_record.map(|key| ("last_record".to_owned(), key.into()));
        Ok(Diff { options: options.into_iter().collect(), memory: Data::new(self.window)? })
    }
}

impl Cursor {
    /// What it follows and where it stands, in words.
    pub fn outline(&self) -> String {
        let columns = listed(self.columns.iter().map(|column| &column.field.name));
        match &self.last_record {
            Some(key) => format!("{columns}, after {}", key.join(", ")),
            None => format!("{columns}, from the start"),
        }
    }

    pub fn plan(
        source: &Shared,
        table: Option<&Table>,
        result: &[Field],
        request: &InputRequest<'_>,
    ) -> Result<Self> {
        let options = &source.options;
        let columns = key_columns(source, table, result)?;
        let last_record = options.last_record.as_ref().map(|key| key::read(&columns, key));
        let last_record = last_record.transpose()?;
        let lookback = options.lookback.as_ref().filter(|lookback| !lookback.is_zero());
        if let Some(lookback) = lookback {
            columns[0].check_lookback(lookback)?;
        }
        let width = if columns[0].is_time() || lookback.is_some() { 1 } else { columns.len() };

        let names = || columns.iter().map(|column| &column.field.name);
        let is_selected = |name: &String| result.iter().any(|field| field.name == *name);
        let window = request.memory.read::<Option<Window>>().ok().flatten().filter(|window| {
            window.last_record == last_record
                && window.columns.iter().eq(names())
                && window.is_sound(&columns)
                && window.hashed.iter().all(is_selected)
        });
        let stored = table.map_or(Vec::new(), |table| stored(table, result));
        let hashed = table
            .filter(|_| request.remember)
            .and_then(|table| hashed(table, &columns[..width], result, lookback.is_some()));
        Ok(Self {
            columns,
            width,
            last_record,
            window,
            hashed,
            stored,
            merges: request.order_matters,
        })
    }
}

impl Window {
    /// Whether its keys are keys of `columns`, as they are unless the diff was edited.
    fn is_sound(&self, columns: &[KeyColumn]) -> bool {
        let is_key = |key: &Key| {
            key.len() == self.width
                && key.iter().zip(columns).all(|(it, column)| column.read(it).as_ref() == Ok(it))
        };
        (1..=columns.len()).contains(&self.width)
            && self.keys.as_ref().is_none_or(|(from, to)| is_key(from) && is_key(to))
    }
}

fn key_columns(source: &Shared, table: Option<&Table>, result: &[Field]) -> Result<Vec<KeyColumn>> {
    let features = source.dialect().features();
    let mut names = source.options.incremental_columns.clone();
    if let Some(table) = table.filter(|_| names.is_empty()) {
        names.extend(table.primary_key.iter().cloned().map(Spanned::new));
        if features.sorts_key_by_name {
            names.sort_by(|a, b| a.cmp(b));
        }
        if names.is_empty() {
            return Err(Error::config(format_args!(
                "the table {} has no primary key to follow; set `incremental_columns`",
                table.name
            )));
        }
    }
    let find = |name: &Spanned<String>, fields: &[Field], place: &str| {
        let known = || fields.iter().map(|field| field.name.as_str());
        Names::new(known()).find(name)?.ok_or_else(|| {
            let (name, error, known) = (name.as_str(), name, listed(known()));
            error.error(format_args!("the cursor's column {name:?} is not {place}: {known}"))
        })
    };
    let column = |name| {
        let position = find(name, result, "among those selected")?;
        let mut field = result[position].clone();
        if let Some(table) = table {
            let stored = &table.fields[find(name, &table.fields, "among the table's")?];
            field.name.clone_from(&stored.name);
            field.nullable = stored.nullable && !table.primary_key.contains(&stored.name);
            // A column with no declared type has that of the values in the result.
            if !stored.ty.declaration.is_empty() {
                field.ty.clone_from(&stored.ty);
            }
        }
        KeyColumn::new(&field, position, features.times_are_text).map_err(|why| name.error(why))
    };
    names.iter().map(column).collect()
}

/// The columns to know a row by, unless no row can appear at or below the greatest `key`.
fn hashed(
    table: &Table,
    key: &[KeyColumn],
    result: &[Field],
    looks_back: bool,
) -> Option<Vec<String>> {
    let in_key = |name: &String| key.iter().any(|column| column.field.name == *name);
    let is_unique = table.unique_keys.iter().any(|unique| unique.iter().all(in_key))
        && key.iter().all(|column| !column.field.nullable);
    if is_unique {
        let names = key.iter().map(|column| result[column.position].name.clone());
        return looks_back.then(|| names.collect());
    }
    Some(stored(table, result).into_iter().map(|at| result[at].name.clone()).collect())
}

/// The positions in `result` of the columns of `table`. What the query computes, such as `now()`,
/// may differ when the same row is read again.
fn stored(table: &Table, result: &[Field]) -> Vec<usize> {
    let names = Names::new(table.fields.iter().map(|field| field.name.as_str()));
    (0..result.len()).filter(|&at| !matches!(names.find(&result[at].name), Ok(None))).collect()
}
