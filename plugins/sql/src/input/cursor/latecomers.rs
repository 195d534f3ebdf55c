//! The rows that committed above a run's bound before its snapshot, which `after_select` can reach.
//!
//! They belong to the next run, and the cursor stays below them. But if the hook takes one out of
//! the job's selection, no later run will find it, so this run loads it after all. If the hook
//! leaves one there with other values, either choice could be wrong, and the run is rolled back.

use std::collections::HashMap;

use bulk_core::{Error, Result, arrow_array::StringArray, page::Values, reject::Faults};

use super::sieve::{Fate, hashes};
use crate::dialect::{Batch, Connection, Read};

/// The most that is kept of them while the hook runs.
const MOST_BYTES: usize = 64 << 20;

pub(in crate::input) struct Latecomers<'a> {
    read: Read<'a>,
    /// The positions of the columns that rows are known by.
    hashed: &'a [usize],
    batches: Vec<Box<dyn Batch>>,
}

impl<'a> Latecomers<'a> {
    /// Reads them, before the hook.
    pub fn read(
        connection: &mut dyn Connection,
        read: Read<'a>,
        hashed: &'a [usize],
    ) -> Result<Self> {
        let (mut batches, mut bytes) = (Vec::new(), 0);
        connection.read(read, &mut |batch| {
            bytes += batch.bytes();
            batches.push(batch);
            if bytes > MOST_BYTES {
                return Err(Error::temporary(
                    "more than 64 MiB of rows arrived as the run began, too many to keep from \
                     `after_select`, which has not run; run the job again",
                ));
            }
            Ok(())
        })?;
        Ok(Self { read, hashed, batches })
    }

    /// Those that the hook has taken away. If it has committed, there is nothing to roll back, and
    /// the rows that it changed count as taken.
    pub fn taken(
        self,
        connection: &mut dyn Connection,
        has_committed: bool,
    ) -> Result<Vec<Box<dyn Batch>>> {
        if self.batches.is_empty() {
            return Ok(Vec::new());
        }
        let hashes = |batch: &dyn Batch| -> Result<_> {
            let rows: Vec<_> = (0..batch.rows() as u32).collect();
            Ok(hashes(&batch.decode(&mut Faults::default())?, self.hashed, &rows))
        };
        let mut left = HashMap::<u64, u32>::new();
        connection.read(self.read, &mut |batch| {
            hashes(&*batch)?.into_iter().for_each(|hash| *left.entry(hash).or_default() += 1);
            Ok(())
        })?;
        let mut taken = Vec::<Box<dyn Batch>>::new();
        for batch in self.batches {
            let fates = hashes(&*batch)?.into_iter().map(|hash| match left.get_mut(&hash) {
                Some(unmet @ 1..) => {
                    *unmet -= 1;
                    Fate::Loaded
                }
                _ => Fate::New,
            });
            let fates: Vec<_> = fates.collect();
            if fates.contains(&Fate::New) {
                taken.push(Box::new(Marked { batch, fates }));
            }
        }
        if taken.is_empty() || has_committed || left.values().all(|&unmet| unmet == 0) {
            return Ok(taken);
        }
        Err(Error::temporary(
            "`after_select` changed rows that arrived as the run began and were not read, so it is \
             rolled back; run the job again, and have `where` leave out the rows that it has changed",
        ))
    }
}

/// Rows with the mark that a [`Sieve`](super::Sieve) goes by.
struct Marked {
    batch: Box<dyn Batch>,
    fates: Vec<Fate>,
}

impl Batch for Marked {
    fn rows(&self) -> usize {
        self.batch.rows()
    }

    fn bytes(&self) -> usize {
        self.batch.bytes()
    }

    fn decode(&self, faults: &mut Faults) -> Result<Vec<Values>> {
        let mut columns = self.batch.decode(faults)?;
        let marks = self.fates.iter().map(|&fate| (fate as u8).to_string());
        columns.push(Values::String(StringArray::from_iter_values(marks)));
        Ok(columns)
    }
}
