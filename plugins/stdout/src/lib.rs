//! An output for bulk that prints its rows.

use std::{
    fs::File,
    io::{self, IsTerminal},
    os::fd::AsFd,
};

use bulk_core::{
    Column, Error, Result, Schema, Session, Type, bulk_plugin,
    convert::{Cast, Notation, TextWriter, Texts, join_rows},
    page::{Page, Values},
    plugin::{
        Appender, Block, Data, Lease, Needs, Note, Output, OutputPlugin, OutputRequest,
        PageEncoder, Receipt, Target,
    },
    printable,
    reject::{Faults, Rejects},
    time::Zone,
};
use bulk_plugin_storage::PipeWriter;

/// Prints each row to standard output, with commas between its values and no quoting.
#[bulk_plugin(output, name = "stdout")]
pub struct StdoutOutput {
    /// Whether a line of column names comes first.
    #[task(default)]
    prints_column_names: bool,
    /// The zone that timestamps are printed in.
    #[task(default = "UTC")]
    timezone: Zone,
    /// Whether a run that rejects every row may succeed.
    #[task(default, operational)]
    allow_empty: bool,
}

impl Target for StdoutOutput {
    fn needs(&self) -> Needs {
        Needs { one_stream: true, direct: true, allow_empty: self.allow_empty, ..Needs::default() }
    }

    /// The plan is the names to print, if any.
    fn plan(&self, _session: &Session, request: &OutputRequest<'_>) -> Result<Data> {
        let names: Vec<&str> = request.schema.iter().map(|column| column.name.as_str()).collect();
        Data::new(self.prints_column_names.then(|| names.join(",")))
    }

    fn begin(&self, session: &Session, plan: &Data) -> Result<Lease> {
        if let Some(names) = plan.read::<Option<String>>()? {
            let names = Texts::from_iter([Some(names)]);
            let names = if io::stdout().is_terminal() { escape_controls(names) } else { names };
            standard_output(session)?.write(&[names.bytes(), b"\n"].concat())?;
        }
        Ok(Lease::default())
    }
}

impl OutputPlugin for StdoutOutput {
    fn open(&self, _session: &Session, schema: &Schema, _plan: &Data) -> Result<Box<dyn Output>> {
        let columns = schema.iter().map(|column| ColumnPrinter::new(column, &self.timezone));
        let columns = columns.collect::<Result<_>>()?;
        Ok(Box::new(Printer { columns, is_terminal: io::stdout().is_terminal() }))
    }
}

fn standard_output(session: &Session) -> Result<PipeWriter> {
    let open = || io::stdout().as_fd().try_clone_to_owned().map(File::from);
    PipeWriter::open(session, "standard output", open)
}

/// Spells out the characters that a terminal would obey.
fn escape_controls(texts: Texts) -> Texts {
    // 0xC2 starts the controls from U+0080 on.
    let might_control = |&byte: &u8| byte.is_ascii_control() || byte == 0xC2;
    let rows = texts.rows_with(|bytes| bytes.iter().position(might_control));
    texts.patch(&rows, |cell, out| out.extend(printable(&String::from_utf8_lossy(cell)).bytes()))
}

struct ColumnPrinter {
    name: String,
    /// For json, since a string prints without its quotes.
    to_string: Option<Cast>,
    writer: TextWriter,
}

impl ColumnPrinter {
    fn new(column: &Column, zone: &Zone) -> Result<Self> {
        let format = column.format.as_deref().map(str::parse).transpose().map_err(Error::config)?;
        let notation = Notation { format, zone: zone.clone(), ..Notation::default() };
        let (ty, to_string) = match column.ty {
            Type::Json => (Type::String, Some(Cast::new(Type::Json, Type::String, &notation)?)),
            ty => (ty, None),
        };
        Ok(Self { name: column.name.clone(), to_string, writer: TextWriter::new(ty, &notation) })
    }

    /// The values as `writer` takes them.
    fn cast(&self, values: &Values, faults: &mut Faults) -> Values {
        match &self.to_string {
            Some(cast) => faults.in_column(&self.name, |bad| cast.apply(values, bad)),
            None => values.clone(),
        }
    }
}

struct Printer {
    columns: Vec<ColumnPrinter>,
    is_terminal: bool,
}

impl Output for Printer {
    fn encoder(&self, buffer: Vec<u8>) -> Box<dyn PageEncoder + '_> {
        Box::new(Lines { printer: self, bytes: buffer })
    }

    fn appender(&self, session: &Session, _number: usize) -> Result<Box<dyn Appender + '_>> {
        Ok(Box::new(Stream { pipe: standard_output(session)?, bytes: 0 }))
    }
}

struct Lines<'a> {
    printer: &'a Printer,
    bytes: Vec<u8>,
}

impl PageEncoder for Lines<'_> {
    fn push(&mut self, page: Page, rejects: &mut Rejects) -> Result<()> {
        let (Printer { columns, is_terminal }, mut faults) = (self.printer, Faults::default());
        let cast = columns.iter().zip(page.columns());
        let cast = cast.map(|(column, values)| column.cast(values, &mut faults)).collect();
        let page = rejects.remove(page.with_columns(cast), faults);
        let texts = columns.iter().zip(page.columns()).map(|(column, values)| {
            let texts = column.writer.write(values);
            if *is_terminal { escape_controls(texts) } else { texts }
        });
        let texts: Vec<Texts> = texts.collect();
        let separators = [&b""[..]].into_iter().chain(std::iter::repeat(&b","[..]));
        join_rows(&separators.zip(&texts).collect::<Vec<_>>(), b"\n", page.rows(), &mut self.bytes);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Block> {
        Ok(self.bytes.into())
    }
}

struct Stream {
    pipe: PipeWriter,
    bytes: u64,
}

impl Appender for Stream {
    fn append(&mut self, bytes: &[u8], _note: Note) -> Result<()> {
        self.bytes += bytes.len() as u64;
        self.pipe.write(bytes)
    }

    fn finish(self: Box<Self>) -> Result<Receipt> {
        Ok(Receipt { bytes: self.bytes, ..Receipt::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_is_sent_no_control_character() {
        let texts = Texts::from_iter([Some("é\u{a9}"), None, Some("\u{1b}[2J"), Some("\u{9b}m")]);
        let shown = String::from_utf8(escape_controls(texts).bytes().to_vec()).unwrap();
        assert!(shown.starts_with("é\u{a9}") && shown.contains("[2J"), "{shown}");
        assert!(!shown.contains(char::is_control), "{shown:?}");
    }
}
