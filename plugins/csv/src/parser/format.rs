//! The compiled parser: what holds for every file.

use std::sync::Arc;

use bulk_core::{
    Result, Type,
    charset::Charset,
    convert::{ColumnSpec, TextReader},
    padded::Padded,
    plugin::{Head, TextParser},
};

use super::{
    CsvParser, MatchBy,
    header::{self, Heading},
    layout::Layout,
};
use crate::simd::Level;

pub(super) struct Format {
    heading: Heading,
    rules: Arc<Rules>,
    /// The distinct names of the columns, as a header would have them.
    names: Vec<String>,
}

/// How records become rows.
pub(super) struct Rules {
    pub(super) columns: Vec<Column>,
    pub(super) match_by: MatchBy,
    pub(super) charset: Charset,
    pub(super) max_quoted: Option<usize>,
    pub(super) skip_blank: bool,
    pub(super) allow_optional: bool,
    pub(super) allow_extra: bool,
    pub(super) level: Level,
}

pub(super) struct Column {
    pub(super) name: String,
    pub(super) ty: Type,
    pub(super) reader: TextReader,
    pub(super) null: Option<String>,
}

impl Format {
    pub(super) fn new<'a>(
        options: &CsvParser,
        specs: impl Iterator<Item = &'a ColumnSpec>,
        level: Level,
    ) -> Result<Self> {
        let column = |spec: &ColumnSpec| {
            let reader = spec.reader(&options.time, &options.text)?;
            let null =
                options.null_string.clone().filter(|_| spec.heeds_null_string(&options.text));
            Ok(Column { name: spec.name.clone(), ty: spec.ty(), reader, null })
        };
        let rules = Rules {
            columns: specs.map(column).collect::<Result<_>>()?,
            match_by: options.match_by,
            charset: options.charset,
            max_quoted: options.max_quoted_size_limit,
            skip_blank: options.skip_blank_rows,
            allow_optional: options.allow_optional_columns,
            allow_extra: options.allow_extra_columns,
            level,
        };
        let names = header::names(rules.columns.iter().map(|column| &column.name));
        Ok(Self { heading: options.heading(), rules: Arc::new(rules), names })
    }
}

impl TextParser for Format {
    fn max_record_bytes(&self) -> usize {
        self.heading.limit
    }

    fn page_bytes(&self) -> usize {
        // A page is converted a column at a time, so it is best with some hundreds of rows, while
        // those fit in cache. Fewer than about a hundred cost more than leaving it.
        let columns = self.rules.columns.len();
        (columns * (4 << 10)).clamp(256 << 10, 1 << 20).max(columns << 10).min(16 << 20)
    }

    fn charset(&self, first: &[u8]) -> Charset {
        self.rules.charset.of_file(first)
    }

    fn head(&self, text: Padded<'_>, last: bool) -> Result<Option<Head>> {
        let Some(top) = self.heading.read(&text, last) else { return Ok(None) };
        if last && top.len == text.len() {
            self.heading.check_bare(&top, &text)?;
        }
        let binding = self.heading.bind(&top, &self.names, &self.rules)?;
        let layout = Layout::new(self.rules.clone(), top.dialect, binding, &text[top.len..]);
        Ok(Some(Head { len: top.len, layout: Arc::new(layout) }))
    }
}
