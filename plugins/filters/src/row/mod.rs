//! The `row` filter.
//!
//! Both ways to write a test, `where` and `conditions`, compile to a [`Predicate`], which gives a
//! bit for each row of a page.

mod comparison;
mod conditions;
mod lexer;
mod parser;
mod predicate;

#[cfg(test)]
mod tests;

use bulk_core::{
    Error, Result, Schema, Session, bulk_plugin,
    config::Spanned,
    convert::TimeOptions,
    plugin::{Filter, FilterPlugin},
    reject::Faults,
};
use conditions::{Condition, Junction};
use predicate::Predicate;

/// Keeps the rows that pass a test.
#[bulk_plugin(filter, name = "row")]
#[task(check = Self::check)]
pub struct RowFilter {
    /// The test, in the manner of SQL: `price >= 10 AND name START_WITH 'a'`.
    #[task(rename = "where")]
    expression: Option<Spanned<String>>,
    /// The test as a list, in place of `where`.
    conditions: Option<Vec<Condition>>,
    /// Whether a row must pass all `conditions` or any: `AND` or `OR`.
    #[task(default = "AND")]
    condition: Junction,
    #[task(flatten)]
    time: TimeOptions,
}

impl RowFilter {
    fn check(&self) -> Result<()> {
        if self.expression.is_none() && self.conditions.is_none() {
            return Err(Error::config("set `where` or `conditions`"));
        }
        Ok(())
    }

    fn predicate(&self, schema: &Schema) -> Result<Predicate> {
        if let Some(text) = &self.expression {
            return parser::parse(text, schema).map_err(|why| text.error(why));
        }
        let conditions = self.conditions.iter().flatten();
        let parts = conditions.map(|condition| condition.compile(schema, &self.time));
        Ok(self.condition.join(parts.collect::<Result<_>>()?))
    }
}

impl FilterPlugin for RowFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let (predicate, schema) = (self.predicate(input)?, input.clone());
        let filter = Filter::parallel(move |page, rejects| {
            let mut faults = Faults::default();
            let keep = predicate.evaluate(&page, &schema, &mut faults);
            if faults.is_empty() {
                return Ok(page.retain(&keep));
            }
            // Rejecting rows moves the others, so they are tested again.
            let page = rejects.remove(page, faults);
            let keep = predicate.evaluate(&page, &schema, &mut Faults::default());
            Ok(page.retain(&keep))
        });
        Ok((input.clone(), filter))
    }
}
