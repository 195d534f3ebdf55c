//! The values of one column, and their shapes.
//!
//! Most of what a guess asks of a cell does not depend on which digits it has. A column of numbers
//! or times has few shapes, so each question is put to one cell of each.

use std::borrow::Cow;

use foldhash::HashMap;

use super::number::Separators;
use crate::convert::TextOptions;

/// The cells of a column that are neither empty nor the mark for null.
pub(super) struct Cells<'a> {
    all: &'a [Cow<'a, str>],
    null: Option<&'a str>,
    /// One cell of each shape, if all may be numbers.
    pub numerals: Option<Vec<&'a str>>,
}

impl<'a> Cells<'a> {
    pub fn new(all: &'a [Cow<'a, str>], null: Option<&'a str>, given: &TextOptions) -> Self {
        let cells = Self { all, null, numerals: None };
        let shapes = cells.shapes(|cell| Separators::any_reads(cell, given).then_some(cell));
        let numerals = shapes.ok().map(|shapes| shapes.into_iter().map(|(cell, _)| cell).collect());
        Self { numerals, ..cells }
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (cells, null) = (self.all.iter().map(|cell| &**cell), self.null);
        cells.filter(move |cell| !cell.is_empty() && Some(*cell) != null)
    }

    pub fn first(&self) -> Option<&'a str> {
        self.iter().next()
    }

    /// The first cell whose shape fails `test`.
    pub fn first_unlike(&self, test: impl Fn(&str) -> bool) -> Option<&'a str> {
        self.shapes(|cell| test(cell).then_some(())).err()
    }

    /// What `read` makes of the first cell of each shape, and how many cells have that shape, or
    /// else the first cell that it refuses.
    ///
    /// In a shape all digits are alike, but for a zero that could be a leading or a trailing one.
    pub fn shapes<T>(
        &self,
        read: impl Fn(&'a str) -> Option<T>,
    ) -> Result<Vec<(T, usize)>, &'a str> {
        let (mut found, mut places) = (Vec::<(T, usize)>::new(), HashMap::default());
        let mut shape = Vec::new();
        for cell in self.iter() {
            let bytes = cell.as_bytes();
            shape.clear();
            shape.extend(bytes.iter().map(|&byte| if byte.is_ascii_digit() { b'1' } else { byte }));
            for at in [usize::from(matches!(bytes[0], b'+' | b'-')), bytes.len() - 1] {
                if let Some(digit) = shape.get_mut(at) {
                    *digit = bytes[at].min(*digit);
                }
            }
            let place = match places.get(&shape) {
                Some(&place) => place,
                None => {
                    found.push((read(cell).ok_or(cell)?, 0));
                    *places.entry(shape.clone()).or_insert(found.len() - 1)
                }
            };
            found[place].1 += 1;
        }
        Ok(found)
    }
}
