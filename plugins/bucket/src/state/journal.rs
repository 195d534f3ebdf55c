//! A journal in a bucket, which is its own lock.
//!
//! While it is locked, its first line names the holder, who rewrites it several times in each lease.
//! Another run takes the lock when it has seen no change for a whole lease, so no two clocks are
//! compared. Every write is on condition that the object is as the writer left it. A holder that has
//! lost the lock can therefore write nothing more, and above all no decision to commit.

use std::{
    env,
    sync::{
        Arc, Mutex, Weak,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use bulk_core::{Error, Result, Session, journal::LockedFile, lock};
use bytes::Bytes;
use object_store::{PutMode, UpdateVersion};

use crate::bucket::Bucket;

const LEASE: Duration = Duration::from_secs(30);
const LEASE_VARIABLE: &str = "BULK_LOCK_SECONDS";
const RENEWALS_PER_LEASE: u32 = 6;

/// Stores refuse a request from a clock that is further off than this.
const CLOCK_SKEW: Duration = Duration::from_secs(15 * 60);

const MARK: &str = "# locked: ";

/// A locked journal. Dropping it lets go of the lock.
pub(super) struct Journal {
    held: Arc<Held>,
    /// The renewals end when this is dropped.
    _renewing: mpsc::Sender<()>,
}

/// The lock, as its holder and the thread that renews it share it.
pub(super) struct Held {
    session: Session,
    bucket: Bucket,
    key: String,
    /// The start of the first line, which no other holder has.
    holder: String,
    state: Mutex<State>,
}

struct State {
    entries: Vec<u8>,
    /// The version that this holder last wrote, until it lets go or loses the lock.
    version: Option<UpdateVersion>,
    /// Makes each version's content, and so its ETag, differ from all before.
    writes: u64,
}

impl Journal {
    /// Takes the lock, or returns `None` if a live run has it. That shows only when it is renewed,
    /// and that a run is dead only when its lease ends, so this waits for either.
    pub fn lock(session: &Session, bucket: Bucket, key: &str) -> Result<Option<Self>> {
        let lease = lease()?;
        let Some((entries, mode)) = await_free(session, &bucket, key)? else { return Ok(None) };
        let holder = format!("{MARK}{} ms, by {}, ", lease.as_millis(), Session::default().id());
        let state = Mutex::new(State { entries, version: None, writes: 0 });
        let held =
            Arc::new(Held { session: session.clone(), bucket, key: key.to_owned(), holder, state });
        let (mut state, stale) = (lock(&held.state), mode.clone());
        let content = held.content(&mut state, None);
        state.version = held.put(content, mode)?;
        if state.version.is_none() {
            return Ok(None);
        }
        let content = held.content(&mut state, None);
        drop(state);
        let (renewing, ended) = mpsc::channel();
        let mut journal = Self { held: held.clone(), _renewing: renewing };
        // The condition that has just been used up must fail.
        if let Some(version) = held.bucket.put(key, content, &stale)? {
            lock(&held.state).version = Some(version);
            journal.remove_if_empty()?;
            return Err(Error::config(format_args!(
                "{} is in a store that ignores conditional writes, so it cannot be locked; keep \
                 the state in another store or in a local file",
                held.bucket.url(key)
            )));
        }
        let renew = move || {
            while ended.recv_timeout(lease / RENEWALS_PER_LEASE) == Err(RecvTimeoutError::Timeout) {
                // A lost lock stops the run, whose next write reports any other lasting failure.
                drop(held.renew());
            }
        };
        let started = thread::Builder::new().name("lock".into()).spawn(renew);
        started.map_err(|why| Error::io("cannot start a thread", why))?;
        Ok(Some(journal))
    }

    pub fn held(&self) -> Weak<Held> {
        Arc::downgrade(&self.held)
    }

    fn remove_if_empty(&mut self) -> Result<()> {
        let is_empty = lock(&self.held.state).entries.is_empty();
        if is_empty { self.remove() } else { Ok(()) }
    }
}

/// The entries and the condition on which to take the lock, once it is free.
fn await_free(session: &Session, bucket: &Bucket, key: &str) -> Result<Option<(Vec<u8>, PutMode)>> {
    let Some((head, content)) = bucket.get(key)? else {
        return Ok(Some((Vec::new(), PutMode::Create)));
    };
    let (lease, entries) = split(&content);
    if !entries.is_empty() && !entries.starts_with(b"- {") {
        let url = bucket.url(key);
        return Err(Error::config(format_args!(
            "{url} is not a journal of bulk's; name another object"
        )));
    }
    let age = head.modified.elapsed().unwrap_or_default();
    if let Some(lease) = lease.filter(|&lease| age < lease + CLOCK_SKEW) {
        tracing::info!(
            "{} is locked; waiting up to {lease:?} to see if its run is alive",
            bucket.url(key)
        );
        let start = Instant::now();
        while start.elapsed() < lease {
            session.sleep((lease / RENEWALS_PER_LEASE).min(Duration::from_secs(1)))?;
            if bucket.head(key)?.is_none_or(|now| now.tag() != head.tag()) {
                return Ok(None);
            }
        }
    }
    Ok(Some((entries.to_vec(), PutMode::Update(head.version))))
}

/// The lease of the lock that `content` starts with, if it does, and the entries.
fn split(content: &[u8]) -> (Option<Duration>, &[u8]) {
    let locked = || {
        let (line, entries) = content.split_at(content.iter().position(|&byte| byte == b'\n')? + 1);
        let (millis, _) = str::from_utf8(line).ok()?.strip_prefix(MARK)?.split_once(' ')?;
        Some((Some(Duration::from_millis(millis.parse().ok()?)), entries))
    };
    locked().unwrap_or((None, content))
}

fn lease() -> Result<Duration> {
    let Some(text) = env::var_os(LEASE_VARIABLE) else { return Ok(LEASE) };
    let seconds = text.to_str().and_then(|text| text.parse().ok());
    let seconds = seconds.filter(|seconds| (0.01..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| {
        Error::config(format_args!(
            "{LEASE_VARIABLE} must be a number of seconds, from 0.01 to 86400"
        ))
    })
}

impl Held {
    /// Fails if the lock is lost, and otherwise starts its lease again.
    pub fn renew(&self) -> Result<()> {
        self.write(&mut lock(&self.state), None)
    }

    /// The object with the lock and `entries`, which by default are those that it has.
    fn content(&self, state: &mut State, entries: Option<&[u8]>) -> Bytes {
        state.writes += 1;
        let line = format!("{}write {}\n", self.holder, state.writes);
        [line.as_bytes(), entries.unwrap_or(&state.entries)].concat().into()
    }

    fn write(&self, state: &mut State, entries: Option<Vec<u8>>) -> Result<()> {
        if let Some(version) = state.version.clone() {
            let content = self.content(state, entries.as_deref());
            state.version = self.put(content, PutMode::Update(version))?;
        }
        if state.version.is_none() {
            let url = self.bucket.url(&self.key);
            let error = Error::temporary(format_args!(
                "this run has lost its lock on {url}, so it stops and leaves the rest to the run \
                 that took it; if it was only slow, raise {LEASE_VARIABLE}"
            ));
            self.session.lose_lock(error.clone());
            return Err(error.never_retried());
        }
        entries.into_iter().for_each(|entries| state.entries = entries);
        Ok(())
    }

    /// Writes `content`, unless another run has the lock. The object may also have changed by a write
    /// of this holder's whose reply was lost.
    fn put(&self, content: Bytes, mut mode: PutMode) -> Result<Option<UpdateVersion>> {
        loop {
            if let Some(version) = self.bucket.put(&self.key, content.clone(), &mode)? {
                return Ok(Some(version));
            }
            match self.bucket.get(&self.key)? {
                Some((head, now)) if now == content => return Ok(Some(head.version)),
                Some((head, now)) if now.starts_with(self.holder.as_bytes()) => {
                    let newer = PutMode::Update(head.version);
                    if newer == mode {
                        let url = self.bucket.url(&self.key);
                        return Err(Error::temporary(format_args!(
                            "the store refuses to update {url}"
                        )));
                    }
                    mode = newer;
                }
                _ => return Ok(None),
            }
        }
    }
}

impl LockedFile for Journal {
    fn read(&mut self) -> Result<Vec<u8>> {
        Ok(lock(&self.held.state).entries.clone())
    }

    fn renew(&mut self) -> Result<()> {
        self.held.renew()
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let mut state = lock(&self.held.state);
        let entries = [&state.entries, bytes].concat();
        self.held.write(&mut state, Some(entries))
    }

    fn truncate(&mut self, len: u64) -> Result<()> {
        let mut state = lock(&self.held.state);
        let entries = state.entries.iter().copied().take(len as usize).collect();
        self.held.write(&mut state, Some(entries))
    }

    /// The lock is renewed first, for a store that ignores the condition of a removal.
    fn remove(&mut self) -> Result<()> {
        let mut state = lock(&self.held.state);
        self.held.write(&mut state, None)?;
        self.held.bucket.remove(&self.held.key, state.version.take().as_ref())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        let mut state = lock(&self.held.state);
        if let Some(version) = state.version.take()
            && let Err(error) =
                self.held.put(state.entries.clone().into(), PutMode::Update(version))
        {
            tracing::warn!("the lock stays until its lease ends: {error}");
        }
    }
}
