//! `bulk copy`, which makes a job of two paths or URLs and then runs it as any other.

mod job;
mod place;
mod wording;

use std::path::{Path, PathBuf};

use bulk_core::{Result, Stage, config::Portable};
use clap::{Args, ValueEnum};

use self::wording::{reworded, warn};
use super::{check, create, print, run::RunOptions};
use crate::{Context, arguments::Assignment, job::Overrides};

/// Copy files or tables from one place to another, with no job file
#[derive(Args)]
pub struct CopyCommand {
    /// A file, a glob, a URL, or - for standard input
    source: String,
    /// A file, a URL, or - for standard output
    target: String,
    /// The table to read, to load, or both. Repeat it, or use * and !, for many
    #[arg(short, long, value_name = "NAME")]
    table: Vec<String>,
    /// Read the result of this query
    #[arg(short, long, value_name = "SQL")]
    query: Option<String>,
    /// What to do if the target exists [default: append to a table, refuse a file]
    #[arg(short, long, value_enum)]
    mode: Option<Mode>,
    /// The columns to merge on [default: the table's primary key]
    #[arg(short, long, value_name = "COLUMNS", value_delimiter = ',')]
    key: Vec<String>,
    /// With -c, read only the rows where these columns have grown since the last run
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    incremental: Vec<String>,
    /// The source's format, such as csv or jsonl [default: guessed]
    #[arg(long, value_name = "FORMAT")]
    from: Option<String>,
    /// The target's format, such as parquet or csv.gz [default: by its name; csv for -]
    #[arg(long, value_name = "FORMAT")]
    to: Option<String>,
    /// Give a column its type, as in zip=string or 'day={type: date, format: "%d/%m/%Y"}'
    #[arg(long, value_name = "NAME=TYPE")]
    column: Vec<Assignment>,
    /// Guess no types: read every column as a string
    #[arg(long)]
    strings: bool,
    /// Write the job to this new file, or - for standard output, instead of running it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// With --save, do not ask the target table which of its columns are text
    #[arg(long, requires = "save")]
    offline: bool,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    running: RunOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Add the rows to a table, or write a further file beside the one named
    #[value(alias = "insert")]
    Append,
    /// Replace the table's rows, or overwrite the file
    Replace,
    /// Update the rows whose key is in the table, and add the rest
    Merge,
}

impl CopyCommand {
    pub fn execute(self, context: &Context) -> Result<()> {
        let saved = ("--save", self.save.as_deref().filter(|path| *path != Path::new("-")));
        for (name, place) in [("the source", &self.source), ("the target", &self.target)] {
            self.running.check_files(&[(name, Some(Path::new(place))), saved])?;
        }
        if let Some(path) = &self.save {
            return self.save(path, context).map_err(reworded);
        }
        self.running.execute(context, |run| {
            let seed = self.seed(context)?;
            let mut report = seed.run(&run, &context.registry, warn);
            let tables = report.tables.iter_mut().map(|table| &mut table.report.error);
            for error in tables.chain([&mut report.error]) {
                *error = error.take().map(reworded);
            }
            Ok(report)
        })
    }

    fn save(&self, path: &Path, context: &Context) -> Result<()> {
        let seed = self.seed(context)?;
        // A password that cannot be kept out of the job is refused before it is sent anywhere.
        Portable::new(seed.job.root())?;
        let guess = seed.guess(&context.registry, self.offline || self.strings);
        let guess = guess.map_err(|error| match error.stage() {
            Some(Stage::OutputBegin) => error.note(
                "Columns that the table holds as text get no type, so that they keep their \
                 spelling. To save the job without a look at it, add --offline.",
            ),
            _ => error,
        })?;
        guess.doubts.iter().for_each(|doubt| warn(doubt));
        check::validate(&guess.job, &context.registry)?;
        let Portable { text, variables } = Portable::new(guess.job.root())?;
        if path == Path::new("-") {
            print(&text)?;
        } else {
            create(path, text.as_bytes())?;
            tracing::info!("Wrote {0}; run it with `bulk run {0}`", path.display());
        }
        for (variable, meaning) in variables {
            tracing::info!("To run it, set {variable} to {meaning}");
        }
        Ok(())
    }
}
