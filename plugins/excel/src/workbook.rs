//! A workbook of any kind, as sheets of rows.

use std::{
    fmt,
    fs::File,
    io::{self, BufReader, Seek},
    iter,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use bulk_core::{Error, Result, plugin::Content};
use calamine::{Dimensions, Reader, SheetType, Sheets};

use crate::{
    cell::{Cell, Epoch},
    kind::{self, Failure, Opened},
};

/// A cell's row and column, counted from 0, and its value.
type Placed = ((u32, u32), Option<Cell>);

pub(crate) struct Workbook {
    pub(crate) name: Arc<str>,
    pub(crate) size: u64,
    pub(crate) epoch: Epoch,
    /// If not, no sheet has a merged range.
    pub(crate) may_merge: bool,
    sheets: Sheets<BufReader<File>>,
}

/// A row in which something shows.
pub(crate) struct Row {
    /// Counted from 0.
    pub(crate) index: u32,
    /// Each cell after its column, from left to right.
    pub(crate) cells: Vec<(u32, Cell)>,
}

impl Row {
    pub(crate) fn get(&self, column: u32) -> Option<&Cell> {
        // In a row with no gaps, a column is its own position.
        if let Some((_, cell)) = self.cells.get(column as usize).filter(|it| it.0 == column) {
            return Some(cell);
        }
        let at = self.cells.binary_search_by_key(&column, |(column, _)| *column).ok()?;
        Some(&self.cells[at].1)
    }

    /// The cells in which something shows.
    pub(crate) fn filled(&self) -> impl Iterator<Item = &(u32, Cell)> {
        self.cells.iter().filter(|(_, cell)| !cell.looks_blank())
    }

    /// The text of the first of those, if it is text.
    pub(crate) fn label(&self) -> Option<&str> {
        let (_, Cell::Text(text)) = self.filled().next()? else { return None };
        Some(text.trim())
    }

    /// Whether all of them are text.
    pub(crate) fn is_text(&self) -> bool {
        self.filled().all(|(_, cell)| matches!(cell, Cell::Text(_)))
    }
}

impl Workbook {
    /// The library seeks back and forth, and hides the cause of a failed read. So it is given a
    /// local copy, and whatever goes wrong after that is the fault of the file.
    pub(crate) fn open(content: Content) -> Result<Self> {
        let name = content.name().clone();
        let (source, size) = content.into_seekable()?;
        let mut bytes = source.read(0..size)?;
        let copy = tempfile::tempfile().and_then(|mut copy| {
            io::copy(&mut bytes, &mut copy)?;
            copy.rewind().map(|()| BufReader::new(copy))
        });
        let copy = copy.map_err(|why| {
            Error::io(format_args!("cannot copy {name} to the temporary folder"), why)
        })?;
        let Opened { sheets, may_merge } = guard(&name, || kind::open(copy, size))?;
        let is_1904 = match &sheets {
            Sheets::Xlsx(book) => book.has_1904_epoch(),
            Sheets::Xlsb(book) => book.has_1904_epoch(),
            Sheets::Xls(book) => book.has_1904_epoch(),
            Sheets::Ods(_) => false,
        };
        let epoch = if is_1904 { Epoch::Year1904 } else { Epoch::Year1900 };
        Ok(Self { name, size, epoch, may_merge, sheets })
    }

    /// The sheets that have cells, as charts do not.
    pub(crate) fn sheet_names(&self) -> Vec<String> {
        let sheets = self.sheets.sheets_metadata().iter();
        sheets.filter(|it| it.typ == SheetType::WorkSheet).map(|it| it.name.clone()).collect()
    }

    /// The merged ranges of a sheet. The library does not report those of an ods file.
    pub(crate) fn merged(&mut self, sheet: &str) -> Result<Vec<Dimensions>> {
        guard(&self.name, || match &mut self.sheets {
            Sheets::Xlsx(book) => Ok(book.merge_cells_by_sheet_name(sheet)?),
            Sheets::Xlsb(book) => Ok(book.merge_cells_by_sheet_name(sheet)?),
            Sheets::Xls(book) => Ok(book.merge_cells_by_sheet_name(sheet)?),
            Sheets::Ods(_) => Ok(Vec::new()),
        })
    }

    /// The rows of a sheet in which something shows, from the top.
    pub(crate) fn rows(
        &mut self,
        sheet: &str,
    ) -> Result<impl Iterator<Item = Result<Row>> + use<'_>> {
        let Self { name, sheets, .. } = self;
        let mut cells = guard(name, || cells(sheets, sheet))?.fuse().peekable();
        let mut width = 0;
        let mut next_row = move || {
            while let Some(first) = cells.next() {
                let ((index, column), cell) = first?;
                let mut row = Row { index, cells: Vec::with_capacity(width) };
                row.cells.extend(cell.map(|cell| (column, cell)));
                let within = |next: &Result<Placed, _>| !matches!(next, Ok(it) if it.0.0 > index);
                while let Some(next) = cells.next_if(within) {
                    let ((next, column), cell) = next?;
                    if next < index {
                        return Err("its rows are out of order".into());
                    }
                    row.cells.extend(cell.map(|cell| (column, cell)));
                }
                row.cells.sort_by_key(|(column, _)| *column);
                width = row.cells.len();
                if row.filled().next().is_some() {
                    return Ok(Some(row));
                }
            }
            Ok(None)
        };
        Ok(iter::from_fn(move || guard(name, &mut next_row).transpose()))
    }
}

/// The cells of a sheet, row by row. Those of xlsx and xlsb files are read as they are asked for.
fn cells<'a>(
    sheets: &'a mut Sheets<BufReader<File>>,
    sheet: &str,
) -> Result<Box<dyn Iterator<Item = Result<Placed, Failure>> + 'a>, Failure> {
    Ok(match sheets {
        Sheets::Xlsx(book) => {
            let mut cells = book.worksheet_cells_reader(sheet)?;
            let cells = iter::from_fn(move || cells.next_cell_with_formula_metadata().transpose());
            Box::new(cells.map(|cell| {
                let cell = cell?;
                Ok((cell.pos, Cell::new(cell.value.into()).or(cell.formula.map(|_| Cell::Formula))))
            }))
        }
        Sheets::Xlsb(book) => {
            let mut cells = book.worksheet_cells_reader(sheet)?;
            Box::new(iter::from_fn(move || cells.next_cell().transpose()).map(|cell| {
                let cell = cell?;
                Ok((cell.get_position(), Cell::new(cell.get_value().clone().into())))
            }))
        }
        Sheets::Xls(_) | Sheets::Ods(_) => {
            let range = sheets.worksheet_range(sheet)?;
            let (top, left) = range.start().unwrap_or_default();
            Box::new(iter::zip(top.., range.into_rows()).flat_map(move |(row, cells)| {
                iter::zip(left.., cells).map(move |(column, it)| Ok(((row, column), Cell::new(it))))
            }))
        }
    })
}

/// Calls the library, which may fail or panic on a damaged file.
fn guard<T>(name: &str, call: impl FnOnce() -> Result<T, Failure>) -> Result<T> {
    let unreadable = |why: &dyn fmt::Display| {
        let why = bulk_core::config::printable(&why.to_string());
        Error::data(format_args!("the workbook cannot be read: {why}")).at(name)
    };
    match panic::catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|why| unreadable(&why)),
        Err(_) => Err(unreadable(&"its contents contradict each other")),
    }
}
