//! The `remove_columns` filter.

use bulk_core::{
    Error, Result, Schema, Session, bulk_plugin,
    config::Spanned,
    plugin::{Filter, FilterPlugin},
};

use crate::names::Unmatched;

/// Removes columns. The others keep their order.
#[bulk_plugin(filter, name = "remove_columns")]
#[task(check = Self::check)]
pub struct RemoveColumnsFilter {
    /// The columns to remove.
    remove: Option<Vec<Spanned<String>>>,
    /// The columns to keep, in place of `remove`.
    keep: Option<Vec<Spanned<String>>>,
    #[task(flatten)]
    unmatched: Unmatched,
}

impl RemoveColumnsFilter {
    fn check(&self) -> Result<()> {
        if self.remove.is_some() == self.keep.is_some() {
            return Err(Error::config("set exactly one of `remove` and `keep`"));
        }
        Ok(())
    }
}

impl FilterPlugin for RemoveColumnsFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let mut listed = vec![false; input.len()];
        for name in self.remove.iter().chain(&self.keep).flatten() {
            self.unmatched.columns(input, name)?.into_iter().for_each(|at| listed[at] = true);
        }
        let kept: Vec<usize> =
            (0..input.len()).filter(|&at| listed[at] == self.keep.is_some()).collect();
        let schema = kept.iter().map(|&at| input[at].clone()).collect();
        let filter = Filter::parallel(move |page, _| {
            let columns = kept.iter().map(|&at| page.columns()[at].clone()).collect();
            Ok(page.with_columns(columns))
        });
        Ok((schema, filter))
    }
}
