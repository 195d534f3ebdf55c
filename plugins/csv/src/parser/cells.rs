//! The values in the fields of a page.

use std::ops::Range;

use bulk_core::padded::{Padded, PaddedBuf};

use super::{
    dialect::{Mark, spaces, starts_with},
    fences::{INTRICATE, between, offset},
    grid::Grid,
    layout::Layout,
};

/// The values of the intricate fields in a page, which do not stand in its text as they are.
#[derive(Default)]
pub(super) struct Rewritten {
    text: PaddedBuf,
    /// The index of the fence before each, rising, and its place in `text`.
    places: Vec<(u32, Range<u32>)>,
}

impl Rewritten {
    pub(super) fn fill(&mut self, layout: &Layout, text: &[u8], fences: &[u32]) {
        /// How many fences are passed over at once when none is marked.
        const STRIDE: usize = 32;
        self.text.truncate(0);
        self.places.clear();
        let strides = fences.get(1..).unwrap_or_default().chunks(STRIDE).zip((0..).step_by(STRIDE));
        for (stride, first) in strides {
            if stride.iter().fold(0, |all, fence| all | fence) & INTRICATE == 0 {
                continue;
            }
            for (&next, at) in stride.iter().zip(first..) {
                if next & INTRICATE != 0 && offset(fences[at]) < offset(next) {
                    let start = self.text.len() as u32;
                    let field = &text[between(fences[at], next, layout.gap())];
                    layout.dialect.unquote(field, &mut self.text);
                    self.places.push((at as u32, start..self.text.len() as u32));
                }
            }
        }
    }

    /// The value of the field after fence `at`, unless its record lacks it.
    #[inline(never)]
    fn get(&self, at: usize) -> Option<Padded<'_>> {
        let found = self.places.binary_search_by_key(&at, |&(at, _)| at as usize).ok()?;
        let (_, place) = &self.places[found];
        Some(self.text.padded().slice(place.start as usize..place.end as usize))
    }
}

/// One field of every row. The loop that converts it takes each value straight from the text.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    text: Padded<'a>,
    fences: &'a [u32],
    rows: &'a [u32],
    field: usize,
    rewritten: &'a Rewritten,
    /// The quote, or a number that no byte equals. A longer quote makes its field intricate.
    quote: u32,
    gap: usize,
    trim: bool,
    null: Option<&'a [u8]>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(
        layout: &'a Layout,
        text: Padded<'a>,
        grid: &'a Grid,
        rewritten: &'a Rewritten,
        field: usize,
        null: Option<&'a str>,
    ) -> Self {
        Self {
            text,
            fences: &grid.fences,
            rows: &grid.rows,
            field,
            rewritten,
            quote: layout.dialect.quote.as_ref().and_then(Mark::byte).map_or(0x100, u32::from),
            gap: layout.gap(),
            trim: layout.dialect.trim,
            null: null.map(str::as_bytes),
        }
    }

    /// The values, with `None` for null.
    #[inline(always)]
    pub(super) fn iter(self) -> impl ExactSizeIterator<Item = Option<Padded<'a>>> {
        self.rows.iter().map(
            #[inline(always)]
            move |&first| self.value(first),
        )
    }

    /// The same, if the options are the usual ones, which are then compiled in.
    #[inline(always)]
    pub(super) fn usual(self) -> Option<impl ExactSizeIterator<Item = Option<Padded<'a>>>> {
        let usual = self.gap == 1 && !self.trim && self.null.is_none();
        usual.then_some(self.rows.iter().map(
            #[inline(always)]
            move |&first| Self { gap: 1, trim: false, null: None, ..self }.value(first),
        ))
    }

    pub(super) fn get(self, row: usize) -> Option<Padded<'a>> {
        self.value(self.rows[row])
    }

    /// The field as it is written in `row`, whose record has it.
    pub(super) fn written(self, row: usize) -> &'a [u8] {
        let at = self.rows[row] as usize + self.field;
        &self.text.bytes()[between(self.fences[at], self.fences[at + 1], self.gap)]
    }

    /// The value in the row whose first fence has this index.
    #[inline(always)]
    fn value(self, first: u32) -> Option<Padded<'a>> {
        let at = first as usize + self.field;
        let pair = &self.fences[at..at + 2];
        let value = if pair[1] & INTRICATE == 0 {
            let mut cell =
                self.text.slice(offset(pair[0])..(pair[1] as usize).wrapping_sub(self.gap));
            if self.trim {
                cell = cell.slice(spaces(cell.iter())..cell.len());
                cell = cell.slice(0..cell.len() - spaces(cell.iter().rev()));
            }
            match cell.first() {
                None if self.null.is_none() => return None,
                Some(&byte) if u32::from(byte) == self.quote => cell.slice(1..cell.len() - 1),
                _ => cell,
            }
        } else {
            std::hint::cold_path();
            self.rewritten.get(at)?
        };
        let is_null =
            self.null.is_some_and(|null| value.len() == null.len() && starts_with(&value, null));
        (!is_null).then_some(value)
    }
}
