//! An output for bulk that discards its rows.

use bulk_core::{
    Result, Schema, Session, bulk_plugin,
    page::Page,
    plugin::{
        Appender, Block, Data, Needs, Note, Output, OutputPlugin, PageEncoder, Receipt, Target,
    },
    reject::Rejects,
};

/// Discards every row, which checks that the input can be read.
#[bulk_plugin(output, name = "null")]
pub struct NullOutput {
    /// Whether a run that rejects every row may succeed.
    #[task(default, operational)]
    allow_empty: bool,
}

impl Target for NullOutput {
    fn needs(&self) -> Needs {
        Needs { allow_empty: self.allow_empty, ..Needs::default() }
    }
}

impl OutputPlugin for NullOutput {
    fn open(&self, _session: &Session, _schema: &Schema, _plan: &Data) -> Result<Box<dyn Output>> {
        Ok(Box::new(Discard))
    }
}

struct Discard;

impl Output for Discard {
    fn encoder(&self, _buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(Self)
    }

    fn appender(&self, _session: &Session, _number: usize) -> Result<Box<dyn Appender + '_>> {
        Ok(Box::new(Self))
    }
}

impl PageEncoder for Discard {
    fn push(&mut self, _page: Page, _rejects: &mut Rejects) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(Block::default())
    }
}

impl Appender for Discard {
    fn append(&mut self, _bytes: &[u8], _note: Note) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        Ok(Receipt::default())
    }
}
