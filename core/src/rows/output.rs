//! An output that takes a row at a time.

use super::Value;
use crate::{
    Result, Schema, Session,
    page::{Page, Values},
    plugin::{
        Appender, Block, Data, Needs, Note, Output, OutputPlugin, PageEncoder, Receipt, Target,
    },
    reject::Rejects,
};

/// An output that sends each row on as it comes, in input order. It cannot take rows back, so a
/// rerun after a failure repeats them.
pub trait RowOutput: Clone + Send + Sync + 'static {
    /// Starts writing one task's rows, which have the columns of `schema`.
    fn start(&self, session: &Session, schema: &Schema) -> Result<Box<dyn RowWriter>>;
}

/// Writes the rows of one task. Its calls may block.
pub trait RowWriter {
    /// Writes a row.
    fn write(&mut self, row: &[Value]) -> Result<()>;

    /// Called after the last row, unless the task has failed.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

impl<F: FnMut(&[Value]) -> Result<()>> RowWriter for F {
    fn write(&mut self, row: &[Value]) -> Result<()> {
        self(row)
    }
}

impl<T: RowOutput> Target for T {
    fn needs(&self) -> Needs {
        Needs { one_stream: true, direct: true, chunk_bytes: 1 << 20, ..Needs::default() }
    }
}

impl<T: RowOutput> OutputPlugin for T {
    fn open(&self, _: &Session, schema: &Schema, _: &Data) -> Result<Box<dyn Output>> {
        Ok(Box::new(Opened { plugin: self.clone(), schema: schema.clone() }))
    }
}

struct Opened<T> {
    plugin: T,
    schema: Schema,
}

impl<T: RowOutput> Output for Opened<T> {
    fn encoder(&self, _: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(RowEncoder(Vec::new()))
    }

    fn appender(&self, session: &Session, _: usize) -> Result<Box<dyn Appender + '_>> {
        let writer = self.plugin.start(session, &self.schema)?;
        Ok(Box::new(RowAppender { session: session.clone(), writer }))
    }
}

struct RowEncoder(Vec<Vec<Value>>);

impl PageEncoder for RowEncoder {
    fn push(&mut self, page: Page, _: &mut Rejects) -> Result<()> {
        let columns = page.columns().iter().map(Values::to_values);
        let mut columns: Vec<_> = columns.map(Vec::into_iter).collect();
        self.0.extend(
            (0..page.rows()).map(|_| columns.iter_mut().filter_map(Iterator::next).collect()),
        );
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(Block { bytes: Vec::new(), note: Note::new(self.0) })
    }
}

struct RowAppender {
    session: Session,
    writer: Box<dyn RowWriter>,
}

impl Appender for RowAppender {
    fn append(&mut self, _: &[u8], note: Note) -> Result<()> {
        let rows: Vec<Vec<Value>> = note.take()?;
        rows.iter().try_for_each(|row| self.session.check().and_then(|()| self.writer.write(row)))
    }

    fn finish(mut self: Box<Self>) -> Result<Receipt> {
        self.writer.finish().map(|()| Receipt::default())
    }
}
