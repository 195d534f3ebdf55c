//! Decoders: from a file's bytes to the bytes inside it.

use std::{
    io::{self, Read},
    sync::Arc,
};

use super::{Reader, SourceFile};
use crate::{Error, Result, files::spool};

/// Undoes a compression or opens an archive.
pub trait DecoderPlugin: Send + Sync {
    /// The files inside `content`. Each is read to its end before the next is asked for.
    fn decode(&self, content: Content) -> Result<Contents>;
}

/// Files, one after another.
pub type Contents = Box<dyn Iterator<Item = Result<Content>> + Send>;

/// A file on its way to the parser.
pub struct Content {
    name: Arc<str>,
    body: Body,
}

enum Body {
    File(Arc<dyn SourceFile>),
    Stream(Reader),
}

impl Content {
    /// A file that messages call `name`.
    pub fn file(name: impl Into<Arc<str>>, file: Arc<dyn SourceFile>) -> Self {
        Self { name: name.into(), body: Body::File(file) }
    }

    /// A stream that messages call `name`.
    pub fn stream(name: impl Into<Arc<str>>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), body: Body::Stream(Box::new(reader)) }
    }

    /// What messages call it.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The file and its size, if any part of it can be read at any time.
    pub fn seekable(&self) -> Option<(&Arc<dyn SourceFile>, u64)> {
        match &self.body {
            Body::File(file) => Some((file, file.size()?)),
            Body::Stream(_) => None,
        }
    }

    /// The bytes, from the start.
    pub fn into_reader(self) -> Result<Reader> {
        match self.body {
            Body::File(file) => file.read(0..file.size().unwrap_or(u64::MAX)),
            Body::Stream(reader) => Ok(reader),
        }
    }

    /// The file and its size, for formats that are not read from the start. A stream is first
    /// copied to a temporary file that has no name.
    pub fn into_seekable(self) -> Result<(Arc<dyn SourceFile>, u64)> {
        if let Some((file, size)) = self.seekable() {
            return Ok((file.clone(), size));
        }
        spool(&self.name.clone(), self.into_reader()?)
    }

    /// The one file inside a compressed stream, which `decoder` reads.
    pub fn decoded<R: Read + Send + 'static>(
        self,
        decoder: impl FnOnce(Reader) -> io::Result<R>,
    ) -> Result<Contents> {
        let name = self.name.clone();
        let reader = decoder(self.into_reader()?).map_err(|why| Self::unreadable(&name, why))?;
        Ok(Box::new(std::iter::once(Ok(Self::stream(name, reader)))))
    }

    /// The error for a failed read of the content called `name`. A file input's own error keeps
    /// its kind. Any other comes from a decoder, so the data is at fault.
    pub fn unreadable(name: &str, error: io::Error) -> Error {
        error.downcast::<Error>().unwrap_or_else(|why| Error::data(why).at(name))
    }
}
