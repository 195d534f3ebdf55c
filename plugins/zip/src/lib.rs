//! zip decoder for bulk.
//!
//! The `zip` crate reads the archive's directory. Each entry then gets a reader of its own range of
//! the file, which outlives any borrow of the archive.

mod entry;
mod seeker;

use std::{io::BufReader, sync::Arc};

use bulk_core::{
    Error, Result, bulk_plugin,
    plugin::{Content, Contents, DecoderPlugin, SourceFile},
};
use bulk_plugin_storage::Pattern;
use zip::{ZipArchive, result::ZipError};

use crate::seeker::Seeker;

/// Opens a zip archive. Each entry is a file of its own, in the order of the archive.
#[bulk_plugin(decoder, name = "zip", extensions = ["zip"], magic = [b"PK\x03\x04", b"PK\x05\x06"])]
pub struct ZipDecoder {
    /// A regular expression. Only the entries in whose paths it finds a match are read.
    match_name: Option<Pattern>,
}

impl ZipDecoder {
    /// The positions of the entries that `match_name` selects, of which there must be one.
    fn select(&self, name: &str, directory: &mut Directory) -> Result<Vec<usize>> {
        let Some(pattern) = &self.match_name else {
            return Ok((0..directory.len()).collect());
        };
        let mut selected = Vec::new();
        for index in 0..directory.len() {
            let entry = directory.by_index_raw(index).map_err(|why| unreadable(name, why))?;
            let path = entry.name().map_err(|why| unreadable(name, why))?;
            let matches = pattern.is_in(&path).map_err(|why| {
                Error::config(format_args!("`match_name` cannot be applied: {why}")).at(name)
            })?;
            selected.extend(matches.then_some(index));
        }
        if selected.is_empty() {
            return Err(Error::data("`match_name` matches no entry of the archive").at(name));
        }
        Ok(selected)
    }
}

impl DecoderPlugin for ZipDecoder {
    fn decode(&self, content: Content) -> Result<Contents> {
        let name = content.name().clone();
        let (file, size) = content.into_seekable()?;
        let directory = ZipArchive::new(BufReader::new(Seeker::new(file.clone(), size)));
        let mut directory = directory.map_err(|why| unreadable(&name, why))?;
        if directory.has_duplicate_names() {
            let why = "two entries of the archive have one name; pack it again";
            return Err(Error::data(why).at(name));
        }
        let entries = self.select(&name, &mut directory)?.into_iter();
        let mut archive = Archive { name, file, size, directory };
        Ok(Box::new(entries.filter_map(move |index| archive.open(index).transpose())))
    }
}

type Directory = ZipArchive<BufReader<Seeker>>;

struct Archive {
    name: Arc<str>,
    file: Arc<dyn SourceFile>,
    size: u64,
    directory: Directory,
}

impl Archive {
    /// The entry at `index`, unless it holds no data.
    fn open(&mut self, index: usize) -> Result<Option<Content>> {
        let unreadable = |why| unreadable(&self.name, why);
        let entry = self.directory.by_index_raw(index).map_err(unreadable)?;
        let path = entry.name().map_err(unreadable)?;
        // macOS adds these to what it packs.
        let is_clutter = path.split('/').any(|part| matches!(part, "__MACOSX" | ".DS_Store"));
        if is_clutter || !entry.is_file() {
            return Ok(None);
        }
        let name = format!("{}/{path}", self.name);
        if entry.encrypted() {
            return Err(Error::data("the entry is encrypted; pack it with no password").at(name));
        }
        let start = entry.data_start().unwrap_or(u64::MAX).min(self.size);
        let stored = start..start.saturating_add(entry.compressed_size()).min(self.size);
        let expected = entry::Expected { size: entry.size(), crc: entry.crc32() };
        let reader = entry::read(self.file.read(stored)?, entry.compression(), expected);
        Ok(Some(Content::stream(name.as_str(), reader.map_err(|error| error.at(&name))?)))
    }
}

fn unreadable(name: &str, why: ZipError) -> Error {
    let damaged = |why: &dyn std::fmt::Display| {
        Error::data(format_args!("the file is cut short, damaged or not a zip archive: {why}"))
    };
    match why {
        ZipError::Io(why) => why.downcast().unwrap_or_else(|why| damaged(&why).at(name)),
        why => damaged(&why).at(name),
    }
}
