//! Filters: from pages to pages.

use crate::{Result, Schema, Session, page::Page, reject::Rejects};

/// Changes, adds or drops columns and rows.
pub trait FilterPlugin: Send + Sync {
    /// Compiles the filter for pages of `input`, and gives the schema of the pages that it makes.
    fn open(&self, session: &Session, input: &Schema) -> Result<(Schema, Filter)>;

    /// Called once the output has published. After a crash it may be called again.
    fn commit(&self, _session: &Session) -> Result<()> {
        Ok(())
    }

    /// Whether the job says `stop_on_invalid_record: false` for this plugin.
    fn skips_invalid(&self) -> bool {
        false
    }
}

/// A compiled filter.
pub enum Filter {
    /// Takes each page by itself, so it runs on all cores.
    Parallel(Box<dyn PageFilter>),
    /// Has state, so it sees each task's pages in order. The function makes the state for a task.
    Ordered(Box<dyn Fn() -> Box<dyn OrderedFilter> + Send + Sync>),
}

impl Filter {
    /// A parallel filter from a function.
    pub fn parallel(
        apply: impl Fn(Page, &mut Rejects) -> Result<Page> + Send + Sync + 'static,
    ) -> Self {
        Self::Parallel(Box::new(apply))
    }
}

/// A filter with no state. It may be shown a page twice, or a page that is then thrown away.
pub trait PageFilter: Send + Sync {
    /// Filters a page. Bad rows go through [`Rejects::remove`]; any other row that is dropped
    /// counts as filtered.
    fn apply(&self, page: Page, rejects: &mut Rejects) -> Result<Page>;
}

impl<F: Fn(Page, &mut Rejects) -> Result<Page> + Send + Sync> PageFilter for F {
    fn apply(&self, page: Page, rejects: &mut Rejects) -> Result<Page> {
        self(page, rejects)
    }
}

/// A filter's state for one task. It sees every row of the task once, in order.
pub trait OrderedFilter: Send {
    /// Filters the task's next page, as [`PageFilter::apply`] does.
    fn apply(&mut self, page: Page, rejects: &mut Rejects) -> Result<Page>;

    /// Called after the task's last page. An error fails the task.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
