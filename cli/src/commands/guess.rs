//! `bulk guess`.

use std::path::PathBuf;

use bulk_core::{Guess, Result, Session, config};
use clap::Args;

use super::print;
use crate::{Context, job::JobArguments};

/// Complete a job's decoders, parser and columns from a look at its files
#[derive(Args)]
pub struct GuessCommand {
    #[command(flatten)]
    seed: JobArguments,
    /// Write the job to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Set exec.guess_plugins; csv_all_strings makes every column a string
    #[arg(short, long, value_name = "NAMES", value_delimiter = ',')]
    guess: Vec<String>,
}

impl GuessCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let mut seed = self.seed.read(context)?;
        if !self.guess.is_empty() {
            seed.set("exec.guess_plugins", &serde_json::json!(self.guess).to_string())?;
        }
        let guess = Guess::new(&seed, &context.registry, &Session::default())?;
        guess.doubts.iter().for_each(|doubt| tracing::warn!("{doubt}"));
        let Some(path) = self.output else {
            let text = guess.text(self.seed.path(), None)?;
            let shown = config::masked(&text);
            if shown != text {
                tracing::warn!("secrets are shown as ***; use -o to write a job that has them");
            }
            return print(&shown);
        };
        guess.save(self.seed.path(), &path)?;
        tracing::info!("Wrote {0}; see its rows with `bulk preview {0}`", path.display());
        Ok(())
    }
}
