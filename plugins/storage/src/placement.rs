//! What becomes of the files that earlier runs left, and so which names a run's files take.

use std::ops::Range;

use bulk_core::{
    Error, PluginTask, Result,
    plugin::{Outline, OutputRequest},
};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Names;

/// What a run does with the files of earlier runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
pub enum IfExists {
    /// Overwrite them, and remove those that are left over.
    Replace,
    /// Keep them, and take names that sort after theirs.
    Append,
    /// Stop the job rather than overwrite one.
    Fail,
}

/// What became of an upload that is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
pub enum OnMissingUpload {
    /// It was published, and a reader has taken the object away: go on with the commit.
    Published,
    /// It was aborted: take back the objects that the commit added, and load again.
    Reload,
}

/// What a store already holds.
pub trait Earlier {
    /// Whether there is a file called `name`.
    fn exists(&self, name: &str) -> Result<bool>;

    /// The paths that start with `stem`, each cut at the first slash after it.
    fn starting_with(&self, stem: &str) -> Result<Vec<String>>;

    /// Whether the run needs the existing file called `name`, as when it reads it.
    fn is_in_use(&self, name: &str) -> bool;
}

/// How a run's files take their names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// Each overwrites the [`Names::name`] of its number.
    Replace {
        /// The numbers of an earlier run's other files, which are removed. Every task reads the
        /// plan, so they are ranges, which stay short however many files there are.
        #[serde(deserialize_with = "ranges")]
        surplus: Vec<Range<usize>>,
    },
    /// Each takes the [`Names::name`] of its number, which must be free.
    Create,
    /// Those that have rows take the next free [`Names::appended`] names.
    Append {
        /// The least number to use.
        first: usize,
    },
}

/// In format 1, a number may stand for the range of itself.
fn ranges<'de, D: Deserializer<'de>>(stored: D) -> Result<Vec<Range<usize>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Numbers {
        One(usize),
        Range(Range<usize>),
    }
    let range = |numbers| match numbers {
        Numbers::One(number) => number..number.saturating_add(1),
        Numbers::Range(range) => range,
    };
    Ok(Vec::deserialize(stored)?.into_iter().map(range).collect())
}

impl Placement {
    /// The name that output `number` is to take.
    pub fn name(&self, names: &Names, number: usize) -> String {
        match self {
            Self::Append { first } => names.appended(first + number),
            Self::Replace { .. } | Self::Create => names.name(number),
        }
    }

    /// The numbers of the files to remove, in order.
    pub fn surplus(&self) -> impl DoubleEndedIterator<Item = usize> {
        let ranges = if let Self::Replace { surplus } = self { &surplus[..] } else { &[] };
        ranges.iter().cloned().flatten()
    }
}

impl Names {
    /// Decides how the outputs of `request` take their names, or why they cannot.
    pub fn place(
        &self,
        if_exists: Option<IfExists>,
        request: &OutputRequest<'_>,
        earlier: &dyn Earlier,
    ) -> Result<Placement> {
        let outputs = request.outputs;
        if self.exact && outputs > 0 {
            self.check_exact(outputs, earlier)?;
        }
        if outputs > 1 && !self.sequence.varies() {
            return Err(Error::config(format_args!(
                "{outputs} outputs would all be written to {}; \
                 put the task number in `sequence_format`, as in %03d.",
                self.name(0)
            )));
        }
        match if_exists {
            _ if outputs == 0 => Ok(Placement::Create),
            Some(IfExists::Append) => Ok(Placement::Append { first: self.next(outputs, earlier)? }),
            Some(IfExists::Fail) => self.create(0..outputs, earlier),
            None if self.exact => self.create(0..outputs, earlier),
            None if request.continues => {
                let numbers =
                    (0..outputs).chain(self.surplus(outputs, earlier)?.into_iter().flatten());
                self.create(numbers, earlier).map_err(|error| {
                    error.note("This run is incremental, so it does not bring those rows again.")
                })
            }
            Some(IfExists::Replace) | None => {
                Ok(Placement::Replace { surplus: self.surplus(outputs, earlier)? })
            }
        }
    }

    /// Says what `placement` does with so many `outputs`, for `bulk check`.
    pub fn outline(
        &self,
        placement: &Placement,
        outputs: usize,
        earlier: &dyn Earlier,
    ) -> Result<Outline> {
        let (mut created, mut replaced) = (Vec::new(), Vec::new());
        for name in (0..outputs).map(|number| placement.name(self, number)) {
            match placement {
                Placement::Replace { .. } if earlier.exists(&name)? => replaced.push(name),
                _ => created.push(name),
            }
        }
        let removed = placement.surplus().map(|number| self.name(number)).collect();
        let fates = [("create", created), ("replace", replaced), ("remove", removed)];
        let fates = fates.into_iter().filter(|(_, names)| !names.is_empty());
        Ok(Outline::of(
            fates.map(|(verb, it)| format!("{verb} {}", Outline::some_of(it.into_iter()))),
        ))
    }

    /// The error for a name that [`Placement::Create`] finds taken.
    pub fn taken(name: &str) -> Error {
        Error::config(format_args!(
            "{name} already exists; set `out.if_exists` to `append` to keep its rows, or to \
             `replace` to drop them"
        ))
    }

    /// The first of `count` numbers whose [`appended`](Self::appended) names are free, and sort
    /// after those of the earlier files.
    pub fn next(&self, count: usize, earlier: &dyn Earlier) -> Result<usize> {
        let stem = self.stem();
        let paths = earlier.starting_with(&stem)?;
        let numbered = paths.iter().filter_map(|path| Some((self.number_of(path, &stem)?, path)));
        let (numbers, paths): (Vec<_>, Vec<_>) = numbered.unzip();
        let first = numbers.into_iter().max().map_or(0, |last| last + 1);
        let mut last = paths.into_iter().max().cloned().unwrap_or_default();
        for name in (first..first + count).map(|number| self.appended(number)) {
            if name <= last {
                return Err(Error::config(format_args!(
                    "`if_exists: append` needs a name that sorts after {last}; \
                     put the task number in `sequence_format`, as in %03d."
                )));
            }
            last = name;
        }
        Ok(first)
    }

    /// Fails if the run reads a file that this output has written, whose rows it would append again.
    pub fn check_unread(&self, earlier: &dyn Earlier) -> Result<()> {
        let stem = self.stem();
        let is_read =
            |path: &String| self.number_of(path, &stem).is_some() && earlier.is_in_use(path);
        earlier.starting_with(&stem)?.into_iter().filter(is_read).min().map_or(Ok(()), |name| {
            Err(Error::config(format_args!(
                "{name} is this job's own output, and reading it would append its rows again; \
                 write to another folder, or leave it out with `in.path_match_pattern`"
            )))
        })
    }

    fn check_exact(&self, outputs: usize, earlier: &dyn Earlier) -> Result<()> {
        let name = self.name(0);
        if outputs > 1 {
            return Err(Error::config(format_args!(
                "{outputs} outputs would all be written to {name}; use `path_prefix` for `path`"
            )));
        }
        if earlier.is_in_use(&name) {
            return Err(Error::config(format_args!(
                "{name} is one of the files that are read; write to another name"
            )));
        }
        Ok(())
    }

    /// [`Placement::Create`], if none of `numbers` has a file.
    fn create(
        &self,
        numbers: impl Iterator<Item = usize>,
        earlier: &dyn Earlier,
    ) -> Result<Placement> {
        for name in numbers.map(|number| self.name(number)) {
            if earlier.exists(&name)? {
                return Err(Self::taken(&name));
            }
        }
        Ok(Placement::Create)
    }

    /// The numbers after `outputs` that have a file, up to the first that has none.
    fn surplus(&self, outputs: usize, earlier: &dyn Earlier) -> Result<Vec<Range<usize>>> {
        let mut surplus: Vec<Range<usize>> = Vec::new();
        for number in (outputs..).take_while(|_| self.sequence.varies() && !self.exact) {
            let name = self.name(number);
            if !earlier.exists(&name)? {
                break;
            }
            match surplus.last_mut() {
                _ if earlier.is_in_use(&name) => {}
                Some(last) if last.end == number => last.end += 1,
                _ => surplus.push(number..number + 1),
            }
        }
        Ok(surplus)
    }
}

#[cfg(test)]
mod tests;
