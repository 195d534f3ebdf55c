//! Reads the records of one file.

use std::{mem, sync::Arc};

use bulk_core::{
    BadValue, Result,
    convert::BadValues,
    padded::Padded,
    page::Values,
    plugin::{Parsed, RecordLayout, RecordReader},
    reject::Faults,
};

use super::{
    binding::Binding,
    cells::{Cells, Rewritten},
    dialect::Dialect,
    explain,
    fences::Offsets,
    format::{Column, Rules},
    grid::Grid,
    lexer::Lexer,
    scanner::Scanner,
    seek,
};

/// What holds for one file.
pub(super) struct Layout {
    pub(super) rules: Arc<Rules>,
    pub(super) dialect: Dialect,
    pub(super) scanner: Option<Scanner>,
    pub(super) binding: Binding,
    /// How the first line after the head starts. If it is bad, it may be a header.
    first_line: Vec<u8>,
}

impl Layout {
    /// The layout of a file whose records start with `body`.
    pub(super) fn new(rules: Arc<Rules>, dialect: Dialect, binding: Binding, body: &[u8]) -> Self {
        let start = &body[..body.len().min(256)];
        let end = dialect.next_line_end(start, 0).map_or(start.len(), |end| end.start);
        let scanner = Scanner::new(&dialect, rules.level);
        Self { rules, dialect, scanner, binding, first_line: start[..end].to_vec() }
    }

    /// The length of the delimiter.
    #[inline]
    pub(super) fn gap(&self) -> usize {
        self.dialect.delimiter.len()
    }

    /// Whether a record may have `count` fields.
    pub(super) fn allows(&self, count: usize) -> bool {
        (count >= self.binding.width || self.rules.allow_optional)
            && (count <= self.binding.width || self.rules.allow_extra)
    }

    /// Whether `record` looks like the file's first.
    pub(super) fn is_first(&self, record: &[u8]) -> bool {
        !self.first_line.is_empty() && record.starts_with(&self.first_line)
    }
}

impl RecordLayout for Layout {
    fn guess_start(&self, window: &[u8]) -> Option<usize> {
        seek::record_start(self, window)
    }

    fn reader(&self) -> Box<dyn RecordReader + '_> {
        let (grid, lines, rewritten) = Default::default();
        Box::new(Reader { layout: self, grid, lines, rewritten })
    }

    fn unfinished(&self, text: Padded<'_>) -> Option<(usize, String)> {
        let mut lexer = Lexer::new(&self.dialect, text.bytes(), false);
        lexer.item(0, &mut Offsets::default());
        Some((lexer.open_quote?, "the quote that opens on this line is not closed".into()))
    }
}

struct Reader<'a> {
    layout: &'a Layout,
    grid: Grid,
    lines: Offsets,
    rewritten: Rewritten,
}

impl RecordReader for Reader<'_> {
    fn parse(&mut self, text: Padded<'_>, last: bool) -> Result<Parsed> {
        let layout = self.layout;
        let len = self.grid.fill(layout, text, last, &mut self.lines);
        self.rewritten.fill(layout, &text, &self.grid.fences);
        let (rows, mut faults) = (self.grid.rows.len(), Faults::default());
        let columns = layout.rules.columns.iter().zip(&layout.binding.fields);
        let columns = columns.map(|(column, field)| match *field {
            Some(field) => {
                faults.in_column(&column.name, |bad| self.convert(text, column, field, bad))
            }
            None => Values::null(column.ty, rows),
        });
        let columns = columns.collect();
        let (rows, malformed) =
            (mem::take(&mut self.grid.records), mem::take(&mut self.grid.malformed));
        let filtered = mem::take(&mut self.grid.blank);
        Ok(Parsed { len, rows, columns, faults, malformed, filtered })
    }
}

impl Reader<'_> {
    fn convert(
        &self,
        text: Padded<'_>,
        column: &Column,
        field: usize,
        found: &mut BadValues,
    ) -> Values {
        let cells = Cells::new(
            self.layout,
            text,
            &self.grid,
            &self.rewritten,
            field,
            column.null.as_deref(),
        );
        let values = match cells.usual() {
            Some(usual) => column.reader.read(usual, found),
            None => column.reader.read(cells.iter(), found),
        };
        for (row, bad) in found.iter_mut() {
            let record = &self.grid.records[*row];
            let record = &text[record.start as usize..record.end as usize];
            if let Some(cell) = cells.get(*row) {
                explain::bad_value(self.layout, column, record, &cell, bad);
            }
        }
        if let Some(limit) = self.layout.rules.max_quoted {
            self.limit_quoted(cells, limit, found);
        }
        values
    }

    /// Finds the quoted values that have more than `limit` UTF-16 units.
    fn limit_quoted(&self, cells: Cells<'_>, limit: usize, found: &mut BadValues) {
        for (row, cell) in cells.iter().enumerate() {
            let Some(cell) = cell.filter(|cell| cell.len() > limit) else { continue };
            if self.layout.dialect.inside_quotes(cells.written(row)).is_some()
                && String::from_utf8_lossy(&cell).encode_utf16().nth(limit).is_some()
            {
                let reason =
                    format_args!("longer than {limit} characters; raise `max_quoted_size_limit`");
                found.push((row, BadValue::new(cell.bytes(), reason)));
            }
        }
    }
}
