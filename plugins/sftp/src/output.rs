//! The `sftp` output.

use std::path::Path;

use bulk_core::{
    Error, Result, Session, bulk_plugin,
    config::Ignored,
    durable::{folder_of, unless_missing},
    plugin::{
        Data, FileOutputPlugin, FileSink, Lease, Needs, Outline, OutputReport, OutputRequest,
        Target, Unpublished,
    },
};
use bulk_plugin_storage::{
    FileSystem, IfExists, Names, Placement, SequenceFormat, Staging, publish, split_path,
};
use serde::{Deserialize, Serialize};

use crate::{
    connection::Link,
    earlier::Beside,
    location::{Location, rooted},
    server::{Reach, Server},
    staging,
    upload::Upload,
};

/// Writes a file for each task to an SFTP server, or one for all. The files appear when the run
/// commits, each whole.
#[bulk_plugin(file_output, name = "sftp", schemes = ["sftp"])]
#[task(check = Self::check)]
pub struct SftpOutput {
    #[task(flatten)]
    reach: Reach,
    /// The one file to write, in place of `path_prefix`, `sequence_format` and `file_ext`. As a URL,
    /// `sftp://USER@HOST:PORT/PATH`, it names the server too.
    path: Option<Location>,
    /// The start of each file's path. Missing folders are made.
    path_prefix: Option<String>,
    /// The end of each file's name. No dot is added.
    file_ext: Option<String>,
    /// The middle of each file's name: a printf pattern that is given the task's number and 0.
    #[task(default = "%03d.%02d.")]
    sequence_format: SequenceFormat,
    /// What to do with the files of earlier runs. By default they are replaced, unless `path` is
    /// set or the input continues from a config diff: then they stop the job.
    #[task(operational)]
    if_exists: Option<IfExists>,
    /// Whether to write straight to the final names, for a server that forbids making folders or
    /// renaming. A reader may then see part of a file, and a failed run keeps its finished files.
    #[task(default)]
    write_in_place: bool,
    /// Whether a run that rejects every row may commit.
    #[task(default, operational)]
    allow_empty: bool,
    /// No effect: files take their names at commit.
    rename_file_after_upload: Ignored,
    /// No effect: nothing is written to the local disk.
    local_buffering: Ignored,
    /// No effect: nothing is written to the local disk.
    temp_file_threshold: Ignored,
}

/// Its paths are the server's.
#[derive(Serialize, Deserialize)]
struct Plan {
    names: Names,
    outputs: usize,
    placement: Placement,
    /// `None` if the files are written in place.
    staging: Option<Staging>,
}

impl SftpOutput {
    fn check(&self) -> Result<()> {
        self.names().map(drop)
    }

    fn server(&self) -> Result<Server> {
        self.reach.server(self.path.as_ref())
    }

    fn names(&self) -> Result<Names> {
        let server = self.server()?;
        let path = self.path.as_ref().map(|location| server.path(&location.path));
        let prefix = self.path_prefix.as_ref().map(|prefix| server.path(&rooted(prefix)));
        let extension = self.file_ext.as_deref();
        Names::new(path.as_deref(), prefix.as_deref(), &self.sequence_format, extension)
    }
}

impl Target for SftpOutput {
    fn needs(&self) -> Needs {
        let (direct, allow_empty) = (self.write_in_place, self.allow_empty);
        Needs {
            direct,
            one_stream: self.path.is_some(),
            allow_empty,
            remote: true,
            ..Needs::default()
        }
    }

    fn plan(&self, session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        let (server, names) = (self.server()?, self.names()?);
        let root = server.url("/");
        let own: Vec<_> = request.sources.iter().filter(|it| it.starts_with(&root)).collect();
        let placement = server.retry(session, "looking for earlier files", |link| {
            // Copying to the same path on another machine is no mistake, so only what is surely
            // read from this server stops a job. All that may be is spared.
            let surely = Beside::new(link.clone(), own.iter().copied());
            let maybe = Beside::new(link, request.sources);
            let placement =
                names.place(self.if_exists, request, if names.exact { &surely } else { &maybe })?;
            if matches!(placement, Placement::Append { .. }) && !own.is_empty() {
                names.check_unread(&surely)?;
            }
            Ok(placement)
        })?;
        let staging = staging::in_folder(split_path(&names.stem()).0, session);
        let staging = Some(staging).filter(|_| !self.write_in_place);
        Data::new(Plan { names, outputs: request.outputs, placement, staging })
    }

    fn outline(&self, session: &Session, _: &OutputRequest<'_>, plan: &Data) -> Result<Outline> {
        let Plan { names, placement, outputs, .. } = plan.read()?;
        self.server()?.retry(session, "looking for earlier files", |link| {
            names.outline(&placement, outputs, &link)
        })
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        self.sweep(session)?;
        if let Plan { staging: Some(Staging(path)), outputs: 1.., .. } = plan.read()? {
            let folder = folder_of(&path).display();
            self.server()?.retry(session, "making the staging folder", |link| {
                link.create_folders(&path)
                    .map_err(|why| Error::io(format_args!("cannot make a folder in {folder}"), why))
            })?;
        }
        Ok(Lease::default())
    }

    fn holds(&self, session: &Session, plan: &Data, report: &OutputReport) -> Result<bool> {
        let Plan { staging: Some(staging), .. } = plan.read()? else { return Ok(true) };
        self.server()?.retry(session, "looking for a staged file", |it| staging.holds(&it, report))
    }

    fn publish(
        &self,
        session: &Session,
        plan: &Data,
        reports: &[&OutputReport],
    ) -> Result<(), Unpublished> {
        let Plan { names, placement, staging, .. } = plan.read().map_err(Unpublished::Unknown)?;
        let link = self.server().and_then(|server| server.retry(session, "connecting", Ok));
        let link = link.map_err(Unpublished::Unknown)?;
        let Some(staging) = staging else {
            return remove_surplus(&link, &names, &placement).map_err(Unpublished::Unknown);
        };
        publish(&link, &staging, &names, &placement, reports, session.lock_expires())
    }

    fn cleanup(&self, session: &Session, plan: &Data) -> Result<()> {
        let Plan { staging: Some(Staging(path)), .. } = plan.read()? else { return Ok(()) };
        self.server()?.retry(session, "removing the staging folder", |link| {
            staging::remove(&link, &path)
                .map_err(|why| Error::io(format_args!("cannot remove {}", path.display()), why))
        })
    }

    fn sweep(&self, session: &Session) -> Result<()> {
        let link = self.server()?.retry(session, "connecting", Ok)?;
        staging::sweep(&link, split_path(&self.names()?.stem()).0.as_ref(), session);
        Ok(())
    }
}

impl FileOutputPlugin for SftpOutput {
    fn create(&self, session: &Session, plan: &Data, number: usize) -> Result<Box<dyn FileSink>> {
        let Plan { names, placement, staging, .. } = plan.read()?;
        let name = placement.name(&names, number);
        self.server()?.retry(session, "starting a file", |link| {
            let (path, receipt) = match &staging {
                Some(staging) => staging.attempt(number)?,
                None => {
                    link.create_folders(folder_of(Path::new(&name)))
                        .map_err(|why| Error::io(format_args!("cannot write {name}"), why))?;
                    (name.clone().into(), Data::default())
                }
            };
            Ok(Box::new(Upload::start(link, &name, path, receipt)?) as _)
        })
    }
}

/// Last to first, so that a crash leaves no gap to hide the rest from a later run.
fn remove_surplus(link: &Link, names: &Names, placement: &Placement) -> Result<()> {
    placement.surplus().rev().map(|number| names.name(number)).try_for_each(|name| {
        unless_missing(link.remove(name.as_ref()))
            .map_err(|why| Error::io(format_args!("cannot remove {name}"), why))
    })
}
