//! Giving staged files their names: all of them or none, and once however often it is tried.
//!
//! A marker in the staging folder says that every staged file was there when publishing began.
//! From then on a file leaves the folder only by the rename that publishes it. So one that is no
//! longer staged has been published, even if its reader has since taken it away.
//!
//! A try that finds that marker counts on it, and says so with a second one. The first try may still
//! be alive, having lost a lock that expires, and from then on it takes nothing back.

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
const TAKEN_OVER: &str = "completing";

/// Moves the files of `reports` out of `staging`, to their `names`.
pub fn publish(
    store: &dyn FileSystem,
    staging: &Staging,
    names: &Names,
    placement: &Placement,
    reports: &[&OutputReport],
) -> Result<(), Unpublished> {
    let appends = matches!(placement, Placement::Append { .. });
    let reports: Vec<_> = reports.iter().filter(|report| !appends || report.rows > 0).collect();
    if reports.is_empty() {
        return Ok(());
    }
    let files: Result<Vec<_>> = reports.iter().map(|report| staging.file(report)).collect();
    let files = files.map_err(Unpublished::Unknown)?;
    let marker = staging.path().join(MARKER);
    let mut moves = Moves {
        store,
        staging,
        names,
        is_first: false,
        done: Vec::new(),
        folders: BTreeSet::new(),
    };
    if moves.exists(&marker).map_err(|why| Unpublished::Unknown(failed(&marker, why)))? {
        // What an earlier try published may have been read, so the only way is forward.
        let taken_over = staging.path().join(TAKEN_OVER);
        store.touch(&taken_over).map_err(|why| Unpublished::Unknown(failed(&taken_over, why)))?;
        let note = "This commit keeps the names that it began with, even if the job changes; move \
                    away any file that has taken one.";
        return moves.place(placement, &files).map_err(|error| match error.kind() {
            ErrorKind::Config => Unpublished::Unknown(error.note(note)),
            _ => Unpublished::Unknown(error),
        });
    }
    for (report, file) in reports.iter().zip(&files) {
        if !staging.holds(store, report).map_err(Unpublished::NotCommitted)? {
            let file = file.display();
            let error = Error::temporary(format_args!("the staged file {file} is gone or damaged"));
            return Err(Unpublished::NotCommitted(error));
        }
    }
    moves.is_first = true;
    let marked = store.touch(&marker).and_then(|()| store.sync_folder(staging.path()));
    let marked = marked.map_err(|why| failed(&marker, why));
    marked.and_then(|()| moves.place(placement, &files)).map_err(|error| {
        match moves.undo(&marker) {
            Ok(()) => Unpublished::NotCommitted(error),
            Err(why) => Unpublished::Unknown(
                error.note(format_args!("cannot put the earlier files back: {why}")),
            ),
        }
    })
}

/// The changes that one try makes.
struct Moves<'a> {
    store: &'a dyn FileSystem,
    staging: &'a Staging,
    names: &'a Names,
    /// No try has come before, so every file is staged and none is set aside. Knowing that saves a
    /// remote store some round trips for each.
    is_first: bool,
    /// Each file's path before and after, in order.
    done: Vec<(PathBuf, PathBuf)>,
    /// The folders to sync, which include those that an earlier try changed.
    folders: BTreeSet<PathBuf>,
}

impl Moves<'_> {
    fn place(&mut self, placement: &Placement, files: &[PathBuf]) -> Result<()> {
        match placement {
            Placement::Replace { surplus } => self.replace(files, surplus)?,
            Placement::Create => self.create(files)?,
            Placement::Append { first } => self.append(files, *first)?,
        }
        self.sync().map_err(|why| failed(folder_of(self.staging.path()), why))
    }

    fn replace(&mut self, files: &[PathBuf], surplus: &[usize]) -> Result<()> {
        for (number, file) in files.iter().enumerate() {
            let name = self.store.resolve(self.names.name(number).as_ref());
            let mut replace = || {
                if self.prepare(file, &name)? {
                    self.set_aside(number, &name, true)?;
                    self.store.rename(file, &name)?;
                    self.done.push((file.clone(), name.clone()));
                }
                Ok(())
            };
            replace().map_err(|why| failed(&name, why))?;
        }
        // Last to first, so that a crash leaves no gap to hide the rest from a later run.
        for &number in surplus.iter().rev() {
            let name = PathBuf::from(self.names.name(number));
            self.folders.insert(folder_of(&name).into());
            self.set_aside(number, &name, false)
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
            match self.store.rename_new(file, name) {
                Ok(()) => self.done.push((file.into(), name.into())),
                Err(why) if why.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
                Err(why) => return Err(failed(name, why)),
            }
        }
        Ok(true)
    }

    /// Whether `file` is still to be published, in which case the folder of `name` now exists.
    fn prepare(&mut self, file: &Path, name: &Path) -> io::Result<bool> {
        let is_new_folder = self.folders.insert(folder_of(name).into());
        let is_staged = self.is_staged(file)?;
        if is_staged && (is_new_folder || !self.is_first) {
            self.store.create_folders(folder_of(name))?;
        }
        Ok(is_staged)
    }

    /// Keeps an earlier run's file in the staging folder, from where it can be put back. One that
    /// is about to be `replaced` keeps its name too, if the file system has hard links.
    fn set_aside(&mut self, number: usize, name: &Path, replaced: bool) -> io::Result<()> {
        let aside = self.staging.path().join(format!("{number}-earlier"));
        match self.store.look(name)? {
            Some(Entry::Folder) => return Err(io::ErrorKind::IsADirectory.into()),
            Some(_) if self.is_first || !self.exists(&aside)? => {}
            _ => return Ok(()),
        }
        let linked = replaced && self.store.hard_link(name, &aside).is_ok();
        match if linked { Ok(()) } else { self.store.rename(name, &aside) } {
            Ok(()) => self.done.push((name.into(), aside)),
            failed => unless_missing(failed)?,
        }
        Ok(())
    }

    /// Takes back every move. After a crash at any step, publishing can still go forward.
    fn undo(&mut self, marker: &Path) -> io::Result<()> {
        let moved = !self.done.is_empty();
        while let Some((before, after)) = self.next_to_undo()? {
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

    /// The last move, unless another try has taken over.
    fn next_to_undo(&mut self) -> io::Result<Option<(PathBuf, PathBuf)>> {
        let last = self.done.pop();
        if !self.exists(&self.staging.path().join(TAKEN_OVER))? {
            return Ok(last);
        }
        // What was just set aside may be a file that the other has published. If so its name is free.
        if let Some((name, aside)) = last.filter(|(_, to)| to.starts_with(self.staging.path())) {
            let _ = self.store.rename_new(&aside, &name);
        }
        Err(io::Error::other("another run is completing this commit"))
    }

    fn sync(&self) -> io::Result<()> {
        let mut folders = self.folders.iter().map(PathBuf::as_path).chain([self.staging.path()]);
        folders.try_for_each(|folder| unless_missing(self.store.sync_folder(folder)))
    }

    fn is_staged(&self, file: &Path) -> io::Result<bool> {
        Ok(self.is_first || self.exists(file)?)
    }

    fn exists(&self, path: &Path) -> io::Result<bool> {
        Ok(self.store.look(path)?.is_some())
    }
}

fn failed(path: &Path, why: io::Error) -> Error {
    Error::io(format_args!("cannot publish {}", path.display()), why)
}
