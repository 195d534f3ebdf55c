//! A workbook of any kind, as sheets of rows.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    iter,
    panic::{self, AssertUnwindSafe},
    sync::Arc,
};

use bulk_core::{Error, Result, plugin::Content};
use calamine::{Dimensions, Ods, Reader, SheetType, Sheets, Xls, Xlsb, Xlsx};

use crate::cell::{Cell, Epoch};

/// The most bytes in an xls file, or in one part of a zipped workbook once it is unpacked.
const MAX_BYTES: u64 = 4 << 30;

/// The most bytes between two tags, all of which the library would hold at once.
const MAX_TEXT_BYTES: usize = 64 << 20;

type Failure = Box<dyn std::error::Error>;

/// A cell's row and column, counted from 0, and its value.
type Placed = ((u32, u32), Option<Cell>);

pub(crate) struct Workbook {
    pub(crate) name: Arc<str>,
    pub(crate) size: u64,
    pub(crate) epoch: Epoch,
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
        let sheets = guard(&name, || open(copy, size))?;
        let is_1904 = match &sheets {
            Sheets::Xlsx(book) => book.has_1904_epoch(),
            Sheets::Xlsb(book) => book.has_1904_epoch(),
            Sheets::Xls(book) => book.has_1904_epoch(),
            Sheets::Ods(_) => false,
        };
        let epoch = if is_1904 { Epoch::Year1904 } else { Epoch::Year1900 };
        Ok(Self { name, size, epoch, sheets })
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
        let mut next_row = move || {
            while let Some(first) = cells.next() {
                let ((index, column), cell) = first?;
                let mut row = Row { index, cells: Vec::from_iter(cell.map(|it| (column, it))) };
                let within = |next: &Result<Placed, _>| !matches!(next, Ok(it) if it.0.0 > index);
                while let Some(next) = cells.next_if(within) {
                    let ((next, column), cell) = next?;
                    if next < index {
                        return Err("its rows are out of order".into());
                    }
                    row.cells.extend(cell.map(|cell| (column, cell)));
                }
                row.cells.sort_by_key(|(column, _)| *column);
                if row.filled().next().is_some() {
                    return Ok(Some(row));
                }
            }
            Ok(None)
        };
        Ok(iter::from_fn(move || guard(name, &mut next_row).transpose()))
    }
}

/// Tells the kind of workbook by its contents, since names mislead.
fn open(mut file: BufReader<File>, size: u64) -> Result<Sheets<BufReader<File>>, Failure> {
    match file.fill_buf()? {
        [0xd0, 0xcf, 0x11, 0xe0, ..] if size > MAX_BYTES => Err("it is larger than 4 GiB".into()),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => match Xlsx::new(&mut file) {
            Err(calamine::XlsxError::Password) => Err("it is protected by a password".into()),
            _ => Ok(Sheets::Xls(Xls::new(rewound(file)?)?)),
        },
        [b'P', b'K', ..] => {
            let mut archive = zip::ZipArchive::new(&mut file)?;
            // The library stops short of the end of a part, where its checksum is tested.
            for at in 0..archive.len() {
                let part = archive.by_index(at)?;
                let (size, is_xml) = (part.size(), part.name()?.ends_with(".xml"));
                check_part(part, size, is_xml)?;
            }
            let has = |part| archive.index_for_name(part).is_some();
            Ok(match (has("content.xml"), has("xl/workbook.bin")) {
                (true, _) => Sheets::Ods(Ods::new(rewound(file)?)?),
                (_, true) => Sheets::Xlsb(Xlsb::new(rewound(file)?)?),
                _ => Sheets::Xlsx(Xlsx::new(rewound(file)?)?),
            })
        }
        _ => Err("it is not xlsx, xlsb, xls or ods, whatever its name; \
                  text needs another parser, and `path_match_pattern` can leave other files out"
            .into()),
    }
}

/// Reads a part of a zipped workbook to its end, and refuses one that is past the limits.
fn check_part(part: impl Read, size: u64, is_xml: bool) -> Result<(), Failure> {
    let (mut part, mut read, mut text) = (BufReader::with_capacity(64 << 10, part), 0, 0);
    while size.max(read) <= MAX_BYTES {
        let bytes = part.fill_buf()?;
        let len = bytes.len();
        text = if is_xml && !bytes.contains(&b'<') { text + len } else { 0 };
        if len == 0 {
            return Ok(());
        } else if text > MAX_TEXT_BYTES {
            return Err("a text in it unpacks to more than 64 MiB".into());
        }
        read += len as u64;
        part.consume(len);
    }
    Err("a part of it unpacks to more than 4 GiB".into())
}

fn rewound(mut file: BufReader<File>) -> io::Result<BufReader<File>> {
    file.rewind().map(|()| file)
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
