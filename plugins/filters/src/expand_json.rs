//! The `expand_json` filter.

use bulk_core::{
    Column, PluginTask, Result, Schema, Session, Type,
    arrow_array::{Array, StringArray},
    bulk_plugin,
    config::{Ignored, Node, Spanned},
    convert::{
        BadValues, Cast, ColumnOptions, Notation, TextOptions, TextsBuilder, TimeOptions, TypeName,
    },
    json::{self, Json, JsonPath, Kind, Step},
    page::{Page, Values},
    plugin::{Filter, FilterPlugin, PageFilter},
    reject::{Faults, Rejects},
};

use crate::names;

/// Makes columns of the values inside a JSON document.
#[bulk_plugin(filter, name = "expand_json")]
#[task(check = Self::check)]
pub struct ExpandJsonFilter {
    /// The column that holds the documents: a json column, or a string column of JSON text.
    json_column_name: Spanned<String>,
    /// The columns to make. They take the place of the document.
    expanded_columns: Vec<Entry>,
    /// The JSONPath that each `name` continues.
    #[task(default = "$.")]
    root: String,
    /// Keeps the document's column, before the new ones.
    #[task(default)]
    keep_expanding_json_column: bool,
    /// With false, a row with a value that does not convert is skipped.
    #[task(default = true)]
    stop_on_invalid_record: bool,
    /// With false, a number that does not fit its type is cut or rounded.
    #[task(default = true)]
    exact: bool,
    /// Has no effect.
    #[task(rename = "cache_provider")]
    _cache_provider: Ignored,
    /// Refused: the zone is `default_timezone`.
    time_zone: Option<Node>,
    #[task(flatten)]
    time: TimeOptions,
    #[task(flatten)]
    text: TextOptions,
}

#[derive(PluginTask)]
struct Entry {
    /// The column's name, which is also its path after `root`, such as `user.tags[0]`.
    name: Spanned<String>,
    /// The column's type.
    #[task(rename = "type")]
    type_name: TypeName,
    /// Overrides the filter's `exact`.
    exact: Option<bool>,
    #[task(flatten)]
    options: ColumnOptions,
}

impl ExpandJsonFilter {
    fn check(&self) -> Result<()> {
        self.time_zone.as_ref().map_or(Ok(()), |node| Err(node.error("use `default_timezone`")))
    }

    fn output(&self, entry: &Entry, members: &mut Members) -> Result<Output> {
        let Entry { name, type_name, exact, options } = entry;
        let path = format!("{}{name}", self.root);
        let path = path.parse().map_err(|why| name.error(format_args!("in {path:?}: {why}")))?;
        let (start, rest) = members.follow(path);
        let ty = options.ty(*type_name);
        let cast = Cast::new(Type::Json, ty, &options.notation(&self.time, &self.text));
        let cast = cast.map_err(names::at(name))?.exact(exact.unwrap_or(self.exact));
        Ok(Output { column: Column::new(name.as_str(), ty), start, rest, cast })
    }
}

impl FilterPlugin for ExpandJsonFilter {
    fn open(&self, _: &Session, input: &Schema) -> Result<(Schema, Filter)> {
        let source = names::column(input, &self.json_column_name)?;
        let ty = input[source].ty;
        if !matches!(ty, Type::Json | Type::String) {
            let message = format!("this is a {ty} column; only json and string columns hold JSON");
            return Err(self.json_column_name.error(message));
        }
        let first_new = source + usize::from(self.keep_expanding_json_column);
        let mut schema = [&input[..first_new], &input[source + 1..]].concat();
        let (mut members, mut outputs) = (Members::default(), Vec::new());
        for entry in &self.expanded_columns {
            if schema.iter().any(|column| column.name == *entry.name) {
                let name = entry.name.as_str();
                return Err(entry.name.error(format_args!(
                    "there is already a column {name:?}; rename or remove it in an earlier filter"
                )));
            }
            let output = self.output(entry, &mut members)?;
            schema.insert(first_new + outputs.len(), output.column.clone());
            outputs.push(output);
        }
        let expander = Expander {
            source,
            source_name: input[source].name.clone(),
            to_json: Cast::new(ty, Type::Json, &Notation::default())?,
            first_new,
            members,
            outputs,
        };
        Ok((schema.into_iter().collect(), Filter::Parallel(Box::new(expander))))
    }

    fn skips_invalid(&self) -> bool {
        !self.stop_on_invalid_record
    }
}

struct Expander {
    source: usize,
    source_name: String,
    to_json: Cast,
    first_new: usize,
    members: Members,
    outputs: Vec<Output>,
}

struct Output {
    column: Column,
    /// Which of the [`Members`] the path leads through, and the path from there on.
    start: usize,
    rest: JsonPath,
    cast: Cast,
}

/// The members that the paths start with, as a tree, so that each object is walked once.
///
/// Item 0 is the document. Each item lists its wanted members by name, with their own items.
struct Members(Vec<Vec<(String, usize)>>);

impl Default for Members {
    fn default() -> Self {
        Self(vec![Vec::new()])
    }
}

impl Members {
    /// Adds the members that `path` starts with, and returns the last one and the rest of the path.
    fn follow(&mut self, mut path: JsonPath) -> (usize, JsonPath) {
        // A filter may refer to `$`, so it must start from the whole document.
        let has_filter = path.steps().iter().any(|step| matches!(step, Step::Filter(_)));
        let mut at = 0;
        while let Some((name, rest)) = path.split_member().filter(|_| !has_filter) {
            let place = self.search(at, name).unwrap_or_else(|place| {
                let item = self.0.len();
                self.0.push(Vec::new());
                self.0[at].insert(place, (name.to_owned(), item));
                place
            });
            (at, path) = (self.0[at][place].1, rest);
        }
        (at, path)
    }

    fn search(&self, item: usize, name: &str) -> Result<usize, usize> {
        self.0[item].binary_search_by(|(known, _)| {
            known.len().cmp(&name.len()).then_with(|| known.bytes().cmp(name.bytes()))
        })
    }

    /// Sets `found` to the value of each item in `document`.
    fn find<'a>(&self, document: Option<Json<'a>>, found: &mut [Option<Json<'a>>]) {
        found.fill(None);
        found[0] = document;
        for (item, wanted) in self.0.iter().enumerate().filter(|(_, wanted)| !wanted.is_empty()) {
            let Some(object) = found[item] else { continue };
            for (name, value) in object.members() {
                if let Some(Ok(place)) = name.string().map(|name| self.search(item, &name)) {
                    found[wanted[place].1] = Some(value);
                }
            }
        }
    }
}

impl Expander {
    /// For each output, its values as JSON.
    fn extract(&self, documents: &StringArray) -> Vec<TextsBuilder> {
        let mut columns: Vec<_> =
            self.outputs.iter().map(|_| TextsBuilder::new(documents.len())).collect();
        let (mut found, mut scratch) = (vec![None; self.members.0.len()], Vec::new());
        for document in documents {
            self.members.find(document.map(Json::new), &mut found);
            for (output, column) in self.outputs.iter().zip(&mut columns) {
                match found[output.start].and_then(|start| output.value(start, &mut scratch)) {
                    Some(value) => column.push_with(|out| output.write(value, out)),
                    None => column.push_null(),
                }
            }
        }
        columns
    }
}

impl Output {
    /// The value at the rest of the path, unless it is missing or null.
    fn value<'a>(&self, start: Json<'a>, scratch: &'a mut Vec<u8>) -> Option<Json<'a>> {
        let mut value = start;
        if !self.rest.steps().is_empty() {
            scratch.clear();
            self.rest.extract(start, scratch).then_some(())?;
            value = Json::new(str::from_utf8(scratch).ok()?);
        }
        (value.kind() != Kind::Null).then_some(value)
    }

    /// In a json column, a string that holds JSON text is parsed.
    fn write(&self, value: Json<'_>, out: &mut Vec<u8>) {
        let start = out.len();
        let content = (self.column.ty == Type::Json).then(|| value.string()).flatten();
        if content.is_none_or(|text| json::compact(text.as_bytes(), out).is_err()) {
            out.truncate(start);
            out.extend_from_slice(value.text().as_bytes());
        }
    }

    fn convert(&self, values: TextsBuilder, bad: &mut BadValues) -> Values {
        let values = Values::Json(values.finish().into_strings(bad));
        self.cast.apply(&values, bad)
    }
}

impl PageFilter for Expander {
    fn apply(&self, page: Page, rejects: &mut Rejects) -> Result<Page> {
        let mut faults = Faults::default();
        let source = &page.columns()[self.source];
        let documents = faults.in_column(&self.source_name, |bad| self.to_json.apply(source, bad));
        let Values::Json(documents) = documents else { unreachable!("the cast is to json") };
        let new = self.outputs.iter().zip(self.extract(&documents)).map(|(output, values)| {
            faults.in_column(&output.column.name, |bad| output.convert(values, bad))
        });
        let mut columns = page.columns().to_vec();
        columns.splice(self.first_new..self.source + 1, new);
        Ok(rejects.remove(page.with_columns(columns), faults))
    }
}
