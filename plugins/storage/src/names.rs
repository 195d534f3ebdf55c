//! The names of an output's files.

use bulk_core::{Error, Result, config::FromText};
use serde::{Deserialize, Serialize};

use crate::{SequenceFormat, sequence::Overflow, split_path};

/// What sets apart the files that are appended beside an exact one.
const PART: &str = "_part%03d";

/// The names of an output's files: a prefix, a sequence and an extension, with nothing between.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names {
    /// `path_prefix`.
    pub prefix: String,
    /// `sequence_format`.
    pub sequence: SequenceFormat,
    /// `file_ext`.
    pub extension: String,
    /// Whether the job names one file by `path`. That is number 0, which then has no sequence. The
    /// output should say [`one_stream`](bulk_core::plugin::Needs::one_stream).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exact: bool,
}

impl Names {
    /// The names that an output's options give: `path`, or else the other three.
    pub fn new(
        path: Option<&str>,
        path_prefix: Option<&str>,
        sequence_format: &SequenceFormat,
        file_ext: Option<&str>,
    ) -> Result<Self> {
        match (path, path_prefix, file_ext) {
            (Some(path), None, None) => Self::exact(path),
            (None, Some(prefix), Some(extension)) => Ok(Self {
                prefix: prefix.into(),
                sequence: sequence_format.clone(),
                extension: extension.into(),
                exact: false,
            }),
            (Some(_), ..) => {
                Err(Error::config("`path` is the whole name; remove `path_prefix` and `file_ext`"))
            }
            (None, None, _) => Err(Error::config("`path_prefix` or `path` is required")),
            (None, Some(_), None) => Err(Error::config("the option `file_ext` is required")),
        }
    }

    /// The one file at `path`. After `a.csv.gz`, appending goes on with `a_part001.csv.gz`.
    pub fn exact(path: &str) -> Result<Self> {
        let (folder, name) = split_path(path);
        if matches!(name, "" | "." | "..") {
            return Err(Error::config("`path` names a folder; add the name of the file to write"));
        }
        let dots = name.rmatch_indices('.').map(|(dot, _)| dot).take(2);
        let starts_extension =
            |&dot: &usize| dot > 0 && name[dot + 1..].starts_with(char::is_alphabetic);
        let dot = dots.take_while(starts_extension).last().unwrap_or(name.len());
        let (prefix, extension) = path.split_at(folder.len() + dot);
        let sequence = SequenceFormat::from_text(PART).map_err(Error::bug)?;
        Ok(Self { prefix: prefix.into(), sequence, extension: extension.into(), exact: true })
    }

    /// The name of output `number`.
    pub fn name(&self, number: usize) -> String {
        self.format(number, Overflow::Plain)
    }

    /// The name of an appended file, which sorts after those with smaller numbers.
    pub fn appended(&self, number: usize) -> String {
        self.format(number, Overflow::Sorted)
    }

    /// What every name starts with.
    pub fn stem(&self) -> String {
        if self.exact {
            return self.prefix.clone();
        }
        let extension = if self.sequence.varies() { "" } else { &self.extension };
        [&self.prefix, self.sequence.head(), extension].concat()
    }

    /// Whether some output would be called `path`.
    pub fn has(&self, path: &str) -> bool {
        self.number_of(path, &self.stem()).is_some()
    }

    /// The number of the file that is, or is in, `path`.
    pub(crate) fn number_of(&self, path: &str, stem: &str) -> Option<usize> {
        let is_at = |name: String| {
            name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let mut numbers = self.sequence.leading_numbers(path.strip_prefix(stem)?).chain([0]);
        numbers.find(|&number| is_at(self.name(number)) || is_at(self.appended(number)))
    }

    fn format(&self, number: usize, overflow: Overflow) -> String {
        if self.exact && number == 0 {
            return format!("{}{}", self.prefix, self.extension);
        }
        format!("{}{}{}", self.prefix, self.sequence.format(number, overflow), self.extension)
    }
}
