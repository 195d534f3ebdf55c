//! Watches a run for the values that its guess did not foresee.

use std::{collections::HashSet, fmt, mem, sync::Mutex};

use super::is_total_label;
use crate::{Error, ErrorKind, Report, Result, files::replay::Pipes, lock::lock, reject::Reject};

/// What the guesses and the runs of one [`Seed`](super::Seed) share.
pub(crate) struct Trial {
    pub(crate) pipes: Pipes,
    /// Any other output that is direct may make its table before the first row.
    writes_files: bool,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    /// The columns that no value can widen, or `None` if the columns are no guess.
    settled: Option<HashSet<String>>,
    /// For each column that is too narrow, a value that shows it.
    misfits: Vec<(String, String)>,
    /// Why a column could not be widened.
    too_late: Option<&'static str>,
}

impl Trial {
    pub(super) fn new(writes_files: bool) -> Self {
        Self { pipes: Pipes::default(), writes_files, findings: Mutex::default() }
    }

    /// Has the next run stop at a misfit in any other column than these, known or new.
    pub(super) fn watch_all_but(&self, settled: HashSet<String>) {
        lock(&self.findings).settled = Some(settled);
    }

    /// The misfits that have stopped a run, if it can start again. If not, its error says why.
    pub(super) fn conclude(&self, report: &mut Report) -> Vec<(String, String)> {
        let Findings { misfits, too_late, .. } = mem::take(&mut *lock(&self.findings));
        let Some(error) = report.error.as_mut().filter(|it| it.kind() == ErrorKind::Data) else {
            return Vec::new();
        };
        if !misfits.is_empty() {
            tracing::info!("{error}");
        } else if let Some(why) = too_late {
            *error = error.clone().note(why);
        }
        misfits
    }

    /// Stops the run if wider columns would take some of `rejects`, before any of them is skipped.
    /// The output may be `direct`, and may have `written` rows.
    pub(crate) fn examine(&self, rejects: &[Reject], direct: bool, written: bool) -> Result<()> {
        if rejects.is_empty() {
            return Ok(());
        }
        let mut findings = lock(&self.findings);
        let Findings { settled: Some(settled), misfits, too_late } = &mut *findings else {
            return Ok(());
        };
        // A header that comes again, or a row of totals, is no record in any type.
        let is_record = |reject: &&Reject| {
            !reject.misfits.iter().any(|(name, value)| name == value || is_total_label(value))
        };
        let records = rejects.iter().filter(is_record);
        let all = records.flat_map(|reject| reject.misfits.iter().map(move |it| (reject, it)));
        let mut open = all.filter(|(_, (name, _))| !settled.contains(name)).peekable();
        let Some(&(first, (name, value))) = open.peek() else { return Ok(()) };
        if direct && (written || !self.writes_files) {
            *too_late = Some("The type was guessed, and cannot change once rows are out.");
        } else if too_late.is_some() || !self.pipes.hold() {
            *too_late = Some("The type was guessed, and a pipe cannot be read again to change it.");
        } else {
            let mut known: HashSet<_> = misfits.iter().map(|(name, _)| name.clone()).collect();
            misfits.extend(open.map(|(_, it)| it.clone()).filter(|it| known.insert(it.0.clone())));
            return Err(Error::data(format_args!(
                "{}, column {name}: the guess did not foresee \"{value}\"; starting again",
                first.place
            )));
        }
        Ok(())
    }
}

impl fmt::Debug for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trial").finish_non_exhaustive()
    }
}
