//! The job's own SQL, which may hold a password and so is never written down.
//!
//! A plan has only its digests. Whoever carries the plan out takes the text from the job, and a
//! commit that an earlier run decided on goes ahead only if that is still the same.

use bulk_core::{Error, Result, Session, plugin::Data};
use serde::Deserialize;

use super::{options::OutputOptions, plan::Plan};
use crate::names::digest;

/// The SQL that goes with the rows into their table.
#[derive(Default, Deserialize)]
#[serde(default)]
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
}

impl Plan {
    /// A plan that was written down, with the job's script in place of its digest.
    pub fn read(plan: &Data, options: &OutputOptions) -> Result<Self> {
        let mut plan: Self = plan.read()?;
        match plan.script_digest {
            Some(_) => plan.script = Script::of(options),
            None => plan.note_digests(),
        }
        Ok(plan)
    }

    /// Records which script the plan is for.
    pub fn note_digests(&mut self) {
        (self.script_digest, self.after_load_digest) = self.digests();
    }

    /// Those of the whole script and of `after_load`, where they are not empty.
    fn digests(&self) -> (Option<String>, Option<String>) {
        let of = |parts: &[Option<&str>]| {
            let salted = parts.iter().copied().chain([Some(&*self.id)]);
            let digest = digest(salted.map(|part| part.map(str::as_bytes)));
            parts.iter().any(Option::is_some).then(|| format!("{digest:016x}"))
        };
        let Script { before_load, after_load, merge_rule } = &self.script;
        let mut parts = vec![before_load.as_deref(), after_load.as_deref()];
        parts.extend(merge_rule.iter().map(|rule| Some(rule.as_str())));
        (of(&parts), of(&[after_load.as_deref()]))
    }

    /// Whether the run that made the plan had an `after_load`, whatever the job has now.
    pub fn has_after_load(&self) -> bool {
        self.after_load_digest.is_some()
    }

    /// Fails if the script is not the one that the rows were staged for.
    pub fn check_script(&self) -> Result<()> {
        if self.digests().0 == self.script_digest {
            return Ok(());
        }
        Err(Error::config(format_args!(
            "`before_load`, `after_load` or `merge_rule` is not what it was in the interrupted run \
             that loaded {}",
            self.target
        )))
    }

    /// The `after_load` that is to follow rows that are committed.
    pub fn late_hook<'a>(
        &'a self,
        session: &Session,
        options: &'a OutputOptions,
    ) -> Result<Option<&'a str>> {
        // A staged load's hook that fails holds up its commit until it is mended.
        let may_be_mended = !self.mode.is_direct()
            && options.table.to_lowercase() == self.target.name.to_lowercase();
        if !self.has_after_load() {
            Ok(None)
        } else if may_be_mended {
            Ok(options.after_load.as_deref())
        } else if self.digests().1 == self.after_load_digest {
            Ok(self.script.after_load.as_deref())
        } else if session.is_cleanup() {
            tracing::warn!(
                "going on without the `after_load` of the run that loaded {}",
                self.target
            );
            Ok(None)
        } else {
            Err(Error::config(format_args!(
                "an interrupted run has loaded {}, but its `after_load` may not have run, and has \
                 changed since; run the job once more as it was, or go on without that hook after \
                 `bulk cleanup`",
                self.target
            )))
        }
    }
}
