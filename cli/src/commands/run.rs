//! `bulk run`.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use bulk_core::{
    Cancel, JobFile, Progress, Report, Result, Run, durable, journal::Stores, panic::guard,
};
use clap::Args;

use crate::{Context, job::JobArguments, progress, signals::Watch};

/// Run a job as one transaction
#[derive(Args)]
pub struct RunCommand {
    #[command(flatten)]
    job: JobArguments,
    /// Keep finished tasks in this file, so that a rerun does only the rest
    #[arg(short, long, value_name = "FILE")]
    resume_state: Option<PathBuf>,
    /// Write the job for the next run to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    running: RunOptions,
}

/// The options of every command that runs a job.
#[derive(Args)]
pub struct RunOptions {
    /// Start where this file says, and update it together with the output
    #[arg(short, long, value_name = "FILE")]
    pub config_diff: Option<PathBuf>,
    /// Skip up to this many bad rows, or `unlimited`
    #[arg(long, value_name = "COUNT")]
    max_rejects: Option<String>,
    /// Write the skipped rows to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    rejects: Option<String>,
    /// Write the outcome to this file as JSON, on success and on failure
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The job once it is read, which may say how to reach a report's URL.
    #[arg(skip)]
    job: Arc<OnceLock<JobFile>>,
}

impl RunCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        // `-o` may name the job, which is how a job keeps its own cursor.
        for job in [("the job", Some(&*self.job.job)), ("-o", self.output.as_deref())] {
            self.running.check_files(&[job, ("-r", self.resume_state.as_deref())])?;
        }
        self.running.execute(context, |run| {
            let run =
                Run { state: self.resume_state.clone(), next_job: self.output.clone(), ..run };
            let mut job = self.job.read(context)?;
            self.running.apply(&mut job)?;
            Ok(run.run(&job, &context.registry))
        })
    }
}

impl RunOptions {
    /// Gives `attempt` a run that is shown and can be stopped, and reports how it ends.
    pub fn execute(
        &self,
        context: &Context,
        attempt: impl FnOnce(Run) -> Result<Report>,
    ) -> Result<()> {
        let progress = Arc::<Progress>::default();
        let (log, report_path, job) = (context.log.clone(), self.report.clone(), self.job.clone());
        let watch = Watch::start(progress.clone(), move |error| {
            write_report(&Report::failed(error.clone()), report_path.as_deref(), job.get());
            log.failure(&error);
        })?;
        let run = Run {
            diff: self.config_diff.clone(),
            report: self.report.clone(),
            cancel: watch.cancel.clone(),
            progress: progress.clone(),
            ..Run::default()
        };
        let report = progress::show(&progress, &context.log, || guard(|| attempt(run)));
        let report = report.unwrap_or_else(Report::failed);
        watch.finish(report.error.as_ref());
        write_report(&report, self.report.as_deref(), self.job.get());
        progress::log_tables(&report);
        if let Some(error) = report.error {
            return Err(error);
        }
        progress::log_summary(&report);
        Ok(())
    }

    /// Comes before all else, since even a run that fails writes its report.
    pub fn check_files(&self, others: &[(&str, Option<&Path>)]) -> Result<()> {
        let own = [
            ("-c", self.config_diff.as_deref()),
            ("--rejects", self.rejects.as_deref().map(Path::new)),
            ("--report", self.report.as_deref()),
        ];
        durable::check_distinct(&[&own[..1], others, &own[1..]].concat())?;
        self.check_report(None)
    }

    /// A local report is checked before there is a `job`, and one at a URL after.
    fn check_report(&self, job: Option<&JobFile>) -> Result<()> {
        let path =
            self.report.as_deref().filter(|it| durable::scheme(it).is_some() == job.is_some());
        path.map_or(Ok(()), |path| Stores::new(job, &Cancel::default()).check(path))
    }

    /// Sets the options that these flags stand for.
    pub fn apply(&self, job: &mut JobFile) -> Result<()> {
        for (option, value) in [("max_rejects", &self.max_rejects), ("rejects_path", &self.rejects)]
        {
            if let Some(value) = value {
                // Quoted, so that no file name is read as YAML.
                job.set(&format!("exec.{option}"), &serde_json::json!(value).to_string())?;
            }
        }
        self.check_report(Some(self.job.get_or_init(|| job.clone())))
    }
}

/// The exit status tells of the run alone: a failure here must not get a committed job run again.
fn write_report(report: &Report, path: Option<&Path>, job: Option<&JobFile>) {
    if let Some(Err(error)) = path.map(|path| report.write(path, job)) {
        tracing::error!("{error}");
    }
}
