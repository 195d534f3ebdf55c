//! The transactions that are open on the server.
//!
//! `innodb_trx` is a copy, which the server renews only when nobody has read it for a tenth of a
//! second. It is known to be new if it shows this connection running the very query that reads it.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use bulk_core::{Error, Result};
use bulk_plugin_sql::dialect::Writer;
use mysql_async::Error::Server;
use tokio::time::sleep;

use crate::{
    error::explain,
    wire::{Rows, Wire, cells, results},
};

/// With its id, the name of a lock that each of bulk's connections holds, to be known by.
pub(crate) const BADGE: &str = "_bulk_connection_";

/// How long the copy must go unread.
const REST: Duration = Duration::from_millis(110);

const ATTEMPTS: u32 = 20;

/// The error for a user without `PROCESS`.
const DENIED: u16 = 1227;

/// MySQL's error on reading a list in `information_schema` while any statement in it has bytes or
/// characters that `utf8mb3` lacks. `SHOW PROCESSLIST` is spared it.
const UNPRINTABLE: u16 = 3854;

/// Follows open transactions from one look to the next.
#[derive(Default)]
pub(crate) struct Lookout {
    last_look: Option<Instant>,
    /// By thread, the id of its writer, and when its transaction began if it has one yet.
    seen: HashMap<String, (String, Option<String>)>,
    count: u64,
}

impl Lookout {
    pub fn writers(
        &mut self,
        wire: &mut Wire,
        in_transaction: bool,
    ) -> Result<Option<Vec<Writer>>> {
        let Some((processes, transactions)) = self.look(wire, in_transaction)? else {
            return Ok(None);
        };
        let (mut users, mut open) = (HashMap::new(), HashMap::new());
        for [thread, user, _, _, _, _, state, statement] in processes.into_iter().map(cells) {
            // Such a thread applies another server's changes.
            if user == "system user" && !state.starts_with("InnoDB") {
                return Ok(None);
            } else if writes(&statement) {
                open.insert(thread.clone(), (None, true));
            }
            users.insert(thread, user);
        }
        for [_, thread, began, has_locks, is_harmless] in transactions.into_iter().map(cells) {
            let has_written = has_locks == "1" || open.contains_key(&thread);
            if has_written || is_harmless != "1" {
                open.insert(thread, (Some(began), has_written));
            }
        }
        let mut earlier = std::mem::take(&mut self.seen);
        let writers = open.into_iter().map(|(thread, (began, has_written))| {
            self.count += 1;
            let same = earlier.remove(&thread).filter(|(_, then)| then.is_none() || *then == began);
            let id = same.map_or(self.count.to_string(), |(id, _)| id);
            let user =
                users.get(&thread).map_or(String::new(), |user| format!(" of user {user:?}"));
            let owner = format!("connection {thread}{user}");
            self.seen.insert(thread, (id.clone(), began));
            Writer { id, owner, has_written }
        });
        Ok(Some(writers.collect()))
    }

    /// All processes and then the transactions of others, if this user may see them.
    fn look(&mut self, wire: &mut Wire, in_transaction: bool) -> Result<Option<(Rows, Rows)>> {
        let (start, end) = match in_transaction {
            true => ("DO 0", "DO 0"),
            false => ("START TRANSACTION WITH CONSISTENT SNAPSHOT", "ROLLBACK"),
        };
        for attempt in 0..ATTEMPTS {
            let proof = format!("SELECT /* {} */", fastrand::u64(..));
            let sql = format!(
                "{start}; SHOW FULL PROCESSLIST; \
                 {proof} IF(trx_mysql_thread_id = CONNECTION_ID(), LEFT(trx_query, 50), NULL), \
                 trx_mysql_thread_id, trx_started, trx_rows_modified + trx_lock_structs > 0, \
                 trx_autocommit_non_locking OR trx_is_read_only \
                   OR IS_USED_LOCK(CONCAT('{BADGE}', trx_mysql_thread_id)) IS NOT NULL \
                 FROM information_schema.innodb_trx"
            );
            // Jobs that look at once must fall out of step for any to succeed.
            let rest = REST + (REST * attempt).mul_f64(fastrand::f64());
            let pause =
                self.last_look.map_or(Duration::ZERO, |at| rest.saturating_sub(at.elapsed()));
            let answer = wire.ask(async |conn| {
                sleep(pause).await;
                results(conn, &sql).await
            })?;
            self.last_look = Some(Instant::now());
            wire.execute(end)?;
            let mut answers = match answer {
                Err(Server(refusal)) if refusal.code == DENIED => return Ok(None),
                Err(Server(refusal)) if refusal.code == UNPRINTABLE => continue,
                answer => answer.map_err(|error| explain(&error))?.into_iter().skip(1),
            };
            let (processes, mut all) = answers.next().zip(answers.next()).unwrap_or_default();
            let is_own = |row: &Vec<Option<String>>| {
                row[0].as_ref().is_some_and(|query| query.contains(&proof))
            };
            if let Some(own) = all.iter().position(is_own) {
                all.remove(own);
                return Ok(Some((processes, all)));
            }
        }
        Err(Error::temporary(
            "the server gives no fresh list of its open transactions, as happens while another \
             client reads `innodb_trx` many times a second, or runs a long write with emoji or \
             raw bytes in its text",
        ))
    }
}

/// Whether a statement writes. It may have drawn its id or its time before it has a transaction.
fn writes(statement: &str) -> bool {
    let mut rest = statement.trim_start();
    while let Some((_, after)) = rest.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
        rest = after.trim_start();
    }
    let starts_with =
        |verb: &&str| rest.get(..verb.len()).is_some_and(|it| it.eq_ignore_ascii_case(verb));
    ["INSERT", "REPLACE", "UPDATE", "LOAD"].iter().any(starts_with)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_known_by_its_verb_after_any_comments() {
        assert!(writes(" /* 🌊 */\n/**/insert into t values (1)") && writes("UPDATE t SET n = 1"));
        assert!(!writes("/* update */ SELECT 'insert'") && !writes("🌊🌊") && !writes(""));
    }
}
