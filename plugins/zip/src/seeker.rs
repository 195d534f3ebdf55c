//! A file that is read by ranges, as one that seeks.

use std::{
    io::{self, Read, Seek, SeekFrom},
    sync::Arc,
};

use bulk_core::plugin::SourceFile;

pub(crate) struct Seeker {
    file: Arc<dyn SourceFile>,
    size: u64,
    position: u64,
}

impl Seeker {
    pub(crate) fn new(file: Arc<dyn SourceFile>, size: u64) -> Self {
        Self { file, size, position: 0 }
    }
}

impl Read for Seeker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.size.saturating_sub(self.position).min(buffer.len() as u64);
        if count > 0 {
            let mut range = self.file.read(self.position..self.position + count)?;
            range.read_exact(&mut buffer[..count as usize])?;
            self.position += count;
        }
        Ok(count as usize)
    }
}

impl Seek for Seeker {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
