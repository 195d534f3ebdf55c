//! Hidden local folders in which a transaction stages its files.
//!
//! A folder's name says whether its transaction has a journal. If so it is removed only through
//! that. Any other is removed by the next run that can take its lock.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{
        RwLock,
        atomic::{AtomicBool, Ordering},
    },
};

use crate::{
    Session,
    durable::{self, STAGING_PREFIX, folder_of, unless_missing},
    plugin::Lease,
};

const JOURNALED: &str = ".journaled";
const TEMPORARY: &str = ".temporary";
const LOCK: &str = "lock";

/// Keeps a table's sweep from the folder that another table has made and not yet locked.
static UNLOCKED: RwLock<()> = RwLock::new(());

/// Where this transaction stages files that are bound for `folder`, for the given purpose.
pub fn path(folder: &Path, purpose: &str, session: &Session) -> PathBuf {
    let kind = if session.is_journaled() { JOURNALED } else { TEMPORARY };
    folder.join(format!("{STAGING_PREFIX}{}.{purpose}{kind}", session.id()))
}

/// Makes the folder `staging` and its parents, or takes it over, and clears what dead runs left
/// beside it. The folder is safe from other runs while the lease is held.
pub fn claim(staging: &Path) -> io::Result<Lease> {
    durable::create_folders(folder_of(staging))?;
    sweep(folder_of(staging));
    hold(staging)
}

/// Like [`claim`], but of many tables that go to one folder only the first few list it.
pub fn claim_for(session: &Session, staging: &Path) -> io::Result<Lease> {
    let folder = folder_of(staging).to_string_lossy();
    let swept = session.member().map(|member| member.kept::<AtomicBool>("swept", &folder));
    match swept.is_some_and(|swept| swept.swap(true, Ordering::Relaxed)) {
        true => hold(staging),
        false => claim(staging),
    }
}

fn hold(staging: &Path) -> io::Result<Lease> {
    let _no_sweep = UNLOCKED.read();
    loop {
        durable::create_folders(staging)?;
        match lock(staging) {
            Ok(Some(lock)) => return Ok(Lease::new(lock)),
            // Another run took the new folder for a dead one, and is removing it.
            Ok(None) => std::thread::yield_now(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
}

/// Removes the folder `staging`, if it is there, durably.
pub fn remove(staging: &Path) -> io::Result<()> {
    unless_missing(
        fs::remove_dir_all(staging).and_then(|()| durable::sync_folder(folder_of(staging))),
    )
}

/// Removes the staging folders in `folder` that have no journal and no live run. Those that cannot
/// be removed, such as another user's, are left.
pub fn sweep(folder: &Path) {
    let _all_locked = UNLOCKED.write();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.starts_with(STAGING_PREFIX)
            && name.ends_with(TEMPORARY)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(Some(_lock)) = lock(&entry.path())
            && fs::remove_dir_all(entry.path()).is_ok()
        {
            tracing::info!("removed {}, which a dead run left", entry.path().display());
        }
    }
}

fn lock(staging: &Path) -> io::Result<Option<File>> {
    durable::open_locked(&staging.join(LOCK))
}
