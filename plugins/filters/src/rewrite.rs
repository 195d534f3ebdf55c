//! Converts columns, or values inside json columns, where they stand.

use std::{ops::Range, sync::Once};

use bulk_core::{
    Column, Result, Schema, Type,
    arrow_array::{Array, StringArray},
    config::Spanned,
    convert::{BadValues, TextsBuilder},
    json::{Json, JsonPath, Kind},
    page::{Page, Values},
    plugin::{Filter, PageFilter},
    reject::{Faults, Rejects},
};

use crate::{
    conversion::Conversion,
    names::{self, Unmatched},
};

/// The conversions of one filter.
pub struct Rewrites {
    input: Schema,
    unmatched: Unmatched,
    /// Whether a bad value rejects its row. If not, it becomes null.
    rejects: bool,
    /// For each column of the input.
    columns: Vec<Rewrite>,
}

#[derive(Default)]
struct Rewrite {
    inside: Vec<(JsonPath, Conversion)>,
    /// Applies after those inside.
    whole: Option<(Type, Conversion)>,
    nulled: Nulled,
}

impl Rewrites {
    pub fn new(input: &Schema, unmatched: Unmatched, rejects: bool) -> Self {
        let columns = input.iter().map(|_| Rewrite::default()).collect();
        Self { input: input.clone(), unmatched, rejects, columns }
    }

    /// Converts the column or path `name` to `to`. `conversion` is given the type that it has.
    pub fn add(
        &mut self,
        name: &Spanned<String>,
        to: Type,
        conversion: impl Fn(Type) -> Result<Conversion>,
    ) -> Result<()> {
        let target = self.unmatched.target(&self.input, name)?;
        if target.path.is_some() && to == Type::Timestamp {
            return Err(
                name.error("JSON has no timestamps; convert the path to a string or a number")
            );
        }
        for at in target.columns {
            let conversion = conversion(self.input[at].ty).map_err(names::at(name))?;
            match &target.path {
                None => self.columns[at].whole = Some((to, conversion)),
                Some(path) => {
                    let back = Conversion::embed(to)?;
                    self.columns[at].inside.push((path.clone(), conversion.then(back)));
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> (Schema, Filter) {
        let columns = self.input.iter().zip(&self.columns).map(|(old, new)| match new.whole {
            Some((ty, _)) if ty != old.ty => Column::new(&old.name, ty),
            Some(_) => Column { native: Default::default(), is_number: false, ..old.clone() },
            _ => old.clone(),
        });
        (columns.collect(), Filter::Parallel(Box::new(self)))
    }
}

impl PageFilter for Rewrites {
    fn apply(&self, page: Page, rejects: &mut Rejects) -> Result<Page> {
        let mut faults = Faults::default();
        let mut columns = page.columns().to_vec();
        for ((values, rewrite), column) in columns.iter_mut().zip(&self.columns).zip(&*self.input) {
            *values = if self.rejects {
                faults.in_column(&column.name, |bad| rewrite.apply(values, bad))
            } else {
                rewrite.nulled.in_column(&column.name, |bad| rewrite.apply(values, bad))
            };
        }
        Ok(rejects.remove(page.with_columns(columns), faults))
    }
}

impl Rewrite {
    fn apply(&self, values: &Values, bad: &mut BadValues) -> Values {
        let mut values = values.clone();
        for (path, conversion) in &self.inside {
            if let Values::Json(documents) = &values {
                values = Values::Json(convert_inside(documents, path, conversion, bad));
            }
        }
        match &self.whole {
            Some((_, conversion)) => conversion.apply(&values, bad),
            None => values,
        }
    }
}

/// Says, once, that a column's bad values are being loaded as null.
pub struct Nulled(Once);

impl Default for Nulled {
    fn default() -> Self {
        Self(Once::new())
    }
}

impl Nulled {
    pub fn in_column<T>(&self, name: &str, convert: impl FnOnce(&mut BadValues) -> T) -> T {
        let mut bad = BadValues::new();
        let converted = convert(&mut bad);
        if let Some((_, first)) = bad.first() {
            self.0.call_once(|| {
                tracing::warn!(
                    "column {name:?}: bad values become null, by `stop_on_invalid_record: false`; \
                     one is {first}"
                );
            });
        }
        converted
    }
}

/// Gathers the matches of all rows into one column, converts that, and puts the results back.
/// A document with a bad value becomes null.
fn convert_inside(
    documents: &StringArray,
    path: &JsonPath,
    conversion: &Conversion,
    bad: &mut BadValues,
) -> StringArray {
    let (places, matches) = gather(documents, path, bad);
    let mut bad_matches = BadValues::new();
    let Values::Json(converted) = conversion.apply(&Values::Json(matches), &mut bad_matches) else {
        unreachable!("a conversion inside json ends in json")
    };
    let mut spoiled = vec![false; documents.len()];
    for (index, value) in bad_matches {
        spoiled[places[index].0] = true;
        bad.push((places[index].0, value));
    }
    let mut changes = places.iter().zip(&converted).peekable();
    let mut out = TextsBuilder::new(documents.len());
    for (row, document) in documents.iter().enumerate() {
        let changes = std::iter::from_fn(|| changes.next_if(|((at, _), _)| *at == row));
        let Some(document) = document.filter(|_| !spoiled[row]).map(str::as_bytes) else {
            changes.for_each(drop);
            out.push_null();
            continue;
        };
        out.push_with(|out| {
            let mut copied = 0;
            for ((_, range), value) in changes {
                out.extend_from_slice(&document[copied..range.start]);
                out.extend_from_slice(value.unwrap_or("null").as_bytes());
                copied = range.end;
            }
            out.extend_from_slice(&document[copied..]);
        });
    }
    out.finish().into_strings(bad)
}

/// The row and range of each match that is not null, in order, and their texts.
fn gather(
    documents: &StringArray,
    path: &JsonPath,
    bad: &mut BadValues,
) -> (Vec<(usize, Range<usize>)>, StringArray) {
    let (mut places, mut found) = (Vec::new(), Vec::new());
    let mut texts = TextsBuilder::new(documents.len());
    for (row, document) in documents.iter().enumerate() {
        let Some(document) = document.map(Json::new) else { continue };
        path.find(document, &mut found);
        found.sort_by_key(|value| value.range_in(document).start);
        let mut end = 0;
        for value in found.drain(..).filter(|value| value.kind() != Kind::Null) {
            // With `..`, one match can lie inside another.
            let range = value.range_in(document);
            if range.start >= end {
                end = range.end;
                places.push((row, range));
                texts.push_bytes(value.text().as_bytes());
            }
        }
    }
    (places, texts.finish().into_strings(bad))
}
