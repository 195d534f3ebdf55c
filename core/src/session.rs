//! What every plugin call knows about its run.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use crate::{Error, ErrorKind, Result, RetryPolicy, guess::Trial, page::Timestamp, tables::Member};

/// A request to stop, which any thread can make. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    raised: Arc<AtomicBool>,
    /// Cancelling any of these cancels this too.
    parents: Vec<Arc<AtomicBool>>,
}

impl Cancel {
    /// Asks the work to stop soon. A commit under way finishes first.
    pub fn cancel(&self) {
        self.raised.store(true, Ordering::Relaxed);
    }

    /// Whether the work has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        self.parents.iter().chain([&self.raised]).any(|flag| flag.load(Ordering::Relaxed))
    }
}

/// A request that is made by setting a flag, which is all that a signal handler may do.
impl From<Arc<AtomicBool>> for Cancel {
    fn from(raised: Arc<AtomicBool>) -> Self {
        Self { raised, parents: Vec::new() }
    }
}

/// The run that a plugin is called in. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Session {
    pub(crate) id: Arc<str>,
    pub(crate) time: Timestamp,
    pub(crate) preview: bool,
    pub(crate) check: bool,
    pub(crate) journaled: bool,
    pub(crate) lock_expires: bool,
    pub(crate) keeps_tasks: bool,
    pub(crate) keeps_cursor: bool,
    pub(crate) spread: bool,
    pub(crate) cleanup: bool,
    pub(crate) cancel: Cancel,
    /// The error, once another run has taken a lock of this one's.
    pub(crate) lost_lock: Arc<OnceLock<Error>>,
    pub(crate) retry: RetryPolicy,
    /// There is one if the job's columns are a guess that may still be widened.
    pub(crate) trial: Option<Arc<Trial>>,
    pub(crate) member: Option<Arc<Member>>,
    /// The pool, if it has fewer threads than there are cores.
    pub(crate) capped_pool: Option<Arc<rayon::ThreadPool>>,
}

/// A session of a new transaction that starts now, and has no journal.
impl Default for Session {
    fn default() -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        // The standard library seeds its hashers from the system's randomness.
        let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), now);
        Self {
            id: format!("{random:016x}").into(),
            time: Timestamp::new(now.as_secs().cast_signed(), 0).unwrap_or_default(),
            preview: false,
            check: false,
            journaled: false,
            lock_expires: false,
            keeps_tasks: false,
            keeps_cursor: false,
            spread: false,
            cleanup: false,
            cancel: Cancel::default(),
            lost_lock: Arc::default(),
            retry: RetryPolicy::default(),
            trial: None,
            member: None,
            capped_pool: None,
        }
    }
}

impl Session {
    /// The transaction's id, which a resumed run keeps: 16 random hex digits.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// When the transaction began, which a resumed run keeps. Unless the job sets it, it is a whole
    /// second, which any target can hold.
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// Whether this is a preview, which must have no side effects.
    pub fn is_preview(&self) -> bool {
        self.preview
    }

    /// Whether this preview is `bulk check`, which reads no rows.
    pub fn is_check(&self) -> bool {
        self.check
    }

    /// Whether the transaction has a journal. If so, only that may remove what it stages.
    pub fn is_journaled(&self) -> bool {
        self.journaled
    }

    /// Whether the journal is in a [`RemoteStore`](crate::journal::RemoteStore), so that another run
    /// may take over while this one is only slow.
    pub fn lock_expires(&self) -> bool {
        self.lock_expires
    }

    /// Stops the run with `error`. A store calls this when it finds that its lock has been taken.
    pub fn lose_lock(&self, error: Error) {
        self.lost_lock.get_or_init(|| error.never_retried());
    }

    /// Whether finished tasks outlive a failure (`-r`), so that a later run may publish them.
    pub fn keeps_tasks(&self) -> bool {
        self.keeps_tasks
    }

    /// Whether a later run starts where this one ends, by `-c` or `-o`.
    pub fn keeps_cursor(&self) -> bool {
        self.keeps_cursor
    }

    /// Whether tasks run in other processes, perhaps on other machines. Then several attempts at one
    /// task may finish, of which one is reported, and an attempt may go on after the run has ended.
    pub fn is_spread(&self) -> bool {
        self.spread
    }

    /// Whether this is `bulk cleanup`, by which a person lets an interrupted run go.
    pub fn is_cleanup(&self) -> bool {
        self.cleanup
    }

    /// The transaction's place in a job of many tables, if it is that of one.
    pub fn member(&self) -> Option<&Member> {
        self.member.as_deref()
    }

    /// The job's retry policy.
    pub fn retry_policy(&self) -> RetryPolicy {
        self.retry
    }

    /// Fails if the work has been cancelled, or the run has lost its lock. Whatever waits should call
    /// this several times a second.
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(Error::new(ErrorKind::Interrupted, "the run was stopped"));
        }
        self.check_lock()
    }

    pub(crate) fn check_lock(&self) -> Result<()> {
        self.lost_lock.get().cloned().map_or(Ok(()), Err)
    }

    /// Waits for `time`, unless the work is cancelled first.
    pub fn sleep(&self, time: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = time.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        self.check()
    }

    /// Does heavy work, such as decompressing, from a cutter or an appender, within the cap that
    /// `exec.max_threads` sets.
    pub fn compute<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.capped_pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// The same session, for work that can also be cancelled by itself.
    pub(crate) fn branch(&self) -> Self {
        self.also_cancelled_by(&Cancel::default())
    }

    pub(crate) fn also_cancelled_by(&self, other: &Cancel) -> Self {
        let (mut session, mut cancel) = (self.clone(), other.clone());
        cancel.parents.append(&mut session.cancel.parents);
        cancel.parents.push(session.cancel.raised);
        Self { cancel, ..session }
    }

    /// The same session, for work that must finish once it has begun.
    pub(crate) fn uncancellable(&self) -> Self {
        Self { cancel: Cancel::default(), lost_lock: Arc::default(), ..self.clone() }
    }
}
