//! A table on a server, as a destination for the crash suites.

use std::{cell::RefCell, fmt};

use super::{Client, Engine, Server};
use crate::{Destination, Sandbox};

/// The table `t`, loaded in some mode.
pub struct Table<'a> {
    /// The port that the job connects to, which may be a proxy's.
    pub port: u16,
    server: &'a Server,
    mode: &'static str,
    /// The columns that it is made with before the first run. Without any, the job creates it.
    columns: Option<&'static str>,
    client: RefCell<Client>,
}

impl<'a> Table<'a> {
    /// The table on `server`, which has these `columns` before the first run, or does not exist.
    pub fn new(server: &'a Server, mode: &'static str, columns: Option<&'static str>) -> Self {
        Self { port: server.port, server, mode, columns, client: server.client().into() }
    }

    /// Runs statements, on a new connection if the server has been restarted.
    fn sql(&self, statements: &str) -> String {
        let mut client = self.client.borrow_mut();
        client.try_sql(statements).unwrap_or_else(|_| {
            *client = self.server.client();
            client.sql(statements)
        })
    }

    fn tables(&self) -> Vec<String> {
        let names = self.sql(match self.server.engine {
            Engine::Postgresql => "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
            Engine::Mysql => "SHOW TABLES",
        });
        names.lines().map(Into::into).collect()
    }
}

impl Destination for Table<'_> {
    fn section(&self) -> String {
        let (server, mode) = (self.server.options(self.port), self.mode);
        let replaces = if self.appends() { "" } else { ", if_exists: replace" };
        // A row that is merged a second time shows by its note.
        let rule = if mode == "merge" { ", merge_rule: [\"note = 'twice'\"]" } else { "" };
        format!(
            "{{{server}, table: t, mode: {mode}, retry_limit: 2, retry_wait: 1{replaces}{rule}}}"
        )
    }

    fn appends(&self) -> bool {
        matches!(self.mode, "insert" | "merge")
    }

    fn publishes_at_once(&self) -> bool {
        true
    }

    fn reset(&self) {
        let drops = self.tables().into_iter().map(|name| format!("DROP TABLE {name}"));
        let create = self.columns.map(|columns| format!("CREATE TABLE t ({columns})"));
        self.sql(&drops.chain(create).chain(["SELECT 1".into()]).collect::<Vec<_>>().join("; "));
    }

    fn ids(&self, _: &Sandbox) -> Vec<u64> {
        if self.columns.is_none() && !self.tables().contains(&"t".into()) {
            return Vec::new();
        }
        let id = |row: &str| {
            let id = row.strip_suffix("|kept").and_then(|id| id.parse().ok());
            id.unwrap_or_else(|| panic!("the table has a wrong row: {row}"))
        };
        self.sql("SELECT id, note FROM t").lines().map(id).collect()
    }

    fn leftovers(&self, _: &Sandbox) -> Vec<String> {
        self.tables().into_iter().filter(|name| name != "t" && name != "_bulk_commits").collect()
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} into {:?} on {:?}", self.mode, self.columns, self.server.engine)
    }
}
