//! A connection, and the statements that are sent over it.

use std::sync::Mutex;

use bulk_core::{Result, Session, lock};
use bulk_plugin_sql::dialect::{Caller, Interrupt};
use mysql_async::{Column, Conn, DriverError, Opts, OptsBuilder, Value, prelude::Queryable};

use crate::{
    error::{certified_host, explain, is_tls, lost},
    login::Login,
};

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
    caller: Caller,
}

impl Wire {
    pub fn open(session: &Session, login: &Login) -> Result<Self> {
        let caller = Caller::new(login.socket_timeout)?;
        let connecting = async { connect(login).await.map_err(|error| explain(&error)) };
        let conn = caller.connect(session, login.connect_timeout, connecting);
        let conn = conn.map_err(|error| error.at(format_args!("MySQL at {}", login.place)))?;
        Ok(Self { conn: Some(conn), caller })
    }

    /// Waits for `request`, unless the call is interrupted or the time is up.
    pub fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&mut Conn) -> Answer<T>,
    ) -> Result<Answer<T>> {
        let conn = self.conn.as_mut().ok_or_else(lost)?;
        let answer = self.caller.call(request(conn)).inspect_err(|_| self.abandon())?;
        if answer.as_ref().is_err_and(mysql_async::Error::is_fatal) {
            self.conn = None;
        }
        Ok(answer)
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
        let Some(conn) = self.conn.take() else { return };
        let (options, kill) = (conn.opts().clone(), format!("KILL QUERY {}", conn.id()));
        drop(conn);
        self.caller.try_briefly(async {
            let mut other = Conn::new(options).await?;
            let killed = other.query_drop(kill).await;
            other.disconnect().await.and(killed)
        });
    }

    pub fn interrupter(&self) -> Interrupt {
        self.caller.interrupter()
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        if let Some(conn) = self.conn.take() {
            self.caller.try_briefly(conn.disconnect());
        }
    }
}

async fn connect(login: &Login) -> Answer<Conn> {
    let plain = || Opts::from(OptsBuilder::from_opts(login.options.clone()).ssl_opts(None));
    if login.may_be_plain && lock(&PLAIN).contains(&login.place) {
        return Conn::new(plain()).await;
    }
    match Conn::new(login.options.clone()).await {
        Err(error) if !login.may_be_plain => return under_its_own_name(login, error).await,
        Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer)) => {}
        Err(error) if is_tls(&error) => tracing::warn!("not using TLS: {}", explain(&error)),
        answer => return answer,
    }
    lock(&PLAIN).push(login.place.clone());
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
