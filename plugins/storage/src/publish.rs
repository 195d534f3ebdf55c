//! Giving staged files their names: all of them or none, and once however often it is tried.
//!
//! A marker in the staging folder says that every staged file was there when publishing began.
//! From then on a file leaves the folder only by the rename that publishes it. So one that is no
//! longer staged has been published, even if its reader has since taken it away.
//!
//! Only a first try that is sure to be alone takes its moves back when one fails. Any other goes
//! forward, by renames that only one of two tries can win. That is what makes it safe for a run to
//! complete the commit of one that has lost its lock and is still alive.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use bulk_core::{
    Error, ErrorKind, Result,
    durable::{folder_of, unless_missing},
    plugin::{OutputReport, Unpublished},
};

use crate::{Entry, FileSystem, Names, Placement, Staging};

const MARKER: &str = "publishing";

/// Moves the files of `reports` out of `staging`, to their `names`. If the run's `lock_expires`,
/// another run may be doing the same.
pub fn publish(
    store: &dyn FileSystem,
    staging: &Staging,
    names: &Names,
    placement: &Placement,
    reports: &[&OutputReport],
    lock_expires: bool,
) -> Result<(), Unpublished> {
    let appends = matches!(placement, Placement::Append { .. });
    let reports: Vec<_> =
        reports.iter().copied().filter(|report| !appends || report.rows > 0).collect();
    if reports.is_empty() {
        return Ok(());
    }
    let files: Result<Vec<_>> = reports.iter().map(|report| staging.file(report)).collect();
    let files = files.map_err(Unpublished::Unknown)?;
    let marker = staging.path().join(MARKER);
    let (done, folders) = (Vec::new(), BTreeSet::new());
    let mut moves = Moves { store, staging, names, is_alone: false, done, folders };
    let has_begun = || match store.look(&marker) {
        Ok(found) => Ok(found.is_some()),
        Err(why) => Err(Unpublished::Unknown(failed(&marker, why))),
    };
    if !has_begun()? {
        moves.is_alone = !lock_expires;
        let unsure = if lock_expires { Unpublished::Unknown } else { Unpublished::NotCommitted };
        let damaged = first_damaged(store, staging, &reports).map_err(unsure)?;
        // A file that is gone may just have been published by the other run.
        if let Some(error) = damaged
            && !has_begun()?
        {
            return Err(Unpublished::NotCommitted(error));
        }
        let marked = store.touch(&marker).and_then(|()| store.sync_folder(staging.path()));
        marked.map_err(|why| moves.give_up(failed(&marker, why), &marker))?;
    }
    moves.place(placement, &files).map_err(|error| moves.give_up(error, &marker))
}

/// The error for the first of `reports` whose file is not staged whole.
fn first_damaged(
    store: &dyn FileSystem,
    staging: &Staging,
    reports: &[&OutputReport],
) -> Result<Option<Error>> {
    for report in reports {
        if !staging.holds(store, report)? {
            let file = staging.file(report)?;
            let why = format!("the staged file {} is gone or damaged", file.display());
            return Ok(Some(Error::temporary(why)));
        }
    }
    Ok(None)
}

/// The changes that one try makes.
struct Moves<'a> {
    store: &'a dyn FileSystem,
    staging: &'a Staging,
    names: &'a Names,
    /// No other try has come before or can overlap, so every file is staged until this one moves
    /// it. Knowing that saves a remote store some round trips for each.
    is_alone: bool,
    /// Each file's path before and after, in order.
    done: Vec<(PathBuf, PathBuf)>,
    /// The folders to sync, which include those that an earlier try changed.
    folders: BTreeSet<PathBuf>,
}

impl Moves<'_> {
    fn place(&mut self, placement: &Placement, files: &[PathBuf]) -> Result<()> {
        match placement {
            Placement::Replace { .. } => self.replace(files, placement.surplus())?,
            Placement::Create => self.create(files)?,
            Placement::Append { first } => self.append(files, *first)?,
        }
        self.sync().map_err(|why| failed(folder_of(self.staging.path()), why))
    }

    fn replace(
        &mut self,
        files: &[PathBuf],
        surplus: impl DoubleEndedIterator<Item = usize>,
    ) -> Result<()> {
        for (number, file) in files.iter().enumerate() {
            let name = self.store.resolve(self.names.name(number).as_ref());
            let mut replace = || {
                // Looked at first: what has the name while the file is still staged is not that file.
                let earlier = self.store.look(&name)?;
                if self.prepare(file, &name)? {
                    self.set_aside(number, &name, earlier, true)?;
                    self.record(file, &name, self.store.rename(file, &name))?;
                }
                Ok(())
            };
            replace().map_err(|why| failed(&name, why))?;
        }
        // Last to first, so that a crash leaves no gap to hide the rest from a later run.
        for number in surplus.rev() {
            let name = PathBuf::from(self.names.name(number));
            self.folders.insert(folder_of(&name).into());
            let earlier = self.store.look(&name);
            earlier
                .and_then(|earlier| self.set_aside(number, &name, earlier, false))
                .map_err(|why| Error::io(format_args!("cannot remove {}", name.display()), why))?;
        }
        Ok(())
    }

    fn create(&mut self, files: &[PathBuf]) -> Result<()> {
        for (number, file) in files.iter().enumerate() {
            let name = self.names.name(number);
            if !self.add(file, &self.store.resolve(name.as_ref()))? {
                return Err(Names::taken(&name));
            }
        }
        Ok(())
    }

    /// Looks for the next number again, since another job may have appended since the plan.
    fn append(&mut self, files: &[PathBuf], first: usize) -> Result<()> {
        let mut number = first;
        let mut free = None;
        for file in files {
            if self.is_staged(file).map_err(|why| failed(file, why))? && free.is_none() {
                number = number.max(*free.insert(self.names.next(1, self.store)?));
            }
            while !self.add(file, self.names.appended(number).as_ref())? {
                number = self.names.next(1, self.store)?.max(number + 1);
            }
            number += 1;
        }
        Ok(())
    }

    /// Gives `file` a `name`, and returns false if that is taken.
    fn add(&mut self, file: &Path, name: &Path) -> Result<bool> {
        if self.prepare(file, name).map_err(|why| failed(name, why))? {
            match self.record(file, name, self.store.rename_new(file, name)) {
                Ok(()) => {}
                Err(why) if why.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
                Err(why) => return Err(failed(name, why)),
            }
        }
        Ok(true)
    }

    /// Notes that `file` was `renamed`. A failure is none if another try has published it meanwhile.
    fn record(&mut self, file: &Path, name: &Path, renamed: io::Result<()>) -> io::Result<()> {
        match renamed {
            Ok(()) => self.done.push((file.into(), name.into())),
            Err(why) if self.is_staged(file).unwrap_or(true) => return Err(why),
            Err(_) => {}
        }
        Ok(())
    }

    /// Whether `file` is still to be published, in which case the folder of `name` now exists.
    fn prepare(&mut self, file: &Path, name: &Path) -> io::Result<bool> {
        let is_new_folder = self.folders.insert(folder_of(name).into());
        let is_staged = self.is_staged(file)?;
        if is_staged && (is_new_folder || !self.is_alone) {
            self.store.create_folders(folder_of(name))?;
        }
        Ok(is_staged)
    }

    /// Keeps an earlier run's file in the staging folder, from where it can be put back. One that
    /// is about to be `replaced` keeps its name too, if the file system has hard links.
    fn set_aside(
        &mut self,
        number: usize,
        name: &Path,
        earlier: Option<Entry>,
        replaced: bool,
    ) -> io::Result<()> {
        match earlier {
            None => return Ok(()),
            Some(Entry::Folder) => return Err(io::ErrorKind::IsADirectory.into()),
            Some(Entry::File(_)) => {}
        }
        let aside = self.staging.path().join(format!("{number}-earlier"));
        let linked = replaced && self.store.hard_link(name, &aside).is_ok();
        match if linked { Ok(()) } else { self.store.rename_new(name, &aside) } {
            Ok(()) => self.done.push((name.into(), aside)),
            // Another try has done it, and may since have published a file under the name.
            Err(why) if why.kind() == io::ErrorKind::AlreadyExists => {}
            failed => unless_missing(failed)?,
        }
        Ok(())
    }

    /// What a try that has failed with `error` leaves.
    fn give_up(&mut self, error: Error, marker: &Path) -> Unpublished {
        if self.is_alone {
            return match self.undo(marker) {
                Ok(()) => Unpublished::NotCommitted(error),
                Err(why) => Unpublished::Unknown(
                    error.note(format_args!("cannot put the earlier files back: {why}")),
                ),
            };
        }
        let note = "This commit keeps the names that it began with, even if the job changes; move \
                    away any file that has taken one.";
        Unpublished::Unknown(if error.kind() == ErrorKind::Config {
            error.note(note)
        } else {
            error
        })
    }

    /// Takes back every move. After a crash at any step, publishing can still go forward.
    fn undo(&mut self, marker: &Path) -> io::Result<()> {
        let moved = !self.done.is_empty();
        while let Some((before, after)) = self.done.pop() {
            self.store.rename(&after, &before)?;
            // Renaming one link of a file over another leaves both.
            if after.starts_with(self.staging.path()) {
                unless_missing(self.store.remove(&after))?;
            }
        }
        if moved {
            self.sync()?;
        }
        unless_missing(self.store.remove(marker))
    }

    fn sync(&self) -> io::Result<()> {
        let mut folders = self.folders.iter().map(PathBuf::as_path).chain([self.staging.path()]);
        folders.try_for_each(|folder| unless_missing(self.store.sync_folder(folder)))
    }

    fn is_staged(&self, file: &Path) -> io::Result<bool> {
        Ok(self.is_alone || self.store.look(file)?.is_some())
    }
}

fn failed(path: &Path, why: io::Error) -> Error {
    Error::io(format_args!("cannot publish {}", path.display()), why)
}

#[cfg(test)]
mod tests;
