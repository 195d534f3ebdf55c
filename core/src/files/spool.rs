//! A stream held in a temporary file, for formats that are not read from the start.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    ops::Range,
    os::unix::fs::FileExt,
    sync::Arc,
};

use crate::{
    Error, Result,
    plugin::{Content, Reader, SourceFile},
};

/// Copies the stream called `name` to a file that has no name, and gives it with its size.
pub(crate) fn spool(name: &str, stream: Reader) -> Result<(Arc<dyn SourceFile>, u64)> {
    let unwritable =
        |why| Error::io(format_args!("cannot copy {name} to the temporary folder"), why);
    let mut file = tempfile::tempfile().map_err(unwritable)?;
    let mut stream = BufReader::with_capacity(256 << 10, stream);
    let mut size = 0;
    loop {
        let bytes = stream.fill_buf().map_err(|why| Content::unreadable(name, why))?;
        let count = bytes.len();
        if count == 0 {
            return Ok((Arc::new(Spooled { file: Arc::new(file), range: 0..size }), size));
        }
        file.write_all(bytes).map_err(unwritable)?;
        stream.consume(count);
        size += count as u64;
    }
}

/// A range of the temporary file: all of it as a source, and what is left to read as a reader.
struct Spooled {
    file: Arc<File>,
    range: Range<u64>,
}

impl SourceFile for Spooled {
    fn size(&self) -> Option<u64> {
        Some(self.range.end)
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        Ok(Box::new(Self { file: self.file.clone(), range }))
    }
}

impl Read for Spooled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.range.end.saturating_sub(self.range.start).min(buffer.len() as u64);
        let read = self.file.read_at(&mut buffer[..wanted as usize], self.range.start);
        let count = read.map_err(|why| Error::io("cannot read a temporary file", why))?;
        self.range.start += count as u64;
        Ok(count)
    }
}
