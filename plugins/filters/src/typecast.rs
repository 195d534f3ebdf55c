//! The `typecast` filter.

use bulk_core::{
    PluginTask, Result, Schema, Session, Type, bulk_plugin,
    config::Spanned,
    convert::{ColumnOptions, TextOptions, TimeOptions, TypeName},
    plugin::{Filter, FilterPlugin},
};

use crate::{
    conversion::Conversion,
    names::{self, Unmatched},
    rewrite::Rewrites,
};

/// Changes the types of columns, or of values inside json columns.
#[bulk_plugin(filter, name = "typecast")]
pub struct TypecastFilter {
    /// What to cast.
    #[task(default)]
    columns: Vec<Entry>,
    /// With false, a value that does not convert becomes null, and its row is kept.
    #[task(default = true)]
    stop_on_invalid_record: bool,
    /// With false, a number or a time that does not fit its new type is cut or rounded.
    #[task(default = true)]
    exact: bool,
    #[task(flatten)]
    unmatched: Unmatched,
    #[task(flatten)]
    time: TimeOptions,
    #[task(flatten)]
    text: TextOptions,
}

#[derive(PluginTask)]
struct Entry {
    /// A column, or a JSONPath into a json column, such as `$.doc.price`.
    name: Spanned<String>,
    /// The new type.
    #[task(rename = "type")]
    type_name: TypeName,
    /// Overrides the filter's `exact`.
    exact: Option<bool>,
    #[task(flatten)]
    options: ColumnOptions,
}

impl FilterPlugin for TypecastFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let mut rewrites = Rewrites::new(input, self.unmatched, self.stop_on_invalid_record);
        for Entry { name, type_name, exact, options } in &self.columns {
            let notation = options.notation(&self.time, &self.text);
            let cast =
                |from, to| Conversion::cast(from, to, &notation, exact.unwrap_or(self.exact));
            let to = options.ty(*type_name);
            rewrites.add(name, to, |from| match to {
                // A string inside a document is parsed, as one in a column is.
                Type::Json if names::is_path(input, name) => {
                    Ok(cast(from, Type::String)?.then(cast(Type::String, to)?))
                }
                _ => cast(from, to),
            })?;
        }
        Ok(rewrites.finish())
    }
}
