//! Many tables in one job.
//!
//! A job whose input has `tables` stands for an ordinary job for each table. [`Tables`] makes those,
//! parents first, and [`Run`](crate::Run) takes each through a transaction of its own. They share a
//! journal, a config diff, and the connections of their lane.

mod cursors;
mod lanes;
mod member;
mod order;
mod rewrite;
mod selection;
mod table;

use std::{
    collections::{BTreeSet, HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

pub(crate) use cursors::Cursors;
pub(crate) use lanes::side_by_side;
pub(crate) use member::Lane;
pub use member::Member;
pub use selection::Selection;
pub(crate) use table::TableJob;

use crate::{
    Error, JobFile, JobInput, Registry, Result, Session,
    exec::ExecOptions,
    plugin::{Effect, ExecutorPlugin, InputPlugin, Profile, TableSource},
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

    /// Each table and its job, in the order of the names. It reads the source's catalogue, and
    /// neither loads nor needs `out`.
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
    pub(crate) fn expand(&self, session: &Session) -> Result<Vec<TableJob>> {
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
        let mut parents =
            if is_enforced { in_target.clone() } else { order::parents_among(&profiles) };
        for shared in places.values() {
            shared.windows(2).for_each(|pair| parents[pair[1]].push(pair[0]));
        }
        Ok(order::arranged(tables, &parents, &in_target))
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
