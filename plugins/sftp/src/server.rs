//! A plugin's server: its one connection, and what is tried again when that is lost.

use std::{
    fmt,
    sync::{Arc, Mutex},
    time::Duration,
};

use bulk_core::{
    Result, RetryPolicy, Session,
    config::{Fields, OptionInfo, Options, PluginTask},
    lock,
};

use crate::{
    connection::{Connection, Link},
    location::{Location, on_server},
    options::{Account, ServerOptions},
};

const MAX_WAIT: Duration = Duration::from_secs(30);

/// The options that reach a server, with room for the connection that they make.
#[derive(Clone)]
pub(crate) struct Reach {
    options: Arc<ServerOptions>,
    connection: Arc<Mutex<Option<Arc<Connection>>>>,
}

impl PluginTask for Reach {
    const OPTIONS: &'static [OptionInfo] = &[];
    const FLATTENED: &'static [Options] = &[ServerOptions::options];

    fn take(fields: &mut Fields<'_>) -> Option<Self> {
        Some(Self { options: Arc::new(ServerOptions::take(fields)?), connection: Arc::default() })
    }
}

impl Reach {
    /// The server that the options and the job's `path` name together.
    pub(crate) fn server(&self, path: Option<&Location>) -> Result<Server> {
        let (account, at_home) = (self.options.account(path)?, self.options.starts_at_home(path));
        Ok(Server { reach: self.clone(), account, at_home })
    }
}

#[derive(Clone)]
pub(crate) struct Server {
    reach: Reach,
    account: Account,
    at_home: bool,
}

impl Server {
    /// What the server calls the job's `path`.
    pub(crate) fn path(&self, path: &str) -> String {
        on_server(path, self.at_home)
    }

    /// The URL of the job's `path`, as Embulk shows it to `path_match_pattern`.
    pub(crate) fn url(&self, path: &str) -> String {
        let Account { user, host, port, .. } = &self.account;
        let port = if *port == 22 { String::new() } else { format!(":{port}") };
        format!("sftp://{user}@{host}{port}{path}")
    }

    /// The URL of the job's `path`, which says whether it starts in the login folder.
    pub(crate) fn location(&self, path: &str) -> String {
        let path = self.path(path);
        self.url(&path.strip_prefix("./").map_or_else(|| path.clone(), |it| format!("/~/{it}")))
    }

    /// Does `work`, and again after each temporary error, on a new connection if need be.
    pub(crate) fn retry<T>(
        &self,
        session: &Session,
        what: impl fmt::Display,
        mut work: impl FnMut(Link) -> Result<T>,
    ) -> Result<T> {
        self.policy(session).run(session, what, || work(self.link(session)?))
    }

    pub(crate) fn policy(&self, session: &Session) -> RetryPolicy {
        let limit = self.reach.options.max_connection_retry;
        RetryPolicy { limit, max_wait: MAX_WAIT, ..session.retry_policy() }
    }

    /// The connection, after one attempt at making it if there is none.
    pub(crate) fn link(&self, session: &Session) -> Result<Link> {
        let mut slot = lock(&self.reach.connection);
        let connection = match slot.take().filter(|it| !it.is_lost()) {
            Some(connection) => connection,
            None => {
                let opening = Connection::open(&self.account, &self.reach.options);
                Arc::new(bulk_plugin_net::wait(session, opening)??)
            }
        };
        Ok(Link { connection: slot.insert(connection).clone(), session: session.clone() })
    }
}
