//! Runs a job on guessed types, and widens those that prove too narrow.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
    sync::{Arc, Mutex},
    time::Instant,
};

use serde_json::Value;

use super::{Guess, draft::Hints, is_total_label};
use crate::{
    Error, ErrorKind, JobFile, Registry, Report, Result, Run, Session, config::Node,
    files::replay::Pipes, lock::lock, registry::Kind, reject::Reject,
};

/// The most times that a run starts again, each of which reads the files anew.
const MAX_RESTARTS: usize = 100;

/// A job whose decoders and parser are still to be guessed.
///
/// What is guessed for it keeps watch over the rows that were not sampled: a value that its column
/// would change, or that has no column, is a bad value.
pub struct Seed {
    /// The job.
    pub job: JobFile,
    /// Columns whose type is not to be guessed: the name of each, and the rest of its entry.
    pub columns: Vec<(String, Node)>,
}

impl Seed {
    /// The whole job.
    pub fn guess(&self, registry: &Registry) -> Result<Guess> {
        Guess::tried(&self.job, self.hints(), registry, &Session::default())
    }

    /// Guesses and runs the job. When a value does not fit its column, it guesses again with that
    /// value among the others and starts over, unless rows are already out or a pipe is spent.
    ///
    /// Each of the guess's doubts goes to `doubt` once.
    pub fn run(&self, run: &Run, registry: &Registry, doubt: impl FnMut(&str)) -> Report {
        let start = Instant::now();
        let report = self.run_until_wide_enough(run, registry, doubt);
        Report { seconds: start.elapsed().as_secs_f64(), ..report.unwrap_or_else(Report::failed) }
    }

    fn hints(&self) -> Hints {
        Hints { as_written: true, given: self.columns.clone(), late: Vec::new() }
    }

    fn run_until_wide_enough(
        &self,
        run: &Run,
        registry: &Registry,
        mut doubt: impl FnMut(&str),
    ) -> Result<Report> {
        let output = self.job.root().get("out").and_then(|out| out.get("type")?.text());
        let output = output.and_then(|name| registry.find(Kind::Output, name).ok());
        let writes_files = output.is_some_and(|plugin| plugin.kind() == Kind::FileOutput);
        let trial = Arc::new(Trial { writes_files, ..Trial::default() });
        let session = &Session {
            cancel: run.cancel.clone(),
            trial: Some(trial.clone()),
            ..Session::default()
        };
        let (mut hints, mut told, mut before) = (self.hints(), HashSet::new(), BTreeMap::new());
        let mut misfits = Vec::new();
        for _ in 0..=MAX_RESTARTS {
            let (Guess { mut job, doubts }, _) =
                Guess::untried(&self.job, hints.clone(), registry, session)?;
            let columns = columns_of(&job);
            for (name, _) in misfits {
                match columns.get(&name).filter(|entry| before.get(&name) != Some(*entry)) {
                    Some(entry) => tracing::info!(
                        "column {name:?} is now {}",
                        entry["type"].as_str().unwrap_or_default()
                    ),
                    None => drop(lock(&trial.findings).settled.insert(name)),
                }
            }
            doubts.into_iter().filter(|it| told.insert(it.clone())).for_each(|it| doubt(&it));
            let is_guessed = !columns.is_empty() && columns_of(&self.job).is_empty();
            let is_widest = |(_, entry): &(&String, &Value)| {
                entry["type"] == "string" && entry["typecast"] != false
            };
            let names = columns.iter().filter(is_widest).map(|(name, _)| name);
            let names = names.chain(self.columns.iter().map(|(name, _)| name));
            let mut findings = lock(&trial.findings);
            findings.settled.extend(names.cloned());
            findings.is_guessed = is_guessed;
            drop(findings);

            job.trial = Some(trial.clone());
            let mut report = run.run(&job, registry);
            let mut findings = lock(&trial.findings);
            misfits = std::mem::take(&mut findings.misfits);
            let failure = report.error.as_ref().map(Error::kind);
            if failure != Some(ErrorKind::Data) || misfits.is_empty() {
                if let Some(why) = findings.too_late.filter(|_| failure == Some(ErrorKind::Data)) {
                    report.error = report.error.map(|error| error.note(why));
                }
                return Ok(report);
            }
            report.error.inspect(|error| tracing::info!("{error}"));
            hints.late.extend(misfits.clone());
            before = columns;
        }
        Err(Error::data(format_args!(
            "the columns have changed {MAX_RESTARTS} times; list them in the parser's `columns`"
        )))
    }
}

/// The entries of the parser's `columns`, by name.
fn columns_of(job: &JobFile) -> BTreeMap<String, Value> {
    let listed = job.root().get("in").and_then(|it| it.get("parser")?.get("columns")?.items());
    let named = |entry: &Node| Some((entry.get("name")?.text()?.to_owned(), entry.to_json()));
    listed.unwrap_or_default().iter().filter_map(named).collect()
}

/// What the guesses and the runs of one [`Seed`] share.
#[derive(Default)]
pub(crate) struct Trial {
    pub(crate) pipes: Pipes,
    /// Any other output that is direct may make its table before the first row.
    writes_files: bool,
    findings: Mutex<Findings>,
}

#[derive(Default)]
struct Findings {
    /// Whether the columns come from a guess.
    is_guessed: bool,
    /// The columns that no value can widen.
    settled: HashSet<String>,
    /// For each column that is too narrow, a value that shows it.
    misfits: Vec<(String, String)>,
    /// Why a column could not be widened.
    too_late: Option<&'static str>,
}

impl Trial {
    /// Stops the run if wider columns would take some of `rejects`, before any of them is skipped.
    /// The output may be `direct`, and may have `written` rows.
    pub(crate) fn examine(&self, rejects: &[Reject], direct: bool, written: bool) -> Result<()> {
        if rejects.is_empty() {
            return Ok(());
        }
        let mut findings = lock(&self.findings);
        let Findings { is_guessed, settled, misfits, too_late } = &mut *findings;
        // A header that comes again, or a row of totals, is no record in any type.
        let is_record = |reject: &&Reject| {
            !reject.misfits.iter().any(|(name, value)| name == value || is_total_label(value))
        };
        let records = rejects.iter().filter(|_| *is_guessed).filter(is_record);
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
