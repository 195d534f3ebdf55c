//! Making and removing staging folders on a server, which has no locks.
//!
//! A folder whose transaction has a journal is removed only through that. The name of any other
//! says which process made it, so a later run on the same machine knows whether it is dead. A run
//! elsewhere takes it for dead once nothing in it has changed for a day.

use std::{fs, io, os::unix::fs::MetadataExt, path::Path, process};

use bulk_core::{
    Session,
    durable::{STAGING_PREFIX, folder_of, unless_missing},
    staging,
};
use bulk_plugin_storage::{FileSystem, Staging, if_present};
use futures_util::{FutureExt, future::join_all};
use russh_sftp::protocol::File;
use sha1::{Digest, Sha1};

use crate::{connection::Link, files::text};

const REMOVALS_AT_ONCE: usize = 256;
const UNJOURNALED: &str = ".upload";
const ABANDONED_SECONDS: u64 = 24 * 60 * 60;

/// The staging folder of `session` in `folder`.
pub(crate) fn in_folder(folder: &str, session: &Session) -> Staging {
    if session.is_journaled() {
        return Staging(staging::path(folder.as_ref(), "out", session));
    }
    let (id, machine, process) = (session.id(), machine().unwrap_or_default(), process::id());
    Staging(format!("{folder}{STAGING_PREFIX}{id}.{machine}.{process}{UNJOURNALED}").into())
}

/// What is the same for all the processes whose ids this one can look up.
fn machine() -> Option<String> {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let namespace = fs::read_link("/proc/self/ns/pid").ok()?;
    let user = fs::metadata("/proc/self").ok()?.uid();
    let hash = Sha1::digest(format!("{boot}{}{user}", namespace.display()));
    Some(hash[..8].iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Removes the folder `staging` and the files in it, if it is there.
pub(crate) fn remove(link: &Link, staging: &Path) -> io::Result<()> {
    let Some(files) = if_present(link.list(text(staging)))? else { return Ok(()) };
    for files in files.chunks(REMOVALS_AT_ONCE) {
        let paths = files.iter().map(|file| format!("{}/{}", text(staging), file.filename));
        for reply in link.ask(join_all(paths.map(|path| link.sftp().remove(path))).map(Ok))? {
            unless_missing(reply.map(drop).map_err(|why| link.connection.explain(why)))?;
        }
    }
    unless_missing(link.ask(link.sftp().rmdir(text(staging))).map(drop))?;
    link.sync_folder(folder_of(staging))
}

/// Removes the staging folders in `folder` that have no journal and no live run. Those that cannot
/// be removed, such as another user's, are left.
pub(crate) fn sweep(link: &Link, folder: &Path, session: &Session) {
    for entry in link.list(text(folder)).unwrap_or_default() {
        let path = folder.join(&*entry.filename.to_string_lossy());
        if is_dead(link, &entry, &path, session) == Some(true) && remove(link, &path).is_ok() {
            tracing::info!("removed {}, which a dead run left", path.display());
        }
    }
}

fn is_dead(link: &Link, folder: &File, path: &Path, session: &Session) -> Option<bool> {
    let name = folder.filename.to_str().ok().filter(|_| folder.attrs.is_dir())?;
    let name = name.strip_prefix(STAGING_PREFIX)?.strip_suffix(UNJOURNALED)?;
    let [_, owner, process] = name.split('.').collect::<Vec<_>>()[..] else { return None };
    if machine().is_some_and(|here| here == owner) {
        return Some(!Path::new("/proc").join(process).exists());
    }
    let files = link.list(text(path)).ok()?;
    let changed = files.iter().chain([folder]).filter_map(|file| file.attrs.mtime).max()?;
    let now = u64::try_from(session.time().seconds()).ok()?;
    Some(now > u64::from(changed) + ABANDONED_SECONDS)
}
