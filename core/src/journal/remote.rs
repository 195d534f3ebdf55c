//! State at a URL, such as `s3://bucket/diff.yml`, which a plugin crate keeps.

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

use super::{LocalStore, LockedFile, StateStore};
use crate::{Cancel, Error, JobFile, Result, Session, durable, exec::ExecOptions, lock::lock};

/// A [`StateStore`] that outlives the machine. Its paths are URLs.
///
/// A lock there expires if its holder falls silent. From then on every change that the holder tries
/// must fail, also the [`replace`](StateStore::replace) of a file that it has read. The store
/// also stops the holder at once, by [`Session::lose_lock`].
pub trait RemoteStore: StateStore {
    /// Fails if `path` is malformed or out of reach, so that a run finds out before it loads.
    fn check(&self, path: &Path) -> Result<()>;

    /// Keeps a copy of the `local` file, for the transaction `id` to publish as `path`.
    fn stage(&self, path: &Path, id: &str, local: &Path) -> Result<()>;

    /// Publishes the staged copy, after the lines that `path` has if it `appends`. Doing so twice
    /// has the effect of once.
    fn publish(&self, path: &Path, id: &str, appends: bool) -> Result<()>;

    /// Removes the staged copy, if there is one.
    fn unstage(&self, path: &Path, id: &str) -> Result<()>;
}

/// A kind of [`RemoteStore`], which its crate declares with [`submit!`](crate::registry::submit).
pub struct StoreScheme {
    /// The URL scheme.
    pub scheme: &'static str,
    /// Makes the store, which may take the way to connect from the job. The session's cancellation
    /// is for the wait for a lock alone.
    pub open: fn(&Session, Option<&JobFile>) -> Arc<dyn RemoteStore>,
}

inventory::collect!(StoreScheme);

/// Every place that can keep state, chosen by the path.
pub struct Stores {
    session: Session,
    job: Option<JobFile>,
    opened: Mutex<Vec<(&'static str, Arc<dyn RemoteStore>)>>,
}

impl Stores {
    /// The stores of a run of `job`.
    pub fn new(job: Option<&JobFile>, cancel: &Cancel) -> Self {
        // The job is loaded, and its mistakes are reported, only once its diff has been read.
        let exec = job.and_then(|job| job.root().get("exec")?.load::<ExecOptions>().ok());
        let retry = exec.map(|exec| exec.retry_policy()).unwrap_or_default();
        let session = Session { cancel: cancel.clone(), retry, ..Session::default() };
        Self { session, job: job.cloned(), opened: Mutex::default() }
    }

    /// The session of a new transaction, which stops when the run is cancelled or loses a lock.
    pub(crate) fn session(&self) -> Session {
        let Session { cancel, lost_lock, .. } = self.session.clone();
        Session { cancel, lost_lock, ..Session::default() }
    }

    /// Fails if a store has found that another run has taken its lock.
    pub(crate) fn check_locks(&self) -> Result<()> {
        self.session.check_lock()
    }

    /// Fails if `path` could not be replaced, so that a run finds out before it loads anything.
    pub fn check(&self, path: &Path) -> Result<()> {
        match self.remote(path)? {
            Some(store) => store.check(path),
            None => durable::check_replaceable(path).map_err(durable::failed("write", path)),
        }
    }

    /// The store of `path`, unless it is local.
    pub(crate) fn remote(&self, path: &Path) -> Result<Option<Arc<dyn RemoteStore>>> {
        let Some(scheme) = durable::scheme(path) else { return Ok(None) };
        let linked = || inventory::iter::<StoreScheme>.into_iter();
        let Some(kind) = linked().find(|it| it.scheme.eq_ignore_ascii_case(scheme)) else {
            let mut known: Vec<_> = linked().map(|it| it.scheme).collect();
            known.sort_unstable();
            let known: String = known.iter().map(|it| format!(" or a {it}:// URL")).collect();
            return Err(Error::config(format_args!(
                "this build cannot keep state at a {scheme}:// URL; name a local file{known}"
            )));
        };
        let mut opened = lock(&self.opened);
        if let Some((_, store)) = opened.iter().find(|(scheme, _)| *scheme == kind.scheme) {
            return Ok(Some(store.clone()));
        }
        let store = (kind.open)(&self.session, self.job.as_ref());
        opened.push((kind.scheme, store.clone()));
        Ok(Some(store))
    }

    fn of(&self, path: &Path) -> Result<Arc<dyn StateStore>> {
        Ok(self.remote(path)?.map_or(Arc::new(LocalStore) as _, |store| store as _))
    }
}

impl StateStore for Stores {
    fn read(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        self.of(path)?.read(path)
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.of(path)?.replace(path, bytes)
    }

    fn lock(&self, path: &Path) -> Result<Option<Box<dyn LockedFile>>> {
        self.of(path)?.lock(path)
    }
}
