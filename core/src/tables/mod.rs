//! Many tables in one job.
//!
//! A job whose input has `tables` stands for an ordinary job for each table. [`Tables::expand`]
//! makes those, parents first, and [`Run`](crate::Run) takes each through a transaction of its own.
//! They share a journal, a config diff of [`Cursors`], and the connections of their lane.

mod cursors;
mod lanes;
mod member;
mod order;
mod rewrite;
mod selection;

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

pub use cursors::Cursors;
pub(crate) use lanes::side_by_side;
pub(crate) use member::Lane;
pub use member::Member;
pub use selection::Selection;

use crate::{
    Error, Job, JobFile, JobInput, Registry, Result, Session,
    config::Node,
    exec::ExecOptions,
    plugin::{Effect, ExecutorPlugin, InputPlugin, Profile, TableSource, TargetTable},
};

/// A job that has `tables`.
pub struct Tables<'a> {
    pub(crate) file: &'a JobFile,
    registry: &'a Registry,
    input: Arc<dyn InputPlugin>,
    pub(crate) executor: Arc<dyn ExecutorPlugin>,
    pub(crate) exec: ExecOptions,
    warnings: Vec<String>,
}

/// One table of such a job.
pub struct TableJob {
    /// Its name in the source.
    pub name: String,
    /// Its job, which has `table` in place of `tables`.
    pub file: JobFile,
    /// The same, loaded with no cursor.
    pub job: Job,
    /// What the source has besides the rows and the primary key, such as `2 indexes`.
    pub not_copied: Vec<String>,
    /// The positions of the earlier tables that have to end before it starts.
    follows: Vec<usize>,
    /// Whether the job also reads its target, which therefore no other table may empty.
    is_in_place: bool,
    /// See [`Member::reloaded`].
    reloaded: Vec<String>,
    /// The positions of the earlier tables that empty it.
    pub(crate) emptied_by: Vec<usize>,
}

impl<'a> Tables<'a> {
    /// `None` if `file` is an ordinary job. It touches nothing outside the file.
    pub fn load(file: &'a JobFile, registry: &'a Registry) -> Result<Option<Self>> {
        if file.root().get("in").and_then(|input| input.get("tables")).is_none() {
            return Ok(None);
        }
        let JobInput { input, executor, exec, warnings, .. } = JobInput::load(file, registry)?;
        Ok(input.tables().is_some().then(|| Self {
            file,
            registry,
            input,
            executor,
            exec,
            warnings,
        }))
    }

    /// The job that a table called `name` would have. It touches nothing outside the file.
    pub fn job(&self, name: &str) -> Result<JobFile> {
        rewrite::job_of(self.file, self.source()?.0, name)
    }

    /// Each table and its job, in the order of the names. It reads the source's
    /// catalogue, and neither loads nor needs `out`.
    pub fn list(&self, session: &Session) -> Result<Vec<(Profile, JobFile)>> {
        let (selection, source) = self.source()?;
        let profiles = self.retried(session, || source.list(session))?;
        let by_name: HashMap<_, _> = profiles.iter().map(|it| (it.name.as_str(), it)).collect();
        let listed: BTreeSet<_> = by_name.keys().copied().collect();
        let selection = selection.spelled_as(&listed);
        let table = |name: &str| {
            let unlisted = || Profile { name: name.into(), ..Profile::default() };
            let profile = by_name.get(name).map_or_else(unlisted, |&it| it.clone());
            Ok((profile, rewrite::job_of(self.file, &selection, name)?))
        };
        match selection.pick(&listed) {
            names if names.is_empty() => Err(selection.node.error(format_args!(
                "this selects none of the {} tables that are there",
                listed.len()
            ))),
            names => names.into_iter().map(table).collect(),
        }
    }

    /// The job of each table, parents before children. It reads the catalogues of the source and the
    /// target, changes nothing, and logs each of the jobs' warnings once.
    pub fn expand(&self, session: &Session) -> Result<Vec<TableJob>> {
        let (mut tables, mut profiles) = (Vec::new(), Vec::new());
        for (profile, file) in self.list(session)? {
            tables.push(TableJob::load(&profile, file, self.registry)?);
            profiles.push(profile);
        }
        let (own, mut seen) = (tables.iter().flat_map(|it| &it.job.warnings), HashSet::new());
        for warning in self.warnings.iter().chain(own).filter(|&it| seen.insert(it)) {
            tracing::warn!("{warning}");
        }
        let places = places(&tables)?;
        let in_target = self.look_at_targets(session, &mut tables, &profiles, &places)?;
        // Only the target's keys are enforced. The source's could close a cycle that it has not.
        let is_enforced = in_target.iter().any(|parents| !parents.is_empty());
        let mut parents = if is_enforced { in_target.clone() } else { parents_among(&profiles) };
        for shared in places.values() {
            shared.windows(2).for_each(|pair| parents[pair[1]].push(pair[0]));
        }
        Ok(arranged(tables, &parents, &in_target))
    }

    /// A table that an earlier run had and this one has not.
    pub(crate) fn departed(&self, name: &str) -> Result<TableJob> {
        let profile = Profile { name: name.into(), ..Profile::default() };
        TableJob::load(&profile, self.job(name)?, self.registry)
    }

    /// How many of `tables` may run at once.
    pub(crate) fn most_at_once(&self, tables: &[TableJob]) -> Result<usize> {
        let each = tables.iter().map(|table| match table.job.output.table() {
            Some(target) => target.most_at_once(),
            None if table.job.output.needs().direct => 1,
            None => usize::MAX,
        });
        Ok(each.fold(self.source()?.1.most_at_once(), usize::min))
    }

    fn source(&self) -> Result<(&Selection, &dyn TableSource)> {
        self.input.tables().ok_or_else(|| Error::bug("an input has lost its tables"))
    }

    fn retried<T>(&self, session: &Session, list: impl Fn() -> Result<T>) -> Result<T> {
        self.exec.retry_policy().run(session, "listing the tables", list)
    }

    /// Finds for each of `tables` those whose targets its own target points at, and whether that is
    /// one of the `sources`.
    fn look_at_targets(
        &self,
        session: &Session,
        tables: &mut [TableJob],
        sources: &[Profile],
        places: &Places,
    ) -> Result<Vec<Vec<usize>>> {
        let (mut parents, mut listed) = (vec![Vec::new(); tables.len()], HashSet::new());
        let read: HashSet<_> = sources.iter().map(|it| (&*it.home, &*it.name)).collect();
        let mut in_place = Vec::new();
        for target in tables.iter().filter_map(|table| table.job.output.table()) {
            let database = target.destination().database;
            if !listed.insert(database.clone()) {
                continue;
            }
            let loading = |name: &String| {
                places.get(&(database.clone(), name.to_lowercase())).into_iter().flatten().copied()
            };
            for profile in self.retried(session, || target.list(session))? {
                for child in loading(&profile.name) {
                    parents[child].extend(profile.parents.iter().flatten().flat_map(loading));
                    in_place.extend(read.get(&(&*profile.home, &*profile.name)).map(|_| child));
                    tables[child].check_not_itself(&sources[child], &profile)?;
                    for ancestor in profile.ancestors.iter().flat_map(loading) {
                        tables[child].check_heir(&sources[child], &tables[ancestor])?;
                    }
                }
            }
        }
        in_place.into_iter().for_each(|at| tables[at].is_in_place = true);
        Ok(parents)
    }
}

impl TableJob {
    fn load(profile: &Profile, file: JobFile, registry: &Registry) -> Result<Self> {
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
    fn check_not_itself(&self, source: &Profile, target: &Profile) -> Result<()> {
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
    fn check_heir(&self, source: &Profile, ancestor: &Self) -> Result<()> {
        match source.ancestors.contains(&ancestor.name) || ancestor.effect() == Effect::Replaces {
            true => Err(Error::config(format_args!(
                "in the target, {:?} inherits from {:?}, so loading both would repeat or lose its \
                 rows; leave one of them out, with `!` before its name",
                self.name, ancestor.name
            ))),
            false => Ok(()),
        }
    }

    fn destination(&self) -> Option<TargetTable> {
        self.job.output.table().map(|target| target.destination())
    }

    fn output_option(&self, key: &str) -> Option<&str> {
        self.file.root().get("out")?.get(key).filter(|it| !it.is_null()).and_then(Node::text)
    }

    /// Where its rows go, unless that is a stream or nowhere. Most databases ignore letter case.
    fn place(&self) -> Option<(String, String)> {
        if let Some(table) = self.destination() {
            return Some((table.database, table.name.to_lowercase()));
        }
        let path = rewrite::PATHS.iter().find_map(|key| self.output_option(key))?;
        let path = [path, self.output_option("file_ext").unwrap_or_default()].join("\0");
        (!self.job.output.needs().direct).then_some((String::new(), path))
    }
}

/// The tables that go to each place.
type Places = HashMap<(String, String), Vec<usize>>;

/// Fails if one table would take another's place. Several may add to one that the job names.
fn places(tables: &[TableJob]) -> Result<Places> {
    let mut places = Places::new();
    for (at, table) in tables.iter().enumerate() {
        let mut sharing = match table.place().map(|place| places.entry(place)) {
            Some(Entry::Occupied(sharing)) => sharing,
            Some(Entry::Vacant(free)) => {
                free.insert(vec![at]);
                continue;
            }
            None => continue,
        };
        let first = &tables[sharing.get()[0]];
        let adds = |it: &TableJob| it.destination().is_some_and(|it| it.effect != Effect::Replaces);
        let is_meant = table.output_option("table") == first.output_option("table");
        if !(is_meant && adds(first) && adds(table)) {
            let root = table.file.root();
            return Err(root.get("out").unwrap_or(root).error(format_args!(
                "the tables {:?} and {:?} would go to the same place; put `{{table}}` in `table`, \
                 `path` or `path_prefix`, or give one of them its own in an entry of `tables`",
                first.name, table.name
            )));
        }
        sharing.get_mut().push(at);
    }
    Ok(places)
}

/// For each table, the others that it points at.
fn parents_among(tables: &[Profile]) -> Vec<Vec<usize>> {
    let positions: HashMap<_, _> = tables.iter().map(|table| &table.name).zip(0..).collect();
    let parents = |table: &Profile| {
        table.parents.iter().flatten().filter_map(|name| positions.get(name).copied()).collect()
    };
    tables.iter().map(parents).collect()
}

/// Puts `tables` in order, and tells each whom it follows and whom it may empty.
fn arranged(tables: Vec<TableJob>, parents: &[Vec<usize>], keys: &[Vec<usize>]) -> Vec<TableJob> {
    let order = order::parents_first(parents);
    let mut rank = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &table)| rank[table] = at);
    let earlier = |of: &[Vec<usize>], at: usize| -> BTreeSet<usize> {
        of[order[at]].iter().map(|&parent| rank[parent]).filter(|&parent| parent < at).collect()
    };
    let mut ranked: Vec<_> = rank.iter().zip(tables).collect();
    ranked.sort_by_key(|(rank, _)| **rank);
    let mut tables: Vec<_> = ranked.into_iter().map(|(_, table)| table).collect();

    let replaced: Vec<_> = tables.iter().map(|table| table.effect() == Effect::Replaces).collect();
    let mut children = vec![Vec::new(); tables.len()];
    for (at, table) in tables.iter_mut().enumerate() {
        table.follows.extend(earlier(parents, at));
        let is_reloaded = replaced[at] && !table.is_in_place;
        for parent in earlier(keys, at).into_iter().filter(|&it| replaced[it] && is_reloaded) {
            children[parent].push(at);
        }
    }
    for at in 0..tables.len() {
        let mut descendants = order::descendants(at, &children);
        descendants.sort_by_key(|&below| Reverse(below));
        for below in descendants {
            let name = tables[below].destination().map(|table| table.name);
            tables[at].reloaded.extend(name);
            tables[below].emptied_by.push(at);
        }
    }
    tables
}
