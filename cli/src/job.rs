//! The arguments that name a job.

use std::path::{Path, PathBuf};

use bulk_core::{JobFile, Result};
use clap::{
    Args,
    builder::{PathBufValueParser, TypedValueParser},
};

use crate::{Context, arguments::Assignment};

#[derive(Args)]
pub struct JobArguments {
    /// The job file: YAML, or a Liquid template if its name ends in .liquid
    #[arg(value_parser = job_path())]
    pub job: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Args)]
pub struct Overrides {
    /// Override an option of the job, as in --set out.table=orders
    #[arg(long, value_name = "OPTION=VALUE")]
    set: Vec<Assignment>,
}

/// Refuses a URL, which later messages would repeat with its password.
pub fn job_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_string_lossy().contains("://") {
        true => Err("a job is a local file; to load from a URL, use `bulk copy`"),
        false => Ok(path),
    })
}

impl JobArguments {
    pub fn path(&self) -> &Path {
        &self.job
    }

    pub fn read(&self, context: &Context) -> Result<JobFile> {
        let mut job = JobFile::read(&self.job)?;
        self.overrides.apply(&mut job, context)?;
        Ok(job)
    }
}

impl Overrides {
    /// Puts `--set` over a job, and `-X` under it.
    pub fn apply(&self, job: &mut JobFile, context: &Context) -> Result<()> {
        for Assignment { key, value } in &self.set {
            job.set(key, value)?;
        }
        // The first default for a key holds, and the last flag should.
        for Assignment { key, value } in context.properties.iter().rev() {
            job.set_default(key, value);
        }
        Ok(())
    }
}
