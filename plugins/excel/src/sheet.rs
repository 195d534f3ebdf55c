//! Reads one sheet into chunks.

use std::{mem, sync::Arc};

use bulk_core::{Result, Schema};

use crate::{
    batch::{Batch, Cells, Table},
    cell::Cell,
    column::Converter,
    layout::{Layout, Source},
    merged::Merged,
    options::{Address, ExcelParser},
    parser::find_sheet,
    workbook::{Row, Workbook},
};

/// The most rows and cells from which a sheet's header and types are taken.
const SAMPLE_ROWS: usize = 10_000;
const SAMPLE_CELLS: usize = 1_000_000;

/// The bytes of cells that make a good page.
const PAGE_BYTES: usize = 512 << 10;

/// The first rows of a sheet.
pub(crate) fn sample(rows: impl Iterator<Item = Result<Row>>) -> Result<Vec<Row>> {
    let (mut sample, mut cells) = (Vec::new(), 0);
    for row in rows.take(SAMPLE_ROWS) {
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
    let (place, epoch, may_merge) = (place(book, sheet), book.epoch, book.may_merge);
    let mut rest = book.rows(sheet)?;
    let mut sample = sample(&mut rest)?;
    if sample.is_empty() {
        return Ok(());
    }
    let layout = Layout::new(options, schema, sheet, &sample, epoch);
    let mut layout = layout.map_err(|error| error.at(&place))?;
    let converters = layout.columns.iter().map(|it| Converter::new(it, options, epoch));
    let converters = converters.collect::<Result<_>>()?;
    let table = Arc::new(Table { place: place.into(), schema: schema.clone(), converters });

    let (merges, mut ranges) = (may_merge && Merged::matters_to(&layout), Vec::new());
    // A workbook is read at one place at a time, so after a look elsewhere the sheet starts again.
    let rest = if merges || layout.sources.iter().any(|it| matches!(it, Source::Address(_))) {
        drop(rest);
        sample.clear();
        look_up_addresses(book, sheet, &mut layout)?;
        if merges {
            ranges = book.merged(sheet)?;
        }
        book.rows(sheet)?
    } else {
        rest
    };

    let mut merged = Merged::new(ranges, &layout);
    let (mut batches, mut batch) = (Vec::new(), Batch::default());
    for row in sample.into_iter().map(Ok).chain(rest) {
        let row = row?;
        merged.enter(&row, &layout);
        if row.index >= layout.first_row && !options.skips(&row) {
            batch.push(&row, &layout, &merged);
        }
        if batch.bytes() >= PAGE_BYTES {
            batches.push(mem::take(&mut batch));
        }
        if (batches.len() * PAGE_BYTES) as u64 >= chunk_bytes.max(1) {
            send(Cells { table: table.clone(), batches: mem::take(&mut batches), size: 0 })?;
        }
    }
    batches.extend((batch.bytes() > 0).then_some(batch));
    send(Cells { table, batches, size: 0 })
}

fn look_up_addresses(book: &mut Workbook, sheet: &str, layout: &mut Layout) -> Result<()> {
    for source in &mut layout.sources {
        if let Source::Address(address) = source {
            *source = Source::Constant(look_up(book, sheet, address)?);
        }
    }
    Ok(())
}

fn look_up(book: &mut Workbook, sheet: &str, address: &Address) -> Result<Option<Cell>> {
    let sheet = find_sheet(book, address.sheet.as_deref().unwrap_or(sheet))?;
    let before = |row: &Result<Row>| row.as_ref().is_ok_and(|row| row.index < address.row);
    let row = book.rows(&sheet)?.find(|row| !before(row)).transpose()?;
    Ok(row.filter(|row| row.index == address.row).and_then(|row| row.get(address.column).cloned()))
}
