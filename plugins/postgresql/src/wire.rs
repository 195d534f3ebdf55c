//! A connection, and the statements that are sent over it.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

use bulk_core::{Result, Session};
use bulk_plugin_sql::{
    Tls,
    dialect::{Caller, Interrupt},
};
use tokio_postgres::{Client, SimpleQueryMessage, config::SslMode, error::SqlState};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{
    error::{explain, is_tls, lost},
    login::Login,
};

/// What the driver answers.
pub(crate) type Answer<T> = Result<T, tokio_postgres::Error>;

/// The half of a connection that reads and writes the socket while it is polled.
type Driver = Pin<Box<dyn Future<Output = Answer<()>> + Send>>;

/// An open connection.
pub(crate) struct Wire {
    /// Gone once the connection has failed or been given up.
    ends: Option<(Client, Driver)>,
    caller: Caller,
    tls: MakeRustlsConnect,
}

impl Wire {
    pub fn open(session: &Session, login: &Login) -> Result<Self> {
        let (caller, tls) = (Caller::new(login.socket_timeout)?, login.security.connector()?);
        let connecting = async { connect(login, &tls).await.map_err(|error| explain(&error)) };
        let ends = caller.connect(session, login.connect_timeout, connecting);
        let ends = ends.map_err(|error| error.at(format_args!("PostgreSQL at {}", login.place)))?;
        Ok(Self { ends: Some(ends), caller, tls })
    }

    /// Waits for `request`, unless the connection fails, the call is interrupted or the time is up.
    pub fn call<T>(&mut self, request: impl AsyncFnOnce(&Client) -> Answer<T>) -> Result<T> {
        let (client, driver) = self.ends.as_mut().ok_or_else(lost)?;
        let answer = self.caller.call(drive(driver, request(client))).inspect_err(|_| {
            self.caller.try_briefly(client.cancel_token().cancel_query(self.tls.clone()));
        });
        answer.flatten().inspect_err(|_| self.ends = None)?.map_err(|error| explain(&error))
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
        self.caller.interrupter()
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        if let Some((client, driver)) = self.ends.take() {
            // Without its client the driver says goodbye, which spares the server's log a line.
            drop(client);
            self.caller.try_briefly(driver);
        }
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
