//! The `NAME` file output for bulk.
//!
//! Files are staged in a hidden folder and published by one rename, so that a run shows whole or
//! not at all, and publishing twice has the effect of once.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, PathBuf};

use bulk_core::plugin::{
    Data, FileOutputPlugin, FileSink, Lease, OutputReport, OutputRequest, Target, Unpublished,
};
use bulk_core::{Error, Result, Session, bulk_plugin, durable, staging};

/// Writes each run's files into a new folder, named for its transaction.
#[bulk_plugin(file_output, name = "NAME")]
pub struct Batches {
    /// Where those folders go.
    folder: PathBuf,
}

/// The staging folder, and the folder that it becomes. Later steps take both from the plan, since
/// they may be settling an earlier run.
type Plan = (PathBuf, PathBuf);

impl Target for Batches {
    fn plan(&self, session: &Session, _: &OutputRequest<'_>) -> Result<Data> {
        let folder = path::absolute(&self.folder).map_err(failed)?;
        Data::new((staging::path(&folder, "batch", session), folder.join(session.id())))
    }

    fn begin(&self, _: &Session, plan: &Data) -> Result<Lease> {
        staging::claim(&plan.read::<Plan>()?.0).map_err(failed)
    }

    fn holds(&self, _: &Session, _: &Data, report: &OutputReport) -> Result<bool> {
        let file: PathBuf = report.receipt.data.read()?;
        Ok(file.metadata().is_ok_and(|file| file.len() == report.receipt.bytes))
    }

    fn publish(&self, _: &Session, plan: &Data, all: &[&OutputReport]) -> Result<(), Unpublished> {
        let (staged, published): Plan = plan.read().map_err(Unpublished::Unknown)?;
        if !published.exists() {
            gather(&staged.join("batch"), all)
                .and_then(|batch| fs::rename(batch, &published).map_err(failed))
                .map_err(Unpublished::NotCommitted)?;
        }
        let synced = durable::sync_folder(durable::folder_of(&published));
        synced.map_err(|why| Unpublished::Unknown(failed(why)))
    }

    fn cleanup(&self, _: &Session, plan: &Data) -> Result<()> {
        staging::remove(&plan.read::<Plan>()?.0).map_err(failed)
    }
}

/// Links the reported files into the folder `batch`. The files of abandoned attempts stay out.
fn gather<'a>(batch: &'a path::Path, reports: &[&OutputReport]) -> Result<&'a path::Path> {
    staging::remove(batch).and_then(|()| fs::create_dir(batch)).map_err(failed)?;
    for (number, report) in reports.iter().enumerate() {
        let file: PathBuf = report.receipt.data.read()?;
        fs::hard_link(file, batch.join(format!("{number:06}"))).map_err(failed)?;
    }
    durable::sync_folder(batch).map(|()| batch).map_err(failed)
}

impl FileOutputPlugin for Batches {
    fn create(&self, _: &Session, plan: &Data, number: usize) -> Result<Box<dyn FileSink>> {
        let (staged, _): Plan = plan.read()?;
        let mut attempt = 0;
        loop {
            let path = staged.join(format!("{number}.{attempt}"));
            match File::create_new(&path) {
                Err(why) if why.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
                file => return Ok(Box::new(Staged { file: file.map_err(failed)?, path })),
            }
        }
    }
}

struct Staged {
    file: File,
    path: PathBuf,
}

impl FileSink for Staged {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(failed)
    }

    fn finish(self: Box<Self>) -> Result<Data> {
        self.file.sync_all().map_err(failed)?;
        durable::sync_folder(durable::folder_of(&self.path)).map_err(failed)?;
        Data::new(self.path)
    }
}

fn failed(why: io::Error) -> Error {
    Error::io("cannot write in `folder`", why)
}

#[cfg(test)]
mod tests;
