//! The functions of the C library that are stood in for.

use std::{
    env,
    ffi::{CStr, OsStr, c_char, c_int, c_long, c_uint},
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    slice,
};

use libc::{AT_FDCWD, off64_t};

use crate::{
    interpose,
    protocol::{Call, Kind},
};

type Name = *const c_char;

/// Exports functions under the names of the C library, whose contracts their callers keep.
macro_rules! stand_in {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            // SAFETY: the pointers are as valid as the C function requires, and each is only read
            // or passed on to the matching system call.
            let result = unsafe { $body };
            result as $result
        }
    )*};
}

/// The system call itself, which does not come back to this library.
macro_rules! system {
    ($number:ident $(, $argument:expr)*) => {
        libc::syscall(libc::$number $(, $argument as c_long)*) as isize
    };
}

stand_in! {
    fn open(path: Name, flags: c_int, mode: c_uint) -> c_int { openat(AT_FDCWD, path, flags, mode) }
    fn open64(path: Name, flags: c_int, mode: c_uint) -> c_int { open(path, flags, mode) }
    fn openat64(at: c_int, path: Name, flags: c_int, mode: c_uint) -> c_int {
        openat(at, path, flags, mode)
    }
    fn openat(at: c_int, path: Name, flags: c_int, mode: c_uint) -> c_int {
        let offset = (flags & libc::O_TRUNC != 0).then_some(0);
        let call = || Some(Call { offset, ..named(Kind::Create, at, CStr::from_ptr(path))? });
        let creates = flags & libc::O_CREAT != 0;
        interpose(|| creates.then(call)?, |_| system!(SYS_openat, at, path, flags, mode))
    }

    fn write(fd: c_int, bytes: *const u8, len: usize) -> isize {
        let real = |less| system!(SYS_write, fd, bytes, len - less);
        // A signal handler may write to a pipe, and must not allocate or lock.
        let mut found: libc::stat = std::mem::zeroed();
        libc::fstat(fd, &mut found);
        if fd != libc::STDERR_FILENO && found.st_mode & libc::S_IFMT != libc::S_IFREG {
            return real(0);
        }
        let appends = libc::fcntl(fd, libc::F_GETFL) & libc::O_APPEND != 0;
        let offset = if appends { found.st_size } else { libc::lseek(fd, 0, libc::SEEK_CUR) };
        interpose(|| written(fd, offset, slice::from_raw_parts(bytes, len)), real)
    }
    fn pwrite64(fd: c_int, bytes: *const u8, len: usize, offset: off64_t) -> isize {
        let real = |less| system!(SYS_pwrite64, fd, bytes, len - less, offset);
        interpose(|| written(fd, offset, slice::from_raw_parts(bytes, len)), real)
    }
    fn writev(fd: c_int, parts: *const libc::iovec, count: c_int) -> isize {
        let first = slice::from_raw_parts(parts, count as usize).iter().find(|it| it.iov_len > 0);
        first.map_or(0, |part| write(fd, part.iov_base.cast(), part.iov_len))
    }
    fn ftruncate64(fd: c_int, len: off64_t) -> c_int {
        let call = || Some(Call { offset: Some(len as u64), ..opened(Kind::Truncate, fd)? });
        interpose(call, |_| system!(SYS_ftruncate, fd, len))
    }
    fn fsync(fd: c_int) -> c_int { interpose(|| opened(Kind::Sync, fd), |_| system!(SYS_fsync, fd)) }
    fn fdatasync(fd: c_int) -> c_int { fsync(fd) }

    fn rename(from: Name, to: Name) -> c_int { renameat2(AT_FDCWD, from, AT_FDCWD, to, 0) }
    fn renameat2(from_at: c_int, from: Name, to_at: c_int, to: Name, flags: c_uint) -> c_int {
        let call = || renamed(Kind::Rename, from_at, CStr::from_ptr(from), to_at, CStr::from_ptr(to));
        interpose(call, |_| system!(SYS_renameat2, from_at, from, to_at, to, flags))
    }
    fn linkat(from_at: c_int, from: Name, to_at: c_int, to: Name, flags: c_int) -> c_int {
        let call = || renamed(Kind::Link, from_at, CStr::from_ptr(from), to_at, CStr::from_ptr(to));
        interpose(call, |_| system!(SYS_linkat, from_at, from, to_at, to, flags))
    }
    fn unlink(path: Name) -> c_int { unlinkat(AT_FDCWD, path, 0) }
    fn rmdir(path: Name) -> c_int { unlinkat(AT_FDCWD, path, libc::AT_REMOVEDIR) }
    fn unlinkat(at: c_int, path: Name, flags: c_int) -> c_int {
        let call = || named(Kind::Remove, at, CStr::from_ptr(path));
        interpose(call, |_| system!(SYS_unlinkat, at, path, flags))
    }
    fn mkdir(path: Name, mode: c_uint) -> c_int {
        let call = || named(Kind::MakeFolder, AT_FDCWD, CStr::from_ptr(path));
        interpose(call, |_| system!(SYS_mkdirat, AT_FDCWD, path, mode))
    }
}

// Copies inside the kernel are refused, so that the program falls back on writes, which are traced.
#[unsafe(no_mangle)]
extern "C" fn copy_file_range() -> isize {
    fail(libc::ENOSYS)
}

#[unsafe(no_mangle)]
extern "C" fn sendfile64() -> isize {
    fail(libc::ENOSYS)
}

/// The result of a call that fails with `errno`.
pub fn fail(errno: c_int) -> isize {
    // SAFETY: the location is this thread's own, and always valid.
    unsafe { *libc::__errno_location() = errno };
    -1
}

/// Sends this thread a signal, which is handled before this returns.
pub fn raise(signal: c_int) -> isize {
    // SAFETY: it takes no pointer.
    unsafe { libc::raise(signal) as isize }
}

fn written(fd: c_int, offset: off64_t, bytes: &[u8]) -> Option<Call> {
    let call = if fd == libc::STDERR_FILENO { Call::default() } else { opened(Kind::Write, fd)? };
    Some(Call { offset: offset.try_into().ok(), bytes: bytes.to_vec(), ..call })
}

fn renamed(kind: Kind, from_at: c_int, from: &CStr, to_at: c_int, to: &CStr) -> Option<Call> {
    Some(Call { to: named(kind, to_at, to)?.path, ..named(kind, from_at, from)? })
}

fn opened(kind: Kind, fd: c_int) -> Option<Call> {
    inside(kind, &path_of(fd)?)
}

fn named(kind: Kind, at: c_int, name: &CStr) -> Option<Call> {
    inside(kind, &path_of(at)?.join(OsStr::from_bytes(name.to_bytes())))
}

fn inside(kind: Kind, path: &Path) -> Option<Call> {
    let path = path.strip_prefix(path_of(AT_FDCWD)?).ok()?.components().collect();
    Some(Call { kind, path, ..Call::default() })
}

fn path_of(fd: c_int) -> Option<PathBuf> {
    if fd == AT_FDCWD { env::current_dir() } else { fs::read_link(format!("/proc/self/fd/{fd}")) }
        .ok()
}
