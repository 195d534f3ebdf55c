//! The `NAME` formatter for bulk.

use bulk_core::convert::{PrintOptions, TextWriter, join_rows};
use bulk_core::plugin::{Block, Formatter, FormatterPlugin, Framing, PageEncoder};
use bulk_core::{Result, Schema, bulk_plugin, page::Page, reject::Rejects};

/// Writes each row as a line like `id=1 name="Ada"`, with the values as in JSON.
#[bulk_plugin(formatter, name = "NAME")]
pub struct Pairs {
    #[task(flatten)]
    print: PrintOptions,
}

impl FormatterPlugin for Pairs {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        let mut labels: Vec<_> = schema.iter().map(|column| format!("{}=", column.name)).collect();
        labels.iter_mut().skip(1).for_each(|label| label.insert(0, ' '));
        Ok(Box::new(Format { labels, writers: self.print.writers(schema)? }))
    }
}

struct Format {
    labels: Vec<String>,
    writers: Vec<TextWriter>,
}

impl Formatter for Format {
    fn encoder(&self, bytes: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(Lines { format: self, bytes })
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(self)
    }
}

/// A header or a footer would go here.
impl Framing for &Format {}

/// One chunk of a file. Each core works on its own.
struct Lines<'a> {
    format: &'a Format,
    bytes: Vec<u8>,
}

impl PageEncoder for Lines<'_> {
    fn push(&mut self, page: Page, _: &mut Rejects) -> Result<()> {
        let Format { labels, writers } = self.format;
        let columns = writers.iter().zip(page.columns());
        let texts: Vec<_> =
            columns.map(|(it, all)| it.write_json(all).fill_nulls(b"null")).collect();
        let labelled: Vec<_> = labels.iter().map(String::as_bytes).zip(&texts).collect();
        join_rows(&labelled, b"\n", page.rows(), &mut self.bytes);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(self.bytes.into())
    }
}

#[cfg(test)]
mod tests;
