//! The names of an output's files, and what becomes of the files that earlier runs left.

use bulk_core::{
    Error, PluginTask, Result,
    config::FromText,
    plugin::{Outline, OutputRequest},
};
use serde::{Deserialize, Serialize};

use crate::{SequenceFormat, sequence::Overflow, split_path};

/// What sets apart the files that are appended beside an exact one.
const PART: &str = "_part%03d";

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
        /// The numbers of an earlier run's other files, which are removed.
        surplus: Vec<usize>,
    },
    /// Each takes the [`Names::name`] of its number, which must be free.
    Create,
    /// Those that have rows take the next free [`Names::appended`] names.
    Append {
        /// The least number to use.
        first: usize,
    },
}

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
                let numbers = (0..outputs).chain(self.surplus(outputs, earlier)?);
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
        let (mut created, mut replaced, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        match placement {
            Placement::Create => created.extend((0..outputs).map(|number| self.name(number))),
            Placement::Append { first } => {
                created.extend((0..outputs).map(|number| self.appended(first + number)));
            }
            Placement::Replace { surplus } => {
                for name in (0..outputs).map(|number| self.name(number)) {
                    if earlier.exists(&name)? { replaced.push(name) } else { created.push(name) }
                }
                removed.extend(surplus.iter().map(|&number| self.name(number)));
            }
        }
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

    /// The number of the file that is, or is in, `path`.
    fn number_of(&self, path: &str, stem: &str) -> Option<usize> {
        let is_at = |name: String| {
            name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let mut numbers = self.sequence.leading_numbers(path.strip_prefix(stem)?).chain([0]);
        numbers.find(|&number| is_at(self.name(number)) || is_at(self.appended(number)))
    }

    /// The numbers after `outputs` that have a file, up to the first that has none.
    fn surplus(&self, outputs: usize, earlier: &dyn Earlier) -> Result<Vec<usize>> {
        let mut surplus = Vec::new();
        for number in (outputs..).take_while(|_| self.sequence.varies() && !self.exact) {
            let name = self.name(number);
            if !earlier.exists(&name)? {
                break;
            }
            surplus.extend((!earlier.is_in_use(&name)).then_some(number));
        }
        Ok(surplus)
    }

    fn format(&self, number: usize, overflow: Overflow) -> String {
        if self.exact && number == 0 {
            return format!("{}{}", self.prefix, self.extension);
        }
        format!("{}{}{}", self.prefix, self.sequence.format(number, overflow), self.extension)
    }
}

#[cfg(test)]
mod tests {
    use bulk_core::Schema;

    use super::*;

    /// Files, of which those that end in `!` are read by the run.
    struct Files<'a>(&'a [&'a str]);

    impl Earlier for Files<'_> {
        fn exists(&self, name: &str) -> Result<bool> {
            Ok(self.0.contains(&name) || self.is_in_use(name))
        }

        fn starting_with(&self, _stem: &str) -> Result<Vec<String>> {
            Ok(self.0.iter().map(|name| name.to_string()).collect())
        }

        fn is_in_use(&self, name: &str) -> bool {
            self.0.contains(&format!("{name}!").as_str())
        }
    }

    fn place(sequence: &str, if_exists: Option<IfExists>, files: &[&str]) -> Result<Placement> {
        let sequence = SequenceFormat::from_text(sequence).unwrap();
        place_names(&Names::new(None, Some("r"), &sequence, Some(".csv"))?, if_exists, files)
    }

    fn place_names(
        names: &Names,
        if_exists: Option<IfExists>,
        files: &[&str],
    ) -> Result<Placement> {
        let schema = &Schema::default();
        let request = OutputRequest {
            schema,
            outputs: 1,
            continues: true,
            sources: &[],
            reading: Default::default(),
        };
        names.place(if_exists, &request, &Files(files))
    }

    #[test]
    fn surplus_ends_at_the_first_gap_and_spares_what_is_read() {
        let files = ["r0.csv", "r1.csv", "r2.csv!", "r3.csv", "r5.csv"];
        let placement = place("%d", Some(IfExists::Replace), &files);
        assert_eq!(placement, Ok(Placement::Replace { surplus: vec![1, 3] }));
    }

    #[test]
    fn an_incremental_run_neither_overwrites_nor_removes_unasked() {
        assert!(place("%d", None, &["r0.csv"]).unwrap_err().message().contains("if_exists"));
        assert!(place("%d", None, &["r1.csv"]).unwrap_err().message().contains("r1.csv"));
        assert_eq!(place("%d", None, &["r2.csv"]), Ok(Placement::Create));
    }

    #[test]
    fn append_continues_after_the_greatest_number() {
        for (sequence, files, first) in [
            ("%03d", &["r000.csv", "r017.csv", "r900.tsv", "r_notes.csv"][..], 18),
            ("%03d", &["r999.csv", "r1000.csv"], 1001),
            ("%03d", &["r999.csv", "rx1000.csv", "rx1001.csv"], 1002),
            ("%03d%02d", &["r00400.csv"], 5),
            ("%02x/part", &["r0f"], 16),
            ("", &["r.csv.bak"], 0),
        ] {
            let placement = place(sequence, Some(IfExists::Append), files);
            assert_eq!(placement, Ok(Placement::Append { first }), "{files:?}");
        }
    }

    #[test]
    fn an_exact_file_is_overwritten_only_on_request_and_never_while_it_is_read() {
        let (names, replace) = (&Names::exact("r.csv").unwrap(), Some(IfExists::Replace));
        assert_eq!(place_names(names, None, &["r_part001.csv"]), Ok(Placement::Create));
        assert!(place_names(names, None, &["r.csv"]).unwrap_err().message().contains("if_exists"));
        let placement = place_names(names, replace, &["r.csv", "r_part001.csv"]);
        assert_eq!(placement, Ok(Placement::Replace { surplus: Vec::new() }));
        assert!(place_names(names, replace, &["r.csv!"]).unwrap_err().message().contains("read"));
    }

    #[test]
    fn appending_goes_on_beside_an_exact_file() {
        for (path, second) in [
            ("d.1/r.csv.gz", "d.1/r_part001.csv.gz"),
            ("r.2024.csv", "r.2024_part001.csv"),
            ("d.x/r", "d.x/r_part001"),
        ] {
            let names = Names::exact(path).unwrap();
            assert_eq!((names.appended(0), names.appended(1)), (path.into(), second.into()));
            for (files, first) in [(&[][..], 0), (&[path], 1), (&[path, second], 2)] {
                let placement = place_names(&names, Some(IfExists::Append), files);
                assert_eq!(placement, Ok(Placement::Append { first }), "{files:?}");
            }
        }
    }

    #[test]
    fn append_is_refused_when_no_name_sorts_later() {
        for (sequence, file) in [("", "r.csv"), ("%-3d", "r9  .csv")] {
            let error = place(sequence, Some(IfExists::Append), &[file]).unwrap_err();
            assert!(error.message().contains("sequence_format"), "{error}");
        }
    }
}
