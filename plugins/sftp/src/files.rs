//! A server's files and folders, as staging and publishing need them.

use std::{
    io,
    path::{Path, PathBuf},
};

use bulk_core::{Error, Result};
use bulk_plugin_storage::{Earlier, Entry, FileSystem, if_present, split_path};
use russh_sftp::protocol::{File, FileAttributes, OpenFlags};

use crate::connection::Link;

/// Every path here was made from text.
pub(crate) fn text(path: &Path) -> &str {
    path.to_str().unwrap_or_default()
}

/// The failure of a call that staging needs, and that writing in place does not.
fn unstaged(why: io::Error) -> io::Error {
    if why.kind() != io::ErrorKind::PermissionDenied {
        return why;
    }
    let hint = "if it lets this user only write files, set `write_in_place: true`";
    io::Error::new(why.kind(), format!("{why}; {hint}"))
}

impl Link {
    /// What `path` leads to.
    pub(crate) fn stat(&self, path: &str) -> io::Result<Option<FileAttributes>> {
        if_present(self.ask(self.sftp().stat(path)).map(|reply| reply.attrs))
    }

    /// All that is in `folder`.
    pub(crate) fn list(&self, folder: &str) -> io::Result<Vec<File>> {
        let (open, mut files) = (self.open_folder(folder)?, Vec::new());
        loop {
            match self.ask(self.sftp().readdir(open.handle.clone())) {
                Ok(page) => files.extend(page.files),
                Err(why) if why.kind() == io::ErrorKind::UnexpectedEof => break,
                Err(why) => return Err(why),
            }
        }
        files.retain(|file| !matches!(file.filename.as_bytes(), b"" | b"." | b".."));
        match files.iter().any(|file| file.filename.as_bytes().contains(&b'/')) {
            true => Err(io::Error::new(io::ErrorKind::InvalidFilename, "a name has a slash")),
            false => Ok(files),
        }
    }
}

impl Earlier for Link {
    fn exists(&self, name: &str) -> Result<bool> {
        let found =
            self.stat(name).map_err(|why| Error::io(format!("cannot write {name}"), why))?;
        if found.as_ref().is_some_and(FileAttributes::is_dir) {
            return Err(Error::config(format_args!("cannot write {name}: it is a folder")));
        }
        Ok(found.is_some())
    }

    fn starting_with(&self, stem: &str) -> Result<Vec<String>> {
        let (folder, start) = split_path(stem);
        let files = if_present(self.list(folder))
            .map_err(|why| Error::io(format_args!("cannot list the folder {folder}"), why))?;
        let names = files.iter().flatten().filter_map(|file| file.filename.to_str().ok());
        Ok(names.filter(|it| it.starts_with(start)).map(|it| format!("{folder}{it}")).collect())
    }

    fn is_in_use(&self, _name: &str) -> bool {
        false
    }
}

impl FileSystem for Link {
    fn look(&self, path: &Path) -> io::Result<Option<Entry>> {
        let found = if_present(self.ask(self.sftp().lstat(text(path))))?.map(|reply| reply.attrs);
        Ok(found.map(|it| if it.is_dir() { Entry::Folder } else { Entry::File(it.len()) }))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn touch(&self, path: &Path) -> io::Result<()> {
        self.close_written(&mut self.open(text(path), OpenFlags::WRITE | OpenFlags::CREATE)?)
    }

    fn create_folders(&self, folder: &Path) -> io::Result<()> {
        let Some(above) = folder.parent().filter(|_| folder != Path::new(".")) else {
            return Ok(());
        };
        if self.stat(text(folder))?.is_some() {
            return Ok(());
        }
        self.create_folders(above)?;
        match self.ask(self.sftp().mkdir(text(folder), FileAttributes::empty())) {
            // Another run may have made it meanwhile.
            Err(why) if self.stat(text(folder))?.is_none() => Err(unstaged(why)),
            _ => self.sync_folder(above),
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        if self.connection.can_replace {
            return self
                .ask(self.sftp().posix_rename(text(from), text(to)))
                .map(drop)
                .map_err(unstaged);
        }
        match self.rename_new(from, to) {
            Err(why)
                if why.kind() == io::ErrorKind::AlreadyExists && self.look(from)?.is_some() =>
            {
                self.remove(to).and_then(|()| self.rename_new(from, to))
            }
            outcome => outcome,
        }
    }

    /// The protocol forbids a rename to overwrite, but not every server obeys.
    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        let check_free = || match self.look(to)? {
            Some(_) => Err(io::Error::from(io::ErrorKind::AlreadyExists)),
            None => Ok(()),
        };
        check_free()?;
        let renamed = self.ask(self.sftp().rename(text(from), text(to)));
        renamed.map(drop).or_else(|why| check_free().and(Err(unstaged(why))))
    }

    /// A second name is of use only if a rename can then take the first.
    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        if !(self.connection.can_link && self.connection.can_replace) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        self.ask(self.sftp().hardlink(text(from), text(to))).map(drop)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.ask(self.sftp().remove(text(path))).map(drop)
    }

    /// OpenSSH on Unix opens a folder as it does a file. Any other server's refusal is no failure.
    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        if !self.connection.can_sync {
            return Ok(());
        }
        let open = self.open(text(folder), OpenFlags::READ);
        let synced = open.and_then(|open| self.ask(self.sftp().fsync(open.handle.clone())));
        if self.connection.is_lost() { synced.map(drop) } else { Ok(()) }
    }
}
