//! The `parquet` parser.
//!
//! The library reads the footer ([`file`]) and decodes pages into their physical types, from the
//! byte ranges that a [`window`] fetches. What those values mean is settled here ([`leaf`],
//! [`nested`]), because the library's own readings lose the months of an interval and the years of
//! an INT96. [`columns`] matches each file with the job, and [`chunks`] cuts it.

mod batches;
mod chunks;
mod columns;
mod file;
mod leaf;
mod nested;
mod spelling;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;

use bulk_core::{
    Column, PluginTask, Result, Schema, Type, bulk_plugin,
    convert::{ColumnOptions, Notation, TextOptions, TimeOptions, TypeName},
    plugin::{Chunks, Content, FileParser, Parser, ParserPlugin},
};
use columns::Projection;
use file::ParquetFile;

/// The most files that are opened to learn the type of a column that is stored with none.
const FILES_FOR_TYPES: usize = 100;

/// Reads Parquet files.
#[bulk_plugin(parser, name = "parquet", extensions = ["parquet", "parq", "pq"], magic = [b"PAR1"])]
#[derive(Clone, Debug)]
pub struct ParquetParser {
    /// The columns to read, by name. Left out, they are those of the first file.
    #[task(default)]
    columns: Vec<ParquetColumn>,
    /// Whether a column is null in a file that lacks it. If not, that file stops the job.
    #[task(default)]
    allow_optional_columns: bool,
    /// Whether a row with a bad value stops the job. If not, it is skipped.
    #[task(default = true)]
    stop_on_invalid_record: bool,
    /// How text converts to and from times, and the zone of timestamps that are stored with none.
    #[task(flatten)]
    time: TimeOptions,
}

/// A column to read from Parquet files.
#[derive(Clone, Debug, PluginTask)]
struct ParquetColumn {
    /// The column's name in the files.
    name: String,
    /// The type to convert it to. Left out, it is the type in the first file.
    #[task(rename = "type")]
    type_name: Option<TypeName>,
    /// How its values are spelled, where they convert to or from text.
    #[task(flatten)]
    options: ColumnOptions,
}

impl ParquetColumn {
    fn named(name: &str) -> Self {
        Self { name: name.to_owned(), type_name: None, options: ColumnOptions::default() }
    }

    fn stated_type(&self) -> Option<Type> {
        self.type_name.map(|name| self.options.ty(name))
    }

    fn notation(&self, time: &TimeOptions) -> Notation {
        // Without a format, a timestamp prints as it does everywhere else.
        let default_timestamp_format = time.default_timestamp_format.clone();
        Notation {
            default_timestamp_format,
            ..self.options.notation(time, &TextOptions::default())
        }
    }
}

impl ParserPlugin for ParquetParser {
    fn schema(&self, files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        let mut wanted: Vec<_> =
            self.columns.iter().map(|it| (it.clone(), it.stated_type())).collect();
        let mut files = files.take(FILES_FOR_TYPES);
        while (wanted.is_empty() || wanted.iter().any(|(_, ty)| ty.is_none()))
            && let Some(content) = files.next()
        {
            let file = ParquetFile::open(content?)?;
            if wanted.is_empty() {
                wanted.extend(file.names().map(|name| (ParquetColumn::named(name), None)));
            }
            for (column, ty) in wanted.iter_mut().filter(|(_, ty)| ty.is_none()) {
                *ty = file.root(&column.name)?.and_then(|root| root.ty());
            }
        }
        let columns = wanted.into_iter().map(|(column, ty)| Column {
            format: column.options.format.map(|format| format.as_str().to_owned()),
            ..Column::new(column.name, ty.unwrap_or(Type::String))
        });
        Ok(columns.collect())
    }

    fn open(&self, schema: &Schema) -> Result<Parser> {
        Ok(Parser::File(Arc::new(OpenParser { options: self.clone(), schema: schema.clone() })))
    }

    fn skips_invalid(&self) -> bool {
        !self.stop_on_invalid_record
    }
}

struct OpenParser {
    options: ParquetParser,
    schema: Schema,
}

impl FileParser for OpenParser {
    fn cut(&self, content: Content, chunk_bytes: u64) -> Result<Chunks> {
        let file = ParquetFile::open(content)?;
        chunks::cut(Projection::new(file, &self.options, &self.schema)?, chunk_bytes)
    }
}
