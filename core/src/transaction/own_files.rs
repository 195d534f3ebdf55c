//! The files that a run keeps for itself, none of which may have another use.

use std::{fs::File, io::Read, os::unix::fs::MetadataExt, path::Path};

use super::{Report, Run};
use crate::{
    Error, Job, JobFile, Result, Session,
    durable::{self, is_same_path},
    reject::RejectsFile,
};

const REPORT: &str = "--report";
const REJECTS: &str = "`rejects_path`";
const NEXT_JOB: &str = "-o";

/// The files of a run of one job.
pub(super) struct OwnFiles<'a> {
    job: &'a Job,
    /// Each with the flag that names it. The report is first, since a failed run writes that too.
    files: Vec<(&'static str, &'a Path)>,
}

impl<'a> OwnFiles<'a> {
    pub(super) fn of(run: &'a Run, job: &'a Job) -> Self {
        let named = [
            (REPORT, &run.report),
            ("-c", &run.diff),
            ("-r", &run.state),
            (NEXT_JOB, &run.next_job),
            (REJECTS, &job.exec.rejects_path),
        ];
        let given = named.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)));
        Self { job, files: given.filter(|(_, path)| !durable::is_stream(path)).collect() }
    }

    /// Fails if one is also another of them, a part of the job's `file`, an output, or an input that
    /// would be overwritten, even one that this run does not read.
    pub(super) fn check(
        &self,
        file: &JobFile,
        session: &Session,
        report: &mut Report,
    ) -> Result<()> {
        self.each(report, |flag, path| {
            let others = self.files.iter().copied().filter(|(other, _)| *other != flag);
            // `-o` may name the job, which is how a job keeps its own cursor.
            let job = file.path.iter().filter(|_| flag != NEXT_JOB).map(|it| ("the job", &**it));
            let included = file.included().iter().map(|it| ("an `include` of the job", &**it));
            for (name, other) in others.chain(job).chain(included) {
                durable::check_distinct(&[(flag, Some(path)), (name, Some(other))])?;
            }
            if self.job.output.writes(path) {
                return Err(Error::config(format_args!(
                    "{} is the file of {flag}, and the output would write it; give each its own",
                    path.display()
                )));
            }
            let may_be_input = match flag {
                REPORT => holds_other_than(Report::START, path),
                REJECTS => holds_other_than(RejectsFile::START, path),
                NEXT_JOB => path.is_file() && !file.path.iter().any(|job| is_same_path(job, path)),
                // The rest are read first, and refused if they hold anything else.
                _ => false,
            };
            // A listing that fails is for the plan to report, after an earlier commit is completed.
            let inputs =
                may_be_input.then(|| self.job.input.local_files(session).unwrap_or_default());
            // One call for each input spares most of them the several that spell out a path.
            let inode = |path: &Path| path.metadata().ok().map(|file| file.ino());
            let own = inode(path);
            check_not_among(
                flag,
                path,
                inputs.iter().flatten().filter(|it| inode(it.as_ref()) == own),
            )
        })
    }

    /// Fails if one is among the `sources` that this run reads, here or in a store.
    pub(super) fn check_unread(&self, sources: &[String], report: &mut Report) -> Result<()> {
        self.each(report, |flag, path| {
            let resolved = durable::resolve(path);
            let names = [path.file_name(), resolved.file_name()];
            // Comparing the names first spares the system calls for each source.
            let alike = sources.iter().filter(|it| names.contains(&Path::new(it).file_name()));
            check_not_among(flag, path, alike)
        })
    }

    fn each(&self, report: &mut Report, check: impl Fn(&str, &Path) -> Result<()>) -> Result<()> {
        self.files.iter().try_for_each(|&(flag, path)| {
            check(flag, path).inspect_err(|_| report.is_misplaced = flag == REPORT)
        })
    }
}

fn check_not_among<'a>(
    flag: &str,
    path: &Path,
    mut inputs: impl Iterator<Item = &'a String>,
) -> Result<()> {
    inputs.find(|input| is_same_path(input.as_ref(), path)).map_or(Ok(()), |input| {
        Err(Error::config(format_args!(
            "{input} is the file of {flag}, and the input would read it; keep it in another \
             folder, or leave it out with `in.path_match_pattern`"
        )))
    })
}

/// Whether `path` is a local file whose content starts with something other than `start`.
pub(super) fn holds_other_than(start: &str, path: &Path) -> bool {
    let mut found = Vec::new();
    let read = |file: File| file.take(start.len() as u64).read_to_end(&mut found);
    !durable::is_stream(path)
        && File::open(path).and_then(read).is_ok_and(|len| len > 0)
        && found != start.as_bytes()
}
