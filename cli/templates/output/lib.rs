//! The `NAME` output for bulk.
//!
//! It takes a row at a time, and cannot take rows back. To stage rows and publish them exactly
//! once, implement `OutputPlugin` instead.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use bulk_core::rows::{RowOutput, RowWriter, Value};
use bulk_core::{Error, Result, Schema, Session, bulk_plugin};

/// Adds a line to a file for each row.
#[bulk_plugin(output, name = "NAME")]
#[derive(Clone)]
pub struct Log {
    /// The file.
    path: PathBuf,
}

impl RowOutput for Log {
    fn start(&self, _: &Session, _: &Schema) -> Result<Box<dyn RowWriter>> {
        let file = File::options().create(true).append(true).open(&self.path).map_err(failed)?;
        Ok(Box::new(Lines(BufWriter::new(file))))
    }
}

struct Lines(BufWriter<File>);

impl RowWriter for Lines {
    fn write(&mut self, row: &[Value]) -> Result<()> {
        writeln!(self.0, "{row:?}").map_err(failed)
    }

    fn finish(&mut self) -> Result<()> {
        self.0.flush().and_then(|()| self.0.get_ref().sync_all()).map_err(failed)
    }
}

fn failed(why: io::Error) -> Error {
    Error::io("cannot write to the file in `path`", why)
}

#[cfg(test)]
mod tests;
