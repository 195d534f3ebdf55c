//! `bulk copy`, which makes a job of two paths or URLs and then runs it as any other.

mod place;

use std::path::{Path, PathBuf};

use bulk_core::{
    Error, JobFile, Registry, Result, Seed,
    config::{Node, Portable},
    durable,
};
use clap::{Args, ValueEnum, error::ErrorKind};
use serde_json::{Value, json};

use self::place::Place;
use super::{print, run::RunOptions};
use crate::{Context, arguments::Assignment, job::Overrides};

/// What messages call the job.
const NAME: &str = "command line";

/// The words of messages that are meant for a job file, and the same for this command.
const FLAGS: [(&str, &str); 9] = [
    (
        "use `insert` or `merge`, or set `if_exists: replace`",
        "use `--mode append` or `merge`, or add `--set out.if_exists=replace`",
    ),
    ("with `out.table`", "with `--set out.table=NAME`"),
    ("`out.if_exists`", "`--mode`"),
    ("`merge_keys`", "`--key`"),
    ("`in` matches no file, so there is nothing to guess from", "the source matches no file"),
    ("make `in` match", "make the source match"),
    ("set `parser.type`", "name the format with `--from`"),
    (" in the seed", " (as `--set in.parser.OPTION=VALUE`)"),
    ("; give the column ", "; with `--column 'NAME={...}'`, give the column "),
];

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
    /// Write the job to this file, or - for standard output, instead of running it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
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
            return self
                .seed(context)
                .and_then(|seed| save(&seed, path, context))
                .map_err(reworded);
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

    fn seed(&self, context: &Context) -> Result<Seed> {
        let mut job = JobFile::from_tree(Node::from_json(NAME, &self.tree(&context.registry)?))?;
        self.overrides.apply(&mut job, context)?;
        self.running.apply(&mut job)?;
        let column = |Assignment { key, value }: &Assignment| {
            let entry = match value.starts_with('{') {
                true => Node::parse("--column", value)?,
                false => Node::from_json("--column", &json!({"type": value})),
            };
            Ok((key.clone(), entry))
        };
        Ok(Seed { job, columns: self.column.iter().map(column).collect::<Result<_>>()? })
    }

    fn tree(&self, registry: &Registry) -> Result<Value> {
        let mut source = Place::source(&self.source, self.from.as_deref(), registry)?;
        let mut target = Place::target(&self.target, self.to.as_deref(), registry)?;
        if let Some(mistake) = self.mistake(&source, &target) {
            clap::Error::raw(ErrorKind::ArgumentConflict, format!("{mistake}\n")).exit();
        }
        if target.is_database() {
            let table = if self.is_many() { Some("{table}") } else { self.target_table(&source) };
            let mode = match self.mode {
                None | Some(Mode::Append) => "insert",
                Some(Mode::Replace) => "replace",
                Some(Mode::Merge) => "merge",
            };
            target.options.extend([("table".into(), json!(table)), ("mode".into(), json!(mode))]);
            if !self.key.is_empty() {
                target.options.insert("merge_keys".into(), json!(self.key));
            }
        } else if let Some(mode) = self.mode {
            let if_exists = if mode == Mode::Append { "append" } else { "replace" };
            target.options.insert("if_exists".into(), if_exists.into());
        }
        if source.is_database() {
            let (option, value) = match &self.query {
                Some(query) => ("query", json!(query)),
                // A table that is one of `tables` gives its key to the one that is made for it.
                None if self.is_many() || target.is_database() => ("tables", json!(self.tables())),
                None => ("table", json!(self.table[0])),
            };
            source.options.insert(option.into(), value);
            if !self.incremental.is_empty() {
                source.options.insert("incremental".into(), true.into());
                source.options.insert("incremental_columns".into(), json!(self.incremental));
            }
        }
        let mut tree = json!({"in": source.options, "out": target.options});
        if self.strings {
            tree["exec"] = json!({"guess_plugins": ["csv_all_strings"]});
        }
        Ok(tree)
    }

    fn is_many(&self) -> bool {
        let is_pattern = |name: &String| name.contains(['*', '?']) || name.starts_with('!');
        self.table.len() > 1 || self.table.iter().any(is_pattern) || self.target.contains("{table}")
    }

    /// The entries of `tables`. Exclusions alone leave all the others in.
    fn tables(&self) -> Vec<&str> {
        let all = self.table.iter().all(|name| name.starts_with('!')).then_some("*");
        all.into_iter().chain(self.table.iter().map(String::as_str)).collect()
    }

    /// The one table to load, which a file may give its name to.
    fn target_table<'a>(&'a self, source: &'a Place) -> Option<&'a str> {
        self.table.first().map(String::as_str).or(source.stem().filter(|_| !source.is_database()))
    }

    /// The first flag that is missing, or that these places have no use for.
    fn mistake(&self, source: &Place, target: &Place) -> Option<&'static str> {
        let (reads_table, loads_table) = (source.is_database(), target.is_database());
        let (has_table, has_query) = (!self.table.is_empty(), self.query.is_some());
        let (merges, follows) = (self.mode == Some(Mode::Merge), !self.incremental.is_empty());
        let forgets = self.running.config_diff.is_none() && self.save.is_none();
        let mistakes = [
            (has_query && !reads_table, "--query needs a database as the source"),
            (
                reads_table && !has_table && !has_query,
                "say what to read: --table NAME, --table '*' or --query SQL",
            ),
            (
                self.target.contains("{table}") && (has_query || !reads_table),
                "{table} stands for a table that is read; write the name itself",
            ),
            (
                self.is_many() && (has_query || !reads_table),
                "the rows go into one table; give --table one name",
            ),
            (
                self.is_many() && !loads_table && !self.target.contains("{table}"),
                "each table needs a file of its own; name the target as in 'out/{table}.parquet'",
            ),
            (
                has_table && !loads_table && (has_query || !reads_table),
                "no table is read or loaded; remove --table",
            ),
            (
                loads_table && self.target_table(source).is_none(),
                "name the table to load with --table",
            ),
            (merges && !loads_table, "--mode merge needs a database as the target"),
            (!self.key.is_empty() && !merges, "--key needs --mode merge"),
            (
                follows && !reads_table,
                "--incremental needs a database as the source; with files, -c alone loads each once",
            ),
            (
                follows && has_query,
                "--incremental needs --table; add a condition with --set in.where=SQL",
            ),
            (
                follows && forgets,
                "--incremental needs -c FILE, which keeps the cursor between runs",
            ),
            (self.strings && reads_table, "--strings needs files as the source"),
        ];
        mistakes.into_iter().find_map(|(is_made, mistake)| is_made.then_some(mistake))
    }
}

fn save(seed: &Seed, path: &Path, context: &Context) -> Result<()> {
    let guess = seed.guess(&context.registry)?;
    guess.doubts.iter().for_each(|doubt| warn(doubt));
    super::check::validate(&guess.job, &context.registry)?;
    let Portable { text, variables } = Portable::new(guess.job.root());
    if path == Path::new("-") {
        print(&text)?;
    } else {
        durable::replace(path, text.as_bytes())
            .map_err(|why| Error::io(format_args!("cannot write {}", path.display()), why))?;
        tracing::info!("Wrote {0}; run it with `bulk run {0}`", path.display());
    }
    for (variable, meaning) in variables {
        tracing::info!("To run it, set {variable} to {meaning}");
    }
    Ok(())
}

fn in_flags(message: &str) -> String {
    FLAGS.iter().fold(message.to_owned(), |message, (option, flag)| message.replace(option, flag))
}

fn warn(doubt: &str) {
    tracing::warn!("{}", in_flags(doubt));
}

fn reworded(error: Error) -> Error {
    let mut message = in_flags(error.message());
    if message.contains("The type was guessed") {
        message += " Give it with `--column NAME=TYPE`, or use `--strings`.";
    }
    error.with_message(message)
}
