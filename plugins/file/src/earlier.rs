//! What is on the disk where an output's files are to go, and the calls that put them there.

use std::{
    cell::OnceCell,
    collections::HashSet,
    fs, io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use bulk_core::{
    Error, Result,
    durable::{self, folder_of, resolve},
};
use bulk_plugin_storage::{Earlier, Entry, FileSystem, IfExists, Names, if_present, split_path};

use crate::{
    path::{Identity, identity},
    system::rename_new,
};

/// The local files, of which some are in use.
#[derive(Default)]
pub(crate) struct Disk {
    used: Vec<String>,
    identities: OnceCell<HashSet<Identity>>,
}

impl Disk {
    /// The run reads or writes the files called `used`, perhaps through other names.
    pub(crate) fn using(used: Vec<String>) -> Self {
        Self { used, identities: OnceCell::new() }
    }
}

impl Earlier for Disk {
    fn exists(&self, name: &str) -> Result<bool> {
        let found = if_present(fs::metadata(name)).map_err(|why| unwritable(name, why))?;
        Ok(found.is_some_and(|found| found.is_file()))
    }

    fn starting_with(&self, stem: &str) -> Result<Vec<String>> {
        let (folder, start) = split_path(stem);
        let list = || {
            let mut paths = Vec::new();
            for entry in if_present(fs::read_dir(folder))?.into_iter().flatten() {
                let name = entry?.file_name();
                let name = name.to_str().filter(|name| name.starts_with(start));
                paths.extend(name.map(|name| format!("{folder}{name}")));
            }
            Ok(paths)
        };
        list().map_err(|why| Error::io(format_args!("cannot list the folder {folder}"), why))
    }

    fn is_in_use(&self, name: &str) -> bool {
        let identify = |name: &str| fs::metadata(name).ok().as_ref().map(identity);
        let used = self
            .identities
            .get_or_init(|| self.used.iter().filter_map(|it| identify(it)).collect());
        identify(name).is_some_and(|file| used.contains(&file))
    }
}

impl FileSystem for Disk {
    fn look(&self, path: &Path) -> io::Result<Option<Entry>> {
        let found = if_present(fs::symlink_metadata(path))?;
        Ok(found.map(|it| if it.is_dir() { Entry::Folder } else { Entry::File(it.len()) }))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn touch(&self, path: &Path) -> io::Result<()> {
        fs::File::create(path).map(drop)
    }

    fn create_folders(&self, folder: &Path) -> io::Result<()> {
        durable::create_folders(folder)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        rename_new(from, to)
    }

    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::hard_link(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        durable::sync_folder(folder)
    }
}

/// The folder to stage in: that of the names, or of the file that the first of them links to.
pub(crate) fn staging_folder(names: &Names, if_exists: Option<IfExists>) -> PathBuf {
    let first = PathBuf::from(names.name(0));
    match if_exists != Some(IfExists::Append) && first.is_symlink() {
        true => folder_of(&resolve(&first)).to_owned(),
        false => split_path(&names.stem()).0.into(),
    }
}

/// Fails unless a rename can take each of the first `outputs` files from `folder` to its name, or
/// to what that links to.
pub(crate) fn check_replaceable(names: &Names, outputs: usize, folder: &Path) -> Result<()> {
    let (home, mut files) = (device(folder), HashSet::new());
    for name in (0..outputs).map(|number| names.name(number)) {
        let refuse = |why: &str| Err(Error::config(format_args!("cannot write {name}: {why}")));
        let found = if_present(fs::metadata(&name)).map_err(|why| unwritable(&name, why))?;
        if name.ends_with('/') || found.as_ref().is_some_and(|found| found.is_dir()) {
            return refuse(match names.exact {
                true => "it is a folder; add the name of the file to write",
                false => "it is a folder; change `path_prefix` or `file_ext`",
            });
        }
        if found.is_some_and(|found| !found.is_file()) {
            return refuse("it is a pipe or a device, and the first output is a file");
        }
        let target = resolve(name.as_ref());
        if device(folder_of(&target)) != home {
            return refuse("it is on another file system than the first output");
        }
        if !files.insert(target.canonicalize().unwrap_or(target)) {
            return refuse("a link makes it the same file as another output");
        }
    }
    Ok(())
}

/// The file system that `folder` is on, or will be once it is made.
fn device(folder: &Path) -> Option<u64> {
    folder.ancestors().find_map(|above| fs::metadata(above).ok()).map(|found| found.dev())
}

fn unwritable(name: &str, why: io::Error) -> Error {
    Error::io(format_args!("cannot write {name}"), why)
}
