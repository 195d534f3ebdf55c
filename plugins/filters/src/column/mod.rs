//! The `column` filter.

mod edits;
mod fill;

use bulk_core::{
    Column, Error, PluginTask, Result, Schema, Session, Type, bulk_plugin,
    config::{Node, Spanned},
    convert::{
        BadValues, ColumnOptions, Notation, TextOptions, TextReader, TextWriter, Texts,
        TimeOptions, TypeName,
    },
    page::Values,
    plugin::{Filter, FilterPlugin},
    reject::Faults,
};
use edits::{Edits, Key, Source};

use crate::{
    conversion::Conversion,
    names::{self, Unmatched},
};

/// Picks, drops, copies and adds columns, or members inside json columns.
#[bulk_plugin(filter, name = "column")]
#[task(check = Self::check)]
pub struct ColumnFilter {
    /// The columns to keep, in their new order.
    #[task(default)]
    columns: Vec<Entry>,
    /// The columns to drop, in place of `columns`.
    #[task(default)]
    drop_columns: Vec<Entry>,
    /// The columns to append.
    #[task(default)]
    add_columns: Vec<Entry>,
    /// With false, a number or a time that does not fit its new `type` is cut or rounded.
    #[task(default = true)]
    exact: bool,
    #[task(flatten)]
    unmatched: Unmatched,
    #[task(flatten)]
    time: TimeOptions,
}

#[derive(PluginTask)]
struct Entry {
    /// A column, or a JSONPath into a json column, such as `$.doc.items[*].price`.
    name: Spanned<String>,
    /// The column or path to copy.
    src: Option<Spanned<String>>,
    /// The type of a constant, or the type to cast a copy to.
    #[task(rename = "type")]
    type_name: Option<TypeName>,
    /// The value of a constant, or of a copy where it would be null.
    default: Option<Node>,
    /// Overrides the filter's `exact`.
    exact: Option<bool>,
    #[task(flatten)]
    options: ColumnOptions,
}

/// How a column of the output is made.
struct Output {
    column: Column,
    source: Option<(usize, Conversion)>,
    /// One value, for the rows that are null.
    default: Option<Values>,
}

impl ColumnFilter {
    fn check(&self) -> Result<()> {
        if !self.columns.is_empty() && !self.drop_columns.is_empty() {
            return Err(Error::config("set `columns` or `drop_columns`, not both"));
        }
        Ok(())
    }

    fn outputs(&self, input: &Schema) -> Result<Vec<Output>> {
        let is_plain = |entry: &&Entry| !names::is_path(input, &entry.name);
        let mut outputs = Vec::new();
        if self.columns.is_empty() {
            let mut kept = vec![true; input.len()];
            for entry in self.drop_columns.iter().filter(is_plain) {
                let dropped = self.unmatched.columns(input, &entry.name)?;
                dropped.into_iter().for_each(|at| kept[at] = false);
            }
            outputs.extend((0..input.len()).filter(|&at| kept[at]).map(|at| Output {
                column: input[at].clone(),
                source: Some((at, Conversion::default())),
                default: None,
            }));
        }
        for entry in self.columns.iter().filter(is_plain) {
            outputs.push(self.output(
                entry,
                Some(entry.src.as_ref().unwrap_or(&entry.name)),
                input,
            )?);
        }
        for entry in self.add_columns.iter().filter(is_plain) {
            let output = self.output(entry, entry.src.as_ref(), input)?;
            let is_taken = outputs.iter().any(|other| other.column.name == *entry.name);
            if is_taken && output.source.is_none() {
                return Err(entry.name.error(format_args!(
                    "there is already a column {:?}; to replace it, list it in `drop_columns`",
                    entry.name.as_str()
                )));
            }
            outputs.push(output);
        }
        Ok(outputs)
    }

    /// A copy of `src` if the input has it, and otherwise a constant.
    fn output(
        &self,
        entry: &Entry,
        src: Option<&Spanned<String>>,
        input: &Schema,
    ) -> Result<Output> {
        let name = entry.name.to_string();
        let stated = entry.type_name.map(|name| entry.options.ty(name));
        let (column, source) = match (src.map(|src| names::column(input, src)), stated) {
            (Some(Ok(at)), _) => {
                let from = input[at].ty;
                let states_digits = entry.options.precision.or(entry.options.scale).is_some();
                let to = stated.filter(|_| states_digits || entry.type_name != Some(from.into()));
                let column = match to {
                    Some(to) => Column::new(name, to),
                    None => Column { name, ..input[at].clone() },
                };
                let exact = entry.exact.unwrap_or(self.exact);
                let cast = Conversion::cast(from, column.ty, &self.notation(entry), exact);
                (column, Some((at, cast.map_err(names::at(&entry.name))?)))
            }
            (_, Some(ty)) if entry.default.is_some() => (Column::new(name, ty), None),
            (Some(Err(unknown)), _) => return Err(unknown),
            (None, _) => return Err(entry.name.error(NEEDS_A_VALUE)),
        };
        let default = entry.default.as_ref().map(|node| self.value(entry, node, column.ty));
        Ok(Output { column, source, default: default.transpose()? })
    }

    fn notation(&self, entry: &Entry) -> Notation {
        entry.options.notation(&self.time, &TextOptions::default())
    }

    /// A `default`, as a column of one row.
    fn value(&self, entry: &Entry, node: &Node, ty: Type) -> Result<Values> {
        let text = match node.text() {
            Some(text) => text.to_owned(),
            None if ty == Type::Json => node.to_json().to_string(),
            None => return Err(node.error(format_args!("expected a {ty}"))),
        };
        let (cell, mut bad) = (Texts::from_iter([Some(text)]), BadValues::new());
        let value = TextReader::new(ty, &self.notation(entry))?.read(cell.iter(), &mut bad);
        bad.pop().map_or(Ok(value), |(_, bad)| Err(node.error(bad.reason)))
    }

    /// For each column of the input, the edits inside it.
    fn edits(&self, input: &Schema) -> Result<Vec<Option<Edits>>> {
        let mut edits: Vec<Option<Edits>> = input.iter().map(|_| None).collect();
        let lists = [(&self.columns, List::Keep), (&self.drop_columns, List::Drop)];
        for (entries, list) in lists.into_iter().chain([(&self.add_columns, List::Add)]) {
            for entry in entries.iter().filter(|entry| names::is_path(input, &entry.name)) {
                let target = self.unmatched.target(input, &entry.name)?;
                let keys = Key::all(&target.path.unwrap_or_default());
                let keys = keys.map_err(|why| entry.name.error(why))?;
                for at in target.columns {
                    let edits = edits[at].get_or_insert_default();
                    match list {
                        List::Drop => edits.drop(&keys),
                        List::Keep => edits.keep(&keys, self.source(entry, list, &keys, input)?),
                        List::Add => edits.add(&keys, self.source(entry, list, &keys, input)?),
                    }
                }
            }
        }
        Ok(edits)
    }

    /// Where the value at a path comes from.
    fn source(&self, entry: &Entry, list: List, keys: &[Key], input: &Schema) -> Result<Source> {
        if keys.last() == Some(&Key::All) {
            return Err(entry.name.error("only `drop_columns` takes a path that ends in `[*]`"));
        }
        let sibling = entry.src.as_ref().map(|src| sibling(src, &entry.name, input)).transpose()?;
        let default = match (entry.type_name, &entry.default) {
            (Some(TypeName::Timestamp), _) => {
                return Err(entry.name.error("JSON has no timestamps; use `type: string`"));
            }
            (Some(name), Some(node)) => {
                let ty = entry.options.ty(name);
                let writer = TextWriter::new(ty, &Notation::default());
                let json = writer.write_json(&self.value(entry, node, ty)?);
                json.get(0).map(|text| String::from_utf8_lossy(&text).into_owned())
            }
            (None, Some(node)) => Some(node.to_json().to_string()),
            _ if list == List::Add && sibling.is_none() => {
                return Err(entry.name.error(NEEDS_A_VALUE));
            }
            _ => None,
        };
        Source::new(sibling, default.as_deref()).map_err(|why| entry.name.error(why))
    }
}

const NEEDS_A_VALUE: &str = "what is added needs `src`, or else `type` and `default`";

#[derive(Clone, Copy, PartialEq, Eq)]
enum List {
    Keep,
    Drop,
    Add,
}

/// The last key of the path `src`, which must have the parent of the path `name`.
fn sibling(src: &Spanned<String>, name: &Spanned<String>, input: &Schema) -> Result<Key> {
    let split = |path| {
        let Some((column, path)) = names::split_path(input, path)? else { return Ok(None) };
        let mut keys = Key::all(&path).map_err(|why| src.error(why))?;
        Ok::<_, Error>(keys.pop().map(|last| ((column, keys), last)))
    };
    match (split(src)?, split(name)?) {
        (Some((parent, key)), Some((wanted, _))) if parent == wanted && key != Key::All => Ok(key),
        _ => Err(src.error("`src` must be a path to one value with the same parent as `name`")),
    }
}

impl Output {
    fn apply(&self, inputs: &[Values], rows: usize, bad: &mut BadValues) -> Values {
        let values = match &self.source {
            Some((at, conversion)) => conversion.apply(&inputs[*at], bad),
            None => Values::null(self.column.ty, rows),
        };
        match &self.default {
            Some(default) => fill::nulls(values, default, bad),
            None => values,
        }
    }
}

impl FilterPlugin for ColumnFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let (outputs, edits, input) = (self.outputs(input)?, self.edits(input)?, input.clone());
        let schema = outputs.iter().map(|output| output.column.clone()).collect();
        let filter = Filter::parallel(move |page, rejects| {
            let (mut inputs, mut faults) = (page.columns().to_vec(), Faults::default());
            for ((values, edits), column) in inputs.iter_mut().zip(&edits).zip(&*input) {
                if let (Values::Json(documents), Some(edits)) = (values, edits) {
                    *documents = faults.in_column(&column.name, |bad| edits.apply(documents, bad));
                }
            }
            let columns = outputs.iter().map(|output| {
                faults.in_column(&output.column.name, |bad| output.apply(&inputs, page.rows(), bad))
            });
            let columns = columns.collect();
            Ok(rejects.remove(page.with_columns(columns), faults))
        });
        Ok((schema, filter))
    }
}
