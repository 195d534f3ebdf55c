//! Puts the batches of all connections in order, and makes chunks of them.

use std::{collections::VecDeque, sync::Arc};

use bulk_core::{
    Error, Result, Session,
    page::Page,
    plugin::{Chunk, Cutter, Data, Input, InputTask, PageSink, Receipt, Seam},
    reject::Faults,
};

use super::{
    cursor::Sieve,
    reader::{Lane, Message, Reader},
};
use crate::{database::receive, dialect::Batch};

pub(super) struct Opened(pub Arc<Reader>);

impl Input for Opened {
    fn cut(&self, session: &Session, _: &InputTask, chunk_bytes: u64) -> Result<Box<dyn Cutter>> {
        let table = self.0.plan.table.as_ref();
        Ok(Box::new(Stream {
            reader: self.0.clone(),
            name: table.map_or("the query".into(), |table| format!("table {table}").into()),
            session: session.clone(),
            chunk_bytes,
            main: Some(self.0.start(session)?),
            lanes: VecDeque::new(),
            sieve: None,
            rows: 0,
            bytes: 0,
        }))
    }
}

struct Stream {
    reader: Arc<Reader>,
    name: Arc<str>,
    session: Session,
    chunk_bytes: u64,
    /// The first connection, until it has ended.
    main: Option<Lane>,
    /// The connections that read ranges, with the one whose turn it is in front.
    lanes: VecDeque<Lane>,
    sieve: Option<Arc<Sieve>>,
    rows: u64,
    bytes: u64,
}

impl Stream {
    fn batch(&mut self) -> Result<Option<Box<dyn Batch>>> {
        while let Some(lane) = self.lanes.front().or(self.main.as_ref()) {
            let message = receive(&self.session, lane)?;
            match message.unwrap_or_else(|| Err(Error::bug("a connection's thread panicked")))? {
                Message::Rows(batch) => return Ok(Some(batch)),
                Message::Sieve(sieve) => self.sieve = Some(sieve),
                Message::Lanes(lanes) => self.lanes = lanes.into(),
                Message::EndOfRange => self.lanes.rotate_left(1),
                Message::End => drop(self.lanes.pop_front().or_else(|| self.main.take())),
            }
        }
        Ok(None)
    }
}

impl Cutter for Stream {
    fn next(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        let (rows_before, mut batches, mut size) = (self.rows, Vec::new(), 0);
        while (batches.is_empty() || size < self.chunk_bytes)
            && let Some(batch) = self.batch()?
        {
            size += batch.bytes() as u64;
            self.rows += batch.rows() as u64;
            batches.push(batch);
        }
        if batches.is_empty() {
            return Ok(None);
        }
        self.bytes += size;
        let (reader, name, sieve) = (self.reader.clone(), self.name.clone(), self.sieve.clone());
        Ok(Some(Box::new(Batches { reader, name, sieve, rows_before, size, batches })))
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        let position = self.sieve.map(|sieve| sieve.position());
        Ok(Receipt { bytes: self.bytes, data: Data::new(position)? })
    }
}

struct Batches {
    reader: Arc<Reader>,
    name: Arc<str>,
    sieve: Option<Arc<Sieve>>,
    rows_before: u64,
    size: u64,
    batches: Vec<Box<dyn Batch>>,
}

impl Chunk for Batches {
    fn size(&self) -> u64 {
        self.size
    }

    /// A chunk that leaves no seam is read once, so each batch is freed as soon as it is decoded.
    fn read(&mut self, _: &[u8], pages: &mut PageSink<'_>) -> Result<Seam> {
        let columns = &self.reader.columns;
        let mut first = self.rows_before + 1;
        for batch in self.batches.drain(..) {
            let (mut faults, rows) = (Faults::default(), batch.rows() as u64);
            let mut fetched = batch.decode(&mut faults)?;
            drop(batch);
            let mut numbers: Vec<u64> = (first..first + rows).collect();
            first += rows;
            if let Some(new) = self.sieve.as_ref().and_then(|sieve| sieve.sift(&mut fetched)) {
                fetched = fetched.iter().map(|values| values.take(&new)).collect();
                numbers = new.iter().map(|&row| numbers[row as usize]).collect();
                faults = of_rows(faults, &new);
            }
            let values = columns.convert(fetched, &mut faults);
            pages.push(Page::new(self.name.clone(), numbers, &columns.schema, values), faults)?;
        }
        Ok(Seam::default())
    }
}

/// The faults in `rows`, which ascend, numbered as those rows are once the others have gone.
fn of_rows(faults: Faults, rows: &[u32]) -> Faults {
    let mut kept = Faults::default();
    for fault in faults.into_rows() {
        if let Ok(row) = rows.binary_search(&(fault.row as u32)) {
            kept.add(row, fault.column.as_deref(), fault.bad);
        }
    }
    kept
}
