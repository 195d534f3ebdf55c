//! The job that the flags stand for.

use bulk_core::{JobFile, Registry, Result, Seed, config::Node};
use clap::error::ErrorKind;
use serde_json::{Value, json};

use super::{CopyCommand, Mode, place::Place};
use crate::{Context, arguments::Assignment};

/// What messages call the job.
const NAME: &str = "command line";

impl CopyCommand {
    pub(super) fn seed(&self, context: &Context) -> Result<Seed> {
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
