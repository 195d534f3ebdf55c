//! The job's own SQL, which may hold a password and so is never written down.
//!
//! A plan has only its digest. Whoever carries the plan out takes the text from the job, and a
//! commit that an earlier run decided on goes ahead only if that is still the same.

use bulk_core::{Error, Result, plugin::Data};

use super::{options::OutputOptions, plan::Plan};
use crate::names::digest;

/// The SQL that goes with the rows into their table.
#[derive(Default)]
pub(super) struct Script {
    pub before_load: Option<String>,
    pub after_load: Option<String>,
    pub merge_rule: Vec<String>,
}

impl Script {
    pub fn of(options: &OutputOptions) -> Self {
        Self {
            before_load: options.before_load.as_ref().map(|hook| hook.to_string()),
            after_load: options.after_load.clone(),
            merge_rule: options.merge_rule.clone(),
        }
    }

    /// What tells it from any other in the transaction `id`, unless it is empty.
    pub fn digest(&self, id: &str) -> Option<String> {
        let hooks = [self.before_load.as_deref(), self.after_load.as_deref()];
        let parts = hooks.into_iter().chain(self.merge_rule.iter().map(|rule| Some(&**rule)));
        let is_empty = parts.clone().all(|part| part.is_none());
        let bytes = parts.chain([Some(id)]).map(|part| part.map(str::as_bytes));
        (!is_empty).then(|| format!("{:016x}", digest(bytes)))
    }
}

impl Plan {
    /// A plan that was written down, with the job's script if it had one.
    pub fn read(plan: &Data, options: &OutputOptions) -> Result<Self> {
        let mut plan: Self = plan.read()?;
        if plan.script_digest.is_some() {
            plan.script = Script::of(options);
        }
        Ok(plan)
    }

    /// Fails if the script is not the one that the rows were staged for.
    pub fn check_script(&self) -> Result<()> {
        if self.script.digest(&self.id) == self.script_digest {
            return Ok(());
        }
        Err(Error::config(format_args!(
            "`before_load`, `after_load` or `merge_rule` is not what it was in the interrupted run \
             that loaded {}",
            self.target
        )))
    }

    /// Fails unless `after_load` may follow rows that are committed. It may have been mended since,
    /// but not be meant for another table.
    pub fn check_late_hook(&self, options: &OutputOptions) -> Result<()> {
        if options.table.to_lowercase() == self.target.name.to_lowercase() {
            return Ok(());
        }
        self.check_script().map_err(|error| error.note("Run that job once more as it was."))
    }
}
