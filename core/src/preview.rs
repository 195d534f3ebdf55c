//! The first rows of a job, read with no side effects.

use arrow_buffer::BooleanBuffer;

use crate::{
    JobInput, Result, Schema, Session,
    exec::{FilterStates, Route},
    page::Page,
    panic::guard,
    plugin::{Chunk, Data, InputRequest, PageSink, Seam},
    reject::{Account, Finder, Ledger, Rejects},
};

/// Small, so that a preview of a huge file reads little of it.
const CHUNK_BYTES: u64 = 256 << 10;

/// The rows that a job would give its output first.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The columns after the last filter.
    pub schema: Schema,
    /// At most `preview_sample_rows` rows in all. No page is empty.
    pub pages: Vec<Page>,
}

impl Preview {
    /// Reads and filters rows until there are enough. A bad record before the last of them is
    /// treated as a run would treat it.
    pub fn read(job: &JobInput, session: &Session) -> Result<Self> {
        Self::take(job, session, true)
    }

    /// Reads the same rows only to see whether they can be read.
    pub(crate) fn try_out(job: &JobInput, session: &Session) -> Result<()> {
        Self::take(job, session, false).map(drop)
    }

    fn take(job: &JobInput, session: &Session, keeps_all: bool) -> Result<Self> {
        let session = &Session { preview: true, retry: job.exec.retry_policy(), ..session.clone() };
        let plan = guard(|| job.input.plan(session, &InputRequest::first_look(&Data::default())))?;
        let preview = guard(|| {
            let schema = (&plan.schema, job.input.skips_invalid());
            let route = Route::open(session, schema, &job.filters, job.exec.max_rejects)?;
            let ledger = Ledger::new(job.exec.max_rejects, None, &[]);
            let input = job.input.open(session, &plan)?;
            let wanted = job.preview_sample_rows;
            let mut sample = Sample { route: &route, wanted, keeps_all, pages: Vec::new() };
            for (number, task) in plan.tasks.iter().enumerate() {
                let mut cutter = input.cut(session, task, CHUNK_BYTES)?;
                let (mut states, mut account) = (route.start_task(), ledger.account(number));
                let (mut seam, mut tried) = (Seam::default(), 0);
                while sample.wanted > 0
                    && let Some(mut chunk) = cutter.next()?
                {
                    session.check()?;
                    // As in a run, a long record is read again only when its text has doubled.
                    let may_wait = seam.rest.len() + (chunk.size() as usize) < 2 * tried;
                    if !(may_wait && chunk.postpone(&mut seam.rest)) {
                        seam = sample.read(&mut *chunk, &seam, &mut states, &mut account)?;
                        tried = seam.rest.len();
                    }
                }
                if sample.wanted == 0 {
                    break;
                }
            }
            Ok(Self { pages: sample.pages, schema: route.schema.clone() })
        });
        job.input.cleanup(session, &plan).and(preview)
    }
}

struct Sample<'a> {
    route: &'a Route,
    wanted: usize,
    /// If not, `pages` holds only the latest.
    keeps_all: bool,
    pages: Vec<Page>,
}

impl Sample<'_> {
    /// Takes rows from the chunk that follows `before`, whose lines count from its file's start.
    fn read(
        &mut self,
        chunk: &mut dyn Chunk,
        before: &Seam,
        states: &mut FilterStates,
        account: &mut Account<'_>,
    ) -> Result<Seam> {
        let route = self.route;
        let mut next = |page, rejects: &mut Rejects| {
            let page = route.filter(route.all(), states, page, rejects)?;
            rejects.attribute(Finder::Input, route.input_skips);
            let taken = page.rows().min(self.wanted);
            self.wanted -= taken;
            if taken > 0 {
                let first = BooleanBuffer::collect_bool(page.rows(), |row| row < taken);
                if !self.keeps_all {
                    self.pages.clear();
                }
                self.pages.push(page.retain(&first));
            }
            if self.wanted == 0 {
                Err(crate::Error::bug("the preview is complete"))
            } else {
                Ok(())
            }
        };
        let mut rejects = Rejects::default();
        rejects.attribute(Finder::Input, route.input_skips);
        let seam =
            chunk.read(&before.rest, &mut PageSink { rejects: &mut rejects, next: &mut next });
        let last = self.pages.last().filter(|_| self.wanted == 0);
        if let Some(last) = last {
            rejects.forget_after(last);
        }
        account.enter(rejects.into_ordered(before.lines))?;
        if last.is_some() {
            return Ok(Seam::default());
        }
        let seam = seam?;
        Ok(Seam { lines: seam.lines_after(before.lines), ..seam })
    }
}
