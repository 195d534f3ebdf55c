//! The outputs of one task.

use super::Work;
use crate::{
    Result, Session,
    plugin::{Appender, Note, OutputReport},
};

/// Fills a task's outputs one after another, so that together they keep the order of the rows.
pub(super) struct Outputs<'a> {
    work: &'a Work<'a>,
    session: &'a Session,
    task: usize,
    /// Opened when there is something to write, so that a task that fails early leaves no trace.
    current: Option<Box<dyn Appender + 'a>>,
    rows: u64,
    finished: Vec<OutputReport>,
}

impl<'a> Outputs<'a> {
    pub(super) fn new(work: &'a Work<'a>, session: &'a Session, task: usize) -> Self {
        Self { work, session, task, current: None, rows: 0, finished: Vec::new() }
    }

    /// Appends the block of a chunk whose middle is `position` bytes into the task.
    pub(super) fn append(
        &mut self,
        position: u64,
        rows: u64,
        bytes: &[u8],
        note: Note,
    ) -> Result<()> {
        let (outputs, task) = (self.work.outputs_per_task as u128, &self.work.tasks[self.task]);
        let output = match task.bytes {
            Some(total) => u128::from(position) * outputs / u128::from(total.max(1)),
            // With no size to go by, each output but the last takes one chunk.
            None => (self.finished.len() + usize::from(self.rows > 0)) as u128,
        };
        self.finish_before(output.min(outputs - 1) as usize)?;
        self.rows += rows;
        let appender = self.open()?;
        self.current.insert(appender).append(bytes, note)
    }

    pub(super) fn finish(mut self) -> Result<Vec<OutputReport>> {
        self.finish_before(self.work.outputs_per_task)?;
        Ok(self.finished)
    }

    fn finish_before(&mut self, output: usize) -> Result<()> {
        while self.finished.len() < output {
            let receipt = self.open()?.finish()?;
            self.finished.push(OutputReport { rows: std::mem::take(&mut self.rows), receipt });
        }
        Ok(())
    }

    fn open(&mut self) -> Result<Box<dyn Appender + 'a>> {
        let number = self.task * self.work.outputs_per_task + self.finished.len();
        self.current.take().map_or_else(
            || {
                self.work.wrote.store(true, std::sync::atomic::Ordering::Relaxed);
                self.work.output.appender(self.session, number)
            },
            Ok,
        )
    }
}
