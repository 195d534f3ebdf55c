//! The `file` output.

use std::{env, fs::File, path::Path};

use bulk_core::{
    Error, Result, Session, bulk_plugin,
    durable::{canonical, is_stream, open_stream},
    plugin::{
        Data, FileOutputPlugin, FileSink, Lease, Needs, Outline, OutputReport, OutputRequest,
        Target, Unpublished,
    },
    staging::sweep,
};
use bulk_plugin_storage::{
    IfExists, Names, PipeWriter, Placement, SequenceFormat, Staging, publish, split_path,
};
use serde::{Deserialize, Serialize};

use crate::{
    LocalPath,
    earlier::{Disk, check_replaceable, staging_folder},
    staging,
};

/// Writes a local file for each task, or one for all. The files appear when the run commits, each
/// whole.
#[bulk_plugin(file_output, name = "file")]
#[task(check = Self::check)]
pub struct FileOutput {
    /// The one file to write, in place of `path_prefix`, `sequence_format` and `file_ext`.
    pub path: Option<LocalPath>,
    /// The start of each file's path. Missing folders are made.
    pub path_prefix: Option<LocalPath>,
    /// The end of each file's name. No dot is added.
    pub file_ext: Option<String>,
    /// The middle of each file's name: a printf pattern that is given the task's number and 0.
    #[task(default = "%03d.%02d.")]
    pub sequence_format: SequenceFormat,
    /// What to do with the files of earlier runs. By default they are replaced, unless `path` is
    /// set or the input continues from a config diff: then they stop the job.
    #[task(operational)]
    pub if_exists: Option<IfExists>,
    /// Whether a run that rejects every row may commit.
    #[task(default, operational)]
    pub allow_empty: bool,
}

/// Its paths are absolute, since the run that completes it may start in another folder.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Plan {
    /// The names are pipes or devices.
    Direct(Names),
    Staged {
        names: Names,
        outputs: usize,
        placement: Placement,
        staging: Staging,
    },
}

impl FileOutput {
    fn check(&self) -> Result<()> {
        self.names().map(drop)
    }

    fn names(&self) -> Result<Names> {
        let (path, prefix) = (self.path.as_deref(), self.path_prefix.as_deref());
        Names::new(path, prefix, &self.sequence_format, self.file_ext.as_deref())
    }

    fn absolute_names(&self) -> Result<Names> {
        let mut names = self.names()?;
        if !names.stem().starts_with('/') {
            let here = env::current_dir()
                .map_err(|why| Error::io("cannot find the working folder", why))?;
            let here = here.to_str().ok_or_else(|| {
                Error::config("the working folder's name is not UTF-8; run from another folder")
            })?;
            names.prefix = format!("{}/{}", here.trim_end_matches('/'), names.prefix);
        }
        Ok(names)
    }
}

/// Whether output `number` has a pipe or a device that is not the first output's.
fn has_own_stream(names: &Names, number: usize) -> bool {
    names.name(number) != names.name(0) && is_stream(names.name(number))
}

impl Target for FileOutput {
    fn needs(&self) -> Needs {
        let Ok(names) = self.names() else { return Needs::default() };
        let direct = is_stream(names.name(0));
        let one_stream = names.exact || direct && !has_own_stream(&names, 1);
        Needs { direct, one_stream, allow_empty: self.allow_empty, ..Needs::default() }
    }

    fn writes(&self, path: &Path) -> bool {
        let Ok(names) = self.names() else { return false };
        let (stem, path) = (names.stem(), canonical(path));
        let (folder, _) = split_path(&stem);
        let below = path.strip_prefix(canonical(folder.as_ref())).ok().and_then(Path::to_str);
        below.is_some_and(|below| names.has(&format!("{folder}{below}")))
            || canonical(names.name(0).as_ref()) == path
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        let (names, outputs) = (self.absolute_names()?, request.outputs);
        if is_stream(names.name(0)) {
            if !(1..outputs).all(|number| has_own_stream(&names, number)) {
                return Err(Error::config(format_args!(
                    "{} is a pipe or a device, which takes one output, and this run has {outputs}",
                    names.name(0)
                )));
            }
            return Data::new(Plan::Direct(names));
        }
        let written = (0..outputs).filter(|_| !names.exact).map(|number| names.name(number));
        let disk = Disk::using(request.sources.iter().cloned().chain(written).collect());
        let placement = names.place(self.if_exists, request, &disk)?;
        let folder = staging_folder(&names, self.if_exists);
        match self.if_exists {
            Some(IfExists::Append) => names.check_unread(&Disk::using(request.sources.to_vec()))?,
            _ => check_replaceable(&names, outputs, &folder)?,
        }
        Data::new(Plan::Staged {
            staging: staging::in_folder(&folder, session),
            names,
            outputs,
            placement,
        })
    }

    fn outline(
        &self,
        _session: &Session,
        _request: &OutputRequest<'_>,
        plan: &Data,
    ) -> Result<Outline> {
        match plan.read()? {
            Plan::Direct(names) => Ok(Outline::of([format!("write to {}", names.name(0))])),
            Plan::Staged { placement, outputs, .. } => {
                self.names()?.outline(&placement, outputs, &Disk::default())
            }
        }
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        match plan.read()? {
            Plan::Staged { staging, outputs: 1.., .. } => staging::claim(session, &staging),
            _ => self.sweep(session).map(|()| Lease::default()),
        }
    }

    fn holds(&self, _session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        match plan.read()? {
            Plan::Direct(_) => Ok(true),
            Plan::Staged { staging, .. } => staging.holds(&Disk::default(), report),
        }
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        match plan.read().map_err(Unpublished::Unknown)? {
            Plan::Direct(_) => Ok(()),
            Plan::Staged { staging, names, placement, .. } => publish(
                &Disk::default(),
                &staging,
                &names,
                &placement,
                reports,
                session.lock_expires(),
            ),
        }
    }

    fn cleanup(&self, _session: &Session, plan: &Data) -> Result<()> {
        match plan.read()? {
            Plan::Direct(_) => Ok(()),
            Plan::Staged { staging, .. } => staging::remove(&staging),
        }
    }

    fn sweep(&self, _session: &Session) -> Result<()> {
        sweep(&staging_folder(&self.absolute_names()?, self.if_exists));
        Ok(())
    }
}

impl FileOutputPlugin for FileOutput {
    fn create(&self, session: &Session, plan: &Data, number: usize) -> Result<Box<dyn FileSink>> {
        match plan.read()? {
            Plan::Direct(names) => {
                let name = names.name(number);
                let path = name.clone();
                let open = move || open_stream(&path, File::options().append(true));
                Ok(Box::new(Direct(PipeWriter::open(session, &name, open)?)))
            }
            Plan::Staged { staging, names, placement, .. } => {
                let replaces = !matches!(placement, Placement::Append { .. });
                staging::create(&staging, number, placement.name(&names, number), replaces)
            }
        }
    }
}

struct Direct(PipeWriter);

impl FileSink for Direct {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write(bytes)
    }

    fn finish(self: Box<Self>) -> Result<Data> {
        Ok(Data::default())
    }
}

#[cfg(test)]
mod tests;
