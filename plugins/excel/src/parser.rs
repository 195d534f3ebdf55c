//! The parser: which sheets are read, and the thread that reads them.

use std::{
    iter, panic,
    sync::{Arc, mpsc},
    thread,
};

use bulk_core::{
    Column, Error, ErrorKind, Result, Schema,
    plugin::{Chunk, Chunks, Content, FileParser, Parser, ParserPlugin},
};

use crate::{
    ExcelParser,
    cell::{Cell, Epoch},
    header::{Header, type_of},
    layout, sheet,
    workbook::{Row, Workbook},
};

impl ParserPlugin for ExcelParser {
    fn schema(&self, files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        if !self.columns.is_empty() {
            return Ok(self.columns.iter().map(|column| column.spec.column()).collect());
        }
        for content in files {
            if let Some(table) = self.first_table(content?)? {
                let column = |(name, cells): (_, Vec<_>)| {
                    Column::new(name, type_of(cells.into_iter(), table.epoch))
                };
                return Ok(table.columns().map(column).collect());
            }
        }
        Ok(Schema::default())
    }

    fn open(&self, schema: &Schema) -> Result<Parser> {
        let open = OpenParser { options: Arc::new(self.clone()), schema: schema.clone() };
        Ok(Parser::File(Arc::new(open)))
    }

    fn skips_invalid(&self) -> bool {
        !self.stop_on_invalid_record
    }
}

/// The first rows of a sheet that has a header.
pub(crate) struct Table {
    pub(crate) header: Header,
    pub(crate) rows: Vec<Row>,
    pub(crate) epoch: Epoch,
}

impl Table {
    /// Each column's name, and its cells below the header.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&String, Vec<&Cell>)> {
        self.header.names.iter().map(|(column, name)| {
            let below = self.rows.iter().filter(|row| row.index >= self.header.end);
            (name, below.filter_map(|row| row.get(*column)).collect())
        })
    }
}

impl ExcelParser {
    /// The start of the first sheet to read that is not empty.
    pub(crate) fn first_table(&self, content: Content) -> Result<Option<Table>> {
        let mut book = Workbook::open(content)?;
        for name in self.chosen_sheets(&mut book)? {
            let mut rows = sheet::sample(book.rows(&name)?)?;
            if !rows.is_empty() {
                let header = layout::header(self, &name, &rows, book.epoch)
                    .map_err(|error| error.at(sheet::place(&book, &name)))?;
                rows.retain(|row| row.index < header.end || !self.skips(row));
                return Ok(Some(Table { header, rows, epoch: book.epoch }));
            }
        }
        Ok(None)
    }

    /// The sheets to read, in order, each once.
    fn chosen_sheets(&self, book: &mut Workbook) -> Result<Vec<String>> {
        let (all, mut chosen) = (book.sheet_names(), Vec::new());
        if self.sheet.is_none() && self.sheets.is_empty() {
            return only_filled_sheet(book);
        }
        for pattern in self.sheet.iter().chain(&self.sheets) {
            let matching: Vec<_> = all.iter().filter(|name| matches(pattern, name)).collect();
            if matching.is_empty() && !self.ignore_sheet_not_found {
                return Err(no_such_sheet(book, pattern));
            }
            for name in matching {
                if !chosen.contains(name) {
                    chosen.push(name.clone());
                }
            }
        }
        Ok(chosen)
    }
}

fn only_filled_sheet(book: &mut Workbook) -> Result<Vec<String>> {
    let mut filled = Vec::new();
    for name in book.sheet_names() {
        if book.rows(&name)?.next().transpose()?.is_some() {
            filled.push(name);
        }
    }
    if filled.len() > 1 {
        return Err(Error::config(format_args!(
            "{} has several filled sheets: {}; choose with `sheet`, where \"*\" means all",
            book.name,
            listed(&filled)
        )));
    }
    Ok(filled)
}

/// The sheet that `pattern` first matches.
pub(crate) fn find_sheet(book: &Workbook, pattern: &str) -> Result<String> {
    let found = book.sheet_names().into_iter().find(|name| matches(pattern, name));
    found.ok_or_else(|| no_such_sheet(book, pattern))
}

/// Whether a sheet's name fits, in any case. No name holds a wildcard of its own.
fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    pattern == name || glob::Pattern::new(&pattern).is_ok_and(|pattern| pattern.matches(&name))
}

fn no_such_sheet(book: &Workbook, pattern: &str) -> Error {
    let (name, sheets) = (&book.name, listed(&book.sheet_names()));
    Error::config(format_args!("{name} has no sheet {pattern:?}; its sheets are {sheets}"))
}

fn listed(names: &[String]) -> String {
    names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ")
}

#[derive(Clone)]
struct OpenParser {
    options: Arc<ExcelParser>,
    schema: Schema,
}

impl FileParser for OpenParser {
    /// A sheet's reader borrows its workbook, so both stay on a thread, which hands over one chunk
    /// at a time and ends when nothing more is taken.
    fn cut(&self, content: Content, chunk_bytes: u64) -> Result<Chunks> {
        let (parser, (sender, receiver)) = (self.clone(), mpsc::sync_channel(0));
        let reader = thread::Builder::new().spawn(move || {
            let unwanted = |_| Error::new(ErrorKind::Interrupted, "the workbook is no longer read");
            parser.read(content, chunk_bytes, |chunk| sender.send(chunk).map_err(unwanted))
        });
        let reader = reader.map_err(|why| Error::io("cannot start a thread", why))?;
        let failure =
            iter::once_with(|| reader.join().unwrap_or_else(|it| panic::resume_unwind(it)));
        Ok(Box::new(receiver.into_iter().map(Ok).chain(failure.filter_map(Result::err).map(Err))))
    }
}

impl OpenParser {
    fn read(
        &self,
        content: Content,
        chunk_bytes: u64,
        send: impl Fn(Box<dyn Chunk>) -> Result<()>,
    ) -> Result<()> {
        let mut book = Workbook::open(content)?;
        // How far a sheet has been read is not known, so progress nears the end by ever less.
        let mut left = book.size;
        for name in self.options.chosen_sheets(&mut book)? {
            sheet::read(
                &mut book,
                &name,
                &self.options,
                &self.schema,
                chunk_bytes,
                &mut |mut it| {
                    it.size = (chunk_bytes / 8).min(left / 2);
                    left -= it.size;
                    send(Box::new(it))
                },
            )?;
        }
        Ok(())
    }
}
