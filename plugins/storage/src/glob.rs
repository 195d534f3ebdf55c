//! Globs, as steps through folders.

use bulk_core::{Error, Result, durable::STAGING_PREFIX};
use glob::{MatchOptions, Pattern};

use crate::split_path;

/// Which names to take in a folder.
#[derive(Clone, Debug)]
pub enum Step {
    /// Those that start so, and everything below them.
    Prefix(String),
    /// Those that match a part of a glob.
    Glob(Pattern),
    /// Folders at any depth: `**`.
    Folders,
}

static EVERYTHING: [Step; 1] = [Step::Prefix(String::new())];

impl Step {
    /// The folder above the first wildcard of `path` and the steps from there, if it has one.
    pub fn of_glob(path: &str) -> Result<Option<(&str, Vec<Self>)>> {
        let Some(wildcard) = path.find(['*', '?', '[']) else { return Ok(None) };
        let folder = split_path(&path[..wildcard]).0;
        let mut parts: Vec<&str> = path[folder.len()..].split('/').collect();
        parts.dedup_by(|a, b| (*a, *b) == ("**", "**"));
        if parts.last() == Some(&"**") {
            parts.push("*");
        }
        let step = |part| match part {
            "**" => Ok(Self::Folders),
            "" => Ok(Self::Prefix(String::new())),
            _ => Pattern::new(part).map(Self::Glob).map_err(|why| {
                Error::config(format_args!("`path` {path} is no file and no glob: {}", why.msg))
            }),
        };
        Ok(Some((folder, parts.into_iter().map(step).collect::<Result<_>>()?)))
    }

    /// What a walk does in the folder that it has reached with `steps`: each step that applies
    /// there, whether the files that it takes are found, and the steps below the folders.
    pub fn turns(mut steps: &[Self]) -> Vec<(&Self, bool, &[Self])> {
        let mut turns = Vec::new();
        while let [step @ Self::Folders, rest @ ..] = steps {
            turns.push((step, false, steps));
            steps = rest;
        }
        turns.extend(steps.split_first().map(|(step, rest)| match step {
            Self::Glob(_) => (step, rest.is_empty(), rest),
            _ => (step, true, &EVERYTHING[..]),
        }));
        turns
    }

    /// Whether it takes `name`.
    pub fn takes(&self, name: &str) -> bool {
        // As in a shell, so that a glob leaves out the hidden names of uploads under way.
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        match self {
            _ if name.starts_with(STAGING_PREFIX) => false,
            Self::Prefix(start) => name.starts_with(start),
            Self::Glob(pattern) => pattern.matches_with(name, options),
            Self::Folders => !name.starts_with('.'),
        }
    }
}
