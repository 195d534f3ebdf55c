//! The `NAME` filter for bulk.

use bulk_core::plugin::{Filter, FilterPlugin};
use bulk_core::{Result, Schema, Session, Type, bulk_plugin, config::Spanned, page::Values};

/// Hides all but the end of each text in a column.
#[bulk_plugin(filter, name = "NAME")]
pub struct Mask {
    /// The column, which holds strings.
    column: Spanned<String>,
    /// How many characters still show.
    #[task(default = 4)]
    keep: usize,
}

impl FilterPlugin for Mask {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let (at, keep) = (input.require(&self.column)?, self.keep);
        if input[at].ty != Type::String {
            return Err(self.column.error("expected a column of strings"));
        }
        let mask = move |text: &str| {
            let hidden = text.chars().count().saturating_sub(keep);
            "*".repeat(hidden) + &text.chars().skip(hidden).collect::<String>()
        };
        let filter = Filter::parallel(move |page, _| {
            let mut columns = page.columns().to_vec();
            if let Values::String(texts) = &mut columns[at] {
                *texts = texts.iter().map(|text| text.map(mask)).collect();
            }
            Ok(page.with_columns(columns))
        });
        Ok((input.clone(), filter))
    }
}

#[cfg(test)]
mod tests;
