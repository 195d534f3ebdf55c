//! The arguments that name a job.

use std::path::{Path, PathBuf};

use bulk_core::{JobFile, Result};
use clap::Args;

use crate::{Context, arguments::Assignment};

#[derive(Args)]
pub struct JobArguments {
    /// The job file: YAML, or a Liquid template if its name ends in .liquid
    pub job: PathBuf,
    /// Override an option of the job, as in --set out.table=orders
    #[arg(long, value_name = "OPTION=VALUE")]
    set: Vec<Assignment>,
}

impl JobArguments {
    pub fn path(&self) -> &Path {
        &self.job
    }

    /// The job, with `--set` over it and `-X` under it.
    pub fn read(&self, context: &Context) -> Result<JobFile> {
        let mut job = JobFile::read(&self.job)?;
        for Assignment { key, value } in &self.set {
            job.set(key, value)?;
        }
        // The first default for a key holds, and the last flag should.
        for Assignment { key, value } in context.properties.iter().rev() {
            job.set_default(key, value);
        }
        Ok(job)
    }
}
