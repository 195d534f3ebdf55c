//! Changes to local files that survive a power cut.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Write},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// The start of the name of everything that bulk stages. File inputs skip such names.
pub const STAGING_PREFIX: &str = ".bulk-";

/// The permissions of a new file, before the umask.
pub(crate) const USUAL_MODE: u32 = 0o666;

/// Makes the error of a call that could not `verb` the file at `path`.
pub(crate) fn failed(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |why| Error::io(format_args!("cannot {verb} {}", path.display()), why)
}

/// The folder that holds `path`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes the names in `folder` durable.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Makes `folder` and its missing parents, durably.
pub fn create_folders(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let parent = folder_of(folder);
    if parent != folder {
        create_folders(parent)?;
    }
    match fs::create_dir(folder) {
        Err(error) if !folder.is_dir() => Err(error),
        _ => sync_folder(parent),
    }
}

/// Succeeds also if there was nothing to remove.
pub fn unless_missing(removal: io::Result<()>) -> io::Result<()> {
    removal
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// A staging name beside `path`, for the given purpose.
pub fn beside(path: &Path, purpose: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    folder_of(path).join(format!("{STAGING_PREFIX}{name}.{purpose}"))
}

/// The file that `path` leads to, so that replacing it leaves a link to it in place.
pub fn resolve(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    // The system gives up on a chain of links at about this length too.
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { break };
        path = folder_of(&path).join(target);
    }
    path
}

/// The scheme of `path`, if it is a URL and so names no local file.
pub fn scheme(path: &Path) -> Option<&str> {
    let (scheme, _) = path.to_str()?.split_once("://")?;
    (!scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphanumeric())).then_some(scheme)
}

/// `path` as a run in any other folder would have to spell it.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    if scheme(path).is_some() {
        return Ok(path.to_owned());
    }
    std::path::absolute(path).map_err(failed("locate", path))
}

/// Whether two paths lead to one name, which need not exist.
pub(crate) fn is_same_path(one: &Path, other: &Path) -> bool {
    let spelled_out = |path: &Path| {
        let path = resolve(path);
        let folder = folder_of(&path).canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    one == other || spelled_out(one).is_some_and(|one| Some(one) == spelled_out(other))
}

/// Fails if two of `files`, each with the flag that names it, would overwrite each other.
pub fn check_distinct(files: &[(&str, Option<&Path>)]) -> Result<()> {
    let given = || {
        let paths = files.iter().filter_map(|&(flag, path)| Some((flag, path?)));
        paths.filter(|(_, path)| !is_stream(path))
    };
    for (index, (flag, path)) in given().enumerate() {
        if let Some((first, _)) = given().take(index).find(|(_, it)| is_same_path(it, path)) {
            return Err(Error::config(format_args!(
                "{first} and {flag} name the same file; give each its own"
            )));
        }
    }
    Ok(())
}

/// Fails if one of `files`, each with the flag that names it, is among the `sources` that a run reads.
pub(crate) fn check_unread(files: &[(&str, Option<&Path>)], sources: &[String]) -> Result<()> {
    for (flag, path) in files.iter().filter_map(|&(flag, path)| Some((flag, path?))) {
        let is_it =
            |source: &&Path| source.file_name() == path.file_name() && is_same_path(source, path);
        if let Some(source) = sources.iter().map(Path::new).find(is_it) {
            return Err(Error::config(format_args!(
                "{} is the file of {flag}, and the input would read it; keep it in another \
                 folder, or leave it out with `in.path_match_pattern`",
                source.display()
            )));
        }
    }
    Ok(())
}

/// Whether `path` is a pipe or a device, which can only be written directly.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Gives `path` the content `bytes` in one step, and keeps its permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_within(path, bytes, USUAL_MODE)
}

/// Like [`replace`], but a new file has no permissions beyond `mode`.
pub(crate) fn replace_within(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if is_stream(path) {
        return fs::write(path, bytes);
    }
    let path = &resolve(path);
    create_folders(folder_of(path))?;
    let staged = beside(path, "new");
    let written = create_within(&staged, path, mode).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&staged, path)
    });
    if written.is_err() {
        let _ = fs::remove_file(&staged);
    }
    written.and_then(|()| sync_folder(folder_of(path)))
}

/// Creates the empty file `staged`, with the permissions of the file that it is to replace.
pub fn create_like(staged: &Path, replaced: &Path) -> io::Result<File> {
    create_within(staged, replaced, USUAL_MODE)
}

fn create_within(staged: &Path, replaced: &Path, mode: u32) -> io::Result<File> {
    unless_missing(fs::remove_file(staged))?;
    let file = File::options().write(true).create_new(true).mode(mode).open(staged)?;
    if let Ok(old) = fs::metadata(replaced) {
        file.set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// Opens or creates `path` for appending and locks it, unless another process has. The holder may
/// remove the file before it lets go.
pub fn open_locked(path: &Path) -> io::Result<Option<File>> {
    loop {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // A lock on a file that has lost its name excludes nobody.
        let locked = file.metadata()?.ino();
        match fs::metadata(path) {
            Ok(named) if named.ino() == locked => return Ok(Some(file)),
            other => unless_missing(other.map(drop))?,
        }
    }
}

/// Fails if `path` could not be replaced, so that a run finds out before it loads anything.
pub fn check_replaceable(path: &Path) -> io::Result<()> {
    if scheme(path).is_some() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "it must be a local file"));
    } else if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    } else if is_stream(path) {
        return Ok(());
    }
    let folder = folder_of(&resolve(path)).to_owned();
    create_folders(&folder)?;
    tempfile::tempfile_in(folder).map(drop)
}
