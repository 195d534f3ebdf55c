//! The `NAME` parser for bulk.
//!
//! Core reads the files, cuts them into chunks for all cores, and counts the lines.

use std::sync::Arc;

use bulk_core::convert::{Notation, TextReader};
use bulk_core::plugin::{
    Content, Head, Parsed, Parser, ParserPlugin, RecordLayout, RecordReader, TextParser,
};
use bulk_core::{Column, Result, Schema, Type, bulk_plugin};
use bulk_core::{charset::Charset, lines, padded::Padded};

/// Makes a row of each line that is not empty.
#[bulk_plugin(parser, name = "NAME")]
#[derive(Clone)]
pub struct Lines {
    /// The name of the one column.
    #[task(default = "line")]
    column: String,
    /// The charset of the files.
    #[task(default = "UTF-8")]
    charset: Charset,
}

impl ParserPlugin for Lines {
    fn schema(&self, _: &mut dyn Iterator<Item = Result<Content>>) -> Result<Schema> {
        Ok(Schema::from_iter([Column::new(&self.column, Type::String)]))
    }

    fn open(&self, _: &Schema) -> Result<Parser> {
        Ok(Parser::Text(Arc::new(self.clone())))
    }
}

impl TextParser for Lines {
    fn charset(&self, first: &[u8]) -> Charset {
        self.charset.of_file(first)
    }

    fn head(&self, _: Padded<'_>, _: bool) -> Result<Option<Head>> {
        Ok(Some(Head { len: 0, layout: Arc::new(self.clone()) }))
    }
}

impl RecordLayout for Lines {
    fn guess_start(&self, window: &[u8]) -> Option<usize> {
        lines::first_start(window)
    }

    fn reader(&self) -> Box<dyn RecordReader + '_> {
        Box::new(self)
    }
}

impl RecordReader for &Lines {
    fn parse(&mut self, text: Padded<'_>, last: bool) -> Result<Parsed> {
        let (len, lines) = lines::split(&text, last);
        let lines: Vec<_> = lines.collect();
        let rows = lines.iter().map(|line| line.start as u32..line.end as u32).collect();
        let mut parsed = Parsed { len, rows, ..Parsed::default() };

        let reader = TextReader::new(Type::String, &Notation::default())?;
        let cells = lines.into_iter().map(|line| Some(text.slice(line)));
        parsed.columns.push(parsed.faults.in_column(&self.column, |bad| reader.read(cells, bad)));
        Ok(parsed)
    }
}

#[cfg(test)]
mod tests;
