//! One table's job, and what it does to its target.

use std::sync::Arc;

use super::{Lane, Member, rewrite};
use crate::{
    Error, Job, JobFile, Registry, Result,
    config::Node,
    plugin::{Effect, Profile, TargetTable},
};

/// One table of a job that has many.
pub(crate) struct TableJob {
    /// Its name in the source.
    pub(crate) name: String,
    /// Its job, which has `table` in place of `tables`.
    pub(crate) file: JobFile,
    /// The same, loaded with no cursor.
    pub(crate) job: Job,
    /// What the source has besides the rows and the primary key, such as `2 indexes`.
    pub(crate) not_copied: Vec<String>,
    /// The positions of the earlier tables that have to end before it starts.
    pub(super) follows: Vec<usize>,
    /// Whether the job also reads its target, which therefore no other table may empty.
    pub(super) is_in_place: bool,
    /// See [`Member::reloaded`].
    pub(super) reloaded: Vec<String>,
    /// The positions of the earlier tables that empty it.
    pub(crate) emptied_by: Vec<usize>,
}

impl TableJob {
    pub(super) fn load(profile: &Profile, file: JobFile, registry: &Registry) -> Result<Self> {
        let (name, job) = (profile.name.clone(), Job::load(&file, registry)?);
        let generated = job.output.table().map_or(0, |_| profile.generated);
        let parts = [
            (profile.indexes, "index", "indexes"),
            (profile.defaults, "default", "defaults"),
            (profile.parents.len(), "foreign key", "foreign keys"),
            (generated, "generated column", "generated columns"),
        ];
        let not_copied = parts.into_iter().filter(|(count, ..)| *count > 0);
        let not_copied = not_copied
            .map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }))
            .collect();
        let (follows, is_in_place, reloaded, emptied_by) = Default::default();
        Ok(Self { name, file, job, not_copied, follows, is_in_place, reloaded, emptied_by })
    }

    pub(crate) fn member(&self, lane: &Arc<Lane>) -> Arc<Member> {
        Arc::new(Member { reloaded: self.reloaded.clone(), lane: lane.clone() })
    }

    /// What a load does to the rows of earlier ones.
    pub(crate) fn effect(&self) -> Effect {
        let by_default = self.output_option("path").is_none();
        let overwrites = self.output_option("if_exists").map_or(by_default, |it| it == "replace");
        match self.destination() {
            Some(table) => table.effect,
            None if overwrites && !self.job.output.needs().direct => Effect::Replaces,
            None => Effect::Appends,
        }
    }

    /// Fails if the rows of `source` would be added to `target`, and that is the same table.
    pub(super) fn check_not_itself(&self, source: &Profile, target: &Profile) -> Result<()> {
        let is_itself = (&source.home, &source.name) == (&target.home, &target.name)
            && self.output_option("table") == Some(target.name.as_str());
        match is_itself && self.effect() == Effect::Appends {
            true => Err(Error::config(format_args!(
                "the table {:?} would be added to itself, and have each row twice; name another \
                 database, or another table with `out.table`",
                self.name
            ))),
            false => Ok(()),
        }
    }

    /// Fails if its rows would come again with those of `ancestor`, whose target its own inherits
    /// from, or go when that is emptied.
    pub(super) fn check_heir(&self, source: &Profile, ancestor: &Self) -> Result<()> {
        match source.ancestors.contains(&ancestor.name) || ancestor.effect() == Effect::Replaces {
            true => Err(Error::config(format_args!(
                "in the target, {:?} inherits from {:?}, so loading both would repeat or lose its \
                 rows; leave one of them out, with `!` before its name",
                self.name, ancestor.name
            ))),
            false => Ok(()),
        }
    }

    pub(super) fn destination(&self) -> Option<TargetTable> {
        self.job.output.table().map(|target| target.destination())
    }

    pub(super) fn output_option(&self, key: &str) -> Option<&str> {
        self.file.root().get("out")?.get(key).filter(|it| !it.is_null()).and_then(Node::text)
    }

    /// Where its rows go, unless that is a stream or nowhere. Most databases ignore letter case.
    pub(super) fn place(&self) -> Option<(String, String)> {
        if let Some(table) = self.destination() {
            return Some((table.database, table.name.to_lowercase()));
        }
        let path = rewrite::PATHS.iter().find_map(|key| self.output_option(key))?;
        let path = [path, self.output_option("file_ext").unwrap_or_default()].join("\0");
        (!self.job.output.needs().direct).then_some((String::new(), path))
    }
}
