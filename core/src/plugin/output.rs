//! Outputs: chunks are encoded on all cores, and appended in order.

use std::any::Any;

use super::{Data, Receipt, Target};
use crate::{Error, Result, Schema, Session, page::Page, reject::Rejects};

/// A destination for rows.
pub trait OutputPlugin: Target {
    /// Compiles the output for pages of `schema`, once in each process that runs tasks. It changes
    /// nothing, and is called before [`Target::begin`].
    fn open(&self, session: &Session, schema: &Schema, plan: &Data) -> Result<Box<dyn Output>>;
}

/// An opened output.
pub trait Output: Send + Sync {
    /// An encoder for one chunk. `buffer` is empty, and has capacity left from an earlier block.
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_>;

    /// Starts writing output `number`. It may be started again after a failure, and the attempts
    /// must not mix.
    fn appender(&self, session: &Session, number: usize) -> Result<Box<dyn Appender + '_>>;
}

/// Turns one chunk's pages into a block. It has no effect outside itself, since the block may be
/// thrown away.
pub trait PageEncoder {
    /// Encodes a page that has rows. Those that the target cannot hold go through
    /// [`Rejects::remove`].
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()>;

    /// The block. A block with no rows is not appended.
    fn finish(self: Box<Self>) -> Result<Block>;
}

/// Writes one output's blocks, in order. Dropping it unfinished abandons the attempt.
pub trait Appender {
    /// Writes a block's bytes, which come with its note.
    fn append(&mut self, bytes: &[u8], note: Note) -> Result<()>;

    /// Makes what was written durable, though not yet visible.
    fn finish(self: Box<Self>) -> Result<Receipt>;
}

/// An encoded chunk.
#[derive(Default)]
pub struct Block {
    /// The bytes to write.
    pub bytes: Vec<u8>,
    /// What else the ordered side needs to know.
    pub note: Note,
}

impl From<Vec<u8>> for Block {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, note: Note::default() }
    }
}

/// A value that a plugin passes from its parallel side to its ordered side, such as a row group's
/// metadata or a checksum.
#[derive(Default)]
pub struct Note(Option<Box<dyn Any + Send>>);

impl Note {
    /// A note that holds `value`.
    pub fn new(value: impl Any + Send) -> Self {
        Self(Some(Box::new(value)))
    }

    /// The value that the note was made with.
    pub fn take<T: Any>(self) -> Result<T> {
        let value = self.0.and_then(|value| value.downcast().ok());
        value.map(|value| *value).ok_or_else(|| Error::bug("a block's note has the wrong type"))
    }
}
