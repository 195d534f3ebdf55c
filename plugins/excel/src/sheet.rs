//! Reads one sheet into chunks.

use std::{iter::Peekable, mem, sync::Arc, vec};

use bulk_core::{
    BadValue, Result, Schema,
    page::Page,
    plugin::{Chunk, PageSink, Seam},
    reject::Faults,
};
use calamine::Dimensions;

use crate::{
    cell::{Cell, column_letters},
    column::Converter,
    layout::{Layout, Source},
    options::{Address, ExcelParser, Repeats},
    parser::find_sheet,
    workbook::{Row, Workbook},
};

/// The most rows and cells from which a sheet's header and types are taken.
const SAMPLE_ROWS: usize = 10_000;
const SAMPLE_CELLS: usize = 1_000_000;

/// The bytes of cells that make a good page.
const PAGE_BYTES: usize = 512 << 10;

/// The first rows of a sheet.
pub(crate) fn sample(book: &mut Workbook, sheet: &str) -> Result<Vec<Row>> {
    let (mut sample, mut cells) = (Vec::new(), 0);
    for row in book.rows(sheet)?.take(SAMPLE_ROWS) {
        let row = row?;
        cells += row.cells.len();
        sample.push(row);
        if cells >= SAMPLE_CELLS {
            break;
        }
    }
    Ok(sample)
}

/// What messages call a sheet.
pub(crate) fn place(book: &Workbook, sheet: &str) -> String {
    format!("{}, sheet {sheet:?}", book.name)
}

/// Gives `send` the rows of a sheet, in chunks of about `chunk_bytes`.
pub(crate) fn read(
    book: &mut Workbook,
    sheet: &str,
    options: &ExcelParser,
    schema: &Schema,
    chunk_bytes: u64,
    send: &mut dyn FnMut(Cells) -> Result<()>,
) -> Result<()> {
    let (place, sample) = (place(book, sheet), sample(book, sheet)?);
    if sample.is_empty() {
        return Ok(());
    }
    let layout = Layout::new(options, schema, sheet, &sample, book.epoch);
    let mut layout = layout.map_err(|error| error.at(&place))?;
    drop(sample);
    for source in &mut layout.sources {
        if let Source::Address(address) = source {
            *source = Source::Constant(look_up(book, sheet, address)?);
        }
    }
    let converters = layout.columns.iter().map(|it| Converter::new(it, options, book.epoch));
    let converters = converters.collect::<Result<_>>()?;
    let table = Arc::new(Table { place: place.into(), schema: schema.clone(), converters });
    let mut merged = Merged::new(book, sheet, &layout)?;
    let (mut batches, mut batch) = (Vec::new(), Batch::default());
    for row in book.rows(sheet)? {
        let row = row?;
        merged.enter(&row, &layout);
        if row.index >= layout.first_row && !options.skips(&row) {
            batch.push(&row, &layout, &merged);
        }
        if batch.bytes >= PAGE_BYTES {
            batches.push(mem::take(&mut batch));
        }
        if (batches.len() * PAGE_BYTES) as u64 >= chunk_bytes.max(1) {
            send(Cells { table: table.clone(), batches: mem::take(&mut batches), size: 0 })?;
        }
    }
    batches.extend((batch.bytes > 0).then_some(batch));
    send(Cells { table, batches, size: 0 })
}

fn look_up(book: &mut Workbook, sheet: &str, address: &Address) -> Result<Option<Cell>> {
    let sheet = find_sheet(book, address.sheet.as_deref().unwrap_or(sheet))?;
    let before = |row: &Result<Row>| row.as_ref().is_ok_and(|row| row.index < address.row);
    let row = book.rows(&sheet)?.find(|row| !before(row)).transpose()?;
    Ok(row.filter(|row| row.index == address.row).and_then(|row| row.get(address.column).cloned()))
}

/// The merged ranges of a sheet, as its rows go by.
struct Merged {
    /// From the top.
    ahead: Peekable<vec::IntoIter<Dimensions>>,
    /// For each of the job's columns, the last row of its latest range, and what a blank cell in
    /// that range holds.
    current: Vec<Option<(u32, Cell)>>,
}

impl Merged {
    fn new(book: &mut Workbook, sheet: &str, layout: &Layout) -> Result<Self> {
        let mut columns = layout.columns.iter();
        let ignored = columns.all(|it| it.reading.cells.search_merged_cell == Some(Repeats(false)));
        let mut ranges = if ignored { Vec::new() } else { book.merged(sheet)? };
        ranges.sort_by_key(|range| range.start);
        Ok(Self { ahead: ranges.into_iter().peekable(), current: vec![None; layout.columns.len()] })
    }

    fn enter(&mut self, row: &Row, layout: &Layout) {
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

    fn value(&self, row: &Row, column: usize) -> Option<&Cell> {
        self.current[column].as_ref().filter(|(last, _)| row.index <= *last).map(|(_, cell)| cell)
    }
}

/// The cells of one page, a column at a time.
#[derive(Default)]
struct Batch {
    numbers: Vec<u64>,
    columns: Vec<Vec<Option<Cell>>>,
    faults: Faults,
    bytes: usize,
}

impl Batch {
    fn push(&mut self, row: &Row, layout: &Layout, merged: &Merged) {
        let number = u64::from(row.index) + 1;
        if let Some(named) = &layout.whole
            && let Some((stray, _)) = row.filled().find(|it| named.binary_search(&it.0).is_err())
        {
            let reason = format!(
                "column {} is filled but has no header; list the columns to read in `columns`",
                column_letters(*stray)
            );
            self.faults.add(self.numbers.len(), None, BadValue::new("", reason));
        }
        self.numbers.push(number);
        self.columns.resize_with(layout.sources.len(), Vec::new);
        for (at, source) in layout.sources.iter().enumerate() {
            let cell = match source {
                Source::Column(column) => row.get(*column).or(merged.value(row, at)).cloned(),
                Source::RowNumber => Some(Cell::Number(number as f64)),
                Source::Constant(cell) => cell.clone(),
                Source::Address(_) => unreachable!("addresses are looked up before the rows"),
            };
            self.bytes += size_of::<Cell>();
            if let Some(Cell::Text(text)) = &cell {
                self.bytes += text.len();
            }
            self.columns[at].push(cell);
        }
    }
}

/// What the chunks of a sheet share.
struct Table {
    place: Arc<str>,
    schema: Schema,
    converters: Vec<Converter>,
}

/// Rows that have been read, and are yet to be converted.
pub(crate) struct Cells {
    table: Arc<Table>,
    batches: Vec<Batch>,
    /// The bytes of the file that they stand for.
    pub(crate) size: u64,
}

impl Chunk for Cells {
    fn size(&self) -> u64 {
        self.size
    }

    fn read(&mut self, _before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let Table { place, schema, converters } = &*self.table;
        for Batch { numbers, columns, faults, .. } in &self.batches {
            let mut faults = faults.clone();
            let columns =
                schema.iter().zip(converters).zip(columns).map(|((it, reader), cells)| {
                    faults.in_column(&it.name, |found| reader.read(cells, found))
                });
            let page = Page::new(place.clone(), numbers.iter().copied(), schema, columns.collect());
            pages.push(page, faults)?;
        }
        Ok(Seam::default())
    }
}
