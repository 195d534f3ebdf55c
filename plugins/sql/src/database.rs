//! A database's connections, which are reused, and stopped when the run is.

use std::{
    num::NonZero,
    sync::{Arc, Mutex, OnceLock, atomic::AtomicBool, mpsc},
    thread,
    time::{Duration, Instant},
};

use bulk_core::{Error, Result, Session, lock, plugin::Profile};

use crate::{
    dialect::{Connection, Dialect, Purpose},
    watch::Watch,
};

/// How often whatever waits looks whether the run has been stopped.
pub(crate) const PULSE: Duration = Duration::from_millis(100);

/// A connection that has been idle for longer may have been closed, and is tested first.
const TRUSTED_IDLE: Duration = Duration::from_millis(250);

/// A dialect, and the connections that it has made and that are not in use.
pub(crate) struct Database {
    pub dialect: Arc<dyn Dialect>,
    /// The same for all plugins that connect in the same way.
    pub address: String,
    /// Whether the job's SQL or settings may leave something on a connection that no other table should find.
    pub is_private: bool,
    /// The pool, and whether later tables of the job take it over.
    pool: OnceLock<(Arc<Pool>, bool)>,
}

#[derive(Default)]
pub(crate) struct Pool {
    idle: Mutex<Vec<Idle>>,
    pub watch: Watch,
    /// Whether the staging tables of dead runs have been dropped, which once is enough for.
    pub is_swept: AtomicBool,
}

struct Idle {
    connection: Box<dyn Connection>,
    purpose: Purpose,
    since: Instant,
}

impl Database {
    pub fn new(dialect: Arc<dyn Dialect>, address: String) -> Self {
        Self { dialect, address, is_private: false, pool: OnceLock::new() }
    }

    /// Its own pool, or in a job of many tables that of the table before.
    pub fn pool(&self, session: &Session, purpose: Purpose) -> &Pool {
        let (pool, _) = self.pool.get_or_init(|| {
            let Some(member) = session.member() else { return Default::default() };
            let slot = if purpose == Purpose::Input { "sql input" } else { "sql output" };
            let key = if self.is_private { session.id() } else { &self.address };
            (member.kept(slot, key), !self.is_private)
        });
        pool
    }

    /// Whether later tables of the job take over the idle connections.
    pub fn is_shared(&self) -> bool {
        self.pool.get().is_some_and(|(_, is_shared)| *is_shared)
    }

    /// The tables of the job's schema, but for bulk's own.
    pub fn profiles(&self, session: &Session, purpose: Purpose) -> Result<Vec<Profile>> {
        let mut profiles = self.with(session, purpose, |connection| {
            let home =
                format!("{:?}", (self.dialect.file(), connection.home()?, connection.schema()));
            let at_home = |table| Profile { home: home.clone(), ..table };
            Ok(Vec::from_iter(connection.profiles()?.into_iter().map(at_home)))
        })?;
        self.close();
        profiles.retain(|table| !table.name.starts_with("_bulk_"));
        Ok(profiles)
    }

    /// Fails if the database is a file and the run's tasks are spread over other machines.
    pub fn check_reach(&self, session: &Session) -> Result<()> {
        match self.dialect.file().filter(|_| session.is_spread()) {
            Some(file) => Err(Error::config(format_args!(
                "this job cannot be spread over workers: the database {file} is a file, whose \
                 locks hold only on one machine; run it with `exec.type: local`"
            ))),
            None => Ok(()),
        }
    }

    /// An idle connection, or else a new one.
    pub fn take(&self, session: &Session, purpose: Purpose) -> Result<Box<dyn Connection>> {
        let next = || lock(&self.pool(session, purpose).idle).pop();
        while let Some(mut idle) = next() {
            if idle.purpose == purpose
                && (idle.since.elapsed() < TRUSTED_IDLE || idle.connection.is_alive())
            {
                return Ok(idle.connection);
            }
        }
        self.dialect.connect(session, purpose)
    }

    /// Keeps a connection that has no transaction and no lock.
    pub fn keep(&self, connection: Box<dyn Connection>, purpose: Purpose) {
        if let Some((pool, _)) = self.pool.get() {
            lock(&pool.idle).push(Idle { connection, purpose, since: Instant::now() });
        }
    }

    /// Lends a connection to `work`. If that fails, the connection is closed, and so are the idle
    /// ones, which have probably met the same fate.
    pub fn with<T>(
        &self,
        session: &Session,
        purpose: Purpose,
        work: impl FnOnce(&mut dyn Connection) -> Result<T>,
    ) -> Result<T> {
        let mut connection = self.take(session, purpose)?;
        let watch = &self.pool(session, purpose).watch;
        let done = watch.over(session, &mut *connection, work).inspect_err(|_| self.close())?;
        self.keep(connection, purpose);
        Ok(done)
    }

    /// Closes the idle connections, unless later tables take them over.
    pub fn release(&self) {
        if !self.is_shared() {
            self.close();
        }
    }

    /// Closes the idle connections.
    pub fn close(&self) {
        self.pool.get().inspect(|(pool, _)| lock(&pool.idle).clear());
    }
}

/// The next message, or `None` if there will be no more, unless the session is cancelled first.
pub(crate) fn receive<T>(session: &Session, from: &mpsc::Receiver<T>) -> Result<Option<T>> {
    loop {
        match from.recv_timeout(PULSE) {
            Ok(message) => return Ok(Some(message)),
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(None),
            Err(mpsc::RecvTimeoutError::Timeout) => session.check()?,
        }
    }
}

/// Starts a thread that ends by itself.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = thread::Builder::new().spawn(work);
    thread.map(drop).map_err(|why| Error::io("cannot start a thread", why))
}

/// How many of the job's `max_connections` the table of `session` may have.
pub(crate) fn allowed(session: &Session, max_connections: usize) -> usize {
    session.member().map_or(max_connections, |member| member.share(max_connections))
}

/// How many connections can be kept busy, of at most `most`.
pub(crate) fn worthwhile(most: usize) -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(most).max(1)
}

impl dyn Connection + '_ {
    /// The number that a query gives.
    pub(crate) fn count(&mut self, sql: &str) -> Result<u64> {
        let rows = self.query(sql)?;
        rows.first().and_then(|row| row.first()).map_or(Ok(0), whole)
    }

    /// Runs the hook that the option `name` holds, if it is set.
    pub(crate) fn hook(&mut self, name: &str, sql: Option<&str>) -> Result<()> {
        let Some(sql) = sql.filter(|sql| !sql.trim().is_empty()) else { return Ok(()) };
        tracing::info!("running {name}");
        self.execute(sql).map_err(|error| error.at(name))?;
        self.carry_on()
    }
}

/// A count as a query gives it, where NULL is 0.
pub(crate) fn whole(value: &Option<String>) -> Result<u64> {
    let parsed = value.as_deref().map_or(Ok(0), str::parse);
    parsed.map_err(|_| Error::bug(format_args!("the database gave {value:?} for a count")))
}
