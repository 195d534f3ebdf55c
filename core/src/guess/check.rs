//! Tries a guess on the files that it was made from.

use std::sync::Arc;

use crate::{
    ErrorKind, JobFile, JobInput, Preview, Registry, Result, Session,
    files::FileSource,
    job::{self, FileInput},
    plugin::{FileEntry, FileInputPlugin, InputRequest, Listing, SourceFile},
};

/// How many rows are read of a file that was not seen whole.
const ROWS: usize = 1000;

/// Reads `files` as a run of `job` would, and tells of the first record that would stop it. A pipe
/// cannot be read again.
pub(super) fn first_fault(
    job: &JobFile,
    files: &[(FileEntry, bool)],
    registry: &Registry,
    session: &Session,
) -> Result<Option<String>> {
    let mut unfiltered = job.clone();
    unfiltered.set("filters", "[]")?;
    let mut reading = JobInput::load(&unfiltered, registry)?;
    let parser = job.root().get("in").and_then(|input| input.get("parser"));
    let Some((input, parser)) = FileInput::load(job, registry)?.zip(parser) else {
        return Ok(None);
    };
    let parser = job::plugin(parser, registry)?;
    for (file, whole) in files.iter().filter(|(file, _)| file.size.is_some()) {
        let one = Arc::new(OneFile { input: input.files.clone(), file: file.clone() });
        reading.input = Arc::new(FileSource::new(one, input.decoders.clone(), Arc::clone(&parser)));
        reading.preview_sample_rows = if *whole { usize::MAX } else { ROWS };
        match Preview::try_out(&reading, session) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::Data => {
                return Ok(Some(format!("a run of this job would stop: {error}")));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

/// A file input that lists one of its files.
struct OneFile {
    input: Arc<dyn FileInputPlugin>,
    file: FileEntry,
}

impl FileInputPlugin for OneFile {
    fn list(&self, _session: &Session, _request: &InputRequest<'_>) -> Result<Listing> {
        Ok(Listing { tasks: vec![vec![self.file.clone()]], ..Listing::default() })
    }

    fn open(&self, session: &Session, file: &FileEntry) -> Result<Arc<dyn SourceFile>> {
        self.input.open(session, file)
    }
}
