//! An input that gives a row at a time.

use std::sync::Arc;

use super::Value;
use crate::{
    BadValue, Result, Schema, Session,
    page::{Page, Values},
    plugin::{
        Chunk, Cutter, Data, Input, InputPlan, InputPlugin, InputRequest, InputTask, PageSink,
        Receipt, Seam,
    },
    reject::Faults,
};

/// How much memory the rows of one page take.
const PAGE_BYTES: usize = 256 << 10;

/// Rows, each with a value for each column.
pub type Rows = Box<dyn Iterator<Item = Result<Vec<Value>>> + Send>;

/// An input that is one task, read from the start to the end.
pub trait RowInput: Clone + Send + Sync + 'static {
    /// The columns.
    fn schema(&self) -> Result<Schema>;

    /// Starts reading. The iterator may block.
    fn rows(&self, session: &Session) -> Result<Rows>;

    /// Whether the rows can be read again, so that a temporary error is retried.
    fn is_repeatable(&self) -> bool {
        false
    }
}

impl<T: RowInput> InputPlugin for T {
    fn plan(&self, _: &Session, _: &InputRequest<'_>) -> Result<InputPlan> {
        let task =
            InputTask { bytes: None, repeatable: self.is_repeatable(), data: Data::default() };
        Ok(InputPlan { schema: self.schema()?, tasks: vec![task], ..InputPlan::default() })
    }

    fn open(&self, _: &Session, plan: &InputPlan) -> Result<Box<dyn Input>> {
        Ok(Box::new(Opened { plugin: self.clone(), schema: plan.schema.clone() }))
    }
}

struct Opened<T> {
    plugin: T,
    schema: Schema,
}

impl<T: RowInput> Input for Opened<T> {
    fn cut(&self, session: &Session, _: &InputTask, chunk_bytes: u64) -> Result<Box<dyn Cutter>> {
        let rows = self.plugin.rows(session)?.fuse();
        let (session, schema) = (session.clone(), self.schema.clone());
        Ok(Box::new(RowCutter { session, schema, rows, chunk_bytes, read: 0 }))
    }
}

struct RowCutter {
    session: Session,
    schema: Schema,
    rows: std::iter::Fuse<Rows>,
    chunk_bytes: u64,
    read: u64,
}

impl RowCutter {
    fn next_page(&mut self) -> Result<Vec<Vec<Value>>> {
        let (mut page, mut weight) = (Vec::new(), 0);
        while weight < PAGE_BYTES
            && let Some(row) = self.rows.next().transpose()?
        {
            self.session.check()?;
            weight += size_of_val(&row) + row.iter().map(Value::weight).sum::<usize>();
            page.push(row);
        }
        self.read += page.len() as u64;
        Ok(page)
    }
}

impl Cutter for RowCutter {
    fn next(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        let mut chunk =
            RowChunk { schema: self.schema.clone(), first: self.read + 1, pages: Vec::new() };
        for _ in 0..self.chunk_bytes.div_ceil(PAGE_BYTES as u64) {
            chunk.pages.extend(Some(self.next_page()?).filter(|page| !page.is_empty()));
        }
        Ok((!chunk.pages.is_empty()).then(|| Box::new(chunk) as _))
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        Ok(Receipt::default())
    }
}

struct RowChunk {
    schema: Schema,
    /// The number of the first row.
    first: u64,
    pages: Vec<Vec<Vec<Value>>>,
}

impl Chunk for RowChunk {
    fn size(&self) -> u64 {
        0
    }

    fn read(&mut self, _: &[u8], sink: &mut PageSink<'_>) -> Result<Seam> {
        let (source, width): (Arc<str>, _) = ("the input".into(), self.schema.len());
        let mut numbers = self.first..self.first;
        for rows in &self.pages {
            let mut faults = Faults::default();
            for (row, values) in rows.iter().enumerate().filter(|(_, it)| it.len() != width) {
                let reason = format_args!("it has {} values for {width} columns", values.len());
                faults.add(row, None, BadValue::new("", reason));
            }
            let columns = self.schema.iter().enumerate().map(|(position, column)| {
                let values = rows.iter().map(|row| row.get(position).unwrap_or(&Value::Null));
                faults.in_column(&column.name, |bad| Values::from_values(column.ty, values, bad))
            });
            let columns = columns.collect::<Result<_>>()?;
            numbers = numbers.end..numbers.end + rows.len() as u64;
            sink.push(Page::new(source.clone(), numbers.clone(), &self.schema, columns), faults)?;
        }
        Ok(Seam::default())
    }
}
