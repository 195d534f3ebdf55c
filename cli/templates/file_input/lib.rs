//! The `NAME` file input for bulk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use bulk_core::plugin::{FileEntry, FileInputPlugin, InputRequest, Listing, Reader, SourceFile};
use bulk_core::{Error, Result, Session, bulk_plugin};

/// Reads the files in a list, which do not change while they are read.
#[bulk_plugin(file_input, name = "NAME")]
pub struct Listed {
    /// The path of each file.
    files: Vec<String>,
}

impl FileInputPlugin for Listed {
    fn list(&self, _: &Session, _: &InputRequest<'_>) -> Result<Listing> {
        let task = |path: &String| Ok(vec![open(path).map_err(|why| failed(path, why))?.0]);
        let tasks = self.files.iter().map(task).collect::<Result<_>>()?;
        Ok(Listing { tasks, ..Listing::default() })
    }

    fn open(&self, _: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        Ok(Arc::new(Source(file.clone())))
    }
}

struct Source(FileEntry);

impl SourceFile for Source {
    fn size(&self) -> Option<u64> {
        self.0.size
    }

    fn read(&self, range: Range<u64>) -> Result<Reader> {
        let path = &self.0.path;
        let (now, mut file) = open(path).map_err(|why| failed(path, why))?;
        if now != self.0 {
            return Err(Error::outdated(format_args!("{path} has changed since it was listed")));
        }
        file.seek(SeekFrom::Start(range.start)).map_err(|why| failed(path, why))?;
        Ok(Box::new(file.take(range.end - range.start)))
    }
}

fn open(path: &str) -> io::Result<(FileEntry, File)> {
    let file = File::open(path)?;
    let about = file.metadata()?;
    let version = format!("{:?}", about.modified()?);
    Ok((FileEntry { path: path.to_owned(), size: Some(about.len()), version }, file))
}

fn failed(path: &str, why: io::Error) -> Error {
    Error::io(format_args!("cannot read {path}"), why)
}

#[cfg(test)]
mod tests;
