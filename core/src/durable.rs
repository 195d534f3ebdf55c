//! Changes to local files that survive a power cut.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io::{self, Write},
    os::{
        fd::AsFd,
        unix::fs::{MetadataExt, OpenOptionsExt},
    },
    path::{Component, Path, PathBuf},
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

/// The one spelling of `path`, whose last parts need not exist: absolute, and through no link.
pub fn canonical(path: &Path) -> PathBuf {
    let path = Path::new(".").join(resolve(path));
    let known =
        path.ancestors().find_map(|it| it.canonicalize().ok().zip(path.strip_prefix(it).ok()));
    let Some((mut whole, rest)) = known else { return path };
    for part in rest.components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            name => whole.push(name),
        }
    }
    whole
}

/// Whether two paths or URLs lead to one name, which need not exist.
pub(crate) fn is_same_path(one: &Path, other: &Path) -> bool {
    one == other || scheme(one).or(scheme(other)).is_none() && canonical(one) == canonical(other)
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

/// Whether `path` is read or written once, from start to end, as a pipe or a device is. A descriptor
/// that bulk was started with is so even if it leads to a file, which the shell has already opened.
pub fn is_stream(path: impl AsRef<Path>) -> bool {
    let name = path.as_ref().to_str().unwrap_or_default();
    matches!(name, "/dev/stdin" | "/dev/stdout" | "/dev/stderr")
        || name.strip_prefix("/dev/fd/").is_some_and(|number| number.parse::<u32>().is_ok())
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Opens a stream, which for a named pipe waits for its other end.
pub fn open_stream(path: impl AsRef<Path>, options: &OpenOptions) -> io::Result<File> {
    // A socket, or another user's pipe, cannot be opened again by name.
    match path.as_ref().to_str() {
        Some("/dev/stdin") => io::stdin().as_fd().try_clone_to_owned().map(File::from),
        Some("/dev/stdout") => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        Some("/dev/stderr") => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        _ => options.open(path),
    }
}

/// Gives `path` the content `bytes` in one step, and keeps its permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_within(path, bytes, USUAL_MODE)
}

/// Like [`replace`], but a new file has no permissions beyond `mode`.
pub(crate) fn replace_within(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    if is_stream(path) {
        return open_stream(path, File::options().append(true))?.write_all(bytes);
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
