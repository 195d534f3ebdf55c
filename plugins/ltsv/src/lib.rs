//! The `ltsv` parser: Labeled Tab-Separated Values, one record to a line.
//!
//! ```text
//! host:192.0.2.7<TAB>status:200<TAB>time:28/Feb/2024:12:00:00 +0900
//! ```

mod guess;
mod parser;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bulk_core::{
    PluginTask, Result, Schema, bulk_plugin,
    charset::Charset,
    config::{ByteSize, FromText, Ignored, Spanned},
    convert::{ColumnSpec, TextOptions, TimeOptions},
    plugin::{Content, Parser, ParserPlugin},
    time::Format,
};
use bulk_plugin_storage::Pattern;
use parser::Ltsv;

/// Reads lines of `label:value` fields with tabs between them.
#[bulk_plugin(parser, name = "ltsv", extensions = ["ltsv"], guess = guess::GUESSER)]
pub struct LtsvParser {
    /// The labels to take. One that a line lacks is null.
    #[task(alias = "schema")]
    columns: Spanned<Vec<LtsvColumn>>,
    /// Whether a line may have labels that no column takes. They are dropped.
    #[task(default = true)]
    allow_extra_labels: bool,
    /// A value that means null, such as `-`.
    null_string: Option<String>,
    /// A regular expression. A value in which it finds a match is null.
    null_value_pattern: Option<Pattern>,
    /// What stands between fields.
    #[task(default = "\t")]
    delimiter: Separator,
    /// What stands between a label and its value.
    #[task(default = ":")]
    label_delimiter: Spanned<Separator>,
    /// The charset of the files.
    #[task(default = "UTF-8")]
    charset: Charset,
    /// Has no effect: LF, CR and CRLF all end a line.
    #[task(rename = "newline")]
    _newline: Ignored,
    /// With false, a bad line is skipped and counted. Otherwise it stops the job.
    #[task(default = true)]
    stop_on_invalid_record: bool,
    /// The longest line that is read.
    #[task(default = "64MB", range = 1..=1_073_741_824, operational)]
    max_record_size: ByteSize,
    #[task(flatten)]
    time: TimeOptions,
    #[task(flatten)]
    text: TextOptions,
}

/// A column, which takes the value of the label that has its name.
#[derive(PluginTask)]
struct LtsvColumn {
    #[task(flatten)]
    spec: ColumnSpec,
    /// Another name for `format`.
    time_format: Option<Format>,
}

impl LtsvColumn {
    fn spec(&self) -> ColumnSpec {
        let mut spec = self.spec.clone();
        spec.options.format = spec.options.format.or_else(|| self.time_format.clone());
        spec
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Separator(u8);

impl FromText for Separator {
    const EXPECTED: &str = "one ASCII character other than a line end";

    fn from_text(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            b"\\t" => Ok(Self(b'\t')),
            &[byte] if !matches!(byte, b'\n' | b'\r') => Ok(Self(byte)),
            _ => Err(format!("expected {}", Self::EXPECTED)),
        }
    }
}

impl ParserPlugin for LtsvParser {
    fn schema(&self, _files: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        if self.columns.is_empty() {
            return Err(self.columns.error("list at least one column"));
        }
        Ok(self.columns.iter().map(|column| column.spec().column()).collect())
    }

    fn open(&self, _schema: &Schema) -> Result<Parser> {
        if *self.label_delimiter == self.delimiter {
            return Err(self.label_delimiter.error("it must differ from `delimiter`"));
        }
        Ok(Parser::Text(Arc::new(Ltsv::new(self)?)))
    }

    fn skips_invalid(&self) -> bool {
        !self.stop_on_invalid_record
    }
}
