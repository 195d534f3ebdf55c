//! The system calls that the standard library lacks.
#![allow(unsafe_code)]

use std::{fs, fs::File, io, ops::Range, path::Path};

use bulk_plugin_storage::if_present;

/// Starts writing a `range` of `file` to the disk, so that the sync at its end has little to do.
/// That sync also reports any failure.
///
/// What lies far behind and has reached the disk leaves the cache. A large file then reuses the
/// same memory, which is cheaper than fresh pages and evicts nobody else's.
#[cfg(target_os = "linux")]
pub(crate) fn start_write_back(file: &File, range: Range<u64>) {
    use std::os::fd::AsRawFd;

    const CACHED_BYTES: i64 = 32 << 20;
    let (start, len) = (range.start.cast_signed(), (range.end - range.start).cast_signed());
    // SAFETY: the descriptor is open while `file` is borrowed, and no memory is passed.
    unsafe { libc::sync_file_range(file.as_raw_fd(), start, len, libc::SYNC_FILE_RANGE_WRITE) };
    if let behind @ 1.. = start - CACHED_BYTES {
        // SAFETY: as above.
        unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, behind, libc::POSIX_FADV_DONTNEED) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn start_write_back(_file: &File, _range: Range<u64>) {}

/// Renames `from`, or fails with [`io::ErrorKind::AlreadyExists`] if the name `to` is taken.
pub(crate) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match rename_exclusively(from, to) {
        // The file system cannot do it in one step.
        Err(why) if matches!(why.raw_os_error(), Some(libc::EINVAL | libc::ENOSYS)) => {
            match if_present(fs::symlink_metadata(to))? {
                Some(_) => Err(io::ErrorKind::AlreadyExists.into()),
                None => fs::rename(from, to),
            }
        }
        result => result,
    }
}

#[cfg(target_os = "linux")]
fn rename_exclusively(from: &Path, to: &Path) -> io::Result<()> {
    use std::{ffi::CString, os::unix::ffi::OsStrExt};

    use libc::{AT_FDCWD, RENAME_NOREPLACE};

    let from = CString::new(from.as_os_str().as_bytes())?;
    let to = CString::new(to.as_os_str().as_bytes())?;
    // SAFETY: both strings end in NUL and outlive the call.
    let status = unsafe {
        libc::renameat2(AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), RENAME_NOREPLACE)
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(target_os = "linux"))]
fn rename_exclusively(_from: &Path, _to: &Path) -> io::Result<()> {
    Err(io::Error::from_raw_os_error(libc::ENOSYS))
}
