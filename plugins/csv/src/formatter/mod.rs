//! The formatter.

mod quoting;

use bulk_core::{
    Error, PluginTask, Result, Schema, Type, bulk_plugin,
    charset::Charset,
    config::Spanned,
    convert::{PrintOptions, TextWriter, Texts, join_rows},
    page::Page,
    plugin::{Block, Formatter, FormatterPlugin, Framing, PageEncoder},
    reject::{Faults, Rejects},
};
use quoting::Quoting;

use crate::Newline;

/// Writes CSV and other delimited text.
#[bulk_plugin(formatter, name = "csv", extensions = ["csv", "tsv"])]
pub struct CsvFormatter {
    /// Whether each file starts with the names of the columns.
    #[task(default = true)]
    header_line: bool,
    /// The character between fields.
    #[task(default = ",")]
    delimiter: Spanned<char>,
    /// The character around a quoted field.
    #[task(default = "\"")]
    quote: Option<char>,
    /// Which values are quoted.
    #[task(default = "MINIMAL")]
    quote_policy: QuotePolicy,
    /// What stands before a quote inside quotes: by default another quote. Under
    /// `quote_policy: NONE` it stands before delimiters and line breaks, and is by default `\`.
    escape: Option<char>,
    /// The text of a null, which is never quoted. Left out, it is empty.
    null_string: Spanned<Option<String>>,
    /// What ends each row.
    #[task(default = "CRLF")]
    newline: Newline,
    /// What each line break inside a value becomes. Left out, they are kept as they are.
    newline_in_field: Option<Newline>,
    /// The charset of the files. A character that it lacks is a bad value.
    #[task(default = "UTF-8")]
    charset: Spanned<Charset>,
    /// How timestamps and dates are printed.
    #[task(flatten)]
    print: PrintOptions,
}

/// Which values are quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PluginTask)]
#[task(rename_all = "SCREAMING_SNAKE_CASE")]
enum QuotePolicy {
    /// Those that hold the delimiter, the quote or a line break, or that equal `null_string`.
    Minimal,
    /// All but null.
    All,
    /// None.
    None,
}

impl FormatterPlugin for CsvFormatter {
    fn open(&self, schema: &Schema) -> Result<Box<dyn Formatter>> {
        Ok(Box::new(self.compile(schema)?))
    }
}

impl CsvFormatter {
    pub(crate) fn compile(&self, schema: &Schema) -> Result<Printer> {
        let quoting = Quoting::new(self, schema.len())?;
        let charset = *self.charset;
        let refuse = |what: &str, text: &str| match charset.unencodable(text) {
            Some(bad) => Err(self.charset.error(format_args!("cannot write {what} {bad}"))),
            None => Ok(()),
        };
        refuse("the delimiter, quote and null text", &quoting.own_text())?;
        let mut printer = Printer {
            writers: self.print.writers(schema)?,
            schema: schema.clone(),
            delimiter: self.delimiter.to_string(),
            newline: self.newline,
            quoting,
            charset,
            head: charset.bom().to_vec(),
            headless: !self.header_line,
        };
        if self.header_line {
            schema.iter().try_for_each(|column| refuse("the column name", &column.name))?;
            let names = schema.iter().enumerate().map(|(position, column)| {
                let name = [Some(&column.name)].into_iter().collect();
                printer.quoting.fields(name, Type::String, position == 0)
            });
            let (names, mut head): (Vec<_>, _) = (names.collect(), printer.head.clone());
            printer.join(&names, 1, &mut head)?;
            printer.head = head;
        }
        Ok(printer)
    }
}

/// The formatter, compiled for one schema.
pub(crate) struct Printer {
    schema: Schema,
    writers: Vec<TextWriter>,
    quoting: Quoting,
    delimiter: String,
    newline: Newline,
    charset: Charset,
    /// What each file starts with.
    head: Vec<u8>,
    /// Whether a value may be the first text in a file.
    headless: bool,
}

impl Printer {
    /// Appends the rows of `page`. It appends nothing and fails if one of them does not encode.
    pub(crate) fn print(&self, page: &Page, out: &mut Vec<u8>) -> Result<()> {
        let columns = page.columns().iter().zip(&self.writers).enumerate();
        let columns = columns.map(|(position, (values, writer))| {
            self.quoting.fields(writer.write(values), values.ty(), position == 0 && self.headless)
        });
        self.join(&columns.collect::<Vec<_>>(), page.rows(), out)
    }

    fn join(&self, columns: &[Texts], rows: usize, out: &mut Vec<u8>) -> Result<()> {
        let before = |position| if position == 0 { &[] } else { self.delimiter.as_bytes() };
        let columns: Vec<_> =
            columns.iter().enumerate().map(|(at, texts)| (before(at), texts)).collect();
        let newline = self.newline.as_str().as_bytes();
        if self.charset == Charset::UTF_8 {
            join_rows(&columns, newline, rows, out);
            return Ok(());
        }
        let (mut text, start) = (Vec::new(), out.len());
        join_rows(&columns, newline, rows, &mut text);
        let text = simdutf8::basic::from_utf8(&text).map_err(Error::bug)?;
        self.charset.encode(text, out).map_err(|_| {
            out.truncate(start);
            Error::bug("a character that does not encode was not rejected")
        })
    }

    /// The values in `page` that the charset cannot hold.
    fn unencodable(&self, page: &Page) -> Faults {
        let mut faults = Faults::default();
        for ((values, writer), column) in
            page.columns().iter().zip(&self.writers).zip(&*self.schema)
        {
            let texts = writer.write(values);
            for row in texts.rows_with(|text| text.iter().position(|byte| !byte.is_ascii())) {
                let bad = texts
                    .get(row)
                    .and_then(|it| self.charset.unencodable(str::from_utf8(&it).ok()?));
                if let Some(bad) = bad {
                    faults.add(row, Some(&column.name), bad);
                }
            }
        }
        faults
    }
}

impl Formatter for Printer {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(Encoder { printer: self, bytes: buffer })
    }

    fn framing(&self) -> Box<dyn Framing + '_> {
        Box::new(self)
    }
}

impl Framing for &Printer {
    fn head(&mut self) -> Result<Vec<u8>> {
        Ok(self.head.clone())
    }
}

struct Encoder<'a> {
    printer: &'a Printer,
    bytes: Vec<u8>,
}

impl PageEncoder for Encoder<'_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        // Values are looked at one by one only in a page that fails as a whole.
        self.printer.print(&page, &mut self.bytes).or_else(|_| {
            let faults = self.printer.unencodable(&page);
            self.printer.print(&rejects.remove(page, faults), &mut self.bytes)
        })
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(self.bytes.into())
    }
}
