//! Merged ranges, whose blank cells repeat their value.

use std::{iter::Peekable, vec};

use bulk_core::BadValue;
use calamine::Dimensions;

use crate::{
    cell::Cell,
    layout::{Layout, Source},
    options::Repeats,
    workbook::Row,
};

/// The merged ranges of a sheet, as its rows go by.
pub(crate) struct Merged {
    /// From the top.
    ahead: Peekable<vec::IntoIter<Dimensions>>,
    /// For each of the job's columns, the last row of its latest range, and what a blank cell in
    /// that range holds.
    current: Vec<Option<(u32, Cell)>>,
}

impl Merged {
    /// Whether any column of `layout` heeds merged ranges.
    pub(crate) fn matters_to(layout: &Layout) -> bool {
        layout.columns.iter().any(|it| it.reading.cells.search_merged_cell != Some(Repeats(false)))
    }

    pub(crate) fn new(mut ranges: Vec<Dimensions>, layout: &Layout) -> Self {
        ranges.sort_by_key(|range| range.start);
        Self { ahead: ranges.into_iter().peekable(), current: vec![None; layout.columns.len()] }
    }

    pub(crate) fn enter(&mut self, row: &Row, layout: &Layout) {
        while let Some(Dimensions { start, end }) = self.ahead.next_if(|it| it.start.0 <= row.index)
        {
            let Some(value) = row.get(start.1).filter(|_| start.0 == row.index) else { continue };
            for (at, source) in layout.sources.iter().enumerate() {
                if !matches!(source, Source::Column(column) if (start.1..=end.1).contains(column)) {
                    continue;
                }
                let repeated = match (layout.columns[at].reading.cells.search_merged_cell, value) {
                    (Some(Repeats(false)), _) => continue,
                    (None, Cell::Number(number)) => Cell::Bad(Box::new(BadValue::new(
                        number.to_string(),
                        "the number is merged across cells, and a sum would count it in each; \
                         set `search_merged_cell: true` to repeat it, or `false` for nulls",
                    ))),
                    _ => value.clone(),
                };
                self.current[at] = Some((end.0, repeated));
            }
        }
    }

    pub(crate) fn value(&self, row: &Row, column: usize) -> Option<&Cell> {
        self.current[column].as_ref().filter(|(last, _)| row.index <= *last).map(|(_, cell)| cell)
    }
}
