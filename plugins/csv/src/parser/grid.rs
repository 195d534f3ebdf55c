//! Splits a page of text into rows of fields.

use std::ops::Range;

use bulk_core::{padded::Padded, plugin::Malformed};

use super::{
    explain,
    fences::{INTRICATE, Offsets, between, fields, offset},
    layout::Layout,
    lexer::{Item, Lexer},
};

/// The rows of one page. Each has at least as many fields as its layout is wide; one that its
/// record lacks lies between two fences at the same offset.
#[derive(Default)]
pub(super) struct Grid {
    pub(super) fences: Offsets,
    /// The index of each row's first fence.
    pub(super) rows: Vec<u32>,
    /// The text of each row.
    pub(super) records: Vec<Range<u32>>,
    pub(super) malformed: Vec<Malformed>,
    /// How many records would have been rows but for `skip_blank_rows`.
    pub(super) blank: u64,
}

impl Grid {
    /// Takes the whole records at the start of `text`, and gives their length. `lines` is scratch.
    pub(super) fn fill(
        &mut self,
        layout: &Layout,
        text: Padded<'_>,
        last: bool,
        lines: &mut Offsets,
    ) -> usize {
        self.fences.clear();
        self.records.reserve(self.rows.len() + self.rows.len() / 8);
        self.rows.clear();
        let mut lexer = Lexer::new(&layout.dialect, text.bytes(), last);
        let mut at = 0;
        loop {
            if let Some(scanner) = layout.scanner.as_ref().filter(|_| !lexer.is_recovering(at)) {
                let mut first = self.fences.len();
                lines.clear();
                let stopped = scanner.scan(&layout.dialect, text, at, &mut self.fences, lines);
                for &line in lines.iter() {
                    self.admit(layout, &text, first, line as usize);
                    first = line as usize;
                }
                at = offset(self.fences[first]);
                if !stopped && !last {
                    return at;
                }
            }
            let first = self.fences.len();
            let Some((item, next)) = lexer.item(at, &mut self.fences) else { return at };
            match item {
                Item::Nothing => {}
                Item::Record => self.admit(layout, &text, first, self.fences.len() - 1),
                Item::Broken(line, broken) => {
                    let field = self.fences.len() - first - 1;
                    self.malformed.push(explain::broken(layout, &text, line, broken, field));
                }
            }
            at = next;
        }
    }

    /// Takes the line whose fences go from index `first` to `last`.
    #[inline(always)]
    fn admit(&mut self, layout: &Layout, text: &[u8], first: usize, last: usize) {
        let record = between(self.fences[first], self.fences[last], layout.gap());
        if record.is_empty() {
            return;
        }
        let fits = last - first == layout.binding.width;
        let may_skip = layout.rules.skip_blank && !text[record.start].is_ascii_alphanumeric();
        if fits && !may_skip {
            self.push(first, record);
        } else {
            self.admit_unusual(layout, text, first, last, record);
        }
    }

    #[inline(never)]
    fn admit_unusual(
        &mut self,
        layout: &Layout,
        text: &[u8],
        first: usize,
        last: usize,
        record: Range<usize>,
    ) {
        let (count, width) = (last - first, layout.binding.width);
        let allowed = layout.allows(count);
        // A blank row holds no data, so it is not worth a complaint about its shape.
        if (layout.rules.skip_blank || !allowed)
            && fields(text, &self.fences[first..=last], layout.gap())
                .all(|it| layout.dialect.is_blank(it))
        {
            self.blank += u64::from(allowed);
            return;
        }
        if !allowed {
            self.malformed.push(explain::miscounted(layout, text, record, count));
        } else if count < width {
            self.push(self.fences.len(), record);
            self.fences.push(self.fences[first] & !INTRICATE);
            for index in first + 1..=first + width {
                let lacked = if index > last { INTRICATE } else { 0 };
                self.fences.push(self.fences[index.min(last)] | lacked);
            }
        } else {
            self.push(first, record);
        }
    }

    #[inline(always)]
    fn push(&mut self, first: usize, record: Range<usize>) {
        self.rows.push(first as u32);
        self.records.push(record.start as u32..record.end as u32);
    }
}
