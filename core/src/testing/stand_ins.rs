//! The plugins that a trial uses in place of those that are not under test. Only its own registry
//! has them.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use super::{Table, trial::visible};
use crate::{
    Error, PluginTask, Result, Schema, Session,
    config::{Options, PluginTask as _},
    durable::unless_missing,
    page::Page,
    plugin::{
        Block, Chunk, Chunks, Content, Data, FileEntry, FileInputPlugin, FileOutputPlugin,
        FileParser, FileSink, Filter, FilterPlugin, Formatter, FormatterPlugin, Framing,
        InputRequest, Listing, OutputReport, OutputRequest, PageEncoder, PageSink, Parser,
        ParserPlugin, Reader, Seam, SourceFile, Target, Unpublished,
    },
    registry::{Constructor, Descriptor},
    reject::{Faults, Rejects},
    staging,
};

/// Few, so that a small table makes several chunks.
pub(super) const CHUNK_ROWS: usize = 100;

pub(super) static ALL: [Descriptor; 5] = [
    stand_in("test_folder", Folder::options, Constructor::file_input::<Folder>()),
    stand_in("test_folder", Folder::options, Constructor::file_output::<Folder>()),
    stand_in("test_table", TableText::options, Constructor::parser::<TableText>()),
    stand_in("test_table", TableText::options, Constructor::formatter::<TableText>()),
    stand_in("test_fault", Fault::options, Constructor::filter::<Fault>()),
];

const fn stand_in(name: &'static str, options: Options, constructor: Constructor) -> Descriptor {
    Descriptor {
        name,
        aliases: &[],
        doc: "",
        extensions: &[],
        magic: &[],
        schemes: &[],
        guesser: None,
        options,
        constructor,
    }
}

fn failed(why: io::Error) -> Error {
    Error::io("cannot use the trial's folder", why)
}

/// Reads each file in a folder as a task, or adds a file to it for each task.
#[derive(PluginTask)]
struct Folder {
    path: PathBuf,
}

impl FileInputPlugin for Folder {
    fn list(&self, _: &Session, _: &InputRequest<'_>) -> Result<Listing> {
        let task = |path: PathBuf| {
            let size = Some(path.metadata().map_err(failed)?.len());
            Ok(vec![FileEntry { path: path.display().to_string(), size, version: String::new() }])
        };
        let tasks = visible(&self.path).into_iter().map(task).collect::<Result<_>>()?;
        Ok(Listing { tasks, ..Listing::default() })
    }

    fn open(&self, _: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        Ok(Arc::new(InMemory(fs::read(&file.path).map_err(failed)?)))
    }
}

/// A file's bytes.
pub(super) struct InMemory(pub(super) Vec<u8>);

impl SourceFile for InMemory {
    fn size(&self) -> Option<u64> {
        Some(self.0.len() as u64)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let within = |offset: u64| offset.min(self.0.len() as u64) as usize;
        Ok(Box::new(io::Cursor::new(self.0[within(range.start)..within(range.end)].to_vec())))
    }
}

/// The plan is the staging folder, and the number of the first new file.
impl Target for Folder {
    fn plan(&self, session: &Session, _: &OutputRequest<'_>) -> Result<Data> {
        Data::new((staging::path(&self.path, "trial", session), visible(&self.path).len()))
    }

    fn publish(
        &self,
        _: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        let (_, first): (PathBuf, usize) = plan.read().map_err(Unpublished::Unknown)?;
        for (number, report) in (first..).zip(reports) {
            let staged: PathBuf = report.receipt.data.read().map_err(Unpublished::Unknown)?;
            let renamed = fs::rename(staged, self.path.join(format!("{number:06}")));
            unless_missing(renamed).map_err(|why| Unpublished::Unknown(failed(why)))?;
        }
        Ok(())
    }

    fn cleanup(&self, _: &Session, plan: &Data) -> Result<()> {
        staging::remove(&plan.read::<(PathBuf, usize)>()?.0).map_err(failed)
    }
}

impl FileOutputPlugin for Folder {
    fn create(&self, _: &Session, plan: &Data, number: usize) -> Result<Box<dyn FileSink>> {
        let (staging, _): (PathBuf, usize) = plan.read()?;
        let path = staging.join(number.to_string());
        let file = fs::create_dir_all(staging).and_then(|()| File::create(&path));
        Ok(Box::new(Staged { file: file.map_err(failed)?, path }))
    }
}

struct Staged {
    file: File,
    path: PathBuf,
}

impl FileSink for Staged {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(failed)
    }

    fn finish(self: Box<Self>) -> Result<Data> {
        Data::new(self.path)
    }
}

/// Reads and writes the text of a [`Table`].
#[derive(PluginTask)]
struct TableText;

fn table(content: Content) -> Result<Table> {
    let (name, mut text) = (content.name().clone(), String::new());
    let read = content.into_reader()?.read_to_string(&mut text);
    read.map_err(|why| Content::unreadable(&name, why))?;
    Table::split(&text)
}

impl ParserPlugin for TableText {
    fn schema(&self, files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        files.next().map_or(Ok(Schema::default()), |file| Ok(table(file?)?.schema().clone()))
    }

    fn open(&self, _: &Schema) -> Result<Parser> {
        Ok(Parser::File(Arc::new(Self)))
    }
}

impl FileParser for TableText {
    fn cut(&self, content: Content, _: u64) -> Result<Chunks> {
        let (name, table) = (content.name().clone(), table(content)?);
        let parts = (1..).step_by(CHUNK_ROWS).zip(table.rows().chunks(CHUNK_ROWS));
        let chunks = parts.map(|(first, rows)| {
            let part = Part { name: name.clone(), first, table: table.with_rows(rows.to_vec()) };
            Ok(Box::new(part) as Box<dyn Chunk>)
        });
        Ok(Box::new(chunks.collect::<Vec<_>>().into_iter()))
    }
}

/// The rows of the file `name` from the number `first` on.
struct Part {
    name: Arc<str>,
    first: u64,
    table: Table,
}

impl Chunk for Part {
    fn size(&self) -> u64 {
        0
    }

    fn read(&mut self, _: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let mut faults = Faults::default();
        let columns = self.table.to_columns(&mut faults);
        let numbers = (self.first..).take(self.table.rows().len());
        pages.push(Page::new(self.name.clone(), numbers, self.table.schema(), columns), faults)?;
        Ok(Seam::default())
    }
}

impl FormatterPlugin for TableText {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        Ok(Box::new(Lines { schema: schema.clone(), bytes: Vec::new() }))
    }
}

/// The compiled formatter, each of its encoders and each of its framings.
#[derive(Clone)]
struct Lines {
    schema: Schema,
    bytes: Vec<u8>,
}

fn text(lines: impl Iterator<Item = Vec<String>>) -> Vec<u8> {
    lines.flat_map(|cells| (cells.join("|") + "\n").into_bytes()).collect()
}

impl Formatter for Lines {
    fn encoder(&self, _: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(self.clone())
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(self.clone())
    }
}

impl PageEncoder for Lines {
    fn push(&mut self, page: Page, _: &mut Rejects) -> Result<()> {
        let types = page.columns().iter().map(|values| values.ty());
        if !types.eq(self.schema.iter().map(|column| column.ty)) {
            return Err(Error::bug("a page does not have the columns that its plugin declared"));
        }
        self.bytes.extend(text(Table::of_columns(&self.schema, page.columns()).lines().skip(1)));
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(self.bytes.into())
    }
}

impl Framing for Lines {
    fn head(&mut self) -> Result<Vec<u8>> {
        Ok(text(Table::of_columns(&self.schema, &[]).lines()))
    }
}

/// When a run is made to fail.
#[derive(Clone, Copy, PartialEq, Eq, PluginTask)]
enum Moment {
    /// At the first page.
    Running,
    /// Between publishing and writing the diff, as a crash there would.
    Published,
}

/// Passes every row on, unless it is told to fail.
#[derive(PluginTask)]
struct Fault {
    #[task(operational)]
    at: Option<Moment>,
}

fn fail_if(is_due: bool) -> Result<()> {
    if is_due { Err(Error::data("the trial fails here on purpose")) } else { Ok(()) }
}

impl FilterPlugin for Fault {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let is_due = self.at == Some(Moment::Running);
        Ok((input.clone(), Filter::parallel(move |page, _| fail_if(is_due).map(|()| page))))
    }

    fn commit(&self, _: &Session) -> Result<()> {
        fail_if(self.at == Some(Moment::Published))
    }
}
