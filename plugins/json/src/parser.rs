//! The options of the three parsers.

use std::sync::Arc;

use bulk_core::{
    PluginTask, Result, Schema, Type, bulk_plugin,
    charset::Charset,
    config::{ByteSize, Entries, Ignored, Spanned},
    convert::{ColumnSpec, TextOptions, TimeOptions, TypeName},
    json::{JsonPath, Pointer},
    plugin::{Content, Parser, ParserPlugin},
};

use crate::{
    escapes::InvalidEscapes,
    guess,
    lines::Lines,
    root::Root,
    rows::{Location, Mismatch, Table},
    stream::Stream,
};

/// What all three parsers take.
#[derive(PluginTask)]
struct Reading {
    /// With false, a bad record is skipped and counted. Otherwise it stops the job.
    #[task(default = true)]
    stop_on_invalid_record: bool,
    /// Whether a record may have members that no column takes, which are dropped. If not, one that
    /// is not null is a bad value.
    #[task(default = true)]
    allow_extra_members: bool,
    /// A string that means null in a column, such as `N/A`.
    null_string: Option<String>,
    /// The longest record that is read.
    #[task(default = "64MB", range = 1..=1_073_741_824, operational)]
    max_record_size: ByteSize,
    /// Has no effect: LF, CR and CRLF are all read.
    #[task(rename = "newline")]
    _newline: Ignored,
    #[task(flatten)]
    time: TimeOptions,
    #[task(flatten)]
    text: TextOptions,
}

impl Reading {
    fn defaults(&self) -> (&TimeOptions, &TextOptions) {
        (&self.time, &self.text)
    }

    fn table(&self, escapes: InvalidEscapes, charset: Option<Charset>) -> Table {
        let mut table = Table::new(escapes, charset, self.null_string.clone());
        if !self.allow_extra_members {
            table.refuse_extra_members();
        }
        table
    }

    fn max_record_bytes(&self) -> usize {
        self.max_record_size.bytes() as usize
    }

    fn stream(&self, table: Table, root: Root, array_hint: &'static str) -> Parser {
        let (table, root, max_record_bytes) = (table.into(), root.into(), self.max_record_bytes());
        Parser::Text(Arc::new(Stream { table, root, max_record_bytes, array_hint }))
    }
}

/// Reads JSON values one after another, as in JSON Lines, or the elements of one array.
#[bulk_plugin(parser, name = "json", extensions = ["json", "jsonl", "ndjson"], guess = guess::JSON)]
pub struct JsonParser {
    /// The members to take from each record. Left out, there is one json column, `record`.
    #[task(default)]
    columns: Vec<JsonColumn>,
    /// A JSON Pointer to the record inside each top-level value.
    root: Option<Pointer>,
    /// Whether the value at `root` is an array of records.
    #[task(default)]
    flatten_json_array: bool,
    /// What to do with a backslash that starts no valid escape.
    #[task(default = "PASSTHROUGH")]
    invalid_string_escapes: InvalidEscapes,
    /// Has no effect: UTF-8, UTF-16 and UTF-32 are told apart by their first bytes.
    #[task(rename = "charset")]
    _charset: Ignored,
    #[task(flatten)]
    reading: Reading,
}

/// A column of the `json` parser.
#[derive(Clone, PluginTask)]
struct JsonColumn {
    #[task(flatten)]
    spec: ColumnSpec,
    /// A JSON Pointer to the value in the record. Left out, it is the member of the column's name.
    element_at: Option<Pointer>,
    /// Whether a value of another kind is read from its text, or else is bad.
    #[task(default = true)]
    typecast: bool,
}

impl JsonParser {
    fn columns(&self) -> Vec<JsonColumn> {
        if !self.columns.is_empty() {
            return self.columns.clone();
        }
        let spec = ColumnSpec::new("record", Type::Json);
        vec![JsonColumn { spec, element_at: Some(Pointer::default()), typecast: true }]
    }
}

impl ParserPlugin for JsonParser {
    fn schema(&self, _files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        Ok(self.columns().iter().map(|column| column.spec.column()).collect())
    }

    fn open(&self, _schema: &Schema) -> Result<Parser> {
        let mut table = self.reading.table(self.invalid_string_escapes, None);
        for JsonColumn { spec, element_at, typecast } in self.columns() {
            let location =
                element_at.map_or_else(|| Location::member(&spec.name), Location::Pointer);
            let mismatch = if typecast { Mismatch::ReadText } else { Mismatch::Refuse };
            table.add(&spec, self.reading.defaults(), location, mismatch)?;
        }
        let root =
            Root::of_pointer(&self.root.clone().unwrap_or_default(), self.flatten_json_array);
        let hint = "; to load its elements, set `flatten_json_array: true`";
        Ok(self.reading.stream(table, root, hint))
    }

    fn skips_invalid(&self) -> bool {
        !self.reading.stop_on_invalid_record
    }
}

/// A column of the `jsonl` or `jsonpath` parser.
#[derive(Clone, PluginTask)]
struct CastColumn {
    #[task(flatten)]
    spec: ColumnSpec,
    /// A JSONPath to the value in the record. Left out, it is the member of the column's name.
    path: Option<JsonPath>,
    /// Whether a value of another kind is converted. Left out, `default_typecast` says.
    typecast: Option<bool>,
}

/// The columns of the `jsonl` and `jsonpath` parsers.
#[derive(PluginTask)]
struct CastColumns {
    /// The values to take from each record.
    #[task(alias = "schema")]
    columns: Spanned<Vec<CastColumn>>,
    /// Whether a value of another kind than its column is converted, or else is bad.
    #[task(default = true)]
    default_typecast: bool,
    /// Another `type` for single columns, by name.
    #[task(default)]
    column_options: Entries<Retype>,
}

/// What `column_options` may change.
#[derive(PluginTask)]
struct Retype {
    /// The column's type.
    #[task(rename = "type")]
    type_name: Option<TypeName>,
}

impl CastColumns {
    fn columns(&self) -> Result<Vec<CastColumn>> {
        if self.columns.is_empty() {
            return Err(self.columns.error("list at least one column"));
        }
        let mut columns = self.columns.to_vec();
        let declared: Schema = columns.iter().map(|column| column.spec.column()).collect();
        for (name, Retype { type_name }) in &self.column_options {
            let spec = &mut columns[declared.require(name)?].spec;
            spec.type_name = type_name.unwrap_or(spec.type_name);
        }
        Ok(columns)
    }

    fn schema(&self) -> Result<Schema> {
        Ok(self.columns()?.iter().map(|column| column.spec.column()).collect())
    }

    fn table(&self, reading: &Reading, charset: Option<Charset>) -> Result<Table> {
        let mut table = reading.table(InvalidEscapes::Passthrough, charset);
        for CastColumn { spec, path, typecast } in self.columns()? {
            let location =
                path.as_ref().map_or_else(|| Location::member(&spec.name), Location::path);
            let casts = typecast.unwrap_or(self.default_typecast);
            let mismatch = if casts { Mismatch::Cast } else { Mismatch::Refuse };
            table.add(&spec, reading.defaults(), location, mismatch)?;
        }
        Ok(table)
    }
}

/// Reads one JSON object from each line.
#[bulk_plugin(parser, name = "jsonl", guess = guess::JSONL)]
pub struct JsonlParser {
    #[task(flatten)]
    columns: CastColumns,
    /// The charset of the files.
    #[task(default = "UTF-8")]
    charset: Charset,
    #[task(flatten)]
    reading: Reading,
}

impl ParserPlugin for JsonlParser {
    fn schema(&self, _files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        self.columns.schema()
    }

    fn open(&self, _schema: &Schema) -> Result<Parser> {
        let table = self.columns.table(&self.reading, Some(self.charset))?.into();
        let max_record_bytes = self.reading.max_record_bytes();
        Ok(Parser::Text(Arc::new(Lines { table, charset: self.charset, max_record_bytes })))
    }

    fn skips_invalid(&self) -> bool {
        !self.reading.stop_on_invalid_record
    }
}

/// Reads the records that a JSONPath finds in a JSON document.
#[bulk_plugin(parser, name = "jsonpath")]
pub struct JsonPathParser {
    /// A JSONPath to the records, or to an array of them.
    #[task(default = "$")]
    root: JsonPath,
    #[task(flatten)]
    columns: CastColumns,
    /// Has no effect: UTF-8, UTF-16 and UTF-32 are told apart by their first bytes.
    #[task(rename = "charset")]
    _charset: Ignored,
    #[task(flatten)]
    reading: Reading,
}

impl ParserPlugin for JsonPathParser {
    fn schema(&self, _files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        self.columns.schema()
    }

    fn open(&self, _schema: &Schema) -> Result<Parser> {
        let table = self.columns.table(&self.reading, None)?;
        let hint = "; to load its elements, add `[*]` to `root`";
        Ok(self.reading.stream(table, Root::of_path(&self.root), hint))
    }

    fn skips_invalid(&self) -> bool {
        !self.reading.stop_on_invalid_record
    }
}
