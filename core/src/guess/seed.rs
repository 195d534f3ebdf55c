//! Runs a job on guessed types, and widens those that prove too narrow.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Instant,
};

use serde_json::Value;

use super::{Guess, Trial, draft::Hints};
use crate::{
    Error, Job, JobFile, Registry, Report, Result, Run, Session, Stage,
    config::Node,
    registry::{Descriptor, Kind},
};

/// The most times that a run starts again, each of which reads the files anew.
const MAX_RESTARTS: usize = 100;

/// A job whose decoders and parser are still to be guessed.
pub struct Seed {
    /// The job.
    pub job: JobFile,
    /// Columns whose type is not to be guessed: the name of each, and the rest of its entry.
    pub columns: Vec<(String, Node)>,
}

impl Seed {
    /// The whole job. Unless it is `offline`, the table that it loads is asked which of its columns
    /// are text, as it is by [`run`](Self::run).
    pub fn guess(&self, registry: &Registry, offline: bool) -> Result<Guess> {
        let trial = Some(Arc::new(Trial::new(false)));
        let (session, mut hints) = (&Session { trial, ..Session::default() }, self.hints());
        let mut guess = match offline {
            true => Guess::untried(&self.job, &hints, registry, session)?,
            false => self.guess_for_target(&mut hints, registry, session)?,
        };
        guess.try_out(registry, session)?;
        self.keep_wall_clocks(&mut guess.job, registry)?;
        Ok(guess)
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
        Hints { given: self.columns.clone(), ..Hints::default() }
    }

    /// A guess that gives no type to what the target holds as text, which it notes in `hints`.
    fn guess_for_target(
        &self,
        hints: &mut Hints,
        registry: &Registry,
        session: &Session,
    ) -> Result<Guess> {
        let guess = Guess::untried(&self.job, hints, registry, session)?;
        hints.texts = text_columns(&guess.job, registry, session)?;
        let is_respelled = |(name, entry): (&String, &Value)| {
            entry["type"] != "string" && hints.texts.contains(&name.to_lowercase())
        };
        match columns_of(&guess.job).iter().any(is_respelled) {
            true => Guess::untried(&self.job, hints, registry, session),
            false => Ok(guess),
        }
    }

    fn output(&self, registry: &Registry) -> Option<&'static Descriptor> {
        registry.find(Kind::Output, self.job.root().get("out")?.get("type")?.text()?).ok()
    }

    /// If a column of times names no zone, has the output write times in the zone that they are
    /// read in. It might otherwise use its server's, and 09:30 would arrive as another hour.
    fn keep_wall_clocks(&self, job: &mut JobFile, registry: &Registry) -> Result<()> {
        const ZONE: &str = "default_timezone";
        let columns = columns_of(job);
        let mut times = columns.values().filter(|entry| entry["type"] == "timestamp");
        let is_wall_clock = |entry: &Value| {
            let formats = format!("{}{}", entry["format"], entry["other_formats"]);
            entry["format"].is_string() && !formats.contains(['z', 'Z'])
        };
        let options = self.output(registry).map(|plugin| (plugin.options)()).unwrap_or_default();
        let is_open = options.iter().any(|option| option.name == ZONE)
            && job.root().get("out").is_some_and(|out| out.get(ZONE).is_none());
        if is_open && times.any(is_wall_clock) {
            let zone = job.root().get("in").and_then(|it| it.get("parser")?.get(ZONE)?.text());
            let zone = Value::from(zone.unwrap_or("UTC")).to_string();
            job.set(&format!("out.{ZONE}"), &zone)?;
        }
        Ok(())
    }

    fn run_until_wide_enough(
        &self,
        run: &Run,
        registry: &Registry,
        mut doubt: impl FnMut(&str),
    ) -> Result<Report> {
        let writes_files = self.output(registry).is_some_and(|it| it.kind() == Kind::FileOutput);
        let trial = Arc::new(Trial::new(writes_files));
        let (cancel, mut hints) = (run.cancel.clone(), Hints { brisk: true, ..self.hints() });
        let session = &Session { cancel, trial: Some(trial.clone()), ..Session::default() };
        let mut fixed: HashSet<_> = self.columns.iter().map(|(name, _)| name.clone()).collect();
        let (mut told, mut before, mut misfits) = (HashSet::new(), BTreeMap::new(), Vec::new());
        for attempt in 0..=MAX_RESTARTS {
            let Guess { mut job, doubts, .. } = match attempt {
                0 => self.guess_for_target(&mut hints, registry, session)?,
                _ => Guess::untried(&self.job, &hints, registry, session)?,
            };
            self.keep_wall_clocks(&mut job, registry)?;
            let columns = columns_of(&job);
            for (name, _) in misfits {
                let changed = columns.get(&name).filter(|entry| before.get(&name) != Some(*entry));
                match changed.and_then(|entry| entry["type"].as_str()) {
                    Some(ty) => tracing::info!("column {name:?} is now {ty}"),
                    None => drop(fixed.insert(name)),
                }
            }
            doubts.into_iter().filter(|it| told.insert(it.clone())).for_each(|it| doubt(&it));

            if !columns.is_empty() && columns_of(&self.job).is_empty() {
                let widest = columns.iter().filter(|(_, entry)| takes_anything(entry));
                trial.watch_all_but(widest.map(|(name, _)| name).chain(&fixed).cloned().collect());
            }
            job.trial = Some(trial.clone());
            let mut report = run.run(&job, registry);
            misfits = trial.conclude(&mut report);
            if misfits.is_empty() {
                return Ok(report);
            }
            hints.late.extend(misfits.clone());
            before = columns;
        }
        Err(Error::data(format_args!(
            "the columns have changed {MAX_RESTARTS} times; list them in the parser's `columns`"
        )))
    }
}

/// The columns of text, in lower case, of the table that `file` loads. A job that does not load has
/// none, and its run says why.
fn text_columns(file: &JobFile, registry: &Registry, session: &Session) -> Result<HashSet<String>> {
    let job = (!columns_of(file).is_empty()).then(|| Job::load(file, registry).ok()).flatten();
    let Some((job, table)) = job.as_ref().and_then(|job| Some((job, job.output.table()?))) else {
        return Ok(HashSet::new());
    };
    let look = || table.text_columns(session);
    let names = job.exec.retry_policy().run(session, "looking at the table", look);
    let names = names.map_err(|error| error.during(Stage::OutputBegin))?;
    Ok(names.iter().map(|name| name.to_lowercase()).collect())
}

fn takes_anything(entry: &Value) -> bool {
    entry["type"] == "string" && entry["typecast"] != false
}

/// The entries of the parser's `columns`, by name.
fn columns_of(job: &JobFile) -> BTreeMap<String, Value> {
    let listed = job.root().get("in").and_then(|it| it.get("parser")?.get("columns")?.items());
    let named = |entry: &Node| Some((entry.get("name")?.text()?.to_owned(), entry.to_json()));
    listed.unwrap_or_default().iter().filter_map(named).collect()
}
