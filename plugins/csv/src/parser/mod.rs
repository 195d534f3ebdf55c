//! The parser.
//!
//! The options compile to a `Format`, which reads the head of each file and gives its `Layout`.
//! For each page a `Grid` then finds the fields, with the scanner where it can and the lexer where
//! it must, and `Cells` hands them to core's conversion one column at a time.

mod binding;
mod cells;
pub(crate) mod dialect;
mod explain;
mod fences;
mod format;
mod grid;
pub(crate) mod header;
mod layout;
pub(crate) mod lexer;
mod scanner;
mod seek;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bulk_core::{
    Column, Error, PluginTask, Result, Schema, Type, bulk_plugin,
    charset::Charset,
    config::{ByteSize, Ignored, Spanned},
    convert::{ColumnSpec, TextOptions, TimeOptions},
    plugin::{Content, Parser, ParserPlugin},
};
use dialect::Dialect;
use format::Format;
use header::Heading;

use crate::{Newline, simd::Level};

/// Reads CSV and other delimited text.
#[bulk_plugin(parser, name = "csv", extensions = ["csv", "tsv"], guess = crate::guess::GUESSER)]
#[task(check = Self::check)]
pub struct CsvParser {
    /// The columns, in the order of the fields. Only `match_by: header` can do without.
    columns: Option<Vec<ColumnSpec>>,
    /// How fields are matched to `columns`.
    #[task(default = "position")]
    match_by: MatchBy,
    /// What stands between fields: any text. A first line such as `sep=;` overrides it.
    #[task(default = ",")]
    delimiter: Spanned<String>,
    /// The character around a quoted field, or null if fields are never quoted.
    #[task(default = "\"")]
    quote: Spanned<Option<char>>,
    /// Inside quotes, a character that makes the quote or itself data. A doubled quote always is.
    escape: Spanned<Option<char>>,
    /// How a quote inside a quoted field is read.
    #[task(default = "ACCEPT_ONLY_RFC4180_ESCAPED")]
    quotes_in_quoted_fields: InnerQuotes,
    /// How many lines to skip at the start of each file, empty ones included.
    #[task(default)]
    skip_header_lines: usize,
    /// If true, the same as `skip_header_lines: 1`.
    header_line: Spanned<Option<bool>>,
    /// The text that means null, quoted or not. Left out, an empty field without quotes is null.
    null_string: Option<String>,
    /// Whether to drop the spaces around each field, outside its quotes.
    #[task(default)]
    trim_if_not_quoted: Spanned<bool>,
    /// Lines that start with this text are skipped.
    comment_line_marker: Option<String>,
    /// Whether to skip rows whose fields are all empty or white space, which would load as nulls.
    #[task(default)]
    skip_blank_rows: bool,
    /// Whether a record may lack columns, which are then null.
    #[task(default)]
    allow_optional_columns: bool,
    /// Whether a record may have more fields than there are columns. They are dropped.
    #[task(default)]
    allow_extra_columns: bool,
    /// If false, bad records are skipped and counted.
    stop_on_invalid_record: Option<bool>,
    /// The charset of the files. A byte order mark overrides it.
    #[task(default = "UTF-8")]
    charset: Charset,
    /// The only break that ends a line. Left out, CRLF, LF and CR all do.
    line_delimiter_recognized: Option<Newline>,
    /// Has no effect: line breaks inside values are kept as they are.
    newline: Ignored,
    /// The longest record, up to 1GB. A longer one, as after an unclosed quote, stops the job.
    #[task(default = "64MB", range = 1..=1_073_741_824)]
    max_record_size: ByteSize,
    /// The most characters in a quoted value. A record with a longer one is bad.
    max_quoted_size_limit: Option<usize>,
    /// How times are spelled.
    #[task(flatten)]
    time: TimeOptions,
    /// How numbers and booleans are spelled.
    #[task(flatten)]
    text: TextOptions,
}

/// How fields are matched to columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
enum MatchBy {
    /// In order, unless a skipped header has just the columns' names in another order.
    Position,
    /// By the names in each file's header. Names that `columns` lacks become string columns.
    Header,
}

/// How a quote inside a quoted field is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
enum InnerQuotes {
    /// It closes the field, unless it is doubled or escaped.
    #[task(rename = "ACCEPT_ONLY_RFC4180_ESCAPED")]
    Escaped,
    /// It is data, unless a delimiter or the end of the line follows.
    #[task(rename = "ACCEPT_STRAY_QUOTES_ASSUMING_NO_DELIMITERS_IN_FIELDS")]
    Stray,
}

impl CsvParser {
    fn check(&self) -> Result<()> {
        let is_space = |mark: &&Spanned<Option<char>>| matches!(***mark, Some(' ' | '\r' | '\n'));
        if self.columns.as_ref().is_none_or(Vec::is_empty) && self.match_by == MatchBy::Position {
            Err(Error::config(
                "`columns` is required; `bulk guess` writes it, and `match_by: header` does without",
            ))
        } else if self.delimiter.is_empty() {
            Err(self.delimiter.error("the delimiter cannot be empty"))
        } else if self.delimiter.len() > 1 && self.delimiter.contains(['\r', '\n']) {
            Err(self.delimiter.error("a delimiter cannot hold a line break"))
        } else if let Some(mark) = [&self.quote, &self.escape].into_iter().find(is_space) {
            Err(mark.error("expected a character other than a space or a line break"))
        } else if self.header_line.is_some() && self.skip_header_lines > 0 {
            Err(self.header_line.error("set either `header_line` or `skip_header_lines`, not both"))
        } else if *self.trim_if_not_quoted && self.quotes_in_quoted_fields == InnerQuotes::Stray {
            let message =
                "fields cannot be trimmed when `quotes_in_quoted_fields` accepts stray quotes";
            Err(self.trim_if_not_quoted.error(message))
        } else {
            Ok(())
        }
    }

    fn columns(&self) -> &[ColumnSpec] {
        self.columns.as_deref().unwrap_or_default()
    }

    fn heading(&self) -> Heading {
        // An empty text arrives as NUL.
        let quote = self.quote.map(|quote| if quote == '\0' { '"' } else { quote });
        let escape = self.escape.filter(|&it| it != '\0' && quote.is_some_and(|quote| quote != it));
        let dialect = Dialect {
            delimiter: String::clone(&self.delimiter),
            quote: quote.map(Into::into),
            escape: escape.map(Into::into),
            trim: *self.trim_if_not_quoted,
            stray_quotes: self.quotes_in_quoted_fields == InnerQuotes::Stray,
            comment: self.comment_line_marker.clone().filter(|marker| !marker.is_empty()),
            line_end: self.line_delimiter_recognized,
        };
        Heading {
            dialect,
            lines: self.skip_header_lines.max(usize::from(*self.header_line == Some(true))),
            match_by: self.match_by,
            names: header::names(self.columns().iter().map(|column| &column.name)),
            charset: self.charset,
            limit: self.max_record_size.bytes() as usize,
        }
    }

    /// The parser for a schema that starts with `columns`.
    fn format(&self, schema: &Schema, level: Level) -> Result<Format> {
        let found = schema.iter().skip(self.columns().len());
        let found: Vec<_> = found.map(|column| ColumnSpec::new(&column.name, column.ty)).collect();
        Format::new(self, self.columns().iter().chain(&found), level)
    }
}

impl ParserPlugin for CsvParser {
    fn schema(&self, files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        let mut columns: Vec<_> = self.columns().iter().map(ColumnSpec::column).collect();
        if self.match_by == MatchBy::Header {
            let found = self.heading().other_names(files)?;
            columns.extend(found.into_iter().map(|name| Column::new(name, Type::String)));
        }
        Ok(columns.into_iter().collect())
    }

    fn open(&self, schema: &Schema) -> Result<Parser> {
        Ok(Parser::Text(Arc::new(self.format(schema, Level::best())?)))
    }

    fn skips_invalid(&self) -> bool {
        self.stop_on_invalid_record == Some(false)
    }
}
