//! The values of one field in every row.

use bulk_core::padded::{Padded, PaddedBuf};

use super::{
    dialect::{Mark, spaces, starts_with},
    fences::{INTRICATE, between, offset},
    grid::Grid,
    layout::Layout,
};

/// Where a value is: in the page's text, or with [`REWRITTEN`] set in `start`, in the scratch text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Span {
    start: u32,
    end: u32,
}

const REWRITTEN: u32 = 1 << 31;
const NULL: Span = Span { start: u32::MAX, end: u32::MAX };

/// One column of a page.
#[derive(Default)]
pub(super) struct Cells {
    spans: Vec<Span>,
    /// The values that do not stand in the text as they are.
    rewritten: PaddedBuf,
}

impl Cells {
    /// Finds the values of `field`.
    pub(super) fn gather(&mut self, layout: &Layout, text: Padded<'_>, grid: &Grid, field: usize) {
        self.spans.clear();
        self.rewritten.truncate(0);
        if layout.dialect.trim {
            self.find::<true>(layout, text, grid, field);
        } else {
            self.find::<false>(layout, text, grid, field);
        }
        if let Some(null) = &layout.rules.null {
            for span in &mut self.spans {
                let value = value(*span, text, self.rewritten.padded());
                if value
                    .is_some_and(|it| it.len() == null.len() && starts_with(&it, null.as_bytes()))
                {
                    *span = NULL;
                }
            }
        }
    }

    #[inline(never)]
    fn find<const TRIM: bool>(
        &mut self,
        layout: &Layout,
        text: Padded<'_>,
        grid: &Grid,
        field: usize,
    ) {
        let Self { spans, rewritten } = self;
        let (fences, gap) = (&grid.fences[..], layout.gap());
        // No byte equals this stand-in. A longer quote makes its field intricate.
        let quote = layout.dialect.quote.as_ref().and_then(Mark::byte).map_or(0x100, u32::from);
        let empty_is_null = layout.rules.null.is_none();
        spans.extend(grid.rows.iter().map(move |&row| {
            let at = row as usize + field;
            let (next, first) = (fences[at + 1], fences[at]);
            if next & INTRICATE != 0 {
                return rewrite(layout, &text, first, next, rewritten);
            }
            let mut range = between(first, next, gap);
            if TRIM {
                range.start += spaces(text[range.clone()].iter());
                range.end -= spaces(text[range.clone()].iter().rev());
            }
            let quoted = (u32::from(text.load::<1>(range.start)[0]) == quote) & !range.is_empty();
            let (start, end) = (range.start as u32, range.end as u32);
            let span = Span { start: start + u32::from(quoted), end: end - u32::from(quoted) };
            std::hint::select_unpredictable(range.is_empty() & empty_is_null, NULL, span)
        }));
    }

    /// The values, with `None` for null. `text` is what they were gathered from.
    #[inline]
    pub(super) fn iter<'a>(
        &'a self,
        text: Padded<'a>,
    ) -> impl ExactSizeIterator<Item = Option<Padded<'a>>> {
        let rewritten = self.rewritten.padded();
        self.spans.iter().map(move |&span| value(span, text, rewritten))
    }

    pub(super) fn get<'a>(&'a self, text: Padded<'a>, row: usize) -> Option<Padded<'a>> {
        value(self.spans[row], text, self.rewritten.padded())
    }
}

#[inline(always)]
fn value<'a>(span: Span, text: Padded<'a>, rewritten: Padded<'a>) -> Option<Padded<'a>> {
    if span.start & REWRITTEN == 0 {
        Some(text.slice(span.start as usize..span.end as usize))
    } else if span.start == NULL.start {
        None
    } else {
        Some(rewritten.slice((span.start ^ REWRITTEN) as usize..span.end as usize))
    }
}

/// The value of an intricate field.
#[inline(never)]
fn rewrite(layout: &Layout, text: &[u8], first: u32, next: u32, rewritten: &mut PaddedBuf) -> Span {
    if offset(first) == offset(next) {
        return NULL;
    }
    let start = rewritten.len() as u32;
    layout.dialect.unquote(&text[between(first, next, layout.gap())], rewritten);
    Span { start: start | REWRITTEN, end: rewritten.len() as u32 }
}
