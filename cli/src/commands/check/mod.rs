//! `bulk check`.

mod embulk;
mod jobs;
mod plan;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use bulk_core::{
    Check, Error, ErrorKind, Job, JobFile, Registry, Result, printable, tables::Tables,
};
use clap::Args;

use super::print;
use crate::{
    Context,
    job::{Overrides, job_path},
};

/// Show what jobs would do, and change nothing
#[derive(Args)]
pub struct CheckCommand {
    /// Job files, or folders of them
    #[arg(required = true, value_name = "JOB", value_parser = job_path())]
    jobs: Vec<PathBuf>,
    /// Connect to nothing: check the options, and list missing plugins and differences from Embulk
    #[arg(long)]
    offline: bool,
    /// Show a run that starts where this file says
    #[arg(short, long, value_name = "FILE", conflicts_with = "offline")]
    config_diff: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
}

/// What has been found in all the jobs.
#[derive(Default)]
struct Tally {
    passed: usize,
    failures: Vec<ErrorKind>,
    /// How many jobs need each missing plugin.
    missing: BTreeMap<String, usize>,
}

impl CheckCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let mut tally = Tally::default();
        for named in &self.jobs {
            let is_folder = named.is_dir();
            for path in if is_folder { jobs::below(named)? } else { vec![named.clone()] } {
                let read = self.read(&path);
                if is_folder && read.as_ref().is_ok_and(|(job, _)| !jobs::is_job(job.root())) {
                    continue;
                }
                let mut lines = Vec::new();
                let outcome = read.and_then(|(mut job, unset)| {
                    lines.extend(unset.iter().map(|name| format!("Needs the variable {name}")));
                    self.overrides.apply(&mut job, context)?;
                    self.check(&job, &context.registry, &mut lines, &mut tally)
                });
                let verdict = verdict(&outcome);
                let lines: String =
                    lines.iter().map(|it| format!("  {}\n", printable(it))).collect();
                print(&format!("{}: {verdict}\n{lines}", printable(&path.to_string_lossy())))?;
                match outcome {
                    Ok(()) => tally.passed += 1,
                    Err(error) if self.jobs.len() == 1 && !is_folder => return Err(error),
                    Err(error) => {
                        tally.failures.push(error.kind());
                        context.log.failure(&named_in(error, &path));
                    }
                }
            }
        }
        tally.conclude()
    }

    /// The job, and the variables that it needs and that are not set.
    fn read(&self, path: &Path) -> Result<(JobFile, Vec<String>)> {
        match self.offline {
            true => JobFile::read_with_stand_ins(path),
            false => Ok((JobFile::read(path)?, Vec::new())),
        }
    }

    /// Adds to `lines` what there is to say of a job, even if it fails.
    fn check(
        &self,
        job: &JobFile,
        registry: &Registry,
        lines: &mut Vec<String>,
        tally: &mut Tally,
    ) -> Result<()> {
        let mut missing = jobs::missing_plugins(job.root(), registry);
        missing.sort();
        missing.dedup();
        for plugin in missing {
            lines.push(format!("Needs {plugin}, which this build lacks"));
            *tally.missing.entry(plugin).or_default() += 1;
        }
        if self.offline {
            let differences = embulk::differences(job.root());
            lines.extend((!differences.is_empty()).then(|| "Differs from Embulk:".to_owned()));
            lines.extend(differences.iter().map(|(option, text)| format!("  {option}: {text}")));
            return validate(job, registry);
        }
        let diff = self.config_diff.as_deref();
        let Some(tables) = Tables::load(job, registry)? else {
            validate(job, registry)?;
            lines.extend(plan::lines(&Check::new(job, diff, registry)?, diff.is_some()));
            return Ok(());
        };
        let mut failure: Option<Error> = None;
        for (name, check) in Check::of_tables(&tables, diff, registry)? {
            lines.push(format!("Table {name}: {}", verdict(&check)));
            match check.map_err(|error| error.at(format_args!("table {name:?}"))) {
                Ok(check) => {
                    let own = plan::lines(&check, diff.is_some());
                    lines.extend(own.iter().map(|line| format!("  {line}")));
                }
                Err(error) => failure = Some(failure.map_or(error.clone(), |it| it.note(error))),
            }
        }
        failure.map_or(Ok(()), Err)
    }
}

/// Checks a job's options, and logs those that are unknown.
pub fn validate(job: &JobFile, registry: &Registry) -> Result<()> {
    let one = Tables::load(job, registry)?.map(|tables| tables.job("table")).transpose()?;
    Job::load(one.as_ref().unwrap_or(job), registry)?
        .warnings
        .iter()
        .for_each(|warning| tracing::warn!("{warning}"));
    Ok(())
}

fn verdict<T>(outcome: &Result<T>) -> &'static str {
    if outcome.is_ok() { "ok" } else { "fails" }
}

fn named_in(error: Error, path: &Path) -> Error {
    let name = path.display().to_string();
    if error.message().contains(&name) { error } else { error.at(name) }
}

impl Tally {
    /// The failure is temporary only if every job's is.
    fn conclude(self) -> Result<()> {
        let (failed, count) = (self.failures.len(), self.passed + self.failures.len());
        if count == 0 {
            return Err(Error::config(
                "there is no job there; a job's name ends in .yml, .yaml or .liquid",
            ));
        } else if count > 1 {
            let mut summary = format!("{} of {count} jobs pass\n", self.passed);
            for (plugin, jobs) in &self.missing {
                summary += &format!("  {jobs} lacking {}\n", printable(plugin));
            }
            print(&summary)?;
        }
        match self.failures.into_iter().min_by_key(|kind| *kind == ErrorKind::Temporary) {
            Some(kind) => {
                Err(Error::new(kind, format_args!("{failed} of {count} jobs would fail")))
            }
            None => Ok(()),
        }
    }
}
