//! Blocking calls on the asynchronous driver.
//!
//! Each connection has a runtime of its own with no thread: whoever calls drives the socket.

use std::{
    future::{pending, poll_fn},
    pin::{Pin, pin},
    sync::Arc,
    task::Poll,
    time::{Duration, Instant},
};

use bulk_core::{Error, ErrorKind, Result, Session};
use bulk_plugin_sql::{Tls, dialect::Interrupt};
use futures_util::future::{Either, select};
use tokio::{
    runtime::{Builder, Runtime},
    sync::Notify,
    time::{sleep, timeout},
};
use tokio_postgres::{Client, SimpleQueryMessage, config::SslMode, error::SqlState};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{
    error::{explain, is_tls, lost},
    login::Login,
};

/// How often a connection attempt looks whether the run has been stopped.
const PULSE: Duration = Duration::from_millis(100);

/// How long a farewell or a request to cancel may take.
const COURTESY: Duration = Duration::from_millis(400);

/// What the driver answers.
pub(crate) type Answer<T> = Result<T, tokio_postgres::Error>;

/// The half of a connection that reads and writes the socket while it is polled.
type Driver = Pin<Box<dyn Future<Output = Answer<()>> + Send>>;

/// An open connection.
pub(crate) struct Wire {
    /// Gone once the connection has failed or been given up.
    ends: Option<(Client, Driver)>,
    runtime: Option<Runtime>,
    tls: MakeRustlsConnect,
    patience: Option<Duration>,
    interrupted: Arc<Notify>,
}

impl Wire {
    pub fn open(session: &Session, login: &Login) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|why| Error::io("cannot open a connection", why))?;
        let (tls, patience) = (login.security.connector()?, login.socket_timeout);
        let mut wire =
            Self { ends: None, runtime: None, tls, patience, interrupted: Arc::default() };
        let ends = wire.runtime.insert(runtime).block_on(async {
            let (mut connecting, start) = (pin!(connect(login, &wire.tls)), Instant::now());
            loop {
                if let Ok(ends) = timeout(PULSE, &mut connecting).await {
                    return ends.map_err(|error| explain(&error));
                }
                session.check()?;
                if login.connect_timeout.is_some_and(|limit| start.elapsed() > limit) {
                    return Err(Error::temporary("no answer within `connect_timeout`"));
                }
            }
        });
        wire.ends =
            Some(ends.map_err(|error| error.at(format_args!("PostgreSQL at {}", login.place)))?);
        Ok(wire)
    }

    /// Waits for `request`, unless the connection fails, the call is interrupted or the time is up.
    pub fn call<T>(&mut self, request: impl AsyncFnOnce(&Client) -> Answer<T>) -> Result<T> {
        let (Some((client, driver)), Some(runtime)) = (&mut self.ends, &self.runtime) else {
            return Err(lost());
        };
        let broken = runtime.block_on(async {
            let answer = pin!(drive(driver, request(client)));
            let stop = match select(answer, pin!(give_up(&self.interrupted, self.patience))).await {
                Either::Left((answer, _)) => return answer,
                Either::Right((stop, _)) => stop,
            };
            let _ = timeout(COURTESY, client.cancel_token().cancel_query(self.tls.clone())).await;
            Err(stop)
        });
        broken.inspect_err(|_| self.ends = None)?.map_err(|error| explain(&error))
    }

    /// Runs statements, and returns the rows of the last as text.
    pub fn query(&mut self, sql: &str) -> Result<Vec<Vec<Option<String>>>> {
        let mut rows = Vec::new();
        for message in self.call(async |client| client.simple_query(sql).await)? {
            match message {
                SimpleQueryMessage::RowDescription(_) => rows.clear(),
                SimpleQueryMessage::Row(row) => {
                    let values = (0..row.len()).map(|at| Ok(row.try_get(at)?.map(Into::into)));
                    rows.push(values.collect::<Answer<_>>().map_err(|error| explain(&error))?);
                }
                _ => {}
            }
        }
        Ok(rows)
    }

    /// Runs statements, and returns the first value of the last, where NULL is empty.
    pub fn value(&mut self, sql: &str) -> Result<String> {
        Ok(self.query(sql)?.into_iter().flatten().next().flatten().unwrap_or_default())
    }

    /// Runs statements, and throws away their rows.
    pub fn execute(&mut self, sql: &str) -> Result<()> {
        self.call(async |client| client.batch_execute(sql).await)
    }

    /// Closes the socket at once, in the middle of an answer.
    pub fn abandon(&mut self) {
        self.ends = None;
    }

    pub fn interrupter(&self) -> Interrupt {
        let interrupted = self.interrupted.clone();
        Box::new(move || interrupted.notify_waiters())
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else { return };
        if let Some((client, driver)) = self.ends.take() {
            // Without its client the driver says goodbye, which spares the server's log a line.
            drop(client);
            let _ = runtime.block_on(async { timeout(COURTESY, driver).await });
        }
        // A name look-up that was given up may still be running.
        runtime.shutdown_background();
    }
}

async fn connect(login: &Login, tls: &MakeRustlsConnect) -> Answer<(Client, Driver)> {
    let (client, driver) = match login.config.connect(tls.clone()).await {
        // A server may offer TLS and yet admit this user only without it.
        Err(error)
            if login.security.mode == Tls::Prefer
                && (is_tls(&error)
                    || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)) =>
        {
            let mut plain = login.config.clone();
            let ends = plain.ssl_mode(SslMode::Disable).connect(tls.clone()).await;
            ends.inspect(|_| tracing::warn!("not using TLS: {}", explain(&error))).or(Err(error))?
        }
        ends => ends?,
    };
    Ok((client, Box::pin(driver)))
}

/// Polls the driver until `request` has its answer. The outer error is the end of the connection.
async fn drive<T>(
    driver: &mut Driver,
    request: impl Future<Output = Answer<T>>,
) -> Result<Answer<T>> {
    let mut request = pin!(request);
    poll_fn(|context| {
        let mut answer = request.as_mut().poll(context);
        if answer.is_pending()
            && let Poll::Ready(end) = driver.as_mut().poll(context)
        {
            // The server's last words say more than the closed socket does.
            answer = request.as_mut().poll(context);
            let last_words = if let Poll::Ready(Err(error)) = answer { Some(error) } else { None };
            let cause = last_words.filter(|it| !it.is_closed()).or(end.err());
            return Poll::Ready(Err(cause.map_or_else(lost, |error| explain(&error))));
        }
        answer.map(Ok)
    })
    .await
}

/// The reason to stop waiting, once there is one.
async fn give_up(interrupted: &Notify, patience: Option<Duration>) -> Error {
    let expired = async {
        match patience {
            Some(time) => sleep(time).await,
            None => pending().await,
        }
    };
    match select(pin!(interrupted.notified()), pin!(expired)).await {
        Either::Left(_) => Error::new(ErrorKind::Interrupted, "the statement was stopped"),
        Either::Right(_) => Error::temporary("the server did not answer within `socket_timeout`"),
    }
}
