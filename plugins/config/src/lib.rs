//! An input for bulk whose rows are written in the job file.

mod cell;

use std::{ops::Range, sync::Arc};

use bulk_core::{
    Result, Schema, Session, bulk_plugin,
    config::{Node, Spanned},
    convert::{ColumnSpec, JsonReader, TextOptions, Texts, TimeOptions},
    page::Page,
    plugin::{
        Chunk, Cutter, Data, Input, InputPlan, InputPlugin, InputRequest, InputTask, PageSink,
        Receipt, Seam,
    },
    reject::Faults,
};

const ROWS_PER_PAGE: usize = 1024;

/// Loads rows that are written in the job itself.
#[bulk_plugin(input, name = "config")]
#[task(check = Self::check)]
pub struct ConfigInput {
    /// The columns, in the order of each row's cells.
    columns: Vec<ColumnSpec>,
    /// A list of tasks, each a list of rows, each a list of cells.
    values: Vec<Vec<Spanned<Vec<Node>>>>,
    #[task(flatten)]
    time: TimeOptions,
}

impl ConfigInput {
    fn rows(&self) -> impl Iterator<Item = &Spanned<Vec<Node>>> {
        self.values.iter().flatten()
    }

    fn check(&self) -> Result<()> {
        let columns = self.columns.len();
        let Some(row) = self.rows().find(|row| row.len() < columns) else { return Ok(()) };
        let missing = &self.columns[row.len()].name;
        Err(row.error(format_args!("the row has no cell for the column {missing:?}")))
    }
}

/// A task is a range of the rows of all tasks.
impl InputPlugin for ConfigInput {
    fn plan(&self, _session: &Session, request: &InputRequest<'_>) -> Result<InputPlan> {
        if self.rows().any(|row| row.len() > self.columns.len()) {
            tracing::warn!(
                "`values` has rows with more cells than `columns`; the rest are ignored"
            );
        }
        let mut sizes: Vec<usize> = self.values.iter().map(Vec::len).collect();
        if request.one_task && sizes.len() > 1 {
            sizes = vec![sizes.iter().sum()];
        }
        let mut end = 0;
        let tasks = sizes.into_iter().map(|size| {
            end += size;
            Ok(InputTask { bytes: None, repeatable: true, data: Data::new(end - size..end)? })
        });
        let schema = self.columns.iter().map(ColumnSpec::column).collect();
        Ok(InputPlan { schema, tasks: tasks.collect::<Result<_>>()?, ..InputPlan::default() })
    }

    fn open(&self, _session: &Session, plan: &InputPlan) -> Result<Box<dyn Input>> {
        let readers = self.columns.iter().map(|column| {
            let notation = column.options.notation(&self.time, &TextOptions::default());
            JsonReader::new(column.ty(), &notation)
        });
        Ok(Box::new(OpenInput(Arc::new(Table {
            schema: plan.schema.clone(),
            readers: readers.collect::<Result<_>>()?,
            rows: self.rows().map(|row| row.to_vec()).collect(),
        }))))
    }
}

struct Table {
    schema: Schema,
    readers: Vec<JsonReader>,
    rows: Vec<Vec<Node>>,
}

struct OpenInput(Arc<Table>);

impl Input for OpenInput {
    fn cut(&self, _session: &Session, task: &InputTask, _bytes: u64) -> Result<Box<dyn Cutter>> {
        Ok(Box::new(Rows { table: self.0.clone(), range: task.data.read()? }))
    }
}

/// A range of rows: what is left of a task as a cutter, and one page as a chunk.
struct Rows {
    table: Arc<Table>,
    range: Range<usize>,
}

impl Cutter for Rows {
    fn next(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        let range = self.range.start..self.range.end.min(self.range.start + ROWS_PER_PAGE);
        self.range.start = range.end;
        Ok((!range.is_empty()).then(|| Box::new(Self { table: self.table.clone(), range }) as _))
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        Ok(Receipt::default())
    }
}

impl Chunk for Rows {
    fn size(&self) -> u64 {
        0
    }

    fn read(&mut self, _before: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let (Table { schema, readers, rows }, mut faults) = (&*self.table, Faults::default());
        let rows = &rows[self.range.clone()];
        let columns = schema.iter().zip(readers).enumerate().map(|(at, (column, reader))| {
            let cells: Texts = rows.iter().map(|row| cell::to_json(&row[at], column.ty)).collect();
            faults.in_column(&column.name, |bad| reader.read(cells.iter(), bad))
        });
        let numbers = self.range.clone().map(|row| row as u64 + 1);
        let page = Page::new("in.values".into(), numbers, schema, columns.collect());
        pages.push(page, faults)?;
        Ok(Seam::default())
    }
}
