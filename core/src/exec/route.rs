//! The filters that a page passes on its way to the output.

use std::ops::Range;

use crate::{
    Result, Schema, Session,
    exec::MaxRejects,
    page::Page,
    plugin::{Filter, FilterPlugin, OrderedFilter},
    reject::{Finder, Rejects},
};

/// A job's compiled filters, and what each part of the job does with a bad record.
pub(crate) struct Route {
    /// Each with whether its rejects are skipped.
    filters: Vec<(Filter, bool)>,
    pub(crate) input_skips: bool,
    pub(crate) output_skips: bool,
    /// The columns after the last filter.
    pub(crate) schema: Schema,
}

/// The state of each ordered filter for one task, by the filter's position.
pub(crate) type FilterStates = Vec<Option<Box<dyn OrderedFilter>>>;

impl Route {
    /// `max_rejects`, where a job sets it, overrides what each plugin says.
    pub(crate) fn open(
        session: &Session,
        (schema, input_skips): (&Schema, bool),
        plugins: &[std::sync::Arc<dyn FilterPlugin>],
        max_rejects: Option<MaxRejects>,
    ) -> Result<Self> {
        let skips = |by_itself| max_rejects.map_or(by_itself, |MaxRejects(most)| most > 0);
        let mut schema = schema.clone();
        let mut filters = Vec::new();
        for plugin in plugins {
            let filter;
            (schema, filter) = plugin.open(session, &schema)?;
            filters.push((filter, skips(plugin.skips_invalid())));
        }
        Ok(Self { filters, input_skips: skips(input_skips), output_skips: skips(false), schema })
    }

    pub(crate) fn all(&self) -> Range<usize> {
        0..self.filters.len()
    }

    /// The filters from the first ordered one to the last, if there are any.
    pub(super) fn ordered(&self) -> Option<Range<usize>> {
        let is_ordered = |(filter, _): &(Filter, bool)| matches!(filter, Filter::Ordered(_));
        let first = self.filters.iter().position(is_ordered)?;
        Some(first..self.filters.iter().rposition(is_ordered)? + 1)
    }

    pub(crate) fn start_task(&self) -> FilterStates {
        let start = |(filter, _): &(Filter, bool)| match filter {
            Filter::Parallel(_) => None,
            Filter::Ordered(start) => Some(start()),
        };
        self.filters.iter().map(start).collect()
    }

    /// Passes a page through the filters in `range`. `states` is needed for the ordered ones.
    pub(crate) fn filter(
        &self,
        range: Range<usize>,
        states: &mut [Option<Box<dyn OrderedFilter>>],
        mut page: Page,
        rejects: &mut Rejects,
    ) -> Result<Page> {
        for position in range {
            let (filter, skips) = &self.filters[position];
            if page.rows() == 0 {
                break;
            }
            rejects.attribute(Finder::Filter, *skips);
            page = match (filter, states.get_mut(position)) {
                (Filter::Parallel(filter), _) => filter.apply(page, rejects)?,
                (Filter::Ordered(_), Some(Some(state))) => state.apply(page, rejects)?,
                (Filter::Ordered(_), _) => unreachable!("an ordered filter has its task's state"),
            };
        }
        Ok(page)
    }
}
