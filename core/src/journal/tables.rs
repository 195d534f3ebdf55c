//! One journal for the transactions of many tables.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Decision, Entry, Journal, Log, Logs, Phase, Plan};
use crate::{Error, Result, lock::lock};

impl Journal {
    /// The same journal, as the transaction of `table` sees it.
    pub(crate) fn of_table(&self, table: &str) -> Self {
        Self { logs: self.logs.clone(), diff: self.diff.clone(), owner: Some(table.into()) }
    }

    /// Fails if it is that of a job of one table and this one `has_tables`, or the other way round.
    pub(crate) fn check_kind(&self, has_tables: bool) -> Result<()> {
        let is_other = |log: &&mut Log| {
            log.state.pending.keys().any(|owner| owner.is_some() != has_tables)
                || !has_tables && !log.state.cursors.is_empty()
        };
        lock(&self.logs).each().find(is_other).map_or(Ok(()), |log| {
            Err(Error::config(format_args!(
                "{log} belongs to an unfinished run {} `tables`; settle it first, with `bulk \
                 cleanup` on the job as it was and the same -c and -r",
                if has_tables { "without" } else { "with" }
            )))
        })
    }

    /// The tables that have a transaction in it.
    pub(crate) fn tables(&self) -> BTreeSet<String> {
        let mut logs = lock(&self.logs);
        logs.each().flat_map(|log| log.state.pending.keys().flatten().cloned()).collect()
    }

    /// The last commit of each table, unless the diff is known to have its cursor.
    pub(crate) fn cursors(&self) -> BTreeMap<String, Arc<Decision>> {
        let logs = lock(&self.logs);
        logs.beside_diff.as_ref().map(|log| log.state.cursors.clone()).unwrap_or_default()
    }

    /// That of this journal's own table.
    pub(crate) fn cursor(&self) -> Option<Arc<Decision>> {
        lock(&self.logs).beside_diff.as_ref()?.state.cursors.get(self.owner.as_ref()?).cloned()
    }

    /// Ends a run whose cursors are in the diff. Each committed table gets the entry that `fate`
    /// gives it, if any. A journal with nothing else to say is emptied.
    pub(crate) fn conclude(&self, fate: impl Fn(&str, &Plan) -> Option<Entry>) -> Result<()> {
        let mut logs = lock(&self.logs);
        let Logs { beside_diff, resume } = &mut *logs;
        let (deciding, other) = match beside_diff {
            Some(log) => (Some(log), resume.as_mut()),
            None => (resume.as_mut(), None),
        };
        let Some(deciding) = deciding else { return Ok(()) };
        let pending = deciding.state.pending.iter();
        let committed = pending.filter(|(_, it)| matches!(it.phase, Phase::Committed(_)));
        let mut entries: Vec<_> = committed
            .filter_map(|(owner, it)| {
                Some((owner.clone(), it.plan.id.clone(), fate(owner.as_ref()?, &it.plan)?))
            })
            .collect();
        let ends = |log: &Log| -> Vec<_> {
            let ends = entries.iter().filter(|(owner, id, entry)| {
                *entry == Entry::End && log.pending(owner).is_some_and(|it| it.plan.id == *id)
            });
            ends.cloned().collect()
        };
        if let Some(log) = other {
            match ends(log) {
                ends if ends.len() == log.state.pending.len() => log.clear()?,
                ends => log.append(&ends)?,
            }
        }
        if ends(deciding).len() == deciding.state.pending.len() {
            return deciding.clear();
        }
        entries.insert(0, (None, String::new(), Entry::Saved));
        deciding.append(&entries)
    }
}
