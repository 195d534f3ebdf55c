//! From the names that a job gives to the columns that they mean.

use bulk_core::{
    Error, PluginTask, Result, Schema, Type,
    config::{Spanned, did_you_mean},
    json::JsonPath,
};

/// What a filter does with a name that no column has.
#[derive(Clone, Copy, Default, PluginTask)]
pub struct Unmatched {
    /// Passes over a name that no column has. Otherwise it is an error, so that a misspelled name
    /// cannot let a column through untouched.
    #[task(default)]
    accept_unmatched_columns: bool,
}

impl Unmatched {
    /// The position of every column called `name`.
    pub fn columns(self, schema: &Schema, name: &Spanned<String>) -> Result<Vec<usize>> {
        self.called(schema, name, name)
    }

    /// The columns that `name` means, and the path into them if it is a JSONPath.
    pub fn target(self, schema: &Schema, name: &Spanned<String>) -> Result<Target> {
        let Some((column, path)) = split_path(schema, name)? else {
            return Ok(Target { columns: self.columns(schema, name)?, path: None });
        };
        let columns = self.called(schema, &column, name)?;
        match columns.iter().map(|&at| schema[at].ty).find(|&ty| ty != Type::Json) {
            Some(ty) => Err(name.error(format_args!(
                "a path leads into a json column, but {column:?} is a {ty}; cast it to json first"
            ))),
            None => Ok(Target { columns, path: Some(path) }),
        }
    }

    fn called(self, schema: &Schema, name: &str, at: &Spanned<String>) -> Result<Vec<usize>> {
        let found: Vec<usize> = (0..schema.len()).filter(|&at| schema[at].name == name).collect();
        if found.is_empty() && !self.accept_unmatched_columns {
            return Err(at.error(no_such_column(schema, name)));
        }
        Ok(found)
    }
}

/// Columns, or places inside json columns.
pub struct Target {
    pub columns: Vec<usize>,
    pub path: Option<JsonPath>,
}

/// The position of the first column called `name`.
pub fn column(schema: &Schema, name: &Spanned<String>) -> Result<usize> {
    schema.position(name).ok_or_else(|| name.error(no_such_column(schema, name)))
}

/// Whether `name` is a JSONPath such as `$.doc.key`, and not the name of a column.
pub fn is_path(schema: &Schema, name: &str) -> bool {
    (name.starts_with("$.") || name.starts_with("$[")) && schema.position(name).is_none()
}

/// The column that a JSONPath starts at, and the rest of the path.
pub fn split_path(schema: &Schema, name: &Spanned<String>) -> Result<Option<(String, JsonPath)>> {
    if !is_path(schema, name) {
        return Ok(None);
    }
    let path: JsonPath = name.parse().map_err(|message| name.error(message))?;
    match path.split_member() {
        Some((column, rest)) if !rest.steps().is_empty() => Ok(Some((column.to_owned(), rest))),
        _ => Err(name.error("a path names a json column and a place in it, as in `$.doc.key`")),
    }
}

pub fn no_such_column(schema: &Schema, name: &str) -> String {
    /// A longer list would bury the message.
    const LISTED: usize = 12;
    let names = || schema.iter().map(|column| column.name.as_str());
    let mut hint = did_you_mean(name, names());
    if hint.is_empty() && schema.len() <= LISTED {
        hint = format!("; the columns are {:?}", names().collect::<Vec<_>>());
    }
    format!("there is no column {name:?}{hint}")
}

/// Shows the job's line for `name` with an error about its entry.
pub fn at(name: &Spanned<String>) -> impl Fn(Error) -> Error {
    |error| name.error(error.message())
}
