//! Blocking calls on the asynchronous driver.
//!
//! A connection has a runtime to itself, which runs only on the thread of whoever is calling.

use std::{
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use bulk_core::{Error, ErrorKind, Result, Session};
use bulk_plugin_sql::dialect::Interrupt;
use futures_util::future::{Either, select};
use mysql_async::{Column, Conn, DriverError, Opts, OptsBuilder, Value, prelude::Queryable};
use tokio::{
    runtime::{Builder, Runtime},
    sync::Notify,
    time::{sleep, timeout},
};

use crate::{
    error::{certified_host, explain, is_tls, lost},
    login::Login,
};

/// How often a login looks whether the run has been stopped.
const PULSE: Duration = Duration::from_millis(100);

/// How long it may take to have a statement killed, or to say goodbye.
const COURTESY: Duration = Duration::from_millis(700);

/// The servers that turned out to have no TLS. Finding that out aborts a login, which the server
/// logs and counts against the client's host, so it is done once.
static PLAIN: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// What the driver answers.
pub(crate) type Answer<T> = mysql_async::Result<T>;

/// A small result, with each value as text.
pub(crate) type Rows = Vec<Vec<Option<String>>>;

/// An open connection.
pub(crate) struct Wire {
    /// Gone once the connection has failed or been given up.
    conn: Option<Conn>,
    runtime: Option<Runtime>,
    patience: Duration,
    interrupted: Arc<Notify>,
}

impl Wire {
    pub fn open(session: &Session, login: &Login) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|why| Error::io("cannot open a connection", why))?;
        let patience = login.socket_timeout.unwrap_or(Duration::MAX);
        let mut wire = Self { conn: None, runtime: None, patience, interrupted: Arc::default() };
        let stopped = async {
            loop {
                sleep(PULSE).await;
                if let Err(error) = session.check() {
                    return error;
                }
            }
        };
        let limit = login.connect_timeout.unwrap_or(Duration::MAX);
        let conn = match within(wire.runtime.insert(runtime), limit, stopped, connect(login)) {
            Ok(answer) => answer.map_err(|error| explain(&error)),
            Err(stop) => {
                Err(stop.unwrap_or(Error::temporary("no answer within `connect_timeout`")))
            }
        };
        wire.conn = Some(conn.map_err(|error| error.at(format_args!("MySQL at {}", login.place)))?);
        Ok(wire)
    }

    /// Waits for `request`, unless the call is interrupted or the time is up.
    pub fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&mut Conn) -> Answer<T>,
    ) -> Result<Answer<T>> {
        let (Some(conn), Some(runtime)) = (&mut self.conn, &self.runtime) else {
            return Err(lost());
        };
        let stopped = async {
            self.interrupted.notified().await;
            Error::new(ErrorKind::Interrupted, "the statement was stopped")
        };
        match within(runtime, self.patience, stopped, request(conn)) {
            Ok(answer) => {
                if answer.as_ref().is_err_and(mysql_async::Error::is_fatal) {
                    self.conn = None;
                }
                Ok(answer)
            }
            Err(stop) => {
                self.abandon();
                let late = "the server did not answer within `socket_timeout`";
                Err(stop.unwrap_or(Error::temporary(late)))
            }
        }
    }

    /// Like [`ask`](Self::ask), where the server's refusal is an error like any other.
    pub fn call<T>(&mut self, request: impl AsyncFnOnce(&mut Conn) -> Answer<T>) -> Result<T> {
        self.ask(request)?.map_err(|error| explain(&error))
    }

    /// Runs statements, and throws away their rows.
    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.call(async |conn| conn.query_drop(sql).await)
    }

    /// Runs statements, and returns the rows of the last.
    pub fn query(&mut self, sql: &str) -> Result<Rows> {
        Ok(self.call(async |conn| results(conn, sql).await)?.pop().unwrap_or_default())
    }

    /// Runs statements, and returns the first row of the last, where NULL is empty.
    pub fn row<const N: usize>(&mut self, sql: &str) -> Result<[String; N]> {
        Ok(cells(self.query(sql)?.into_iter().next().unwrap_or_default()))
    }

    /// The columns of a query's result, without running it.
    pub fn columns(&mut self, sql: &str) -> Result<Vec<Column>> {
        self.call(async |conn| {
            let statement = conn.prep(sql).await?;
            let columns = statement.columns().to_vec();
            conn.close(statement).await.map(|()| columns)
        })
    }

    /// Closes the connection in the middle of a statement. The server would notice that only when
    /// it next wrote to the socket, so another connection tells it.
    pub fn abandon(&mut self) {
        let (Some(conn), Some(runtime)) = (self.conn.take(), &self.runtime) else { return };
        let (options, kill) = (conn.opts().clone(), format!("KILL QUERY {}", conn.id()));
        drop(conn);
        let errand = async {
            let mut other = Conn::new(options).await?;
            let killed = other.query_drop(kill).await;
            other.disconnect().await.and(killed)
        };
        let _ = runtime.block_on(async { timeout(COURTESY, errand).await });
    }

    pub fn interrupter(&self) -> Interrupt {
        let interrupted = self.interrupted.clone();
        Box::new(move || interrupted.notify_waiters())
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else { return };
        if let Some(conn) = self.conn.take() {
            let _ = runtime.block_on(async { timeout(COURTESY, conn.disconnect()).await });
        }
        // Dropping it would wait for a name look-up that was given up.
        runtime.shutdown_background();
    }
}

/// Does `work`. The error is that of `stopped` if it comes first, or `None` at the `limit`.
fn within<T>(
    runtime: &Runtime,
    limit: Duration,
    stopped: impl Future<Output = Error>,
    work: impl Future<Output = T>,
) -> Result<T, Option<Error>> {
    runtime.block_on(async {
        match timeout(limit, select(pin!(stopped), pin!(work))).await {
            Ok(Either::Right((done, _))) => Ok(done),
            Ok(Either::Left((stop, _))) => Err(Some(stop)),
            Err(_) => Err(None),
        }
    })
}

async fn connect(login: &Login) -> Answer<Conn> {
    let plain = || Opts::from(OptsBuilder::from_opts(login.options.clone()).ssl_opts(None));
    let known = || PLAIN.lock().unwrap_or_else(PoisonError::into_inner);
    if login.may_be_plain && known().contains(&login.place) {
        return Conn::new(plain()).await;
    }
    match Conn::new(login.options.clone()).await {
        Err(error) if !login.may_be_plain => return under_its_own_name(login, error).await,
        Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer)) => {}
        Err(error) if is_tls(&error) => tracing::warn!("not using TLS: {}", explain(&error)),
        answer => return answer,
    }
    known().push(login.place.clone());
    Conn::new(plain()).await
}

/// The driver checks the host even when told not to. So where any host will do, it is asked to
/// check for one that the certificate has.
async fn under_its_own_name(login: &Login, refusal: mysql_async::Error) -> Answer<Conn> {
    let tls = login.options.ssl_opts().filter(|tls| tls.skip_domain_validation());
    let Some((tls, host)) = tls.zip(certified_host(&refusal)) else { return Err(refusal) };
    let tls = tls.clone().with_danger_tls_hostname_override(Some(host));
    Conn::new(OptsBuilder::from_opts(login.options.clone()).ssl_opts(tls)).await
}

/// Runs statements, and returns the rows of each.
pub(crate) async fn results(conn: &mut Conn, sql: &str) -> Answer<Vec<Rows>> {
    let text = |value| match value {
        Value::Bytes(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        _ => None,
    };
    let (mut answer, mut all) = (conn.query_iter(sql).await?, Vec::new());
    while answer.columns().is_some() {
        let mut rows = Rows::new();
        while let Some(row) = answer.next().await? {
            rows.push(row.unwrap().into_iter().map(text).collect());
        }
        all.push(rows);
    }
    // The error of a later statement waits behind the last result.
    answer.drop_result().await.map(|()| all)
}

/// The first values of a row, where NULL is empty.
pub(crate) fn cells<const N: usize>(row: Vec<Option<String>>) -> [String; N] {
    let mut values = row.into_iter();
    std::array::from_fn(|_| values.next().flatten().unwrap_or_default())
}
